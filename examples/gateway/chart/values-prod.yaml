global:
  environment: prod
proxy:
  replicas: 3
  listeners:
    public:
      http:
        options:
          accessLog:
            file:
              format: json
