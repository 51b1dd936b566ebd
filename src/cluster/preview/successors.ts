import { cascades } from '../../deployers/definitions';
import { hookOf } from '../../deployers/argo-cd/hooks';
import { errorAt, Finding } from '../../findings/finding';
import { labelOf, Resource } from '../../manifest/resource';
import { isContainer } from '../../deployers/apply/retention';
import { lossOf } from '../../model/data';
import { possiblePredecessors } from '../inventory/absent-charts';
import { ClusterState } from '../inventory/cluster-state';
import { addressOf } from '../inventory/inventory';
import { Leftover } from '../prune/plan';
import { Target } from '../target';
import { Intent } from './intents';

/** Whether it keeps data under its own name, so that one of another name starts with none. */
function isStore({ order }: Target, resource: Resource): boolean {
  const { body } = resource;
  return !isContainer(resource) && !cascades(body) && !hookOf(body) && lossOf(order, resource) !== undefined;
}

function mayReplace(added: Resource, old: Resource): boolean {
  return added.group === old.group && added.kind === old.kind && added.namespace === old.namespace;
}

/**
 * The stores that leave the files just as an empty one of their kind comes, which is what renaming one, or its chart,
 * does. Nothing is deleted, but once the new one has been written to there are two halves.
 */
export function abandonedStores(
  target: Target,
  state: ClusterState,
  intents: readonly Intent[],
  leftovers: readonly Leftover[],
): Finding[] {
  const added = intents
    .filter(({ resource, live, skipped }) => !live && !skipped && isStore(target, resource))
    .map(({ resource }) => resource)
    .filter(({ body: { spec } }) => !(spec?.dataSource ?? spec?.dataSourceRef ?? spec?.volumeName));
  if (added.length === 0) return [];
  const findings = new Map<string, Finding>();
  const report = (old: Resource, successors: readonly Resource[], what: string, fix: string): void => {
    const successor = successors.find((each) => mayReplace(each, old));
    const cause = successor && `${labelOf(old)} ${what}, and ${labelOf(successor)} would start empty beside it`;
    if (cause) findings.set(old.key, errorAt(old, 'data-left-behind', cause, fix));
  };
  for (const { resource, live, hasLeft, isManagedElsewhere } of leftovers) {
    if (!hasLeft && !isManagedElsewhere && isStore(target, { ...resource, body: live }))
      report(resource, added, 'has left the files', 'keep the old name, or copy the data first');
  }
  const defined = new Set(intents.map(({ resource }) => resource.key));
  for (const chart of target.charts) {
    const successors = added.filter((each) => chart.resources.includes(each));
    for (const inventory of successors.length > 0 ? possiblePredecessors(target, state, chart) : []) {
      const what = `belongs to chart ${inventory.chart}, which is not in these files`;
      const fix = `if that chart was renamed, keep the names of its objects and pass --renamed-from ${addressOf(inventory)}`;
      for (const { resource, hasLeft } of inventory.entries)
        if (!hasLeft && !defined.has(resource.key)) report(resource, successors, what, fix);
    }
  }
  return [...findings.values()];
}
