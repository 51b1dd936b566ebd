import { canJudgeHealth } from '../../deployers/argo-cd/health';
import { Finding, infoAt, warningAt } from '../../findings/finding';
import { appendTo, compareText, text } from '../../manifest/json';
import { labelOf, Resource } from '../../manifest/resource';
import { isApplied, phaseIn } from '../../model/applied';
import { storageClassesOf } from '../../model/claims';
import { isPlacedForUpgrades } from '../../model/helm-hooks';
import { ObjectIndex } from '../../model/object-index';
import { podTemplateOf } from '../../model/pods';
import { Edge, isResource, Vertex } from '../../plan/edge';
import { mayLoseRace, repositoryUnitOf } from './races';
import { Timeline } from './timeline';

type Need = Edge & { before: Resource; after: Resource; hazard: NonNullable<Edge['hazard']> };

function fixFor({ objects }: Timeline, { before, after, hazard }: Need): string {
  if (hazard.fix) return hazard.fix;
  const [early, late] = [phaseIn(objects, after), phaseIn(objects, before)];
  if (early !== late) {
    const hook = labelOf(early === 'Sync' ? before : after);
    return `no wave number helps across phases: make ${hook} a Sync hook, or put both in one phase`;
  }
  if (hazard.id === 'claim-before-pod')
    return 'put the claim in the wave of its first pod, or waive this if its storage class binds at once';
  const where = hazard.inSameWave ? 'an earlier wave' : 'the same wave or an earlier one';
  return `move ${labelOf(before)} to ${where}, or remove the wave numbers and let split work them out`;
}

const FEEDERS = new WeakMap<readonly Edge[], Map<Vertex, Vertex[]>>();

/** What leads into each junction. */
function feedersIn(edges: readonly Edge[]): ReadonlyMap<Vertex, Vertex[]> {
  if (!FEEDERS.has(edges)) {
    const feeders = new Map<Vertex, Vertex[]>();
    for (const { before, after } of edges) if (!isResource(after)) appendTo(feeders, after, before);
    FEEDERS.set(edges, feeders);
  }
  return FEEDERS.get(edges)!;
}

/** Finds the object that comes latest among those that a junction stands for. */
function latestBehind(timeline: Timeline): (vertex: Vertex) => Resource | undefined {
  const known = new Map<Vertex, Resource | undefined>();
  const later = (a: Resource | undefined, b: Resource | undefined): Resource | undefined =>
    a && b ? ((timeline.stepOf(a) - timeline.stepOf(b) || compareText(a.key, b.key)) > 0 ? a : b) : (a ?? b);
  const latest = (vertex: Vertex): Resource | undefined => {
    if (isResource(vertex)) return isApplied(timeline.objects, vertex) ? vertex : undefined;
    if (!known.has(vertex)) {
      // Set first, since junctions can form a loop.
      known.set(vertex, undefined);
      known.set(vertex, feedersIn(timeline.clusterEdges).get(vertex)?.map(latest).reduce(later));
    }
    return known.get(vertex);
  };
  return latest;
}

/** The default class, and the names that clouds and local provisioners give those that bind only for a pod. */
const WAITS_FOR_POD = /^$|local|host|lvm|zfs|wait|^gp\d|ebs|standard|premium|managed|default/;

/** A repository's cluster has its classes already, and one that was not read may well bind at once. */
function hasUnreadClass(objects: ObjectIndex, claim: Resource): boolean {
  return !!repositoryUnitOf(objects, claim) && storageClassesOf(objects, claim).length === 0;
}

function report(need: Need, timeline: Timeline): Finding {
  const { before, after, hazard, reason } = need;
  const fate = hazard.outcome === 'rejected' ? 'be rejected' : 'not turn healthy';
  const isByClass = hazard.id === 'claim-before-pod' && hasUnreadClass(timeline.objects, after);
  const outcome = `${hazard.guess || isByClass ? 'may' : 'would'} ${fate}`;
  const cause = `${timeline.describe(after)} ${outcome} without ${timeline.describe(before)}: ${reason}`;
  // Of most custom kinds we know only that Argo CD checks them, and not what it looks at.
  const isSure = !hazard.guess && (hazard.outcome === 'rejected' || isHealthKnown(after));
  if (isByClass) {
    const waits = WAITS_FOR_POD.test(text(after.body.spec?.storageClassName));
    return (waits ? warningAt : infoAt)(after, hazard.id, cause, fixFor(timeline, need));
  }
  if (!isSure) return warningAt(after, hazard.id, cause, fixFor(timeline, need));
  return timeline.report(hazard.id, after, before, cause, fixFor(timeline, need));
}

function isHealthKnown({ group, kind, body }: Resource): boolean {
  return canJudgeHealth(group, kind) || podTemplateOf(body) !== undefined;
}

/** For each object whose wave comes before something that it cannot do without, the surest such need. */
export function brokenNeeds(timeline: Timeline): Need[] {
  const broken = new Map<Resource, Need[]>();
  const boundInTime = new Set<Resource>();
  const latest = latestBehind(timeline);
  timeline.edges.forEach((edge) => {
    const { after, hazard } = edge;
    if (!hazard || !isResource(after) || after.external) return;
    const before = latest(edge.before);
    if (!before || before === after) return;
    const lead = timeline.stepOf(after) - timeline.stepOf(before);
    if (lead < 0 || (lead === 0 && hazard.inSameWave)) appendTo(broken, after, { ...edge, before, after, hazard });
    else if (edge.earliestOnly) boundInTime.add(after);
  });

  return [...broken].flatMap(([resource, needs]) => {
    const matters = ({ earliestOnly, hazard }: Need): boolean =>
      !(earliestOnly && boundInTime.has(resource)) &&
      (hazard.outcome === 'rejected' || timeline.heldUpBy(resource) !== undefined);
    const surestFirst = (a: Need, b: Need): number =>
      Number(a.hazard.guess ?? false) - Number(b.hazard.guess ?? false) ||
      (timeline.stepOf(b.before) - timeline.stepOf(a.before)) * (a.earliestOnly ? -1 : 1) ||
      a.before.key.length - b.before.key.length;
    return needs.filter(matters).sort(surestFirst).slice(0, 1);
  });
}

/** What a pre-upgrade hook lacks on a first install has a finding of its own. */
export function needsLaterObject(timeline: Timeline): Finding[] {
  const isHarmlessRace = ({ before, after, hazard }: Need): boolean =>
    !!hazard.guess && timeline.stepOf(before) === timeline.stepOf(after) && !mayLoseRace(timeline.objects, after);
  return brokenNeeds(timeline)
    .filter((need) => !isPlacedForUpgrades(timeline.objects, need.after) && !isHarmlessRace(need))
    .map((need) => report(need, timeline));
}
