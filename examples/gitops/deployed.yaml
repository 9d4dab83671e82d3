apiVersion: v1
items:
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      meta.helm.sh/release-name: mailer
      meta.helm.sh/release-namespace: production
    creationTimestamp: "2026-12-25T16:15:54Z"
    generation: 1
    labels:
      app.kubernetes.io/managed-by: Helm
    managedFields:
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            f:meta.helm.sh/release-name: {}
            f:meta.helm.sh/release-namespace: {}
          f:labels:
            f:app.kubernetes.io/managed-by: {}
        f:spec:
          f:selector: {}
          f:template:
            f:metadata:
              f:labels:
                f:app: {}
            f:spec:
              f:containers:
                k:{"name":"mailer"}:
                  .: {}
                  f:env:
                    k:{"name":"SENDER"}:
                      .: {}
                      f:name: {}
                      f:value: {}
                  f:image: {}
                  f:name: {}
      manager: helm-controller
      operation: Apply
      time: "2026-12-25T16:15:54Z"
    name: mailer
    namespace: production
    resourceVersion: "264"
    uid: f87300bd-cc09-4004-a4c0-3ff531b510ae
  spec:
    progressDeadlineSeconds: 600
    replicas: 1
    revisionHistoryLimit: 10
    selector:
      matchLabels:
        app: mailer
    strategy:
      rollingUpdate:
        maxSurge: 25%
        maxUnavailable: 25%
      type: RollingUpdate
    template:
      metadata:
        labels:
          app: mailer
      spec:
        containers:
        - env:
          - name: SENDER
            value: orders@example.com
          image: example.com/mailer:1.0.0
          imagePullPolicy: IfNotPresent
          name: mailer
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
        dnsPolicy: ClusterFirst
        restartPolicy: Always
        schedulerName: default-scheduler
        securityContext: {}
        terminationGracePeriodSeconds: 30
  status:
    availableReplicas: 1
    observedGeneration: 1
    readyReplicas: 1
    replicas: 1
    updatedReplicas: 1
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    creationTimestamp: "2026-12-25T16:15:54Z"
    generation: 1
    managedFields:
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:replicas: {}
          f:selector: {}
          f:template:
            f:metadata:
              f:labels:
                f:app: {}
            f:spec:
              f:containers:
                k:{"name":"shop"}:
                  .: {}
                  f:envFrom: {}
                  f:image: {}
                  f:name: {}
                  f:ports:
                    k:{"containerPort":8080,"protocol":"TCP"}:
                      .: {}
                      f:containerPort: {}
                      f:name: {}
      manager: kustomize-controller
      operation: Apply
      time: "2026-12-25T16:15:54Z"
    name: shop
    namespace: production
    resourceVersion: "259"
    uid: db5e3a98-302e-479c-8783-cf6f84ba4a24
  spec:
    progressDeadlineSeconds: 600
    replicas: 3
    revisionHistoryLimit: 10
    selector:
      matchLabels:
        app: shop
    strategy:
      rollingUpdate:
        maxSurge: 25%
        maxUnavailable: 25%
      type: RollingUpdate
    template:
      metadata:
        labels:
          app: shop
      spec:
        containers:
        - envFrom:
          - configMapRef:
              name: shop-settings
          image: example.com/shop:2.3.0
          imagePullPolicy: IfNotPresent
          name: shop
          ports:
          - containerPort: 8080
            name: http
            protocol: TCP
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
        dnsPolicy: ClusterFirst
        restartPolicy: Always
        schedulerName: default-scheduler
        securityContext: {}
        terminationGracePeriodSeconds: 30
  status:
    availableReplicas: 3
    observedGeneration: 1
    readyReplicas: 3
    replicas: 3
    updatedReplicas: 3
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    creationTimestamp: "2026-12-25T16:15:53Z"
    generation: 1
    managedFields:
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:replicas: {}
          f:selector: {}
          f:template:
            f:metadata:
              f:labels:
                f:app: {}
            f:spec:
              f:containers:
                k:{"name":"shop"}:
                  .: {}
                  f:envFrom: {}
                  f:image: {}
                  f:name: {}
                  f:ports:
                    k:{"containerPort":8080,"protocol":"TCP"}:
                      .: {}
                      f:containerPort: {}
                      f:name: {}
      manager: kustomize-controller
      operation: Apply
      time: "2026-12-25T16:15:53Z"
    name: shop
    namespace: staging
    resourceVersion: "254"
    uid: d9e2c8b4-6a9b-4504-83bb-1c1e08845e88
  spec:
    progressDeadlineSeconds: 600
    replicas: 1
    revisionHistoryLimit: 10
    selector:
      matchLabels:
        app: shop
    strategy:
      rollingUpdate:
        maxSurge: 25%
        maxUnavailable: 25%
      type: RollingUpdate
    template:
      metadata:
        labels:
          app: shop
      spec:
        containers:
        - envFrom:
          - configMapRef:
              name: shop-settings
          image: example.com/shop:2.3.0
          imagePullPolicy: IfNotPresent
          name: shop
          ports:
          - containerPort: 8080
            name: http
            protocol: TCP
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
        dnsPolicy: ClusterFirst
        restartPolicy: Always
        schedulerName: default-scheduler
        securityContext: {}
        terminationGracePeriodSeconds: 30
  status:
    availableReplicas: 1
    observedGeneration: 1
    readyReplicas: 1
    replicas: 1
    updatedReplicas: 1
- apiVersion: v1
  kind: Service
  metadata:
    creationTimestamp: "2026-12-25T16:15:54Z"
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:ports:
            k:{"port":80,"protocol":"TCP"}:
              .: {}
              f:name: {}
              f:port: {}
              f:targetPort: {}
          f:selector: {}
      manager: kustomize-controller
      operation: Apply
      time: "2026-12-25T16:15:54Z"
    name: shop
    namespace: production
    resourceVersion: "258"
    uid: 3c65430f-8e4f-4969-8bbc-7494467f4efe
  spec:
    clusterIP: 10.96.186.117
    clusterIPs:
    - 10.96.186.117
    internalTrafficPolicy: Cluster
    ipFamilies:
    - IPv4
    ipFamilyPolicy: SingleStack
    ports:
    - name: http
      port: 80
      protocol: TCP
      targetPort: http
    selector:
      app: shop
    sessionAffinity: None
    type: ClusterIP
  status:
    loadBalancer: {}
- apiVersion: v1
  kind: Service
  metadata:
    creationTimestamp: "2026-12-25T16:15:53Z"
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:ports:
            k:{"port":80,"protocol":"TCP"}:
              .: {}
              f:name: {}
              f:port: {}
              f:targetPort: {}
          f:selector: {}
      manager: kustomize-controller
      operation: Apply
      time: "2026-12-25T16:15:53Z"
    name: shop
    namespace: staging
    resourceVersion: "253"
    uid: 6b72db1f-1fff-4570-a65f-8b5656522df7
  spec:
    clusterIP: 10.96.139.166
    clusterIPs:
    - 10.96.139.166
    internalTrafficPolicy: Cluster
    ipFamilies:
    - IPv4
    ipFamilyPolicy: SingleStack
    ports:
    - name: http
      port: 80
      protocol: TCP
      targetPort: http
    selector:
      app: shop
    sessionAffinity: None
    type: ClusterIP
  status:
    loadBalancer: {}
- apiVersion: v1
  data:
    CURRENCY: EUR
  kind: ConfigMap
  metadata:
    creationTimestamp: "2026-12-25T16:15:54Z"
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          f:CURRENCY: {}
      manager: kustomize-controller
      operation: Apply
      time: "2026-12-25T16:15:54Z"
    name: shop-settings
    namespace: production
    resourceVersion: "256"
    uid: 64ecc5bb-4bc0-4a2a-a1ce-35a36c6d17d5
- apiVersion: v1
  data:
    CURRENCY: EUR
  kind: ConfigMap
  metadata:
    creationTimestamp: "2026-12-25T16:15:53Z"
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          f:CURRENCY: {}
      manager: kustomize-controller
      operation: Apply
      time: "2026-12-25T16:15:53Z"
    name: shop-settings
    namespace: staging
    resourceVersion: "251"
    uid: bfb3f914-51ee-4ef0-8b29-2672b68404b9
- apiVersion: networking.k8s.io/v1
  kind: Ingress
  metadata:
    creationTimestamp: "2026-12-25T16:15:53Z"
    generation: 1
    managedFields:
    - apiVersion: networking.k8s.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:defaultBackend:
            f:service:
              f:name: {}
              f:port: {}
      manager: kustomize-controller
      operation: Apply
      time: "2026-12-25T16:15:53Z"
    name: shop
    namespace: staging
    resourceVersion: "255"
    uid: e505edae-b7ba-4289-8710-fc7ba3a98681
  spec:
    defaultBackend:
      service:
        name: shop
        port:
          name: web
  status:
    loadBalancer: {}
- apiVersion: v1
  data:
    release: SDRzSUFBQUFBQUFDLzVSVWYyL2lPQlArS3BiZmY0RW1vWUhXMGtvdllSdklicmZWQWlXUXkybmxPQ2FrK0VjVUc3WlE5YnVmbkN4cDJ0N2U2YXhFWXNZenp6eERucGxuS0RDbkVFR09jMFpMMklHNTJFaUludUVtTDVYK2tkS0N5U05OSVlLTzVReTZ0dE4xM0lVOVFMYUwzTXZlc045MzdPdStleG5CRG1UNFB5YWtWSkV5TDNRdUJVUXdFRXBqeGdDUnZHQlVVOWlCU21POVZ4REJCdldsQThrV2w5b3c1RlRqRkd0c2ZyL3Y0a0JMVmNOYVBidG53UTdFUmI1c25BZkhJREZKZGhDSlBXTWRxQ2t2R05aVVFmUkhBOWM0TDJvQ25BcmRPMkxPRFBtcU1seXZ2R0xKbDBmaXNFUHlLTFAxeXZ0Smp0Zk90KzlGaVVOM2Q1OTdOOUhLVTBtZjZTaDByVEczV1RyeGQrdlZiSHVmeVN5WXVOc2tmQmdFVXowTXh1NDhDcC9ZZW5YSGJuZVZQOXVzcksrazc3SDFTWDROeHQ2cHV1L1BEdVRSMktNc21OamJkSEluRnhNL2o4S25VNFZwL0dOdlM2YWpmOFFOeHA0VmhmYlBaT0piMGFMQmU4dXZ4bExyOEF0THB0OEc0M3oweXplcWVyM1B2U0U5anZZUGZLbWkwRDlGYy9kK0hkb3NtTnJYZGF4M0lwUGxZd3ZyTVhGY2F4MnlmYlQ2MHVKclhpdEx1SytqaGN5UzBDK1N5ZkxZcmhlTXZTSUpmV0h1YVY5bHR5emFKdE1sSTBlMzlzKzk2ODMzTnQ0b2kwTFhlVnVqZW5YenYvdDMvbUkzOHg4K3htVEJ0TVkvOTdqa3ZrckQ1ZWxXM0xHRXp4akp2YXRnNnR0SmYxYjNtMzM2QkR1UXkxVG5sWDQrVG9EVHMvcEQyeDFlWGRrUmZQbXpBdytZN1kzb25tSE9jV2FTNkJNMkE5QWprbC9VZWtaMno2bzByS2hJYVFrUkZES1I2ZkgvclZDalowVzJsT096b212cmxZeGxXWGEzZWhhV2hhckhET0VtWjZaK25mTnYxQzhIQSt2S0dVYlZIRXF4eVRQRHZLRWx5NVNXNmowdGprVytvVXBEQkx2ZGJpeitCK1p5WHhLS1FOM2V4Vy9ITEJhdlU0c0FMZ3AxY2JCanNjdEZpc0RuSmpZVzUxV0FZZ0dBR2Q0emRpeFVRVW5sVnBSUm9tVlpHUUJ3ck1uMkZpZVVxVjhlWUNxOEpnSnc1blhPYUJjeGg3M04vcEFQUUZQY0hDS0Z4cm1nWlR1bCs0NHVhRTZsQndSK0o0ZDJLQlVIMUxaZlllYzNkNTl2Wm0vdkFLaEVoMEQ4Tng4c2hyR0lSWHVEMnAxcUhhb0NFeU9Nb3BUcG5sUTcyeXpWZ2gxL2NLcTMwbXg4cFRCOCtTc0FBUC8vS1JtN2hGTUdBQUE9
  kind: Secret
  metadata:
    creationTimestamp: "2026-12-25T16:15:54Z"
    labels:
      modifiedAt: "1798215354"
      name: mailer
      owner: helm
      status: deployed
      version: "1"
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          .: {}
          f:release: {}
        f:metadata:
          f:labels:
            .: {}
            f:modifiedAt: {}
            f:name: {}
            f:owner: {}
            f:status: {}
            f:version: {}
        f:type: {}
      manager: Helm
      operation: Update
      time: "2026-12-25T16:15:54Z"
    name: sh.helm.release.v1.mailer.v1
    namespace: production
    resourceVersion: "265"
    uid: 112a07c6-d3fc-4c23-8cb6-c8e224b62497
  type: helm.sh/release.v1
- apiVersion: kustomize.toolkit.fluxcd.io/v1
  kind: Kustomization
  metadata:
    creationTimestamp: "2026-12-25T16:15:54Z"
    generation: 1
    managedFields:
    - apiVersion: kustomize.toolkit.fluxcd.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          .: {}
          f:interval: {}
          f:path: {}
          f:prune: {}
          f:sourceRef:
            .: {}
            f:kind: {}
            f:name: {}
      manager: kustomize-controller
      operation: Apply
      time: "2026-12-25T16:15:54Z"
    name: shop-production
    namespace: flux-system
    resourceVersion: "261"
    uid: cf4dd268-97c3-4fd9-8a66-d32836cc1eba
  spec:
    interval: 10m
    path: ./apps/shop/production
    prune: true
    sourceRef:
      kind: GitRepository
      name: flux-system
- apiVersion: kustomize.toolkit.fluxcd.io/v1
  kind: Kustomization
  metadata:
    creationTimestamp: "2026-12-25T16:15:54Z"
    generation: 1
    managedFields:
    - apiVersion: kustomize.toolkit.fluxcd.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          .: {}
          f:interval: {}
          f:path: {}
          f:prune: {}
          f:sourceRef:
            .: {}
            f:kind: {}
            f:name: {}
      manager: kustomize-controller
      operation: Apply
      time: "2026-12-25T16:15:54Z"
    name: shop-staging
    namespace: flux-system
    resourceVersion: "262"
    uid: 97592bf6-40d4-4d8e-ae59-2da357f4f423
  spec:
    interval: 10m
    path: ./apps/shop/staging
    prune: true
    sourceRef:
      kind: GitRepository
      name: flux-system
- apiVersion: helm.toolkit.fluxcd.io/v2
  kind: HelmRelease
  metadata:
    creationTimestamp: "2026-12-25T16:15:54Z"
    generation: 1
    managedFields:
    - apiVersion: helm.toolkit.fluxcd.io/v2
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          .: {}
          f:chart:
            .: {}
            f:spec:
              .: {}
              f:chart: {}
              f:sourceRef:
                .: {}
                f:kind: {}
                f:name: {}
                f:namespace: {}
          f:interval: {}
          f:values:
            .: {}
            f:sender: {}
      manager: kustomize-controller
      operation: Apply
      time: "2026-12-25T16:15:54Z"
    name: mailer
    namespace: production
    resourceVersion: "260"
    uid: abea1137-b1cd-480a-8243-8b3c83c2590d
  spec:
    chart:
      spec:
        chart: ./charts/mailer
        sourceRef:
          kind: GitRepository
          name: flux-system
          namespace: flux-system
    interval: 10m
    values:
      sender: orders@example.com
kind: List
metadata:
  resourceVersion: ""
