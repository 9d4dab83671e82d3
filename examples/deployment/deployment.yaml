apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: shop
spec:
  replicas: "3"
  selector:
    matchLabels:
      app: web
  template:
    metadata:
      labels:
        app: web
    spec:
      containers:
        - name: web
          image: shop/web:1.5.0
          ports:
            - containerPort: 8080
          resources:
            requests:
              cpu: 0.5
              memory: 1024Mi
