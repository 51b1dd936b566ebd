import { ObjectIndex } from '../../manifest/object-index';
import { Described } from '../../model/knowledge';
import { madeObjects } from '../../model/made-objects';
import { Edge, Preference, present, ready, Rule } from '../edge';

export const namespaceBeforeContents: Rule = (objects) => {
  const namespaces = new Map(objects.ofKind('', 'Namespace').map((namespace) => [namespace.name, namespace]));
  const edges: Edge[] = [];
  for (const resource of namespaces.size > 0 ? objects.own : []) {
    const namespace = namespaces.get(resource.namespace);
    if (namespace) edges.push(present(namespace, resource, 'it is in that namespace'));
  }
  return edges;
};

/** One maker for each namespace that no manifest declares, chosen whatever the order of the input. */
function namespaceMakers(objects: ObjectIndex): Map<string, Described> {
  const makers = new Map<string, Described>();
  const rank = ({ resource, facts }: Described): string => `${Number(Boolean(facts.installsInto))} ${resource.key}`;
  for (const made of objects.view(madeObjects)) {
    const { kind, name, resource } = made;
    if (kind !== 'Namespace' || name === resource.namespace || objects.find('', kind, '', name)) continue;
    if (!makers.has(name) || rank(made) < rank(makers.get(name)!)) makers.set(name, made);
  }
  return makers;
}

/** Argo CD moves a Namespace ahead of its contents, but applies any other kind that makes one after them. */
export const makerBeforeNamespaceContents: Rule = (objects) => {
  const makers = namespaceMakers(objects);
  return (makers.size > 0 ? objects.own : []).flatMap((resource): Edge[] => {
    const maker = makers.get(resource.namespace);
    if (!maker) return [];
    const reason = 'that makes its namespace';
    // What a release installs may need the objects beside it, so they must not wait for its health.
    if (maker.facts.installsInto)
      return [present(maker.resource, resource, reason, { preference: Preference.SILENT, follows: true })];
    return [
      ready(maker.resource, resource, reason, {
        preference: Preference.STRONG,
        hazard: { id: 'needs-later-object', outcome: 'rejected', inSameWave: true, guess: true },
      }),
    ];
  });
};
