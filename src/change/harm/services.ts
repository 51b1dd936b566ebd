import { errorAt, Finding, warningAt } from '../../findings/finding';
import { listAnnotation } from '../../manifest/annotations';
import { list, record } from '../../manifest/json';
import { isKind, labelOf, Resource } from '../../manifest/resource';
import { ObjectIndex } from '../../model/object-index';
import { servicesOf } from '../../model/routes/ingress-controllers';
import { isCertain } from '../../model/routes/traefik-references';
import { resourcesOf, selectedBy, Workload } from '../../model/workloads';
import { ChangeSet, HarmRule } from '../change';
import { counterpart, Update } from '../sides';
import { reasonFor } from '../fate';
import { isUnder } from '../meaning/differences';
import { brief, describeField, firstOf } from '../wording';
import { beyondRanges } from './ranges';
import { routeTable } from './route-facts';

/** The names in the Service's `targetPort`s that none of these pods has. */
function unknownPorts(service: Resource, backends: readonly Workload[]): string[] {
  const has = (name: string): boolean =>
    backends.some(({ containers }) => containers.some(({ ports }) => list(ports).some((port) => port?.name === name)));
  const targets = list(service.body.spec?.ports).map((port) => port?.targetPort);
  return targets.filter((target) => typeof target === 'string' && target !== '' && !has(target));
}

function lostBackends(old: Resource, service: Resource, { before, after }: ChangeSet): string | undefined {
  const selector = record(service.body.spec?.selector);
  if (Object.keys(selector).length === 0) return undefined;
  const [earlier, backends] = [selectedBy(before, old), selectedBy(after, service)];
  if (earlier.length === 0) return undefined;
  if (backends.length === 0) {
    const names = firstOf(earlier.map(({ resource }) => labelOf(resource)));
    return `selected the pods of ${names}, and now no running pod here has the labels ${brief(selector, 200)}`;
  }
  if (selectedBy(before, service).length === 0)
    return `selects none of the pods that run today, so it is down until ${labelOf(backends[0].resource)} has new ones`;
  const known = unknownPorts(old, earlier);
  const ports = unknownPorts(service, backends).filter((name) => !known.includes(name));
  return ports.length > 0 ? `sends to the port ${firstOf(ports)}, and none of its pods has that port` : undefined;
}

const SELECTION = ['spec.selector', 'spec.ports', 'spec.replicas', 'spec.template.metadata.labels', 'metadata.labels'];

function mayChangeSelection({ fields }: Update): boolean {
  return fields.some((field) => isUnder(field, ...SELECTION) || /containers\[](\.ports|$)/.test(field.pattern));
}

export const emptyServices: HarmRule = (changes) => {
  if (changes.removed.length === 0 && ![...changes.updates.values()].some(mayChangeSelection)) return [];
  return changes.after.ofKind('', 'Service').flatMap((service): Finding[] => {
    const old = counterpart(service, changes.before);
    const loss = old && lostBackends(old, service, changes);
    const fix = 'give the pods their new labels or ports in an earlier change, or remove the Service too';
    if (!loss) return [];
    const finding = warningAt(service, 'service-selects-nothing', `${labelOf(service)} ${loss}`, fix);
    const gone = resourcesOf(selectedBy(changes.before, old)).filter((backend) => !counterpart(backend, changes.after));
    return gone.some((backend) => !changes.fates.mayGo(backend)) ? [] : [finding];
  });
};

/** The endings of the annotations that decide which load balancer an object gets, or its address. */
const CHOICE_OF_BALANCER = [
  'aws-load-balancer-type',
  'load-balancer-scheme',
  'load-balancer-internal',
  'load-balancer-name',
  '/load-balancer-type',
  '/loadBalancerIPs',
  'alb.ingress.kubernetes.io/scheme',
  'alb.ingress.kubernetes.io/group.name',
];

const KEEP_ADDRESS = 'add the new one beside it and move DNS first, or reserve the address';

function isBalancer({ body }: Resource): boolean {
  return body.spec?.type === 'LoadBalancer';
}

function replacedBalancer({ before, after, fields }: Update): Finding[] {
  if (after.kind !== 'Ingress' && !(isKind(after, '', 'Service') && isBalancer(before))) return [];
  const field = fields.find(
    (one) =>
      CHOICE_OF_BALANCER.some((ending) => one.pattern.endsWith(`${ending}"]`)) ||
      isUnder(one, 'spec.type', 'spec.loadBalancerIP'),
  );
  if (!field) return [];
  const cause = `${labelOf(after)} loses the load balancer or the address that it has: ${describeField(field)}`;
  return [warningAt(after, 'load-balancer-replaced', cause, KEEP_ADDRESS)];
}

export const balancers: HarmRule = ({ removed, updates, fates, after }) => {
  const gone = removed.filter((resource) => isKind(resource, '', 'Service') && isBalancer(resource));
  const given = gone.map((service) => {
    const cause = `${labelOf(service)} is removed, and pruning it gives up its load balancer and its address`;
    return warningAt(service, 'load-balancer-replaced', cause, KEEP_ADDRESS);
  });
  const remade = [...fates.uprooted]
    .filter((resource) => isKind(resource, '', 'Service') && isBalancer(resource))
    .map((service) => {
      const cause = `${labelOf(service)} may be made anew, with another load balancer: ${reasonFor(fates.of(service))}`;
      return warningAt(
        counterpart(service, after) ?? service,
        'load-balancer-replaced',
        cause,
        fates.howToKeep(service),
      );
    });
  return [...given, ...remade, ...[...updates.values()].flatMap(replacedBalancer)];
};

const REACHES = ['the cluster', 'the network around the cluster', 'a load balancer that may be public'];

function makesInternal([key, value]: [string, unknown]): boolean {
  if (/load-balancer-(scheme|type)$/.test(key)) return /^internal$/i.test(`${value}`);
  return key.endsWith('load-balancer-internal') && value !== 'false';
}

/** A position in `REACHES`. */
function reachOf({ body: { spec, metadata } }: Resource): number {
  if (spec?.type === 'LoadBalancer') return Object.entries(record(metadata?.annotations)).some(makesInternal) ? 1 : 2;
  return spec?.type === 'NodePort' || list(spec?.externalIPs).length > 0 ? 1 : 0;
}

function sourceRangesOf({ body }: Resource): readonly unknown[] {
  const ranges = list(body.spec?.loadBalancerSourceRanges);
  return ranges.length > 0 ? ranges : listAnnotation(body, 'service.beta.kubernetes.io/load-balancer-source-ranges');
}

/** @param earlier the Services through which its pods could be reached before */
function exposure(before: ObjectIndex, service: Resource, earlier: readonly Resource[]): Finding[] {
  const reach = reachOf(service);
  if (earlier.every((old) => reachOf(old) < reach)) {
    const cause = `${labelOf(service)} can now be reached through ${REACHES[reach]}`;
    const fix = 'keep it as it was, or see that it has a guard of its own';
    if (earlier.some(isBalancer))
      return [errorAt(service, 'guard-removed', `${cause}, and no longer only an internal one`, fix)];
    const routed = before.view(routeTable).leadingTo(earlier.map(({ namespace, name }) => `${namespace}/${name}`));
    if (!routed?.guards.some(isCertain)) return [warningAt(service, 'service-exposed', cause, fix)];
    return [
      errorAt(service, 'guard-removed', `${cause}, past the guard of ${labelOf(routed.routes[0].resource)}`, fix),
    ];
  }
  const old = earlier.filter((one) => reachOf(one) >= reach).map(sourceRangesOf);
  if (!isBalancer(service) || old.some(({ length }) => length === 0)) return [];
  const now = sourceRangesOf(service);
  const opened = beyondRanges(now.length > 0 ? now : ['0.0.0.0/0'], old.flat());
  const cause = `${labelOf(service)} now also lets in ${firstOf(opened)}`;
  return opened.length > 0 ? [errorAt(service, 'guard-removed', cause, 'restore loadBalancerSourceRanges')] : [];
}

/** A Service that is new or renamed exposes something new only if its pods ran before. */
export const exposedServices: HarmRule = ({ before, added, updates }) => {
  const isService = (resource: Resource): boolean => isKind(resource, '', 'Service');
  const changed = [...updates.values()].filter(({ after }) => isService(after));
  const fresh = added
    .filter((resource) => isService(resource) && reachOf(resource) > 0)
    .flatMap((service) => {
      const backends = selectedBy(before, service);
      return backends.length > 0 ? exposure(before, service, servicesOf(before, backends)) : [];
    });
  return [...changed.flatMap((update) => exposure(before, update.after, [update.before])), ...fresh];
};
