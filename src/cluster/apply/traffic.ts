// The order of an upgrade along the way of a request. What is there already is pointed only at what is healthy, and a
// new guard comes before the version that it is meant for. On a first install nothing serves, so nothing waits.
import { isDeepStrictEqual } from 'node:util';
import { readinessOf } from '../../deployers/argo-cd/health/readiness';
import { groupBy, list, record, Untyped } from '../../manifest/json';
import { Resource } from '../../manifest/resource';
import { ObjectIndex } from '../../model/object-index';
import { allReferences, references } from '../../model/references';
import { Reference } from '../../model/references/reference';
import { resolve, targetOf } from '../../model/resolve';
import { Route, routesOf } from '../../model/routes/routes';
import { resourcesOf, selectedBy } from '../../model/workloads';
import { Preference } from '../../plan/edge';
import { DryRunResult, mayChange } from '../preview/dry-run';
import { isServing } from './giving-way';
import { Session } from './install';
import { freshHealthOf } from './observe';
import { isReporter } from './readiness';
import { firstTasks, Task, Wait } from './tasks';

/** A wait between two objects, which is known before their tasks are. */
export interface TrafficWait extends Omit<Wait, 'before' | 'after'> {
  readonly before: Resource;
  readonly after: Resource;
}

/** The objects as the cluster has them, and as the files do. */
interface Upgrade {
  readonly live: ObjectIndex;
  readonly wanted: ObjectIndex;
  changes(resource: Resource): boolean;
}

/** Whether it is healthy, and this run leaves it as it is. */
export function isInPlace(dryRun: DryRunResult): boolean {
  const { live } = dryRun;
  if (!live || mayChange(dryRun)) return false;
  return (isReporter(dryRun) ? readinessOf(live) : freshHealthOf(live))?.status === 'Healthy';
}

function switching(before: Resource, after: Resource, reason: string): TrafficWait {
  return { before, after, strength: 'ready', reason, hold: 'binding', preference: Preference.SILENT };
}

function addressOf({ namespace, name }: Reference): string {
  return `${namespace}/${name}`;
}

function routesByKey(objects: ObjectIndex): Map<string, Route[]> {
  return groupBy(objects.view(routesOf), ({ resource }) => resource.key);
}

/** The hosts and paths that lead to a backend. None for a kind whose paths we do not read. */
function pathsTo(objects: ObjectIndex, { from, holder }: Reference): Route[] {
  return (objects.view(routesByKey).get(from.key) ?? []).filter((path) => path.holder === holder);
}

function placeOf({ host, path, type }: Route): string {
  return `${host} ${type} ${path}`;
}

/** One for each path that leads to the backend. A way differs from any former one if it may take other requests. */
function waysTo(objects: ObjectIndex, backend: Reference): { way: string; guards: string[] }[] {
  const { holder, port } = backend;
  const weights = list(holder?.backendRefs ?? holder?.services).map((each) => each?.weight ?? 1);
  const to = `${addressOf(backend)}:${port} ${weights}`;
  const paths = pathsTo(objects, backend);
  if (paths.length === 0) return [{ way: to, guards: [] }];
  return paths.map((path) => ({ way: `${placeOf(path)} ${to}`, guards: path.guards.map(({ name }) => name) }));
}

function workloadsBehind(objects: ObjectIndex, backend: Reference): Resource[] {
  const service = backend.kind === 'Service' && targetOf(objects, backend);
  return service ? resourcesOf(selectedBy(objects, service)) : [];
}

/** A route waits only for the backends that gain requests or lose a guard, so one that is shared ties no others. */
function backendBeforeSwitch({ live, wanted, changes }: Upgrade): TrafficWait[] {
  return [...groupBy(allReferences(wanted, 'backend'), ({ from }) => from)].flatMap(([route, backends]) => {
    const former = changes(route) && live.get(route.key);
    if (!former) return [];
    const formerWays = references(live, former, 'backend').flatMap((backend) => waysTo(live, backend));
    const guardsOn = new Map(formerWays.map(({ way, guards }) => [way, guards]));
    const isSwitched = (backend: Reference): boolean =>
      waysTo(wanted, backend).some(({ way, guards }) => !guardsOn.get(way)?.every((name) => guards.includes(name)));
    return backends
      .filter(isSwitched)
      .flatMap((backend) => workloadsBehind(wanted, backend))
      .map((workload) => switching(workload, route, 'it sends requests to its pods'));
  });
}

/** A Service that only gains a port does not wait, since the new pods may need that to find each other. */
function podsBeforeSwitch({ live, wanted, changes }: Upgrade): TrafficWait[] {
  const portsOf = ({ body }: Resource): string[] =>
    list(body.spec?.ports).map((each) => `${each?.port} ${each?.targetPort || each?.port}`);
  const selectorOf = ({ body }: Resource): Untyped => ({ ...record(body.spec?.selector) });
  return wanted.ofKind('', 'Service').flatMap((service) => {
    const former = changes(service) && live.get(service.key);
    if (!former) return [];
    const keepsPorts = portsOf(former).every((port) => portsOf(service).includes(port));
    if (keepsPorts && isDeepStrictEqual(selectorOf(former), selectorOf(service))) return [];
    const serves = selectedBy(live, former).some(({ resource }) => isServing(resource.body));
    return selectedBy(wanted, service).flatMap(({ resource }): TrafficWait[] => {
      const wait = switching(resource, service, 'it sends requests to its pods');
      // With no pods that are known to serve, this may be the very change that lets the new ones start.
      return serves
        ? [wait]
        : [
            { ...wait, strength: 'accepted' },
            { ...wait, hold: 'loose' },
          ];
    });
  });
}

function hostsOf(objects: ObjectIndex, { key, body }: Resource): unknown[] {
  const ofRoutes = (objects.view(routesByKey).get(key) ?? []).map(({ host }) => host);
  return [...ofRoutes, ...list(body.spec?.listeners).map((listener) => listener?.hostname)];
}

/** Only where one certificate replaces another. That of a new host may not be issued until the host is served. */
function certificateBeforeSwitch({ live, wanted, changes }: Upgrade): TrafficWait[] {
  return [...groupBy(allReferences(wanted, 'tls-secret'), ({ from }) => from)].flatMap(([user, secrets]) => {
    const former = changes(user) && live.get(user.key);
    if (!former) return [];
    const [had, has] = [references(live, former, 'tls-secret').map(addressOf), secrets.map(addressOf)];
    const formerHosts = new Set(hostsOf(live, former));
    const gainsHost = hostsOf(wanted, user).some((host) => !formerHosts.has(host));
    if (gainsHost || had.every((address) => has.includes(address))) return [];
    return secrets
      .filter((secret) => !had.includes(addressOf(secret)))
      .flatMap((secret) => {
        const { object, makers } = resolve(wanted, secret);
        const sources = (object ? [object] : makers).filter(({ key }) => key !== user.key);
        return sources.map((source) => switching(source, user, `it changes to the certificate in ${secret.name}`));
      });
  });
}

/** While a new guard is missing, a route that is there takes its requests to the new version. */
function guardBeforePods({ live, wanted, changes }: Upgrade): TrafficWait[] {
  const reached = new Set(allReferences(live, 'backend').map(addressOf));
  const policies = groupBy(allReferences(wanted, 'policy-target'), (policy) => targetOf(wanted, policy));
  const guardsOf = (backend: Reference): Resource[] => {
    const route = backend.from;
    const formerPaths = live.view(routesByKey).get(route.key) ?? [];
    const had = (path: Route, guard: unknown): boolean =>
      formerPaths.some((old) => placeOf(old) === placeOf(path) && old.guards.some((g) => isDeepStrictEqual(g, guard)));
    const gainsGuard = pathsTo(wanted, backend).some((path) => path.guards.some((guard) => !had(path, guard)));
    const settings = references(wanted, route, 'route-setting').flatMap((each) => targetOf(wanted, each) ?? []);
    const attached = (policies.get(route) ?? []).map(({ from }) => from);
    return [...(gainsGuard ? [route, ...settings] : []), ...attached].filter(changes);
  };
  const reason = 'its new version must not serve without that guard';
  return allReferences(wanted, 'backend')
    .filter((backend) => reached.has(addressOf(backend)))
    .flatMap((backend) =>
      workloadsBehind(wanted, backend)
        .filter(changes)
        .flatMap((after) =>
          // In a loop it outlasts a switch.
          guardsOf(backend).map((before): TrafficWait => {
            return { before, after, strength: 'accepted', reason, hold: 'binding', preference: Preference.WEAK };
          }),
        ),
    );
}

function liveObjects({ target: { charts, order }, preview }: Session): ObjectIndex {
  const kept = preview.dryRuns.flatMap(({ resource, live }) => (live ? { ...resource, body: live } : []));
  const left = preview.leftovers.map(({ resource, live, chart }) => ({
    ...resource,
    body: live,
    unit: chart.stored.name,
  }));
  const units = charts.map(({ stored }) => stored);
  return new ObjectIndex([...kept, ...left], [], order.platform, units);
}

export function trafficWaits(session: Session): TrafficWait[] {
  const { target, preview } = session;
  const changing = new Set(preview.dryRuns.filter(mayChange).map(({ resource }) => resource.key));
  if (changing.size === 0) return [];
  const inPlace = new Set(preview.dryRuns.filter(isInPlace).map(({ resource }) => resource.key));
  const upgrade: Upgrade = {
    live: liveObjects(session),
    wanted: target.objects,
    changes: ({ key }) => changing.has(key),
  };
  const switches = [backendBeforeSwitch, podsBeforeSwitch, certificateBeforeSwitch].flatMap((rule) => rule(upgrade));
  return [...guardBeforePods(upgrade), ...switches.filter(({ before }) => !inPlace.has(before.key))];
}

export function betweenTasks(waits: readonly TrafficWait[], tasks: readonly Task[]): Wait[] {
  const byBody = firstTasks(tasks);
  return waits.flatMap((wait) => {
    const [before, after] = [byBody.get(wait.before.body), byBody.get(wait.after.body)];
    return before && after ? { ...wait, before, after } : [];
  });
}
