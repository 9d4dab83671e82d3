apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: mailer
  namespace: production
spec:
  interval: 10m
  chart:
    spec:
      chart: ./charts/mailer
      sourceRef:
        kind: GitRepository
        name: flux-system
        namespace: flux-system
  values:
    sender: orders@example.com
