import { programs } from './fake-programs';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { configMap, crd, folderWith, object } from '../files/support';
import { scratch } from '../../support/charts';
import { command } from '../../support/cli';
import { application, applicationSet, check, kustomization, repositoryWith } from './support';

describe('the other commands', () => {
  const FILES = {
    'apps/a.yaml': [application('shop', 'shop'), application('blog', 'blog')],
    ...kustomization('shop', { resources: ['a.yaml'] }),
    'shop/a.yaml': [crd('Widget'), object('example.com/v1', 'Widget', 'w')],
    'blog/a.yaml': [configMap('a')],
  };
  const split = async (path: string, ...flags: string[]) => {
    const out = scratch();
    return { ...(await command(['split', path, '--out', out, ...flags])), written: readdirSync(out).sort() };
  };

  test('explain and graph see what each Application renders', async () => {
    const root = repositoryWith(FILES);
    expect((await command(['explain', root, 'Widget/w'])).stdout).toMatch(
      /^Widget\/shop\/w \(.*a\.yaml:4\) .* shop\n[^]*widgets/,
    );
    expect((await command(['graph', root])).stdout).toMatch(/shop[^]*Widget[^]*blog/);
  });

  test('explain and graph take the plain folders of a checkout for one install, as split does', async () => {
    const root = repositoryWith({
      'crds/a.yaml': [crd('Widget')],
      'shop/a.yaml': [object('example.com/v1', 'Widget', 'w')],
    });
    expect((await command(['explain', root, 'Widget/w'])).stdout).toContain('that defines its kind');
    expect((await command(['graph', root])).stdout).toMatch(/\["wave -100"\][^]*\["wave 0"\]/);
  });

  test('split gives each Application a folder, one alone none, and orders a folder of Applications as it is', async () => {
    const root = repositoryWith(FILES);
    expect((await split(root)).written).toEqual(['apps', 'blog', 'shop']);
    expect((await split(root, '--application', 'blog')).written).toEqual(['manifests.1000.wave-0.k8s.yaml']);
    expect((await split(join(root, 'apps'))).stdout).toContain('2 Applications');
  });

  test('an object waits for the Application beside it that deploys its CRD, or whose child does', async () => {
    const root = repositoryWith({
      'root/a.yaml': [
        application('platform', 'platform', { syncPolicy: { automated: {} } }),
        object('example.com/v1', 'Widget', 'w'),
      ],
      'platform/a.yaml': [application('kinds', 'kinds')],
      'kinds/a.yaml': [crd('Widget')],
    });
    expect((await command(['explain', root, 'Widget/w'])).stdout).toMatch(
      /is in wave 1 [^]*waits for Application\/\S*platform: that provides the kind Widget/,
    );
    // So that `apply` knows that the kind will appear.
    const out = scratch();
    await command(['split', root, '--out', out]);
    expect(readFileSync(join(out, 'root', 'root.1000.wave-0.k8s.yaml'), 'utf8')).toContain(
      'provides: example.com/Widget',
    );
  });

  test('split writes nothing of a unit that was not read whole', async () => {
    const root = repositoryWith({ ...FILES, ...kustomization('shop', { resources: ['https://example.com/a.yaml'] }) });
    expect(await split(root)).toMatchObject({
      status: 1,
      written: [],
      stderr: expect.stringContaining('incomplete-input'),
    });
  });

  test('split writes what is left when that unit is excluded', async () => {
    const root = repositoryWith({ ...FILES, ...kustomization('shop', { resources: ['https://example.com/a.yaml'] }) });
    expect(await split(root, '--exclude', 'shop')).toMatchObject({ status: 0, written: ['apps', 'blog'] });
  });

  test('bundles are read as they lie, with Applications in them or a kustomization among them', async () => {
    const root = repositoryWith(FILES);
    await command(['split', join(root, 'apps'), '--out', join(root, 'dist')]);
    writeFileSync(join(root, 'dist', 'kustomization.yaml'), '{}');
    expect(await check(join(root, 'dist'))).toMatchObject({ status: 0, objects: 2, read: {} });
    expect(programs.calls).toEqual([]);
  });

  test('split refuses a file that SOPS encrypted', async () => {
    const secret = object('v1', 'Secret', 'a', { data: { a: 'ENC[AES256_GCM,data:eA==]' }, sops: { mac: 'ENC[]' } });
    const refused = await split(folderWith({ 'a.yaml': [configMap('a')], 'b.sops.yaml': [secret] }));
    expect(refused).toMatchObject({
      status: 1,
      written: [],
      stderr: expect.stringMatching(/b\.sops\.yaml\] encrypted-file/),
    });
  });

  const LISTED = { ...kustomization('.', { resources: ['a.yaml'] }), 'a.yaml': [configMap('a')] };

  test('split warns of a manifest that the kustomization does not list, until it is excluded', async () => {
    const root = folderWith({ ...LISTED, 'b.yaml': [configMap('b')] });
    expect((await split(root)).stderr).toMatch(/^warning \[.*b\.yaml\] left-out: no kustomization names it.*--plain/);
    expect((await split(root, '--exclude', 'b.yaml')).stderr).not.toContain('warning');
    expect((await split(root, '--plain')).stdout).toContain('2 ConfigMaps');
  });

  test('split warns of a folder that no Application deploys', async () => {
    const { stderr, written } = await split(repositoryWith({ ...FILES, 'other/a.yaml': [configMap('b')] }));
    expect([stderr, written]).toEqual([
      expect.stringMatching(/^warning \[other\/\] left-out/),
      ['apps', 'blog', 'shop'],
    ]);
  });

  test('split says that it joins a subfolder to a kustomization', async () => {
    const { stderr } = await split(folderWith({ ...LISTED, 'more/b.yaml': [configMap('b')] }));
    expect(stderr).toBe('note: these were written as one install: ./, more/\n');
  });

  test('split does not call an excluded file skipped when a kustomization brings it in', async () => {
    const { stdout, stderr } = await split(folderWith(LISTED), '--exclude', 'a.yaml');
    expect([stdout, stderr]).toEqual([
      expect.stringContaining('ConfigMap a'),
      expect.stringMatching(/^note: .*a\.yaml is excluded, but .* stay\n$/),
    ]);
  });

  test('with no kubectl, split does not write an overlay without its base', async () => {
    programs.missing = ['kubectl'];
    const root = repositoryWith({ ...FILES, ...kustomization('blog', { resources: ['a.yaml', '../shop'] }) });
    expect(await split(join(root, 'blog'))).toMatchObject({ status: 1, written: [] });
  });

  test('split writes a set that cannot be expanded', async () => {
    const set = applicationSet('set', [{ clusters: {} }], application('a', 'a'));
    expect(await split(folderWith({ ...LISTED, 'a.yaml': [set] }))).toMatchObject({
      status: 0,
      stdout: expect.stringContaining('ApplicationSet set'),
    });
  });
});
