import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { KubectlCall } from '../../src/cluster/host';
import { FakeCluster } from './fake-cluster';
import {
  bundles,
  claim,
  configMap,
  deployment,
  handWritten,
  helmHook,
  ingress,
  inWave,
  job,
  namespace,
  object,
  ordered,
  secret,
  service,
} from './objects';

const STARTING = { observedGeneration: 2, replicas: 1, updatedReplicas: 1 };
const ADDRESS = { loadBalancer: { ingress: [{ ip: '192.0.2.9' }] } };
const FAILED = { conditions: [{ type: 'Failed', status: 'True', message: 'backoff limit reached' }] };
const slow = (body: any) => ordered({ slow: true }, body);
/** One wave for each list. */
const chart = (name: string, ...lists: any[][]) =>
  bundles(...lists.map((objects, wave) => ({ chart: name, wave, objects })));
const shop = (...lists: any[][]) => chart('shop', ...lists);

async function clusterWith(...folders: string[]): Promise<FakeCluster> {
  const cluster = new FakeCluster();
  for (const folder of folders) expect(await cluster.run(['apply', folder])).toMatchObject({ status: 0 });
  return cluster;
}

describe('before the first write', () => {
  const denial = (reason: string) =>
    `Error from server (Forbidden): admission webhook "w" denied the request: ${reason}`;
  const refusing = (stderr: string, times?: number) => ({
    failures: [{ verb: 'apply', name: 'web', stderr, times, foreseen: true }],
  });

  test('what the server would reject in a later wave stops the run', async () => {
    const cluster = new FakeCluster(refusing(denial('no latest tags')));

    expect(await cluster.run(['apply', shop([service('s/front', 'web')], [deployment('s/web')])])).toMatchObject({
      status: 1,
      changes: [],
      stderr: expect.stringMatching(/would reject:\n {2}Deployment\/s\/web: .*no latest tags/),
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
      'Ingress.networking.k8s.io,IngressClass.networking.k8s.io': [route('open', '*.example.com', '/api/users')],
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

    const { stderr, calls } = await cluster.run(['apply', folder, '--adopt']);

    expect(stderr).toContain('adoption-drops-keys: Secret/s/keys will lose generated, which');
    const patch = calls.find(({ verb }) => verb === 'patch')!.args.join(' ');
    expect(patch.match(/(?<="manager":")[^"]+/g)).toEqual(['cdk8s-waves', 'kubectl-client-side-apply']);
  });

  test("another controller's IngressClass is refused, even with --replace", async () => {
    const nginx = (controller: string) =>
      handWritten(object('networking.k8s.io/v1', 'IngressClass', 'nginx', { spec: { controller } }));
    const cluster = await clusterWith(nginx('k8s.io/ingress-nginx'));

    expect(await cluster.run(['apply', nginx('traefik.io/ingress-controller'), '--replace'])).toMatchObject({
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
});

describe('--prune', () => {
  const old = () => shop([configMap('s/stays'), configMap('s/early')], [configMap('s/late')]);

  test('deletes in reverse order, and only once the chart is healthy', async () => {
    const cluster = await clusterWith(old());
    const next = shop([configMap('s/stays'), deployment('s/web')]);

    cluster.scenario = { statuses: { web: [STARTING] } };
    expect(await cluster.run(['apply', next, '--prune', '--timeout=1s'])).toMatchObject({
      changes: ['apply stays web'],
      stdout: expect.stringContaining('Left over, as not all is healthy:\n  ConfigMap/s/late\n  ConfigMap/s/early'),
    });

    cluster.scenario = {};
    expect((await cluster.run(['apply', next, '--prune'])).changes).toEqual([
      'apply stays web',
      'delete late',
      'delete early',
    ]);
    expect((await cluster.run(['apply', next])).stdout).not.toContain('Left over');
  });

  test('keeps an Ingress that works until the new one does', async () => {
    const cluster = await clusterWith(shop([slow(ingress('s/old'))]));
    cluster.scenario = { statuses: { old: [ADDRESS] } };

    const { status, stderr } = await cluster.run(['apply', shop([slow(ingress('s/new'))]), '--prune', '--timeout=1s']);

    expect([status, cluster.names('Ingress')]).toEqual([1, ['new', 'old']]);
    expect(stderr).toMatch(/pruning stopped: .*\n {2}Ingress\/s\/new: has no load-balancer address/);
  });

  test('keeps what is marked, what Argo CD has taken over, what owns a claim, and a namespace that is in use', async () => {
    const marked = inWave(0, configMap('s/marked'), { 'argocd.argoproj.io/sync-options': 'Prune=false' });
    const cluster = await clusterWith(
      shop(
        [
          namespace('s'),
          marked,
          configMap('s/tracked'),
          object('cert-manager.io/v1', 'Issuer', 's/owner'),
          claim('s/data', {}),
        ].map(slow),
      ),
    );
    cluster.objects.get('ConfigMap/s/tracked').metadata.annotations['argocd.argoproj.io/tracking-id'] = 'app';
    const ownerReferences = [{ uid: cluster.objects.get('Issuer/s/owner').metadata.uid }];
    cluster.scenario = { lists: { persistentvolumeclaims: [{ metadata: { name: 'owned', ownerReferences } }] } };
    const next = shop([configMap('s/new')]);

    expect((await cluster.run(['apply', next, '--prune'])).changes).toEqual(['apply new']);
    expect((await cluster.run(['apply', next, '--prune', '--claims', '--namespaces'])).changes).toEqual([
      'apply new',
      'delete data owner',
    ]);
  });

  test('takes nothing of the same chart in another namespace', async () => {
    const [relative, placed] = [shop([configMap('a')]), (where: string) => shop([configMap(`${where}/a`)])];
    const cluster = await clusterWith(placed('staging'));

    await cluster.run(['apply', placed('production'), '--prune']);
    for (const where of ['one', 'two']) await cluster.run(['apply', relative, '-n', where, '--prune']);

    expect(cluster.names('ConfigMap')).toEqual(['a', 'a', 'a', 'a']);
  });

  test('is not held back by a chart for another cluster that still defines the object', async () => {
    const files = (...staging: string[]) =>
      bundles(
        { chart: 'staging', cluster: 'current', wave: 0, objects: staging.map((name) => configMap(name)) },
        { chart: 'production', cluster: 'production', wave: 0, objects: [configMap('a'), configMap('b')] },
      );
    const cluster = new FakeCluster();

    for (const folder of [files('a', 'b'), files('a')])
      await cluster.run(['apply', folder, '--chart=staging', '--prune']);

    expect(cluster.names('ConfigMap')).toEqual(['a']);
  });

  test('follows a chart whose busiest namespace changes', async () => {
    const cluster = await clusterWith(shop([configMap('a/one'), configMap('a/two'), configMap('b/three')]));

    await cluster.run(['apply', shop([configMap('a/one'), configMap('b/three'), configMap('b/four')]), '--prune']);

    expect([...cluster.objects.keys()].sort()).toEqual(
      ['a/one', 'b/cdk8s-waves.shop', 'b/four', 'b/three'].map((path) => `ConfigMap/${path}`),
    );
  });

  test('leaves a chart that has gone from the folder to delete --retired, and each apply names it', async () => {
    const files = (...names: string[]) =>
      bundles(...names.map((name) => ({ chart: name, wave: 0, objects: [configMap(`s/${name}`)] })));
    const cluster = await clusterWith(files('blog', 'shop'), files('stranger'));

    for (let run = 0; run < 2; run++) {
      const { stderr } = await cluster.run(['apply', files('shop'), '--prune']);
      expect(stderr.match(/--retired \S+/g)).toEqual(['--retired s/blog']);
    }
    expect((await cluster.run(['delete', files('shop'), '--retired=s/blog', '--yes'])).changes).toEqual([
      'delete blog',
    ]);
    expect((await cluster.run(['apply', files('shop')])).stderr).toBe('');
  });

  test('refuses some of the files of a chart, and files with no name', async () => {
    const folder = old();
    const cluster = await clusterWith(folder);
    const files = readdirSync(folder).map((name) => join(folder, name));

    expect(await cluster.run(['apply', files[0], '--prune'])).toMatchObject({ status: 2, changes: [] });
    expect(await cluster.run(['apply', '-', '--prune'], { input: readFileSync(files[0], 'utf8') })).toMatchObject({
      status: 2,
    });
    expect((await cluster.run(['apply', files[0]])).stdout).not.toContain('Left over');
    expect(await cluster.run(['apply', ...files, '--prune'])).toMatchObject({ status: 0 });
    expect((await cluster.run(['delete', files[1], '--yes'])).changes).toEqual(['delete late']);
    expect(await cluster.run(['apply', handWritten(configMap('a')), '--prune'])).toMatchObject({
      status: 2,
      changes: [],
    });
  });

  test('works on plain files that have a --name', async () => {
    const cluster = new FakeCluster();

    for (const name of ['a', 'b'])
      await cluster.run(['apply', handWritten(configMap(name)), '--name=plain', '--prune']);

    expect(cluster.names('ConfigMap')).toEqual(['b']);
  });

  test('does not guess at a damaged inventory', async () => {
    const cluster = await clusterWith(old());
    cluster.objects.get('ConfigMap/s/cdk8s-waves.shop').data.objects += '\n[';

    expect(await cluster.run(['apply', old(), '--prune'])).toMatchObject({
      status: 1,
      changes: [],
      stderr: expect.stringContaining('ConfigMap/s/cdk8s-waves.shop cannot be read'),
    });
  });

  test('finds its way through an inventory too long for plain text', async () => {
    const cluster = await clusterWith(old());
    const { data } = cluster.objects.get('ConfigMap/s/cdk8s-waves.shop');
    // Entries stay while their kind is not served, which may only be for now.
    const entry = (n: number) =>
      JSON.stringify(['example.com/v1', 'Unserved', 's', `${'x'.repeat(5000)}${n}`, 'Sync', 0]);
    data.objects = [data.objects, ...Array.from({ length: 250 }, (_, n) => entry(n))].join('\n');

    await cluster.run(['apply', shop([configMap('s/new')])]);
    expect(JSON.stringify(cluster.objects.get('ConfigMap/s/cdk8s-waves.shop')).length).toBeLessThan(100_000);

    await cluster.run(['apply', shop([configMap('s/new')]), '--prune']);
    expect(cluster.names('ConfigMap')).toEqual(['new']);
  });

  test('converges after a kill at any call, even if the next run has other files', async () => {
    const version = (n: number) => shop([configMap('s/stays'), configMap(`s/early-${n}`)], [configMap(`s/late-${n}`)]);
    const [first, second, third] = [0, 1, 2].map(version);
    let kills = 0;
    for (let isOver = false; !isOver; kills++) {
      const cluster = await clusterWith(first);
      const stays = cluster.objects.get('ConfigMap/s/stays').metadata.uid;
      isOver = await new Promise((ended) => {
        let calls = 0;
        const kubectl = (call: KubectlCall) =>
          calls++ < kills ? cluster.kubectl(call) : new Promise<never>(() => ended(false));
        // Nor does the dead run's heartbeat go on.
        const sleep = (_: number, signal?: AbortSignal) => once(signal!, 'abort').then(() => signal!.throwIfAborted());
        const clock = { now: cluster.clock.now, sleep };
        void cluster.run(['apply', second, '--prune'], { kubectl, clock }).then(() => ended(true));
      });

      expect(await cluster.run(['apply', third, '--prune'])).toMatchObject({ status: 0 });
      expect([cluster.names('ConfigMap'), cluster.objects.get('ConfigMap/s/stays').metadata.uid]).toEqual([
        ['early-2', 'late-2', 'stays'],
        stays,
      ]);
    }
    expect(kills).toBeGreaterThan(15);
  });
});

describe('a Lease', () => {
  const slowly = { statuses: { web: [...Array(60).fill(STARTING), { ...STARTING, availableReplicas: 1 }] } };
  const version = (script: string) => shop([deployment('s/web', { script })], [configMap('s/done', { script })]);

  test('makes a second run wait, however long the first takes', async () => {
    const cluster = new FakeCluster(slowly);
    const ended: string[] = [];

    await Promise.all(
      ['first', 'second'].map(async (name) =>
        ended.push(`${name} ${(await cluster.run(['apply', version(name)])).changes}`),
      ),
    );

    expect(ended).toEqual(['first apply web,apply done', 'second apply web,apply done']);
    expect(cluster.clock.now() - new FakeCluster().clock.now()).toBeGreaterThan(110_000);
  });

  test('that another run has taken while the namespace was being made ends the run, and no record is touched', async () => {
    const stderr = 'Error from server (NotFound): namespaces "s" not found';
    const cluster = new FakeCluster({ failures: [{ verb: 'apply', name: 'cdk8s-waves.shop', stderr }] });
    const kubectl = (call: KubectlCall) => {
      if (cluster.objects.has('Namespace//s')) {
        cluster.scenario = {};
        cluster.objects.set('Lease/s/cdk8s-waves.shop', { metadata: { managedFields: [{ manager: 'another-run' }] } });
      }
      return cluster.kubectl(call);
    };

    const result = await cluster.run(['apply', shop([namespace('s'), configMap('s/a')])], { kubectl });

    expect(result).toMatchObject({ status: 1, stderr: expect.stringContaining('at the same time') });
    expect([...cluster.objects.keys()]).toEqual(['Namespace//s', 'Lease/s/cdk8s-waves.shop']);
  });

  test('that was taken over ends the run before its next wave', async () => {
    const cluster = new FakeCluster(slowly);
    const run = cluster.run(['apply', version('first')]);
    await cluster.clock.sleep(1000);

    cluster.objects.get('Lease/s/cdk8s-waves.shop').metadata.managedFields[0].manager = 'another-run';

    expect(await run).toMatchObject({
      status: 1,
      changes: ['apply web'],
      stderr: expect.stringContaining('has taken over chart shop'),
    });
    expect(cluster.objects.has('Lease/s/cdk8s-waves.shop')).toBe(true);
  });

  test('does not keep others from replacing an object, which then is not the one waited for', async () => {
    const cluster = new FakeCluster(slowly);
    const run = cluster.run(['apply', version('first')]);
    await cluster.clock.sleep(1000);

    cluster.objects.get('Deployment/s/web').metadata = { name: 'web', namespace: 's', uid: 'another' };

    expect(await run).toMatchObject({ status: 1, stderr: expect.stringContaining('someone else has replaced it') });
  });
});

describe("Helm's hooks", () => {
  const spent = { 'helm.sh/hook-delete-policy': 'hook-succeeded' };
  const release = (name: string) => {
    const labelled = (body: any) => ({
      ...body,
      metadata: { ...body.metadata, labels: { 'app.kubernetes.io/instance': name } },
    });
    const hooks = [
      helmHook('pre-install', job(`s/${name}-init`), spent),
      helmHook('pre-upgrade', job(`s/${name}-migrate`), spent),
    ];
    return [hooks, [deployment(`s/${name}`)], [helmHook('post-install', job(`s/${name}-seed`), spent)]].map((wave) =>
      wave.map(labelled),
    );
  };
  const jobsRun = async (cluster: FakeCluster, ...args: string[]) =>
    (await cluster.run(['apply', ...args, '--timeout=1s'])).sent
      .filter(({ kind, spec }) => kind === 'Job' && spec)
      .map(({ metadata }) => metadata.name);

  test('go by their own release, and start over after a delete', async () => {
    const [one, two] = [release('one'), release('two')];
    const both = shop(...one.map((wave, n) => [...wave, ...two[n]]));
    const cluster = await clusterWith(shop(...one));

    expect(await jobsRun(cluster, both)).toEqual(['one-migrate', 'two-init', 'two-seed']);
    await cluster.run(['delete', both, '--yes']);
    expect(await jobsRun(cluster, shop(...one))).toEqual(['one-init', 'one-seed']);
  });

  test.each([
    ['bundles', () => shop(...release('db'))],
    [
      'plain files',
      () =>
        handWritten(
          ...release('db')
            .flat()
            .map((body) => inWave(0, body, { 'argocd.argoproj.io/hook': undefined as any })),
        ),
    ],
  ])('of %s carry on where a first install stopped', async (_, files) => {
    const cluster = new FakeCluster({ statuses: { db: [STARTING] } });
    expect(await jobsRun(cluster, files())).toEqual(['db-init']);
    cluster.objects.delete('Job/s/db-init');

    cluster.scenario = { statuses: { 'db-seed': [FAILED] } };
    expect(await jobsRun(cluster, files())).toEqual(['db-seed']);

    cluster.objects.delete('Job/s/db-seed');
    cluster.scenario = {};
    expect([await jobsRun(cluster, files()), await jobsRun(cluster, files())]).toEqual([['db-seed'], ['db-migrate']]);
  });

  test('still run if the files of a first install are applied one by one', async () => {
    const [folder, cluster] = [shop(...release('db').slice(0, 1), release('db').slice(1).flat()), new FakeCluster()];
    const [first, second] = readdirSync(folder).map((name) => join(folder, name));

    expect([await jobsRun(cluster, first), await jobsRun(cluster, second)]).toEqual([['db-init'], ['db-seed']]);
  });

  test("run each time if the user has written Argo CD's annotation", async () => {
    const folder = shop([ordered({ argoHook: true }, helmHook('pre-install', job('s/init'))), deployment('s/db')]);

    expect(await jobsRun(await clusterWith(folder), folder)).toEqual(['init']);
  });
});

describe('reports', () => {
  const next = () =>
    shop([configMap('s/same'), configMap('s/edited', { a: '2' }), deployment('s/web')], [configMap('s/later')]);
  const afterFailure = async () => {
    const cluster = await clusterWith(shop([configMap('s/same'), configMap('s/edited'), configMap('s/gone')]));
    cluster.scenario = { statuses: { web: [STARTING] } };
    return { cluster, applied: await cluster.run(['apply', next(), '--timeout=1s', '--format=json']) };
  };

  test('apply --format json prints one document, with the fate of every object', async () => {
    const report = JSON.parse((await afterFailure()).applied.stdout);

    expect(report).toMatchObject({ passed: false, leftovers: [{ chart: 'shop', kind: 'ConfigMap', name: 'gone' }] });
    expect(report.charts).toMatchObject([
      { name: 'shop', outcome: 'failed', failure: { cause: 'shop wave 0 is not healthy after 1s' } },
    ]);
    expect(report.charts[0].objects.map(({ name, action }) => `${name} ${action}`)).toEqual([
      'same unchanged',
      'edited changed',
      'web created',
      'later not-applied',
    ]);
  });

  test('status gives health by wave, and only reads', async () => {
    const { cluster } = await afterFailure();

    const [text, json] = [
      await cluster.run(['status', next()]),
      await cluster.run(['status', next(), '--format=json']),
    ];

    expect(text.stdout.split('\n').slice(1)).toEqual([
      'shop wave 0: 2 of 3 objects healthy',
      '  Deployment/s/web: 0 of 1 pods available',
      'shop wave 1: 0 of 1 object healthy',
      '  ConfigMap/s/later: is not in the cluster',
      'Left over (apply --prune deletes these):',
      '  ConfigMap/s/gone',
      'Missing or not healthy: 2 objects.',
      '',
    ]);
    expect(JSON.parse(json.stdout).charts[0].waves[1]).toMatchObject({
      wave: 1,
      objects: [{ name: 'later', health: 'Missing' }],
    });
    expect([text.status, text.calls.filter(({ verb }) => /apply|create|delete|patch/.test(verb))]).toEqual([1, []]);

    cluster.scenario = {};
    await cluster.run(['apply', next()]);
    expect(await cluster.run(['status', next()])).toMatchObject({ status: 0 });
  });
});
