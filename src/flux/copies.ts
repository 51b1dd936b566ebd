// Two Kustomizations would take an object from each other at every interval, so each is given to one.
import { Problem } from '../chart/declarations';
import { isCompactCrd } from '../manifest/annotations';
import { NEVER_PRUNE } from '../deployers/flux/marks';
import { withMarks } from '../deployers/flux/translate';
import { compareText, groupBy } from '../manifest/json';
import { labelOf, Resource } from '../manifest/resource';
import { contentOf, withBody } from './objects';

/** The objects of a bootstrap chart have that mark in any case. */
function areAlike(a: Resource, b: Resource): boolean {
  const [first, second] = [a, b].map((each) => contentOf(withBody(each, withMarks(each.body, [NEVER_PRUNE]))));
  return first === second;
}

/**
 * The objects that Flux applies, and an error for each copy that differs.
 * @param installed those of the bootstrap charts
 */
export function withoutCopies(
  resources: readonly Resource[],
  installed: readonly Resource[],
): { applied: Resource[]; errors: Problem[] } {
  const isInstalled = new Set(installed);
  const rank = (each: Resource): number => (isInstalled.has(each) ? 0 : isCompactCrd(each.body) ? 2 : 1);
  const [applied, errors]: [Resource[], Problem[]] = [[], []];
  for (const copies of groupBy([...installed, ...resources], ({ key }) => key).values()) {
    const [first, ...others] = copies.sort((a, b) => rank(a) - rank(b) || compareText(a.unit!, b.unit!));
    if (!isInstalled.has(first)) applied.push(first);
    for (const other of others.filter((each) => !isInstalled.has(each) && !isCompactCrd(each.body)))
      if (!areAlike(first, other))
        errors.push({
          id: 'shared-object',
          cause: `${labelOf(first)} differs between the charts ${first.unit} and ${other.unit}, which would keep overwriting each other's`,
          fix: "keep it in one chart, or put each cluster's charts in a WaveEnvironment",
        });
  }
  return { applied, errors };
}
