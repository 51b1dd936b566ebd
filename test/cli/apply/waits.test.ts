import { label } from '../../support/installs';
import {
  annotated,
  at,
  certificate,
  configMap,
  deployment,
  issuer,
  job,
  labelled,
  mountsSecret,
  object,
  readsConfig,
  service,
  webhook,
} from '../../support/objects';
import { FakeCluster } from './fake-cluster';
import { bundles, handWritten } from './objects';
import { applied, broken, planned } from './planned';
import { clusterWith, FAILED } from './shop';

const certified = (image = 'one') => [
  issuer('ca'),
  certificate('tls', 'ca'),
  deployment('shop', { ...mountsSecret('tls'), container: { image } }),
];
const calling = (name: string, host: string) =>
  deployment(name, { container: { env: [{ name: 'URL', value: `http://${host}.ns.svc:443` }] } });

describe('a broken gate', () => {
  const folder = () =>
    planned({ all: [deployment('db'), deployment('api'), configMap('c'), deployment('blog', readsConfig('c'))] }, [
      'Deployment/api',
      'Deployment/db',
    ]);

  test('holds back only what waits for it, also in its own chart, and the report says what and why', async () => {
    const { status, at, stderr } = await applied(folder(), broken('Deployment/db'));

    expect([status, at['Deployment/blog'], at['Deployment/api']]).toEqual([1, 0, undefined]);
    expect(stderr).toContain(
      'What waits for it:\n' +
        '  Deployment/ns/api waits for Deployment/ns/db: all/Deployment-api depends on all/Deployment-db\n',
    );
  });

  test('is named in JSON by each object that waits for it', async () => {
    const { stdout } = await applied(folder(), broken('Deployment/db'), '--format=json');

    expect(JSON.parse(stdout).charts[0].objects.filter(({ waitsFor }) => waitsFor)).toMatchObject([
      { name: 'api', action: 'not-applied', waitsFor: { chart: 'all', kind: 'Deployment', name: 'db', guess: false } },
    ]);
  });

  test('holds back all later waves with --argo-cd-order, in the other charts of its folder too', async () => {
    const charts = { a: certified(), b: [deployment('blog')] };

    const { at, stderr } = await applied(planned(charts), broken('Issuer/ca'), '--argo-cd-order');

    expect(Object.keys(at).filter((name) => !name.includes('cdk8s-waves'))).toEqual(['Issuer/ca']);
    expect(stderr).toContain('wait for Issuer/ns/ca: it is in a later wave, and Argo CD applies one wave at a time');
    expect((await applied(planned(charts), {}, '--argo-cd-order')).status).toBe(0);
  });

  test.each([
    [1, undefined],
    [2, 0],
  ] as const)(
    'in format %i lets the next wave go at second %s, as only format 1 may lack what was declared',
    async (format, second) => {
      const files = [deployment('db'), deployment('api')].map((body, wave) => ({
        chart: 'a',
        wave,
        format,
        objects: [body],
      }));

      expect((await applied(bundles(...files), broken('Deployment/db'))).at['Deployment/api']).toBe(second);
    },
  );
});

describe('a pin', () => {
  const folder = () => planned({ a: [deployment('web'), at(5, job('smoke'))], b: [deployment('blog')] });

  test('waits for all earlier waves of its own chart, and of no other', async () => {
    const [own, other] = [
      await applied(folder(), broken('Deployment/web')),
      await applied(folder(), broken('Deployment/blog')),
    ];

    expect([own.at['Job/smoke'], other.at['Job/smoke']]).toEqual([undefined, 0]);
    expect(own.stderr).toContain('Job/ns/smoke waits for Deployment/ns/web: it is in a later wave, and is pinned');
  });

  test('holds back all later waves of its own chart, and of no other', async () => {
    const early = planned({ a: [deployment('web'), at(-1, job('prepare'))], b: [deployment('blog')] });

    const { at: sentAt, seconds } = await applied(early, { statuses: { prepare: [FAILED] } });

    expect([sentAt['Deployment/web'], sentAt['Deployment/blog'], seconds]).toEqual([undefined, 0, 0]);
  });
});

describe('an inferred wait', () => {
  test('holds while what it waits for comes up', async () => {
    const cluster = new FakeCluster();
    const ready = cluster.clock.now() + 8000;
    cluster.scenario = { isHealthy: ({ kind }) => kind !== 'Issuer' || cluster.clock.now() >= ready };

    const { status, at, stderr } = await applied(planned({ a: certified() }), cluster);

    expect([status, at['Certificate/tls'], at['Deployment/shop'], stderr]).toEqual([0, 8, 8, '']);
  });

  test('gives way once nothing has moved for a fifth of the time-out, and says so', async () => {
    const { at, stderr } = await applied(planned({ a: certified() }), broken('Issuer/ca', 'Certificate/tls'));

    expect([at['Certificate/tls'], at['Deployment/shop']]).toEqual([10, 20]);
    expect(stderr).toContain('these wait no longer:\n  Certificate/ns/tls waited for Issuer/ns/ca: that signs it');
    expect(stderr).toContain('Certificate/ns/tls has stopped waiting for Issuer/ns/ca: that signs it');
  });

  test('does not give way for a change to a workload that runs', async () => {
    const cluster = await clusterWith(planned({ a: [deployment('shop')] }));
    cluster.scenario = broken('Issuer/ca', 'Certificate/tls');

    const { status, at, stderr } = await applied(planned({ a: certified('two') }), cluster);

    expect([status, at['Deployment/shop']]).toEqual([1, undefined]);
    expect(stderr).toContain('Deployment/ns/shop waits for Certificate/ns/tls: that makes Secret tls');
  });

  test('that is a guess is called one, and holds nothing for good', async () => {
    const version = (...more: any[]) =>
      planned({ a: [job('migrate'), deployment('api'), service('api'), ...more] }, ['Deployment/api', 'Job/migrate']);
    const cluster = await clusterWith(planned({ a: [deployment('front')] }));
    cluster.scenario = { statuses: { migrate: [FAILED] } };

    const { at, stderr } = await applied(version(calling('front', 'api')), cluster);

    expect([at['Deployment/api'], at['Deployment/front']]).toEqual([undefined, 0]);
    expect(stderr).toContain('Deployment/ns/front waited for Deployment/ns/api: it calls Service api (a guess)');
  });
});

describe('a mutating webhook that lets pods start without it', () => {
  const injector = (entry: object) => {
    const [configuration, ...rest] = webhook('mesh', '', ['pods'], { failurePolicy: 'Ignore', ...entry });
    return [{ ...configuration, kind: 'MutatingWebhookConfiguration' }, ...rest];
  };

  test('is never bypassed by pods that ask for it', async () => {
    const objects = [
      injector({ objectSelector: { matchLabels: { app: 'shop' } } }),
      deployment('shop'),
      deployment('blog'),
    ];

    const { at } = await applied(planned({ a: objects }), broken('Deployment/mesh'));

    expect([at['Deployment/shop'], at['Deployment/blog']]).toEqual([undefined, 0]);
  });

  test('gets a head start on pods that it merely sees, where the waves give it one', async () => {
    const folder = bundles(
      { chart: 'a', wave: 0, objects: injector({}) },
      { chart: 'a', wave: 100, objects: [deployment('shop')] },
    );

    expect((await applied(folder, broken('Deployment/mesh'))).at['Deployment/shop']).toBe(10);
  });
});

test('a fail-closed webhook is not put in force while its backend, which it would lock out, is down', async () => {
  const { at } = await applied(planned({ a: webhook('w', 'apps', ['deployments']) }), broken('Deployment/w'));

  expect([at['Deployment/w'], at['ValidatingWebhookConfiguration/w']]).toEqual([0, undefined]);
});

test('the time-out counts from the last move, so a gate can wait for the end of a long chain', async () => {
  const chain = ['one', 'two', 'three'];
  const folder = planned(
    { a: ['gate', ...chain].map((name) => deployment(name)) },
    ['Deployment/two', 'Deployment/one'],
    ['Deployment/three', 'Deployment/two'],
  );
  const cluster = new FakeCluster();
  const start = cluster.clock.now();
  const turnOf = (name: string) => (name === 'gate' ? 3 : chain.indexOf(name) + 1);
  cluster.scenario = { isHealthy: ({ metadata }) => cluster.clock.now() - start >= turnOf(metadata.name) * 40_000 };

  expect(await applied(folder, cluster)).toMatchObject({ status: 0, seconds: 120 });
});

test('an object that is rejected is tried again once others have come, and holds back only what needs it', async () => {
  const cluster = new FakeCluster();
  const lacks = (body: any) => label(body) === 'ConfigMap/c' && !cluster.objects.has('Deployment/ns/blog');
  cluster.scenario = { refuses: (body) => (lacks(body) ? 'Error from server (Forbidden): no blog' : undefined) };
  const folder = planned({ a: [configMap('c'), deployment('shop', readsConfig('c')), deployment('blog')] });

  expect(await applied(folder, cluster)).toMatchObject({
    status: 0,
    changes: ['apply c', 'apply blog', 'apply c', 'apply shop'],
  });
});

test.each([
  'Error from server (Forbidden)',
  'Error from server: conversion webhook for example.com/v1, Kind=Bucket failed',
])('an object that cannot be read fails alone, though one call watches all: %s', async (stderr) => {
  const cluster = new FakeCluster({ failures: [{ verb: 'get', name: 'unread', stderr }] });
  const start = cluster.clock.now();
  cluster.scenario.isHealthy = () => cluster.clock.now() > start + 2000;

  const result = await applied(planned({ a: [deployment('unread')], b: [deployment('blog')] }), cluster);

  expect(result.stdout).toContain('Applied in full: chart b.');
  expect(result.stderr).toContain(stderr);
});

test('the number of calls does not grow with the number of applications', async () => {
  const callsFor = async (length: number) => {
    const apps = Array.from({ length }, (_, n) => [
      certificate(`app-${n}`, 'ca'),
      service(`app-${n}`),
      labelled(deployment(`app-${n}`, mountsSecret(`app-${n}`)), { 'app.kubernetes.io/instance': `app-${n}` }),
    ]);
    const cluster = new FakeCluster();
    const start = cluster.clock.now();
    cluster.scenario = { isHealthy: () => cluster.clock.now() > start + 3000 };
    return (await applied(planned({ a: [issuer('ca'), ...apps] }), cluster)).calls.length;
  };

  expect(await callsFor(100)).toBe(await callsFor(2));
});

test('plain files wait for the object that an annotation names, even in their only wave', async () => {
  const api = annotated(deployment('api'), { 'cdk8s-waves/wait-for': 'Deployment/db' });

  const { status, at } = await applied(handWritten(api, deployment('db'), deployment('blog')), broken('Deployment/db'));

  expect([status, at['Deployment/blog'], at['Deployment/api']]).toEqual([1, 0, undefined]);
});

test('what shares a hand-written wave goes together, whatever it seems to need', async () => {
  const folder = handWritten(...webhook('w', '*', ['*']), configMap('c'), ...certified());

  expect((await applied(folder, broken('Deployment/w', 'Issuer/ca'))).changes).toEqual(['apply c w w shop w ca tls']);
});

test('an object that lacked a later one of the same call is not taken for rejected', async () => {
  const cluster = new FakeCluster();
  const lacks = (body: any) => label(body) === 'ConfigMap/a' && !cluster.objects.has('ConfigMap/ns/b');
  cluster.scenario = { refuses: (body) => (lacks(body) ? 'Error from server (Forbidden): no b' : undefined) };

  expect((await applied(planned({ a: [configMap('a'), configMap('b')] }), cluster)).status).toBe(0);
});

describe("Helm's hooks", () => {
  const hook = (types: string, body: any) => annotated(body, { 'helm.sh/hook': types });
  const release = (name: string, bodies: any[]) =>
    bodies.map((body) => labelled(body, { 'app.kubernetes.io/instance': name }));

  test.each([
    ['hold back no other release through what is healthy and stays as it is', [], true],
    ['still hold back what was declared to come after their release', [['Ingress/shop', 'Deployment/nginx']], false],
  ] as [string, [string, string][], boolean][])('that fail %s', async (_, dependencies, isSent) => {
    const nginx = release('nginx', [
      ...webhook('nginx', 'networking.k8s.io', ['ingresses']),
      hook('pre-install,pre-upgrade', job('certs')),
    ]);
    const version = (host: string) => {
      const ingress = object('networking.k8s.io/v1', 'Ingress', 'shop', { spec: { rules: [{ host }] } });
      return planned({ a: [nginx, release('shop', [ingress])] }, ...dependencies);
    };
    const cluster = await clusterWith(version('one.example.com'));
    cluster.scenario = { statuses: { certs: [FAILED] } };

    const { status, at } = await applied(version('two.example.com'), cluster);

    expect([status, 'Job/certs' in at, 'Ingress/shop' in at]).toEqual([1, true, isSent]);
  });

  test('for upgrades run on a first install with --argo-cd-order, as under Argo CD', async () => {
    const folder = planned({ a: release('shop', [hook('pre-upgrade', job('migrate')), deployment('web')]) });

    expect((await applied(folder, {}, '--argo-cd-order')).changes).toContain('apply migrate');
    expect((await applied(folder, {})).changes).not.toContain('apply migrate');
  });

  test('for an install run again with --argo-cd-order, but a Secret is not made anew', async () => {
    const hooks = [job('init'), object('v1', 'Secret', 'key')].map((body) => hook('pre-install', body));
    const folder = handWritten(...release('shop', [...hooks, deployment('web')]));

    const { at } = await applied(folder, await clusterWith(folder), '--argo-cd-order');

    expect(['Job/init' in at, 'Secret/key' in at]).toEqual([true, false]);
  });
});
