import { readFileSync } from 'node:fs';
import { loadAll } from 'js-yaml';
import { installedCrds } from '../support/crds';
import { sharedFile } from '../support/shared';

const UPSTREAM = ['traefik', 'cert-manager']
  .flatMap((name) => loadAll(readFileSync(sharedFile('crds', `${name}.yaml`), 'utf8')) as any[])
  .filter(Boolean);
const OURS = installedCrds();

/** All that the API server acts on: no prose, no order of names, and nothing that only repeats a default. */
function meaningOf({ ...schema }: any): any {
  const { properties, items, additionalProperties } = schema;
  if (schema['x-kubernetes-list-type'] === 'atomic') delete schema['x-kubernetes-list-type'];
  if (schema['x-kubernetes-int-or-string'] && schema.anyOf) {
    expect(schema.anyOf).toEqual([{ type: 'integer' }, { type: 'string' }]);
    delete schema.anyOf;
  }
  return {
    ...schema,
    description: undefined,
    required: schema.required?.toSorted(),
    enum: schema.enum?.toSorted(),
    'x-kubernetes-validations': schema['x-kubernetes-validations']?.map((rule: any) => ({
      ...rule,
      message: undefined,
    })),
    properties: properties && Object.fromEntries(Object.entries(properties).map(([k, v]) => [k, meaningOf(v)])),
    items: items && meaningOf(items),
    additionalProperties: additionalProperties && meaningOf(additionalProperties),
  };
}

function definitionOf({ spec: { versions, ...spec } }: any): any {
  const served = versions.map(({ name, served, storage, subresources, schema }: any) => {
    return { name, served, storage, subresources, schema: meaningOf(schema.openAPIV3Schema) };
  });
  return { ...spec, versions: served };
}

const nameOf = (crd: any): string => crd.metadata.name;

test('we install the CRDs that Traefik and cert-manager have, and no others', () => {
  expect(OURS.map(nameOf).sort()).toEqual(UPSTREAM.map(nameOf).sort());
});

test.each(UPSTREAM.map((crd) => [nameOf(crd), crd]))(
  "%s has upstream's fields, types, limits, defaults and rules",
  (name, upstream) => {
    expect(definitionOf(OURS.find((crd) => nameOf(crd) === name))).toEqual(definitionOf(upstream));
  },
);
