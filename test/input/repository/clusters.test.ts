import './fake-programs';
import { configMap, object } from '../files/support';
import { change, claimOf, committed, diff } from './history';
import { application, applicationSet, BAD, check, Files, json, kustomization, repositoryWith } from './support';

const LIVE = { matchLabels: { stage: 'live' } };
const labelsOf = (stage: string) => ({ 'argocd.argoproj.io/secret-type': 'cluster', stage });
const addressOf = (name: string) => ({ name, server: `https://${name}.example.com` });
const secret = (name: string, stage: string) =>
  object('v1', 'Secret', name, { metadata: { labels: labelsOf(stage) }, stringData: addressOf(name) });

function setOf(name: string, path: string, clusters: object = { selector: LIVE }, spec: any = {}): object {
  const dot = spec.goTemplate ? '.' : '';
  const destination = { server: `{{${dot}server}}`, namespace: 'shop' };
  return applicationSet(name, [{ clusters }], application(`${name}-{{${dot}name}}`, path, { destination }), spec);
}

async function checked(sets: object[], files: Files = {}) {
  const report = await check(
    repositoryWith({ 'apps/sets.yaml': sets, 'shop/live/a.yaml': [configMap('a')], ...files }),
  );
  return { ...report, names: report.units.flatMap(({ application }) => application ?? []) };
}

describe('a cluster generator', () => {
  const encoded = Object.fromEntries(Object.entries(addressOf('east')).map(([key, value]) => [key, btoa(value)]));
  const template = { metadata: { labels: labelsOf('live') }, data: { ...addressOf('east'), config: '{{ .config }}' } };
  const settings = { clusters: [{ name: 'east', labels: { stage: 'live' } }] };

  test.each<[string, Files]>([
    ['Secrets', { 'apps/clusters.yaml': [secret('east', 'live'), secret('west', 'test')] }],
    [
      'a Secret in Base64',
      { 'apps/clusters.yaml': [{ ...secret('east', 'live'), stringData: undefined, data: encoded }] },
    ],
    [
      'an ExternalSecret',
      {
        'apps/clusters.yaml': [
          object('external-secrets.io/v1', 'ExternalSecret', 'a', { spec: { target: { template } } }),
        ],
      },
    ],
    [
      'the settings, before any Secret',
      { '.cdk8s-waves.yaml': json(settings), 'apps/clusters.yaml': [secret('west', 'live')] },
    ],
  ])('takes its clusters from %s', async (_, files) => {
    const { names, read, passedOver } = await checked([setOf('shop', 'shop/{{metadata.labels.stage}}')], files);
    expect([names, read['shop-east']]).toEqual([['shop-east'], 1]);
    expect(passedOver).toEqual(files['.cdk8s-waves.yaml'] ? [] : [expect.stringContaining('added by hand')]);
  });

  describe('in diff', () => {
    const within = (...values: string[]) => ({
      selector: { matchExpressions: [{ key: 'stage', operator: 'In', values }] },
    });
    const FILES = {
      'apps/sets.yaml': [setOf('shop', 'shop', within('test', 'live'))],
      'apps/clusters.yaml': [secret('west', 'test')],
      'shop/a.yaml': claimOf('1Gi'),
    };
    const NARROWED = { 'apps/sets.yaml': [setOf('shop', 'shop', within('test'))] };
    const CLOSED = { '.cdk8s-waves.yaml': json({ clusters: [{ name: 'west', labels: { stage: 'test' } }] }) };

    test.each<[string, Files, Files, string[]]>([
      ['may have clusters that have no Secret in Git', {}, NARROWED, ['uncompared-change']],
      ['has no others than those of the settings', CLOSED, NARROWED, []],
      ['passes what is the same for any cluster', {}, { 'shop/b.yaml': [configMap('b')] }, []],
    ])('%s', async (_, files, changes, expected) => {
      expect((await diff('HEAD', change(committed({ ...FILES, ...files }), changes))).errors).toEqual(expected);
    });
  });

  describe('finds fault with a cluster', () => {
    const SET = [setOf('shop', 'shop/{{name}}')];

    test.each<[string, Files, string[]]>([
      ['beside it', { 'apps/c.yaml': [secret('east', 'live')] }, ['error missing-source apps/sets.yaml']],
      [
        'that another Argo CD may have',
        { 'hub/c.yaml': [secret('east', 'live')] },
        ['warning missing-source apps/sets.yaml'],
      ],
      [
        'unless its own Argo CD has another Secret of that name',
        {
          'apps/c.yaml': [secret('live', 'live')],
          'hub/c.yaml': [{ ...secret('live', 'live'), stringData: addressOf('east') }],
        },
        [],
      ],
      [
        'that its kustomization deploys',
        {
          ...kustomization('apps', { resources: ['sets.yaml', '../hub/c.yaml'] }),
          'hub/c.yaml': [secret('east', 'live')],
        },
        ['error missing-source apps/sets.yaml'],
      ],
    ])('%s', async (_, files, expected) => {
      expect((await checked(SET, files)).found).toEqual(expected);
    });
  });

  test("with no selector finds Argo CD's own cluster too, and a folder that one of them lacks is an error", async () => {
    const { names, findings } = await checked([setOf('shop', 'shop/{{name}}', {})], {
      'apps/clusters.yaml': [secret('live', 'live')],
    });
    expect(names).toEqual(['shop-live', 'shop-in-cluster']);
    expect(findings).toMatchObject([{ severity: 'error', id: 'missing-source', application: 'shop-in-cluster' }]);
  });

  test.each<[string, string[], object?]>([
    ['bad', ['error invalid-label bad/a.yaml']],
    ['{{metadata.labels.stage}}', ['error missing-source apps/sets.yaml']],
    ['shops/{{name}}', ['error missing-source apps/sets.yaml']],
    ['shop/{{name}}', []],
    [
      'shop/{{ index .metadata.labels "zone" | upper }}',
      [],
      { goTemplate: true, goTemplateOptions: ['missingkey=error'] },
    ],
    [
      'shop/{{ if eq .name "east" }}live{{ else }}test{{ end }}',
      ['warning missing-source apps/sets.yaml'],
      { goTemplate: true },
    ],
  ])('with no cluster known, gives for the path %s: %j', async (...[path, expected, spec]) => {
    const files = { [path === 'bad' ? 'bad/a.yaml' : 'other/a.yaml']: [path === 'bad' ? BAD : configMap('b')] };
    const { found, passedOver } = await checked([setOf('shop', path, undefined, spec)], files);
    expect(found).toEqual(expected);
    expect(passedOver).toContainEqual(expect.stringContaining('clusters in the settings file'));
  });

  test.each<[object[], string[]]>([
    [[], []],
    [[secret('west', 'live')], ['error forbidden-by-project apps/sets.yaml']],
  ])('is held to its project only for a real cluster', async (secrets, expected) => {
    const spec = { sourceRepos: ['*'], destinations: [{ server: addressOf('east').server, namespace: '*' }] };
    const project = object('argoproj.io/v1alpha1', 'AppProject', 'default', { spec });
    expect((await checked([setOf('shop', 'shop/live'), project, ...secrets])).found).toEqual(expected);
  });

  test('of two sets is not taken to find the same cluster', async () => {
    const { names, found } = await checked([setOf('a', 'shop/live'), setOf('b', 'shop/live')]);
    expect([names, found]).toEqual([['a-any-cluster', 'b-any-cluster'], []]);
  });
});

test.each<[object, string[]]>([
  [{}, ['warning namespace-in-other-cluster shop/a.yaml']],
  [{ syncPolicy: { syncOptions: ['CreateNamespace=true'] } }, []],
  [{ destination: { name: 'in-cluster', namespace: 'shop' } }, []],
])("a Namespace beside another cluster's Application with %j gives %j", async (spec, expected) => {
  const child = application('shop', 'shop', { destination: { name: 'east', namespace: 'shop' }, ...spec });
  const files = {
    'root.yaml': [application('argocd', 'apps')],
    'apps/a.yaml': [object('v1', 'Namespace', 'shop'), child],
  };
  expect((await check(repositoryWith({ ...files, 'shop/a.yaml': [configMap('a')] }))).found).toEqual(expected);
});
