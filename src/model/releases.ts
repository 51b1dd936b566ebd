import { protectedKindOf } from '../deployers/apply/retention';
import { helmHookTypes } from '../deployers/helm';
import { appendTo, text } from '../manifest/json';
import { labelsOf, Resource } from '../manifest/resource';
import { deployedHookOf, phaseIn } from './applied';
import { ObjectIndex } from './object-index';
import { Workload, workloads } from './workloads';

/** When Helm runs a hook. One with several types belongs to the first of these that it has. */
export const STAGES = ['pre-install', 'post-install', 'pre-upgrade', 'post-upgrade'] as const;
export type Stage = (typeof STAGES)[number];

/** Rendered YAML keeps no record of its release but the labels that charts customarily set. */
export function releaseOf({ body }: Resource): string {
  const labels = labelsOf(body);
  return text(labels['app.kubernetes.io/instance']) || text(labels.release);
}

/** A view that the planner fills: the Helm hooks that it has made Sync hooks of. */
export function adoptedHooks(): Set<Resource> {
  return new Set();
}

/** The Helm hook types that count. An Argo CD hook annotation beats them, unless we put it there. */
export function helmTypesOf(objects: ObjectIndex, resource: Resource): readonly string[] {
  const { body, order } = resource;
  const hook = deployedHookOf(objects, resource);
  if (hook?.writtenFor !== 'argo-cd') return hook?.types ?? [];
  const isAdopted = order && !order.argoHook && hook.phases.includes('Sync');
  return isAdopted || objects.view(adoptedHooks).has(resource) ? helmHookTypes(body) : [];
}

export function stageOf(objects: ObjectIndex, resource: Resource): Stage | undefined {
  const types = helmTypesOf(objects, resource);
  return types.length === 0 ? undefined : STAGES.find((stage) => types.includes(stage));
}

/**
 * The one occasion on which Helm and `apply` run a hook, if not on both. A cluster-scoped hook runs nothing, and a
 * claim must exist on both, so those are always applied.
 */
export function soleEventOf(objects: ObjectIndex, resource: Resource): 'install' | 'upgrade' | undefined {
  const types = helmTypesOf(objects, resource);
  if (types.length === 0 || resource.clusterScoped || protectedKindOf(resource)) return undefined;
  const events = (['install', 'upgrade'] as const).filter((end) => types.some((type) => type.endsWith(end)));
  return events.length === 1 ? events[0] : undefined;
}

export function isUpgradeOnly(objects: ObjectIndex, resource: Resource): boolean {
  return soleEventOf(objects, resource) === 'upgrade';
}

/** Helm waits for such a hook to finish. For any other it waits only until it exists. */
export function runsToEnd({ group, kind }: Resource): boolean {
  return (kind === 'Job' && group === 'batch') || (kind === 'Pod' && group === '');
}

/** The workloads around which a hook runs. Hooks of one release get the same object. */
export interface ReleaseWorkloads {
  readonly key: string;
  readonly members: readonly Workload[];
}

function byRelease(objects: ObjectIndex): Map<string, ReleaseWorkloads> {
  const lists = new Map<string, Workload[]>();
  for (const workload of objects.view(workloads)) {
    const { resource } = workload;
    if (resource.external || phaseIn(objects, resource) !== 'Sync' || stageOf(objects, resource)) continue;
    appendTo(lists, `${resource.namespace}/${releaseOf(resource)}`, workload);
    appendTo(lists, resource.namespace, workload);
  }
  return new Map([...lists].map(([key, members]) => [key, { key, members }]));
}

/** Those of the hook's namespace with its release label. Failing that, a missing label matches any. */
export function workloadsAround(objects: ObjectIndex, hook: Resource): ReleaseWorkloads | undefined {
  const [known, release] = [objects.view(byRelease), releaseOf(hook)];
  return known.get(`${hook.namespace}/${release}`) ?? known.get(release ? `${hook.namespace}/` : hook.namespace);
}
