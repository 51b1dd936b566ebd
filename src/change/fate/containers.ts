// What goes with a Namespace or a CRD, whatever its own deployer would do.
import { isContainer } from '../../deployers/apply/retention';
import { destroys, Fate, Fates, UPDATED } from '../../deployers/fate';
import { groupBy, text } from '../../manifest/json';
import { isCrd, labelOf, Resource } from '../../manifest/resource';
import { ObjectIndex, keyedView } from '../../model/object-index';
import { isMet, resolve } from '../../model/resolve';
import { counterpart, Sides } from '../sides';

const byNamespace = (objects: ObjectIndex): Map<string, Resource[]> =>
  groupBy(objects.own, ({ namespace }) => namespace);

export const contentsOf = keyedView((objects, container: Resource): readonly Resource[] => {
  const { spec } = container.body;
  if (!isCrd(container)) return objects.view(byNamespace).get(container.name) ?? [];
  return objects.ofKind(text(spec?.group), text(spec?.names?.kind)).filter(({ external }) => !external);
});

/** Adds to the fates of the old objects what follows from those of their Namespaces and CRDs. */
export function spreadToContents(fates: Map<Resource, Fates>, { before, after }: Sides<ObjectIndex>): void {
  for (const [container, own] of [...fates].filter(([each]) => isContainer(each))) {
    const doom = own.find(destroys);
    if (!doom) continue;
    const address = { group: '', kind: 'Namespace', namespace: '', name: container.name };
    const comesBack = doom.outcome === 'deleted' && !isCrd(container) && isMet(resolve(after, address));
    for (const resource of contentsOf(before, container)) {
      const [first, ...rest] = fates.get(resource) ?? [UPDATED];
      if (first.outcome === 'deleted' || first.outcome === 'replaced') continue;
      const isWanted = counterpart(resource, after) !== undefined;
      const fate: Fate = {
        ...doom,
        outcome: !isWanted ? 'deleted' : comesBack ? 'replaced' : doom.outcome,
        because: `it ${doom === own[0] && doom.outcome !== 'may-be-replaced' ? 'goes' : 'may go'} with ${labelOf(container)}`,
      };
      const isForetold = doom === own[0] && (isWanted || doom.outcome !== 'may-be-replaced');
      fates.set(resource, isForetold ? [fate] : [first, ...rest, fate]);
    }
  }
}
