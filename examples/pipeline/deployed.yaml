apiVersion: ci.example.com/v1
kind: Pipeline
metadata:
  annotations:
    kubectl.kubernetes.io/last-applied-configuration: |
      {"apiVersion":"ci.example.com/v1","kind":"Pipeline","metadata":{"annotations":{},"name":"release","namespace":"shop"},"spec":{"tasks":[{"name":"build","taskSpec":{"steps":[{"image":"shop/builder:3","name":"compile","script":"make all"},{"image":"shop/builder:3","name":"test","script":"make check"}]}}]}}
  creationTimestamp: "2026-12-25T12:24:38Z"
  generation: 2
  managedFields:
  - apiVersion: ci.example.com/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:annotations:
          .: {}
          f:kubectl.kubernetes.io/last-applied-configuration: {}
      f:spec: {}
    manager: kubectl-client-side-apply
    operation: Update
    time: "2026-12-25T12:24:38Z"
  - apiVersion: ci.example.com/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:spec:
        f:tasks: {}
    manager: pipeline-operator
    operation: Update
    time: "2026-12-25T12:24:38Z"
  name: release
  namespace: shop
  resourceVersion: "205"
  uid: 8c21f5a2-6d59-4b11-acf5-ec08841d2138
spec:
  tasks:
  - name: build
    taskSpec:
      metadata: {}
      spec: null
      steps:
      - image: shop/builder:3
        name: compile
        script: make all
      - image: shop/builder:3
        name: test
        script: make check
