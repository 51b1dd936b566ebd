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

const SHAPES = {
  migration,
  releases: (count) => range(count).flatMap((index) => workloadWithHooks(index, `release-${index}`)),
  hooks: (count) => range(count).flatMap((index) => workloadWithHooks(index, 'one')),
  'shared-account': sharedAccount,
  operators,
  webhooks,
};

module.exports = { SHAPES, range };
