import { BuiltInKind } from '../../manifest/api-table';
import { memoize } from '../../manifest/json';
import { isBuiltInGroup } from '../../manifest/kinds';
import { groupOf } from '../../manifest/resource';
import { KindSchema } from '../kind-schema';
import { LITERAL, PLAIN, Shape, shapeOfField } from '../shape';
import { ApiSchema, apiSchemaOf } from './api-schema';
import { BUILT_IN_SHAPES } from './shapes';
import { builtInKind, builtInKindsByName } from './versions';

/** Whether no CRD can supply this group: that of a CRD has a dot, and is not one of Kubernetes' own. */
export function isOwnApi(group: string): boolean {
  return !group.includes('.') || isBuiltInGroup(group);
}

/** Adds what the table knows to the defaults that it lacks: list keys, quantities, and which maps are the user's. */
function withTable(shape: Shape, schema: ApiSchema): Shape {
  if (shape.literal) return shape;
  const item = schema.items ?? schema;
  const ofField = (name: string): Shape => {
    const field = item.below(name);
    if (item.values?.takesAnyString || item.values?.type === 'bytes') return LITERAL;
    return field ? withTable(shapeOfField(shape, name), field) : shapeOfField(shape, name);
  };
  return {
    defaults: shape.defaults,
    unordered: shape.unordered,
    key: shape.key ?? (schema.listKeys?.length ? schema.listKeys.map(([name]) => name) : undefined),
    quantity: item.type === 'quantity',
    ofField: item.struct ? memoize(ofField) : ofField,
  };
}

const shapeOfType = memoize(({ group, kind, type }: BuiltInKind) =>
  withTable(BUILT_IN_SHAPES[`${group}/${kind}`] ?? PLAIN, apiSchemaOf(type, undefined)),
);

export function builtInSchema(apiVersion: string, kind: string): KindSchema | undefined {
  const group = groupOf(apiVersion);
  if (!isOwnApi(group)) return undefined;
  const known = builtInKind(apiVersion, kind);
  return {
    source: 'built-in',
    type: known?.type,
    // Only a comparison needs it. A version that the table lacks is read as the kind's present one.
    get shape() {
      const nearest =
        known ??
        builtInKindsByName()
          .get(kind)
          ?.find((each) => each.group === group);
      return nearest ? shapeOfType(nearest) : PLAIN;
    },
  };
}
