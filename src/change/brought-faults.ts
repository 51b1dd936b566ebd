// The faults that `check` finds on the new side of a change, and not on the old one.
import { Faults, faultsOf } from '../checks';
import { Finding, isError } from '../findings/finding';
import { FindingId } from '../findings/ids';
import { Resource } from '../manifest/resource';
import { brokenByEdit } from './broken-by-edit';
import { ChangeSet } from './change';
import { counterpart } from './sides';
import { lossesOf } from './harm/still-used';

/** What says more about the same fault of the same object, because it knows the old side. */
const TOLD_BY: Partial<Record<FindingId, FindingId>> = {
  'rollout-stops-traffic': 'restart-stops-traffic',
  'selects-nothing': 'service-selects-nothing',
  'unknown-port': 'service-selects-nothing',
};

/** A cause may count items or suggest names, and so change with the neighbours. The subject is the fault itself. */
function keyOf({ id, severity, subject, cause }: Finding, resource: Resource | undefined): string {
  return JSON.stringify([id, severity, resource?.key, subject ?? cause]);
}

function withoutOld(changes: ChangeSet, found: readonly Finding[], which: Faults): Finding[] {
  const old = new Map<string, number>();
  for (const finding of faultsOf(changes.before, which)) {
    const key = keyOf(finding, finding.resource);
    old.set(key, (old.get(key) ?? 0) + 1);
  }
  return found.filter((finding) => {
    const key = keyOf(finding, finding.resource && counterpart(finding.resource, changes.before));
    const left = old.get(key) ?? 0;
    old.set(key, left - 1);
    return left <= 0;
  });
}

/** @param harm what is reported of the change already */
export function broughtFaults(changes: ChangeSet, which: Faults, harm: readonly Finding[]): Finding[] {
  const found = faultsOf(changes.after, which).filter(({ severity }) => severity !== 'info');
  const known = new Set(found.map((each) => keyOf(each, each.resource)));
  const brought = [
    ...(found.length > 0 ? withoutOld(changes, found, which) : []),
    ...brokenByEdit(changes).filter((each) => !known.has(keyOf(each, each.resource))),
  ];
  if (brought.length === 0) return [];
  const told = new Set([
    ...harm.map(({ id, resource }) => `${resource?.key} ${id}`),
    ...lossesOf(changes).flatMap(({ reference: { from, name, port } }) =>
      [name, port].map((part) => `${from.key} =${part}`),
    ),
  ]);
  const isTold = ({ id, resource, subject = [] }: Finding): boolean =>
    told.has(`${resource?.key} ${TOLD_BY[id] ?? id}`) || subject.some((part) => told.has(`${resource?.key} =${part}`));
  return brought.filter((finding) => isError(finding) || !isTold(finding));
}
