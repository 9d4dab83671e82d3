apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}
spec:
  selector:
    app: {{ .Release.Name }}-proxy
  ports:
    - port: {{ .Values.port }}
      targetPort: 8080
