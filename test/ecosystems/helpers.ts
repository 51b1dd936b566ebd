import { command } from '../support/cli';
import { application, configMap, object } from '../support/objects';

export const SYNC_OPTIONS = 'argocd.argoproj.io/sync-options';
export const CREATES_CRDS = {
  apiGroups: ['apiextensions.k8s.io'],
  resources: ['customresourcedefinitions'],
  verbs: ['create'],
};

export const custom = (apiVersion: string, kind: string, name: string, spec: any = {}) =>
  object(apiVersion, kind, name, { spec });
export const monitor = custom('monitoring.coreos.com/v1', 'ServiceMonitor', 'web', { selector: {}, endpoints: [] });
export const labelOf = (body: any) => `${body.kind}/${body.metadata.name}`;
export const runsAs = (serviceAccountName: string) => ({ serviceAccountName });
export const inNamespace = (namespace: string, body: any) => ({ ...body, metadata: { ...body.metadata, namespace } });

/** What `check` finds in these objects, with their waves as written. */
export async function checked(bodies: any[]): Promise<{ id: string; severity: string; cause: string }[]> {
  const input = bodies.flat().map((body) => JSON.stringify(body));
  const { stdout } = await command(['check', '-', '--format', 'json'], { input: input.join('\n') });
  return JSON.parse(stdout).findings;
}

export const found = async (bodies: any[]) => (await checked(bodies)).map(({ severity, id }) => `${severity} ${id}`);

export const helmRelease = (chart: string, spec: any = {}) =>
  object('helm.toolkit.fluxcd.io/v2', 'HelmRelease', chart, {
    spec: {
      interval: '1h',
      chart: { spec: { chart, sourceRef: { kind: 'HelmRepository', name: 'charts' } } },
      ...spec,
    },
  });

export const subscription = (name: string, spec: any = {}) =>
  object('operators.coreos.com/v1alpha1', 'Subscription', name, { spec: { name, ...spec } });

export const childApp = (name: string, source: any, spec: any = {}) =>
  application(name, {
    source: { repoURL: 'https://charts.example.com', targetRevision: '1.0.0', ...source },
    syncPolicy: { automated: {} },
    ...spec,
  });

export const APPLICATION_HEALTH = { 'resource.customizations.health.argoproj.io_Application': 'return hs' };
export const argoCdSettings = configMap('argocd-cm', APPLICATION_HEALTH);

export const externalSecret = (name: string, spec: any = {}) =>
  object('external-secrets.io/v1', 'ExternalSecret', name, { spec: { secretStoreRef: { name: 'vault' }, ...spec } });
