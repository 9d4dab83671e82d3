apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: pipelines.ci.example.com
spec:
  group: ci.example.com
  scope: Namespaced
  names:
    kind: Pipeline
    plural: pipelines
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              required: [tasks]
              properties:
                tasks:
                  type: array
                  items:
                    type: object
                    required: [name]
                    properties:
                      name:
                        type: string
                      taskSpec:
                        description: The task itself. The operator writes its empty parts back as null and {}.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
