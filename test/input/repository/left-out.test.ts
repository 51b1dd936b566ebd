import './fake-programs';
import { configMap, folderWith, object, workload } from '../files/support';
import { application, applicationSet, BAD, check, Files, kustomization, repositoryWith, shop, URL } from './support';

const one = (path: string): Files => ({ [path]: [configMap(path.replace(/\W/g, '-'))] });
const listing = (folder: string, ...names: string[]): Files =>
  Object.assign(kustomization(folder, { resources: names }), ...names.map((name) => one(`${folder}/${name}`)));
const HALF = object('apps/v1', 'Deployment', 'web', { spec: { replicas: 2 } });

describe('what no kustomization names', () => {
  const SHOP = listing('shop', 'a.yaml');
  const INDEX = {
    ...kustomization('shop', { resources: ['a', 'b'] }),
    ...listing('shop/a', 'a.yaml'),
    ...listing('shop/b', 'a.yaml'),
  };

  test.each<[string, Files]>([
    ['shop/b.yaml', { ...SHOP, ...one('shop/b.yaml') }],
    ['shop/c/kustomization.yaml', { ...INDEX, ...listing('shop/c', 'a.yaml') }],
    ['shop/c', { ...INDEX, ...one('shop/c/a.yaml') }],
  ])('is a warning at %s', async (place, files) => {
    expect((await shop('shop', files)).found).toEqual([`warning unlisted-file ${place}`]);
  });

  test.each<[string, Files]>([
    [
      'a line that is commented out',
      { ...one('shop/b.yaml'), 'shop/kustomization.yaml': 'resources:\n- a.yaml\n# - b.yaml' },
    ],
    ['a file that a note mentions', { ...one('shop/b.yaml'), 'shop/README.md': 'First apply b.yaml by hand.' }],
    ['a file that says so', { 'shop/b.yaml': `# Apply this by hand.\n${JSON.stringify(configMap('b'))}` }],
    ['an example', one('shop/secret.example.yaml')],
    ['a patch', { 'shop/patches/web.yaml': [HALF] }],
    ['another version of an object', { 'shop/b.yaml': [configMap('shop-a-yaml')] }],
    ['a shelf of files', Object.assign({}, ...['b', 'c', 'd', 'e'].map((name) => one(`shop/${name}.yaml`)))],
    ['an overlay below its base', kustomization('shop/live', { resources: ['..'] })],
    [
      'a folder with its own Application',
      { ...INDEX, 'shop/a.yaml': '', ...listing('shop/c', 'a.yaml'), 'apps/c.yaml': [application('c', 'shop/c')] },
    ],
  ])('is no finding as %s', async (_, files) => {
    expect((await shop('shop', { ...SHOP, ...files })).found).toEqual([]);
  });
});

describe('what nothing deploys', () => {
  const BASE = {
    ...kustomization('base', { resources: ['web.yaml'] }),
    'base/web.yaml': [workload('Deployment', 'web')],
  };

  test('is not checked as an object, nor repeats one, if it is a patch', async () => {
    const { found, objects } = await check(
      folderWith({ ...BASE, 'tuning/large.yaml': [HALF], 'tuning/small.yaml': [HALF] }),
    );
    expect([found, objects]).toEqual([[], 1]);
  });

  test.each(['examples/a.yaml', 'hack/a.yaml', 'other/a.template.yaml'])('gets warnings only as %s', async (path) => {
    expect((await check(folderWith({ ...BASE, [path]: [BAD] }))).found).toEqual([`warning invalid-label ${path}`]);
  });

  test('gets warnings only as an example of an Application', async () => {
    const { found } = await check(repositoryWith({ ...BASE, 'docs/a.yaml': [application('a', 'your/path')] }));
    expect(found).toEqual(['warning missing-source docs/a.yaml']);
  });

  test.each([
    ['secret.yaml', 'warning'],
    ['other.yaml', 'error'],
  ])('and lacks a secret, where Git ignores %s, gets a %s', async (ignored, severity) => {
    const files = { ...BASE, ...kustomization('start', { resources: ['secret.yaml'] }), '.gitignore': ignored };
    expect((await check(repositoryWith(files))).found).toEqual([`${severity} missing-source start/kustomization.yaml`]);
  });

  test('gets errors in a folder of examples that is asked for', async () => {
    const root = repositoryWith({ ...kustomization('examples', { resources: ['a.yaml'] }), 'examples/a.yaml': [BAD] });
    expect((await check(`${root}/examples`)).status).toBe(1);
  });

  test.each<[string, Files]>([
    ['in a folder of its own', { 'demo/app.yaml': [application('demo', 'demo/all')], ...one('demo/all/a.yaml') }],
    [
      'among many folders',
      Object.assign({ 'apps/a.yaml': [application('a', 'a')] }, ...[...'abcd'].map((name) => one(`${name}/a.yaml`))),
    ],
  ])('keeps its errors beside one stray Application %s', async (_, files) => {
    expect((await check(repositoryWith({ ...files, 'shop/a.yaml': [BAD] }))).found).toEqual([
      'error invalid-label shop/a.yaml',
    ]);
  });
});

test.each([
  ['team/*', ['warning empty-generator set.yaml']],
  ['teams/*', []],
])('a Git generator of the folders %s gives %j', async (path, expected) => {
  const generator = { git: { repoURL: URL, revision: 'HEAD', directories: [{ path }] } };
  const set = applicationSet('teams', [generator], application('{{path.basename}}', '{{path}}'));
  expect((await check(repositoryWith({ 'set.yaml': [set], ...one('teams/a/a.yaml') }))).found).toEqual(expected);
});
