name: shop
runtime: yaml
variables:
  labels:
    app: web
  tag: 1.5.0
resources:
  web:
    type: kubernetes:apps/v1:Deployment
    properties:
      spec:
        replicas: 2
        selector:
          matchLabels: ${labels}
        template:
          metadata:
            labels: ${labels}
          spec:
            containers:
              - name: web
                image: shop/web:${tag}
  receipts:
    type: aws:lambda:Function
    properties:
      runtime: nodejs20.x
      handler: index.handler
      code:
        fn::assetArchive:
          index.js:
            fn::stringAsset: exports.handler = async () => "sent";
