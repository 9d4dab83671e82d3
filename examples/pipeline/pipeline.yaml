apiVersion: ci.example.com/v1
kind: Pipeline
metadata:
  name: release
  namespace: shop
spec:
  tasks:
    - name: build
      taskSpec:
        steps:
          - name: compile
            image: shop/builder:3
            script: make all
          - name: unit-tests
            image: shop/builder:3
            script: make check
