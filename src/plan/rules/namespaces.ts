import { ObjectIndex } from '../../model/object-index';
import { allProvisions, MadeObject } from '../../model/provides';
import { resolve } from '../../model/resolve';
import { Edge, Preference, present, ready, Rule } from '../edge';
import { REJECTED, SILENT } from './connect';

const LABELS_FIRST = { preference: Preference.STRONG };

export const namespaceBeforeContents: Rule = (objects) => {
  const namespaces = new Map(objects.ofKind('', 'Namespace').map((each) => [each.name, resolve(objects, each)]));
  const edges: Edge[] = [];
  (namespaces.size > 0 ? objects.all : []).forEach((resource) => {
    const { object, status } = namespaces.get(resource.namespace) ?? {};
    // The manifest of one that is there anyway only adds labels.
    if (object)
      edges.push(
        present(object, resource, 'it is in that namespace', status === 'built-in' ? LABELS_FIRST : undefined),
      );
  });
  return edges;
};

/** One maker for each namespace that no manifest declares, chosen whatever the order of the input. */
export function namespaceMakers(objects: ObjectIndex): Map<string, MadeObject> {
  const makers = new Map<string, MadeObject>();
  const rank = ({ maker, facts }: MadeObject): string => `${Number(Boolean(facts?.installsInto))} ${maker.key}`;
  for (const made of objects.view(allProvisions).objects) {
    const { kind, name, maker } = made;
    if (kind !== 'Namespace' || name === maker.namespace || resolve(objects, made).status !== 'made') continue;
    if (!makers.has(name) || rank(made) < rank(makers.get(name)!)) makers.set(name, made);
  }
  return makers;
}

/** Argo CD moves a Namespace ahead of its contents, but applies any other kind that makes one after them. */
export const makerBeforeNamespaceContents: Rule = (objects) => {
  const makers = objects.view(namespaceMakers);
  return (makers.size > 0 ? objects.all : []).flatMap((resource) => {
    const made = makers.get(resource.namespace);
    if (!made) return [];
    const reason = 'that makes its namespace';
    // What a release installs may need the objects beside it, so they must not wait for its health.
    if (made.facts?.installsInto) return present(made.maker, resource, reason, SILENT);
    return ready(made.maker, resource, reason, { preference: Preference.STRONG, hazard: { ...REJECTED, guess: true } });
  });
};
