# The build checks this file, so that the saved bytecode holds what everyday manifests need.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  labels: {app.kubernetes.io/name: web}
  annotations:
    example.com/team: "shop"
spec:
  selector:
    matchLabels:
      app: web
  template:
    metadata:
      labels:
        app: web
    spec:
      serviceAccountName: web
      securityContext:
        fsGroup: 1000
      tolerations:
        - operator: Exists
      containers:
        - name: web
          image: web:1
          command: [/web, "--port=80"]
          ports:
            - name: http
              containerPort: 80
          env:
            - name: MODE
              value: fast
            - name: TOKEN
              valueFrom:
                secretKeyRef:
                  name: web
                  key: token
          resources:
            requests:
              cpu: 100m
              memory: 64Mi
            limits:
              memory: 1Gi
          readinessProbe:
            httpGet:
              port: http
          securityContext:
            allowPrivilegeEscalation: false
          volumeMounts:
            - name: settings
              mountPath: /etc/web
        - name: proxy
          image: proxy
      volumes:
        - name: settings
          configMap:
            name: web
---
apiVersion: v1
kind: Service
metadata:
  name: web
spec:
  selector:
    app: web
  ports:
    - port: 80
      targetPort: http
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: web
data:
  web.ini: |
    workers = 2
