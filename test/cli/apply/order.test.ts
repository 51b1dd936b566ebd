import { join } from 'node:path';
import { FakeCluster, run } from './fake-cluster';
import {
  BundleFile,
  bundles,
  crd,
  namespace,
  ordered,
  configMap,
  deployment,
  handWritten,
  HOOK,
  ingress,
  inWave,
  job,
  object,
  pinned,
  service,
} from './objects';

const STARTING = { observedGeneration: 2, replicas: 1, updatedReplicas: 1 };
const RUNNING = { ...STARTING, availableReplicas: 1 };
const ADDRESS = { loadBalancer: { ingress: [{ ip: '192.0.2.9' }] } };
const SYNCED = { health: { status: 'Healthy' }, sync: { status: 'Synced' } };
const slow = (body: any) => ordered({ slow: true }, body);
const application = (name: string, syncPolicy: object = { automated: {} }, spec: object = {}) =>
  object('argoproj.io/v1alpha1', 'Application', `argocd/${name}`, { spec: { syncPolicy, ...spec } });

describe('waves', () => {
  const platform = () =>
    bundles(
      { chart: 'platform', wave: -1, objects: [configMap('z'), configMap('a')] },
      { chart: 'platform', wave: 0, objects: [pinned(deployment('web'))] },
      { chart: 'platform', wave: 9, last: true, objects: [slow(ingress('shop'))] },
    );

  test('each is one server-side call in file order, made once a pinned one before it is healthy, and the last is only reported', async () => {
    const { status, stdout, trace, calls } = await run(['apply', platform()], {
      statuses: { web: [STARTING, STARTING, RUNNING] },
    });

    expect(trace).toEqual(['apply z a', 'apply web', 'get web', 'get web', 'apply shop', 'get shop']);
    expect(calls.findLast(({ verb, names }) => verb === 'apply' && names.includes('z'))!.args).toEqual(
      expect.arrayContaining(['--server-side', '--field-manager=cdk8s-waves']),
    );
    expect(calls.filter(({ names }) => names.includes('z')).flatMap(({ args }) => args)).not.toContain(
      '--force-conflicts',
    );
    expect(stdout).toContain(
      'Still pending (--wait waits for these):\n  Ingress/default/shop: has no load-balancer address',
    );
    expect(stdout).not.toContain('\u001b');
    expect(status).toBe(0);
  });

  test('--wait waits for the last', async () => {
    const { stdout, trace } = await run(['apply', platform(), '--wait'], { statuses: { shop: [{}, ADDRESS] } });

    expect(trace.slice(-2)).toEqual(['apply shop', 'get shop']);
    expect(stdout).toContain('Everything is healthy');
  });

  test('the workloads and hooks of the last are waited for, all at once, and its slow objects are not', async () => {
    const objects = [
      deployment('broken'),
      deployment('fine'),
      inWave(0, job('seed'), { [HOOK]: 'Sync' }),
      slow(ingress('shop')),
    ];

    const { stderr, changes } = await run(
      ['apply', bundles({ chart: 'a', wave: 100, last: true, objects }), '--timeout=1s'],
      {
        statuses: { broken: [STARTING], seed: [{}] },
      },
    );

    expect(changes).toEqual(['apply broken fine shop', 'delete seed', 'apply seed']);
    expect(stderr.match(/^ {2}\w+\/default\/\w+/gm)).toEqual(['  Deployment/default/broken', '  Job/default/seed']);
  });

  test("the release's bundles are applied and deleted", async () => {
    const [cluster, folder] = [new FakeCluster(), join(__dirname, '..', '..', 'fixtures', 'bundles', 'format-1')];

    expect(await cluster.run(['apply', folder])).toMatchObject({
      status: 0,
      changes: ['ns', 'self', 'tls', 'shop', 'later', 'shop'].map((name) => `apply ${name}`),
      stdout: expect.stringMatching(/Still pending.*\n {2}Ingress\/ns\/shop/),
    });
    expect(await cluster.run(['delete', folder, '--yes'])).toMatchObject({ status: 0 });
    expect([...cluster.objects.keys()]).toEqual(['Namespace//ns']);
  });

  test('a final wave that is not marked last is waited for, unless it is hand-written', async () => {
    const scenario = { statuses: { web: [STARTING] } };

    expect(
      (await run(['apply', bundles({ chart: 'a', wave: 0, objects: [deployment('web')] }), '--timeout=0.2s'], scenario))
        .status,
    ).toBe(1);
    expect((await run(['apply', handWritten(deployment('web')), '--timeout=0.2s'], scenario)).status).toBe(0);
  });

  test.each([
    ['in it', 9, 'Sync'],
    ['after it', 0, 'PostSync'],
  ])('the last is waited for with a hook %s', async (_, wave, phase) => {
    const folder = handWritten(inWave(9, ingress('shop')), inWave(wave, job('smoke'), { [HOOK]: phase }));

    expect((await run(['apply', folder, '--timeout=0.2s'])).stderr).toContain('wave 9 is not healthy');
  });

  test("a Ready that describes an Issuer's previous version does not count", async () => {
    const ready = (observedGeneration: number) => ({
      conditions: [{ type: 'Ready', status: 'True', observedGeneration }],
    });
    const folder = handWritten(object('cert-manager.io/v1', 'Issuer', 'ca'), inWave(1, configMap('next')));

    expect((await run(['apply', folder], { statuses: { ca: [ready(1), ready(2)] } })).trace).toEqual([
      'apply ca',
      'get ca',
      'apply next',
    ]);
  });
});

describe('charts', () => {
  const charts = () =>
    bundles(
      { chart: 'apps', wave: 0, after: ['base'], objects: [configMap('app')] },
      { chart: 'base', wave: 0, objects: [configMap('base')] },
      { chart: 'base', wave: 9, last: true, objects: [slow(ingress('slow'))] },
      { chart: 'gitops', wave: 0, argoCd: true, objects: [configMap('handed')] },
    );

  test("follow those they depend on without waiting for their last wave, and Argo CD's are left alone", async () => {
    const { changes, stdout, status } = await run(['apply', charts()]);

    expect(changes).toEqual(['apply base', 'apply slow', 'apply app']);
    expect(stdout).toContain('Left chart gitops to Argo CD');
    expect(status).toBe(0);
  });

  test('that are independent run side by side, and a failure holds back only those that need it', async () => {
    const folder = bundles(
      { chart: 'a', wave: 0, objects: [namespace('shop'), crd('Basket')] },
      { chart: 'a', wave: 1, objects: [deployment('broken')] },
      { chart: 'b', wave: 0, after: ['a'], objects: [configMap('declared')] },
      { chart: 'c', wave: 0, objects: [configMap('shop/tenant')] },
      { chart: 'd', wave: 0, objects: [deployment('also-broken')] },
    );
    const cluster = new FakeCluster({ statuses: { broken: [STARTING], 'also-broken': [STARTING] } });
    const start = cluster.clock.now();

    const { status, changes, stdout, stderr } = await cluster.run(['apply', folder, '--timeout=10s']);

    expect(cluster.clock.now() - start).toBeLessThan(20_000);
    expect(changes.indexOf('apply tenant')).toBeGreaterThan(changes.indexOf('apply shop baskets.example.com'));
    expect(changes).not.toContain('apply declared');
    expect([status, stdout, stderr]).toEqual([
      1,
      expect.stringContaining('Applied in full: chart c.'),
      expect.stringContaining('as it needs chart a'),
    ]);
  });

  describe('in great number', () => {
    const names = Array.from({ length: 20 }, (_, index) => `stalled-${index}`);
    const folder = () =>
      bundles(...names.map((name) => ({ chart: name, wave: 0, objects: [deployment(name)] })), {
        chart: 'z',
        wave: 0,
        objects: [configMap('free')],
      });
    const stalling = () => new FakeCluster({ statuses: Object.fromEntries(names.map((name) => [name, [STARTING]])) });

    test('hold up no other while they wait', async () => {
      const { trace, stdout } = await stalling().run(['apply', folder(), '--timeout=2s']);

      expect(trace.slice(0, names.length + 1)).toContain('apply free');
      expect(stdout).toContain('Applied in full: chart z.');
    });

    test('share eight kubectl processes, and their Leases are renewed even while all of those hang', async () => {
      const cluster = stalling();
      let [running, most, renewalsWhileFull] = [0, 0, 0];
      const kubectl = async (call: any) => {
        const isLease = call.input?.includes('"kind":"Lease"');
        if (isLease && running === 8) renewalsWhileFull++;
        if (isLease || !call.input?.includes('"kind":"Deployment"') || !call.args.includes('apply'))
          return cluster.kubectl(call);
        most = Math.max(most, ++running);
        await cluster.clock.sleep(60_000);
        running--;
        return cluster.kubectl(call);
      };

      await cluster.run(['apply', folder(), '--timeout=2s'], { kubectl });

      expect(most).toBe(8);
      expect(renewalsWhileFull).toBeGreaterThan(5);
    });
  });

  test('wait for an earlier one whose webhook sees their objects, and for one that they need through an unpicked one', async () => {
    const rules = [{ apiGroups: ['apps'], resources: ['deployments'], operations: ['CREATE'] }];
    const webhooks = [{ name: 'w.example.com', rules, clientConfig: { service: { namespace: 'shop', name: 'hook' } } }];
    const folder = bundles(
      {
        chart: 'a',
        wave: 0,
        objects: [
          deployment('shop/broken'),
          service('shop/hook', 'broken'),
          object('admissionregistration.k8s.io/v1', 'ValidatingWebhookConfiguration', 'w', { webhooks }),
        ],
      },
      { chart: 'b', wave: 0, objects: [deployment('admitted')] },
      { chart: 'c', wave: 0, after: ['a'], argoCd: true, objects: [configMap('between')] },
      { chart: 'd', wave: 0, after: ['c'], objects: [configMap('beyond')] },
    );

    expect((await run(['apply', folder, '--timeout=1s'], { statuses: { broken: [STARTING] } })).changes).toEqual([
      'apply broken hook',
    ]);
  });

  test('--chart picks any of them, and refuses an unknown one', async () => {
    expect((await run(['apply', charts(), '--chart=gitops', '--chart=apps'])).changes).toEqual(
      expect.arrayContaining(['apply app', 'apply handed']),
    );
    expect(await run(['apply', charts(), '--chart=app'])).toMatchObject({
      status: 2,
      calls: [],
      stderr: expect.stringContaining('The charts are: apps, base, gitops'),
    });
  });

  test('two that define one object differently are not both applied', async () => {
    const folder = bundles(
      ...['staging', 'production'].map((chart) => ({ chart, wave: 0, objects: [configMap('settings', { chart })] })),
    );

    expect(await run(['apply', folder])).toMatchObject({
      status: 1,
      changes: [],
      stderr: expect.stringContaining('rival-definitions'),
    });
    expect((await run(['apply', folder, '--chart=staging'])).status).toBe(0);
  });
});

describe('hooks', () => {
  test('run by phase and then wave, each Job after its previous run is gone, and never if an install does not run them', async () => {
    const { changes, stdout } = await run([
      'apply',
      handWritten(
        inWave(-5, job('after'), { [HOOK]: 'PostSync' }),
        configMap('plain'),
        inWave(5, job('before'), { 'helm.sh/hook': 'pre-install' }),
        inWave(0, job('uninstaller'), { 'helm.sh/hook': 'pre-delete' }),
        inWave(0, job('rescue'), { [HOOK]: 'SyncFail' }),
      ),
    ]);

    expect(changes).toEqual(['delete before', 'apply before', 'apply plain', 'delete after', 'apply after']);
    expect(stdout).toContain('Skipped Job/uninstaller');
  });

  test('one with generateName is created, and watched under the name that it got', async () => {
    const generated = inWave(0, { ...job('unused'), metadata: { generateName: 'migrate-' } }, { [HOOK]: 'PreSync' });

    expect(
      (
        await run(['apply', handWritten(generated, configMap('next'))], {
          statuses: { 'migrate-x7k2p': [{}, { conditions: [{ type: 'Complete' }] }] },
        })
      ).trace,
    ).toEqual(['create migrate-x7k2p', 'get migrate-x7k2p', 'apply next']);
  });

  test('those marked HookSucceeded are deleted when their chart is done', async () => {
    const spent = { [HOOK]: 'Sync', 'argocd.argoproj.io/hook-delete-policy': 'HookSucceeded' };
    const folder = handWritten(
      inWave(0, object('v1', 'ServiceAccount', 'helper'), spent),
      inWave(1, configMap('next')),
    );

    expect((await run(['apply', folder])).changes).toEqual(['apply helper', 'apply next', 'delete helper']);
  });
});

describe('an Application', () => {
  const holdsUp = async (first: any, file: Partial<BundleFile> = {}, ...flags: string[]) => {
    const folder = bundles(
      { chart: 'a', wave: 0, format: file.format, objects: [first] },
      { chart: 'a', wave: 1, ...file, objects: [pinned(configMap('next'))] },
    );
    const statuses = { db: [{ ...SYNCED, sync: { status: 'OutOfSync' } }] };
    const { changes } = await run(['apply', folder, '--timeout=1s', ...flags], { statuses });
    return !changes.includes('apply next');
  };

  test('holds up later waves only if something needs it, or with --wait if it syncs itself', async () => {
    expect(await holdsUp(application('db'))).toBe(false);
    expect(await holdsUp(ordered({ awaited: true }, application('db')))).toBe(true);
    expect(await holdsUp(application('db'), {}, '--wait')).toBe(true);
    expect(await holdsUp(application('db', {}), {}, '--wait')).toBe(false);
  });

  test.each([
    ['waits for Application/argocd/db: it is a declared dependency', true],
    ['waits for Application/argocd/db-backup: it is a declared dependency', false],
    ['cannot come before Application/argocd/db: it is a declared dependency', false],
  ])('in format 1 is needed if a comment says so: %s', async (comment, held) => {
    expect(await holdsUp(application('db'), { format: 1, comment })).toBe(held);
  });

  test('may bring a kind and a namespace, which are then waited for', async () => {
    const provider = application(
      'db',
      { automated: {}, syncOptions: ['CreateNamespace=true'] },
      { destination: { name: 'in-cluster', namespace: 'absent' } },
    );
    const folder = bundles(
      { chart: 'a', wave: 0, objects: [inWave(0, provider, { 'cdk8s-waves/provides': 'example.com/*' })] },
      { chart: 'a', wave: 1, objects: [object('example.com/v1', 'Database', 'absent/main')] },
    );
    const failures = [
      {
        verb: 'apply',
        name: 'main',
        times: 1,
        stderr:
          'error: resource mapping not found for name: "main": no matches for kind "Database"\nensure CRDs are installed first',
      },
      { verb: 'apply', name: 'main', times: 1, stderr: 'Error from server (NotFound): namespaces "absent" not found' },
    ];

    const { status, trace } = await run(['apply', folder], { failures, statuses: { db: [{}, SYNCED] } });

    expect(trace).toEqual(['apply db', 'get db', 'apply main', 'apply main', 'apply main']);
    expect(status).toBe(0);
  });
});
