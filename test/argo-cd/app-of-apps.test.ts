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
  Traefik,
  WaveChart,
  WaveEnvironment,
  Waves,
} from 'cdk8s-waves';
import { loadAll } from 'js-yaml';
import { matchesGlob } from '../../src/manifest/glob';
import { failureOf, only, scratch, waveOf } from '../support/charts';
import { add, webhookConfiguration } from '../support/objects';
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

jest.spyOn(console, 'warn').mockImplementation();

function synthesise(app: App) {
  app.synth();
  return read(app.outdir);
}

/** Gives what Argo CD would read in a folder for an Application. */
function read(folder: string) {
  const files = readdirSync(folder).map((name) => ({ name, text: readFileSync(join(folder, name), 'utf8') }));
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

test('an early plan freezes nothing: charts, options and dependencies that come later all count', () => {
  const build = (planEarly: boolean) => {
    const { app, bootstrap, root, chart } = platform();
    const [shop, network] = [chart('shop'), chart('network')];
    if (planEarly) expect([bootstrap.plan(), shop.plan(), app.synthYaml()]).toHaveLength(3);
    shop.addDependency(chart('database'));
    bootstrap.addDependency(network);
    root.configure(shop, { prune: true });
    return app.synthYaml();
  };
  expect(build(true)).toBe(build(false));
  expect(build(true).match(/(?<=^ {2}name: )root-\S+/gm)).toEqual(['root-database', 'root-shop']);
});

test('a child can have its own name, cluster and metadata, laid over the defaults', () => {
  const subscription = { 'notifications.argoproj.io/subscribe.on-sync-failed.slack': 'platform' };
  const { app, root, chart } = platform({
    destinationCluster: 'spoke',
    defaults: { labels: { team: 'platform', tier: 'one' }, annotations: subscription, revisionHistoryLimit: 0 },
  });
  chart('kept');
  root.configure(chart('shop'), {
    name: 'shop',
    projectName: 'retail',
    destinationServer: 'https://shop.example.com',
    destinationNamespace: 'store',
    labels: { team: 'retail' },
    managedNamespaceMetadata: { labels: { 'pod-security.kubernetes.io/enforce': 'restricted' }, annotations: {} },
    revisionHistoryLimit: 3,
    syncOptions: { pruneLast: true },
  });
  const { all } = synthesise(app);
  const [top, kept, shop] = ['root', 'root-kept', 'shop'].map((name) => only(all, 'Application', name));

  expect([top, kept, shop].map(({ spec }) => spec.destination)).toEqual([
    { server: 'https://kubernetes.default.svc', namespace: 'argocd' },
    { name: 'spoke', namespace: 'kept' },
    { server: 'https://shop.example.com', namespace: 'store' },
  ]);
  expect([top, kept, shop].map(({ spec }) => spec.revisionHistoryLimit)).toEqual([undefined, 0, 3]);
  expect(shop.metadata).toMatchObject({ labels: { team: 'retail', tier: 'one' }, annotations: subscription });
  expect(shop.spec.project).toBe('retail');
  expect(shop.spec.syncPolicy.syncOptions).toEqual(['CreateNamespace=true', 'PruneLast=true']);
  expect(shop.spec.syncPolicy.managedNamespaceMetadata).toEqual({
    labels: { 'pod-security.kubernetes.io/enforce': 'restricted' },
  });
});

test('charts for different clusters may hold the same object, and one does not stand in for the CRDs of the other', () => {
  const { app, root, chart } = platform();
  const hub = chart('hub');
  const spoke = chart('spoke', hub);
  for (const each of [hub, spoke]) new Traefik(each, 'traefik');
  root.configure(spoke, { destinationCluster: 'spoke' });
  expect(names(synthesise(app).selectedBy('root-spoke'))).toContain('CustomResourceDefinition/middlewares.traefik.io');
});

describe('environments', () => {
  function twoEnvironments(shared: boolean) {
    const app = new App({ outdir: scratch() });
    const argoCd = shared ? new ArgoCd(new WaveChart(app, 'hub'), 'argo-cd', { install: standIn() }) : undefined;
    for (const name of ['staging', 'production']) {
      const environment = new WaveEnvironment(app, name);
      new ArgoCdAppOfApps(new WaveChart(environment, 'bootstrap'), 'root', { argoCd, repoUrl: GIT, path: 'dist' });
      new ApiObject(new WaveChart(environment, 'shop'), 'settings', {
        apiVersion: 'v1',
        kind: 'ConfigMap',
        metadata: { name: 'shop' },
        data: { name },
      });
    }
    return app;
  }

  test.each(['staging', 'production'])('each have a root that deploys their own folder: %s', (name) => {
    const app = twoEnvironments(false);
    app.synth();
    const { all, selectedBy } = read(join(app.outdir, name));
    expect(names(selectedBy('root'))).toEqual(['Application/root-shop']);
    expect(selectedBy('root-shop')).toMatchObject([{ data: { name } }]);
    expect(all.flatMap(({ spec }) => spec?.source.path ?? [])).toEqual([`dist/${name}`, `dist/${name}`]);
  });

  test('cannot give one Argo CD two roots of one name', () => {
    expect(failureOf(() => twoEnvironments(true).synth())).toContain('gives the same Argo CD a root named root too');
  });
});

test('a plain chart is reported, and still passes on the order of those around it', () => {
  const { app, bootstrap, chart } = platform();
  const [plain, waived] = ['plain', 'waived'].map((name) => new Chart(app, name));
  for (const each of [plain, waived]) new ApiObject(each, 'settings', { apiVersion: 'v1', kind: 'ConfigMap' });
  new Chart(app, 'empty');
  Waves.of(waived).waive('chart-not-deployed', 'the pipeline applies it');
  plain.addDependency(chart('base'));
  chart('shop', plain);

  expect(bootstrap.plan().warnings).toMatchObject([{ id: 'chart-not-deployed', path: 'plain' }]);
  const children = synthesise(app).selectedBy('root');
  expect(waveOf(children, 'Application', 'root-shop')).toBeGreaterThan(waveOf(children, 'Application', 'root-base'));
});

test("a provided kind orders the children, and never takes the provider out of the root's hands", () => {
  const { app, bootstrap, chart } = platform();
  const monitor = { apiVersion: 'monitoring.coreos.com/v1', kind: 'ServiceMonitor' };
  for (const user of [chart('shop'), bootstrap]) new ApiObject(user, 'monitor', monitor);
  Waves.of(addApp(chart('monitoring'), {}, 'prometheus')).provides('monitoring.coreos.com', '*');
  const children = synthesise(app).selectedBy('root');

  expect(names(children)).toEqual(['Application/root-monitoring', 'Application/root-shop']);
  expect(waveOf(children, 'Application', 'root-shop')).toBeGreaterThan(
    waveOf(children, 'Application', 'root-monitoring'),
  );
  expect(app.synthYaml()).toContain('chart monitoring provides the kind ServiceMonitor');
});

test("a new chart renames no other's files, even one that all the others depend on", () => {
  const filesWith = (extra: boolean) => {
    const { app, chart } = platform();
    const database = chart('database', ...(extra ? [chart('storage')] : []));
    chart('shop', database);
    app.synth();
    return readdirSync(app.outdir).filter((name) => !name.includes('bootstrap-root'));
  };
  expect(filesWith(true).filter((name) => !name.startsWith('storage.'))).toEqual(filesWith(false));
});

test('a chart that nears the 10 MB that Argo CD reads is warned of', () => {
  const warningsWith = (count: number) => {
    const large = platform().chart('large');
    for (let index = 0; index < count; index++) {
      new ApiObject(large, `part-${index}`, { apiVersion: 'v1', kind: 'ConfigMap', data: { a: 'a'.repeat(900_000) } });
    }
    return large.plan().warnings.filter(({ id }) => id === 'large-source');
  };
  expect(warningsWith(8)).toEqual([]);
  expect(warningsWith(9)).toMatchObject([{ path: 'large', cause: expect.stringContaining('8.1 MB') }]);
});

describe('a child leaves alone', () => {
  const specOf = (app: App) => only(synthesise(app).all, 'Application', 'root-edge').spec;

  test('any CRD that has the name of one of our compact ones', () => {
    const { app, chart } = platform();
    const edge = chart('edge');
    new Traefik(edge, 'traefik');
    const { kind, apiVersion, spec } = only(edge.toJson(), 'CustomResourceDefinition', 'tlsstores.traefik.io');
    new ApiObject(edge, 'upstream', { apiVersion, kind, metadata: { name: 'tlsstores.traefik.io' }, spec });
    const { ignoreDifferences, syncPolicy } = specOf(app);

    expect(ignoreDifferences.map(({ name }: any) => name)).toContain('middlewares.traefik.io');
    expect(ignoreDifferences.map(({ name }: any) => name)).not.toContain('tlsstores.traefik.io');
    expect(syncPolicy.syncOptions).toContain('RespectIgnoreDifferences=true');
  });

  test('and says so if a sync option undoes that', () => {
    const { app, chart } = platform({ defaults: { syncOptions: { respectIgnoreDifferences: false } } });
    new Traefik(chart('edge'), 'traefik');
    const applications = app.node.findChild('bootstrap-root') as WaveChart;
    expect(applications.plan().warnings.map(({ id }) => id)).toEqual(['compact-crd-overwrites']);
  });

  test('what AKS adds to its webhooks, in the comparison only', () => {
    const { app, chart } = platform();
    add(chart('edge'), webhookConfiguration('hook', 'example.com', ['widgets']));
    const { ignoreDifferences, syncPolicy } = specOf(app);
    expect(JSON.stringify(ignoreDifferences)).toContain('kubernetes.azure.com/managedby');
    expect(syncPolicy.syncOptions).not.toContain('RespectIgnoreDifferences=true');
  });
});
