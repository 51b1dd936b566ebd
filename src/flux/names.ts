import { Problem } from '../chart/declarations';
import { digest } from '../common/digest';
import { groupBy } from '../manifest/json';
import { Resource } from '../manifest/resource';
import { runsToEnd } from '../model/helm-hooks';
import { podTemplateOf } from '../model/pods';
import { Unit } from '../model/unit';
import { Layer } from '../plan/layers';

/** Flux writes a Kustomization's name into a label. */
const LONGEST_NAME = 63;

/** No chart's name has a dot, so a suffix that starts with one makes no other chart's. */
export function fittedName(stem: string, suffix = ''): string {
  if (stem.length + suffix.length <= LONGEST_NAME) return stem + suffix;
  const end = `-${digest(stem, 6)}${suffix}`;
  return stem.slice(0, LONGEST_NAME - end.length).replace(/[-.]+$/, '') + end;
}

/** The layer that an operator would look for has its chart's name, and the others a number after that. */
export function namesOf(layers: readonly Layer[], stemOf: (chart: string) => string): Map<Layer, string> {
  const serves = (each: Resource): boolean => !!podTemplateOf(each.body) && !runsToEnd(each);
  return new Map(
    [...groupBy(layers, ({ chart }) => chart)].flatMap(([chart, own]) => {
      const main = own.findLast(({ members }) => members.some(serves)) ?? own.findLast(({ members }) => members[0])!;
      const others = own.filter((layer) => layer !== main);
      return [
        ...others.map((layer, position) => [layer, fittedName(stemOf(chart), `.${position + 1}`)] as const),
        [main, fittedName(stemOf(chart))] as const,
      ];
    }),
  );
}

export function clashingNames(children: readonly { name: string; unit: Unit }[], root: string): Problem[] {
  return [...groupBy(children, ({ name }) => name)].flatMap(([name, [first, again]]) => {
    if (!again && name !== root) return [];
    const cause = `the Kustomization of chart ${first.unit.name} would be named ${name}, as is that of ${again ? `chart ${again.unit.name}` : 'the root'}`;
    return { id: 'duplicate-chart', cause, fix: 'configure another name for it' };
  });
}
