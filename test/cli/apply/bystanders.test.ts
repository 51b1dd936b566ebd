import { FakeCluster } from './fake-cluster';
import { configMap, deployment, inWave, object, service } from './objects';
import { chart, clusterWith, slow } from './shop';

const LISTS = {
  'Ingress.networking.k8s.io,IngressRoute.traefik.io,IngressClass.networking.k8s.io,Middleware.traefik.io': [
    'Ingress',
    'IngressRoute',
    'Middleware',
  ],
  'Deployment.apps,StatefulSet.apps,Job.batch': ['Deployment'],
  'NetworkPolicy.networking.k8s.io': ['NetworkPolicy'],
  pods: ['Pod'],
};

/** Runs a command on a cluster whose lists show what it has. */
function run(cluster: FakeCluster, ...args: string[]) {
  const ofKinds = (kinds: string[]) => [...cluster.objects.values()].filter(({ kind }) => kinds.includes(kind));
  cluster.scenario.lists = Object.fromEntries(Object.entries(LISTS).map(([name, kinds]) => [name, ofKinds(kinds)]));
  return cluster.run(args);
}

const stopped = (label: string) => ({
  status: 1,
  changes: [],
  stderr: expect.stringContaining(`guard-removed: ${label}`),
});
const stays = configMap('s/stays');

describe("another folder's route", () => {
  const office = (spec: object) => object('traefik.io/v1alpha1', 'Middleware', 's/office', { spec });
  const allowing = (range: string) => office({ ipAllowList: { sourceRange: [range] } });
  const tight = allowing('192.0.2.0/24');
  const guard = { 'traefik.ingress.kubernetes.io/router.middlewares': 's-office@kubernetescrd' };
  const route = (name: string, path: string, annotations = {}, host = 'example.com') => {
    const paths = [{ path, pathType: 'Prefix', backend: { service: { name: 'web', port: { number: 80 } } } }];
    const spec = { ingressClassName: 'traefik', rules: [{ host, http: { paths } }] };
    return slow(inWave(0, object('networking.k8s.io/v1', 'Ingress', `s/${name}`, { spec }), annotations));
  };
  const shared = () => clusterWith(chart('auth', [tight]), chart('staff', [route('staff', '/', guard)]));

  test.each([
    ['widened', allowing('0.0.0.0/0')],
    ['replaced', office({ headers: { frameDeny: true } })],
  ])('stops a Middleware from being %s, until that is accepted', async (_, next) => {
    const [cluster, folder] = [await shared(), chart('auth', [next])];

    expect(await run(cluster, 'apply', folder)).toMatchObject(stopped('Ingress/s/staff'));
    expect(await run(cluster, 'diff', folder, '--live')).toMatchObject({
      status: 1,
      stdout: expect.stringContaining('guard-removed'),
    });
    expect((await run(cluster, 'apply', folder, '--waive=guard-removed:Ingress/s/staff')).status).toBe(0);
  });

  test('lets a Middleware be narrowed', async () => {
    expect((await run(await shared(), 'apply', chart('auth', [allowing('192.0.2.0/25')]))).status).toBe(0);
  });

  test('stops a Service from being exposed past its guard', async () => {
    const web = (type: string) => chart('web', [slow(service('s/web', 'web', { type }))]);
    const cluster = await shared();
    await run(cluster, 'apply', web('ClusterIP'));

    expect(await run(cluster, 'apply', web('NodePort'))).toMatchObject(stopped('Service/s/web'));
  });

  describe.each([
    ['delete', (folder: string) => ['delete', folder, '--yes']],
    ['--prune', () => ['apply', chart('admin', [stays]), '--prune']],
  ])('and %s of a guarded path', (_, args) => {
    const remove = async (host: string) => {
      const admin = chart('admin', [stays, tight, route('admin', '/admin', guard)]);
      return run(await clusterWith(chart('shop', [route('shop', '/', {}, host)]), admin), ...args(admin));
    };

    test('stops if it would serve that path', async () =>
      expect(await remove('example.com')).toMatchObject(stopped('Ingress/s/shop')));
    test('passes if it would not', async () => expect((await remove('example.org')).status).toBe(0));
  });
});

describe.each([
  ['delete', (folder: string) => ['delete', folder, '--yes']],
  ['--prune', () => ['apply', chart('shop', [stays]), '--prune']],
])('%s of a NetworkPolicy', (_, args) => {
  const policy = (name: string, podSelector = {}) =>
    object('networking.k8s.io/v1', 'NetworkPolicy', `s/${name}`, { spec: { podSelector, policyTypes: ['Ingress'] } });
  const pod = (status = {}) => object('v1', 'Pod', 's/one', { spec: { containers: [] }, status });
  const remove = async (prepare: (cluster: FakeCluster) => void, podSelector = {}) => {
    const folder = chart('shop', [stays, policy('deny', podSelector), deployment('s/web')]);
    const cluster = await clusterWith(folder);
    prepare(cluster);
    return run(cluster, ...args(folder));
  };

  test.each<[string, (cluster: FakeCluster) => void]>([
    ["another installation's workload", (cluster) => cluster.add(deployment('s/db'))],
    ['a bare pod', (cluster) => cluster.add(pod())],
    [
      'pods that the user may not list',
      ({ scenario }) => {
        scenario.failures = [{ verb: 'get', name: 'pods', stderr: 'Error from server (Forbidden): pods is forbidden' }];
      },
    ],
  ])('stops over %s', async (__, prepare) => {
    expect(await remove(prepare)).toMatchObject(stopped('NetworkPolicy/s/deny'));
  });

  test.each<[string, (cluster: FakeCluster) => void, object?]>([
    [
      'go with it',
      (cluster) => {
        cluster.add(object('acme.test/v1', 'Tenant', 's/between'), 'Deployment/s/web');
        cluster.add(pod(), 'Tenant/s/between');
      },
    ],
    ['have ended', (cluster) => cluster.add(pod({ phase: 'Succeeded' }))],
    ['are not selected', (cluster) => cluster.add(pod()), { matchLabels: { app: 'web' } }],
    ['have another such policy', (cluster) => [pod(), policy('theirs')].forEach((each) => cluster.add(each))],
  ])('passes if the pods %s', async (...[, prepare, podSelector]) => {
    expect((await remove(prepare, podSelector)).status).toBe(0);
  });
});
