import { ObjectIndex } from '../../model/object-index';
import { Resource } from '../../manifest/resource';
import { schemaOf, validate } from '../../schema';
import { knownSchema } from '../../schema/known';
import { straysIn } from '../../schema/known/strays';

/**
 * The own objects of an operator's kind that fit its schema, so that a rule can rely on their types, and does not say
 * again what the schema has said.
 */
export function wellFormed(objects: ObjectIndex, group: string, kind: string): Resource[] {
  return objects.ofKind(group, kind).filter(({ body, external }) => {
    const known = external ? undefined : knownSchema(body.apiVersion, kind);
    if (!known?.openApi || body.spec === undefined || body.spec === null) return false;
    const given = schemaOf(body, objects)!;
    const { unknown = [], invalid = [] } = given.source === 'crd' ? validate(body, given) : {};
    // A CRD in the input may leave open what the operator does not.
    return (
      unknown.length + invalid.length + validate(body, known).invalid.length === 0 &&
      !straysIn(body, known.openApi).some(({ isMistake }) => isMistake)
    );
  });
}
