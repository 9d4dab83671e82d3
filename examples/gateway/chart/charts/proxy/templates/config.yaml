{{- $options := .Values.listeners.public.http.options -}}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-proxy
data:
  proxy.conf: |
    listen 8080
    environment {{ .Values.global.environment }}
    log {{ $options.accessLog.file.path }} {{ $options.accessLog.file.format }}
    idle-timeout {{ $options.timeouts.idle }}
