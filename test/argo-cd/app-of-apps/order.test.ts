import { ApiObject, Chart } from 'cdk8s';
import { ArgoCd, ArgoCdInstall, ConfigurableIngress, Waves } from 'cdk8s-waves';
import { only, waveOf } from '../../support/charts';
import { add, configMap, deployment, readsConfig, widget, widgetCrd } from '../../support/objects';
import { addApp, fixtureInstall } from '../support';
import { names, platform, synthesise } from './platform';

jest.spyOn(console, 'warn').mockImplementation();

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

test('an Argo CD that may lack the health check is warned of only when order matters', () => {
  const warningsOf = (install: ArgoCdInstall, ordered: boolean) => {
    const { bootstrap, chart } = platform({}, {}, install);
    const base = chart('base');
    chart('shop', ...(ordered ? [base] : []));
    return bootstrap.plan().warnings.map(({ id }) => id);
  };
  expect(warningsOf(ArgoCdInstall.existing(), true)).toEqual(['unordered-children']);
  expect(warningsOf(ArgoCdInstall.existing(), false)).toEqual([]);
  expect(warningsOf(fixtureInstall(), true)).toEqual([]);
});

test('the health check counts wherever the app sets it, if it is ours', () => {
  const warningsOf = (script: string) => {
    const { bootstrap, chart } = platform({}, {}, ArgoCdInstall.existing());
    const data = { 'resource.customizations.health.argoproj.io_Application': script };
    add(bootstrap, { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'argocd-cm', namespace: 'argocd' }, data });
    chart('shop', chart('base'));
    return bootstrap.plan().warnings.map(({ id }) => id);
  };
  expect(warningsOf(ArgoCd.APPLICATION_HEALTH_CHECK)).toEqual([]);
  expect(warningsOf('return obj.status.health')).toEqual(['unordered-children']);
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
  expect(app.synthYaml()).toMatch(/root-monitoring[^\n]*provides the kind ServiceMonitor/);
});

describe('a child that needs one in a later wave, through a third', () => {
  const inDefault = (body: any) => ({ ...body, metadata: { ...body.metadata, namespace: 'default' } });

  test('is reported if the root was told to wait for it', () => {
    const { bootstrap, chart } = platform();
    const database = chart('database');
    add(database, inDefault(deployment('database', readsConfig('made'))));
    add(chart('operators', database), widgetCrd());
    const middle = chart('middle');
    [widget('a'), configMap('made')].forEach((body) => add(middle, inDefault(body)));

    expect(bootstrap.plan().warnings).toMatchObject([
      { id: 'needed-by-earlier-chart', cause: expect.stringMatching(/waits for chart database .* chart operators/) },
    ]);
  });

  test('is otherwise not waited for', () => {
    const { app, bootstrap, root, chart } = platform();
    const [database, shop] = [chart('database'), chart('shop')];
    add(chart('crds'), widgetCrd());
    [widget('a'), configMap('made')].forEach((body) => add(database, inDefault(body)));
    add(shop, inDefault(deployment('shop', readsConfig('made'))));
    root.configure(database, { annotations: { 'argocd.argoproj.io/sync-wave': '-1' } });

    const { annotations } = only(synthesise(app).all, 'Application', 'root-database').metadata;
    expect([Object.values(annotations), bootstrap.plan().warnings]).toEqual([expect.arrayContaining(['nothing']), []]);
  });
});

test('a child that is waited for, and whose namespace only a later one creates, is reported', () => {
  const { bootstrap, chart, root } = platform();
  const early = chart('early');
  add(early, configMap('a'));
  const late = chart('late');
  chart('user', early);
  root.configure(early, { annotations: { 'argocd.argoproj.io/sync-wave': '0' } });
  root.configure(late, { destinationNamespace: 'ns', annotations: { 'argocd.argoproj.io/sync-wave': '5' } });
  expect(bootstrap.plan().warnings).toContainEqual(
    expect.objectContaining({ id: 'needed-by-earlier-chart', path: 'early' }),
  );
});
