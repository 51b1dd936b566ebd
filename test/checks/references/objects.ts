import { clusterObject, object, service } from '../../support/objects';

export const GATEWAY_API = 'gateway.networking.k8s.io';

export const within = (namespace: string | undefined, body: any) => ({
  ...body,
  metadata: { ...body.metadata, namespace },
});
export const secretWith = (name: string, ...keys: string[]) =>
  object('v1', 'Secret', name, { stringData: Object.fromEntries(keys.map((key) => [key, 'x'])) });
export const readsKey = (name: string, key: string, more = {}) => ({
  container: { env: [{ name: 'A', valueFrom: { secretKeyRef: { name, key, ...more } } }] },
});
export const externalSecret = (name: string, spec: object = {}) =>
  object('external-secrets.io/v1', 'ExternalSecret', name, {
    spec: { secretStoreRef: { kind: 'ClusterSecretStore', name: 'vault' }, ...spec },
  });
export const fetching = (...keys: string[]) => ({
  data: keys.map((secretKey) => ({ secretKey, remoteRef: { key: 'k' } })),
});
export const binding = (namespace: string, name: string, roleRef: object = { kind: 'ClusterRole', name: 'view' }) =>
  object('rbac.authorization.k8s.io/v1', 'RoleBinding', 'grant', {
    roleRef: { apiGroup: 'rbac.authorization.k8s.io', ...roleRef },
    subjects: [{ kind: 'ServiceAccount', name, namespace }],
  });
export const clusterIssuer = (name: string, spec: object = { selfSigned: {} }) =>
  clusterObject('cert-manager.io/v1', 'ClusterIssuer', name, { spec });

export const HTTP = { name: 'http', port: 80, protocol: 'HTTP' };
export const gateway = (name: string, ...listeners: object[]) =>
  object(`${GATEWAY_API}/v1`, 'Gateway', name, {
    spec: {
      gatewayClassName: 'envoy',
      listeners: (listeners.length > 0 ? listeners : [{}]).map((each) => ({ ...HTTP, ...each })),
    },
  });
export const route = (parents: object | object[], spec: object = {}) =>
  object(`${GATEWAY_API}/v1`, 'HTTPRoute', 'shop', {
    spec: {
      parentRefs: [parents].flat(),
      hostnames: ['shop.example.com'],
      rules: [{ backendRefs: [{ name: 'web', port: 443 }] }],
      ...spec,
    },
  });
export const securityPolicy = (
  kind: string,
  name: string,
  spec: object = { basicAuth: { users: { name: 'users' } } },
  target = {},
) =>
  object('gateway.envoyproxy.io/v1alpha1', 'SecurityPolicy', `on-${name}`, {
    spec: { targetRefs: [{ group: GATEWAY_API, kind, name, ...target }], ...spec },
  });
export const web = service('web');
