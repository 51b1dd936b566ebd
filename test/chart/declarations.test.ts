import { App, Chart, Testing } from 'cdk8s';
import { IChartObjects, Strength, WaveChart, Waves } from 'cdk8s-waves';
import { Construct, DependencyGroup } from 'constructs';
import { failureOf } from '../support/charts';
import {
  add,
  annotated,
  at,
  certificate,
  chartOf,
  claim,
  configMap,
  deployment,
  ingress,
  issuer,
  mountsClaim,
  mountsSecret,
  namespace,
  planned,
  readsConfig,
  WAVE,
  widget,
  widgetCrd,
} from '../support/objects';

function group(scope: Construct, id: string, ...bodies: any[]): Construct {
  const construct = new Construct(scope, id);
  bodies.forEach((body) => add(construct, body));
  return construct;
}

describe('pins', () => {
  test("the innermost wins, and a group's Namespace still comes first", () => {
    const chart = chartOf([]);
    const outer = group(chart, 'outer', configMap('a'), at(9, configMap('annotated')), namespace('ns'));
    Waves.of(outer).pin(5);
    Waves.of(group(outer, 'inner', configMap('b'))).pin(7);
    expect(['Namespace/ns', 'ConfigMap/a', 'ConfigMap/b', 'ConfigMap/annotated'].map(planned(chart).wave)).toEqual([
      -100, 5, 7, 9,
    ]);
  });

  test('what a pinned object needs moves before it, no further than it must', () => {
    const plan = planned([
      at(-1, deployment('a', mountsSecret('tls'))),
      certificate('tls', 'self'),
      issuer('self'),
      configMap('unrelated'),
    ]);
    expect(['Issuer/self', 'Certificate/tls', 'Deployment/a', 'ConfigMap/unrelated'].map(plan.wave)).toEqual([
      -3, -2, -1, 0,
    ]);
  });

  test('pins that cannot hold are an error with a reason for each link', () => {
    const chart = chartOf([
      at(2, deployment('a', mountsSecret('tls'))),
      certificate('tls', 'self'),
      at(1, issuer('self')),
    ]);
    expect(
      failureOf(() => chart.plan())
        .split('\n')
        .slice(1)
        .map((line) => line.trim()),
    ).toEqual([
      '[test/Deployment-a] pin-too-early: pinned to wave 2, but it needs Issuer/ns/self first, which is pinned to wave 1:',
      'Deployment/ns/a waits for Certificate/ns/tls: that makes Secret tls, which its pods read',
      'Certificate/ns/tls waits for Issuer/ns/self: that signs it',
      'fix: remove either pin, or move this one to wave 3 or later',
    ]);
  });
});

describe('dependencies', () => {
  test('a group waits for a whole group, but its Namespace does not', () => {
    const chart = chartOf([]);
    const [first, second] = [
      group(chart, 'first', issuer('self'), certificate('a', 'self')),
      group(chart, 'second', configMap('a'), configMap('b'), namespace('x')),
    ];
    second.node.addDependency(new DependencyGroup(first));
    const plan = planned(chart);
    expect(['Namespace/x', 'Certificate/a', 'ConfigMap/a', 'ConfigMap/b'].map(plan.wave)).toEqual([-100, 1, 2, 2]);
    expect(plan.reason('ConfigMap/a')).toBe('waits for Certificate/ns/a: test/second depends on test/first');
  });

  test('waitFor takes a reason and a strength', () => {
    const chart = chartOf([]);
    const [a, b, z] = [configMap('a'), configMap('b'), at(3, configMap('z'))].map((body) => add(chart, body));
    Waves.of(a).waitFor(z, { strength: Strength.PRESENT });
    Waves.of(b).waitFor(z, { reason: 'it is read\nat start-up' });
    const plan = planned(chart);
    expect(plan.labels).toEqual(['ConfigMap/z', 'ConfigMap/a', 'ConfigMap/b']);
    expect([plan.wave('ConfigMap/a'), plan.reason('ConfigMap/b')]).toEqual([
      3,
      'waits for ConfigMap/ns/z: it is read at start-up',
    ]);
  });

  test.each(['an object', 'a group'])('a pod that depends on its claim, as %s, shares its wave', (how) => {
    const chart = chartOf([]);
    const needed =
      how === 'a group' ? group(chart, 'storage', claim('data'), configMap('a')) : add(chart, claim('data'));
    add(chart, deployment('a', mountsClaim('data'))).addDependency(needed);
    const plan = planned(chart);
    expect(plan.wave('PersistentVolumeClaim/data')).toBe(plan.wave('Deployment/a'));
    expect(plan.warnings).toEqual([]);
  });

  test('an object that depends on itself or on its own group is not lost', () => {
    const chart = chartOf([]);
    const both = group(chart, 'both', configMap('b'));
    add(both, configMap('a')).addDependency(both);
    const alone = add(chart, configMap('c'));
    alone.addDependency(alone);
    expect(planned(chart).labels).toEqual(['ConfigMap/b', 'ConfigMap/c', 'ConfigMap/a']);
  });

  test('a group with no objects passes the order on', () => {
    const chart = chartOf([]);
    const milestone = group(chart, 'milestone');
    milestone.node.addDependency(add(chart, configMap('first')));
    add(chart, configMap('a')).addDependency(milestone);
    expect(planned(chart).inSequence('ConfigMap/first', 'ConfigMap/a')).toBe(true);
  });

  test('a chain of 200 groups, which cdk8s cannot order, takes 200 waves, and the last wave moves past it', () => {
    const chart = chartOf([ingress('a')]);
    const groups = Array.from({ length: 200 }, (_, n) =>
      group(chart, `g${n}`, ...[0, 1, 2, 3].map((m) => configMap(`c${n}-${m}`))),
    );
    groups.slice(1).forEach((later, n) => later.node.addDependency(groups[n]));
    const plan = planned(chart);
    expect([plan.wave('ConfigMap/c199-3'), plan.wave('Ingress/a')]).toEqual([199, 200]);
  });

  test('a cycle is printed as a chain that blames no bystander', () => {
    const chart = chartOf([configMap('bystander')]);
    const settings = add(chart, configMap('settings'));
    settings.addDependency(add(chart, deployment('a', readsConfig('settings'))));
    const message = failureOf(() => chart.plan());
    expect(message).toContain('cycle: these wait for each other');
    expect(message).toContain('Deployment/ns/a cannot come before ConfigMap/ns/settings: its pods read that ConfigMap');
    expect(message).toContain(
      'ConfigMap/ns/settings waits for Deployment/ns/a: test/ConfigMap-settings depends on test/Deployment-a',
    );
    expect(message).not.toContain('bystander');
  });
});

test('a provided kind waits for the workloads of the construct that provides it', () => {
  const chart = chartOf([widget('a')]);
  Waves.of(group(chart, 'operator', deployment('op'), configMap('op'))).provides('example.com', 'Widget');
  const plan = planned(chart);
  expect(plan.reason('Widget/a')).toBe('waits for Deployment/ns/op: that provides the kind Widget');
  expect(plan.manifest('Deployment/op').metadata.annotations['cdk8s-waves/provides']).toBe('example.com/Widget');
});

describe('a rule of your own', () => {
  const widgetsAfter = (before: (objects: IChartObjects) => string, preferred = false) => ({
    edges: (objects: IChartObjects) =>
      objects
        .ofKind('example.com', 'Widget')
        .map(({ key }) => ({ before: before(objects), after: key, reason: 'it is my rule', preferred })),
  });
  const database = (objects: IChartObjects) => objects.find('apps', 'Deployment', 'ns', 'db')!.key;

  test('orders like a built-in one', () => {
    const chart = chartOf([widget('a'), deployment('db')]);
    chart.addRule(widgetsAfter(database));
    expect(planned(chart).reason('Widget/a')).toBe('waits for Deployment/ns/db: it is my rule');
  });

  test('gives way to pins, with a warning, if it is only a preference', () => {
    const chart = chartOf([at(0, widget('a')), at(1, deployment('db'))]);
    chart.addRule(widgetsAfter(database, true));
    expect(planned(chart).warnings).toEqual(['preference-dropped']);
  });

  test('is told when it names no object', () => {
    const chart = chartOf([widget('a')]);
    chart.addRule(widgetsAfter(() => 'db'));
    expect(failureOf(() => chart.plan())).toContain('[test] invalid-edge: a rule returned an edge for "db"');
  });
});

test('a waiver covers its construct alone, and is written into the bundle', () => {
  const chart = chartOf([at(1, configMap('later')), at(0, ingress('b'))]);
  Waves.of(group(chart, 'accepted', at(0, ingress('a')))).waive('slow-object-gates', 'the controller is managed');
  expect(chart.plan().warnings.map(({ path }) => path)).toEqual(['test/Ingress-b']);
  expect(planned(chart).manifest('Ingress/a').metadata.annotations['waive.cdk8s-waves/slow-object-gates']).toBe(
    'the controller is managed',
  );
});

test('every problem is reported at once, each with path, cause and fix, and none can be waived', () => {
  const chart = chartOf([
    configMap('twice'),
    annotated(configMap('odd'), { [WAVE]: '1.5' }),
    configMap('Upper'),
    at(1, issuer('self')),
    at(1, certificate('a', 'self')),
  ]);
  const [a, b] = [group(chart, 'a', configMap('twice'), configMap('x')), group(chart, 'b', configMap('y'))];
  Waves.of(a).waitFor(b).pin(0.5).waive('cycle', '');
  Waves.of(b).waitFor(a).provides('example.com/v1', 'Widget');
  for (const id of ['cycle', 'duplicate-object', 'malformed-wave', 'pin-too-early'])
    Waves.of(chart).waive(id, 'please');
  const problems = failureOf(() => Testing.synth(chart))
    .split(/\n {2}(?=\[)/)
    .slice(1);
  expect(problems.map((problem) => /^\[test\/[^\]]+\] ([a-z-]+): [^]+fix: \S/.exec(problem)?.[1]).sort()).toEqual([
    'cycle',
    'duplicate-object',
    'invalid-name',
    'invalid-name',
    'malformed-wave',
    'malformed-wave',
    'pin-too-early',
    'waiver-without-reason',
  ]);
});

describe('several charts', () => {
  test('that repeat a name are taken to be for different clusters', () => {
    const app = new App();
    const charts = ['staging', 'production'].map((id) => new WaveChart(app, id));
    add(charts[0], issuer('self'));
    charts.forEach((chart) => add(chart, certificate('a', 'self')));
    expect(charts.map((chart) => planned(chart).labels.length)).toEqual([2, 1]);
    expect(planned(charts[1]).reason('Certificate/a')).not.toContain('Issuer');
  });

  test("one that depends on another sees its objects, even a plain chart's", () => {
    const app = new App();
    const base = new Chart(app, 'base');
    add(base, widgetCrd({ scope: 'Cluster' }));
    const chart = chartOf([{ ...widget('a'), metadata: { name: 'a' } }], { namespace: 'shop' }, app);
    chart.addDependency(base);
    expect(Testing.synth(chart)[0].metadata).toEqual({
      name: 'a',
      annotations: { [WAVE]: '1', 'argocd.argoproj.io/sync-options': expect.stringContaining('SkipDryRun') },
    });
  });

  test('an object that an earlier chart needs comes in time for it', () => {
    const app = new App();
    const base = new WaveChart(app, 'base');
    add(base, deployment('a', readsConfig('settings')));
    const chart = chartOf([configMap('settings')], {}, app);
    chart.addDependency(base);
    expect(planned(chart).warnings).toEqual([]);
    expect(planned(chart).wave('ConfigMap/settings')).toBeLessThanOrEqual(planned(base).wave('Deployment/a'));
  });

  test('so do the Namespace and the CRD that a nested chart needs of its parent', () => {
    const parent = chartOf([namespace('ns'), widgetCrd()]);
    const nested = new WaveChart(parent, 'nested');
    add(nested, widget('a'));
    const { labels, wave } = planned(parent);
    expect(Math.max(...labels.map(wave))).toBeLessThan(planned(nested).wave('Widget/a'));
    nested.addDependency(parent);
    expect(failureOf(() => parent.plan())).toContain('make the two siblings');
  });

  test('follow a dependency between constructs that hold charts', () => {
    const app = new App();
    const [apps, base] = ['apps', 'base'].map((id) => new Construct(app, id));
    [apps, base].forEach((scope) => add(new WaveChart(scope, 'chart'), configMap(scope.node.id)));
    Waves.of(apps).waitFor(base);
    expect(app.synthYaml().match(/(?<=name: ).*/g)).toEqual(['base', 'apps']);
  });

  test('may not wait for each other, or share a bundle name', () => {
    const app = new App();
    const [a, b] = [new WaveChart(app, 'Shop'), new WaveChart(app, 'shop')];
    add(a, configMap('a')).addDependency(add(b, configMap('b')));
    b.addDependency(a);
    expect(failureOf(() => a.plan())).toMatch(
      /cycle: charts wait for each other: shop depends on Shop depends on shop[^]*duplicate-chart/i,
    );
  });
});
