// A name or a selector that led to something of the input, and that an edit makes lead nowhere. The old side is then
// the evidence that `check` lacks.
import { danglingFinding } from '../checks/references/dangling';
import { emptySelectionFinding } from '../checks/references/selectors';
import { Finding } from '../findings/finding';
import { groupBy } from '../manifest/json';
import { allReferences } from '../model/references';
import { Reference } from '../model/references/reference';
import { isMet, resolve } from '../model/resolve';
import { labelled, selected, selections } from '../model/selection';
import { ChangeSet } from './change';
import { counterpart } from './sides';

function placeOf({ from, relation, field, kind }: Reference): string {
  return `${from.key} ${relation} ${field} ${kind}`;
}

function editedNames({ before, after, updates }: ChangeSet): Finding[] {
  const olds = new Set([...updates.values()].map((update) => update.before));
  const earlier = groupBy(
    allReferences(before).filter(({ from }) => olds.has(from)),
    placeOf,
  );
  const later = groupBy(
    allReferences(after).filter(({ from }) => updates.has(from)),
    placeOf,
  );
  return [...later].flatMap(([place, references]) => {
    const former = earlier.get(place) ?? [];
    const [was, is] = [former, references].map((some) => new Set(some.map(({ name }) => name)));
    const replaced = former.find((each) => !is.has(each.name) && isMet(resolve(before, each)));
    const added = new Map(references.filter(({ name }) => replaced && !was.has(name)).map((each) => [each.name, each]));
    const fix = `it named ${replaced?.name} before: add the new one, or waive this if it is made elsewhere`;
    return [...added.values()].flatMap((reference) => danglingFinding(after, reference, fix) ?? []);
  });
}

function editedSelectors({ before, after }: ChangeSet): Finding[] {
  const earlier = new Map(before.view(selections).flatMap((each) => (each.isPeer ? [] : [[each.from, each] as const])));
  const byKind = groupBy(
    after.view(selections).filter(({ isPeer, from }) => !isPeer && from.kind !== 'Service'),
    ({ of }) => of,
  );
  return [...byKind].flatMap(([of, some]) => {
    const items = new Map(labelled(after, of).map((item) => [item.resource, item]));
    return some.flatMap((selection) => {
      const old = earlier.get(counterpart(selection.from, before)!);
      const [picked] = old ? selected(before, old) : [];
      const former = picked && items.get(counterpart(picked.resource, after)!);
      return former ? emptySelectionFinding(after, selection, former) : [];
    });
  });
}

export function brokenByEdit(changes: ChangeSet): Finding[] {
  return changes.updates.size > 0 ? [...editedNames(changes), ...editedSelectors(changes)] : [];
}
