global:
  # Written on every access log line.
  environment: dev
# The port that the Service listens on.
port: 80
