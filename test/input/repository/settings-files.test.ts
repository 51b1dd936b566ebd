import './fake-programs';
import { existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { configMap, folderWith } from '../files/support';
import { BAD, check, Files, kustomization, repositoryWith, shop } from './support';

const FILES = { 'shop/a.yaml': [BAD], 'blog/a.yaml': [configMap('a')] };

describe('the settings file', () => {
  test('may end in .yml', async () => {
    expect((await check(repositoryWith({ ...FILES, '.cdk8s-waves.yml': 'exclude: [shop]' }))).status).toBe(0);
  });

  test.each([
    [['.cdk8s-waves.yaml', '.cdk8s-waves.yml'], 'join them'],
    [['.cdk8s-waves.json'], 'rename it'],
    [['.cdk8s_waves.yaml'], 'rename it'],
  ])('is not passed over in silence as %j', async (names, fix) => {
    const root = repositoryWith({ ...FILES, ...Object.fromEntries(names.map((name) => [name, '{}'])) });
    expect((await check(root)).findings).toMatchObject([{ id: 'invalid-settings', fix: expect.stringContaining(fix) }]);
  });

  test('nor below the top', async () => {
    expect((await check(repositoryWith({ ...FILES, 'shop/.cdk8s-waves.yaml': '{}' }))).passedOver).toEqual([
      expect.stringContaining("settings are read only at the repository's top"),
    ]);
  });
});

describe('--update-baseline', () => {
  const naming = (baseline: string, files: Files = {}) =>
    repositoryWith({
      ...FILES,
      Makefile: 'all:',
      'values.yaml': 'a: 1',
      'notes.yaml': '# Notes',
      '.cdk8s-waves.yaml': `baseline: ${baseline}`,
      ...files,
    });
  const contentsOf = (root: string) =>
    readdirSync(root, { recursive: true, withFileTypes: true }).map((entry) => [
      entry.name,
      entry.isFile() && readFileSync(join(entry.parentPath, entry.name), 'utf8'),
    ]);

  test.each([
    '.git/config',
    '.git/new.yaml',
    'git/config',
    'git/new.yaml',
    'Makefile',
    'values.yaml',
    'notes.yaml',
    'shop/a.yaml',
    '.cdk8s-waves.yaml',
    '.envrc',
    'link.yaml',
    'dangling.yaml',
    'out/known.yaml',
    '../known.yaml',
  ])('does not write %s when the settings name it', async (baseline) => {
    const [root, outside] = [naming(baseline), folderWith({})];
    const links = { git: '.git', 'link.yaml': 'values.yaml', 'dangling.yaml': join(outside, 'a.yaml'), out: outside };
    Object.entries(links).forEach(([link, target]) => symlinkSync(target, join(root, link)));
    const before = contentsOf(root);
    expect((await check(root, '--update-baseline')).found).toEqual([
      expect.stringMatching(/^error (unwritable-output|outside-repository)/),
    ]);
    expect([contentsOf(root), readdirSync(outside), existsSync(join(root, '../known.yaml'))]).toEqual([
      before,
      [],
      false,
    ]);
  });

  test.each(['.git/config', 'values.yaml'])('nor %s when the flag names it', async (baseline) => {
    const root = naming('known.yaml');
    expect((await check(root, '--update-baseline', `--baseline=${join(root, baseline)}`)).found).toEqual([
      `error unwritable-output ${baseline}`,
    ]);
  });

  test.each([
    ['is empty', ''],
    ['was written by hand', 'findings: []'],
    [
      'has a merge conflict',
      '<<<<<<< HEAD\r\n# Findings that cdk8s-waves check accepts. It writes this file with --update-baseline.\r\n',
    ],
  ])('replaces a baseline that %s', async (_, content) => {
    const root = naming('known.yaml', { 'known.yaml': content });
    expect(await check(root, '--update-baseline')).toMatchObject({ status: 0, inBaseline: 1 });
  });
});

test("no source reads Git's own folder, which may hold a token", async () => {
  const files = kustomization('shop', { configMapGenerator: [{ name: 'a', files: ['../.git/config'] }] });
  expect([(await shop('shop', files)).found]).toEqual([['error outside-repository .git/config']]);
});
