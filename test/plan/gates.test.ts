import { App } from 'cdk8s';
import { Strength, WaveChart, Waves } from 'cdk8s-waves';
import fc from 'fast-check';
import { contentsOf, scratch } from '../support/charts';
import { command } from '../support/cli';
import {
  account,
  acmeIssuer,
  add,
  annotated,
  at,
  autoscaler,
  certificate,
  chartOf,
  claim,
  clusterObject,
  configMap,
  deployment,
  ingress,
  issuer,
  job,
  labelled,
  mountsClaim,
  mountsSecret,
  object,
  planned,
  readsConfig,
  service,
  webhook,
  webhookConfiguration,
  widget,
  widgetCrd,
} from '../support/objects';

const label = ({ kind, name, metadata }: any) => `${kind}/${name ?? metadata.name}`;
const of = (release: string, body: any) => labelled(body, { 'app.kubernetes.io/instance': release });
const within = (namespace: string, body: any) => ({ ...body, metadata: { ...body.metadata, namespace } });
const ofKind = (kind: string, body: any, spec = {}) => ({ ...body, kind, spec: { ...body.spec, ...spec } });
const hook = (types: string, body: any, weight = 0) =>
  annotated(body, { 'helm.sh/hook': types, 'helm.sh/hook-weight': String(weight) });
const MIGRATES = 'pre-install,pre-upgrade';
const AFTERWARDS = 'post-install,post-upgrade';

const gatesOf = (chart: WaveChart) =>
  Object.fromEntries(chart.plan().objects.flatMap((placed) => (placed.gate ? [[label(placed), placed.gate]] : [])));

/** A webhook that a Widget waits for, whose backend is therefore a gate. */
function guarded(pod: any = {}): any[] {
  const [configuration, front, backend] = webhook('guard', 'example.com', ['widgets'], {}, pod);
  return [configuration, front, of('guard', backend), widget('a')];
}

describe('what nothing waits for', () => {
  test.each([
    ['a Deployment', deployment('a')],
    ['a Job', job('a')],
    ['a disruption budget', object('policy/v1', 'PodDisruptionBudget', 'a')],
    ['a kind with a bundled check', object('kafka.strimzi.io/v1beta2', 'Kafka', 'a')],
    ['a kind of a checked family', object('s3.aws.upbound.io/v1beta1', 'Bucket', 'a')],
    ['a kind of a checked group', object('operator.victoriametrics.com/v1beta1', 'VMAgent', 'a')],
  ])('goes last if it is %s', (_, body) => {
    expect(planned([body, configMap('a'), service('x'), widget('a')]).labels.at(-1)).toBe(label(body));
    expect(planned([body]).wave(label(body))).toBe(100);
  });

  test('is no gate for having an autoscaler, or a webhook that judges nothing here', () => {
    expect(gatesOf(chartOf([deployment('a'), autoscaler('a'), webhook('b', 'example.com', ['widgets'])]))).toEqual({});
  });
});

describe('a gate takes along', () => {
  const other = of('other', deployment('other'));
  test.each<[string, any, RegExp, any?, any[]?]>([
    ['its release', of('guard', deployment('b')), /one release/],
    [
      'the network',
      within(
        'kube-system',
        ofKind('DaemonSet', deployment('b', { volumes: [{ name: 'cni', hostPath: { path: '/opt/cni/bin' } }] })),
      ),
      /network/,
    ],
    ['what its arguments name', of('b', deployment('b')), /names it/, { container: { args: ['--peer', 'b'] } }],
    ['what its ConfigMap names', of('b', deployment('b')), /ConfigMap/, readsConfig('c'), [configMap('c', { x: 'b' })]],
  ])('%s, and nothing else', (_, companion, why, pod = {}, more = []) => {
    expect(gatesOf(chartOf([guarded(pod), companion, more, other]))).toEqual({
      'Deployment/guard': expect.stringContaining('Widget/ns/a waits for it'),
      [label(companion)]: expect.stringMatching(why),
    });
  });

  test('nothing that waits for a person, even if it calls it', () => {
    const safe = ofKind('StatefulSet', deployment('safe'), { updateStrategy: { type: 'OnDelete' } });
    const calls = { container: { env: [{ name: 'ADDR', value: 'http://safe.ns.svc:8200' }] } };
    const chart = chartOf([guarded(calls), of('guard', safe), service('safe'), job('b', {}, { suspend: true })]);
    expect(Object.keys(gatesOf(chart))).toEqual(['Deployment/guard']);
  });

  test('no other cluster-scoped object, for those share no namespace', () => {
    const pool = clusterObject('karpenter.sh/v1', 'NodePool', 'apps');
    const store = clusterObject('external-secrets.io/v1', 'ClusterSecretStore', 'vault');
    expect(Object.keys(gatesOf(chartOf([guarded(), pool, store]))).sort()).toEqual([
      'Deployment/guard',
      'NodePool/apps',
    ]);
  });

  test('its companions to its own wave, where they hold up no earlier one', () => {
    const plan = planned([
      guarded(mountsSecret('tls')),
      issuer('self'),
      certificate('tls', 'self'),
      of('guard', deployment('b')),
    ]);
    expect(['Issuer/self', 'Deployment/guard', 'Deployment/b'].map(plan.wave)).toEqual([0, 2, 2]);
  });
});

describe('waiting that the user wrote', () => {
  test.each([
    [5, 4],
    [0, 0],
    [-5, 100],
  ])('a workload pinned to wave %i puts those with no pin in wave %i', (pin, wave) => {
    expect(planned([at(pin, deployment('a')), within('x', deployment('b'))]).wave('Deployment/b')).toBe(wave);
  });

  test("a later chart comes after this one's workloads, but not its slow objects", () => {
    const app = new App();
    const base = chartOf([deployment('a'), ingress('a')], {}, app);
    const later = new WaveChart(app, 'later');
    add(later, configMap('b'));
    later.addDependency(base);
    const wave = planned(later).wave('ConfigMap/b');
    expect(planned(base).wave('Deployment/a')).toBeLessThan(wave);
    expect(planned(base).wave('Ingress/a')).toBeGreaterThan(wave);
  });

  test('a preference that gives way to a dependency is reported', () => {
    const chart = chartOf([]);
    const [migration, web] = [hook(MIGRATES, job('migrate')), deployment('web')].map((body) => add(chart, body));
    Waves.of(migration).waitFor(web, { strength: Strength.PRESENT });
    expect(planned(chart).warnings).toEqual(['preference-dropped']);
  });
});

describe("Helm's hooks", () => {
  test('a hook never waits for the permissions that sort after it', () => {
    const granted = account('z', '', ['secrets'], ['get']).map((body) => within('ns', hook(MIGRATES, body)));
    const plan = planned([
      hook(MIGRATES, job('a', { serviceAccountName: 'z' })),
      hook(MIGRATES, job('zz')),
      granted,
      configMap('a'),
    ]);
    expect(plan.wave('ServiceAccount/z')).toBeLessThanOrEqual(plan.wave('Job/a'));
    expect(plan.inSequence('Job/a', 'Job/zz')).toBe(true);
    expect(plan.warnings).toEqual([]);
  });

  test('what would fail a sync that waits for a hook goes after that hook', () => {
    const slow = [autoscaler('web'), claim('spare'), job('restore', mountsClaim('spare'), { suspend: true })];
    const bodies = [
      deployment('web'),
      hook('post-install,post-upgrade', job('seed')),
      ingress('a'),
      ingress('b'),
      slow,
    ];
    const plan = planned(chartOf(bodies, { argoCdOnly: true }));
    expect(['Job/seed', 'Ingress/a', ...slow.map(label)].map(plan.wave)).toEqual([100, 100, 101, 101, 101]);
    expect(plan.warnings).toEqual(['slow-object-gates']);
  });

  test('a post-install Job that deletes another waits for it', () => {
    const cleanup = job('cleanup', { serviceAccountName: 'cleanup', container: { args: ['delete', 'acl'] } });
    const plan = planned([job('acl'), hook(AFTERWARDS, cleanup), account('cleanup', 'batch', ['jobs'], ['delete'])]);
    expect(plan.inSequence('Job/acl', 'Job/cleanup')).toBe(true);
  });

  test('one that may delete Jobs, and only waits for that one, makes no gate of it', () => {
    const args = ['kubectl wait job acl\nkubectl delete configmap progress'];
    const waiter = hook(AFTERWARDS, job('check', { serviceAccountName: 'check', container: { args } }));
    expect(gatesOf(chartOf([job('acl'), waiter, account('check', 'batch', ['jobs'], ['delete'])]))).toEqual({});
  });

  test.each([claim('data'), widgetCrd()])('a hooked $kind becomes an ordinary object', (body) => {
    const plan = planned([hook(MIGRATES, body), deployment('a', mountsClaim('data'))]);
    expect(Object.keys(plan.manifest(label(body)).metadata.annotations).join()).not.toMatch(/\/hook(,|$)/);
    expect(plan.warnings).toEqual([]);
  });

  test.each<[string, any[], boolean]>([
    ['only-hooks', [hook(MIGRATES, job('a'))], true],
    ['install-only-hook', [hook('pre-install', job('a')), configMap('a')], false],
  ])('%s is a warning', (id, objects, argoCdOnly) => {
    expect(planned(chartOf(objects, { argoCdOnly })).warnings).toEqual([id]);
  });

  test('a hook that takes data with it at each sync is an error', () => {
    const objects = [annotated(widgetCrd(), { 'argocd.argoproj.io/hook': 'PreSync' }), configMap('a')];
    expect(() => planned(objects)).toThrow('hook-deletes-data');
  });

  test("hooks that are set aside are named, and their file does not depend on the input's order", async () => {
    const objects = [
      hook('test', job('b')),
      hook('pre-delete', job('b')),
      hook(MIGRATES, configMap('a')),
      configMap('a'),
    ];
    const results: object[] = [];
    for (const bodies of [objects, objects.toReversed()]) {
      const [out, input] = [scratch(), bodies.map((body) => JSON.stringify(body)).join('\n')];
      const { stderr } = await command(['split', '-', '--out', out], { input });
      expect(stderr).toMatch(/^warning .* hook-set-aside: the \S+ hook ConfigMap\/ns\/a has the name of another/m);
      expect(stderr).toMatch(/^info .* hook-set-aside: no wave holds 2 hooks .*\(pre-delete, test\)/m);
      results.push(contentsOf(out));
    }
    expect(results[1]).toEqual(results[0]);
  });
});

test('a bundle marks as slow only what an install need not wait for', async () => {
  const objects = [
    deployment('web'),
    ingress('web'),
    acmeIssuer('le'),
    certificate('tls', 'le'),
    deployment('tls', mountsSecret('tls')),
  ];
  const app = new App({ outdir: scratch() });
  chartOf([objects, hook(AFTERWARDS, job('seed'))], {}, app);
  app.synth();
  const slow = Object.values(contentsOf(app.outdir))
    .flatMap((text) => text.split(/^---$/m))
    .filter((text) => text.includes('"slow":true'))
    .map((text) => `${/^kind: (\w+)/m.exec(text)![1]}/${/^ {2}name: (\w+)/m.exec(text)![1]}`);
  expect(slow.sort()).toEqual(['Certificate/tls', 'Deployment/tls', 'Ingress/web']);
});

test('a bundle that a newer rule would order otherwise keeps its waves, and fails only if they would', async () => {
  const header =
    '# Generated by cdk8s-waves. The next synthesis replaces this file.\n# cdk8s-waves: {"format":1,"chart":"old","wave":0}';
  const split = (name: string) => {
    const bodies = [widget(name), ...webhook('guard', 'example.com', ['widgets/*'])];
    const input = `---\n${header}\n${bodies.map((body) => JSON.stringify(at(0, body))).join('\n---\n')}\n`;
    return command(['split', '-', '--out', scratch()], { input });
  };
  // Argo CD applies these by name, so only the first gets in before the webhook.
  expect(await split('a')).toMatchObject({ status: 0, stderr: expect.stringMatching(/warning .* webhook-not-ready/) });
  expect(await split('z')).toMatchObject({ status: 1, stderr: expect.stringMatching(/error .* webhook-not-ready/) });
});

describe('needs that no manifest shows', () => {
  const name = fc.constantFrom('a', 'b', 'c', 'd');
  const anyObjects = fc
    .tuple(name, name, name, fc.nat(15))
    .map(([a, b, release, choice]) =>
      [
        [widgetCrd(), widget(a)],
        [configMap(a)],
        [service(a)],
        [service(a, { type: 'LoadBalancer' })],
        [ingress(a)],
        [issuer(a), certificate(b, a)],
        [deployment(a)],
        [deployment(a, readsConfig(b)), configMap(b)],
        [deployment(a, mountsClaim(a)), claim(a)],
        [deployment(a, mountsSecret(b))],
        [job(a)],
        [object('kafka.strimzi.io/v1beta2', 'Kafka', a)],
        [hook(MIGRATES, job(`before-${a}`))],
        [hook(AFTERWARDS, job(`after-${a}`))],
        [deployment(a, { serviceAccountName: a }), ...account(a, 'example.com', ['widgets'], ['update', 'watch'])],
        [webhookConfiguration(a, 'example.com', ['widgets']), service(a)],
      ][choice].map((body) => of(release, body)),
    );
  const anyNeed = fc.record({ from: fc.nat(), to: fc.nat(), healthy: fc.boolean() });
  type Need = { from: string; to: string; healthy: boolean };

  const isChecked = ({ kind, spec }: any) =>
    /^(Deployment|Job|Ingress|Issuer|Certificate|Kafka|PersistentVolumeClaim)$/.test(kind) ||
    spec?.type === 'LoadBalancer';

  /** What Kubernetes itself demands. */
  function shownNeeds(objects: any[]): Need[] {
    const labels = new Set(objects.map(label));
    return objects.flatMap((body) => {
      const pod = body.spec?.template?.spec;
      const needs: [string, boolean][] = [
        [`Issuer/${body.spec?.issuerRef?.name}`, true],
        [`Certificate/${pod?.volumes?.[0].secret?.secretName}`, true],
        [`PersistentVolumeClaim/${pod?.volumes?.[0].persistentVolumeClaim?.claimName}`, false],
        [`ConfigMap/${pod?.containers[0].envFrom?.[0].configMapRef.name}`, false],
      ];
      return needs.filter(([to]) => labels.has(to)).map(([to, healthy]) => ({ from: label(body), to, healthy }));
    });
  }

  /** Whether everything turns healthy when each step starts only once all before it is. */
  function finishes(steps: string[][], needs: Need[]): boolean {
    const [applied, healthy] = [new Set<string>(), new Set<string>()];
    const isMet = (need: Need) => (need.healthy ? healthy : applied).has(need.to);
    return steps.every((step) => {
      for (const each of step) applied.add(each);
      for (let before = -1; before < healthy.size;) {
        before = healthy.size;
        for (const each of step) if (needs.every((need) => need.from !== each || isMet(need))) healthy.add(each);
      }
      return healthy.size === applied.size;
    });
  }

  test('never hang the waves, between objects that are not gates, if applying everything at once works', () => {
    const counts = { tried: 0, withGates: 0, hangIfEarliest: 0 };
    const installs = fc.array(anyObjects, { minLength: 4, maxLength: 14 });
    fc.assert(
      fc.property(installs, fc.array(anyNeed, { minLength: 1, maxLength: 6 }), (drawn, hidden) => {
        const objects = [...new Map(drawn.flat().map((body) => [label(body), body])).values()];
        const placed = chartOf(objects).plan().objects;
        const gates = new Set(placed.filter(({ gate }) => gate).map(label));
        const targets = objects.map(label).filter((each) => !gates.has(each));
        const needy = objects
          .filter(isChecked)
          .map(label)
          .filter((each) => !gates.has(each));
        fc.pre(needy.length > 0);
        const needs = shownNeeds(objects).concat(
          hidden.map(({ from, to, healthy }) => ({
            from: needy[from % needy.length],
            to: targets[to % targets.length],
            healthy,
          })),
        );
        fc.pre(finishes([objects.map(label)], needs));

        const waves = [...new Set(placed.map(({ wave }) => wave))];
        const steps = waves.map((wave) => placed.filter((each) => each.wave === wave).map(label));
        expect({ steps, needs, finishes: finishes(steps, needs) }).toMatchObject({ finishes: true });

        // The same needs must be able to hang something: here, waves with every Deployment before the slow objects.
        const isLate = (each: string) => steps.at(-1)!.includes(each) && !each.startsWith('Deployment/');
        const all = objects.map(label);
        counts.tried++;
        counts.withGates += Number(gates.size > 0);
        counts.hangIfEarliest += Number(!finishes([all.filter((each) => !isLate(each)), all.filter(isLate)], needs));
      }),
      { seed: 20270110, numRuns: 120 },
    );
    expect(counts.withGates).toBeGreaterThan(counts.tried / 3);
    expect(counts.hangIfEarliest).toBeGreaterThan(counts.tried / 10);
  });
});
