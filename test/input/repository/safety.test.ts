import { programs } from './fake-programs';
import { readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { configMap, crd, folderWith, object } from '../files/support';
import { scratch } from '../../support/charts';
import { command } from '../../support/cli';
import { application, BAD, chart, check, Files, json, kustomization, repositoryWith, shop } from './support';

describe('safety', () => {
  const REMOTE = 'https://files.example.com/a.yaml';
  const builtin = { apiVersion: 'builtin', kind: 'PatchTransformer', metadata: { name: 'a' }, path: REMOTE };

  test.each<[string, object, Files?]>([
    ['--fetch', { resources: ['github.com/team/other/base?ref=v1'] }],
    ['--fetch', { Resources: [REMOTE] }],
    ['--fetch', { resources: ['../base'] }, kustomization('base', { components: ['git@example.com:team/other'] })],
    ['--fetch', { patches: [{ path: REMOTE }] }],
    ['--fetch', { configMapGenerator: [{ name: 'a', files: [`key=${REMOTE}`] }] }],
    ['--fetch', { transformers: ['a.yaml'] }, { 'shop/a.yaml': [builtin] }],
    ['--fetch', { transformers: [json(builtin)] }],
    ['--fetch', { helmCharts: [{ name: 'keda', repo: 'https://charts.example.com', version: '1.0.0' }] }],
    [
      'no plugin',
      { generators: ['a.yaml'] },
      { 'shop/a.yaml': [object('viaduct.ai/v1', 'ksops', 'a', { files: [] })] },
    ],
    ['starts with "-"', { helmCharts: [{ name: 'a', releaseName: '--debug' }] }],
    ['out of the repository', { resources: ['file:///other/repository'] }],
  ])('a kustomization is skipped, naming %s, for %j', async (reason, fields, files = {}) => {
    const { passedOver, found } = await shop('shop', { ...kustomization('shop', fields), ...files });
    expect([passedOver, found, programs.calls]).toEqual([
      [expect.stringContaining(reason)],
      ['error only-applications'],
      [],
    ]);
  });

  test.each<[string, object, object?]>([
    ['--fetch', {}, { dependencies: [{ name: 'redis', repository: 'oci://charts.example.com', version: '1' }] }],
    ['--fetch', { helm: { valueFiles: [REMOTE] } }],
    ['no plugin', { helm: { valueFiles: ['secrets://values.yaml'] } }],
    ['has "="', { helm: { fileParameters: [{ name: 'a=other,b', path: 'Chart.yaml' }] } }],
  ])('a chart is skipped, naming %s, for %j %j', async (reason, source, fields = {}) => {
    const { passedOver, found } = await shop({ path: 'chart', ...source }, chart('chart', {}, fields));
    expect([passedOver, found, programs.calls]).toEqual([
      [expect.stringContaining(reason)],
      ['error only-applications'],
      [],
    ]);
  });

  test.each<[object, Files, string?]>([
    [{ path: '../other' }, {}],
    [{ path: 'shop' }, kustomization('shop', { resources: ['../../other'] })],
    [{ path: 'shop', helm: { valueFiles: ['../../other.yaml'] } }, chart('shop', {})],
    [{ path: 'shop' }, { 'shop/b.yaml': [configMap('b')] }, 'shop/a.yaml'],
    [{ path: 'shop' }, kustomization('shop', { resources: ['a.yaml'] }), 'shop/a.yaml'],
    [{ path: 'shop' }, chart('shop', {}), 'shop/a.txt'],
  ])('%j with %j does not leave the repository', async (source, files, link = undefined) => {
    const root = repositoryWith({ 'apps/shop.yaml': [application('shop', source)], ...files });
    if (link) symlinkSync(join(folderWith({ 'a.yaml': [BAD] }), 'a.yaml'), join(root, link));
    expect([(await check(root)).found, programs.calls]).toEqual([
      [expect.stringMatching(/^error outside-repository/)],
      [],
    ]);
  });

  test('programs work on a copy that is removed, with no cluster, and take no name for an option', async () => {
    const files = chart('chart', { 'values.schema.json': json({ $ref: REMOTE }) });
    const root = repositoryWith({
      'a.yaml': [application('shop', { path: 'chart', helm: { releaseName: '--debug' } })],
      ...files,
    });
    await check(root);
    const [{ args, env }] = programs.calls;
    expect(args.slice(-4)).toEqual(['--skip-schema-validation', '--', '--debug', expect.not.stringContaining(root)]);
    expect(env).toMatchObject({ KUBECONFIG: '/dev/null', GIT_ALLOW_PROTOCOL: 'none' });
    expect(() => readdirSync(args.at(-1)!)).toThrow('ENOENT');
  });

  test.each([['check'], ['check', '--format=github'], ['check', '--format=json'], ['graph'], ['explain'], ['split']])(
    "no name becomes a CI runner's command in %s %s",
    async (name, ...flags) => {
      const evil = 'x\n::error::forged\n    ::error::forged ##[error]forged \u001b[2J';
      const role = object('rbac.authorization.k8s.io/v1', 'ClusterRole', evil);
      const apps = [
        application(evil, evil, { destination: {} }),
        application('far', 'a', {}, `https://example.com/${evil}`),
      ];
      const root = repositoryWith({ 'apps/a.yaml': apps, [`${evil}/${evil}.yaml`]: [role] });
      const own =
        { explain: [`ClusterRole/${evil}`], split: ['--out', join(scratch(), evil), '--application', evil] }[name] ??
        [];
      const { stdout, stderr } = await command([name, root, ...flags, ...own]);
      const lines = (stdout + stderr).split('\n').filter((line) => !/^::(error|warning) file=/.test(line));
      expect(stdout + stderr).toContain('forged');
      expect(lines.filter((line) => /^\s*::/.test(line))).toEqual([]);
      expect(['##[', '\u001b'].filter((text) => (stdout + stderr).includes(text))).toEqual([]);
    },
  );

  test.each<[string, Files]>([
    ['has no manifest of its own', {}],
    ['lacks kubectl', { ...kustomization('.', { resources: ['a.yaml'] }), 'a.yaml': [configMap('a')] }],
  ])('a checkout that %s is read as plain files, but not through links out of it', async (_, files) => {
    programs.missing = ['kubectl'];
    const [root, outside] = [repositoryWith(files), folderWith({ 'a.yaml': [BAD] })];
    symlinkSync(outside, join(root, 'folder'));
    symlinkSync(join(outside, 'a.yaml'), join(root, 'file.yaml'));
    const { found, passedOver } = await check(root);
    expect(found.join()).not.toContain('invalid-label');
    expect(passedOver.filter((line) => line.includes('leads out of the repository'))).toHaveLength(2);
    expect((await check(root, '--plain')).found.join()).toContain('invalid-label');
  });

  test('a link in the place of set-aside hooks does not leave the repository', async () => {
    const header = '# cdk8s-waves: {"format":2,"chart":"shop","wave":0}';
    const root = repositoryWith({
      'apps/shop.yaml': [application('shop', 'shop')],
      'shop/shop.1000.wave-0.k8s.yaml': `${header}\n${json(configMap('inside'))}`,
    });
    symlinkSync(
      join(folderWith({ 'a.yaml': [configMap('outside')] }), 'a.yaml'),
      join(root, 'shop/shop.hooks.yaml.skip'),
    );
    const { stdout } = await command(['graph', root]);
    expect([stdout.includes('inside'), stdout.includes('outside')]).toEqual([true, false]);
  });

  test("diff follows no link among the settings' CRDs either", async () => {
    const root = repositoryWith({ '.cdk8s-waves.yaml': 'crds: [crds]', 'crds/a.yaml': [crd('Widget')] });
    symlinkSync(folderWith({ 'a.yaml': 'apiVersion: v1\nkind: [' }), join(root, 'crds/more'));
    expect((await command(['diff', root, root])).status).toBe(0);
  });

  test("a link among the settings' CRDs does not leave the repository", async () => {
    const root = repositoryWith({ '.cdk8s-waves.yaml': 'crds: [crds]', 'crds/a.yaml': [configMap('a')] });
    symlinkSync(folderWith({ 'a.yaml': [crd('Widget')] }), join(root, 'crds/more'));
    expect((await check(root)).findings).toMatchObject([
      { cause: expect.stringContaining('no CustomResourceDefinition') },
    ]);
  });
});
