import { isRecord, KubeObject, list, record, Untyped } from '../manifest/json';
import { TCP, valueOf } from '../schema/shape';

/** A part of `managedFields`, in which `f:NAME` leads to a field and `k:KEYS` to an item of a list. */
type Owned = Readonly<Record<string, Untyped>>;

function appliedItems(live: readonly Untyped[], wanted: readonly Untyped[], owned: Owned): Untyped[] {
  const entries = Object.entries(owned).filter(([step]) => step.startsWith('k:'));
  if (entries.length === 0) return [...live];
  const names = Object.keys(JSON.parse(entries[0][0].slice(2)));
  // Of the keys of built-in lists, only a port's protocol may be left out.
  const keyOf = (item: Untyped): string =>
    JSON.stringify(names.map((name) => valueOf(record(item), name, TCP) ?? null));
  const ownedItems = new Map(entries.map(([step, inner]) => [keyOf(JSON.parse(step.slice(2))), inner]));
  const wantedItems = new Map(wanted.map((item) => [keyOf(item), item]));
  return live
    .filter((item) => ownedItems.has(keyOf(item)) || wantedItems.has(keyOf(item)))
    .map((item) => appliedPart(item, wantedItems.get(keyOf(item)), ownedItems.get(keyOf(item))));
}

function appliedPart(live: Untyped, wanted: Untyped, owned: Owned | undefined): Untyped {
  if (owned && Object.keys(owned).length === 0 && !(isRecord(wanted) && Object.keys(wanted).length === 0)) return live;
  if (Array.isArray(live)) return appliedItems(live, list(wanted), record(owned));
  if (!isRecord(live)) return live;
  const ours = Object.keys(live).filter((name) => owned?.[`f:${name}`] || record(wanted)[name] != null);
  return Object.fromEntries(ours.map((name) => [name, appliedPart(live[name], wanted?.[name], owned?.[`f:${name}`])]));
}

/**
 * The part of a live object that applying `wanted` decides: the fields that it sets, and those that `manager` applied
 * before. Read the object with its `managedFields`, or a field that is no longer wanted goes unnoticed.
 */
export function asApplied(live: KubeObject, wanted: KubeObject, manager = 'cdk8s-waves'): KubeObject {
  const entry = list(live.metadata?.managedFields).find((one) => one?.manager === manager && one.operation === 'Apply');
  const owned = { 'f:kind': {}, ...entry?.fieldsV1 };
  const stored = wanted.stringData ? { ...wanted, data: { ...wanted.data, ...wanted.stringData } } : wanted;
  const applied = appliedPart(live, stored, owned);
  return { ...applied, metadata: { ...applied.metadata, namespace: live.metadata?.namespace } };
}
