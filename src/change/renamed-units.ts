import { Document, identityOf } from '../manifest/resource';
import { Platform } from '../model/platform';
import { mayShareCluster, Unit } from '../model/unit';

/**
 * The unit's documents, where they will be matched. An object that names no namespace stays itself when its chart gains
 * or loses a destination. `counterpart` sees that by the chart's name, so a chart that is renamed as well is given the
 * namespace of the one that has its objects on the other side.
 */
export function documentsToMatch(unit: Unit, own: Platform, other: Platform): readonly Document[] {
  const { documents, name, sync } = unit;
  if (sync?.namespace || other.unitOf({ unit: name })) return documents;
  const candidates = other.units.filter(
    (each) => each.sync?.namespace && !own.unitOf({ unit: each.name }) && mayShareCluster(unit, each),
  );
  if (candidates.length === 0) return documents;
  const isUnplaced = ({ body }: Document): boolean => !body.metadata?.namespace;
  const identities = new Set(documents.filter(isUnplaced).map(({ body }) => identityOf(body)));
  const heirs = candidates.filter((each) => each.documents.some(({ body }) => identities.has(identityOf(body))));
  const [namespace, another] = new Set(heirs.map((each) => each.sync!.namespace));
  if (!namespace || another) return documents;
  return documents.map((each) =>
    isUnplaced(each) ? { ...each, body: { ...each.body, metadata: { ...each.body.metadata, namespace } } } : each,
  );
}
