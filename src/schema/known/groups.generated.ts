// Written by `npm run known-schemas`.

/** The groups that have a table in schemas/. */
export const GROUPS_WITH_TABLES: readonly string[] = [
  'argoproj.io',
  'bitnami.com',
  'cilium.io',
  'eventing.keda.sh',
  'extensions.istio.io',
  'external-secrets.io',
  'gateway.envoyproxy.io',
  'gateway.networking.k8s.io',
  'gateway.networking.x-k8s.io',
  'generators.external-secrets.io',
  'helm.toolkit.fluxcd.io',
  'image.toolkit.fluxcd.io',
  'install.istio.io',
  'keda.sh',
  'kustomize.toolkit.fluxcd.io',
  'monitoring.coreos.com',
  'networking.istio.io',
  'notification.toolkit.fluxcd.io',
  'postgresql.cnpg.io',
  'security.istio.io',
  'source.toolkit.fluxcd.io',
  'telemetry.istio.io',
];
