import { Finding, warningAt } from '../../findings/finding';
import { appendTo, record } from '../../manifest/json';
import { labelOf, Resource } from '../../manifest/resource';
import { Supply } from '../../model/ecosystems/ecosystem';
import { programsSupplying, resourcesSupplying } from '../../model/guesses/infrastructure';
import { ObjectIndex } from '../../model/object-index';
import { targetOf } from '../../model/resolve';
import { allReferences } from '../../model/references';
import { resourcesOf, workloads } from '../../model/workloads';
import { Timeline } from '../order/timeline';

/** Objects that do not turn healthy until one of the suppliers is there. */
interface Demand {
  readonly suppliers: readonly Resource[];
  readonly users: readonly Resource[];
  readonly what: string;
}

/** It takes both a program and the resources that set it to work. */
function demandsFor(objects: ObjectIndex, supply: Supply, users: readonly Resource[], what: string): Demand[] {
  if (users.length === 0) return [];
  const programs = resourcesOf(programsSupplying(objects, supply));
  return [programs, resourcesSupplying(objects, supply)].map((suppliers) => ({ suppliers, users, what }));
}

/** Only a class of the install's own, or one named like a supplier, shows that the cluster's storage will not do. */
function forStorage(objects: ObjectIndex): Demand[] {
  const claims = allReferences(objects, 'storage-class').filter(({ optional }) => !optional);
  const names = new Set((claims.length > 0 ? resourcesSupplying(objects, 'storage') : []).map(({ name }) => name));
  const users = claims.filter((each) => names.has(each.name) || targetOf(objects, each)).map(({ from }) => from);
  return demandsFor(objects, 'storage', users, 'provisions its volume');
}

function forLoadBalancers(objects: ObjectIndex): Demand[] {
  const users = objects.ofKind('', 'Service').filter(({ body }) => body.spec?.type === 'LoadBalancer');
  return demandsFor(objects, 'load-balancers', users, 'gives it an address');
}

/** A pod shows that it needs a pool by selecting a label that the pool gives its nodes. */
function forNodes(objects: ObjectIndex): Demand[] {
  const [pools, users] = [new Map<string, Resource[]>(), new Map<string, Resource[]>()];
  for (const pool of resourcesSupplying(objects, 'nodes')) {
    const labels = { ...record(pool.body.spec?.template?.metadata?.labels), [`${pool.group}/nodepool`]: pool.name };
    for (const label of Object.entries(labels)) appendTo(pools, String(label), pool);
  }
  for (const { resource, pod, life } of pools.size > 0 ? objects.view(workloads) : []) {
    if (life === 'dormant' || resource.kind === 'DaemonSet') continue;
    for (const label of Object.entries(record(pod.nodeSelector))) appendTo(users, String(label), resource);
  }
  const what = 'brings the nodes that it selects';
  return [...pools].map(([label, suppliers]) => ({ suppliers, users: users.get(label) ?? [], what }));
}

function demands(objects: ObjectIndex): Demand[] {
  return [forStorage, forLoadBalancers, forNodes]
    .flatMap((find) => find(objects))
    .filter(({ suppliers, users }) => suppliers.length > 0 && users.length > 0);
}

/** The cluster may have a supplier of its own, so this only warns. */
export function supplierComesLater(timeline: Timeline): Finding[] {
  const findings = new Map<Resource, Finding>();
  for (const { suppliers, users, what } of timeline.objects.view(demands)) {
    const first = timeline.firstOf(suppliers);
    for (const user of users) {
      if (user.external || timeline.stepOf(user) >= timeline.stepOf(first) || !timeline.heldUpBy(user)) continue;
      const cause = `${timeline.describe(user)} may not turn healthy without ${timeline.describe(first)}: that ${what}`;
      const fix = `move ${labelOf(first)} to this wave or an earlier one, or waive this if the cluster has one`;
      findings.set(user, warningAt(user, 'needs-later-object', cause, fix));
    }
  }
  return [...findings.values()];
}
