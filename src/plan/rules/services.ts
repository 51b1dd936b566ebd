import { appendTo } from '../../manifest/json';
import { ObjectIndex } from '../../manifest/object-index';
import { Resource } from '../../manifest/resource';
import { Address, callsInSettings, callsOfWorkloads, settingsOfWorkloads } from '../../model/calls';
import { mayNeedPerson } from '../../model/holding';
import { makersOf } from '../../model/made-objects';
import { customResourcesBehind } from '../../model/probable-makers';
import { stageOf } from '../../model/releases';
import { argumentsOf, backendsOf, Workload, workloads } from '../../model/workloads';
import { Edge, HANGS_WITHOUT, Junction, junction, MAY_HANG, Preference, present, Rule, Vertex } from '../edge';

function mayNeedService({ resource, containers }: Workload): boolean {
  return resource.kind === 'StatefulSet' || containers.some(({ command, args }) => command ?? args);
}

/**
 * Ingress controllers that take `--publish-service` exit when that Service is missing. Traefik's flag differs, and so
 * does its behaviour.
 */
export const serviceBeforeWorkload: Rule = (objects) =>
  objects
    .view(workloads)
    .filter(mayNeedService)
    .flatMap((workload): Edge[] => {
      const { resource } = workload;
      const edges: Edge[] = [];
      const published = /(?:^| )--publish-service[= ]([^\s/]+)\/(\S+)/.exec(argumentsOf(workload).join(' '));
      const service =
        published &&
        objects.find('', 'Service', published[1].includes('$(') ? resource.namespace : published[1], published[2]);
      if (service)
        edges.push(present(service, resource, 'it exits without the Service that it publishes', HANGS_WITHOUT));
      const governing =
        resource.kind === 'StatefulSet' &&
        objects.find('', 'Service', resource.namespace, resource.body.spec?.serviceName);
      if (governing && governing.body.spec?.clusterIP === 'None')
        edges.push(present(governing, resource, 'its pods find each other through that Service'));
      return edges;
    });

const GUESS = { preference: Preference.SILENT };

/** One junction for each Service that is called, so that many callers of many backends cost a sum of edges. */
class Callees {
  public readonly edges: Edge[] = [];
  private readonly known = new Map<Resource, { all: Junction; backends: ReadonlySet<Workload> }>();

  public constructor(private readonly objects: ObjectIndex) {}

  /** What answers at an address, unless it is one of the callers, who are often told their own. */
  public behind({ service, namespace, name }: Address, callers: ReadonlySet<Workload>): readonly Vertex[] {
    if (!service) return customResourcesBehind(this.objects, namespace, name);
    const { all, backends } = this.known.get(service) ?? this.add(service);
    const [few, many] = backends.size < callers.size ? [backends, callers] : [callers, backends];
    return [...few].some((workload) => many.has(workload)) ? [] : [all];
  }

  private add(service: Resource): { all: Junction; backends: ReadonlySet<Workload> } {
    const callee = { all: junction(`behind ${service.key}`), backends: new Set(backendsOf(this.objects, service)) };
    this.edges.push(present(service, callee.all, ''));
    for (const { resource } of callee.backends) {
      // A guess must not make a gate of what waits for a person.
      if (!mayNeedPerson(resource)) this.edges.push(present(resource, callee.all, ''));
    }
    this.known.set(service, callee);
    return callee;
  }
}

/** A pod is often not ready until what it calls answers, so the callee must not come in a later wave. */
export const calleeBeforeCaller: Rule = (objects) => {
  const callees = new Callees(objects);
  const { edges } = callees;
  for (const [caller, addresses] of objects.view(callsOfWorkloads)) {
    // A server can wait for what it calls, while a Job runs out of tries. Helm's hooks have a rule of their own.
    const mayFail = caller.life === 'task' && stageOf(objects, caller.resource) !== 'pre-install';
    const callers = new Set([caller]);
    for (const address of addresses) {
      const { service, namespace, name, dialled } = address;
      const isKnown = service ?? (mayFail && makersOf(objects, 'Service', namespace, name).length > 0);
      const options = mayFail && dialled && isKnown ? { ...GUESS, hazard: MAY_HANG } : GUESS;
      for (const needed of callees.behind(address, callers)) {
        edges.push(present(needed, caller.resource, `it calls Service ${name}`, options));
      }
    }
  }

  const readers = new Map<Resource, Workload[]>();
  const withAddresses = objects.view(callsInSettings);
  for (const [workload, read] of withAddresses.size > 0 ? objects.view(settingsOfWorkloads) : []) {
    for (const settings of read) if (withAddresses.has(settings)) appendTo(readers, settings, workload);
  }
  for (const [settings, users] of readers) {
    const callers = new Set(users);
    const needed = new Set(withAddresses.get(settings)!.flatMap((address) => callees.behind(address, callers)));
    if (needed.size === 0) continue;
    const all = junction(`called from ${settings.key}`);
    const reason = `${settings.kind} ${settings.name}, which its pods read, holds that address`;
    for (const callee of needed) edges.push(present(callee, all, '', GUESS));
    for (const { resource } of callers) edges.push(present(all, resource, reason, GUESS));
  }
  return edges;
};
