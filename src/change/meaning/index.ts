import { isBuiltInGroup } from '../../manifest/kinds';
import { ObjectIndex } from '../../manifest/object-index';
import { Resource } from '../../manifest/resource';
import { BUILT_IN_SHAPES } from './built-in-shapes';
import { schemaOf, shapeOfSchema } from './custom-shapes';
import { differences, FieldChange } from './differences';
import { METADATA, PLAIN } from './shape';
import { contentOf } from './stored-form';

/** How two versions of one object differ in meaning. `objects` has the CRD, if anything does. */
export function changedFields(before: Resource, after: Resource, objects: ObjectIndex): FieldChange[] {
  const builtIn = isBuiltInGroup(after.group);
  const own = builtIn
    ? (BUILT_IN_SHAPES[`${after.group}/${after.kind}`] ?? PLAIN)
    : shapeOfSchema(schemaOf(after, objects));
  const fields = differences(contentOf(before), contentOf(after), {
    ...own,
    fields: { ...own.fields, metadata: METADATA },
  });
  // A CRD's webhook may convert between versions in any way, so there the version is part of the meaning.
  const [old, now] = [before.body.apiVersion, after.body.apiVersion];
  return builtIn || old === now
    ? fields
    : [{ path: 'apiVersion', pattern: 'apiVersion', before: old, after: now }, ...fields];
}
