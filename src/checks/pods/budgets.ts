import { about, Finding, warningAt } from '../../findings/finding';
import { count, someOf } from '../../findings/wording';
import { getOrInsert, record } from '../../manifest/json';
import { labelOf, Resource } from '../../manifest/resource';
import { isInForce, selectionOf, workloadsBeside } from '../../model/neighbourhood';
import { ObjectIndex } from '../../model/object-index';
import { podsIn, replicasOf } from '../../model/replicas';
import { Workload } from '../../model/workloads';

/** The long-running workloads under a budget. With no selector it has none, nor in the beta API with an empty one. */
function guardedBy(objects: ObjectIndex, budget: Resource): Workload[] {
  const { apiVersion, spec } = budget.body;
  if (!spec?.selector || (apiVersion !== 'policy/v1' && Object.keys(spec.selector).length === 0)) return [];
  return workloadsBeside(objects, budget, spec.selector).filter(({ life }) => life === 'service');
}

/** The controller rounds both percentages up. */
function whyNoEviction({ body }: Resource, pods: number): string | undefined {
  const { minAvailable, maxUnavailable } = record(body.spec);
  if (maxUnavailable != null)
    return podsIn(maxUnavailable, pods, Math.ceil) === 0 ? `its maxUnavailable is ${maxUnavailable}` : undefined;
  if (minAvailable == null) return 'it has neither minAvailable nor maxUnavailable';
  return podsIn(minAvailable, pods, Math.ceil) >= pods ? `its minAvailable is ${minAvailable}` : undefined;
}

/** For anything but a number of pods that must stay, the controller asks each owner for its scale. A DaemonSet has none. */
function uncountable(budget: Resource, daemon: Resource): Finding[] {
  const { minAvailable, maxUnavailable } = record(budget.body.spec);
  if (maxUnavailable == null && !/^\d+%$/.test(`${minAvailable}`)) return [];
  const amount = maxUnavailable == null ? 'a percentage' : 'maxUnavailable';
  const cause = `${labelOf(budget)} allows no eviction: ${amount} needs a number of replicas, which ${labelOf(daemon)} does not have`;
  const fix = 'remove it, since a drain passes over those pods, or set minAvailable to a number';
  return [about(warningAt(budget, 'budget-blocks-eviction', cause, fix), 'scale')];
}

function tooStrict(objects: ObjectIndex, budget: Resource, guarded: readonly Workload[]): Finding[] {
  // A drain passes over the pods of a DaemonSet, and they count towards the budget in unknown number.
  const daemon = guarded.find(({ resource }) => resource.kind === 'DaemonSet')?.resource;
  if (daemon) return daemon.group === 'apps' ? uncountable(budget, daemon) : [];
  const replicas = guarded.map(({ resource }) => replicasOf(objects, resource));
  const pods = replicas.reduce((sum, { fewest }) => sum + fewest, 0);
  const why = pods > 0 && whyNoEviction(budget, pods);
  if (!why) return [];
  const names = someOf(guarded.map(({ resource }) => labelOf(resource)));
  const when = replicas.some(({ fewest, most }) => most > fewest) ? " at the autoscaler's minimum" : '';
  const cause = `${labelOf(budget)} allows no eviction, so a node cannot be drained: ${why}, with ${count(pods, 'pod')} of ${names}${when}`;
  const fix = 'set maxUnavailable to 1 instead, or add a replica';
  return [about(warningAt(budget, 'budget-blocks-eviction', cause, fix), 'amount')];
}

/** Budgets under which a drain, and so an upgrade of the nodes, never ends. */
export function blockingBudgets(objects: ObjectIndex): Finding[] {
  const firsts = new Map<Workload, Resource>();
  const bySelection = new Map<string, { first: Resource; guarded: Workload[] }>();
  return objects.ofKind('policy', 'PodDisruptionBudget').flatMap((budget) => {
    if (!isInForce(objects, budget)) return [];
    const selection = selectionOf(budget, [budget.body.apiVersion, budget.body.spec?.selector]);
    const { first, guarded } = getOrInsert(bySelection, selection, () => ({
      first: budget,
      guarded: guardedBy(objects, budget),
    }));
    const twice = guarded.find((workload) => firsts.has(workload) && workload.resource.kind !== 'DaemonSet');
    if (first === budget) for (const workload of guarded) if (!firsts.has(workload)) firsts.set(workload, budget);
    if (!twice) return first === budget ? tooStrict(objects, budget, guarded) : [];
    const cause = `${labelOf(budget)} and ${labelOf(firsts.get(twice)!)} both select the pods of ${labelOf(twice.resource)}, and the server evicts no pod that has two budgets`;
    return [about(warningAt(budget, 'budget-blocks-eviction', cause, 'narrow a selector, or remove one'), 'selector')];
  });
}
