apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}-proxy
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels:
      app: {{ .Release.Name }}-proxy
  template:
    metadata:
      labels:
        app: {{ .Release.Name }}-proxy
      annotations:
        checksum/config: {{ include (print .Template.BasePath "/config.yaml") . | sha256sum | trunc 12 | quote }}
    spec:
      containers:
        - name: proxy
          image: {{ .Values.image }}
