import { about, errorAt, Finding } from '../../findings/finding';
import { someOf } from '../../findings/wording';
import { Untyped } from '../../manifest/json';
import { labelOf, Resource } from '../../manifest/resource';
import { ObjectIndex } from '../../model/object-index';
import { amountsOf, containerDemands, Demand, formatAmount, podDemand, rangesFor } from '../../model/pod-resources';
import { claimSpecs, Workload } from '../../model/workloads';
import { admitted, refusalBy, unlessFilledIn } from './admission';

interface Breach {
  readonly range: Resource;
  readonly what: string;
  /** It would be none with an amount that the manifest leaves out. */
  readonly isOmission?: boolean;
}

function breachesOf(who: string, { requests, limits }: Demand, [range, entry]: [Resource, Untyped]): Breach[] {
  const found: Breach[] = [];
  const lacks = (side: string, name: string, bound: string): unknown =>
    found.push({ range, what: `${who} has no ${name} ${side}, which its ${bound} needs`, isOmission: true });
  const compare = (name: string, bound: number, word: string, isBeyond: (amount: number) => boolean): void => {
    const side = isBeyond(requests.get(name) ?? NaN) ? 'request' : 'limit';
    const amount = (side === 'limit' ? limits : requests).get(name) ?? NaN;
    const what = `${who} has a ${name} ${side} of ${formatAmount(name, amount)}, ${word} of ${formatAmount(name, bound)}`;
    if (isBeyond(amount)) found.push({ range, what });
  };
  amountsOf(entry.min).forEach((min, name) =>
    requests.has(name) ? compare(name, min, 'below the min', (amount) => amount < min) : lacks('request', name, 'min'),
  );
  amountsOf(entry.max).forEach((max, name) =>
    limits.has(name) ? compare(name, max, 'above the max', (amount) => amount > max) : lacks('limit', name, 'max'),
  );
  amountsOf(entry.maxLimitRequestRatio).forEach((ratio, name) => {
    const [request = 0, limit = 0] = [requests.get(name), limits.get(name)];
    if (request === 0 || limit === 0) lacks(limit === 0 ? 'limit' : 'request', name, 'maxLimitRequestRatio');
    else if (limit * 1000 > ratio * request)
      found.push({ range, what: `${who} has a ${name} limit of more than ${ratio / 1000} times its request` });
  });
  return found;
}

function podBreaches(objects: ObjectIndex, workload: Workload): Breach[] {
  const [ofContainers, ofPod] = ['Container', 'Pod'].map((type) => rangesFor(objects, workload.resource, type));
  if (ofContainers.length + ofPod.length === 0) return [];
  const inContainers = containerDemands(objects, workload).flatMap((demand) => {
    const who = `the container ${demand.name}`;
    const written = amountsOf(demand.container.resources?.limits);
    // The default limit is given with no regard to the request, and the pod is then invalid.
    const aboveDefault = [...demand.limits].flatMap(([name, limit]): Breach[] => {
      const request = demand.requests.get(name) ?? 0;
      if (written.has(name) || !(request > limit)) return [];
      const [range] = ofContainers.find(([, entry]) => (entry.default?.[name] ?? entry.max?.[name]) !== undefined)!;
      const what = `${who} has a ${name} request of ${formatAmount(name, request)}, above the default limit of ${formatAmount(name, limit)}`;
      return [{ range, what, isOmission: true }];
    });
    return [...ofContainers.flatMap((entry) => breachesOf(who, demand, entry)), ...aboveDefault];
  });
  return [...inContainers, ...ofPod.flatMap((entry) => breachesOf('the pod', podDemand(objects, workload), entry))];
}

function findingOf(objects: ObjectIndex, resource: Resource, refused: string, breaches: readonly Breach[]): Finding {
  const [{ range }] = breaches;
  const faults = breaches.filter((each) => each.range === range).map(({ what }) => what);
  const cause = `${labelOf(range)} refuses ${refused}: ${someOf(faults)}`;
  const fix = 'set amounts that lie within the LimitRange, or widen it';
  return refusalBy(objects, range, about(errorAt(resource, 'refused-by-limit-range', cause, fix), faults));
}

/** Claims, and templates of them, outside the bounds of a LimitRange. */
export function claimsOutOfRange(objects: ObjectIndex): Finding[] {
  if (objects.ofKind('', 'LimitRange').length === 0) return [];
  return objects.view(claimSpecs).flatMap(({ owner, spec }) => {
    const size = amountsOf({ storage: spec?.resources?.requests?.storage ?? NaN });
    const breaches = rangesFor(objects, owner, 'PersistentVolumeClaim')
      .flatMap(([range, { min, max }]) => breachesOf('it', { requests: size, limits: size }, [range, { min, max }]))
      .filter(({ isOmission }) => !isOmission);
    const refused = owner.kind === 'PersistentVolumeClaim' ? labelOf(owner) : `a claim of ${labelOf(owner)}`;
    return breaches.length > 0 ? findingOf(objects, owner, refused, breaches) : [];
  });
}

/** Containers and pods outside the bounds of a LimitRange, after its defaults. */
export function podsOutOfRange(objects: ObjectIndex): Finding[] {
  if (objects.ofKind('', 'LimitRange').length === 0) return [];
  return objects.view(admitted).flatMap((workload) => {
    const breaches = podBreaches(objects, workload);
    if (breaches.length === 0) return [];
    const sure = breaches.filter(({ isOmission }) => !isOmission);
    const { resource } = workload;
    const finding = findingOf(objects, resource, `the pods of ${labelOf(resource)}`, sure.length > 0 ? sure : breaches);
    return sure.length > 0 ? [finding] : unlessFilledIn(objects, workload, 'resources', finding);
  });
}
