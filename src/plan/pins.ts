import { errorAt, Finding } from '../manifest/finding';
import { labelOf } from '../manifest/resource';
import { Arc, compareArcs, Graph, isKept, Node } from './graph';
import { describeLink, linksAlong } from './link';
import { preferenceDropped } from './loops';
import { propagate } from './propagate';

function pinnedTooEarly(chain: readonly Arc[], pins: ReadonlyMap<Node, number>, needed: number): Finding {
  const [source, target] = [chain[0].from, chain[chain.length - 1].to];
  const links = linksAlong(chain.map(({ edge }) => edge)).reverse();
  const cause =
    `pinned to wave ${pins.get(target)}, but it needs ${labelOf(source.resource!)} first, which is pinned to wave ${pins.get(source)}:\n` +
    links.map(describeLink).join('\n');
  const together =
    pins.get(source) === pins.get(target) ? '; if one pin covers both, put it on a smaller construct' : '';
  return errorAt(
    target.resource!,
    'pin-too-early',
    cause,
    `remove either pin, or move this one to wave ${needed} or later${together}`,
  );
}

/** Drops arcs until the pins can hold. A chain between two pins gives up its weakest preference, and is an error if it has none. */
export function honourPins(graph: Graph, pins: ReadonlyMap<Node, number>): Finding[] {
  const findings: Finding[] = [];
  const reported = { errors: new Set<Node>(), warnings: new Set<Node>() };
  // Which of two equal chains is found decides which preference goes, so it must not follow the order of the input.
  let sorted = false;
  while (pins.size > 1) {
    const { values } = propagate('later', graph.components(isKept), pins, () => -Infinity);
    const broken = graph.arcs.filter(
      (arc) => arc.kept && values[arc.from.id] + arc.gap > (pins.get(arc.to) ?? Infinity),
    );
    if (broken.length === 0) break;
    if (!sorted) graph.nodes.forEach(({ incoming }) => incoming.sort(compareArcs));
    sorted = true;

    for (const last of broken.sort(
      (a, b) => values[b.from.id] + b.gap - values[a.from.id] - a.gap || compareArcs(a, b),
    )) {
      const chain = last.kept ? chainFromPin(last, pins, values) : undefined;
      if (!chain) continue;
      const weakest = chain
        .filter(({ edge }) => edge.preference)
        .sort((a, b) => a.edge.preference! - b.edge.preference!)[0];
      const dropped = weakest ?? last;
      dropped.kept = false;
      const seen = weakest ? reported.warnings : reported.errors;
      if (seen.has(dropped.to)) continue;
      const found = weakest
        ? preferenceDropped(weakest, linksAlong(chain.map(({ edge }) => edge)).reverse(), 'pins leave no room')
        : [pinnedTooEarly(chain, pins, values[last.from.id] + last.gap)];
      if (found.length > 0) seen.add(dropped.to);
      findings.push(...found);
    }
  }
  return findings;
}

/** The shortest chain of kept arcs that carries a pin's wave to `last`. Undefined if an arc on it has been dropped since. */
function chainFromPin(last: Arc, pins: ReadonlyMap<Node, number>, values: Float64Array): Arc[] | undefined {
  const onward = new Map<Node, Arc>([[last.from, last]]);
  for (const node of onward.keys()) {
    if (pins.has(node)) {
      const chain = [onward.get(node)!];
      while (chain[chain.length - 1] !== last) chain.push(onward.get(chain[chain.length - 1].to)!);
      return chain;
    }
    for (const arc of node.incoming) {
      if (arc.kept && values[arc.from.id] + arc.gap === values[node.id] && !onward.has(arc.from))
        onward.set(arc.from, arc);
    }
  }
  return undefined;
}
