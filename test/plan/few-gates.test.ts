import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { App, Helm } from 'cdk8s';
import * as kplus from 'cdk8s-plus-28';
import { Manifests, ManifestSource, WaveChart } from 'cdk8s-waves';
import { Construct } from 'constructs';
import { contentsOf, scratch } from '../support/charts';
import { command } from '../support/cli';
import {
  account,
  add,
  annotated,
  at,
  certificate,
  chartOf,
  configMap,
  deployment,
  issuer,
  job,
  labelled,
  object,
  planned,
  service,
  webhook,
  widget,
} from '../support/objects';

const of = (release: string, body: any) => labelled(body, { 'app.kubernetes.io/instance': release });
const within = (namespace: string, body: any) => ({ ...body, metadata: { ...body.metadata, namespace } });
const daemon = (name: string, pod: any) => within('kube-system', { ...deployment(name, pod), kind: 'DaemonSet' });
const hook = (types: string, body: any) => annotated(body, { 'helm.sh/hook': types });
const migration = (pod = {}) => hook('pre-install,pre-upgrade', job('migrate', pod));
const nightly = object('batch/v1', 'CronJob', 'nightly', {
  spec: { schedule: '0 3 * * *', jobTemplate: { spec: job('nightly').spec } },
});
const guard = webhook('guard', 'example.com', ['widgets']);
const guarded = [...guard.map((body) => of('guard', body)), widget('a')];

const gatesOf = (chart: WaveChart) => chart.plan().objects.flatMap(({ gate, name }) => (gate ? name : []));
const gatesAmong = (...bodies: any[]) => gatesOf(chartOf(bodies)).sort();

const asText = (bodies: any[]) => bodies.map((body) => JSON.stringify(body)).join('\n---\n');

function fileWith(name: string, bodies: any[]): string {
  const folder = scratch();
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, name), asText(bodies));
  return join(folder, name);
}

/** Stands in for Helm, and prints these objects whatever it is asked. */
function helmThatRenders(bodies: any[]): string {
  const program = join(scratch(), 'helm');
  writeFileSync(program, `#!/bin/sh\ncat '${fileWith('rendered.yaml', bodies)}'\n`, { mode: 0o755 });
  return program;
}

describe('the release of a gate', () => {
  const parts = [...guard, of('subchart', within('other', deployment('sibling')))];
  const renderers: [string, (chart: WaveChart) => unknown][] = [
    [
      'Manifests',
      (chart) =>
        new Manifests(chart, 'guard', {
          source: ManifestSource.fromHelmChart({ chart: 'guard', helmExecutable: helmThatRenders(parts) }),
        }),
    ],
    ["cdk8s's Helm", (chart) => new Helm(chart, 'guard', { chart: 'guard', helmExecutable: helmThatRenders(parts) })],
  ];

  test.each(renderers)('is all that %s rendered with it, whatever its labels and namespaces', (_, render) => {
    const chart = chartOf([widget('a'), deployment('neighbour')]);
    render(chart);
    expect(gatesOf(chart).sort()).toEqual(['guard', 'sibling']);
  });

  test('is in the bundles, so that splitting them again changes nothing', async () => {
    const app = new App({ outdir: scratch() });
    const helmExecutable = helmThatRenders([of('a', migration()), of('b', deployment('web'))]);
    const source = ManifestSource.fromHelmChart({ chart: 'shop', helmExecutable });
    new Manifests(chartOf([], {}, app), 'shop', { source, namespace: 'ns' });
    app.synth();
    const withoutApp = (folder: string) =>
      Object.values(contentsOf(folder))
        .join('')
        .replace(/,"app":"[^"]*"/g, '');
    const again = scratch();
    await command(['split', app.outdir, '--out', again]);

    expect(withoutApp(app.outdir)).toMatch(/"release":"ns\/shop"}\n# waits for Job\/ns\/migrate/);
    expect(withoutApp(again)).toBe(withoutApp(app.outdir));
  });

  test('is what was read with it, where nothing has a label', async () => {
    const files = [
      fileWith('guard.yaml', [...guard, deployment('sibling')]),
      fileWith('shop.yaml', [widget('a'), deployment('shop')]),
    ];
    const chart = chartOf([]);
    for (const [id, path] of files.entries()) new Manifests(chart, `${id}`, { source: ManifestSource.fromPath(path) });
    const { stdout } = await command(['split', ...files, '--out', scratch()]);

    expect(gatesOf(chart).sort()).toEqual(['guard', 'sibling']);
    expect(stdout.match(/[a-z]+(?= \(wave 0\), because)/g)).toEqual(['guard', 'sibling']);
  });

  test("keeps the hooks of one source from another's workloads, also when the bundles are read", async () => {
    const files = [fileWith('a.yaml', [migration(), deployment('a')]), fileWith('b.yaml', [deployment('b')])];
    const out = scratch();
    await command(['split', ...files, '--out', out]);
    const explain = async (label: string) => (await command(['explain', out, label])).stdout;

    expect(await explain('Deployment/a')).toContain('Job/ns/migrate');
    expect(await explain('Deployment/b')).not.toContain('Job/ns/migrate');
  });

  test('is not its namespace', () => {
    const api = chartOf([deployment('unrelated')]);
    add(api, deployment('api')).addDependency(add(api, deployment('db')));
    expect(gatesOf(api)).toEqual(['db']);
  });

  test('is not the namespace of an issuer, or of what makes its Secret', async () => {
    const maker = object('external-secrets.io/v1', 'ExternalSecret', 'root');
    const ca = object('cert-manager.io/v1', 'Issuer', 'ca', { spec: { ca: { secretName: 'root' } } });
    const input = asText([maker, ca, issuer('self'), certificate('tls', 'ca'), deployment('unrelated')]);
    const { stdout } = await command(['split', '-', '--out', scratch()], { input });
    expect(stdout.match(/[a-z]+(?= \(wave \d\), because)/g)).toEqual(['root', 'ca']);
  });
});

describe('what is taken along', () => {
  const volumes = [{ name: 'cni', hostPath: { path: '/etc/cni/net.d' } }];

  test('brings what it names, and not its release', () => {
    const calling = of('net', daemon('agent', { volumes, container: { args: ['--peer=operator'] } }));
    const others = ['operator', 'ui'].map((name) => of('net', within('kube-system', deployment(name))));
    expect(gatesAmong(guarded, calling, others)).toEqual(['agent', 'guard', 'operator']);
  });

  test.each([
    ['on the host network', { hostNetwork: true }],
    ['that is critical to the node', { hostNetwork: true, hostPID: true, priorityClassName: 'system-node-critical' }],
    ['of the system', {}],
  ])('is no mere DaemonSet %s', (_, pod) => {
    expect(gatesAmong(guarded, daemon('exporter', pod))).toEqual(['guard']);
  });

  const serves = (spec: any) => service('names', { ports: [{ port: 53, protocol: 'UDP' }], ...spec });
  test.each<[string, any, any?]>([
    ['its image', { container: { image: 'registry.example.com/coredns/coredns:1' } }],
    ["its port and the node's resolver", { dnsPolicy: 'Default', container: { ports: [{ containerPort: 53 }] } }],
    ['the fixed address of its Service', {}, serves({ clusterIP: '10.96.0.10' })],
  ])('is the DNS, known by %s', (_, pod, front = []) => {
    expect(gatesAmong(guarded, deployment('names', pod), front)).toEqual(['guard', 'names']);
  });

  test('is no name server for the world outside', () => {
    const own = deployment('names', { container: { image: 'example.com/chaos-coredns:1' } });
    expect(gatesAmong(guarded, own, serves({}))).toEqual(['guard']);
  });

  test('is no operator that merely may create volumes', () => {
    const operator = [
      deployment('op', { serviceAccountName: 'op' }),
      ...account('op', '', ['persistentvolumes', 'services'], ['create']),
    ];
    expect(gatesAmong(of('shop', migration()), of('shop', deployment('web')), operator)).toEqual(['migrate']);
  });

  test('says that it is a guess, unless a fact needs it too', () => {
    const reasons = (...bodies: any[]) =>
      Object.fromEntries(
        chartOf(bodies)
          .plan()
          .objects.map(({ name, kind, gate }) => [`${kind}/${name}`, gate]),
      );
    const operator = of('guard', deployment('op', { serviceAccountName: 'op' }));
    const operated = [
      ...account('op', 'cert-manager.io', ['issuers/status'], ['update']),
      issuer('a'),
      certificate('a', 'a'),
    ];

    expect(reasons(guarded, operator)['Deployment/op']).toMatch(/may need it, as a guess: they are of one release/);
    expect(reasons(guarded, operator, operated)['Deployment/op']).toBe('Issuer/ns/a needs it');
  });
});

describe('a CronJob is no gate', () => {
  test('of its release', () => {
    expect(gatesAmong(guarded, of('guard', nightly))).toEqual(['guard']);
  });

  test('before a pin', () => {
    expect(gatesAmong(at(5, configMap('last')), deployment('web'), nightly)).toEqual(['web']);
  });

  test('in a construct or a chart that another waits for', () => {
    const app = new App();
    const [first, second] = [chartOf([], {}, app), new WaveChart(app, 'second')];
    const group = new Construct(first, 'group');
    for (const body of [deployment('db'), nightly]) add(group, body);
    add(first, deployment('api')).addDependency(group);
    add(second, deployment('later'));
    second.addDependency(first);
    expect(gatesOf(first).sort()).toEqual(['api', 'db']);
  });

  test('beside a hook, for which Argo CD waits for the whole wave', () => {
    const plan = planned([deployment('web'), hook('post-install,post-upgrade', job('seed')), nightly]);
    expect(plan.inSequence('Job/seed', 'CronJob/nightly')).toBe(true);
    expect(plan.warnings).toEqual([]);
  });
});

test('a mutating webhook that changes nothing here is no gate', () => {
  const [configuration, ...rest] = guard;
  expect(gatesAmong({ ...configuration, kind: 'MutatingWebhookConfiguration' }, rest, deployment('web'))).toEqual([]);
});

test.each([false, true])('a StatefulSet of cdk8s-plus makes no gate of its load balancer, awaited: %s', (isAwaited) => {
  const chart = chartOf([]);
  const front = new kplus.Service(chart, 'front', { type: kplus.ServiceType.LOAD_BALANCER, ports: [{ port: 5432 }] });
  const metadata = { name: 'db' };
  const db = new kplus.StatefulSet(chart, 'db', {
    metadata,
    service: front,
    containers: [{ image: 'db', portNumber: 5432 }],
  });
  if (isAwaited) add(chart, deployment('api')).addDependency(db);
  expect(gatesOf(chart)).toEqual(isAwaited ? ['db'] : []);
  expect(planned(chart).warnings).toEqual([]);
});

describe('a hook that names no database', () => {
  const hidden = { container: { envFrom: [{ secretRef: { name: 'made-elsewhere' } }] } };
  const postgres = deployment('data', { container: { image: 'postgres' } });
  const application = { ...deployment('web'), kind: 'StatefulSet' };

  test.each([
    ['another release', of('other', postgres)],
    ['its own release', of('shop', postgres)],
    ['an operator', object('postgresql.cnpg.io/v1', 'Cluster', 'data')],
  ])('has that of %s beside it, and still precedes its application', (_, store) => {
    expect(gatesAmong(of('shop', migration(hidden)), of('shop', application), store)).toEqual(['data', 'migrate']);
  });

  test('follows one that comes later', () => {
    const prepare = of('other', hook('pre-install,pre-upgrade', job('prepare', { serviceAccountName: 'p' })));
    const others = [prepare, ...account('p', '', ['secrets'], ['create']), of('other', postgres)];
    const plan = planned([of('shop', migration(hidden)), of('shop', application), others]);
    expect(plan.wave('Job/migrate')).toBe(plan.wave('Deployment/data'));
    expect(plan.inSequence('Job/prepare', 'Job/migrate', 'StatefulSet/web')).toBe(true);
  });

  test('takes none from another namespace, and none if it only calls Kubernetes', () => {
    const shop = (pod: any) => [of('shop', migration(pod)), of('shop', deployment('web'))];
    const rights = account('a', '', ['secrets'], ['create']);
    expect(gatesAmong(shop(hidden), within('far', postgres))).toEqual(['migrate']);
    expect(gatesAmong(shop({ serviceAccountName: 'a' }), rights, of('other', postgres))).toEqual(['migrate']);
  });
});

test('a policy shares the wave of its route, and is first in the file, so that the route is never open', async () => {
  const input = readFileSync(join(__dirname, '../fixtures/order-cases/policy-before-its-target.yaml'), 'utf8');
  const out = scratch();
  await command(['split', '-', '--out', out], { input });
  const kinds = Object.values(contentsOf(out))
    .at(-1)!
    .match(/(?<=^kind: )\w+/gm)!;
  expect(kinds.filter((kind) => /^(Security|HTTP)/.test(kind))).toEqual(['SecurityPolicy', 'HTTPRoute']);
});

describe('releases whose webhooks intercept pods', () => {
  const release = (name: string, ...intercepted: string[]) => {
    const namespaceSelector = {
      matchExpressions: [{ key: 'kubernetes.io/metadata.name', operator: 'In', values: intercepted }],
    };
    const [configuration, ...parts] = webhook(name, '', ['pods'], { namespaceSelector });
    configuration.webhooks[0].clientConfig.service.namespace = name;
    return [configuration, ...[...parts, deployment(`${name}-helper`)].map((body) => of(name, within(name, body)))];
  };

  test('of each other start one after the other, each of them whole', () => {
    const plan = planned([release('a', 'b', 'ns'), release('b', 'a', 'ns'), deployment('web')]);
    const waves = (name: string) => [name, `${name}-helper`].map((each) => plan.wave(`Deployment/${each}`));
    expect([waves('a'), waves('b')].sort()).toEqual([
      [0, 0],
      [1, 1],
    ]);
  });

  test("keep a backend with the rest of its release, where only that is behind another's", () => {
    const [configuration, front, backend, helper] = release('a', 'ns');
    const plan = planned([
      configuration,
      front,
      backend,
      within('far', helper),
      release('b', 'far'),
      deployment('web'),
    ]);
    expect(['b', 'a-helper', 'a'].map((name) => plan.wave(`Deployment/${name}`))).toEqual([0, 1, 1]);
  });
});

test('a driver with only inline volumes is taken along by their users alone', () => {
  const driver = { apiVersion: 'storage.k8s.io/v1', kind: 'CSIDriver', metadata: { name: 'ids' } };
  const plugin = daemon('plugin', {
    volumes: [{ name: 'a', hostPath: { path: '/var/lib/kubelet/plugins_registry' } }],
  });
  const gatesWith = (mode: string, pod = {}) => {
    const parts = [{ ...driver, spec: { volumeLifecycleModes: [mode] } }, plugin].map((body) => of('ids', body));
    return gatesAmong(parts, migration(pod), deployment('web'));
  };
  expect(gatesWith('Persistent')).toEqual(['migrate', 'plugin']);
  expect(gatesWith('Ephemeral')).toEqual(['migrate']);
  expect(gatesWith('Ephemeral', { volumes: [{ name: 'a', csi: { driver: 'ids' } }] })).toEqual(['migrate', 'plugin']);
});

test('a hook has the operator of a database that it calls, though that is of its own release', () => {
  const calls = { container: { env: [{ name: 'DB_HOST', value: 'data-rw' }] } };
  const operator = deployment('op', { serviceAccountName: 'op' });
  const parts = [migration(calls), operator, deployment('web'), object('postgresql.cnpg.io/v1', 'Cluster', 'data')];
  const rights = account('op', 'postgresql.cnpg.io', ['clusters/status'], ['update']);
  expect(
    gatesAmong(
      parts.map((body) => of('shop', body)),
      rights,
    ),
  ).toEqual(['data', 'migrate', 'op']);
});

describe('what a gate may need', () => {
  const cni = of('net', daemon('agent', { volumes: [{ name: 'cni', hostPath: { path: '/etc/cni/net.d' } }] }));
  const hidden = { container: { envFrom: [{ secretRef: { name: 'made-elsewhere' } }] } };
  const running = (name: string, image: string) => ({
    ...deployment(name, { container: { image } }),
    kind: 'StatefulSet',
  });

  test('delays the gate where it cannot come any earlier itself, and the bundle says so', async () => {
    const prepare = of(
      'net',
      within('kube-system', hook('pre-install,pre-upgrade', job('prepare', { hostNetwork: true }))),
    );
    const plan = planned([guarded, cni, prepare]);
    expect(['Job/prepare', 'DaemonSet/agent', 'Deployment/guard'].map(plan.wave)).toEqual([0, 1, 1]);

    const [out, again] = [scratch(), scratch()];
    await command(['split', '-', '--out', out], { input: asText([...guarded, cni, prepare]) });
    await command(['split', out, '--out', again]);
    expect(Object.values(contentsOf(out)).join('')).toContain(
      '# cannot come before DaemonSet/kube-system/agent, as a guess',
    );
    expect(contentsOf(again)).toEqual(contentsOf(out));
  });

  test("is every part of the network's release that runs on the host's network", () => {
    const parts = [of('net', daemon('switch', { hostNetwork: true })), of('net', daemon('pinger', {}))];
    expect(gatesAmong(guarded, cni, parts)).toEqual(['agent', 'guard', 'switch']);
  });

  test("is the database of a server that it calls, though that one's address is in a Secret", () => {
    const calls = migration({ serviceAccountName: 'a', container: { args: ['http://auth:80'] } });
    const auth = [deployment('auth', hidden), service('auth'), running('data', 'postgres:17'), deployment('console')];
    const shop = [calls, deployment('web')].map((body) => of('shop', body));
    expect(
      gatesAmong(
        shop,
        account('a', '', ['secrets'], ['get']),
        auth.map((body) => of('auth', body)),
      ),
    ).toEqual(['auth', 'data', 'migrate']);
  });

  test('is any database of its namespace, for every Job that reads settings from elsewhere', () => {
    const seed = job('seed', { container: { ...hidden.container, args: ['redis://cache:6379'] } });
    const api = annotated(deployment('api'), { 'cdk8s-waves/wait-for': 'Job/seed' });
    const stores = [running('cache', 'valkey'), service('cache'), running('data', 'example.com:5000/postgresql:17')];
    expect(gatesAmong(seed, api, stores)).toEqual(['cache', 'data', 'seed']);
  });

  test.each(['jenkins', 'oliver/redis_exporter', 'acme/api:2-postgres', 'acme/kafka-consumer'])(
    'is not a StatefulSet of %s, whichever release that is of',
    (image) => {
      const calls = migration({ container: { ...hidden.container, args: ['http://web:80'] } });
      const shop = [calls, running('web', image), service('web')].map((body) => of('shop', body));
      expect(gatesAmong(shop, of('other', running('other', image)))).toEqual(['migrate']);
    },
  );

  test('is none of the resources of its own release, for a hook that must end before those change', () => {
    const shop = [migration(), deployment('web'), object('kafka.strimzi.io/v1beta2', 'KafkaConnect', 'connect')];
    expect(gatesAmong(shop.map((body) => of('shop', body)))).toEqual(['migrate']);
  });
});

test('a CronJob that is a hook goes first only for a Job that starts it', () => {
  const scheduled = annotated(hook('pre-install,pre-upgrade', nightly), { 'helm.sh/hook-weight': '-1' });
  const starts = migration({ container: { args: ['create', 'job', '--from=cronjob/nightly'] } });
  expect(gatesAmong(scheduled, migration(), deployment('web'))).toEqual(['migrate']);
  expect(gatesAmong(scheduled, starts, deployment('web'))).toEqual(['migrate', 'nightly']);
});

describe('a policy comes no later than a route that it guards', () => {
  const route = (name: string) => object('gateway.networking.k8s.io/v1', 'HTTPRoute', name);
  const targetRefs = ['a', 'b'].map((name) => ({ group: 'gateway.networking.k8s.io', kind: 'HTTPRoute', name }));
  const policy = object('gateway.envoyproxy.io/v1alpha1', 'SecurityPolicy', 'login', { spec: { targetRefs } });

  test('where the routes are in different waves', () => {
    expect(planned([at(2, route('a')), at(5, route('b')), policy]).wave('SecurityPolicy/login')).toBe(2);
  });

  test('in another chart', () => {
    const app = new App({ outdir: scratch() });
    add(new WaveChart(app, 'a-routes'), route('a'));
    add(new WaveChart(app, 'z-security'), policy);
    app.synth();
    expect(
      Object.values(contentsOf(app.outdir))
        .join('')
        .match(/(?<=^kind: )\w+/gm),
    ).toEqual(['SecurityPolicy', 'HTTPRoute']);
  });
});
