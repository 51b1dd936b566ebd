// Whether an object is applied, when, and what its deletion takes is asked of its deployer, by check and diff alike.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { App, Testing } from 'cdk8s';
import { ArgoCd, ArgoCdAppOfApps, WaveChart, Waves } from 'cdk8s-waves';
import { fileOf } from '../checks/support';
import { run } from '../cli/apply/fake-cluster';
import { check as checkRepository, repositoryWith } from '../input/repository/support';
import { scratch } from '../support/charts';
import { command } from '../support/cli';
import {
  add,
  annotated,
  application,
  at,
  claim,
  clusterObject,
  deployment,
  ingress,
  job,
  mountsSecret,
  namespace,
  object,
  secret,
  service,
  webhook,
  widget,
  widgetCrd,
} from '../support/objects';
import { diff } from './support';

test('an object that no install applies meets no reference', async () => {
  const web = deployment('web', mountsSecret('login'));
  const skipped = annotated(secret('login'), { 'argocd.argoproj.io/hook': 'Skip' });
  expect(await diff([web, secret('login')], [web, skipped])).toEqual([
    expect.stringMatching(/^removed-but-used: Secret\/ns\/login is no longer applied.*Deployment\/ns\/web/),
  ]);
});

test('a hook that no install applies does not hide what really makes a Secret', async () => {
  const maker = annotated(object('external-secrets.io/v1', 'ExternalSecret', 'login'), {
    'argocd.argoproj.io/sync-options': 'SkipDryRunOnMissingResource=true',
  });
  const ofTest = annotated(secret('login'), { 'helm.sh/hook': 'test' });
  const { stdout } = await command(['check', fileOf([deployment('web', mountsSecret('login')), at(5, maker), ofTest])]);
  expect(stdout).toMatch(/needs-later-object: Deployment\/ns\/web.*ExternalSecret/);
});

test('a Namespace that is moved up to its first object makes no later wave', async () => {
  const check = async (last: object) => (await command(['check', fileOf([ingress('shop'), at(5, last)])])).stdout;
  expect(await check(namespace('other'))).toContain('slow-object-gates');
  expect(await check(namespace('ns'))).toContain('0 errors, 0 warnings');
});

describe.each([
  ['a CRD', widgetCrd(), 'every Widget in the cluster'],
  ["OpenShift's Project", clusterObject('project.openshift.io/v1', 'Project', 'shop'), 'everything in it'],
])('what %s holds', (_, holder, contents) => {
  const [other, hook] = [secret('other'), annotated(holder, { 'argocd.argoproj.io/hook': 'PreSync' })];

  test('is lost when it is removed or becomes a hook, as check and diff both say', async () => {
    const lost = [expect.stringMatching(`^data-removed: .*${contents}`)];
    expect(await diff([holder, other], [other])).toEqual(lost);
    expect(await diff([holder, other], [hook, other])).toEqual(lost);
    expect((await command(['check', fileOf([hook, other])])).stdout).toMatch(
      new RegExp(`hook-deletes-data: .*${contents}`),
    );
  });
});

test('a CRD that no install applies does not bring its kind', async () => {
  const operator = annotated(deployment('operator'), { 'cdk8s-waves/provides': 'example.com/Widget' });
  const skipped = annotated(widgetCrd(), { 'argocd.argoproj.io/hook': 'Skip' });
  const { stdout } = await command(['check', fileOf([widget('w'), at(1, operator), skipped])]);
  expect(stdout).toMatch(/needs-later-object: Widget\/ns\/w.*Deployment\/ns\/operator/);
});

describe('a claim that is a hook', () => {
  const sized = (storage: string, policy: string) =>
    annotated(claim('data', { resources: { requests: { storage } } }), {
      'argocd.argoproj.io/hook': 'PreSync',
      'argocd.argoproj.io/hook-delete-policy': policy,
    });

  test.each([
    ['BeforeHookCreation', true, 'unjudged-update'],
    ['HookSucceeded', true, 'unjudged-update'],
    ['HookFailed', false, 'rejected-update'],
  ])('with the policy %s loses its data: %s, and shrinking it is %s', async (policy, isLost, verdict) => {
    const [plain, hook] = [claim('data', { resources: { requests: { storage: '2Gi' } } }), sized('2Gi', policy)];
    expect((await command(['check', fileOf([hook])])).stdout.includes('hook-deletes-data')).toBe(isLost);
    expect((await diff([plain], [hook])).join().includes('data-removed')).toBe(isLost);
    expect(await diff([hook], [sized('1Gi', policy)])).toEqual([expect.stringMatching(`^${verdict}: `)]);
  });
});

test('an object that only Argo CD would replace may still be rejected under apply', async () => {
  const selecting = (app: string) => {
    const body = annotated(deployment('web'), { 'argocd.argoproj.io/sync-options': 'Force=true,Replace=true' });
    return {
      ...body,
      spec: { ...body.spec, selector: { matchExpressions: [{ key: app, operator: 'DoesNotExist' }] } },
    };
  };
  expect(await diff([selecting('a')], [selecting('b')])).toEqual([
    expect.stringMatching(/^object-replaced: /),
    expect.stringMatching(/^unjudged-update: .*unless Argo CD deploys it/),
  ]);
});

test.each([
  ['Delete', true],
  ['Retain', false],
])(
  'a StatefulSet with whenDeleted: %s loses data alike as a hook and when it is removed',
  async (whenDeleted, isLost) => {
    const { spec } = deployment('db');
    const store = object('apps/v1', 'StatefulSet', 'db', {
      spec: { ...spec, volumeClaimTemplates: [claim('data')], persistentVolumeClaimRetentionPolicy: { whenDeleted } },
    });
    const hook = annotated(store, { 'argocd.argoproj.io/hook': 'Sync' });
    const loses = (found: string[]) => found.some((each) => each.startsWith('data-removed'));
    expect(loses(await diff([store, secret('a')], [secret('a')]))).toBe(isLost);
    expect(loses(await diff([store], [hook]))).toBe(isLost);
    expect((await command(['check', fileOf([hook, secret('a')])])).stdout.includes('hook-deletes-data')).toBe(isLost);
  },
);

test('no wave counts on an Application that Flux applies', async () => {
  const source = { repoURL: 'https://charts.example.com', chart: 'kube-prometheus-stack', targetRevision: '1.0.0' };
  const objects = [
    application('monitoring', { source, syncPolicy: { automated: {} } }),
    object('monitoring.coreos.com/v1', 'PrometheusRule', 'a'),
  ];
  const flux = object('kustomize.toolkit.fluxcd.io/v1', 'Kustomization', 'a', {
    spec: { path: './app', interval: '1h', prune: false, sourceRef: { kind: 'GitRepository', name: 'flux-system' } },
  });
  const idsWith = async (more: object) =>
    (await checkRepository(repositoryWith({ 'app/a.yaml': objects, ...more }))).findings.map(({ id }) => id);
  expect(await idsWith({})).toContain('application-not-awaited');
  expect(await idsWith({ 'flux/a.yaml': [flux] })).not.toContain('application-not-awaited');
});

test('what follows from a removal allows for a deployer that keeps the object', async () => {
  const kept = (body: any) => annotated(body, { 'argocd.argoproj.io/sync-options': 'Prune=false' });
  const [balancer, web] = [service('web', { type: 'LoadBalancer' }), deployment('web', mountsSecret('login'))];
  const ids = (found: string[]) => found.map((each) => each.split(':')[0]);
  const lost = ['load-balancer-replaced', 'removed-but-used'];
  expect(ids(await diff([web, balancer, secret('login')], [web]))).toEqual(lost);
  expect(await diff([web, kept(balancer), kept(secret('login'))], [web])).toEqual([]);
  const [selecting, backend] = [service('web'), deployment('web')];
  expect(ids(await diff([selecting, backend], [selecting]))).toEqual(['service-selects-nothing']);
  expect(await diff([selecting, kept(backend)], [selecting])).toEqual([]);
});

test('check does not wait for a DaemonSet that Argo CD takes for healthy at once', async () => {
  const agent = (type: string) =>
    object('apps/v1', 'DaemonSet', 'agent', {
      spec: { ...deployment('agent', mountsSecret('login')).spec, updateStrategy: { type } },
    });
  const hangs = async (type: string) =>
    (await command(['check', fileOf([agent(type), at(1, secret('login'))])])).stdout.includes('needs-later-object');
  expect([await hangs('RollingUpdate'), await hangs('OnDelete')]).toEqual([true, false]);
});

describe('a hook that stays after its sync', () => {
  const asHook = (body: any, more = {}) => annotated(body, { 'helm.sh/hook': 'pre-install,pre-upgrade', ...more });
  const TRANSIENT = { 'helm.sh/hook-delete-policy': 'hook-succeeded' };
  const database = object('postgresql.cnpg.io/v1', 'Cluster', 'db', { spec: { storage: { size: '10Gi' } } });
  const web = deployment('web', mountsSecret('login'));

  test('is a loss when it is removed', async () => {
    const idsAfterRemoving = async (...hooks: object[]) =>
      (await diff([web, ...hooks], [web])).map((each) => each.split(':')[0]);
    expect(await idsAfterRemoving(asHook(database), asHook(secret('login')))).toEqual([
      'data-left-behind',
      'removed-but-used',
    ]);
    expect(await idsAfterRemoving(asHook(database, TRANSIENT))).toEqual([]);
  });

  test('is missed by status', async () => {
    expect((await run(['status', fileOf([asHook(secret('login'))])])).stdout).not.toContain('Everything is healthy');
    expect((await run(['status', fileOf([asHook(secret('login'), TRANSIENT)])])).stdout).toContain(
      'Everything is healthy',
    );
  });
});

test("Argo CD's and Helm's annotations are not judged where Flux applies them", async () => {
  const misspelt = annotated(secret('a'), { 'helm.sh/hook': 'pre-instal', 'argocd.argoproj.io/sync-wave': 'first' });
  const flux = object('kustomize.toolkit.fluxcd.io/v1', 'Kustomization', 'a', {
    spec: { path: './app', interval: '1h', prune: false, sourceRef: { kind: 'GitRepository', name: 'flux-system' } },
  });
  const foundWith = async (more: object) =>
    (await checkRepository(repositoryWith({ 'app/a.yaml': [misspelt], ...more }))).found;
  expect(await foundWith({})).toHaveLength(2);
  expect(await foundWith({ 'flux/a.yaml': [flux] })).toEqual([]);
});

test('a resource beside its webhook is refused under Argo CD, and not under Flux, which applies webhooks last', async () => {
  const objects = [...webhook('guard', 'example.com', ['widgets']), widget('w')];
  const flux = object('kustomize.toolkit.fluxcd.io/v1', 'Kustomization', 'a', {
    spec: { path: './app', interval: '1h', prune: false, sourceRef: { kind: 'GitRepository', name: 'flux-system' } },
  });
  const idsWith = async (more: object) =>
    (await checkRepository(repositoryWith({ 'app/a.yaml': objects, ...more }))).findings.map(({ id }) => id);
  expect(await idsWith({})).toContain('webhook-not-ready');
  expect(await idsWith({ 'flux/a.yaml': [flux] })).not.toContain('webhook-not-ready');
});

test('apply sends the kinds of plain files in the order that check assumes', async () => {
  const [configuration, ...backend] = webhook('guard', '', ['secrets']);
  const file = fileOf([configuration, secret('login'), ...backend]);
  expect((await command(['check', file])).stdout).toContain('0 errors');
  expect((await run(['apply', file])).changes[0]).toMatch(/^apply login /);
});

test('a hook that stays in place is not said to run again', async () => {
  const hook = (policy: string) =>
    annotated(job('seed'), { 'argocd.argoproj.io/hook': 'Sync', 'argocd.argoproj.io/hook-delete-policy': policy });
  const forArgoCd = async (objects: object[]) => {
    const out = scratch();
    await command(['split', fileOf(objects), '--argo-cd-only', '--out', out]);
    return out;
  };
  const changeWith = async (policy: string) =>
    (await command(['diff', await forArgoCd([hook(policy)]), await forArgoCd([hook(policy), secret('a')])])).stdout;
  expect(await changeWith('BeforeHookCreation')).toContain('hook-runs');
  expect(await changeWith('HookFailed')).not.toContain('hook-runs');
});

test.each([
  ['any other', 'return { status = obj.status.health.status }', true],
  ['ours', ArgoCd.APPLICATION_HEALTH_CHECK, false],
])('under %s health check, a synthesis knows whether the root waits for a child in need', (_, lua, stalls) => {
  const app = Testing.app();
  const [home, early, late] = ['home', 'early', 'late'].map((id) => new WaveChart(app, id, { namespace: 'ns' }));
  const data = { 'resource.customizations.health.argoproj.io_Application': lua };
  add(home, object('v1', 'ConfigMap', 'argocd-cm', { data }));
  add(early, deployment('web', mountsSecret('login')));
  add(late, secret('login'));
  const root = new ArgoCdAppOfApps(home, 'root', { repoUrl: 'https://git.example.com/a.git', path: 'dist' });
  [early, late].forEach((chart, wave) =>
    root.configure(chart, { annotations: { 'argocd.argoproj.io/sync-wave': `${wave}` } }),
  );
  const ids = [home, early].flatMap((chart) => chart.plan().warnings.map(({ id }) => id));
  expect(ids.includes('needed-by-earlier-chart')).toBe(stalls);
});

test.each([true, false])(
  "a child's serverSideApply: %s counts in a synthesis and in its bundles",
  async (serverSideApply) => {
    const outdir = scratch();
    const app = new App({ outdir });
    const [home, shop] = ['home', 'shop'].map((id) => new WaveChart(app, id, { namespace: 'ns' }));
    const env = ['1', '2'].map((value) => ({ name: 'A', value }));
    const web = add(shop, deployment('web', { containers: [{ name: 'web', image: 'web', env }] }));
    const source = { repoUrl: 'https://git.example.com/a.git', path: 'dist' };
    new ArgoCdAppOfApps(home, 'root', { ...source, defaults: { syncOptions: { serverSideApply } } });
    if (serverSideApply) expect(() => app.synth()).toThrow('repeated-entry');
    Waves.of(web).waive('repeated-entry', 'to see the bundles');
    app.synth();
    const [file] = readdirSync(outdir).filter((name) => name.includes('shop'));
    writeFileSync(join(outdir, file), readFileSync(join(outdir, file), 'utf8').replace(/^.*to see the bundles\n/m, ''));
    expect((await command(['check', outdir])).stdout).toMatch(
      serverSideApply ? /^error .*repeated-entry/m : /^warning .*repeated-entry/m,
    );
  },
);
