import { App } from 'cdk8s';
import { ArgoCdApp, ArgoCdIgnoredFields, ArgoCdSource, WaveChart } from 'cdk8s-waves';
import { object } from '../checks/objects';
import { Case, testCases } from '../checks/support';
import * as repository from '../input/repository/support';
import { clusterObject, configMap, planned, widgetCrd } from '../support/objects';
import { application, HERE, project, resource, SOURCE } from './objects';

const FORBIDDEN = 'error forbidden-by-project';
const DOUBTED = 'warning forbidden-by-project';
const member = (spec: object = {}, metadata?: object) => application({ project: 'team', ...spec }, metadata);
const toBlog = member({ destination: { server: HERE, namespace: 'blog' } });
const ELSEWHERE = { sourceRepos: ['https://git.example.com/other.git'] };
const labels = { 'argocd.argoproj.io/secret-type': 'repository' };

const registered = (stringData: object, type = 'repository') =>
  object('v1', 'Secret', { namespace: 'ns', labels: { 'argocd.argoproj.io/secret-type': type } }, { stringData });
const EDGE = 'https://edge.example.com';
const REMOTE = { destination: { server: EDGE, namespace: 'shop' } };
const CHART = { source: { repoURL: 'https://charts.example.com', chart: 'shop', targetRevision: '1.0.0' } };
const SELF_SERVICE = { name: 'dev', policies: ['p, proj:team:dev, repositories, create, team/*, allow'] };
const SHARED = { labels: { defaults: 'shared' } };
const MANY = ['a', 'b', 'c'].map((name) => ({ server: `https://${name}.example.com`, namespace: `${name}-*` }));

describe('what a project forbids', () => {
  testCases([
    ['a permitted Application', [project(), member()]],
    ['a destination', [project(), toBlog], FORBIDDEN, 'namespace blog'],
    [
      'a repository, which may have been added by hand',
      [project(ELSEWHERE), member()],
      DOUBTED,
      'added to the project',
    ],
    [
      'a repository that is registered for all',
      [project(ELSEWHERE), member(), registered({ url: SOURCE.repoURL })],
      FORBIDDEN,
      'the source',
    ],
    [
      'a repository that another project uses',
      [project(ELSEWHERE), member(), application({}, { name: 'b' })],
      FORBIDDEN,
    ],
    ['a repository that is denied', [project({ sourceRepos: ['!https://git.example.com/*'] }), member()], FORBIDDEN],
    ['a repository that a glob stops short of', [project({ sourceRepos: ['https://*'] }), member()], FORBIDDEN],
    ['a repository of charts', [project(ELSEWHERE), member(CHART)], FORBIDDEN],
    [
      'the same, where its members may add them',
      [project({ ...ELSEWHERE, roles: [SELF_SERVICE] }), member(CHART)],
      DOUBTED,
    ],
    ['a cluster, which may have been added by hand', [project(), member(REMOTE)], DOUBTED],
    [
      'a cluster that is registered for all',
      [project(), member(REMOTE), registered({ server: EDGE }, 'cluster')],
      FORBIDDEN,
    ],
    [
      'a cluster that the project lists',
      [project({ destinations: [{ server: EDGE, namespace: 'blog' }] }), member(REMOTE)],
      FORBIDDEN,
    ],
    [
      'a cluster that belongs to the project',
      [project(), member(REMOTE), registered({ server: EDGE, project: 'team' }, 'cluster')],
    ],
    [
      'a Secret whose project is encrypted',
      [project(), toBlog, registered({ server: 'ENC[a]', project: 'ENC[b]' }, 'cluster')],
      DOUBTED,
    ],
    [
      'a project with a label, by which a global one may take it',
      [project({}, SHARED), toBlog],
      DOUBTED,
      'global project',
    ],
    [
      'the same, beside settings that have none',
      [project({}, SHARED), toBlog, object('v1', 'ConfigMap', { name: 'argocd-cm' })],
      FORBIDDEN,
    ],
    ["a project with a tool's label", [project({}, { labels: { 'app.kubernetes.io/name': 'a' } }), toBlog], FORBIDDEN],
    ['one of many destinations', [project({ destinations: [...MANY, { server: HERE, namespace: 'b*' }] }), toBlog]],
    [
      'one of many clusters',
      [project({ destinations: [...MANY, { server: 'https://edge.*', namespace: '*' }] }), member(REMOTE)],
    ],
    [
      'one of many, but denied',
      [
        project({ destinations: [...MANY, { server: '*', namespace: '*' }, { server: '*', namespace: '!blog' }] }),
        toBlog,
      ],
      FORBIDDEN,
    ],
    [
      'a repository that belongs to the project',
      [
        project(ELSEWHERE),
        member(),
        object('v1', 'Secret', { namespace: 'ns', labels }, { stringData: { url: SOURCE.repoURL, project: 'team' } }),
      ],
    ],
    ['a project that lists no repository', [project({ sourceRepos: [] }), member()], DOUBTED],
    [
      'what a global project may permit',
      [project(), toBlog, object('v1', 'ConfigMap', { name: 'argocd-cm' }, { data: { globalProjects: '[]' } })],
      DOUBTED,
    ],
    [
      'a name that the cluster may have',
      [project({ destinations: [{ name: 'hub', namespace: '*' }] }), toBlog],
      DOUBTED,
    ],
    ['a new namespace', [project(), member({ syncPolicy: { syncOptions: ['CreateNamespace=true'] } })], DOUBTED],
    ['another namespace', [project(), member({}, { namespace: 'team' })], 'warning outside-argo-cd'],
    ['another namespace that is admitted', [project({ sourceNamespaces: ['te*'] }), member({}, { namespace: 'team' })]],
  ]);

  const found = async (files: repository.Files) => {
    const root = repository.repositoryWith({ 'root/project.yaml': [project({}, { namespace: 'argocd' })], ...files });
    return (await repository.check(root)).findings.filter(({ id }: any) => id === 'forbidden-by-project');
  };
  const deploying = (namespace: string) => ({ project: 'team', destination: { server: HERE, namespace } });

  test('of the objects that an Application deploys', async () => {
    const role = clusterObject('rbac.authorization.k8s.io/v1', 'ClusterRole', 'a');
    const unknownScope = resource('example.com/v1', 'Widget', {}, { namespace: 'other' });
    const files = { 'root/app.yaml': [repository.application('shop', 'shop', deploying('shop'))] };
    expect(await found({ ...files, 'shop/a.yaml': [role, configMap('a'), unknownScope] })).toMatchObject([
      { severity: 'error', cause: expect.stringContaining('the kind of ClusterRole/a') },
      { severity: 'error', cause: expect.stringContaining('the namespace of ConfigMap/ns/a') },
    ]);
  });

  test('of the Applications that a set generates', async () => {
    const elements = [{ name: 'shop' }, { name: 'blog' }];
    const template = repository.application('{{name}}', 'shop', deploying('{{name}}'));
    const set = repository.applicationSet('all', [{ list: { elements } }], template);
    expect(await found({ 'root/set.yaml': [set], 'shop/a.yaml': [object('v1', 'ConfigMap')] })).toMatchObject([
      { severity: 'error', cause: expect.stringMatching(/for blog: .* namespace blog/) },
    ]);
  });
});

const ignoring = (rule: object) =>
  application({ ignoreDifferences: [{ kind: 'Secret', jsonPointers: ['/data'], ...rule }] });
const from = (source: object) => application({ source: { ...SOURCE, ...source } });
const chart = { path: undefined, chart: 'shop', targetRevision: '1.0.0' };
const inSet = ({ spec }: any) =>
  resource('argoproj.io/v1alpha1', 'ApplicationSet', { generators: [], template: { metadata: {}, spec } });

describe('an Application or a project by itself', () => {
  const UNMATCHED = 'warning unmatched-ignored-fields';
  const cases: Case[] = [
    ['a sound rule', ignoring({})],
    ['the group core', ignoring({ group: 'core' }), UNMATCHED],
    ['no group', ignoring({ kind: 'Deployment' }), UNMATCHED, 'set its group'],
    ['a wildcard in a name', ignoring({ name: 'db-*' }), UNMATCHED],
    ['a group with a version', ignoring({ group: 'apps/v1' }), 'warning invalid-ignored-fields'],
    ['a path for a pointer', ignoring({ jsonPointers: ['.data'] }), 'warning invalid-ignored-fields'],
    ['a rule in a set', inSet(ignoring({ group: 'core' })), UNMATCHED],
    ['a template in a set', inSet(ignoring({ name: '{{name}}' }))],
    ['a server and a name', application({ destination: { server: HERE, name: 'a' } }), 'error invalid-destination'],
    [
      'a name for a server',
      application({ destination: { server: 'in-cluster' } }),
      'error invalid-destination',
      'no URL',
    ],
    [
      'a server with no scheme',
      application({ destination: { server: 'kubernetes.default.svc' } }),
      'warning invalid-destination',
    ],
    ['a host and a port', application({ destination: { server: 'edge.example.com:6443' } })],
    ['no cluster', application({ destination: { namespace: 'a' } }), 'error invalid-destination'],
    ['idle metadata', application({ syncPolicy: { managedNamespaceMetadata: {} } }), 'warning conflicting-props'],
    [
      'two ways to apply',
      application({ syncPolicy: { syncOptions: ['Replace=true', 'ServerSideApply=true'] } }),
      'warning conflicting-props',
    ],
    ['a password', from({ repoURL: 'https://a:b@git.example.com/a.git' }), 'warning credentials-in-url'],
    ['no scheme', from({ repoURL: 'git.example.com/a.git' }), 'warning invalid-url'],
    ['a registry of charts', from({ ...chart, repoURL: 'registry.example.com/charts' })],
    ['a chart from Git', from(chart), 'warning invalid-url', 'no chart index'],
    ['a release name', from({ helm: { releaseName: 'My_Shop' } }), 'warning invalid-name'],
    ['a folder for a glob', from({ directory: { exclude: 'tests/' } }), 'warning unmatched-glob'],
    [
      'two revisions',
      application({
        sources: [
          { ...SOURCE, targetRevision: 'v1', helm: { valueFiles: ['$values/a.yaml'] } },
          { repoURL: SOURCE.repoURL, targetRevision: 'main', ref: 'values' },
        ],
      }),
      'warning conflicting-revisions',
    ],
    [
      'a kind in the wrong list',
      project({ namespaceResourceBlacklist: [{ group: '', kind: 'Namespace' }] }),
      'warning ineffective-project-entry',
      'move it to clusterResourceBlacklist',
    ],
    [
      'a denial',
      project({ sourceRepos: [SOURCE.repoURL, '!https://a.example.com/*'] }),
      'warning denial-permits-the-rest',
    ],
  ];
  testCases(cases);
});

describe('an object that stays out of sync', () => {
  const serverSide = { syncPolicy: { syncOptions: ['ServerSideApply=true'] } };
  const route = (parent: object) =>
    resource('gateway.networking.k8s.io/v1', 'HTTPRoute', { parentRefs: [{ name: 'edge', ...parent }] });
  const dropped = widgetCrd({ preserveUnknownFields: false });
  const ignored = { group: 'apiextensions.k8s.io', kind: '*', jsonPointers: ['/spec/preserveUnknownFields'] };
  const settings = { 'values.yaml': 'configs: {params: {controller.diff.server.side: true}}' };

  test.each<[string, number, object, object, repository.Files?]>([
    ['a default in a list', 1, route({}), serverSide],
    ['the same, written out', 0, route({ group: 'gateway.networking.k8s.io', kind: 'Gateway' }), serverSide],
    ['the same, applied client-side', 0, route({}), {}],
    ['the same, compared on the server', 0, route({}), serverSide, settings],
    ['a field that is dropped', 1, dropped, {}],
    ['the same, ignored', 0, dropped, { ignoreDifferences: [ignored] }],
  ])('%s: %d', async (_, count, body, spec, more = {}) => {
    const files = { 'apps/a.yaml': [repository.application('shop', 'shop', spec)], 'shop/a.yaml': [body], ...more };
    const { findings } = await repository.check(repository.repositoryWith(files));
    expect(findings.filter(({ id }: any) => id === 'always-out-of-sync')).toHaveLength(count);
  });
});

test('what a construct says of itself is not said again of its object', () => {
  const chart = new WaveChart(new App(), 'apps');
  new ArgoCdApp(chart, 'shop', {
    destinationNamespace: 'shop',
    sources: [ArgoCdSource.directory({ repoUrl: SOURCE.repoURL, path: 'shop' })],
    ignoreDifferences: [ArgoCdIgnoredFields.custom({ group: 'core', kind: 'Secret', jsonPointers: ['/data'] })],
  });
  expect(planned(chart).warnings).toEqual(['unmatched-ignored-fields']);
});
