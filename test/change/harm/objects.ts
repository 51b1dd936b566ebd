import { edited } from '../update-cases';

export const object = (apiVersion: string, kind: string, name: string, rest: object = {}) => ({
  apiVersion,
  kind,
  metadata: { name, namespace: 'ns' },
  ...rest,
});
export const annotated = (body: any, annotations: object) => edited(body, { 'metadata.annotations': annotations });
export const renamed = (body: any) => edited(body, { 'metadata.name': 'other' });
export const documents = (bodies: any[]) => bodies.map((body) => ({ body, origin: {} }));

export const MAIN = 'spec.template.spec.containers.0';
const template = {
  metadata: { labels: { app: 'web' } },
  spec: { containers: [{ name: 'web', image: 'web:1', ports: [{ name: 'http', containerPort: 80 }] }] },
};
export const web = object('apps/v1', 'Deployment', 'web', {
  spec: { selector: { matchLabels: { app: 'web' } }, template },
});
export const bumped = (body: any) => edited(body, { [`${MAIN}.image`]: 'web:2' });
export const service = object('v1', 'Service', 'web', {
  spec: { selector: { app: 'web' }, ports: [{ port: 80, targetPort: 'http' }] },
});
export const balancer = edited(service, {
  'spec.type': 'LoadBalancer',
  'spec.loadBalancerSourceRanges': ['10.0.0.0/8'],
});
export const claim = object('v1', 'PersistentVolumeClaim', 'data', {
  spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } },
});
export const database = edited(web, { kind: 'StatefulSet', 'spec.replicas': 3, 'spec.volumeClaimTemplates': [claim] });
export const mounting = (volume: object, mount = {}) =>
  edited(web, {
    'spec.template.spec.volumes': [{ name: 'v', ...volume }],
    [`${MAIN}.volumeMounts`]: [{ name: 'v', mountPath: '/data', ...mount }],
  });
export const onClaim = (claimName: string) => mounting({ persistentVolumeClaim: { claimName } });
export const traefik = (file: string) =>
  edited(onClaim('data'), { [`${MAIN}.args`]: [`--certificatesresolvers.le.acme.storage=/data/${file}`] });
export const config = (a: string) => object('v1', 'ConfigMap', 'config', { data: { 'a.conf': a, b: '1' } });
export const reading = (key: string) =>
  edited(web, { [`${MAIN}.env`]: [{ name: 'A', valueFrom: { configMapKeyRef: { name: 'config', key } } }] });
export const job = object('batch/v1', 'Job', 'migrate', {
  spec: { template: edited(template, { 'spec.restartPolicy': 'Never' }) },
});
export const pathTo = (path: string, name = 'web') => ({
  path,
  pathType: 'Prefix',
  backend: { service: { name, port: { number: 80 } } },
});
export const ingress = (paths = [pathTo('/')], host = 'shop.example.com') =>
  object('networking.k8s.io/v1', 'Ingress', 'shop', { spec: { rules: [{ host, http: { paths } }] } });
export const secured = edited(ingress(), { 'spec.tls': [{ hosts: ['shop.example.com'] }] });
export const httpRoute = object('gateway.networking.k8s.io/v1', 'HTTPRoute', 'shop', {
  spec: {
    parentRefs: [{ name: 'edge' }],
    hostnames: ['shop.example.com'],
    rules: [{ backendRefs: [{ name: 'web', port: 80 }] }],
  },
});
export const policy = (...ports: number[]) =>
  object('networking.k8s.io/v1', 'NetworkPolicy', 'web', {
    spec: { ingress: [{ ports: ports.map((port) => ({ port })) }] },
  });
export const level = (enforce: string) =>
  edited(object('v1', 'Namespace', 'ns'), { 'metadata.labels': { 'pod-security.kubernetes.io/enforce': enforce } });

const RBAC = 'rbac.authorization.k8s.io/v1';
export const role = (...rules: string[][]) =>
  object(RBAC, 'Role', 'r', {
    rules: rules.map(([resource, ...verbs]) => ({ apiGroups: [''], resources: [resource], verbs })),
  });
export const binding = (kind = 'Role', name = 'r', subjects = ['a']) =>
  object(RBAC, 'RoleBinding', `to-${name}`, {
    roleRef: { kind, name },
    subjects: subjects.map((one) => ({ kind: 'ServiceAccount', name: one })),
  });

export const ruled = (rule: string, more = {}) =>
  object('apiextensions.k8s.io/v1', 'CustomResourceDefinition', 'widgets.example.com', {
    spec: {
      group: 'example.com',
      names: { kind: 'Widget' },
      versions: [
        {
          name: 'v1',
          schema: {
            openAPIV3Schema: {
              type: 'object',
              properties: { size: { type: 'string', 'x-kubernetes-validations': [{ rule, ...more }] } },
            },
          },
        },
      ],
    },
  });
export const byVersion = ruled('!semver(self).isLessThan(semver(oldSelf))');
export const byQuantity = ruled('!quantity(self).isLessThan(quantity(oldSelf))');
export const openShiftRoute = object('route.openshift.io/v1', 'Route', 'shop', {
  spec: { host: 'shop.example.com', to: { kind: 'Service', name: 'web' } },
});
