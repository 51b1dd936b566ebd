import { hookOf, phaseOf } from '../deployers/argo-cd/hooks';
import { formatOrigin } from '../findings/finding';
import { printable } from '../manifest/printable';
import { labelOf, Resource } from '../manifest/resource';
import { isFoundation } from '../model/ends';
import { Unit } from '../model/unit';
import { BANDS } from '../plan/bands';
import { describeLink, Link, waitComment } from '../plan/link';
import { PlannedObject } from '../plan/plan';
import { PlatformPlan } from '../plan/platform-plan';
import { Palette } from './terminal';

interface Step {
  readonly planned: PlannedObject;
  readonly why: readonly string[];
}

/** Why an object is where it is, when no link says so. */
function anchorOf({ resource, wave, pinned, comment, waitsFor, gate, order }: PlannedObject): string {
  const phase = phaseOf(resource.body);
  if (pinned) return 'is pinned to this wave by its sync-wave annotation';
  if (comment && !waitsFor) return comment;
  if (isFoundation(resource) && wave <= BANDS.first)
    return 'comes first: Namespaces, CRDs and classes need nothing, and much needs them';
  if (phase !== 'Sync')
    return `is a ${phase} hook, which runs ${phase === 'PreSync' ? 'before' : 'after'} the ordinary objects`;
  if (wave >= BANDS.last && !gate && !order?.awaited) return 'comes last: nothing waits for it, so it holds up nothing';
  if (gate && wave > BANDS.middle) return 'comes as late as it can, but this wave needs it';
  if (wave === BANDS.middle) return 'needs nothing that would hold it back from wave 0';
  return 'has this wave from a pin, on itself or on something that needs it';
}

/** Whether the link alone accounts for the wave, and does not merely allow it. */
function decides({ strength }: Link, wave: number, earlierWave: number): boolean {
  return wave === earlierWave + (strength === 'ready' ? 1 : 0);
}

/** By body, since each cluster that an object serves has a resource of its own for it. */
function plannedIn({ units }: PlatformPlan): (resource: Resource) => PlannedObject | undefined {
  const byBody = new Map(
    [...units.values()].flatMap(({ placed }) => placed.map((each) => [each.resource.body, each] as const)),
  );
  return ({ body }) => byBody.get(body);
}

function chainFrom(start: PlannedObject, plannedOf: ReturnType<typeof plannedIn>): Step[] {
  const steps: Step[] = [];
  const seen = new Set<PlannedObject>();
  // Once a pin has pulled the object earlier, the chain runs towards that pin.
  const pulled = start.neededBy !== undefined;
  for (let planned: PlannedObject | undefined = start; planned;) {
    seen.add(planned);
    const link: Link | undefined = pulled ? planned.neededBy : planned.waitsFor;
    const next: PlannedObject | undefined = link && plannedOf(pulled ? link.after : link.before);
    if (!link || !next || seen.has(next)) {
      steps.push({ planned, why: [anchorOf(planned)] });
      break;
    }
    const accounted =
      pulled || (!planned.pinned && (planned.wave === BANDS.middle || decides(link, planned.wave, next.wave)));
    const why = pulled
      ? `is moved earlier, because ${labelOf(link.after)} needs it: ${link.reason}`
      : waitComment(link);
    steps.push({ planned, why: accounted ? [why] : [anchorOf(planned), why] });
    planned = next;
  }
  return steps;
}

/** What a chart was put after, and what it needs of the others. */
function chartLines({ order }: PlatformPlan, unit: Unit): string[] {
  const needs = order.reasonsOf(unit).map((need) => `  ${need.provider.name || 'other files'}: ${describeLink(need)}`);
  for (const { provider, namespace } of order.namespaceNeedsOf(unit))
    needs.push(`  ${provider.name}: its Application creates the namespace ${namespace}`);
  return [
    ...(unit.after.length > 0 ? ['', `The whole chart comes after ${unit.after.join(', ')}.`] : []),
    ...(needs.length > 0 ? ['', 'Its chart needs these others:', ...needs] : []),
  ].map(printable);
}

/** Where an object is, then each link of the chain that puts it there. */
export function explanation(plan: PlatformPlan, resource: Resource, { bold, dim }: Palette): string {
  const plannedOf = plannedIn(plan);
  const [planned, unit] = [plannedOf(resource), plan.order.platform.unitOf(resource)!];
  const ofChart = ({ unit: name }: Resource): string => (name ? ` of chart ${printable(name)}` : '');
  const subject = `${bold(printable(labelOf(resource)))} ${dim(printable(`(${formatOrigin(resource.origin)})`))}`;
  if (!planned) {
    const types = printable(hookOf(resource.body)!.types.join(', '));
    return `${subject} is in no wave: an install never runs a ${types} hook`;
  }

  const steps = chainFrom(planned, plannedOf);
  const width = steps.reduce((most, step) => Math.max(most, String(step.planned.wave).length), 0);
  const margin = ' '.repeat('  wave '.length + width + 2);
  return [
    `${subject} is in wave ${planned.wave}${ofChart(resource)}`,
    '',
    ...steps.flatMap(({ planned: { wave, resource: each }, why }) => [
      `  ${dim(`wave ${String(wave).padStart(width)}`)}  ${bold(printable(labelOf(each)))}${each.unit === unit.name ? '' : ofChart(each)}`,
      ...why.map((line) => `${margin}  ${printable(line)}`),
    ]),
    ...(planned.gate
      ? ['', `It is a gate, so later waves wait until it is healthy. That is because ${printable(planned.gate)}.`]
      : []),
    ...chartLines(plan, unit),
  ].join('\n');
}
