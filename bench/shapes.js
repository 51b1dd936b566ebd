// Shapes of real platforms on which a careless planner is quadratic. Each takes a size and returns objects.
const RBAC = 'rbac.authorization.k8s.io';

const range = (count) => Array.from({ length: count }, (_, index) => index);
const podOf = (container) => ({ containers: [{ name: 'main', image: 'example.com/app:1.0.0', ...container }] });

function deployment(metadata, { account, ...container } = {}) {
  const labels = { app: metadata.name };
  const template = { metadata: { labels }, spec: { ...podOf(container), serviceAccountName: account } };
  return { apiVersion: 'apps/v1', kind: 'Deployment', metadata, spec: { selector: { matchLabels: labels }, template } };
}

function service(metadata) {
  const spec = { selector: { app: metadata.name }, ports: [{ port: 80 }] };
  return { apiVersion: 'v1', kind: 'Service', metadata, spec };
}

function hookJob(metadata, events, container) {
  return {
    apiVersion: 'batch/v1',
    kind: 'Job',
    metadata: { ...metadata, annotations: { 'helm.sh/hook': events } },
    spec: { template: { spec: { ...podOf(container), restartPolicy: 'Never' } } },
  };
}

function roleAndBinding(kind, metadata, rule, account) {
  const roleRef = { apiGroup: RBAC, kind, name: metadata.name };
  const subjects = [{ kind: 'ServiceAccount', ...account }];
  return [
    { apiVersion: `${RBAC}/v1`, kind, metadata, rules: [rule] },
    { apiVersion: `${RBAC}/v1`, kind: `${kind}Binding`, metadata, roleRef, subjects },
  ];
}

function workloadWithHooks(index, release) {
  const named = (name) => ({ name: `${name}-${index}`, namespace: 'apps', labels: { release } });
  return [
    hookJob(named('before'), 'pre-install,pre-upgrade'),
    hookJob(named('after'), 'post-install'),
    deployment(named('app')),
  ];
}

/** Services that each name three others, and one migration that names the first. */
function migration(count) {
  const services = range(count).flatMap((index) => {
    const metadata = { name: `s${index}`, namespace: 'apps' };
    const callee = (step) => ({ name: `URL_${step}`, value: `http://s${((index + 1) * step) % count}.apps.svc:80` });
    return [service(metadata), deployment(metadata, { env: [1, 7, 31].map(callee) })];
  });
  const env = [{ name: 'DB_HOST', value: 's0' }];
  return [hookJob({ name: 'migrate', namespace: 'apps' }, 'pre-install', { env }), ...services];
}

/** Many workloads with one account, which has a role in each of as many namespaces. */
function sharedAccount(count) {
  const rule = { apiGroups: [''], resources: ['pods'], verbs: ['get'] };
  return range(count).flatMap((index) => [
    deployment({ name: `runner-${index}`, namespace: 'ci' }, { account: 'ci' }),
    ...roleAndBinding('Role', { name: 'read', namespace: `team-${index}` }, rule, { name: 'ci', namespace: 'ci' }),
  ]);
}

/** An operator for each tenant, all for the same kind. */
function operators(count) {
  const rule = { apiGroups: ['example.com'], resources: ['widgets'], verbs: ['watch', 'update'] };
  return range(count).flatMap((index) => {
    const metadata = { name: 'operator', namespace: `tenant-${index}` };
    return [
      deployment(metadata, { account: 'operator' }),
      ...roleAndBinding('ClusterRole', { name: `operator-${index}` }, rule, metadata),
      { apiVersion: 'example.com/v1', kind: 'Widget', metadata },
    ];
  });
}

/** Fail-closed webhooks that match everything, each other's backends included. */
function webhooks(count) {
  const rules = [{ apiGroups: ['*'], apiVersions: ['*'], operations: ['CREATE', 'UPDATE'], resources: ['*'] }];
  return range(count).flatMap((index) => {
    const metadata = { name: 'hook', namespace: `policy-${index}` };
    const webhook = {
      name: `policy-${index}.example.com`,
      sideEffects: 'None',
      admissionReviewVersions: ['v1'],
      clientConfig: { service: { ...metadata, port: 80 } },
      rules,
    };
    const configuration = {
      apiVersion: 'admissionregistration.k8s.io/v1',
      kind: 'ValidatingWebhookConfiguration',
      metadata: { name: `policy-${index}` },
      webhooks: [webhook],
    };
    return [deployment(metadata), service(metadata), configuration];
  });
}

const object = (apiVersion, kind, metadata, spec) => ({ apiVersion, kind, metadata, spec });

/** `diff` runs the checks only where something changes, and the benchmark changes images. */
const somethingToChange = () => deployment({ name: 'app', namespace: 'apps' });

/** Names and selectors that each miss by a little, so that every one is searched for a near match. */
function misses(count) {
  return range(count).flatMap((index) => {
    const named = (name) => ({ name: `${name}-${index}`, namespace: 'apps' });
    const envFrom = [{ configMapRef: { name: `setings-${index}` } }, { secretRef: { name: `by-hand-${index}` } }];
    const selector = { matchLabels: { app: `ap-${index}` } };
    return [
      { apiVersion: 'v1', kind: 'ConfigMap', metadata: named('settings') },
      deployment(named('app'), { envFrom, account: `account-${index}` }),
      service(named('apps')),
      object('policy/v1', 'PodDisruptionBudget', named('app'), { selector, maxUnavailable: 1 }),
      object('networking.k8s.io/v1', 'NetworkPolicy', named('app'), { podSelector: selector }),
    ];
  });
}

/** Routes on one Gateway, each with a policy and a grant for its backend. */
function gateway(count) {
  const [group, edge] = ['gateway.networking.k8s.io', { name: 'edge', namespace: 'edge' }];
  const allowedRoutes = { namespaces: { from: 'All' } };
  const listeners = [{ name: 'http', port: 80, protocol: 'HTTP', hostname: '*.example.com', allowedRoutes }];
  const routes = range(count).flatMap((index) => {
    const name = `app-${index}`;
    const [route, backend] = ['routes', 'apps'].map((namespace) => ({ name, namespace }));
    return [
      deployment(backend),
      service(backend),
      object(`${group}/v1`, 'HTTPRoute', route, {
        parentRefs: [edge],
        hostnames: [`${name}.example.com`],
        rules: [{ backendRefs: [{ ...backend, port: 80 }] }],
      }),
      object(`${group}/v1beta1`, 'ReferenceGrant', backend, {
        from: [{ group, kind: 'HTTPRoute', namespace: 'routes' }],
        to: [{ group: '', kind: 'Service', name }],
      }),
      object('gateway.envoyproxy.io/v1alpha1', 'SecurityPolicy', route, {
        targetRefs: [{ group, kind: 'HTTPRoute', name }],
        authorization: { defaultAction: 'Deny' },
      }),
    ];
  });
  return [object(`${group}/v1`, 'Gateway', edge, { gatewayClassName: 'edge', listeners }), ...routes];
}

/** In one namespace, as many NetworkPolicies as workloads, each of which selects them all. */
function policies(count) {
  return range(count).flatMap((index) => {
    const metadata = { name: `app-${index}`, namespace: 'apps' };
    const rules = [{ ports: [{ port: 10_000 + index }] }];
    const ports = [{ port: 80, targetPort: 10_000 + index }];
    return [
      deployment(metadata),
      object('v1', 'Service', metadata, { selector: { app: metadata.name }, ports }),
      object('networking.k8s.io/v1', 'NetworkPolicy', metadata, { podSelector: {}, ingress: rules, egress: rules }),
    ];
  });
}

/** One namespace with a large quota, host ports and budgets that overlap, and many with a small quota each. */
function budgets(count) {
  const quota = (namespace, cpu) =>
    object('v1', 'ResourceQuota', { name: 'quota', namespace }, { hard: { cpu: `${cpu}` } });
  const resources = { requests: { cpu: '1' } };
  const selector = { matchExpressions: [{ key: 'app', operator: 'Exists' }] };
  const each = range(count).flatMap((index) => {
    const metadata = { name: `app-${index}`, namespace: 'apps' };
    return [
      deployment(metadata, { resources, ports: [{ containerPort: 80, hostPort: 80 }] }),
      object('policy/v1', 'PodDisruptionBudget', metadata, { selector, maxUnavailable: 1 }),
      quota(`team-${index}`, 2),
      deployment({ name: 'app', namespace: `team-${index}` }, { resources }),
    ];
  });
  return [quota('apps', count + 1), ...each];
}

/** Applications in one project, which lists a repository, a namespace and a cluster for each. */
function project(count) {
  const argo = (kind, name, spec) => object('argoproj.io/v1alpha1', kind, { name, namespace: 'argocd' }, spec);
  const repoOf = (index) => `https://git.example.com/team-${index}.git`;
  const destinationsOf = (index, namespace) => [
    { server: 'https://kubernetes.default.svc', namespace: `team-${index}-${namespace}` },
    { server: `https://edge-${index}.example.com`, namespace },
  ];
  const applications = range(count).flatMap((index) =>
    destinationsOf(index, 'web').map((destination, i) =>
      argo('Application', `app-${index}-${i}`, {
        project: 'teams',
        source: { repoURL: repoOf(index), path: 'web' },
        destination,
      }),
    ),
  );
  const destinations = range(count).flatMap((index) => destinationsOf(index, '*'));
  const teams = argo('AppProject', 'teams', { sourceRepos: range(count).map(repoOf), destinations });
  teams.metadata.annotations = { 'argocd.argoproj.io/sync-options': 'ServerSideApply=true' };
  return [somethingToChange(), teams, ...applications];
}

/** Certificates of one issuer, whose solver lists all their names. */
function certificates(count) {
  const [api, hostOf] = ['cert-manager.io/v1', (index) => `app-${index}.example.com`];
  const solvers = [{ selector: { dnsNames: range(count).map(hostOf) }, dns01: { route53: { region: 'eu-west-1' } } }];
  const acme = { server: 'https://acme.example.com/directory', privateKeySecretRef: { name: 'key' }, solvers };
  const issuerRef = { kind: 'ClusterIssuer', name: 'acme' };
  const certificate = (index) =>
    object(
      api,
      'Certificate',
      { name: `app-${index}`, namespace: 'apps' },
      { secretName: `app-${index}`, dnsNames: [hostOf(index)], issuerRef },
    );
  return [
    somethingToChange(),
    object(api, 'ClusterIssuer', { name: 'acme' }, { acme }),
    ...range(count).map(certificate),
  ];
}

const SHAPES = {
  migration,
  releases: (count) => range(count).flatMap((index) => workloadWithHooks(index, `release-${index}`)),
  hooks: (count) => range(count).flatMap((index) => workloadWithHooks(index, 'one')),
  'shared-account': sharedAccount,
  operators,
  webhooks,
  misses,
  gateway,
  policies,
  budgets,
  project,
  certificates,
};

module.exports = { SHAPES, range };
