import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ApiObject, App, AppProps, Chart, YamlOutputType } from 'cdk8s';
import {
  ArgoCd,
  ArgoCdAppOfApps,
  ArgoCdAppOfAppsProps,
  ArgoCdInstall,
  ArgoCdProject,
  ArgoCdRepository,
  ConfigurableIngress,
  WaveChart,
} from 'cdk8s-waves';
import { loadAll } from 'js-yaml';
import { matchesGlob } from '../../src/argo-cd/glob';
import { failureOf, only, scratch, waveOf } from '../support/charts';
import { addApp, GIT, standIn } from './support';

function platform(props: Partial<ArgoCdAppOfAppsProps> = {}, appProps: AppProps = {}, install = standIn()) {
  const app = new App({ outdir: scratch(), ...appProps });
  const bootstrap = new WaveChart(app, 'bootstrap');
  const argoCd = new ArgoCd(bootstrap, 'argo-cd', { install });
  const root = new ArgoCdAppOfApps(bootstrap, 'root', {
    argoCd,
    repoUrl: GIT,
    revision: 'main',
    path: 'dist',
    ...props,
  });
  const chart = (name: string, ...dependencies: Chart[]) => {
    const added = new WaveChart(app, name, { namespace: name });
    added.addDependency(...dependencies);
    new ApiObject(added, 'settings', { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name } });
    return added;
  };
  return { app, bootstrap, argoCd, root, chart };
}

/** Synthesises, and gives what Argo CD would read for an Application. */
function synthesise(app: App) {
  app.synth();
  const files = readdirSync(app.outdir).map((name) => ({ name, text: readFileSync(join(app.outdir, name), 'utf8') }));
  const objectsIn = (some: typeof files) => some.flatMap(({ text }) => loadAll(text)).filter(Boolean) as any[];
  const selectedBy = (name: string) =>
    objectsIn(
      files.filter((file) =>
        matchesGlob(only(objectsIn(files), 'Application', name).spec.source.directory.include, file.name),
      ),
    );
  return {
    all: objectsIn(files),
    applied: objectsIn(files.filter(({ text }) => !text.includes('"argoCd":true'))),
    selectedBy,
  };
}

const names = (objects: any[]) => objects.map(({ kind, metadata }) => `${kind}/${metadata.name}`).sort();

test('every object belongs to apply or to exactly one Application, whatever the charts are called', () => {
  const { app, chart } = platform();
  const charts = ['shop', 'shop-2', 'my-shop', 'wave-0', 'root'];
  for (const name of charts) chart(name);
  const { all, applied, selectedBy } = synthesise(app);

  expect(names(applied.filter(({ kind }) => kind === 'Application'))).toEqual(['Application/root']);
  expect(names(selectedBy('root'))).toEqual(charts.map((name) => `Application/root-${name}`).sort());
  for (const name of charts) expect(names(selectedBy(`root-${name}`))).toEqual([`ConfigMap/${name}`]);
  expect(all).toHaveLength(applied.length + 2 * charts.length);
});

test("children follow the charts' dependencies, and each is waited for as little as is safe", () => {
  const { app, chart } = platform();
  const [edge, database] = [chart('edge'), chart('database')];
  new ConfigurableIngress(edge, 'web', { host: 'example.com', serviceName: 'web', servicePort: 80 });
  chart('loner');
  chart('blog', edge);
  chart('report', chart('shop', edge, database));
  const children = synthesise(app).selectedBy('root');

  const placeOf = (name: string) => [
    waveOf(children, 'Application', `root-${name}`),
    only(children, 'Application', `root-${name}`).metadata.annotations['cdk8s-waves/awaited'],
  ];
  expect(['edge', 'database', 'loner', 'blog', 'shop', 'report'].map(placeOf)).toEqual([
    [0, 'all-but-last-wave'],
    [0, 'everything'],
    [0, 'nothing'],
    [1, 'nothing'],
    [1, 'everything'],
    [2, 'everything'],
  ]);
});

test('nothing but Applications is deleted unless a chart asks for it', () => {
  const { app, root, chart } = platform({ defaults: { selfHeal: true, syncOptions: { serverSideApply: true } } });
  chart('kept');
  root.configure(chart('preview'), {
    prune: true,
    cascadeDelete: true,
    selfHeal: undefined,
    syncOptions: { pruneLast: true },
  });
  const { all } = synthesise(app);
  const [top, kept, preview] = ['root', 'root-kept', 'root-preview'].map((name) => only(all, 'Application', name));

  expect([top, kept, preview].map(({ metadata }) => metadata.finalizers?.length)).toEqual([undefined, undefined, 1]);
  expect([top, kept, preview].map(({ spec }) => spec.syncPolicy.automated)).toEqual([
    { prune: true },
    { selfHeal: true },
    { prune: true, selfHeal: true },
  ]);
  expect(preview.spec.syncPolicy.syncOptions).toEqual([
    'CreateNamespace=true',
    'ServerSideApply=true',
    'PruneLast=true',
  ]);
  expect(kept.spec).toMatchObject({
    source: { targetRevision: 'main', path: 'dist' },
    destination: { namespace: 'kept' },
    syncPolicy: { retry: { limit: -1, refresh: true } },
  });
});

test("what the root's chart depends on stays with apply", () => {
  const { app, bootstrap, chart } = platform();
  bootstrap.addDependency(chart('network'));
  chart('shop');
  const { applied, selectedBy } = synthesise(app);

  expect(names(applied)).toContain('ConfigMap/network');
  expect(names(selectedBy('root'))).toEqual(['Application/root-shop']);
});

test('two environments each have their own root, and may repeat names', () => {
  const app = new App({ outdir: scratch() });
  for (const name of ['staging', 'production']) {
    const shop = new WaveChart(app, `${name}-shop`);
    new ApiObject(shop, 'settings', { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'shop' } });
    new ArgoCdAppOfApps(new WaveChart(app, name), 'root', { name, repoUrl: GIT, path: 'dist', charts: [shop] });
  }
  expect(names(synthesise(app).selectedBy('staging'))).toEqual(['Application/staging-staging-shop']);
});

describe('a chart with a project of its own', () => {
  function withProject() {
    const built = platform();
    const project = new ArgoCdProject(built.chart('projects'), 'retail', {
      argoCd: built.argoCd,
      sourceRepos: [GIT],
      destinations: [{ namespace: 'shop' }],
    });
    const shop = built.chart('shop');
    built.root.configure(shop, { project });
    return { ...built, shop };
  }

  test('comes after the chart that holds the project', () => {
    const children = synthesise(withProject().app).selectedBy('root');
    expect(only(children, 'Application', 'root-shop').spec.project).toBe('retail');
    expect(waveOf(children, 'Application', 'root-shop')).toBeGreaterThan(
      waveOf(children, 'Application', 'root-projects'),
    );
  });

  test('is refused the kinds and namespaces that the project forbids', () => {
    const { app, shop } = withProject();
    new ApiObject(shop, 'role', {
      apiVersion: 'rbac.authorization.k8s.io/v1',
      kind: 'ClusterRole',
      metadata: { name: 'wide' },
    });
    new ApiObject(shop, 'stray', {
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata: { name: 'stray', namespace: 'kube-system' },
    });
    const message = failureOf(() => app.synth());
    expect(message).toContain(
      '[shop] forbidden-by-project: project retail does not permit the kind of ClusterRole/wide',
    );
    expect(message).toContain('does not permit the namespace of ConfigMap/kube-system/stray');
  });
});

test('an Argo CD that may lack the health check is warned of only when order matters', () => {
  const warningsOf = (install: ArgoCdInstall, ordered: boolean) => {
    const { bootstrap, chart } = platform({}, {}, install);
    const base = chart('base');
    chart('shop', ...(ordered ? [base] : []));
    return bootstrap.plan().warnings.map(({ id }) => id);
  };
  expect(warningsOf(ArgoCdInstall.existing(), true)).toEqual(['unordered-children']);
  expect(warningsOf(ArgoCdInstall.existing(), false)).toEqual([]);
  expect(warningsOf(standIn(), true)).toEqual([]);
});

type Built = ReturnType<typeof platform>;

test.each<[string, (built: Built) => unknown]>([
  [
    'credentials-behind-root',
    ({ chart }) =>
      new ArgoCdRepository(chart('git'), 'git', {
        repoUrl: 'https://git.example.com/team',
        matchPrefix: true,
        secretName: 'git',
      }),
  ],
  [
    'shared-object: ConfigMap/a/a is in both',
    ({ chart }) => {
      chart('a');
      new ApiObject(chart('b'), 'other', {
        apiVersion: 'v1',
        kind: 'ConfigMap',
        metadata: { name: 'a', namespace: 'a' },
      });
    },
  ],
  ['shared-object: Application/argocd/root is in both', ({ chart }) => addApp(chart('a'), {}, 'root')],
  ['is configured, but is no child', ({ root, bootstrap }) => root.configure(bootstrap, { prune: true })],
  [
    'must be installed before the root can start',
    ({ bootstrap }) => new ArgoCdAppOfApps(bootstrap, 'other', { repoUrl: GIT, path: '.', charts: [bootstrap] }),
  ],
  [
    'also belongs to bootstrap/other',
    ({ bootstrap, chart }) =>
      new ArgoCdAppOfApps(bootstrap, 'other', { repoUrl: GIT, path: '.', charts: [chart('a')] }),
  ],
  [
    'the project that its Application needs first',
    ({ root, chart }) => {
      const shop = chart('shop');
      root.configure(shop, {
        project: new ArgoCdProject(shop, 'retail', { sourceRepos: ['*'], destinations: [{ namespace: '*' }] }),
      });
    },
  ],
  [
    'could delete the credentials',
    ({ root, chart }) => {
      const shop = chart('shop');
      new ArgoCdRepository(shop, 'charts', { repoUrl: 'oci://ghcr.io/team', secretName: 'charts' });
      root.configure(shop, { syncOptions: { replace: true } });
    },
  ],
  [
    'cycle',
    ({ chart }) => {
      const first = chart('a');
      first.addDependency(chart('b', first));
    },
  ],
])('synthesis stops with %s', (expected, add) => {
  const built = platform();
  add(built);
  expect(failureOf(() => built.app.synth())).toContain(expected);
});

test.each([{ yamlOutputType: YamlOutputType.FILE_PER_APP }, { outputFileExtension: '.txt' }])(
  'the layout %j is refused',
  (appProps) => {
    expect(failureOf(() => platform({}, appProps).app.synth())).toContain('unreadable-bundles');
  },
);

test('a bad path is reported once, not once per chart', () => {
  const { app, chart } = platform({ path: '/dist' });
  chart('shop');
  expect(failureOf(() => app.synth()).match(/invalid-path/g)).toHaveLength(1);
});
