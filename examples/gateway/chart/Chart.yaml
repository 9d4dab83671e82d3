apiVersion: v2
name: gateway
version: 1.0.0
dependencies:
  - name: proxy
    version: 1.0.0
