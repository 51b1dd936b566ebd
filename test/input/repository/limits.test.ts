import { programs } from './fake-programs';
import { truncateSync } from 'node:fs';
import { join } from 'node:path';
import { configMap } from '../files/support';
import { committed, diff } from './history';
import { application, applicationSet, check, Files, json, kustomization, repositoryWith, shop } from './support';

const SHOP = { 'apps/shop.yaml': [application('shop', 'shop')], 'shop/a.yaml': [configMap('a')] };
const levels = [...Array(12).keys()].map((at) => `  a${at + 1}: &a${at + 1} [${Array(9).fill(`*a${at}`)}]`);
const BOMB = `apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\nx:\n  a0: &a0 x\n${levels.join('\n')}\n`;

describe('a file past a limit', () => {
  test.each(['other/large.yaml', 'overlay/large.yaml'])(
    'is an error at %s, which no baseline takes in',
    async (file) => {
      const root = repositoryWith({
        ...SHOP,
        ...kustomization('overlay', { resources: [] }),
        [file]: [configMap('large')],
      });
      truncateSync(join(root, file), 65 << 20);
      expect((await check(root)).found).toEqual([`error input-limit ${file}`]);
      expect((await check(root, `--baseline=${root}/known.yaml`, '--update-baseline')).status).toBe(1);
      expect((await check(root, `--exclude=${file}`)).status).toBe(0);
    },
  );

  test('is an error where it looks like a template, and where nothing deploys it', async () => {
    const root = repositoryWith({ ...SHOP, 'other/a.yaml': `${BOMB}y: |\n  {{ a }}\n` });
    expect((await check(root)).found).toEqual(['error input-limit other/a.yaml']);
  });

  test('fails the diff that brings it', async () => {
    expect((await diff(committed(SHOP), committed({ ...SHOP, 'other/a.yaml': BOMB }))).errors).toEqual(['input-limit']);
  });
});

test.each<[string, object, Files?]>([
  ['a resource', { resources: ['bomb.yaml'] }],
  ['a resource in UTF-16', { resources: ['wide.yaml'] }, { 'shop/wide.yaml': Buffer.from(`\ufeff${BOMB}`, 'utf16le') }],
  ['a resource beside a remote base', { resources: ['https://example.com/a.yaml', 'bomb.yaml'] }],
  ['a patch', { patches: [{ path: 'bomb.yaml' }] }],
  ['an inline patch', { patches: [{ patch: BOMB }] }],
  ['an inline strategic merge', { patchesStrategicMerge: [BOMB] }],
  ["a transformer's patch", { transformers: [json({ apiVersion: 'builtin', kind: 'PatchTransformer', patch: BOMB })] }],
  ['replacements', { replacements: [{ path: 'bomb.yaml' }] }],
])('an alias bomb in %s never reaches Kustomize', async (_, fields, files = {}) => {
  const bomb = json(fields).includes('bomb.yaml') && { 'shop/bomb.yaml': BOMB };
  const { findings } = await shop('shop', { ...kustomization('shop', fields), ...bomb, ...files });
  expect([findings, programs.calls]).toMatchObject([[{ id: 'input-limit', severity: 'error' }], []]);
});

describe('an ApplicationSet past a limit is an error', () => {
  const list = (size: number, key: string) => ({
    list: { elements: [...Array(size).keys()].map((at) => ({ [key]: `${at}` })) },
  });
  const expand = async (name: string, generator: object) => {
    const set = applicationSet(
      'set',
      [generator],
      { ...application('a', 'shop'), metadata: { name } },
      { goTemplate: true },
    );
    return (await check(repositoryWith({ ...SHOP, 'apps/set.yaml': [set] }))).found;
  };

  test.each([
    ['doubles a list', '{{ $l := list 1 }}{{ range .n }}{{ $l = list $l $l }}{{ end }}{{ len $l }}'],
    ['doubles a map', '{{ $m := dict }}{{ range .n }}{{ $m = dict "a" $m "b" $m }}{{ end }}{{ len $m }}'],
    ['doubles a text', '{{ $t := "x" }}{{ range .n }}{{ $t = printf "%s%s" $t $t }}{{ end }}'],
    ['squares a text', '{{ $t := "xx" }}{{ range .n }}{{ $t = replace "x" $t $t }}{{ end }}'],
    ['loops for ever', `${'{{ range $.n }}'.repeat(8)}${'{{ end }}'.repeat(8)}`],
  ])('if its template %s', async (_, template) => {
    expect(await expand(template, { list: { elements: [{ n: Array(60).fill(1) }] } })).toEqual([
      'error input-limit apps/set.yaml',
    ]);
  });

  test.each([
    ['a matrix', { matrix: { generators: [list(101, 'a'), list(100, 'b')] } }],
    ['a list', list(10_001, 'a')],
  ])('if %s makes too many Applications', async (_, generator) => {
    expect(await expand('{{ .a }}-{{ .b }}', generator)).toEqual(['error input-limit apps/set.yaml']);
  });
});

test('Applications that lie too deep are an error', async () => {
  const chain = [...Array(23).keys()].map((at) => [`level-${at}/a.yaml`, [application(`a${at}`, `level-${at + 1}`)]]);
  const root = repositoryWith({ ...Object.fromEntries(chain), 'level-23/a.yaml': [configMap('a')] });
  expect((await check(root)).found).toContain('error input-limit level-20/a.yaml');
});
