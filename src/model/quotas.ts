// What a ResourceQuota counts. Each figure is the least that it can be, since the namespace may hold more than we see.
import { groupBy, list, record, text, Untyped } from '../manifest/json';
import { Resource } from '../manifest/resource';
import { deployedHookOf } from './applied';
import { beside, workloadsBeside } from './neighbourhood';
import { keyedView, ObjectIndex } from './object-index';
import { Amounts, amountsOf, podDemand } from './pod-resources';
import { replicasOf } from './replicas';
import { Workload } from './workloads';

/** One, in the thousandths of `Amounts`. */
const ONE = 1000;

export const hardLimitsOf = keyedView((_, quota: Resource): Amounts => amountsOf(quota.body.spec?.hard));

function scopesOf({ body: { spec } }: Resource): Untyped[] {
  const named = list(spec?.scopes).map((scopeName) => ({ scopeName, operator: 'Exists' }));
  return [...named, ...list(spec?.scopeSelector?.matchExpressions).map(record)];
}

function isInScope(objects: ObjectIndex, workload: Workload, { scopeName, operator, values }: Untyped): boolean {
  const { activeDeadlineSeconds, priorityClassName } = workload.pod;
  const { requests, limits } = podDemand(objects, workload);
  const amounts = [requests, limits].flatMap((side) => [side.get('cpu') ?? 0, side.get('memory') ?? 0]);
  switch (scopeName) {
    case 'Terminating':
      return activeDeadlineSeconds != null;
    case 'NotTerminating':
      return activeDeadlineSeconds == null;
    case 'BestEffort':
      return amounts.every((amount) => amount === 0);
    case 'NotBestEffort':
      return amounts.some((amount) => amount > 0);
    case 'PriorityClass':
      // A pod that names none gets the cluster's default class, which we may not see.
      if (!priorityClassName || operator === 'DoesNotExist') return false;
      return operator === 'Exists' || list(values).includes(priorityClassName) === (operator === 'In');
    default:
      return false;
  }
}

/** Whether a quota is sure to count a workload's pods, if they are in its namespace. */
export function covers(objects: ObjectIndex, quota: Resource, workload: Workload): boolean {
  return scopesOf(quota).every((scope) => isInScope(objects, workload, scope));
}

/** The quotas that are sure to count a workload's pods. */
export function quotasOn(objects: ObjectIndex, workload: Workload): Resource[] {
  return beside(objects, workload.resource, '/ResourceQuota').filter((quota) => covers(objects, quota, workload));
}

/** The request or limit that a key of a quota adds up, if it is one of a pod. */
export function demandCountedBy(key: string): [side: 'requests' | 'limits', name: string] | undefined {
  const [, side = 'requests', name] =
    /^(?:(requests|limits)\.)?(cpu|memory|ephemeral-storage)$/.exec(key) ??
    /^(requests\.)?(hugepages-.*)$/.exec(key) ??
    /^(requests)\.(.*\/.*)$/.exec(key) ??
    [];
  return name === undefined ? undefined : [side === 'limits' ? side : 'requests', name];
}

/** What one pod takes. */
export function podUsage(objects: ObjectIndex, workload: Workload, key: string): number {
  if (key === 'pods' || key === 'count/pods') return ONE;
  const counted = demandCountedBy(key);
  return (counted && podDemand(objects, workload)[counted[0]].get(counted[1])) || 0;
}

function claimUsage(spec: Untyped, key: string): number {
  const name = key.replace(`${text(spec?.storageClassName)}.storageclass.storage.k8s.io/`, '');
  if (name === 'requests.storage') return amountsOf(spec?.resources?.requests).get('storage') || 0;
  return name === 'persistentvolumeclaims' || name === 'count/persistentvolumeclaims' ? ONE : 0;
}

function serviceUsage(spec: Untyped, key: string): number {
  const isBalancer = spec?.type === 'LoadBalancer';
  if (key === 'services.loadbalancers') return isBalancer ? ONE : 0;
  const hasNodePorts = spec?.type === 'NodePort' || (isBalancer && spec.allocateLoadBalancerNodePorts !== false);
  return key === 'services.nodeports' && hasNodePorts ? list(spec.ports).length * ONE : 0;
}

/** The kinds that a quota may count by their bare plural. */
const COUNTED = /^(configmaps|secrets|services|replicationcontrollers|resourcequotas)$/;

/** As `group/Kind`, by the key that counts their objects. Pods and claims are counted with those that others make. */
function countedKinds(objects: ObjectIndex): Map<string, string> {
  const kinds = new Map<string, string>();
  for (const [{ group, kind }] of objects.kinds) {
    if (group === '' && (kind === 'Pod' || kind === 'PersistentVolumeClaim')) continue;
    const name = objects.pluralOf(group, kind) + (group && `.${group}`);
    for (const key of COUNTED.test(name) ? [name, `count/${name}`] : [`count/${name}`])
      kinds.set(key, `${group}/${kind}`);
  }
  return kinds;
}

export interface Use {
  readonly resource: Resource;
  readonly amount: number;
}

function usesOf(objects: ObjectIndex, quota: Resource, key: string): Use[] {
  const isScoped = scopesOf(quota).length > 0;
  const ofPods = workloadsBeside(objects, quota).flatMap((workload): Use[] => {
    const { resource, life } = workload;
    if (life !== 'service' || !covers(objects, quota, workload)) return [];
    const templates = isScoped ? [] : list(resource.body.spec?.volumeClaimTemplates);
    const each = templates.reduce((sum, one) => sum + claimUsage(one?.spec, key), podUsage(objects, workload, key));
    return [{ resource, amount: each * replicasOf(objects, resource).fewest }];
  });
  const ofKind = (type: string | undefined, usage: (spec: Untyped, key: string) => number): Use[] =>
    (type && !isScoped ? beside(objects, quota, type) : []).map((resource) => ({
      resource,
      amount: usage(resource.body.spec, key),
    }));
  return [
    ...ofPods,
    // A StatefulSet takes up a claim that is there under the name that it would give it.
    ...ofKind('/PersistentVolumeClaim', claimUsage).filter(({ resource }) => !isOfStatefulSet(objects, resource)),
    ...ofKind('/Service', serviceUsage),
    ...ofKind(objects.view(countedKinds).get(key), () => ONE),
  ].filter(({ resource, amount }) => amount > 0 && !deployedHookOf(objects, resource));
}

const claimPrefixes = (objects: ObjectIndex): Set<string> =>
  new Set(
    objects
      .ofKind('apps', 'StatefulSet')
      .flatMap(({ namespace, name, body }) =>
        list(body.spec?.volumeClaimTemplates).map((one) => `${namespace}/${text(one?.metadata?.name)}-${name}`),
      ),
  );

function isOfStatefulSet(objects: ObjectIndex, { namespace, name }: Resource): boolean {
  return objects.view(claimPrefixes).has(`${namespace}/${name.replace(/-\d+$/, '')}`);
}

export function totalOf(uses: readonly Use[]): number {
  return uses.reduce((sum, { amount }) => sum + amount, 0);
}

export interface Usage {
  readonly total: number;
  readonly byObject: ReadonlyMap<Resource, number>;
  readonly byUnit: ReadonlyMap<string | undefined, number>;
}

/** For each key of a quota, what is always there: the long-running pods, and the objects that are no hooks. */
export const steadyUsage = keyedView((objects, quota: Resource): Map<string, Usage> => {
  const keys = [...hardLimitsOf(objects, quota).keys()];
  return new Map(
    keys.map((key) => {
      const uses = usesOf(objects, quota, key);
      const byObject = new Map(uses.map(({ resource, amount }) => [resource, amount]));
      const units = [...groupBy(uses, ({ resource }) => resource.unit)];
      const byUnit = new Map(units.map(([unit, some]) => [unit, totalOf(some)]));
      return [key, { total: totalOf(uses), byObject, byUnit }];
    }),
  );
});
