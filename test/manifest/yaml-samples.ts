import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';

export const CASES = join(__dirname, '..', 'fixtures', 'yaml-cases');
export const HEAD = 'apiVersion: x/v1\nkind: X\nmetadata: {name: a}\n';

export const HARD_STRINGS: string[] = [
  ...JSON.parse(readFileSync(join(CASES, 'strings.json'), 'utf8')),
  '+argocd:skip-file-rendering',
  'a +argocd:skip-file-rendering b',
  'a\n# +argocd:skip-file-rendering\n',
  '__proto__',
  'e3',
  '-inf',
  '--',
  '--a',
  '-a',
  'a:',
  'a:b',
  '1m',
  '1Ei',
  '1e',
  'a\n...\n',
  '# a\nb',
  'a\n\n\nb',
  '$&\n$1\n',
  'a\n\u00a0\n',
  ...[999, 1000, 1001, 1023, 1024, 1025, 5000].flatMap((length) => [
    'k'.repeat(length),
    'é'.repeat(length),
    '\n'.repeat(length),
  ]),
];

export const HARD_VALUES: unknown[] = [
  [],
  {},
  [[]],
  [{}],
  [[[1], []], [[{ a: [[2]] }]]],
  { a: {}, b: [], c: null },
  [null, true, false],
  [{ ['k'.repeat(2000)]: ['a\nb\n'], b: 1 }],
  0,
  -1,
  0.1,
  -2.5e-7,
  1e-7,
  5e-324,
  1e15,
  2 ** 53 - 1,
  -(2 ** 53),
  2 ** 63,
  1e20,
  1e21,
  1.5e300,
  Number.MAX_VALUE,
  0.1 + 0.2,
];

export function holding(v: unknown, name = 'a'): any {
  return { apiVersion: 'x/v1', kind: 'X', metadata: { name }, v };
}

const PIECES = [
  ...' \n\t\r:#-?,[]{}&*!|>\'"%@`\\._+=~<01789exob\u00a0\u0085\u2028\ufeff\u007fé😀',
  '\n  ',
  ': ',
  '---',
  'no',
  'null',
  'text',
  'Mi',
];
const text = fc.oneof(
  fc.string({ unit: fc.constantFrom(...PIECES), maxLength: 5 }),
  fc.string({ unit: fc.constantFrom('a', 'b c', '\n', '\n', ' ', '\t', '#', '- ', ': ') }),
  fc.string({ unit: 'binary', maxLength: 4 }),
  fc.constantFrom(...HARD_STRINGS.filter(({ length }) => length < 100)),
);
const number = fc.oneof(fc.integer(), fc.double({ noNaN: true, noDefaultInfinity: true })).map((value) => value || 0);

/** Any JSON value, leaning towards text that looks like YAML syntax. */
export const jsonValue = fc.letrec((tie) => ({
  value: fc.oneof({ maxDepth: 4 }, text, text, number, fc.constantFrom(true, false, null), tie('list'), tie('map')),
  list: fc.array(tie('value'), { maxLength: 4 }),
  map: fc.dictionary(text, tie('value'), { maxKeys: 4, noNullPrototype: true }),
})).value;

/** YAML that js-yaml alone would refuse or read differently, with kubectl's value for `v`. */
export const KUBECTL_READINGS: [string, string, unknown][] = [
  ['a list closed under its key', 'v:\n  a: [\n  1,\n  2\n  ]\n', { a: [1, 2] }],
  [
    'a map continued at the margin',
    'v:\n- a: {\n"b": "}", # ]\nc: it\'s\n}\n  d: 1\n',
    [{ a: { b: '}', c: "it's" }, d: 1 }],
  ],
  ['quoted text continued at the margin', "v:\n  - \"a\nb\"\n  - 'c''\n\nd'\n", ['a b', "c'\nd"]],
  [
    'brackets in a block beside such a list',
    'v:\n  a: |\n    b: [\n    "\n  c: d\n    [e\n  f: [\n  ]\n',
    { a: 'b: [\n"\n', c: 'd [e', f: [] },
  ],
  [
    'tabs between the parts of a list',
    'v:\n  a:\t[b\tc,\t"d,\t"\t,\n\t\t{e:\tf}]\n',
    { a: ['b\tc', 'd,\t', { e: 'f' }] },
  ],
  ['a comment with no space before it', 'v:\n- "a"#b\n- [1]#c\n', ['a', [1]]],
  ['a merge below the key it replaces', 'a: &x {p: 1}\nv:\n  p: 2\n  <<: *x\n', { p: 1 }],
  ['a merge of several maps', 'v:\n  <<: [{p: 1}, {p: 2, q: 2}]\n  "<<": 3\n', { p: 1, q: 2, '<<': 3 }],
  [
    'keys that are not text',
    'v: {1: a, yes: b, 0x10: c, 1.23456789: d, 1e7: e, 1.50: f}\n',
    { '1': 'a', true: 'b', '16': 'c', '1.2345679': 'd', '1e+07': 'e', '1.5': 'f' },
  ],
  [
    'tags',
    'v: [!foo 1, !!str 1, !!float 1, !!int "1", !!set {a: ~}, !!null ""]\n',
    ['1', '1', 1, 1, { a: null }, null],
  ],
  [
    'odd numbers',
    'v: [1e999, 0x, 0b-1, -0b11, 1_, +_1, -0, ._5, .5_0, 1._, 0X1F, 0o8, 1e22]\n',
    ['1e999', '0x', -1, -3, 1, 1, 0, '._5', 0.5, 1, 31, '0o8', 1e22],
  ],
  ['a key repeated word for word', 'v: {a: b, a: b}\n', { a: 'b' }],
  ['a redefined anchor', 'v: [&a 1, &b [*a], &a 2, *b, *a]\n', [1, [1], 2, [1], 2]],
  ['a block with no final newline', 'v: |\n  a', 'a\n'],
  ['an end marker', 'v: 1\n...\n', 1],
];
