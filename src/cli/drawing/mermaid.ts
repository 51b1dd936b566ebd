import { Resource } from '../../manifest/resource';
import { PlatformPlan } from '../../plan/platform-plan';
import { Box, fold } from './fold';
import { arrowLabel, boxLabel, escapeText } from './labels';

/** An arrow for what each chart needs of each other. */
function arrowsBetweenCharts({ order }: PlatformPlan, idOf: (resource: Resource) => string | undefined): string[] {
  return order.platform.units
    .flatMap((unit) => order.reasonsOf(unit))
    .flatMap((need) => {
      const [from, to] = [idOf(need.before), idOf(need.after)];
      return from && to ? `  ${from} -->|"${arrowLabel([need])}"| ${to}` : [];
    });
}

export function flowchart(lines: readonly string[]): string {
  return `${['%%{init: {"flowchart": {"wrappingWidth": 400}}}%%', 'flowchart TB', ...lines].join('\n')}\n`;
}

/** A row for each wave, and an arrow for each reason to wait. */
export function wavesAsMermaid(whole: PlatformPlan): string[] {
  const charts = whole.order.stages.flat();
  const boxOf = new Map<unknown, Box>();
  const lines: string[] = [];
  const ids = new Map<Box, string>();
  const lastBoxOf = new Map<string | undefined, Box>();

  charts.forEach((unit, chartNumber) => {
    const [{ name, after }, plan] = [unit, whole.units.get(unit)!];
    let above: readonly Box[] = [];
    for (const { wave, boxes } of fold(plan.placed)) {
      const title = `${charts.length > 1 && name ? `${name}: ` : ''}wave ${wave}${wave === plan.lastWave ? ', last' : ''}`;
      const row = `c${chartNumber}w${String(wave).replace('-', 'm')}`;
      lines.push(`  subgraph ${row}["${escapeText(title)}"]`);
      boxes.forEach((box, position) => {
        ids.set(box, `${row}b${position}`);
        for (const { body } of charts.length > 1 ? box.members : []) boxOf.set(body, box);
        lines.push(`    ${ids.get(box)}["${boxLabel(box)}"]`);
      });
      lines.push('  end');

      for (const box of boxes) {
        for (const [from, links] of box.arrows)
          lines.push(`  ${ids.get(from)} -->|"${arrowLabel(links)}"| ${ids.get(box)}`);
        // An invisible link keeps a box in its row when no arrow from the row above does.
        if (above.length > 0 && !above.some((from) => box.arrows.has(from)))
          lines.push(`  ${ids.get(above[0])} ~~~ ${ids.get(box)}`);
      }
      for (const earlier of above.length === 0 ? after : []) {
        const from = lastBoxOf.get(earlier);
        if (from) lines.push(`  ${ids.get(from)} -.->|"${escapeText(`after chart ${earlier}`)}"| ${ids.get(boxes[0])}`);
      }
      above = boxes;
      if (wave !== plan.lastWave || !lastBoxOf.has(name)) lastBoxOf.set(name, boxes[0]);
    }
  });
  for (const arrow of arrowsBetweenCharts(whole, ({ body }) => ids.get(boxOf.get(body)!))) lines.push(arrow);
  const gates = [...ids].filter(([box]) => box.gates.length > 0).map(([, id]) => id);
  if (gates.length > 0) {
    lines.push(
      '  legend["a gate: later waves wait until it is healthy"]',
      '  classDef gate stroke:#d9730d,stroke-width:4px',
      `  class ${gates.join(',')},legend gate`,
    );
  }
  return lines;
}
