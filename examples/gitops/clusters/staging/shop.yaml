apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: shop-staging
  namespace: flux-system
spec:
  interval: 10m
  path: ./apps/shop/staging
  prune: true
  sourceRef:
    kind: GitRepository
    name: flux-system
