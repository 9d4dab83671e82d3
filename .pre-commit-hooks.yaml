- id: driftlens
  name: driftlens
  description: Check Kubernetes manifests and Helm values
  language: node
  entry: driftlens check
  files: \.(ya?ml|json|tpl|gotmpl)$
  # A change to a base, a chart or a CRD can break files that the commit leaves alone.
  pass_filenames: false
