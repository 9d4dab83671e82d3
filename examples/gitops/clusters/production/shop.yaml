apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: shop-production
  namespace: flux-system
spec:
  interval: 10m
  path: ./apps/shop/production
  prune: true
  sourceRef:
    kind: GitRepository
    name: flux-system
