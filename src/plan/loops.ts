import { errorAt, Finding, warningAt } from '../manifest/finding';
import { labelOf } from '../manifest/resource';
import { Preference } from './edge';
import { Arc, compareArcs, Node } from './graph';
import { describeLink, Link, linksAlong } from './link';

/** The shortest loop through `closing` and kept arcs, within `inside`, that no numbering can satisfy. */
function impossibleLoop(closing: Arc, inside: ReadonlySet<Node>): Arc[] | undefined {
  interface Step {
    readonly arc: Arc;
    readonly waited: boolean;
    readonly previous?: Step;
  }
  const queue: Step[] = [{ arc: closing, waited: closing.gap > 0 }];
  const seen = new Set<number>();
  for (const step of queue) {
    if (step.arc.to === closing.from && step.waited) {
      const loop: Arc[] = [];
      for (let at: Step | undefined = step; at; at = at.previous) loop.unshift(at.arc);
      return loop;
    }
    for (const arc of step.arc.to.outgoing) {
      if (!arc.kept || !inside.has(arc.to)) continue;
      const waited = step.waited || arc.gap > 0;
      const state = arc.to.id * 2 + Number(waited);
      if (!seen.has(state)) queue.push({ arc, waited, previous: step });
      seen.add(state);
    }
  }
  return undefined;
}

function linksAround(loop: readonly Arc[]): Link[] {
  const start = Math.max(
    0,
    loop.findIndex(({ from }) => from.resource),
  );
  return linksAlong([...loop.slice(start), ...loop.slice(0, start)].map(({ edge }) => edge)).reverse();
}

/** Says that a preference was given up. Where the edge has a hazard, the checks say what that means. */
export function preferenceDropped(arc: Arc, links: readonly Link[], because: string): Finding[] {
  const { preference, hazard } = arc.edge;
  const link = links.find(({ after }) => after === arc.to.resource);
  if (preference === Preference.SILENT || hazard || !link) return [];
  const cause = `${labelOf(link.after)} does not wait for ${labelOf(link.before)} as it normally would, because ${because}:\n${links.map(describeLink).join('\n')}`;
  return [
    warningAt(
      link.after,
      'preference-dropped',
      cause,
      'waive this if the order is right, or set the order yourself with a dependency or a pin',
    ),
  ];
}

/** Drops arcs until every loop can share a wave: preferences first, the weakest last to be tried. A loop of needs is an error. */
export function breakLoops(components: readonly Node[][]): Finding[] {
  const findings: Finding[] = [];
  for (const component of components) {
    if (component.length === 1 && !component[0].incoming.some(({ from }) => from === component[0])) continue;
    const inside = new Set(component);
    const arcs = component.flatMap(({ incoming }) => incoming.filter((arc) => arc.kept && inside.has(arc.from)));
    if (!arcs.some(({ gap }) => gap > 0)) continue;

    for (const node of component) node.outgoing.sort(compareArcs);
    const preferences = arcs
      .filter(({ edge }) => edge.preference)
      .sort((a, b) => b.edge.preference! - a.edge.preference! || compareArcs(a, b));
    for (const arc of preferences) arc.kept = false;

    const reported = new Set<Node>();
    for (const arc of arcs.filter(({ kept, gap }) => kept && gap > 0).sort(compareArcs)) {
      const loop = impossibleLoop(arc, inside);
      if (!loop) continue;
      arc.kept = false;
      // Two groups that wait for each other make a loop per pair of objects, and one is enough to read.
      if (loop.some(({ to }) => reported.has(to))) continue;
      loop.forEach(({ to }) => reported.add(to));
      const links = linksAround(loop);
      const cause = `these wait for each other, so none can go first:\n${links.map(describeLink).join('\n')}`;
      findings.push(
        errorAt(
          links[0].after,
          'cycle',
          cause,
          'remove one of these dependencies, or weaken a declared one to Strength.PRESENT',
        ),
      );
    }

    const warned = new Set<Node>();
    for (const arc of preferences) {
      const loop = impossibleLoop(arc, inside);
      arc.kept = !loop;
      if (!loop || warned.has(arc.to)) continue;
      const warnings = preferenceDropped(arc, linksAround(loop), 'that would close a loop');
      if (warnings.length > 0) warned.add(arc.to);
      findings.push(...warnings);
    }
  }
  return findings;
}
