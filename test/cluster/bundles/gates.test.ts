import { ApiObject } from 'cdk8s';
import { WaveChart } from 'cdk8s-waves';
import { application } from '../argo-cd/applications';
import { addArgoCd, NAMESPACE } from '../argo-cd/platform';
import { startArgoCd } from '../argo-cd/programs';
import {
  applyObjects,
  BUSYBOX_IMAGE,
  commit,
  eventually,
  getObject,
  install,
  LOGIN,
  patchStatus,
  REPO_URL,
  startGit,
  synth,
  waitHealthy,
  waves,
} from '../harness';

const IDLE = 'touch /ready; sleep 9999';
const SERVE = 'echo hello > /tmp/index.html; httpd -f -vv -p 8080 -h /tmp';
const call = (host: string) => `until timeout 3 wget -qO- http://${host}/; do sleep 1; done`;
const SOON = { seconds: 40 };

function template(name: string, script: string, container: object = {}, pod: object = {}) {
  const containers = [{ name, image: BUSYBOX_IMAGE, command: ['sh', '-c', script], ...container }];
  return { metadata: { labels: { app: name } }, spec: { terminationGracePeriodSeconds: 0, containers, ...pod } };
}

const metadataOf = (name: string, release: string, annotations = {}) => ({
  name,
  labels: { 'app.kubernetes.io/instance': release },
  annotations,
});

function server(name: string, script: string) {
  const readinessProbe = { exec: { command: ['test', '-f', '/ready'] }, periodSeconds: 1 };
  const spec = { selector: { matchLabels: { app: name } }, template: template(name, script, { readinessProbe }) };
  return { apiVersion: 'apps/v1', kind: 'Deployment', metadata: metadataOf(name, name), spec };
}

function hook(name: string, release: string, types: string, script: string) {
  const metadata = metadataOf(name, release, { 'helm.sh/hook': types });
  const spec = { template: template(name, script, {}, { restartPolicy: 'Never' }) };
  return { apiVersion: 'batch/v1', kind: 'Job', metadata, spec };
}

function service(name: string, spec: object) {
  const ports = [{ port: 80, targetPort: 8080 }];
  return { apiVersion: 'v1', kind: 'Service', metadata: { name }, spec: { selector: { app: name }, ports, ...spec } };
}

/** A database that is ready only once its post-install Job has called it, and a client of a load balancer's address. */
const withHiddenNeeds = (address: string) => [
  server('db', `${SERVE} 2>/tmp/log & until grep -q url /tmp/log; do sleep 1; done; ${IDLE}`),
  service('db', { publishNotReadyAddresses: true }),
  hook('prepare', 'db', 'post-install,post-upgrade', call('$DB_SERVICE_HOST')),
  server('edge', `touch /ready; ${SERVE}`),
  service('edge', { type: 'LoadBalancer' }),
  server('client', `${call(address)}; ${IDLE}`),
];

/** The shop comes a wave after its migration, which is where a broken application used to stop it. */
const BESIDE_BROKEN = [
  server('broken', 'exit 1'),
  hook('migrate', 'shop', 'pre-install,pre-upgrade', 'true'),
  server('shop', IDLE),
];

function bundlesOf(name: string, objects: any[]): string {
  return synth((app) => {
    const chart = new WaveChart(app, name, { namespace: name });
    new ApiObject(chart, 'namespace', { apiVersion: 'v1', kind: 'Namespace', metadata: { name } });
    for (const body of objects) new ApiObject(chart, `${body.kind}-${body.metadata.name}`, body);
  });
}

async function giveAddress(namespace: string, ip: string): Promise<void> {
  await eventually(() => getObject('service', 'edge', namespace), SOON);
  patchStatus('service', 'edge', namespace, { loadBalancer: { ingress: [{ ip }] } });
}

function expectUp(namespace: string): void {
  for (const name of ['db', 'client']) expect(getObject('deployment', name, namespace).status.readyReplicas).toBe(1);
}

async function expectShopBesideBroken(namespace: string): Promise<void> {
  await waitHealthy('deployment', 'shop', namespace, SOON.seconds);
  expect(getObject('job', 'migrate', namespace).status.succeeded).toBe(1);
  expect(getObject('deployment', 'broken', namespace).status.readyReplicas).toBeUndefined();
}

beforeAll(() => {
  jest.spyOn(console, 'warn').mockImplementation();
});

describe('through apply', () => {
  test('needs that no manifest shows are met, and the command waits until they are', async () => {
    const folder = bundlesOf('needs', withHiddenNeeds('192.0.2.201'));
    const [result] = await Promise.all([waves('apply', folder, '--timeout=40s'), giveAddress('needs', '192.0.2.201')]);
    expect(result).toEqual({ status: 0, output: expect.any(String) });
    expectUp('needs');
  });

  test('a broken application fails the command, and holds back no other', async () => {
    const { status, output } = await waves('apply', bundlesOf('mixed', BESIDE_BROKEN), '--timeout=20s');
    expect({ status, output }).toEqual({ status: 1, output: expect.stringContaining('Deployment/mixed/broken') });
    await expectShopBesideBroken('mixed');
  });
});

(process.env.ARGOCD_BIN ? describe : describe.skip)('through real Argo CD', () => {
  const syncOf = (name: string) => application(name).status?.operationState ?? application(name).status;
  const applicationOf = (name: string) => ({
    apiVersion: 'argoproj.io/v1alpha1',
    kind: 'Application',
    metadata: { name, namespace: NAMESPACE },
    spec: {
      project: 'gates',
      source: { repoURL: REPO_URL, path: name, targetRevision: 'main' },
      destination: { server: 'https://kubernetes.default.svc', namespace: name },
      syncPolicy: { automated: {} },
    },
  });

  beforeAll(async () => {
    startGit();
    commit({
      'synced-needs': bundlesOf('synced-needs', withHiddenNeeds('192.0.2.202')),
      'synced-mixed': bundlesOf('synced-mixed', BESIDE_BROKEN),
    });
    await install(synth((app) => addArgoCd(new WaveChart(app, 'bootstrap'))));
    applyObjects(
      {
        apiVersion: 'v1',
        kind: 'Secret',
        metadata: { name: 'git', namespace: NAMESPACE, labels: { 'argocd.argoproj.io/secret-type': 'repository' } },
        stringData: { url: REPO_URL, ...LOGIN },
      },
      {
        apiVersion: 'argoproj.io/v1alpha1',
        kind: 'AppProject',
        metadata: { name: 'gates', namespace: NAMESPACE },
        spec: {
          sourceRepos: [REPO_URL],
          destinations: [{ server: '*', namespace: 'synced-*' }],
          clusterResourceWhitelist: [{ group: '', kind: 'Namespace' }],
        },
      },
      applicationOf('synced-needs'),
      applicationOf('synced-mixed'),
    );
    await startArgoCd(NAMESPACE);
  }, 180_000);

  test('needs that no manifest shows are met, and the sync succeeds', async () => {
    await giveAddress('synced-needs', '192.0.2.202');
    await eventually(() => expect(syncOf('synced-needs')).toMatchObject({ phase: 'Succeeded' }), SOON);
    expectUp('synced-needs');
  });

  test('a broken application holds back no other, nor the sync', async () => {
    await expectShopBesideBroken('synced-mixed');
    await eventually(() => expect(syncOf('synced-mixed')).toMatchObject({ phase: 'Succeeded' }), SOON);
  });
});
