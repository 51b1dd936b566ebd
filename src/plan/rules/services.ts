import { appendTo, memoize } from '../../manifest/json';
import { Resource } from '../../manifest/resource';
import { mayNeedPerson } from '../../model/guesses/attended';
import { callsAtStart, callsInSettings, callsOfWorkloads, Host, settingsOfWorkloads } from '../../model/guesses/calls';
import { customResourcesBehind } from '../../model/guesses/probable-makers';
import { attendedStoresOf, isAddressOfStore } from '../../model/guesses/stores';
import { ObjectIndex } from '../../model/object-index';
import { stageOf } from '../../model/helm-hooks';
import { selectedBy, resourcesOf, Workload, workloads } from '../../model/workloads';
import { Edge, HANGS_WITHOUT, junction, present, Rule, Vertex } from '../edge';
import { alongReferences, GUESS, LIKELY } from './connect';

export const serviceBeforeWorkload = alongReferences(
  ['published-service', 'governing-service'],
  (service, { from, relation }) => {
    if (relation === 'published-service')
      return present(service, from, 'it exits without the Service that it publishes', HANGS_WITHOUT);
    const isHeadless = service.body.spec?.clusterIP === 'None';
    return isHeadless ? present(service, from, 'its pods find each other through that Service') : [];
  },
);

/** What answers at an address, unless it is one of the callers, who are often told their own. */
type Callees = (address: Host, callers: ReadonlySet<Workload>) => readonly Vertex[];

/**
 * One junction for each Service that is called, so that many callers of many backends cost a sum of edges.
 * @param edges gains those that lead into the junctions
 */
function calleesIn(objects: ObjectIndex, edges: Edge[]): Callees {
  const behind = memoize((service: Resource) => {
    const [all, backends] = [junction(`behind ${service.key}`), selectedBy(objects, service)];
    // A guess must not make a gate of what waits for a person.
    for (const member of [service, ...resourcesOf(backends)])
      if (!mayNeedPerson(member)) edges.push(present(member, all, ''));
    return { all, backends: new Set(backends) };
  });
  return ({ service, namespace, name }, callers) => {
    if (!service) return customResourcesBehind(objects, namespace, name);
    const { all, backends } = behind(service);
    const [few, many] = backends.size < callers.size ? [backends, callers] : [callers, backends];
    return [...few].some((workload) => many.has(workload)) ? [] : [all];
  };
}

/** Whether it is likely enough that the caller fails without what is at an address for `check` to say so. */
function failsWithout(objects: ObjectIndex, caller: Workload): (address: Host) => boolean {
  const awaited = new Set(callsAtStart(objects, caller).flatMap(({ service, dialled }) => (dialled && service) || []));
  // A server can wait for what it calls, while a Job runs out of tries. Helm runs these Jobs before their release.
  const runsOutOfTries = caller.life === 'task' && stageOf(objects, caller.resource) !== 'pre-install';
  return (address) => {
    const { service, dialled } = address;
    if (caller.life === 'dormant' || !dialled) return false;
    return Boolean(service && (runsOutOfTries || awaited.has(service))) || isAddressOfStore(objects, address);
  };
}

function calledDirectly(objects: ObjectIndex, callees: Callees): Edge[] {
  return [...objects.view(callsOfWorkloads)].flatMap(([caller, addresses]) => {
    const [callers, isNeeded] = [new Set([caller]), failsWithout(objects, caller)];
    return addresses.flatMap((address) =>
      callees(address, callers).map((callee) =>
        present(callee, caller.resource, `it calls Service ${address.name}`, isNeeded(address) ? LIKELY : GUESS),
      ),
    );
  });
}

/** Settings are shared, and hold many addresses that a reader never calls. Only a store's is taken for a need. */
function calledThrough(objects: ObjectIndex, callees: Callees, settings: Resource, readers: Workload[]): Edge[] {
  const callers = new Set(readers);
  const reason = `${settings.kind} ${settings.name}, which its pods read, holds that address`;
  const addresses = objects.view(callsInSettings).get(settings)!;
  return [true, false].flatMap((ofStore): Edge[] => {
    const some = addresses.filter((address) => (address.dialled && isAddressOfStore(objects, address)) === ofStore);
    const needed = new Set(some.flatMap((address) => callees(address, callers)));
    if (needed.size === 0) return [];
    const all = junction(`${ofStore ? 'stores ' : ''}called from ${settings.key}`);
    return [
      ...[...needed].map((callee) => present(callee, all, '', GUESS)),
      ...[...callers].map(({ resource, life }) =>
        present(all, resource, reason, ofStore && life !== 'dormant' ? LIKELY : GUESS),
      ),
    ];
  });
}

/** A Job cannot end without its store, and a person cannot set up what a later wave has not yet made. */
function attendedBeforeJob(objects: ObjectIndex): Edge[] {
  const all = objects.view(workloads);
  const jobs = all.some(({ resource }) => mayNeedPerson(resource)) ? all.filter(({ life }) => life === 'task') : [];
  return jobs.flatMap((job) =>
    attendedStoresOf(objects, job).map((store) => present(store, job.resource, 'it calls that', LIKELY)),
  );
}

/** A pod is often not ready until what it calls answers, so the callee must not come in a later wave. */
export const calleeBeforeCaller: Rule = (objects) => {
  const edges: Edge[] = [];
  const callees = calleesIn(objects, edges);
  const readers = new Map<Resource, Workload[]>();
  const withAddresses = objects.view(callsInSettings);
  for (const [workload, read] of withAddresses.size > 0 ? objects.view(settingsOfWorkloads) : []) {
    for (const settings of read) if (withAddresses.has(settings)) appendTo(readers, settings, workload);
  }
  const direct = calledDirectly(objects, callees);
  const indirect = [...readers].flatMap(([settings, users]) => calledThrough(objects, callees, settings, users));
  return edges.concat(direct, indirect, attendedBeforeJob(objects));
};
