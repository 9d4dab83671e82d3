apiVersion: apps/v1
kind: Deployment
metadata:
  name: shop
spec:
  # The pending change: 3 are deployed.
  replicas: 5
