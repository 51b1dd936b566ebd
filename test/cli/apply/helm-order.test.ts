// The order of Helm's hooks under `apply`. test/cluster/hooks holds the same against real Helm.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { scratch } from '../../support/charts';
import { command } from '../../support/cli';
import {
  account,
  annotated,
  at as pinnedAt,
  claim,
  configMap,
  deployment,
  job,
  labelled,
  object,
  secret,
  service,
  webhook,
} from '../../support/objects';
import { FakeCluster } from './fake-cluster';
import { handWritten } from './objects';
import { broken, planned } from './planned';
import { FAILED, STARTING } from './shop';

const hook = (types: string, body: any, weight = 0, policy?: string) =>
  annotated(body, {
    'helm.sh/hook': types,
    'helm.sh/hook-weight': String(weight),
    ...(policy && { 'helm.sh/hook-delete-policy': policy }),
  });
const of = (release: string, bodies: any[]) =>
  bodies.map((body) => labelled(body, { 'app.kubernetes.io/instance': release }));
const running = (...args: string[]) => ({ container: { args } });
const image = (name: string) => ({ container: { image: name } });
const statefulSet = (name: string, spec = {}, pod = {}) => {
  const body = deployment(name, pod);
  return { ...body, kind: 'StatefulSet', spec: { ...body.spec, serviceName: name, replicas: 1, ...spec } };
};

async function split(bodies: any[], ...flags: string[]): Promise<string> {
  const [out, input] = [scratch(), bodies.map((body) => JSON.stringify(body)).join('\n')];
  expect(await command(['split', '-', '--out', out, ...flags], { input })).toMatchObject({ status: 0 });
  return out;
}

const shop = (bodies: any[], ...flags: string[]) => split(of('shop', bodies), ...flags);

/** `sent` has each object as `Kind/name`. `steps` has the deletions too, but for those that clear the way for a Job. */
async function apply(cluster: FakeCluster, folder: string | Promise<string>, ...flags: string[]) {
  const result = await cluster.run(['apply', await folder, '--timeout=10s', ...flags]);
  const writes = result.calls
    .filter(({ verb, args }) => ['apply', 'create', 'delete'].includes(verb) && !args.includes('--dry-run=server'))
    .flatMap(({ verb, objects }) => objects.map(({ kind, metadata }) => ({ verb, label: `${kind}/${metadata.name}` })))
    .filter(({ label }) => !label.includes('cdk8s-waves.'));
  const clearsTheWay = ({ verb, label }, at: number) =>
    verb === 'delete' &&
    label.startsWith('Job/') &&
    writes[at + 1]?.verb !== 'delete' &&
    writes[at + 1]?.label === label;
  const steps = writes.filter((write, at) => !clearsTheWay(write, at));
  return {
    ...result,
    bodies: result.sent,
    sent: steps.filter(({ verb }) => verb !== 'delete').map(({ label }) => label),
    steps: steps.map(({ verb, label }) => (verb === 'delete' ? `-${label}` : label)),
  };
}

describe.each([
  ['bundles', shop],
  ['bundles for a first install', (bodies: any[]) => shop(bodies, '--first-install')],
  ['files as Helm renders them', (bodies: any[]) => handWritten(...of('shop', bodies))],
])('%s', (_, files) => {
  const release = [
    configMap('settings'),
    deployment('web'),
    hook('pre-install,pre-upgrade', job('same'), 1),
    hook('pre-install,pre-upgrade', configMap('same'), 1),
    hook('pre-install,pre-upgrade', secret('z'), -1),
    hook('post-install,pre-upgrade', job('migrate'), 2),
    hook('pre-upgrade,post-upgrade', job('announce'), 10),
    hook('post-install', job('seed'), 3),
  ];
  const first = ['Secret/z', 'ConfigMap/same', 'Job/same'];

  test('run by event, and then by weight, name and kind', async () => {
    const cluster = new FakeCluster();
    const ordinary = ['ConfigMap/settings', 'Deployment/web'];
    expect((await apply(cluster, files(release))).sent).toEqual([...first, ...ordinary, 'Job/migrate', 'Job/seed']);
    expect((await apply(cluster, files(release))).sent).toEqual([
      ...first,
      'Job/migrate',
      'Job/announce',
      ...ordinary,
      'Job/announce',
    ]);
    expect(await cluster.run(['status', await files(release)])).toMatchObject({ status: 0 });
  });

  test('change no ordinary object after a migration has failed', async () => {
    const cluster = new FakeCluster();
    await apply(cluster, files(release));
    cluster.scenario = { statuses: { migrate: [FAILED] } };
    const { status, sent, stderr } = await apply(cluster, files(release));
    expect({ status, sent }).toEqual({ status: 1, sent: [...first, 'Job/migrate'] });
    expect(stderr).toMatch(/Deployment\/ns\/web.* waits? for Job\/ns\/migrate: Helm runs the pre-upgrade hooks before/);
  });

  test('run every post-install Job although a workload is not ready', async () => {
    const { sent } = await apply(new FakeCluster({ statuses: { web: [STARTING] } }), files(release));
    expect(sent.slice(-2)).toEqual(['Job/migrate', 'Job/seed']);
  });

  test('run a hook that has the name of another object, each on its event', async () => {
    const bodies = [
      hook('pre-install', job('prepare', running('create'))),
      hook('pre-upgrade', job('prepare', running('update'))),
      hook('pre-install,pre-upgrade', configMap('settings', { for: 'hook' }), -1, 'hook-succeeded'),
      configMap('settings', { for: 'web' }),
      deployment('web'),
    ];
    const cluster = new FakeCluster();
    for (const argument of ['create', 'update']) {
      const result = await apply(cluster, files(bodies));
      expect(result.steps).toEqual(['ConfigMap/settings', 'Job/prepare', 'ConfigMap/settings', 'Deployment/web']);
      expect(
        result.bodies.flatMap(
          ({ data, kind, spec }) => data?.for ?? (kind === 'Job' && spec ? spec.template.spec.containers[0].args : []),
        ),
      ).toEqual(['hook', argument, 'web']);
      expect(await cluster.run(['status', await files(bodies)])).toMatchObject({ status: 0 });
    }
  });
});

test('the hooks that were set aside run also if the bundles are named by a pattern', async () => {
  const folder = await shop([hook('pre-upgrade', job('migrate')), deployment('web')], '--first-install');
  const files = readdirSync(folder).flatMap((name) => (name.endsWith('.yaml') ? join(folder, name) : []));
  const cluster = new FakeCluster();
  await apply(cluster, folder);
  expect((await apply(cluster, files[0], ...files.slice(1))).sent).toEqual(['Job/migrate', 'Deployment/web']);
});

test("a hook that the user has marked Skip is never run, whatever Helm's annotation says", async () => {
  const skipped = annotated(hook('pre-install', job('init')), { 'argocd.argoproj.io/hook': 'Skip' });
  expect((await apply(new FakeCluster(), shop([skipped, deployment('web')]))).sent).toEqual(['Deployment/web']);
});

test("one release's failed migration holds back no other release of its chart", async () => {
  const both = split([
    ...of('shop', [hook('pre-upgrade', job('migrate')), deployment('web')]),
    ...of('blog', [deployment('blog')]),
  ]);
  const cluster = new FakeCluster({ statuses: { migrate: [FAILED] } });
  await apply(cluster, both);
  expect((await apply(cluster, both)).sent.sort()).toEqual(['Deployment/blog', 'Job/migrate']);
});

describe('a failed migration keeps version one running', () => {
  const migrate = (version: string, types = 'pre-install,pre-upgrade') =>
    hook(types, job('migrate', image(version)), 2);
  const web = (version: string) => deployment('web', image(version));
  async function upgrade(files: (version: string) => string | Promise<string>) {
    const cluster = new FakeCluster();
    expect(await apply(cluster, files('web:1'))).toMatchObject({ status: 0 });
    cluster.scenario = { statuses: { migrate: [FAILED] } };
    return apply(cluster, files('web:2'));
  }

  test('where the release lies in two charts', async () => {
    const result = await upgrade((v) => planned({ jobs: of('shop', [migrate(v)]), web: of('shop', [web(v)]) }));
    expect(result).toMatchObject({ status: 1, sent: ['Job/migrate'] });
    expect(result.stderr).not.toContain('a guess');
  });

  test('where the chart with the hook is new', async () => {
    const jobs = of('shop', [migrate('web:2', 'pre-upgrade')]);
    const result = await upgrade((v) => planned({ ...(v === 'web:2' && { jobs }), web: of('shop', [web(v)]) }));
    expect(result).toMatchObject({ status: 1, sent: ['Job/migrate'] });
  });

  test.each<[string, (version: string) => Record<string, any[]>]>([
    ['only the workload has no label', (v) => ({ a: [of('shop', [migrate(v), configMap('c')]), web(v)] })],
    ['nothing has a label', (v) => ({ a: [migrate(v), web(v)] })],
    ['nothing has a label, and the hook has a chart of its own', (v) => ({ a: [migrate(v)], b: [web(v)] })],
  ])('as a guess, where %s', async (_, charts) => {
    const { sent, stderr } = await upgrade((version) => planned(charts(version)));
    expect(sent).toEqual(['Job/migrate']);
    expect(stderr).toMatch(/Deployment\/ns\/web waits for Job\/ns\/migrate.*\(a guess\)/);
  });

  test('and no guess reaches beyond a chart that has workloads of its own', async () => {
    const { sent } = await upgrade((v) => planned({ a: [migrate(v), web(v)], b: [deployment('blog', image(v))] }));
    expect(sent.sort()).toEqual(['Deployment/blog', 'Job/migrate']);
  });

  test.each([-1, 1, 50, 100])('in bundles for a first install, beside a pin at %i', async (wave) => {
    const release = (v: string) => [
      hook('post-install', job('seed'), 1),
      migrate(v, 'post-install,pre-upgrade'),
      web(v),
    ];
    const { sent } = await upgrade((v) =>
      split([pinnedAt(wave, configMap('other')), ...of('shop', release(v))], '--first-install'),
    );
    expect(sent.filter((label) => label !== 'ConfigMap/other')).toEqual(['Job/migrate']);
  });

  test('unless pins put the workload first, which is said', async () => {
    const { sent, stderr } = await upgrade((v) => shop([pinnedAt(2, migrate(v)), pinnedAt(1, web(v))]));
    expect(sent).toEqual(['Deployment/web', 'Job/migrate']);
    expect(stderr).toContain("Deployment/ns/web does not wait for its release's first hooks");
  });
});

test('the Jobs of a release go by weight also where they lie in two charts', async () => {
  const folder = planned({
    a: of('shop', [hook('pre-install', job('second'), 2), deployment('web')]),
    b: of('shop', [hook('pre-install', job('first'), 1), hook('pre-install', job('third'), 3)]),
  });
  expect((await apply(new FakeCluster(), folder)).sent).toEqual([
    'Job/first',
    'Job/second',
    'Job/third',
    'Deployment/web',
  ]);
});

describe('an install whose post-install Job has failed', () => {
  const release = (version: string, ...more: any[]) =>
    shop([
      hook('pre-install', job('init')),
      hook('pre-upgrade', job('migrate')),
      hook('post-install', job('seed'), 1, 'hook-failed'),
      hook('post-upgrade', job('announce'), 2),
      deployment('web', image(version)),
      ...more,
    ]);
  async function halfInstalled(): Promise<FakeCluster> {
    const cluster = new FakeCluster({ statuses: { seed: [FAILED] } });
    await apply(cluster, release('web:1'));
    cluster.scenario = {};
    return cluster;
  }

  test('carries on if no workload changes', async () => {
    expect((await apply(await halfInstalled(), release('web:1'))).sent).toEqual(['Deployment/web', 'Job/seed']);
  });

  test('is upgraded by a new version, and then runs the install hooks that are left, once', async () => {
    const cluster = await halfInstalled();
    const upgrade = ['Job/migrate', 'Deployment/web'];
    expect((await apply(cluster, release('web:2'))).sent).toEqual([...upgrade, 'Job/seed', 'Job/announce']);
    expect((await apply(cluster, release('web:2'))).sent).toEqual([...upgrade, 'Job/announce']);
  });

  test('keeps version one for as long as the migration fails, also if version two adds a workload', async () => {
    const cluster = await halfInstalled();
    cluster.scenario = { statuses: { migrate: [FAILED] } };
    const next = release('web:2', deployment('worker'));
    expect([(await apply(cluster, next)).sent, (await apply(cluster, next)).sent]).toEqual([
      ['Job/migrate'],
      ['Job/migrate'],
    ]);
  });
});

test('an install Job that has not ended is waited for, and replaced once the files correct it', async () => {
  const release = (version: string) => shop([hook('pre-install', job('init', image(version))), deployment('web')]);
  const cluster = new FakeCluster({ isHealthy: (body) => !JSON.stringify(body.spec ?? {}).includes('typo:1') });
  await apply(cluster, release('typo:1'));
  expect(await apply(cluster, release('typo:1'))).toMatchObject({ status: 1, sent: [] });
  expect(await apply(cluster, release('web:1'))).toMatchObject({ status: 0, sent: ['Job/init', 'Deployment/web'] });
});

describe('a release that leaves a chart with a kept claim, and comes back', () => {
  const release = (name: string) =>
    of('shop', [
      hook('pre-install', job('init'), 0, 'hook-succeeded'),
      hook('pre-upgrade', job('migrate')),
      deployment(name),
    ]);

  test.each([
    ['is installed if it was pruned', ['--prune'], 'web', 'Job/init'],
    ['is upgraded if it still runs', [], 'web', 'Job/migrate'],
    ['is upgraded if it still runs under another name', [], 'site', 'Job/migrate'],
  ])('%s', async (_, flags, name, expected) => {
    const cluster = new FakeCluster();
    await apply(cluster, planned({ a: [configMap('c'), claim('other'), release('web')] }));
    await apply(cluster, planned({ a: [configMap('c')] }), ...flags);
    const { sent } = await apply(cluster, planned({ a: [configMap('c'), release(name)] }));
    expect(sent.filter((label) => label.startsWith('Job/'))).toEqual([expected]);
  });
});

test('a release that Helm installed is upgraded', async () => {
  const cluster = new FakeCluster();
  cluster.add(of('shop', [deployment('web')])[0]);
  const bodies = [hook('pre-install', job('init')), hook('pre-upgrade', job('migrate')), deployment('web')];
  expect((await apply(cluster, shop(bodies), '--adopt')).sent).toEqual(['Job/migrate', 'Deployment/web']);
});

test('a first install that stopped after one of two runs of a hook carries on with the other', async () => {
  const folder = shop([
    hook('pre-install,post-install', job('note')),
    hook('post-install', job('check'), -1),
    deployment('web'),
  ]);
  const cluster = new FakeCluster({ statuses: { check: [FAILED] } });
  expect((await apply(cluster, folder)).sent).toEqual(['Job/note', 'Deployment/web', 'Job/check']);
  cluster.scenario = {};
  cluster.objects.delete('Job/ns/check');
  expect((await apply(cluster, folder)).sent).toEqual(['Deployment/web', 'Job/check', 'Job/note']);
});

test("any hooks run in Helm's order, on an install and on an upgrade", async () => {
  const STAGES = ['pre-install', 'post-install', 'pre-upgrade', 'post-upgrade'];
  // In the order of Helm's kinds.
  const MAKERS = [secret, configMap, deployment, job];
  const anyHook = fc.record({
    types: fc.subarray(STAGES, { minLength: 1 }),
    weight: fc.constantFrom(-1, 0, 2, 10),
    name: fc.constantFrom('a', 'b', 'c'),
    kind: fc.nat(MAKERS.length - 1),
    policy: fc.constantFrom(undefined, 'hook-succeeded', 'before-hook-creation,hook-failed'),
  });
  const anyHooks = fc.uniqueArray(anyHook, { selector: ({ name, kind }) => name + kind, minLength: 1, maxLength: 8 });
  await fc.assert(
    fc.asyncProperty(anyHooks, fc.boolean(), async (hooks, firstInstall) => {
      const bodies = hooks.map((each) =>
        hook(each.types.join(), MAKERS[each.kind](each.name), each.weight, each.policy),
      );
      const folder = shop(
        [...bodies, configMap('web'), deployment('web')],
        ...(firstInstall ? ['--first-install'] : []),
      );
      const runIn = (stage: string) =>
        hooks
          .filter(({ types }) => types.includes(stage))
          .sort((a, b) => a.weight - b.weight || a.name.localeCompare(b.name) || a.kind - b.kind)
          .map(({ kind, name }) => `${MAKERS[kind](name).kind}/${name}`);
      const cluster = new FakeCluster();
      for (const event of ['install', 'upgrade']) {
        const { status, sent, stderr } = await apply(cluster, folder);
        const expected = [...runIn(`pre-${event}`), 'web', 'web', ...runIn(`post-${event}`)];
        const found = sent.map((label) => (label.endsWith('/web') ? 'web' : label));
        expect({ status, stderr, found }).toEqual({ status: 0, stderr, found: expected });
      }
    }),
    { seed: 20270102, numRuns: 40 },
  );
});

describe('delete policies', () => {
  const release = [
    hook('pre-install', configMap('script'), 1, 'hook-succeeded'),
    hook('pre-install', claim('data'), 1, 'hook-succeeded,hook-failed'),
    hook('pre-install', job('a'), 2, 'hook-succeeded'),
    hook('pre-install', job('b'), 3, 'hook-failed'),
    hook('post-install', job('c'), 0, 'hook-succeeded'),
    deployment('web'),
  ];
  const hooks = ['PersistentVolumeClaim/data', 'ConfigMap/script', 'Job/a', 'Job/b'];

  test('act when all the hooks of a stage have succeeded, and never on a claim', async () => {
    const { steps } = await apply(new FakeCluster(), shop(release));
    expect(steps).toEqual([...hooks, '-Job/a', '-ConfigMap/script', 'Deployment/web', 'Job/c', '-Job/c']);
  });

  test('act when one fails, and what has succeeded does not run again', async () => {
    const cluster = new FakeCluster({ statuses: { b: [FAILED] } });
    const { steps, stderr } = await apply(cluster, shop(release));
    expect(steps).toEqual([...hooks, '-Job/b', '-Job/a', '-ConfigMap/script']);
    expect(stderr).toContain('backoff limit reached');
    cluster.scenario = {};
    expect((await apply(cluster, shop(release))).sent.filter((label) => label.startsWith('Job'))).toEqual([
      'Job/b',
      'Job/c',
    ]);
  });

  test('do not leave the run waiting for a workload that they have deleted', async () => {
    const page = hook('pre-install', deployment('page'), 0, 'hook-succeeded');
    const bodies = [page, hook('pre-install', job('init'), 1), deployment('web')];
    const { status, steps, stdout, stderr } = await apply(new FakeCluster(broken('Deployment/page')), shop(bodies));
    expect([status, ...steps]).toEqual([0, 'Deployment/page', 'Job/init', '-Deployment/page', 'Deployment/web']);
    expect(stdout + stderr).not.toContain('someone else');
  });

  test('leave a failed Job that has no policy for that', async () => {
    const cluster = new FakeCluster({ statuses: { a: [FAILED] } });
    await apply(cluster, shop(release));
    expect(cluster.names('Job')).toEqual(['a']);
  });

  test('spare until the end what a later hook needs', async () => {
    const user = hook('post-install', job('seed', { serviceAccountName: 'a' }));
    const bodies = [
      hook('pre-install', object('v1', 'ServiceAccount', 'a'), 0, 'hook-succeeded'),
      deployment('web'),
      user,
    ];
    const { steps } = await apply(new FakeCluster(), shop(bodies));
    expect(steps).toEqual(['ServiceAccount/a', 'Deployment/web', 'Job/seed', '-ServiceAccount/a']);
  });
});

describe('what a hook needs of its release', () => {
  const release = (version: string, ...more: any[]) => [
    hook('pre-install,pre-upgrade', job('migrate', { serviceAccountName: 'a', ...running('--host=db:443') })),
    object('v1', 'ServiceAccount', 'a'),
    configMap('db', { version }),
    statefulSet('db', {}, { container: { envFrom: [{ configMapRef: { name: 'db' } }] } }),
    service('db'),
    configMap('web', { version }),
    deployment('web'),
    ...more,
  ];
  const beforeTheHook = ({ sent }) => sent.slice(0, sent.indexOf('Job/migrate')).sort();
  const ofDatabase = ['ConfigMap/db', 'Service/db', 'ServiceAccount/a', 'StatefulSet/db'];

  test('comes first on an install, and stays as it is until the hook has run on an upgrade', async () => {
    const cluster = new FakeCluster();
    expect(beforeTheHook(await apply(cluster, shop(release('one'))))).toEqual(ofDatabase);
    expect(beforeTheHook(await apply(cluster, shop(release('two'))))).toEqual([]);
  });

  test('brings the policies that guard it', async () => {
    const policy = (app: string) =>
      object('networking.k8s.io/v1', 'NetworkPolicy', app, { spec: { podSelector: { matchLabels: { app } } } });
    const { sent } = await apply(new FakeCluster(), shop(release('one', policy('db'), policy('web'))));
    expect(sent.filter((label) => /^(NetworkPolicy|StatefulSet|Job)/.test(label))).toEqual([
      'NetworkPolicy/db',
      'StatefulSet/db',
      'Job/migrate',
      'NetworkPolicy/web',
    ]);
  });

  test('is corrected before the hook if the first install failed', async () => {
    const cluster = new FakeCluster({ statuses: { migrate: [FAILED] } });
    await apply(cluster, shop(release('one')));
    expect(beforeTheHook(await apply(cluster, shop(release('two'))))).toEqual(ofDatabase);
  });

  test('comes first on an upgrade if it is new, or is down', async () => {
    const cluster = new FakeCluster();
    await apply(cluster, shop(release('one')));
    cluster.objects.delete('ServiceAccount/ns/a');
    expect(beforeTheHook(await apply(cluster, shop(release('one'))))).toEqual(['ServiceAccount/a']);

    cluster.scenario = { statuses: { db: [{ observedGeneration: 2, readyReplicas: 0 }] } };
    expect(beforeTheHook(await apply(cluster, shop(release('two'))))).toEqual(
      expect.arrayContaining(['ConfigMap/db', 'StatefulSet/db']),
    );
  });

  test('comes first on an upgrade if it lacks a key that the hook reads, and not for a new value', async () => {
    const reading = (key: string, value: string) => {
      const env = [{ name: 'A', valueFrom: { configMapKeyRef: { name: 'settings', key } } }];
      const migrate = hook('pre-upgrade', job('migrate', { container: { env } }));
      return shop([migrate, configMap('settings', { a: value, [key]: value }), deployment('web')]);
    };
    const cluster = new FakeCluster();
    await apply(cluster, reading('a', 'one'));
    expect(beforeTheHook(await apply(cluster, reading('a', 'two')))).toEqual([]);
    expect(beforeTheHook(await apply(cluster, reading('b', 'two')))).toEqual(['ConfigMap/settings']);
  });

  test('may be a database whose address lies in a Secret that is made elsewhere', async () => {
    const migrate = job('migrate', { container: { envFrom: [{ secretRef: { name: 'login' } }] } });
    const database = statefulSet('db', {}, { container: { image: 'postgres:17' } });
    const cluster = new FakeCluster({ statuses: { migrate: [FAILED] } });
    cluster.add(secret('login'));
    const { sent } = await apply(
      cluster,
      shop([hook('pre-install', migrate), database, service('db'), deployment('web')]),
    );
    expect(sent.sort()).toEqual(['Job/migrate', 'Service/db', 'StatefulSet/db']);
  });

  test('is not a server that it merely names', async () => {
    const bodies = [hook('pre-install', job('certs', running('--name=web.ns.svc'))), deployment('web'), service('web')];
    const { sent } = await apply(new FakeCluster(), shop(bodies));
    expect(sent.indexOf('Deployment/web')).toBeGreaterThan(sent.indexOf('Job/certs'));
  });

  test('may be a hook that sorts after it', async () => {
    const bodies = [
      hook('pre-install', job('a', { serviceAccountName: 'z' })),
      hook('pre-install', object('v1', 'ServiceAccount', 'z')),
      deployment('web'),
    ];
    expect((await apply(new FakeCluster(), shop(bodies))).sent).toEqual([
      'ServiceAccount/z',
      'Job/a',
      'Deployment/web',
    ]);
  });
});

test('what a webhook admits only once a post-install Job has set it up does not hold that Job back', async () => {
  const patch = hook(
    'post-install,post-upgrade',
    job('patch', { serviceAccountName: 'a', ...running('patch', 'guard') }),
  );
  const bodies = [
    ...webhook('guard', 'example.com', ['buckets']),
    ...account('a', 'admissionregistration.k8s.io', ['validatingwebhookconfigurations'], ['patch']),
    object('example.com/v1', 'Bucket', 'files'),
    patch,
  ];
  const { status, sent, stderr } = await apply(new FakeCluster(), shop(bodies));
  expect({ status, last: sent.slice(-2) }).toEqual({ status: 0, last: ['Job/patch', 'Bucket/files'] });
  expect(stderr).not.toContain('wait no longer');
});

describe('a field that cannot be changed in place', () => {
  const stderr = 'The StatefulSet "db" is invalid: spec: Forbidden: updates to statefulset spec are forbidden';
  const release = (spec: object, verb = 'delete', types = 'pre-upgrade') => [
    hook(types, job('clear', { serviceAccountName: 'a' })),
    ...account('a', 'apps', ['statefulsets'], [verb]),
    configMap('settings'),
    statefulSet('db', spec),
  ];

  /** The server refuses the update for as long as the StatefulSet is there. */
  async function upgrade(bodies: (spec: object) => any[], deletes: boolean, ...flags: string[]) {
    const cluster = new FakeCluster();
    await apply(cluster, shop(bodies({})));
    cluster.scenario = { failures: [{ verb: 'apply', name: 'db', stderr, foreseen: true }] };
    const { kubectl } = cluster;
    Object.assign(cluster, {
      kubectl: (call: any) => {
        const isHook = call.args.includes('apply') && String(call.input).includes('"name":"clear"');
        if (deletes && isHook && !call.args.includes('--dry-run=server')) cluster.objects.delete('StatefulSet/ns/db');
        if (!cluster.objects.has('StatefulSet/ns/db')) cluster.scenario = {};
        return kubectl(call);
      },
    });
    return { cluster, ...(await apply(cluster, shop(bodies({ serviceName: 'other' })), ...flags)) };
  }

  test('is left to a pre-upgrade Job that may delete the object', async () => {
    const preview = await upgrade(release, true, '--dry-run');
    expect(preview).toMatchObject({
      status: 0,
      sent: [],
      stdout: expect.stringContaining('Job/ns/clear may delete it'),
    });
    const { status, cluster } = await upgrade(release, true);
    expect([status, cluster.objects.get('StatefulSet/ns/db').spec.serviceName]).toEqual([0, 'other']);
  });

  test('stops the upgrade before any ordinary object changes, if the Job has not deleted it', async () => {
    const result = await upgrade(release, false);
    expect(result).toMatchObject({
      status: 1,
      sent: ['Job/clear'],
      stderr: expect.stringContaining('has not deleted it'),
    });
  });

  test.each<[string, (spec: object) => any[]]>([
    ['may not delete it', (spec) => release(spec, 'get')],
    ['runs afterwards', (spec) => release(spec, 'delete', 'post-upgrade')],
  ])('is refused if the Job %s', async (_, bodies) => {
    expect(await upgrade(bodies, true)).toMatchObject({
      status: 1,
      sent: [],
      stderr: expect.stringContaining('rejected-update'),
    });
  });

  test('is refused if data would go with the object', async () => {
    const refusal = 'The PersistentVolumeClaim "files" is invalid: spec: Forbidden: spec is immutable after creation';
    const bodies = (storageClassName: string) => [
      hook('pre-upgrade', job('clear', { serviceAccountName: 'a' })),
      ...account('a', '', ['persistentvolumeclaims'], ['delete']),
      claim('files', { storageClassName }),
      deployment('web'),
    ];
    const cluster = new FakeCluster();
    await apply(cluster, shop(bodies('slow')));
    cluster.scenario = { failures: [{ verb: 'apply', name: 'files', stderr: refusal, foreseen: true }] };
    expect(await apply(cluster, shop(bodies('fast')))).toMatchObject({
      status: 1,
      sent: [],
      stderr: expect.stringContaining('may lose data'),
    });
  });

  test('of a hook that Helm deletes before it creates it, is changed by doing the same', async () => {
    const { status, steps } = await upgrade(
      (spec) => [hook('pre-install,pre-upgrade', statefulSet('db', spec)), deployment('web')],
      false,
    );
    expect({ status, steps }).toEqual({ status: 0, steps: ['-StatefulSet/db', 'StatefulSet/db', 'Deployment/web'] });
  });

  test.each([
    ['delete', 0, 'unjudged-update'],
    ['get', 1, 'rejected-update'],
  ])('is judged alike by diff, where the Job may %s it', async (verb, status, id) => {
    const result = await command([
      'diff',
      await shop(release({}, verb)),
      await shop(release({ serviceName: 'other' }, verb)),
    ]);
    expect(result).toMatchObject({ status, stdout: expect.stringContaining(id) });
  });
});
