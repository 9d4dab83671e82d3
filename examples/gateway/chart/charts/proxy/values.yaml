# How many proxies run.
replicas: 1
image: shop/proxy:2.1.0
listeners:
  public:
    http:
      options:
        accessLog:
          file:
            # text or json.
            format: text
            path: /dev/stdout
        timeouts:
          idle: 60s
