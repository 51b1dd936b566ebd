import { ApiObject, Testing, YamlOutputType } from 'cdk8s';
import { ArgoCdAppOfApps, ArgoCdProject, ArgoCdRepository, WaveChart, WaveEnvironment } from 'cdk8s-waves';
import { crd } from '../../input/files/support';
import { failureOf } from '../../support/charts';
import { addApp, GIT } from '../support';
import { platform } from './platform';

jest.spyOn(console, 'warn').mockImplementation();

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
  [
    'shared-object: CustomResourceDefinition/widgets.example.com is in both',
    ({ chart }) => {
      new ApiObject(chart('a'), 'crd', crd('Widget'));
      new ApiObject(chart('b'), 'crd', crd('Widget', 'Cluster'));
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

test("another cluster's credentials do not start this one's root", () => {
  const app = Testing.app();
  const repository = { repoUrl: GIT, secretName: 'git' };
  const environment = (id: string, isBehindRoot: boolean) => {
    const scope = new WaveEnvironment(app, id);
    const bootstrap = new WaveChart(scope, 'bootstrap');
    new ArgoCdAppOfApps(bootstrap, 'root', { repoUrl: GIT, path: 'dist' });
    new ArgoCdRepository(isBehindRoot ? new WaveChart(scope, 'git') : bootstrap, 'git', repository);
  };
  environment('staging', false);
  environment('production', true);
  expect(failureOf(() => app.synth()).match(/\[\S+\] credentials-behind-root/g)).toEqual([
    '[production/bootstrap/root] credentials-behind-root',
  ]);
});

test.each([
  ['one', false],
  ['two', true],
])("an object with no namespace lands in its child's destination, here one and %s", (destinationNamespace, isApart) => {
  const { app, root } = platform();
  ['one', destinationNamespace].forEach((destination, at) => {
    const chart = new WaveChart(app, `team-${at}`);
    new ApiObject(chart, 'settings', { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'settings' } });
    root.configure(chart, { destinationNamespace: destination });
  });
  if (isApart) expect(() => app.synth()).not.toThrow();
  else expect(failureOf(() => app.synth())).toContain('shared-object');
});
