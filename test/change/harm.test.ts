import { asApplied, compare, harmOf } from '../../src/change';
import { edited } from './update-cases';

const object = (apiVersion: string, kind: string, name: string, rest: object = {}) => ({
  apiVersion,
  kind,
  metadata: { name, namespace: 'ns' },
  ...rest,
});
const annotated = (body: any, annotations: object) => edited(body, { 'metadata.annotations': annotations });
const renamed = (body: any) => edited(body, { 'metadata.name': 'other' });
const documents = (bodies: any[]) => bodies.map((body) => ({ body, origin: {} }));

const MAIN = 'spec.template.spec.containers.0';
const template = {
  metadata: { labels: { app: 'web' } },
  spec: { containers: [{ name: 'web', image: 'web:1', ports: [{ name: 'http', containerPort: 80 }] }] },
};
const web = object('apps/v1', 'Deployment', 'web', { spec: { selector: { matchLabels: { app: 'web' } }, template } });
const bumped = (body: any) => edited(body, { [`${MAIN}.image`]: 'web:2' });
const service = object('v1', 'Service', 'web', {
  spec: { selector: { app: 'web' }, ports: [{ port: 80, targetPort: 'http' }] },
});
const balancer = edited(service, { 'spec.type': 'LoadBalancer', 'spec.loadBalancerSourceRanges': ['10.0.0.0/8'] });
const claim = object('v1', 'PersistentVolumeClaim', 'data', { spec: { resources: { requests: { storage: '1Gi' } } } });
const database = edited(web, { kind: 'StatefulSet', 'spec.replicas': 3, 'spec.volumeClaimTemplates': [claim] });
const deleting = edited(database, {
  'spec.persistentVolumeClaimRetentionPolicy': { whenDeleted: 'Delete', whenScaled: 'Delete' },
});
const mounting = (volume: object, mount = {}) =>
  edited(web, {
    'spec.template.spec.volumes': [{ name: 'v', ...volume }],
    [`${MAIN}.volumeMounts`]: [{ name: 'v', mountPath: '/data', ...mount }],
  });
const onClaim = (claimName: string) => mounting({ persistentVolumeClaim: { claimName } });
const traefik = (file: string) =>
  edited(onClaim('data'), { [`${MAIN}.args`]: [`--certificatesresolvers.le.acme.storage=/data/${file}`] });
const config = (a: string) => object('v1', 'ConfigMap', 'config', { data: { 'a.conf': a, b: '1' } });
const reading = (key: string) =>
  edited(web, { [`${MAIN}.env`]: [{ name: 'A', valueFrom: { configMapKeyRef: { name: 'config', key } } }] });
const reloaded = annotated(reading('a.conf'), { 'reloader.stakater.com/auto': 'true' });
const job = object('batch/v1', 'Job', 'migrate', {
  spec: { template: edited(template, { 'spec.restartPolicy': 'Never' }) },
});
const hook = annotated(job, { 'helm.sh/hook': 'pre-upgrade' });
const forced = annotated(job, { 'argocd.argoproj.io/sync-options': 'Force=true,Replace=true' });
const fleeting = edited(job, { 'spec.ttlSecondsAfterFinished': 0 });

const pathTo = (path: string, name = 'web') => ({
  path,
  pathType: 'Prefix',
  backend: { service: { name, port: { number: 80 } } },
});
const ingress = (paths = [pathTo('/')], host = 'shop.example.com') =>
  object('networking.k8s.io/v1', 'Ingress', 'shop', { spec: { rules: [{ host, http: { paths } }] } });
const secured = edited(ingress(), { 'spec.tls': [{ hosts: ['shop.example.com'] }] });
const guarded = annotated(ingress(), { 'nginx.ingress.kubernetes.io/auth-secret': 'users' });
const behindMiddleware = annotated(ingress(), {
  'traefik.ingress.kubernetes.io/router.middlewares': 'ns-guard@kubernetescrd',
});
const middleware = (spec: object) => object('traefik.io/v1alpha1', 'Middleware', 'guard', { spec });
const allowing = (cidr: string) => [behindMiddleware, middleware({ ipAllowList: { sourceRange: [cidr] } })];
const httpRoute = object('gateway.networking.k8s.io/v1', 'HTTPRoute', 'shop', {
  spec: {
    parentRefs: [{ name: 'edge' }],
    hostnames: ['shop.example.com'],
    rules: [{ backendRefs: [{ name: 'web', port: 80 }] }],
  },
});
const grpcRoute = (...matches: object[]) => edited(httpRoute, { kind: 'GRPCRoute', 'spec.rules.0.matches': matches });
const calling = (service: string, method?: string) => ({ method: { service, method } });
const openShiftRoute = object('route.openshift.io/v1', 'Route', 'shop', {
  spec: { host: 'shop.example.com', to: { kind: 'Service', name: 'web' } },
});
const fallback = edited(ingress(), { 'spec.defaultBackend': pathTo('/').backend });
const gateway = (protocol: string) =>
  object('gateway.networking.k8s.io/v1', 'Gateway', 'edge', { spec: { listeners: [{ name: 'a', protocol }] } });
const policy = (...ports: number[]) =>
  object('networking.k8s.io/v1', 'NetworkPolicy', 'web', {
    spec: { ingress: [{ ports: ports.map((port) => ({ port })) }] },
  });
const level = (enforce: string) =>
  edited(object('v1', 'Namespace', 'ns'), { 'metadata.labels': { 'pod-security.kubernetes.io/enforce': enforce } });

const RBAC = 'rbac.authorization.k8s.io/v1';
const role = (...rules: string[][]) =>
  object(RBAC, 'Role', 'r', {
    rules: rules.map(([resource, ...verbs]) => ({ apiGroups: [''], resources: [resource], verbs })),
  });
const binding = (kind = 'Role', name = 'r', subjects = ['a']) =>
  object(RBAC, 'RoleBinding', `to-${name}`, {
    roleRef: { kind, name },
    subjects: subjects.map((one) => ({ kind: 'ServiceAccount', name: one })),
  });

const ruled = (rule: string, more = {}) =>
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
const widget = (size?: string) => object('example.com/v1', 'Widget', 'w', { size });
const byQuantity = ruled('!quantity(self).isLessThan(quantity(oldSelf))');
const onlyAtCreation = ruled('oldSelf.hasValue()', { optionalOldSelf: true });

/** Title, before, after, and each finding as its id and some of its cause. */
const CASES: [string, any[], any[], ...string[]][] = [
  ['a claim is removed', [claim], [], 'data-removed pruning it deletes the data'],
  ['a claim is renamed', [claim], [renamed(claim)], 'data-removed PersistentVolumeClaim/ns/other starts empty'],
  [
    'a retained claim is removed',
    [annotated(claim, { 'argocd.argoproj.io/sync-options': 'Prune=false' })],
    [],
    'data-left-behind Prune=false',
  ],
  [
    'a Namespace and a CRD are removed',
    [level('baseline'), byQuantity],
    [],
    'data-removed everything in it',
    'data-removed every Widget',
  ],
  ['a StatefulSet is renamed', [database], [renamed(database)], 'data-left-behind starts empty'],
  ['a StatefulSet that deletes its claims is removed', [deleting], [], 'data-removed its claims'],
  ['it is scaled down', [deleting], [edited(deleting, { 'spec.replicas': 1 })], 'data-removed from 3 to 1'],
  ['one that keeps them is scaled down', [database], [edited(database, { 'spec.replicas': 1 })]],
  [
    'another claim is mounted',
    [onClaim('a')],
    [onClaim('b')],
    'data-left-behind the claim a',
    'workload-restarts volumes[v]',
  ],
  [
    'another ACME store',
    [traefik('a.json')],
    [traefik('b.json')],
    'acme-store-changed a.json',
    'workload-restarts args',
  ],
  [
    'a claim grows in an unknown class',
    [claim],
    [edited(claim, { 'spec.resources.requests.storage': '2Gi' })],
    'unjudged-update allows expansion',
  ],
  [
    'a rule that needs the cluster',
    [byQuantity, widget('2')],
    [byQuantity, widget('1')],
    'unjudged-update cannot be judged',
  ],
  [
    'a rule with an optional old value',
    [onlyAtCreation, widget()],
    [onlyAtCreation, widget('1')],
    'rejected-update oldSelf.hasValue()',
  ],
  ['a hook changes', [hook], [bumped(hook)], 'hook-runs runs again as a pre-upgrade hook'],
  ['something beside a hook changes', [hook, config('1')], [hook, config('2')], 'hook-runs Job/ns/migrate'],
  ['nothing beside a hook changes', [hook], [hook]],
  ['a Job that Argo CD replaces', [forced], [bumped(forced)], 'object-replaced will delete Job/ns/migrate'],
  ['a Job that deletes itself', [fleeting], [bumped(fleeting)], 'unjudged-update the old Job is gone'],
  [
    'a rejection is waived',
    [job],
    [annotated(bumped(job), { 'waive.cdk8s-waves/rejected-update': 'deleted by hand' })],
  ],

  [
    'a Recreate workload restarts',
    [edited(web, { 'spec.strategy.type': 'Recreate' })],
    [edited(bumped(web), { 'spec.strategy.type': 'Recreate' })],
    'restart-stops-traffic Recreate',
  ],
  [
    'a selector misses',
    [web, service],
    [web, edited(service, { 'spec.selector.app': 'shop' })],
    'service-selects-nothing Deployment/ns/web',
  ],
  [
    'a workload goes to zero',
    [web, service],
    [edited(web, { 'spec.replicas': 0 }), service],
    'service-selects-nothing no running pod',
  ],
  [
    'a port is renamed',
    [web, service],
    [edited(web, { [`${MAIN}.ports.0.name`]: 'web' }), service],
    'service-selects-nothing the port http',
    'workload-restarts ports',
  ],
  [
    'a Service and its pods change labels at once',
    [web, service],
    [edited(web, { 'spec.template.metadata.labels.tier': 'a' }), edited(service, { 'spec.selector.tier': 'a' })],
    'service-selects-nothing none of the pods that run today',
    'workload-restarts metadata.labels',
  ],
  [
    "an operator's database goes",
    [object('postgresql.cnpg.io/v1', 'Cluster', 'db', { spec: { storage: { size: '1Gi' } } })],
    [],
    'data-removed the data in its volumes',
  ],
  ['a custom resource with no disk goes', [object('example.com/v1', 'Pool', 'a', { spec: { size: '3' } })], []],
  ['a workload is renamed', [web, service], [renamed(web), service]],
  [
    'a host goes',
    [ingress()],
    [ingress(undefined, 'new.example.com')],
    'route-removed shop.example.com/ is no longer served',
  ],
  [
    'a path falls to another Service',
    [ingress([pathTo('/'), pathTo('/api', 'api')])],
    [ingress()],
    'route-removed shop.example.com/api now falls',
  ],
  ['a path is covered by a wider one', [ingress([pathTo('/api')])], [ingress()]],
  ['an Ingress becomes an HTTPRoute', [ingress()], [httpRoute]],
  ['an Ingress becomes an OpenShift Route', [ingress()], [openShiftRoute]],
  ['an OpenShift Route goes', [openShiftRoute, service], [service], 'route-removed shop.example.com/ is no longer'],
  [
    'an OpenShift Route loses TLS',
    [edited(openShiftRoute, { 'spec.tls': { termination: 'edge' } })],
    [openShiftRoute],
    'tls-removed no longer has TLS',
  ],
  [
    'an OpenShift Route loses its allow-list',
    [annotated(openShiftRoute, { 'haproxy.router.openshift.io/ip_allowlist': '10.0.0.0/8' })],
    [openShiftRoute],
    'guard-removed without allow-list',
  ],
  [
    'a gRPC service goes',
    [grpcRoute(calling('a.Cart'), calling('a.Till'))],
    [grpcRoute(calling('a.Cart'))],
    'route-removed shop.example.com/a.Till is no longer',
  ],
  ['a gRPC method is covered by its service', [grpcRoute(calling('a.Cart', 'Add'))], [grpcRoute(calling('a.Cart'))]],
  ['a default backend goes', [fallback], [ingress()], 'route-removed its default backend'],
  ['a default backend moves to another Ingress', [fallback], [renamed(fallback)]],
  ['a default backend becomes a rule for every host', [fallback], [ingress(undefined, '')]],
  ['a routed Service goes', [ingress(), service], [ingress()], 'removed-but-used Service/ns/web'],
  [
    'a routed port goes',
    [ingress(), service],
    [ingress(), edited(service, { 'spec.ports.0.port': 81 })],
    'removed-but-used port 80',
  ],
  [
    'a ConfigMap in use goes',
    [reading('b'), config('1')],
    [reading('b')],
    'removed-but-used no new pod of Deployment/ns/web',
  ],
  ['a load balancer is renamed', [balancer], [renamed(balancer)], 'load-balancer-replaced gives up'],
  [
    'a load balancer turns internal',
    [balancer],
    [annotated(balancer, { 'service.beta.kubernetes.io/aws-load-balancer-scheme': 'internal' })],
    'load-balancer-replaced scheme',
  ],

  ['a password goes', [guarded], [ingress()], 'guard-removed without authentication'],
  ['it goes along with the name', [guarded], [renamed(ingress())], 'guard-removed Ingress/ns/other'],
  [
    "nginx's password moves to a class of Traefik's",
    [edited(guarded, { 'spec.ingressClassName': 'nginx' })],
    [edited(guarded, { 'spec.ingressClassName': 'traefik' })],
    'guard-removed without authentication',
    'load-balancer-replaced from class nginx to traefik',
  ],
  ['it becomes a Middleware', [guarded], [behindMiddleware, middleware({ basicAuth: {} })]],
  [
    'a Middleware stops guarding',
    allowing('10.0.0.0/8'),
    [behindMiddleware, middleware({ compress: {} })],
    'guard-removed without allow-list',
  ],
  [
    'an open path under a guarded one',
    [guarded],
    [guarded, renamed(ingress([pathTo('/admin')]))],
    'guard-removed shop.example.com/admin',
  ],
  [
    'an open host for a guarded Service',
    [guarded],
    [guarded, renamed(ingress(undefined, 'back.example.com'))],
    'guard-removed back.example.com',
  ],
  [
    'an open Ingress gives way to a guarded one',
    [ingress()],
    [renamed(guarded)],
    'route-left-open until this is pruned',
  ],
  ['an allow-list widens', allowing('10.1.0.0/16'), allowing('10.0.0.0/8'), 'guard-removed also lets in 10.0.0.0/8'],
  ['an allow-list narrows', allowing('10.0.0.0/8'), allowing('10.1.0.0/16')],
  ['TLS goes', [secured], [ingress()], 'tls-removed shop.example.com/'],
  [
    'TLS goes from a Gateway',
    [httpRoute, gateway('HTTPS')],
    [httpRoute, gateway('HTTP')],
    'tls-removed HTTPRoute/ns/shop',
  ],
  ['a Service gets a load balancer', [service], [balancer], 'service-exposed public'],
  [
    'its source ranges go',
    [balancer],
    [edited(balancer, { 'spec.loadBalancerSourceRanges': undefined })],
    'guard-removed 0.0.0.0/0',
  ],
  ['a NetworkPolicy goes', [policy(80)], [], 'guard-removed is removed'],
  ['it is renamed and narrowed', [policy(80, 81)], [renamed(policy(80))]],
  ['it opens a port', [policy(80)], [policy(80, 22)], 'guard-removed port 22/TCP from anywhere'],
  ['Pod Security is lowered', [level('restricted')], [level('baseline')], 'guard-removed from restricted to baseline'],
  [
    'a role gains a verb',
    [role(['pods', 'get']), binding()],
    [role(['pods', 'get', 'delete']), binding()],
    'rbac-widened ServiceAccount/ns/a, in ns: delete pods',
  ],
  [
    'an unbound role gains one',
    [role(['pods', 'get'])],
    [role(['pods', 'get'], ['secrets', 'list'])],
    'rbac-widened gains list secrets',
  ],
  [
    'rules are regrouped',
    [role(['pods', 'get', 'list']), binding()],
    [role(['pods', 'list'], ['pods', 'get']), binding()],
  ],
  ['a wildcard is spelt out', [role(['*', '*']), binding()], [role(['pods', 'get']), binding()]],
  [
    'a role and its binding are renamed',
    [role(['pods', 'get']), binding()],
    [renamed(role(['pods', 'get'])), binding('Role', 'other')],
  ],
  ['a subject joins', [binding()], [binding('Role', 'r', ['a', 'b'])], 'rbac-widened gives ServiceAccount/ns/b'],
  [
    'view becomes admin',
    [binding('ClusterRole', 'view')],
    [binding('ClusterRole', 'admin')],
    'rbac-widened ClusterRole/admin',
  ],
  ['admin becomes view', [binding('ClusterRole', 'admin')], [binding('ClusterRole', 'view')]],

  [
    'a variable is out of date',
    [reading('a.conf'), config('1')],
    [reading('a.conf'), config('2')],
    'stale-config keep the old ConfigMap/ns/config, which',
  ],
  ['another key changes', [reading('b'), config('1')], [reading('b'), config('2')]],
  [
    'the pods restart anyway',
    [reading('a.conf'), config('1')],
    [bumped(reading('a.conf')), config('2')],
    'workload-restarts containers[web].image',
  ],
  ['Reloader restarts them', [reloaded, config('1')], [reloaded, config('2')], 'workload-restarts ConfigMap/ns/config'],
  [
    'a mounted file changes',
    [mounting({ configMap: { name: 'config' } }), config('1')],
    [mounting({ configMap: { name: 'config' } }), config('2')],
    'stale-config read their files again',
  ],
  [
    'OnDelete keeps old pods',
    [edited(database, { 'spec.updateStrategy.type': 'OnDelete' })],
    [edited(bumped(database), { 'spec.updateStrategy.type': 'OnDelete' })],
    'stale-config OnDelete',
  ],
];

test.each(CASES.map(([title, before, after, ...expected]) => ({ title, before, after, expected })))(
  '$title',
  ({ before, after, expected }) => {
    const found = harmOf(documents(before), documents(after)).map(({ id, cause }) => [id, cause]);
    expect(found).toEqual(
      expected.map((line) => [line.split(' ')[0], expect.stringContaining(line.slice(line.indexOf(' ') + 1))]),
    );
  },
);

test('a value of the wrong type, anywhere, is compared like any other', () => {
  const pathsIn = (value: any, path: string[] = []): string[][] =>
    typeof value === 'object' && value
      ? [path, ...Object.keys(value).flatMap((key) => pathsIn(value[key], [...path, key]))]
      : [path];
  const bodies = [
    database,
    traefik('a'),
    reading('b'),
    balancer,
    secured,
    httpRoute,
    policy(80),
    role(['pods', 'get']),
    binding(),
    claim,
    job,
    byQuantity,
  ];
  for (const body of bodies) {
    const paths = pathsIn(body).filter(([first]) => first && !['apiVersion', 'kind', 'metadata'].includes(first));
    for (const path of paths.filter((steps) => !steps.some((step) => step.includes('.')))) {
      for (const wrong of [null, 7, [null]]) {
        const sides = [[body], [edited(body, { [path.join('.')]: wrong })]].map(documents);
        const [there, back] = [compare(sides[0], sides[1]), compare(sides[1], sides[0])];
        expect(there.changes.length).toBe(back.changes.length);
      }
    }
  }
});

test("a client-side apply may change a Deployment's strategy, which a server-side one may not", () => {
  const recreated = { body: edited(web, { 'spec.strategy.type': 'Recreate' }), origin: {} };
  const idsWith = (clientSide: boolean) =>
    compare(documents([web]), [{ ...recreated, clientSide }]).findings.map(({ id }) => id);
  expect([idsWith(true), idsWith(false)]).toEqual([[], ['rejected-update']]);
});

test('a live object is compared in the fields that an apply decides', () => {
  const containers = { 'k:{"name":"web"}': { '.': {}, 'f:name': {}, 'f:image': {}, 'f:args': {} } };
  const fieldsV1 = { 'f:spec': { 'f:template': { 'f:spec': { 'f:containers': containers } } } };
  const live = edited(web, {
    'metadata.managedFields': [{ manager: 'cdk8s-waves', operation: 'Apply', fieldsV1 }],
    'spec.replicas': 7,
    [`${MAIN}.args`]: ['--old'],
    'spec.template.spec.containers.1': { name: 'injected' },
  });

  const [{ fields }] = compare(documents([asApplied(live, web)]), documents([web])).changes;

  expect(fields).toMatchObject([
    { path: 'spec.template.spec.containers[web].args[0]', before: '--old', after: undefined },
  ]);
});
