import './fake-programs';
import { configMap, folderWith, object, workload } from '../files/support';
import { change, claimOf, committed, diff } from './history';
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
    ['shop/email-template-cm.yaml', { ...SHOP, 'shop/email-template-cm.yaml': [configMap('mail')] }],
    ['shop/email-template.yaml', { ...SHOP, ...{ 'shop/email-template.yaml': [configMap('email-template')] } }],
    ['shop/os-patch-server.yaml', { ...SHOP, 'shop/os-patch-server.yaml': [workload('Deployment', 'server')] }],
  ])('is a warning at %s', async (place, files) => {
    expect((await shop('shop', files)).found).toEqual([`warning unlisted-file ${place}`]);
  });

  const commented = (comment: string): Files => ({ 'shop/b.yaml': `# ${comment}\n${JSON.stringify(configMap('b'))}` });

  test.each<[string, Files]>([
    ['"for example"', commented('Reached, for example, at /shop')],
    ['a host', commented('host: shop.example.com')],
    ['how it was written', commented('kubectl create configmap b --dry-run=client -o yaml')],
    ['a manual', commented('See the manual.')],
    ['a note that lists all files', { 'shop/README.md': 'Files: a.yaml, b.yaml' }],
    ['a key of that name', { 'shop/a.yaml': [{ ...configMap('a'), data: { 'b.yaml': '' } }] }],
  ])('is a warning in spite of %s', async (_, files) => {
    const { found } = await shop('shop', { ...SHOP, ...one('shop/b.yaml'), ...files });
    expect(found).toEqual(['warning unlisted-file shop/b.yaml']);
  });

  test.each<[string, Files]>([
    [
      'a line that is commented out',
      { ...one('shop/b.yaml'), 'shop/kustomization.yaml': 'resources:\n- a.yaml\n# - b.yaml' },
    ],
    ['a file that a note mentions', { ...one('shop/b.yaml'), 'shop/README.md': 'First apply b.yaml by hand.' }],
    ['a file that says so', { 'shop/b.yaml': `# Apply this by hand.\n${JSON.stringify(configMap('b'))}` }],
    ['a file that is an example', commented('An example of a backup.')],
    ['a file with its command', commented('kubectl -n shop apply -f b.yaml')],
    ['a step of a note', { ...one('shop/b.yaml'), 'shop/README.md': 'See a.yaml.\n\n    kubectl apply -f b.yaml' }],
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

  const holding = (folder: string, body: object): Files => ({
    ...kustomization(folder, { resources: ['a.yaml'] }),
    [`${folder}/a.yaml`]: [body],
  });

  test.each<[string, Files]>([
    ['error invalid-label apps/docs/a.yaml', holding('apps/docs', BAD)],
    ['error invalid-label archive/a.yaml', { 'archive/a.yaml': [BAD, workload('Deployment', 'archive')] }],
    ['warning invalid-label apps/docs/a.yaml', { 'apps/docs/a.yaml': [BAD] }],
    ['warning invalid-label apps/examples/a.yaml', holding('apps/examples', BAD)],
    ['warning invalid-label docs/a.yaml', holding('docs', BAD)],
  ])('is told from an app of such a name: %s', async (expected, files) => {
    const { found } = await check(folderWith({ ...BASE, ...listing('apps/shop', 'a.yaml'), ...files }));
    expect(found).toEqual([expected]);
  });

  describe('and what may be a patch', () => {
    const inNamespace = (namespace: string, bodies: any[]) =>
      bodies.map((body) => ({ ...body, metadata: { ...body.metadata, namespace } }));
    const ALL = [workload('Deployment', 'web'), ...claimOf('1Gi')];
    const TOP = { 'kustomization.yaml': 'resources: [test/a.yaml]', 'test/a.yaml': inNamespace('test', ALL) };

    test.each(['live/a.yaml', 'os-patch-server/a.yaml', 'patches/a.yaml'])('is compared as %s', async (path) => {
      const root = committed({ ...TOP, [path]: inNamespace('live', ALL) });
      const { errors } = await diff('HEAD', change(root, { [path]: inNamespace('live', ALL.slice(0, 1)) }));
      expect(errors).toEqual(['data-removed']);
    });

    test('is compared if it is nothing but a claim', async () => {
      const root = committed({ ...TOP, 'patches/a.yaml': inNamespace('live', claimOf('2Gi', 'more')) });
      const { errors } = await diff(
        'HEAD',
        change(root, { 'patches/a.yaml': inNamespace('live', claimOf('1Gi', 'more')) }),
      );
      expect(errors).toEqual(['rejected-update']);
    });

    test('brings no fault of half an object', async () => {
      const half = object('v1', 'PersistentVolumeClaim', 'data', { spec: { storageClassName: 'fast' } });
      const changes = { 'patches/a.yaml': [half], 'patches/b.yaml': [HALF] };
      expect((await diff('HEAD', change(committed(TOP), changes))).findings).toEqual([]);
    });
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
