// The waits that only `apply` needs. In one line of waves, these objects would go together or in this order anyway.
import { comparePositions } from '../../deployers/deployer';
import { appendTo, groupBy, Untyped } from '../../manifest/json';
import { isKind, Resource } from '../../manifest/resource';
import { isFailOpenOnPods } from '../../model/injectors';
import { ObjectIndex } from '../../model/object-index';
import { allReferences } from '../../model/references';
import { targetOf } from '../../model/resolve';
import { originalOf } from '../../model/routes/claims';
import { isAtOrBelow, isPlainHost, Place, placesIn, wildcardOf } from '../../model/routes/route-order';
import { routesOf } from '../../model/routes/routes';
import { matchesSelector, selectsSubject, subjectOf } from '../../model/selectors';
import { admissionWebhooks } from '../../model/webhooks';
import { Workload, workloads } from '../../model/workloads';
import { junction, Preference } from '../../plan/edge';
import { mayChange } from '../preview/dry-run';
import { binding, firstTasks, Point, Task, Wait } from './tasks';

/** The task of an object, if this run creates or changes it. */
type ChangeOf = (resource: Resource) => Task | undefined;

/** It gives way only to a loop, in which the guard cannot be sent without the other. */
function guarding(guard: Point, after: Point, reason: string): Wait {
  return { ...binding(guard, after, 'accepted', reason), preference: Preference.SILENT };
}

/** The kinds that keep requests from pods, each with the field that selects those. Calico's is not a label selector. */
const POD_POLICIES: readonly (readonly [group: string, kind: string, selector?: string])[] = [
  ['networking.k8s.io', 'NetworkPolicy', 'podSelector'],
  ['cilium.io', 'CiliumNetworkPolicy', 'endpointSelector'],
  ['cilium.io', 'CiliumClusterwideNetworkPolicy', 'endpointSelector'],
  ['security.istio.io', 'AuthorizationPolicy', 'selector'],
  ['security.istio.io', 'PeerAuthentication', 'selector'],
  ['projectcalico.org', 'NetworkPolicy'],
  ['projectcalico.org', 'GlobalNetworkPolicy'],
];

/** Whether it is a policy that may keep requests from the workload's pods. */
export function guardsPodsOf(policy: Resource, { resource, podLabels }: Workload): boolean {
  const known = POD_POLICIES.find(([group, kind]) => isKind(policy, group, kind));
  const isInReach = policy.clusterScoped || policy.namespace === resource.namespace;
  return known !== undefined && isInReach && matchesSelector(known[2] && policy.body.spec?.[known[2]], podLabels);
}

function policyBeforePods(objects: ObjectIndex, changeOf: ChangeOf): Wait[] {
  const changing = objects.view(workloads).filter(({ resource }) => changeOf(resource));
  const byNamespace = groupBy(changing, ({ resource }) => resource.namespace);
  return POD_POLICIES.flatMap(([group, kind]) =>
    objects.ofKind(group, kind).flatMap((policy) => {
      const guard = changeOf(policy);
      const inReach = policy.clusterScoped ? changing : (byNamespace.get(policy.namespace) ?? []);
      return (guard ? inReach : [])
        .filter((workload) => guardsPodsOf(policy, workload))
        .map(({ resource }) => changeOf(resource)!)
        .filter(({ step }) => comparePositions(guard!.step, step) <= 0)
        .map((task) => guarding(guard!, task, 'its pods must not serve without that policy'));
    }),
  );
}

/** While a guarded route is missing, a wider one takes its requests. */
function guardedBeforeWider(objects: ObjectIndex, changeOf: ChangeOf): Wait[] {
  const routes = objects.view(routesOf).filter(({ resource }) => changeOf(resource));
  const guarded = new Map<string, { place: Place; task: Task }[]>();
  for (const route of routes.filter(({ guards }) => guards.length > 0)) {
    for (const place of placesIn(route))
      for (const host of new Set([place.host, ...(isPlainHost(place.host) ? [wildcardOf(place.host)] : []), '']))
        appendTo(guarded, host, { place, task: changeOf(route.resource)! });
  }
  return (guarded.size > 0 ? routes : []).flatMap((route) => {
    const wider = changeOf(route.resource)!;
    const below = placesIn(route).flatMap((outer) =>
      (guarded.get(outer.host) ?? []).filter(({ place, task }) => task !== wider && isAtOrBelow(place, outer)),
    );
    return below.map(({ task }) => guarding(task, wider, 'it would take the requests that are guarded there'));
  });
}

/** A route is closed while its Middleware is missing, but would serve with the former version of one. */
function settingBeforeRoute(objects: ObjectIndex, changeOf: ChangeOf): Wait[] {
  return allReferences(objects, 'route-setting').flatMap((reference) => {
    const setting = targetOf(objects, reference);
    const [guard, route] = [setting && changeOf(setting), changeOf(reference.from)];
    return guard?.dryRun.live && route
      ? guarding(guard, route, 'it must not serve with the former version of that')
      : [];
  });
}

/** A route's deny routes, copies and stand-ins are part of its guard. */
function derivedBeforeOriginal(tasks: readonly Task[]): Wait[] {
  const routes = groupBy(
    tasks.filter(({ resource: { kind } }) => kind === 'Ingress' || kind === 'HTTPRoute'),
    ({ resource }) => `${resource.namespace}/${resource.name}`,
  );
  return tasks.flatMap((derived) => {
    const name = originalOf(derived.resource.body);
    return ((name && routes.get(`${derived.resource.namespace}/${name}`)) || []).map((original) => ({
      ...guarding(derived, original, 'that is part of its guard'),
      strength: 'present' as const,
    }));
  });
}

/** Pods that do not visibly ask for a fail-open mutating webhook may still want it, where the waves put it first. */
function mutatorBeforePods(objects: ObjectIndex, changeOf: ChangeOf): Wait[] {
  const isAsked = (entry: Untyped, { resource, podLabels }: Workload): boolean =>
    selectsSubject(entry, subjectOf(objects, resource, podLabels));
  return objects.view(admissionWebhooks).flatMap(({ configuration, entries, backends, injectors }, position) => {
    const onPods = entries.filter(isFailOpenOnPods);
    const parts = [configuration, ...backends, ...injectors].flatMap((part) => changeOf(part) ?? []);
    if (configuration.kind !== 'MutatingWebhookConfiguration' || onPods.length === 0 || parts.length === 0) return [];
    const answers = junction(`mutating webhook ${position}`);
    const reason = `the webhook ${configuration.name} may change its pods`;
    const users = objects
      .view(workloads)
      .filter((workload) => workload.life !== 'dormant' && onPods.some((entry) => isAsked(entry, workload)))
      .flatMap(({ resource }) => changeOf(resource) ?? [])
      .filter(({ step }) => parts.every((part) => comparePositions(part.step, step) < 0));
    const guessed = { hold: 'loose', guess: true, preference: Preference.SILENT } as const;
    return [
      ...parts.map((part) => binding(part, answers, 'present')),
      ...users.map((user) => ({ ...binding(answers, user, 'ready', reason), ...guessed })),
    ];
  });
}

export function safeguards(objects: ObjectIndex, tasks: readonly Task[]): Wait[] {
  const changes = tasks.filter(({ dryRun }) => mayChange(dryRun));
  const byBody = firstTasks(changes);
  const changeOf: ChangeOf = ({ body }) => byBody.get(body);
  return [policyBeforePods, guardedBeforeWider, settingBeforeRoute, mutatorBeforePods]
    .flatMap((rule) => rule(objects, changeOf))
    .concat(derivedBeforeOriginal(changes));
}
