// What the API server of the current kubeconfig says of its own kinds, in the notation of src/manifest/api-table.ts.
const { execFileSync } = require('node:child_process');

const SCALARS = {
  Quantity: 'quantity',
  IntOrString: 'intOrString',
  Time: 'time',
  MicroTime: 'time',
  RawExtension: 'any',
  FieldsV1: 'any',
  JSON: 'any',
  JSONSchemaPropsOrArray: 'any',
  JSONSchemaPropsOrBool: 'any',
  JSONSchemaPropsOrStringArray: 'any',
};

function get(path) {
  return JSON.parse(execFileSync('kubectl', ['get', '--raw', path], { maxBuffer: 1 << 28 }));
}

/** `io.k8s.api.apps.v1.Deployment` is `apps.Deployment`. Any version but v1 stays in the name. */
function shortName(name) {
  const [group, version, type] = name.split('.').slice(-3);
  return [group, ...(version === 'v1' ? [] : [version]), type].join('.');
}

function referenceOf(schema) {
  return (schema.$ref ?? schema.allOf?.[0].$ref)?.split('/').at(-1);
}

/** The fields by which server-side apply tells the items apart, each with its default, or `*` for a set. */
function keysOf(schema, schemas) {
  const listType = schema['x-kubernetes-list-type'];
  const merges = !listType && schema['x-kubernetes-patch-strategy']?.includes('merge');
  const keys = schema['x-kubernetes-list-map-keys'] ?? (merges && schema['x-kubernetes-patch-merge-key']);
  if (!keys) return listType === 'set' || merges ? '*' : '';
  const { properties } = schemas[referenceOf(schema.items)];
  return [keys].flat().map((key) => (properties[key].default ? `${key}=${properties[key].default}` : key));
}

function describeApi() {
  const [kinds, types] = [{}, {}];

  function typeOf(schema, schemas) {
    const reference = referenceOf(schema);
    if (reference) return SCALARS[reference.split('.').at(-1)] ?? addType(reference, schemas);
    if (schema.items) return `[${typeOf(schema.items, schemas)}]${keysOf(schema, schemas)}`;
    if (schema.additionalProperties) return `{${typeOf(schema.additionalProperties, schemas)}}`;
    if (schema.enum) return `(${[...new Set(schema.enum)].join('|').replaceAll(' ', '~')})`;
    return schema.format === 'byte' ? 'bytes' : schema.type === 'integer' ? schema.format : schema.type;
  }

  function addType(reference, schemas) {
    const name = shortName(reference);
    if (types[name]) return name;
    types[name] = {};
    for (const [field, schema] of Object.entries(schemas[reference].properties ?? {}))
      types[name][field] = typeOf(schema, schemas);
    return name;
  }

  const { groups } = get('/apis');
  for (const apiVersion of ['v1', ...groups.flatMap(({ versions }) => versions.map((each) => each.groupVersion))]) {
    const path = apiVersion === 'v1' ? '/api/v1' : `/apis/${apiVersion}`;
    const resources = get(path).resources.filter(({ name }) => !name.includes('/'));
    const { schemas } = get(`/openapi/v3${path}`).components;
    for (const { kind, namespaced } of resources) {
      const isOfKind = (each) =>
        each.kind === kind && [each.group, each.version].filter(Boolean).join('/') === apiVersion;
      const reference = Object.keys(schemas).find((key) =>
        schemas[key]['x-kubernetes-group-version-kind']?.some(isOfKind),
      );
      (kinds[apiVersion] ??= {})[kind] = `${namespaced ? '' : '/'}${addType(reference, schemas)}`;
    }
  }
  return { kinds, types };
}

module.exports = { describeApi };
if (require.main === module) require('node:fs').writeFileSync(process.argv[2], JSON.stringify(describeApi()));
