import { runWithFakeKubectl as run } from './fake-cluster';
import { bundles, configMap, deployment, handWritten, HOOK, ingress, inWave, job, object } from './objects';

const STARTING = { observedGeneration: 2, replicas: 1, updatedReplicas: 1 };
const RUNNING = { ...STARTING, availableReplicas: 1 };
const ADDRESS = { loadBalancer: { ingress: [{ ip: '192.0.2.9' }] } };
const SYNCED = { health: { status: 'Healthy' }, sync: { status: 'Synced' } };
const application = (name: string, syncPolicy: object = { automated: {} }, spec: object = {}) =>
  object('argoproj.io/v1alpha1', 'Application', `argocd/${name}`, { spec: { syncPolicy, ...spec } });

describe('waves', () => {
  const platform = () =>
    bundles(
      { chart: 'platform', wave: -1, objects: [configMap('z'), configMap('a')] },
      { chart: 'platform', wave: 0, objects: [deployment('web')] },
      { chart: 'platform', wave: 9, last: true, objects: [ingress('shop')] },
    );

  test('each is one server-side call in file order, made once the one before is healthy, and the last is only reported', () => {
    const { status, stdout, trace, calls } = run(['apply', platform()], {
      statuses: { web: [STARTING, STARTING, RUNNING] },
    });

    expect(trace).toEqual(['apply z a', 'apply web', 'get web', 'get web', 'get web', 'apply shop', 'get shop']);
    expect(calls.find(({ verb }) => verb === 'apply')!.args).toEqual(
      expect.arrayContaining(['--server-side', '--field-manager=cdk8s-waves']),
    );
    expect(calls.flatMap(({ args }) => args)).not.toContain('--force-conflicts');
    expect(stdout).toContain(
      'Still pending (--wait waits for these):\n  Ingress/default/shop: has no load-balancer address',
    );
    expect(stdout).not.toContain('\u001b');
    expect(status).toBe(0);
  });

  test('--wait waits for the last', () => {
    const { stdout, trace } = run(['apply', platform(), '--wait'], { statuses: { shop: [{}, ADDRESS] } });

    expect(trace.slice(-3)).toEqual(['apply shop', 'get shop', 'get shop']);
    expect(stdout).toContain('Everything is healthy');
  });

  test('a final wave that is not marked last is waited for, unless it is hand-written', () => {
    const scenario = { statuses: { web: [STARTING] } };

    expect(
      run(['apply', bundles({ chart: 'a', wave: 0, objects: [deployment('web')] }), '--timeout=0.2s'], scenario).status,
    ).toBe(1);
    expect(run(['apply', handWritten(deployment('web')), '--timeout=0.2s'], scenario).status).toBe(0);
  });

  test.each([
    ['in it', 9, 'Sync'],
    ['after it', 0, 'PostSync'],
  ])('the last is waited for with a hook %s', (_, wave, phase) => {
    const folder = handWritten(inWave(9, ingress('shop')), inWave(wave, job('smoke'), { [HOOK]: phase }));

    expect(run(['apply', folder, '--timeout=0.2s']).stderr).toContain('wave 9 is not healthy');
  });

  test("a Ready that describes an Issuer's previous version does not count", () => {
    const ready = (observedGeneration: number) => ({
      conditions: [{ type: 'Ready', status: 'True', observedGeneration }],
    });
    const folder = handWritten(object('cert-manager.io/v1', 'Issuer', 'ca'), inWave(1, configMap('next')));

    expect(run(['apply', folder], { statuses: { ca: [ready(1), ready(2)] } }).trace).toEqual([
      'apply ca',
      'get ca',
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
      { chart: 'base', wave: 9, last: true, objects: [ingress('slow')] },
      { chart: 'gitops', wave: 0, argoCd: true, objects: [configMap('handed')] },
    );

  test("follow those they depend on without waiting for their last wave, and Argo CD's are left alone", () => {
    const { changes, stdout, status } = run(['apply', charts()]);

    expect(changes).toEqual(['apply base', 'apply slow', 'apply app']);
    expect(stdout).toContain('Left chart gitops to Argo CD');
    expect(status).toBe(0);
  });

  test('--chart picks any of them, and refuses an unknown one', () => {
    expect(run(['apply', charts(), '--chart=gitops', '--chart=apps']).changes).toEqual(['apply app', 'apply handed']);
    expect(run(['apply', charts(), '--chart=app'])).toMatchObject({
      status: 2,
      calls: [],
      stderr: expect.stringContaining('The charts are: base, apps, gitops'),
    });
  });

  test('two that define one object differently are not both applied', () => {
    const folder = bundles(
      ...['staging', 'production'].map((chart) => ({ chart, wave: 0, objects: [configMap('settings', { chart })] })),
    );

    expect(run(['apply', folder])).toMatchObject({
      status: 1,
      changes: [],
      stderr: expect.stringContaining('rival-definitions'),
    });
    expect(run(['apply', folder, '--chart=staging']).status).toBe(0);
  });
});

describe('hooks', () => {
  test('run by phase and then wave, each Job after its previous run is gone, and never if an install does not run them', () => {
    const { changes, stdout } = run([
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

  test('one with generateName is created, and watched under the name that it got', () => {
    const generated = inWave(0, { ...job('unused'), metadata: { generateName: 'migrate-' } }, { [HOOK]: 'PreSync' });

    expect(run(['apply', handWritten(generated, configMap('next'))]).trace).toEqual([
      'create migrate-x7k2p',
      'get migrate-x7k2p',
      'apply next',
    ]);
  });

  test('those marked HookSucceeded are deleted when their chart is done', () => {
    const spent = { [HOOK]: 'Sync', 'argocd.argoproj.io/hook-delete-policy': 'HookSucceeded' };
    const folder = handWritten(
      inWave(0, object('v1', 'ServiceAccount', 'helper'), spent),
      inWave(1, configMap('next')),
    );

    expect(run(['apply', folder]).changes).toEqual(['apply helper', 'apply next', 'delete helper']);
  });
});

describe('an Application', () => {
  const holdsUp = (first: any, comment?: string, ...flags: string[]) => {
    const folder = bundles(
      { chart: 'a', wave: 0, objects: [first] },
      { chart: 'a', wave: 1, comment, objects: [configMap('next')] },
    );
    const { changes } = run(['apply', folder, '--timeout=0.2s', ...flags], {
      statuses: { db: [{ ...SYNCED, sync: { status: 'OutOfSync' } }] },
    });
    return !changes.includes('apply next');
  };

  test('holds up later waves only if something needs it, or with --wait if it syncs itself', () => {
    expect(holdsUp(application('db'))).toBe(false);
    expect(holdsUp(application('db'), 'waits for Application/argocd/db-backup: it is a declared dependency')).toBe(
      false,
    );
    expect(holdsUp(application('db'), 'waits for Application/argocd/db: it is a declared dependency')).toBe(true);
    expect(holdsUp(application('db'), 'cannot come before Application/argocd/db: it is a declared dependency')).toBe(
      false,
    );
    expect(holdsUp(application('db'), undefined, '--wait')).toBe(true);
    expect(holdsUp(application('db', {}), undefined, '--wait')).toBe(false);
  });

  test('may bring a kind and a namespace, which are then waited for', () => {
    const provider = application(
      'db',
      { automated: {}, syncOptions: ['CreateNamespace=true'] },
      { destination: { namespace: 'absent' } },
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
      { verb: 'apply', name: 'main', times: 2, stderr: 'Error from server (NotFound): namespaces "absent" not found' },
    ];

    const { status, trace } = run(['apply', folder], { failures, statuses: { db: [{}, SYNCED] } });

    expect(trace).toEqual(['apply db', 'get db', 'get db', 'apply main', 'apply main', 'apply main']);
    expect(status).toBe(0);
  });
});
