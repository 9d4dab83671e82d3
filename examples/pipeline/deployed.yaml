apiVersion: v1
items:
- apiVersion: ci.example.com/v1
  kind: Pipeline
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"ci.example.com/v1","kind":"Pipeline","metadata":{"annotations":{},"name":"release","namespace":"shop"},"spec":{"tasks":[{"name":"build","taskSpec":{"steps":[{"image":"shop/builder:3","name":"compile","script":"make all"},{"image":"shop/builder:3","name":"test","script":"make check"}]}}]}}
    creationTimestamp: "2026-12-25T12:32:50Z"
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
      time: "2026-12-25T12:32:50Z"
    - apiVersion: ci.example.com/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:tasks: {}
      manager: pipeline-operator
      operation: Update
      time: "2026-12-25T12:32:50Z"
    name: release
    namespace: shop
    resourceVersion: "204"
    uid: a03dae89-7684-4a68-bba9-00a4b86a06a9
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
- apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"apiextensions.k8s.io/v1","kind":"CustomResourceDefinition","metadata":{"annotations":{},"name":"pipelines.ci.example.com"},"spec":{"group":"ci.example.com","names":{"kind":"Pipeline","plural":"pipelines"},"scope":"Namespaced","versions":[{"name":"v1","schema":{"openAPIV3Schema":{"properties":{"spec":{"properties":{"tasks":{"items":{"properties":{"name":{"type":"string"},"taskSpec":{"description":"The task itself. The operator writes its empty parts back as null and {}.","type":"object","x-kubernetes-preserve-unknown-fields":true}},"required":["name"],"type":"object"},"type":"array"}},"required":["tasks"],"type":"object"}},"type":"object"}},"served":true,"storage":true}]}}
    creationTimestamp: "2026-12-25T12:32:48Z"
    generation: 1
    managedFields:
    - apiVersion: apiextensions.k8s.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:acceptedNames:
            f:kind: {}
            f:listKind: {}
            f:plural: {}
            f:singular: {}
          f:conditions:
            k:{"type":"Established"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:reason: {}
              f:status: {}
              f:type: {}
            k:{"type":"NamesAccepted"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:reason: {}
              f:status: {}
              f:type: {}
      manager: kube-apiserver
      operation: Update
      subresource: status
      time: "2026-12-25T12:32:48Z"
    - apiVersion: apiextensions.k8s.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:kubectl.kubernetes.io/last-applied-configuration: {}
        f:spec:
          f:conversion:
            .: {}
            f:strategy: {}
          f:group: {}
          f:names:
            f:kind: {}
            f:listKind: {}
            f:plural: {}
            f:singular: {}
          f:scope: {}
          f:versions: {}
      manager: kubectl-client-side-apply
      operation: Update
      time: "2026-12-25T12:32:48Z"
    name: pipelines.ci.example.com
    resourceVersion: "202"
    uid: dc9fa6c2-9a4e-47d1-9f32-9aa572f72a50
  spec:
    conversion:
      strategy: None
    group: ci.example.com
    names:
      kind: Pipeline
      listKind: PipelineList
      plural: pipelines
      singular: pipeline
    scope: Namespaced
    versions:
    - name: v1
      schema:
        openAPIV3Schema:
          properties:
            spec:
              properties:
                tasks:
                  items:
                    properties:
                      name:
                        type: string
                      taskSpec:
                        description: The task itself. The operator writes its empty
                          parts back as null and {}.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                    required:
                    - name
                    type: object
                  type: array
              required:
              - tasks
              type: object
          type: object
      served: true
      storage: true
  status:
    acceptedNames:
      kind: Pipeline
      listKind: PipelineList
      plural: pipelines
      singular: pipeline
    conditions:
    - lastTransitionTime: "2026-12-25T12:32:48Z"
      message: no conflicts found
      reason: NoConflicts
      status: "True"
      type: NamesAccepted
    - lastTransitionTime: "2026-12-25T12:32:48Z"
      message: the initial names have been accepted
      reason: InitialNamesAccepted
      status: "True"
      type: Established
    storedVersions:
    - v1
kind: List
metadata:
  resourceVersion: ""
