import { crd, object } from './objects';
import type { Case } from './support';

const [BROKEN, UNKNOWN] = ['error schema-violation', 'error unknown-field'];
const OPEN = { 'x-kubernetes-preserve-unknown-fields': true };
const STRING = { type: 'string' };
const map = (properties: object, rest: object = {}) => ({ type: 'object', properties, ...rest });
const matching = (pattern: string) => ({ type: 'string', pattern });

const PATTERNS: [pattern: string, good: string, bad: string][] = [
  ['^a(?i)b$', 'aB', 'Ab'],
  ['^(\\pL+\\s?)+$', 'größe', `${'é'.repeat(60)}!`],
  ['^[a-z]+$', 'abc', 'abc\n'],
  ['(?i)^(abort|warn)$', 'WARN', 'ignore'],
  ['^(?i)(abort|warn)?$', 'Warn', 'ignore'],
  ['\\A[[:alpha:]_][[:alnum:]]*\\z', '_a1', '1a'],
  ['^(?P<letters>\\pL+)\\-\\d{2}$', 'größe-12', 'pL-1'],
  ['^[\\w-.]+\\:{x}$', 'a-b.c:{x}', 'a/b:{x}'],
  ['^[]a]+\\x{41}.$', ']aA😀', 'bA.'],
  ['^([0-9]+(ns|ms|s)?)+$', '10s5ms', `${'1'.repeat(60)}x`],
];

const PROPERTIES = {
  size: { type: 'integer', minimum: 1, maximum: 10, exclusiveMaximum: true },
  ratio: { type: 'number' },
  mode: { type: 'string', enum: ['Fast', 'Thorough'] },
  title: { type: 'string', minLength: 1, maxLength: 2 },
  port: { 'x-kubernetes-int-or-string': true, anyOf: [{ type: 'integer' }, { type: 'string' }], pattern: '^[a-z]+$' },
  owner: map(
    { name: STRING, kind: { ...STRING, default: 'User' }, note: { ...STRING, nullable: true } },
    { required: ['name', 'kind', 'note'] },
  ),
  tags: { type: 'array', items: STRING, maxItems: 2, 'x-kubernetes-list-type': 'set' },
  listeners: {
    type: 'array',
    'x-kubernetes-list-type': 'map',
    'x-kubernetes-list-map-keys': ['name', 'protocol'],
    items: map({ name: STRING, protocol: { ...STRING, default: 'TCP' } }, { required: ['name'] }),
  },
  limits: { type: 'object', additionalProperties: map({ max: { type: 'integer' } }), maxProperties: 1 },
  values: map({ typed: map({ a: STRING }) }, OPEN),
  anything: OPEN,
  template: map({ data: STRING }, { 'x-kubernetes-embedded-resource': true }),
  source: map({ git: STRING, oci: STRING }, { oneOf: [{ required: ['git'] }, { required: ['oci'] }] }),
  address: map(
    { type: { ...STRING, default: 'IP' }, value: STRING },
    {
      oneOf: [
        { properties: { type: { enum: ['IP'] }, value: { anyOf: [{ format: 'ipv4' }, { format: 'ipv6' }] } } },
        { properties: { type: { not: { enum: ['IP'] } } } },
      ],
    },
  ),
  ip: { ...STRING, oneOf: [{ format: 'ipv4' }, { format: 'ipv6' }] },
  user: { ...STRING, not: { enum: ['root'] }, allOf: [{ minLength: 2 }] },
  ...Object.fromEntries(PATTERNS.map(([pattern], i) => [`pattern${i}`, matching(pattern)])),
};

export const WIDGET_CRD = crd('Widget', map(PROPERTIES));
WIDGET_CRD.spec.versions.push({ ...WIDGET_CRD.spec.versions[0], name: 'v1alpha1', served: false, storage: false });

export const widget = (spec: unknown, rest: object = {}) => object('example.com/v1', 'Widget', {}, { spec, ...rest });

/** Resources of `WIDGET_CRD`. The cluster suite puts each to a real API server too. */
export const SCHEMA_CASES: Case[] = [
  ['values within their bounds', widget({ size: 9, ratio: 1, mode: 'Fast', title: '😀😀', user: 'app' })],
  ['a string for a number', widget({ size: '3' }), BROKEN, 'spec.size of Widget/a is "3". use a whole number'],
  ['a fraction for a whole number', widget({ size: 1.5 }), BROKEN],
  ['a number for a string', widget({ title: 1 }), BROKEN, 'put it in quotes'],
  ['a map for a string', widget({ title: { a: 1, b: 2 } }), BROKEN],
  ['a number below its minimum', widget({ size: 0 }), BROKEN, 'at least 1'],
  ['a number at its exclusive maximum', widget({ size: 10 }), BROKEN, 'below 10'],
  ['a string that is too long', widget({ title: 'abc' }), BROKEN, 'at most 2 characters'],
  ['a value outside its enum', widget({ mode: 'fast' }), BROKEN, 'did you mean Fast?'],
  ['a number for int-or-string', widget({ port: 80 })],
  ['a string for int-or-string', widget({ port: 'http' })],
  ['a boolean for int-or-string', widget({ port: true }), BROKEN],
  ['null for an optional field', widget({ size: null, limits: { a: null } })],
  ['required fields that are defaulted or nullable', widget({ owner: { name: 'a', kind: null, note: null } })],
  ['a required field left out', widget({ owner: { note: '' } }), BROKEN, 'spec.owner.name of Widget/a is missing'],
  ['a required field that is null', widget({ owner: { name: null, note: '' } }), BROKEN],
  ['null in a list', widget({ tags: [null] }), BROKEN],
  ['a list that is too long', widget({ tags: ['a', 'b', 'c'] }), BROKEN],
  ['a repeat in a set', widget({ tags: ['a', 'a'] }), BROKEN, 'spec.tags[1]'],
  ['list entries that differ in one key', widget({ listeners: [{ name: 'a' }, { name: 'a', protocol: 'UDP' }] })],
  [
    'list entries that are equal once defaulted',
    widget({ listeners: [{ name: 'a' }, { name: 'a', protocol: 'TCP' }] }),
    BROKEN,
  ],
  ['a map that is too large', widget({ limits: { a: {}, b: {} } }), BROKEN],
  ['a fault in a map of maps', widget({ limits: { 'a.b': { max: 'x' } } }), BROKEN, 'spec.limits["a.b"].max'],
  [
    'a misspelt field',
    widget({ szie: 1 }),
    UNKNOWN,
    'spec.szie of Widget/a is not a field of its CRD. did you mean size?',
  ],
  ['a field named constructor', widget({ constructor: 1 }), UNKNOWN],
  ['a field beside spec', widget({}, { size: 1 }), UNKNOWN],
  ['an unknown field in a list', widget({ listeners: [{ name: 'a', port: 1 }] }), UNKNOWN, 'spec.listeners[0].port'],
  ['anything where unknown fields are kept', widget({ values: { a: { b: null } }, anything: [{ a: 1 }] })],
  ['an unknown field in a closed part of an open map', widget({ values: { typed: { b: '' } } }), UNKNOWN],
  ['an embedded object', widget({ template: { apiVersion: 'v1', kind: 'A', metadata: { name: 'a' }, data: '' } })],
  ['one of two forms', widget({ source: { git: 'a' } })],
  ['neither of two forms', widget({ source: {} }), BROKEN, 'spec.source.git is missing'],
  ['both of two forms', widget({ source: { git: 'a', oci: 'b' } }), BROKEN],
  ['forms that a default or a format tells apart', widget({ address: { value: '10.0.0.1' }, ip: '::1' })],
  ['a forbidden value', widget({ user: 'root' }), BROKEN],
  ['a value that breaks allOf', widget({ user: 'a' }), BROKEN],
  ...PATTERNS.flatMap(([pattern, good, bad], i): Case[] => [
    [`a match of ${pattern}`, widget({ [`pattern${i}`]: good })],
    [`no match of ${pattern}`, widget({ [`pattern${i}`]: bad }), BROKEN, pattern],
  ]),
  [
    'a version that is not served',
    widget({}, { apiVersion: 'example.com/v1alpha1' }),
    'error unserved-version',
    'use example.com/v1',
  ],
  ['a version that does not exist', widget({}, { apiVersion: 'example.com/v2' }), 'error unserved-version'],
  ['a custom resource in upper case', widget({}, { metadata: { name: 'A' } }), 'error invalid-name'],
];
