import { ObjectIndex } from '../../model/object-index';
import { Resource } from '../../manifest/resource';
import { schemaOf, validate } from '../../schema';
import { knownSchema } from '../../schema/known';
import { isLasting } from '../../schema/known/lasting';
import { straysIn } from '../../schema/known/strays';

/**
 * The own objects of an operator's kind that its schema does not refuse, so that a rule can rely on their types, and
 * does not say again what the schema has said. What a newer CRD may accept hides no rule.
 */
export function wellFormed(objects: ObjectIndex, group: string, kind: string): Resource[] {
  return objects.ofKind(group, kind).filter(({ body, external }) => {
    const known = external ? undefined : knownSchema(body.apiVersion, kind);
    if (!known?.openApi || body.spec === undefined || body.spec === null) return false;
    const given = schemaOf(body, objects)!;
    const { unknown = [], invalid = [] } = given.source === 'crd' ? validate(body, given) : {};
    // A CRD in the input may leave open what the operator does not.
    return (
      unknown.length + invalid.length === 0 &&
      !validate(body, known).invalid.some((violation) => isLasting(group, kind, violation)) &&
      !straysIn(body, known.openApi).some(({ isMistake }) => isMistake)
    );
  });
}
