import { App, Chart, Testing } from 'cdk8s';
import * as kplus from 'cdk8s-plus-28';
import { WaveChart, WaveEnvironment, Waves } from 'cdk8s-waves';
import { Construct } from 'constructs';
import { contentsOf, failureOf, only, scratch } from '../support/charts';
import {
  add,
  chartOf,
  configMap,
  deployment,
  mountsSecret,
  planned,
  readsConfig,
  secret,
  widget,
} from '../support/objects';

function chartIn(scope: Construct, name: string, ...dependencies: Chart[]): WaveChart {
  const chart = new WaveChart(scope, name);
  chart.addDependency(...dependencies);
  add(chart, configMap(name));
  return chart;
}

function filesOf(build: (app: App) => unknown, outdir = scratch()): Record<string, string> {
  const app = new App({ outdir });
  build(app);
  app.synth();
  return contentsOf(outdir);
}

const headersOf = (files: Record<string, string>) =>
  Object.values(files).map((text) => JSON.parse(/^# cdk8s-waves: (.*)/m.exec(text)![1]));

test("objects are serialised in one pass, without cdk8s's resolvers, unless the app has a resolver of its own", () => {
  const resolverCalls = (resolvers: any[]) => {
    const app = new App({ outdir: scratch(), resolvers });
    const chart = new WaveChart(app, 'test');
    add(chart, deployment('raw'));
    new kplus.Deployment(chart, 'generated', { containers: [{ image: 'shop' }] });
    const resolve = jest.spyOn(app.resolvers.at(-1)!, 'resolve');
    app.synth();
    return resolve.mock.calls.length;
  };
  // A few calls are cdk8s-plus's own, for the metadata of its pods.
  expect(resolverCalls([]) * 10).toBeLessThan(resolverCalls([{ resolve: () => undefined }]));
});

test('a waiver of an id that no finding has is reported, also outside any chart', () => {
  const chart = chartOf([configMap('a')]);
  Waves.of(chart).waive('unknown-prop', 'it is known').waive('removed-apis', 'the cluster is old');
  Waves.of(chart.node.root).waive('whatever', 'no reason');
  expect(chart.plan().warnings).toMatchObject([
    { id: 'unknown-waiver', path: 'test', fix: 'write removed-api' },
    { id: 'unknown-waiver', cause: expect.stringContaining('"whatever"') },
  ]);
});

test("a validation of the user's is reported as it is, even if it reads like one of ours", () => {
  const chart = chartOf([{ ...configMap('a'), metadata: { name: 'Not_A_Name' } }]);
  chart.node.addValidation({ validate: () => ['invalid-name: mine'] });
  const message = failureOf(() => chart.plan());
  expect(message).toContain('[test] invalid-name: mine');
  expect(message).toContain('Not_A_Name');
});

describe('file names', () => {
  const platform = (app: App) => {
    const base = chartIn(app, 'zz-base');
    return { base, shop: chartIn(app, 'shop', base), loner: chartIn(app, 'loner') };
  };

  test('stay when charts are added before, beside and after the others, and still sort into apply order', () => {
    const before = filesOf(platform);
    const after = filesOf((app) => {
      chartIn(app, 'first');
      const { base, shop } = platform(app);
      chartIn(app, 'a-report', shop, chartIn(app, 'blog', base));
    });
    expect(Object.keys(after)).toEqual(expect.arrayContaining(Object.keys(before)));
    const order = headersOf(after).map(({ chart }) => chart);
    for (const { chart, after: earlier = [] } of headersOf(after)) {
      for (const other of earlier) expect(order.lastIndexOf(other)).toBeLessThan(order.indexOf(chart));
    }
  });

  test('of a plain chart leave no copy behind when its index changes', () => {
    const outdir = scratch();
    const build = (depends: boolean) => (app: App) => {
      const [{ shop }, plain] = [platform(app), new Chart(app, 'plain')];
      add(plain, configMap('plain'));
      if (depends) plain.addDependency(shop);
    };
    filesOf(build(false), outdir);
    expect(Object.keys(filesOf(build(true), outdir)).filter((name) => name.includes('plain'))).toEqual([
      '0002-plain.k8s.yaml',
    ]);
  });
});

describe('a kind that one chart provides', () => {
  const orderOf = (build: (app: App) => unknown) => [...new Set(headersOf(filesOf(build)).map(({ chart }) => chart))];
  const provider = (scope: Construct, name: string) => {
    const chart = chartIn(scope, name);
    Waves.of(chart).provides('example.com', '*');
    return chart;
  };
  const user = (scope: Construct) => add(chartIn(scope, 'user'), widget('a')).chart;

  test('puts it before the charts that use it', () => {
    expect(orderOf((app) => [user(app), provider(app, 'z-operator')])).toEqual(['z-operator', 'user']);
  });

  test('gives way to a declared dependency in the other direction', () => {
    expect(orderOf((app) => provider(app, 'operator').addDependency(user(app)))).toEqual(['user', 'operator']);
  });

  test('puts each chart that may be meant first, but none of another environment', () => {
    expect(orderOf((app) => [user(app), provider(app, 'x'), provider(app, 'y')])).toEqual(['x', 'y', 'user']);
    const app = new App();
    const [staging, production] = ['staging', 'production'].map((name) => new WaveEnvironment(app, name));
    provider(staging, 'op');
    const waves = [staging, production].map((each) => planned(user(each) as WaveChart).wave('Widget/a'));
    expect(waves).toEqual([1, 0]);
  });
});

describe('an environment', () => {
  const twoOf = (charts: string[]) => (app: App) => {
    for (const name of ['staging', 'production']) {
      const environment = new WaveEnvironment(app, name, { cluster: `${name}-eu` });
      for (const chart of charts) chartIn(environment, chart);
    }
    add(new WaveChart(app, 'shared', { cluster: 'https://hub.example.com:6443' }), configMap('a'));
  };

  test('has its own folder, and gives its cluster to the headers of its charts', () => {
    const files = filesOf(twoOf(['shop']));
    expect(Object.keys(files).map((name) => name.split('.')[0])).toEqual([
      'production/production-shop',
      'shared',
      'staging/staging-shop',
    ]);
    expect(headersOf(files).map(({ cluster }) => cluster)).toEqual([
      'production-eu',
      'https://hub.example.com:6443',
      'staging-eu',
    ]);
  });

  test('loses the files of a chart that is gone', () => {
    const outdir = scratch();
    filesOf(twoOf(['shop', 'blog']), outdir);
    expect(filesOf(twoOf(['shop']), outdir)).toEqual(filesOf(twoOf(['shop'])));
  });

  test.each<[string, (app: App) => unknown]>([
    ['invalid-name: the folder would be named "../up"', (app) => new WaveEnvironment(app, 'a', { folder: '../up' })],
    ['invalid-environment: its folder would be a', (app) => ['a', 'A'].map((id) => new WaveEnvironment(app, id))],
    ['invalid-environment: an environment cannot be', (app) => new WaveEnvironment(new WaveEnvironment(app, 'a'), 'b')],
    ['invalid-name: cluster names no cluster', (app) => new WaveChart(app, 'a', { cluster: '' })],
    ['invalid-name: cluster names no cluster', (app) => new WaveChart(app, 'a', { cluster: 'https://me:pw@hub' })],
  ])('or chart is refused with %s', (expected, build) => {
    expect(failureOf(() => filesOf((app) => [chartIn(app, 'other'), build(app)]))).toContain(expected);
  });
});

describe('restartOnConfigChange', () => {
  const settings = (value: string) => ({ ...configMap('settings'), data: { value } });
  const password = (value: string) => ({ ...secret('login'), stringData: { password: value } });
  const checksumOf = (objects: any[], salt?: string, name = 'web') => {
    const chart = chartOf(objects);
    Waves.of(chart).restartOnConfigChange({ salt });
    const { template } = only(Testing.synth(chart), 'Deployment', name).spec;
    return template.metadata.annotations?.['cdk8s-waves/config-checksum'];
  };

  test('changes the pod template with what its pods read, and with nothing else', () => {
    const web = deployment('web', readsConfig('settings'));
    const checksum = checksumOf([web, settings('a')]);
    expect(checksum).toMatch(/^[0-9a-f]{16}$/);
    expect(checksumOf([web, settings('b')])).not.toBe(checksum);
    const relabelled = { ...settings('a'), metadata: { ...settings('a').metadata, labels: { a: 'b' } } };
    expect(checksumOf([relabelled, configMap('unused'), web])).toBe(checksum);
    expect(checksumOf([web])).toBeUndefined();
    expect(web.spec.template.metadata.annotations).toBeUndefined();
  });

  test('takes a Secret by its content however it is spelt, and mixes the salt in', () => {
    const web = deployment('web', mountsSecret('login'));
    const checksum = checksumOf([web, password('a')], 'salt');
    expect(checksumOf([web, { ...secret('login'), data: { password: 'YQ==' } }], 'salt')).toBe(checksum);
    expect(checksumOf([web, password('b')], 'salt')).not.toBe(checksum);
    expect(checksumOf([web, password('a')], 'pepper')).not.toBe(checksum);
  });

  test.each([undefined, '', ' '])('with the salt %j, tells nothing of a Secret, and says so', (salt) => {
    const web = deployment('web', { ...readsConfig('settings'), ...mountsSecret('login') });
    const chart = chartOf([web, settings('a'), password('a')]);
    Waves.of(chart).restartOnConfigChange({ salt });
    const checksums = ['a', 'b'].map((value) => checksumOf([web, settings('a'), password(value)], salt));

    expect(checksums).toEqual(Array(2).fill(checksumOf([web, settings('a')], 'salt')));
    expect(checksums[0]).toBeDefined();
    expect(chart.plan().warnings).toMatchObject([{ id: 'unsalted-secret', cause: expect.stringContaining('login') }]);
    Waves.of(chart).waive('unsalted-secret', 'the Secret never changes');
    expect(chart.plan().warnings).toEqual([]);
  });

  test('reaches only the workloads that ask, and sees the other charts of their cluster', () => {
    const templatesWith = (value: string) => {
      const app = new App();
      const [base, shop] = [new WaveChart(app, 'base'), new WaveChart(app, 'shop')];
      add(base, settings(value));
      Waves.of(add(shop, deployment('asks', readsConfig('settings')))).restartOnConfigChange();
      add(shop, deployment('other', readsConfig('settings')));
      return ['asks', 'other'].map((name) => only(shop.toJson(), 'Deployment', name).spec.template);
    };
    const [before, after] = [templatesWith('a'), templatesWith('b')];
    expect(after[0]).not.toEqual(before[0]);
    expect(after[1]).toEqual(before[1]);
  });
});

test('facts about an operator, given to one chart, order the objects of every chart', () => {
  const app = new App();
  const [base, shop] = [new WaveChart(app, 'base'), new WaveChart(app, 'shop')];
  add(shop, widget('a'));
  add(shop, deployment('web', mountsSecret('login')));
  const order = () => shop.plan().objects.map(({ kind }) => kind);
  Waves.of(shop.node.findChild('Widget-a')).pin(200);
  expect(order()).toEqual(['Deployment', 'Widget']);
  base.addFacts({
    kinds: [{ kind: 'example.com/Widget', makes: [{ kind: 'Secret', name: 'login' }] }],
  });
  expect(order()).toEqual(['Widget', 'Deployment']);

  base.addFacts({ kinds: [{ kind: 'Widget' }] });
  expect(failureOf(() => base.plan())).toContain('[base] invalid-facts');
});

test("a user's text in a warning or an error steers neither the terminal nor the CI runner", () => {
  const odd = '\u001b[2J##[error]';
  const chart = chartOf([configMap('a')]);
  Waves.of(new Construct(chart, odd)).waive('no-such-id', 'a reason');
  chart.toJson();
  add(chart, configMap(odd));
  const printed = [...jest.mocked(console.warn).mock.calls.flat(), failureOf(() => chart.plan())];
  expect(printed).toHaveLength(2);
  for (const text of printed) expect(text).toContain('\\u001b[2J\\u0023#[error]');
});

test('each member of a group stores its own edges, though most are the same', () => {
  const files = filesOf((app) => {
    const chart = new WaveChart(app, 'shop');
    const [first, second] = ['first', 'second'].map((id) => new Construct(chart, id));
    const [base] = ['x', 'y'].map((name) => add(first, configMap(name)));
    const [, odd] = ['a', 'b', 'c'].map((name) => add(second, configMap(name)));
    second.node.addDependency(first);
    odd.addDependency(add(chart, secret('login')));
    base.addDependency(add(chart, secret('seed')));
  });
  const stored = Object.values(files)
    .join('')
    .matchAll(/order: (.*)\n[^]*?name: "?(\w+)/g);
  const needs = [...stored].map(([, json, name]) => [
    name,
    JSON.parse(json).edges.flatMap((edge: any) => edge.before ?? []),
  ]);
  expect(Object.fromEntries(needs)).toEqual({
    x: ['/Secret/ns/seed'],
    y: [],
    a: ['@end of shop/first', '@ready for shop/second'],
    b: ['/Secret/ns/login', '@ready for shop/second'],
    c: ['@ready for shop/second'],
  });
});
