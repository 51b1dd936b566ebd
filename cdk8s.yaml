language: typescript
app: node --import tsx examples/platform.ts
imports:
  - imports/crds/argoproj.io.yaml
  - imports/crds/cert-manager.io.yaml
