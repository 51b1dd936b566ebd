import { annotated } from '../support/objects';
import { crd } from '../checks/objects';
import { Case, testCases } from '../checks/support';
import { resource } from './objects';

const STRING = { type: 'string' };
const widget = (schema: object, spec: unknown) => [
  annotated(crd('Widget', schema), { 'argocd.argoproj.io/sync-wave': '-1' }),
  resource('example.com/v1', 'Widget', spec),
];
const ruled = (schema: object, rule: string, more?: object) => ({
  ...schema,
  'x-kubernetes-validations': [{ rule, ...more }],
});
const map = (properties: object) => ({ type: 'object', properties });
const SET = { type: 'array', items: STRING, 'x-kubernetes-list-type': 'set' };
const CUBIC = ruled(
  { type: 'array', items: { type: 'integer' } },
  'self.all(x, self.all(y, self.all(z, x + y + z < 3)))',
);
const RANGE = map({ min: { type: 'integer' }, max: { type: 'integer', default: 3 } });

/** A rule, a value that keeps it, and one that breaks it. */
const RULES: [schema: object, rule: string, good: unknown, bad: unknown][] = [
  [RANGE, 'self.min <= self.max', { min: 3 }, { min: 4 }],
  [map({ namespace: STRING }), 'has(self.__namespace__)', { namespace: 'a' }, {}],
  [map({ 'x-y': STRING }), "self.x__dash__y == 'a'", { 'x-y': 'a' }, { 'x-y': 'b' }],
  [map({ a: { ...STRING, nullable: true } }), '!has(self.a)', { a: null }, { a: '' }],
  [STRING, 'self.matches(r"""^[[:alpha:]]+\\z""")', 'ab', 'a1'],
  [STRING, "self.matches ('^[[:alpha:]]+$')", 'ab', 'a1'],
  [SET, "self.join(',') == 'b,a'", ['b', 'a'], ['b', 'c']],
  [SET, "self[size(self) - 1] == 'a'", ['b', 'a'], ['b', 'c']],
  [map({ a: SET, b: SET }), 'self.a == self.b', { a: ['b', 'a'], b: ['a', 'b'] }, { a: ['a'], b: ['b'] }],
  [STRING, 'self.lowerAscii() == self', '\u00c9', 'E'],
  [STRING, "self.indexOf('a') == 1", '\u{1f600}a', 'a'],
  [STRING, "self.matches('^(a+)+$')", 'aa', `${'a'.repeat(60)}b`],
  [STRING, "self != 'matches('", 'a', 'matches('],
  [STRING, "duration(self) >= duration('1m')", '90s', '30s'],
  [{ ...STRING, format: 'duration' }, "self >= duration('1m')", '90s', '30s'],
  [STRING, 'isIP(self)', '192.0.2.1', '192.0.2.256'],
  [STRING, 'isCIDR(self)', '192.0.2.0/24', '192.0.2.0/33'],
  [STRING, 'isURL(self)', 'https://example.com/a', 'example.com'],
  [STRING, "isQuantity(self) && quantity(self).isLessThan(quantity('1Gi'))", '900Mi', '2G'],
  [{ type: 'number' }, 'self / 2.0 > 1.0', 3, 2],
];

describe("a CRD's rules", () => {
  testCases([
    ...RULES.flatMap(([schema, rule, good, bad]): Case[] => [
      [rule, widget(ruled(schema, rule), good)],
      [rule, widget(ruled(schema, rule), bad), 'error schema-violation', rule],
    ]),
    [
      'a message and a field',
      widget(ruled(RANGE, 'self.min < 3', { message: 'too many', fieldPath: '.min' }), { min: 3 }),
      'error schema-violation',
      'spec.min of Widget/ns/a breaks a rule of its CRD: too many',
    ],
    [
      'a computed message',
      widget(ruled(RANGE, 'self.min < 3', { messageExpression: "'above ' + string(self.max)" }), { min: 3 }),
      'error schema-violation',
      'above 3',
    ],
    ['loops within loops', widget(CUBIC, [0, 1]), 'error schema-violation'],
    ['more steps than the server would take', widget(CUBIC, Array(101).fill(1))],
    ['a function that we lack', widget(ruled(STRING, 'isSemver(self)'), 'a')],
    ['a rule that cannot be parsed', widget(ruled(STRING, 'self =='), 'a')],
    ['a rule of updates', widget(ruled(STRING, 'self != oldSelf'), 'a')],
    ['a wrong type, which is one fault', widget(ruled(STRING, "self == 'a'"), 1), 'error schema-violation', 'quotes'],
  ]);
});

describe('formats', () => {
  testCases(
    [
      ['ipv4', '192.0.2.01', '192.0.2'],
      ['ipv6', '2001:db8::1', '192.0.2.1'],
      ['cidr', '192.0.2.0/24', '192.0.2.0'],
      ['date-time', '2030-01-02T03:04:05Z', '2030-01-02'],
      ['byte', 'aGk=', 'not base64'],
    ].flatMap(([format, good, bad]): Case[] => [
      [format, widget({ ...STRING, format }, good)],
      [format, widget({ ...STRING, format }, bad), 'error schema-violation'],
    ]),
  );
});
