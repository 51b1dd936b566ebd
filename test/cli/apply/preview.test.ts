import { FakeCluster } from './fake-cluster';
import {
  bundles,
  configMap,
  deployment,
  handWritten,
  ingress,
  inWave,
  namespace,
  object,
  secret,
  service,
} from './objects';
import { clusterWith, shop, slow, STARTING } from './shop';

const denial = (reason: string) => `Error from server (Forbidden): admission webhook "w" denied the request: ${reason}`;
const refusing = (stderr: string, times?: number) => ({
  failures: [{ verb: 'apply', name: 'web', stderr, times, foreseen: true }],
});

test('a rejection is the same finding in apply and in diff --live, and apply cannot waive it', async () => {
  const [cluster, folder] = [new FakeCluster(refusing(denial('no latest tags'))), shop([deployment('s/web')])];
  const findingsOf = async (...args: string[]) => {
    const { stdout } = await cluster.run([...args, folder, '--format=json']);
    return JSON.parse(stdout).findings.map(({ id, cause }) => `${id}: ${cause}`);
  };
  const found = await findingsOf('diff', '--live');
  expect(found).toEqual([expect.stringMatching(/^rejected-update: .*no latest tags/)]);
  expect(await findingsOf('apply', '--waive=rejected-update')).toEqual(found);
});

test('what the server would reject in a later wave stops the run', async () => {
  const cluster = new FakeCluster(refusing(denial('no latest tags')));

  expect(await cluster.run(['apply', shop([service('s/front', 'web')], [deployment('s/web')])])).toMatchObject({
    status: 1,
    changes: [],
    stderr: expect.stringMatching(/rejected-update: the cluster would reject Deployment\/s\/web: .*no latest tags/),
  });
  expect([...cluster.objects.keys()]).toEqual([]);
});

test.each([
  ['what it names', denial('configmap "limits" is missing'), configMap('s/limits')],
  ['our rights', 'Error from server (Forbidden): User "dev" cannot patch resource "deployments"', namespace('s')],
  ['the webhook', denial('no'), object('admissionregistration.k8s.io/v1', 'ValidatingWebhookConfiguration', 'w')],
  [
    'the labels of its namespace',
    'Error from server (Forbidden): web is forbidden: violates PodSecurity',
    namespace('s'),
  ],
])('a refusal does not count if an earlier wave changes %s', async (_, stderr, earlier) => {
  const cluster = new FakeCluster(refusing(stderr, 1));
  cluster.scenario.statuses = { gate: [STARTING, { ...STARTING, availableReplicas: 1 }] };

  expect(await cluster.run(['apply', shop([earlier, deployment('s/gate')], [deployment('s/web')])])).toMatchObject({
    status: 0,
  });
});

test('and is asked for again before its wave changes anything', async () => {
  const cluster = await clusterWith(shop([configMap('s/limits')], [service('s/front', 'old'), deployment('s/web')]));
  cluster.scenario = refusing(denial('configmap "limits" says no'));

  const { changes, stderr } = await cluster.run([
    'apply',
    shop([configMap('s/limits', { a: '1' })], [service('s/front', 'web'), deployment('s/web')]),
  ]);

  expect(changes).toEqual(['apply limits']);
  expect(stderr).toContain('Changed: ConfigMap/s/limits\nStill to change: Service/s/front, Deployment/s/web');
});

test('harm is said, and with --strict nothing is changed', async () => {
  const cluster = await clusterWith(shop([service('s/front', 'web'), deployment('s/web')]));
  const typo = shop([service('s/front', 'wbe'), deployment('s/web')]);

  expect(await cluster.run(['apply', typo, '--strict'])).toMatchObject({
    status: 1,
    changes: [],
    stderr: expect.stringContaining('service-selects-nothing'),
  });
  expect(await cluster.run(['apply', typo])).toMatchObject({
    status: 0,
    stderr: expect.stringContaining('service-selects-nothing'),
  });
});

test('a route that only the cluster has, and that outranks a guard of ours, is named', async () => {
  const route = (name: string, host: string, path: string, annotations = {}) => {
    const paths = [{ path, pathType: 'Prefix', backend: ingress('').spec.defaultBackend }];
    const spec = { ingressClassName: 'traefik', defaultBackend: undefined, rules: [{ host, http: { paths } }] };
    return slow(inWave(0, ingress(`s/${name}`, spec), annotations));
  };
  const guard = { 'traefik.ingress.kubernetes.io/router.middlewares': 's-basic-auth@kubernetescrd' };
  const folder = shop([route('guarded', 'shop.example.com', '/', guard)]);
  const lists = {
    'Ingress.networking.k8s.io,IngressRoute.traefik.io,IngressClass.networking.k8s.io,Middleware.traefik.io': [
      route('open', '*.example.com', '/api/users'),
    ],
  };

  expect((await new FakeCluster({ lists }).run(['apply', folder])).stderr).toMatch(
    /guard-outranked: .*Ingress\/s\/open/,
  );
  expect((await new FakeCluster().run(['apply', folder])).stderr).not.toContain('guard-outranked');
});

test('--adopt names the keys that a Secret would lose, and leaves alone those that kubectl has added', async () => {
  const folder = shop([secret('s/keys', { stringData: { url: 'x' } })]);
  const cluster = await clusterWith(folder);
  const live = cluster.objects.get('Secret/s/keys');
  for (const [manager, key] of [
    ['helm', 'generated'],
    ['kubectl-client-side-apply', 'password'],
  ]) {
    live.data = { ...live.data, [key]: btoa('hunter2!') };
    live.metadata.managedFields.push({ manager, operation: 'Update', fieldsV1: { 'f:data': { [`f:${key}`]: {} } } });
  }

  expect(await cluster.run(['apply', folder, '--adopt'])).toMatchObject({
    status: 1,
    changes: [],
    stderr: expect.stringContaining('adoption-drops-keys: Secret/s/keys will lose generated, which'),
  });

  await cluster.run(['apply', folder, '--adopt', '--waive=adoption-drops-keys:Secret/keys']);
  const patch = JSON.stringify(cluster.patches);
  expect(patch.match(/(?<="manager":")[^"]+/g)).toEqual(['cdk8s-waves', 'kubectl-client-side-apply']);
});

test("another controller's IngressClass is refused, even with --delete-and-recreate", async () => {
  const nginx = (controller: string) =>
    handWritten(object('networking.k8s.io/v1', 'IngressClass', 'nginx', { spec: { controller } }));
  const cluster = await clusterWith(nginx('k8s.io/ingress-nginx'));

  expect(await cluster.run(['apply', nginx('traefik.io/ingress-controller'), '--delete-and-recreate'])).toMatchObject({
    status: 1,
    changes: [],
    stderr: expect.stringContaining('class-taken: IngressClass nginx belongs to k8s.io/ingress-nginx'),
  });
});

test.each([
  ['current', 0],
  ['https://fake.invalid/', 0],
  ['production', 1],
  ['0a1b2c3d-0000-4000-8000-000000000000', 1],
])('a chart for the cluster %s ends with %i', async (cluster, status) => {
  const folder = bundles({ chart: 'shop', wave: 0, cluster, objects: [configMap('a')] });

  for (const args of [['apply'], ['delete', '--yes']]) {
    const result = await new FakeCluster({ installed: true }).run([...args, folder]);
    expect([result.status, result.changes.length, result.stderr.includes('wrong-cluster')]).toEqual([
      status,
      1 - status,
      status === 1,
    ]);
  }
});

test("another cluster's chart does not hide harm to the picked one", async () => {
  const reader = deployment('s/web');
  reader.spec.template.spec.containers[0].envFrom = [{ secretRef: { name: 'tls' } }];
  const issuing = (secretName: string) =>
    object('cert-manager.io/v1', 'Certificate', 's/tls', { spec: { secretName, issuerRef: { name: 'ca' } } });
  const version = (secretName: string) =>
    bundles(
      { chart: 'production', wave: 0, objects: [issuing(secretName), reader] },
      { chart: 'staging', wave: 0, objects: [secret('s/tls', {}), reader] },
    );
  const cluster = new FakeCluster();
  expect(await cluster.run(['apply', version('tls'), '--chart=production'])).toMatchObject({ status: 0 });

  expect((await cluster.run(['diff', version('other'), '--chart=production', '--live'])).stdout).toContain(
    'removed-but-used',
  );
});

test('diff --live sees harm to a chart that was not picked, as apply does', async () => {
  const reader = deployment('s/web');
  reader.spec.template.spec.containers[0].envFrom = [{ configMapRef: { name: 'settings' } }];
  const version = (...more: any[]) =>
    bundles(
      { chart: 'a', wave: 0, objects: [configMap('s/stays'), ...more] },
      { chart: 'b', wave: 0, objects: [reader] },
    );
  const cluster = await clusterWith(version(configMap('s/settings')));

  const planned = await cluster.run(['apply', version(), '--chart=a', '--prune', '--dry-run']);
  const compared = await cluster.run(['diff', version(), '--chart=a', '--live']);

  expect(planned.stdout + planned.stderr).toContain('removed-but-used');
  expect(compared.stdout).toMatch(/removed-but-used[^]*1 removed, 1 unchanged/);
});
