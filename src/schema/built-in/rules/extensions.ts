import { isRecord, list, record, Untyped } from '../../../manifest/json';
import * as syntax from '../../../manifest/syntax';
import { show } from '../../field-report';
import { VALUE_TYPES } from '../../value-types';
import {
  alike,
  among,
  each,
  forbid,
  matching,
  must,
  need,
  onlyAndAlways,
  Place,
  range,
  Rule,
  RulesByType,
  unique,
} from './rule';
import { DNS_SUBDOMAIN, PORT } from './values';
import { clientConfig, REVIEW_VERSIONS, serviceReference } from './webhooks';

const NAME = matching(syntax.SERVICE_NAME);
const KIND = must('letters and digits, starting with a letter', (kind) =>
  syntax.SERVICE_NAME.accepts(kind.toLowerCase()),
);
const TYPE = among('object array string integer number boolean');
const OPEN = 'x-kubernetes-preserve-unknown-fields';
const [LIST_TYPE, MAP_TYPE] = ['x-kubernetes-list-type', 'x-kubernetes-map-type'];
const UNSUPPORTED = new Set(['$ref', '$schema', 'id', 'definitions', 'dependencies', 'patternProperties']);
const APPROVAL = 'api-approved.kubernetes.io';

function namedAs(at: Place, expected: string): void {
  const name = at.body.metadata?.name;
  if (name && name !== expected)
    at.refuse('metadata.name', `is ${show(name)}`, `use ${expected}, as its spec has it`, [name, expected]);
}

function inspectListType(schema: Untyped, at: Place): void {
  const [listType, keys] = [schema[LIST_TYPE], schema['x-kubernetes-list-map-keys']];
  at.apply([LIST_TYPE], listType, among('atomic set map'));
  if (listType !== 'map') return forbid(at, ['x-kubernetes-list-map-keys'], keys, 'the list type is not map');
  need(at, ['x-kubernetes-list-map-keys'], keys, 'the list type is map');
  list(keys).forEach((key, i) => {
    const field = schema.items?.properties?.[key];
    if (!field || (field.default === undefined && !list(schema.items.required).includes(key)))
      at.refuseValue(
        ['x-kubernetes-list-map-keys', i],
        key,
        'name a field of the items that is required or has a default',
      );
  });
}

/** An alternative only narrows values. It may have a type just to spell out "an integer or a string". */
const ALTERNATIVE: Rule = (schema, at) => {
  for (const key of ['description', 'title', 'default', 'additionalProperties', 'nullable', '$ref', 'id'])
    forbid(at, [key], schema[key] || undefined, 'it is inside allOf, anyOf, oneOf or not');
  if (schema.type !== 'integer' && schema.type !== 'string')
    forbid(at, 'type', schema.type, 'it is inside allOf, anyOf, oneOf or not');
};

/** What makes a schema structural. The table does not type `items` and `additionalProperties`, so they may be anything. */
const STRUCTURAL: Rule = (schema, at) => {
  if (!isRecord(schema)) return;
  const { type, properties, items, additionalProperties } = schema;
  if (type) at.apply('type', type, TYPE);
  else if (!schema['x-kubernetes-int-or-string'] && !schema[OPEN])
    need(at, 'type', type, 'every field of a CRD has one, or x-kubernetes-preserve-unknown-fields');
  if (type === 'array') need(at, 'items', items, 'the type is array');
  if (schema.uniqueItems) at.refuseValue('uniqueItems', true, 'use x-kubernetes-list-type: set');
  for (const key in schema)
    if (UNSUPPORTED.has(key) && Object.keys(schema[key] ?? {}).length > 0)
      forbid(at, [key], schema[key], 'a CRD does not support it');
  forbid(at, 'additionalItems', schema.additionalItems, 'a CRD does not support it');
  if (type === 'object') at.apply([MAP_TYPE], schema[MAP_TYPE], among('atomic granular'));
  else forbid(at, [MAP_TYPE], schema[MAP_TYPE], 'the type is not object');
  if (type !== 'array') forbid(at, [LIST_TYPE], schema[LIST_TYPE], 'the type is not array');
  for (const keyword of ['allOf', 'anyOf', 'oneOf'])
    if (Array.isArray(schema[keyword])) at.apply(keyword, schema[keyword], each(ALTERNATIVE));
  at.apply('not', schema.not, ALTERNATIVE);
  if (schema[OPEN] === false) at.refuseValue([OPEN], false, 'use true, or leave it out');
  if (schema.default !== undefined && VALUE_TYPES.get(type)?.has(schema.default) === false && schema.default !== null)
    at.refuseValue('default', schema.default, `use ${VALUE_TYPES.get(type)!.name}, as its type says`);
  if (schema[LIST_TYPE] || schema['x-kubernetes-list-map-keys']) inspectListType(schema, at);
  if (additionalProperties !== undefined && additionalProperties !== true && Object.keys(record(properties)).length > 0)
    forbid(at, 'additionalProperties', additionalProperties, 'it has properties');
  for (const name in record(properties)) at.apply(['properties', name], properties[name] ?? {}, STRUCTURAL);
  if (items) at.apply('items', items, STRUCTURAL);
  if (additionalProperties) at.apply('additionalProperties', additionalProperties, STRUCTURAL);
};

const DEFINITION: Rule = ({ spec: { group, names }, metadata }, at) => {
  if (group && names?.plural) namedAs(at, `${names.plural}.${group}`);
  if (/(^|\.)(k8s|kubernetes)\.io$/.test(group))
    need(at, ['metadata', 'annotations', APPROVAL], metadata?.annotations?.[APPROVAL], "the group is Kubernetes' own");
};

const ONE_STORED: Rule = (versions: Untyped[], at) => {
  unique('name')(versions, at);
  const count = versions.filter(({ storage }) => storage).length;
  if (count !== 1 && versions.length > 0) at.refuse('', `has ${count} with storage: true`, 'mark exactly one');
};

const under = (...tops: string[]): Rule =>
  must(`a path under ${tops.join(' or ')}`, (path) => tops.some((top) => path.startsWith(`${top}.`)));

export const EXTENSION_RULES: RulesByType = {
  'apiextensions.CustomResourceDefinition': () => ({ required: 'spec', check: DEFINITION }),
  'apiextensions.CustomResourceDefinitionSpec': () => ({
    required: 'group names scope versions',
    fields: {
      group: must('a DNS name with a dot', (group) => group.includes('.') && syntax.DNS_SUBDOMAIN.accepts(group)),
      scope: among('Namespaced Cluster'),
      versions: ONE_STORED,
      preserveUnknownFields: must('x-kubernetes-preserve-unknown-fields in the schema', (value) => !value),
    },
  }),
  'apiextensions.CustomResourceDefinitionNames': () => ({
    required: 'plural kind',
    fields: {
      ...alike('plural singular', NAME),
      ...alike('shortNames categories', each(NAME)),
      ...alike('kind listKind', KIND),
    },
    check: ({ kind, listKind }, at) => kind === listKind && at.refuseValue('listKind', listKind, `use ${kind}List`),
  }),
  'apiextensions.CustomResourceDefinitionVersion': () => ({
    required: 'name schema',
    fields: { name: NAME },
    check: ({ deprecated, deprecationWarning }, at) =>
      deprecated || forbid(at, 'deprecationWarning', deprecationWarning, 'the version is not deprecated'),
  }),
  'apiextensions.CustomResourceValidation': () => ({
    required: 'openAPIV3Schema',
    fields: {
      openAPIV3Schema: (schema, at) =>
        schema.type && schema.type !== 'object'
          ? at.refuseValue('type', schema.type, 'use object')
          : STRUCTURAL(schema, at),
    },
  }),
  'apiextensions.ValidationRule': () => ({ required: 'rule' }),
  'apiextensions.CustomResourceColumnDefinition': () => ({
    required: 'name type jsonPath',
    fields: {
      type: among('string integer number boolean date'),
      format: among('int32 int64 float double byte date date-time password'),
      jsonPath: must('a path that starts with "."', (path) => path.startsWith('.')),
    },
  }),
  'apiextensions.CustomResourceSubresourceScale': () => ({
    required: 'specReplicasPath statusReplicasPath',
    fields: {
      specReplicasPath: under('.spec'),
      statusReplicasPath: under('.status'),
      labelSelectorPath: under('.spec', '.status'),
    },
  }),
  'apiextensions.CustomResourceConversion': () => ({
    required: 'strategy',
    fields: { strategy: among('None Webhook') },
    check: ({ strategy, webhook }, at) => {
      for (const field of ['clientConfig', 'conversionReviewVersions'])
        at.apply('webhook', webhook ?? {}, (map) =>
          onlyAndAlways(at, map, field, strategy === 'Webhook', `the strategy is ${strategy}`),
        );
    },
  }),
  'apiextensions.WebhookConversion': () => ({ fields: { conversionReviewVersions: REVIEW_VERSIONS } }),
  'apiextensions.WebhookClientConfig': clientConfig,
  'apiextensions.ServiceReference': serviceReference,
  'apiregistration.APIService': () => ({
    required: 'spec',
    check: ({ spec: { version, group } }, at) => version && namedAs(at, `${version}.${group ?? ''}`),
  }),
  'apiregistration.APIServiceSpec': () => ({
    required: 'version groupPriorityMinimum versionPriority',
    fields: {
      group: DNS_SUBDOMAIN,
      version: NAME,
      groupPriorityMinimum: range(1, 20000),
      versionPriority: range(1, 1000),
    },
    check: ({ service, caBundle, insecureSkipTLSVerify }, at) => {
      if (!service) forbid(at, 'insecureSkipTLSVerify', insecureSkipTLSVerify || undefined, 'it has no service');
      if (!service || insecureSkipTLSVerify)
        forbid(at, 'caBundle', caBundle, service ? 'it skips verification' : 'it has no service');
    },
  }),
  'apiregistration.ServiceReference': () => ({ required: 'name namespace', fields: { port: PORT } }),
};
