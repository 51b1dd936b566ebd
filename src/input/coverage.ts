// What a comparison covers: which of the things that were not read have changed, and which faults are new.
import { asUnwaivable, Finding, isError, titleOf } from '../findings/finding';
import { onePerCause } from '../findings/same-cause';
import { groupBy, sortedEntries } from '../manifest/json';
import { Document, groupOf, labelOf, nameOf } from '../manifest/resource';
import { ObjectIndex } from '../model/object-index';
import { pathIn, Side } from './repository/undeployed';
import { Gap, InputUnit, problemsOf, Skipped } from './unit';
import { UnreadUsers } from './unread-users';

/** Something that was not read, on the new side or on the old one alone. */
export interface Unread extends Skipped {
  /** What it depends on differs between the sides. */
  readonly changed: boolean;
}

export interface Coverage {
  /** The sides, less the objects whose absence from the other side proves nothing. */
  readonly old: Side;
  readonly now: Side;
  readonly unread: readonly Unread[];
  /** The changes that could not be compared, and the faults that only the new side has. */
  readonly findings: readonly Finding[];
  /** The errors in reading that both sides have. */
  readonly oldFaults: readonly Finding[];
}

interface FoundGap extends Skipped {
  readonly gap: Gap;
  /** Undefined for what belongs to no unit. */
  readonly unit?: InputUnit;
}

const MAX_NAMES = 3;

function gapsIn({ units, skipped = [] }: Side): FoundGap[] {
  const all = [...skipped, ...units.flatMap((unit) => unit.skipped.map((each) => ({ ...each, unit })))];
  return all.filter((each): each is FoundGap => each.gap !== undefined);
}

/** What the change takes from something unread counts among that one's old inputs, so the new side has no like. */
function withLostObjects(old: Side, now: Side): FoundGap[] {
  const users = new UnreadUsers(old, now);
  return gapsIn(old).map((found) => {
    const { unit, gap } = found;
    const lost = unit && gap.mentions && gap.part !== undefined ? users.lostBy(unit, gap.mentions) : [];
    const inputs = new Map([...gap.inputs, ...lost.map((label) => [`its use of ${label}`, ''] as const)]);
    return lost.length > 0 ? { ...found, gap: { ...gap, inputs } } : found;
  });
}

/**
 * The gaps of each side that have no like on the other. Two environments often have the same inputs, and a change to one
 * must not be matched with the other, so only a unit that has lost its name is known by its inputs alone.
 */
function changedGaps(old: Side, now: Side): { gone: FoundGap[]; come: FoundGap[] } {
  const earlier = new Set(old.units.map(({ name }) => name));
  const lasting = new Set(now.units.map(({ name }) => name).filter((name) => earlier.has(name)));
  const keyOf = ({ gap, unit }: FoundGap): string =>
    JSON.stringify([unit && lasting.has(unit.name) ? unit.name : null, sortedEntries(Object.fromEntries(gap.inputs))]);
  const left = groupBy(withLostObjects(old, now), keyOf);
  const come = gapsIn(now).filter((each) => !left.get(keyOf(each))?.pop());
  const isUnread = ({ gap }: FoundGap): boolean => !gap.isRead;
  return { gone: [...left.values()].flat().filter(isUnread), come: come.filter(isUnread) };
}

function differingInputs(old: readonly FoundGap[], now: readonly FoundGap[]): string {
  const [before, after] = [old, now].map((gaps) =>
    groupBy(
      gaps.flatMap(({ gap }) => [...gap.inputs]),
      ([name]) => name,
    ),
  );
  const names = [...new Set([...after.keys(), ...before.keys()])].filter(
    (name) => String(before.get(name)) !== String(after.get(name)),
  );
  const more = names.length > MAX_NAMES ? ` and ${names.length - MAX_NAMES} more` : '';
  return names.slice(0, MAX_NAMES).join(', ') + more || 'its place';
}

/** What one finding is about: an object that deploys others, a unit, or a file or folder of no unit. */
function subjectOf({ gap, unit }: FoundGap, file: string): string {
  if (gap.definition) return `${gap.definition.body.kind} ${nameOf(gap.definition.body)}`;
  return unit?.name ? titleOf(unit) : file;
}

function uncompared(
  subject: string,
  gaps: Record<'old' | 'now', readonly FoundGap[]>,
  sides: Record<'old' | 'now', Side>,
): Finding {
  const isOfNew = gaps.now.length > 0;
  const [{ file, reason, gap, unit }] = isOfNew ? gaps.now : gaps.old;
  const [side, other] = isOfNew ? [sides.now, sides.old] : [sides.old, sides.now];
  const why = (side.rename ?? String)(reason).replace(`${subject}: `, '');
  const inputs = differingInputs(gaps.old, gaps.now);
  let cause = `${subject} changes${inputs === subject ? '' : ` in ${inputs}`}, and cannot be compared: ${why}`;
  if (!isOfNew || gaps.old.length === 0) {
    const isOnBoth = !unit?.name || !!gap.definition || other.units.some(({ name }) => name === unit.name);
    cause = isOnBoth
      ? `${subject} cannot be compared, since its ${isOfNew ? 'new' : 'old'} side was not read: ${why}`
      : `${subject} is ${isOfNew ? 'added' : 'removed'}, and what it deploys was not read: ${why}`;
  }
  const definition = gap.definition ?? unit?.application?.document;
  const resource = definition && new ObjectIndex([definition]).own[0];
  const waiver = `uncompared-change${resource ? `:${labelOf(resource)}` : ''}`;
  return {
    id: 'uncompared-change',
    severity: 'error',
    origin: side.shown?.({ file }) ?? { file },
    resource,
    units: unit?.name ? [{ name: unit.name, application: unit.application?.name }] : undefined,
    cause,
    fix: `${gap.fix}. Or review it by hand, and pass --waive ${waiver}`,
  };
}

/** The problems of the new side, by whether the old side has them too. */
function sortProblems(old: Side, now: Side): { fresh: Map<InputUnit, Finding[]>; oldFaults: Finding[] } {
  const keyOf = (side: Side, { id, origin, resource, units }: Finding): string =>
    JSON.stringify([id, pathIn(side, origin.file), resource && labelOf(resource), units?.[0].application]);
  const earlier = groupBy(
    old.units.flatMap((unit) => problemsOf(unit)),
    (problem) => keyOf(old, problem),
  );
  const oldFaults: Finding[] = [];
  const isFresh = (problem: Finding): boolean => {
    const was = earlier.get(keyOf(now, problem))?.pop();
    if (was && isError(problem)) oldFaults.push(problem);
    return !was;
  };
  // It says why the unit lacks objects, so a waiver would pass what was not read.
  const guarded = (unit: InputUnit, problem: Finding): Finding =>
    isError(problem) && !unit.complete ? asUnwaivable(problem) : problem;
  const fresh = new Map(
    now.units.map((unit) => [
      unit,
      problemsOf(unit)
        .filter(isFresh)
        .map((each) => guarded(unit, each)),
    ]),
  );
  return { fresh, oldFaults };
}

function identityOf({ body }: Document): string {
  return JSON.stringify([groupOf(body.apiVersion), body.kind, body.metadata?.namespace, nameOf(body)]);
}

/** A side less what the other may hide in a part that it could not read, and this one could. */
function withoutHidden(side: Side, other: Side, changedInOther: readonly FoundGap[]): Side {
  const [own, counterparts] = [side, other].map(({ units }) => new Map(units.map((unit) => [unit.name, unit])));
  const isReadHere = ({ unit, gap: { part } }: FoundGap): boolean =>
    part !== undefined && !own.get(unit!.name)?.skipped.some(({ gap }) => gap?.part === part);
  const hiding = new Set(changedInOther.flatMap((each) => (each.unit && isReadHere(each) ? each.unit.name : [])));
  const units = side.units.flatMap((unit): InputUnit[] => {
    const counterpart = counterparts.get(unit.name);
    // Each unit comes after its parent, and a parent that was not read hides its children.
    if (!counterpart && unit.parent && hiding.has(unit.parent.name)) hiding.add(unit.name);
    if (!hiding.has(unit.name)) return [unit];
    const known = new Set(counterpart?.documents.map(identityOf));
    return counterpart ? [{ ...unit, documents: unit.documents.filter((each) => known.has(identityOf(each))) }] : [];
  });
  return { ...side, units };
}

export function coverageOf(old: Side, now: Side): Coverage {
  const { gone, come } = changedGaps(old, now);
  const visible = { old: withoutHidden(old, now, come), now: withoutHidden(now, old, gone) };
  const bySubject = (gaps: readonly FoundGap[], side: Side, { units }: Side): Map<string, FoundGap[]> => {
    const names = new Set(units.map(({ name }) => name));
    return groupBy(
      gaps.filter(({ unit }) => !unit || names.has(unit.name)),
      (each) =>
        JSON.stringify([subjectOf(each, pathIn(side, each.file)), each.gap.definition?.body.metadata?.namespace]),
    );
  };
  const [before, after] = [bySubject(gone, old, visible.old), bySubject(come, now, visible.now)];
  for (const [own, other] of [
    [before, after],
    [after, before],
  ]) {
    for (const [key, gaps] of own) {
      if (other.get(key)?.some(({ gap }) => gap.mayComeAndGo)) continue;
      const lasting = gaps.filter(({ gap }) => !gap.mayComeAndGo);
      if (lasting.length > 0) own.set(key, lasting);
      else own.delete(key);
    }
  }
  const { fresh, oldFaults } = sortProblems(old, now);
  const faulty = new Set(
    [...fresh].flatMap(([unit, problems]) => (problems.some(({ unwaivable }) => unwaivable) ? unit.name : [])),
  );
  const changes = [...new Set([...after.keys(), ...before.keys()])].flatMap((key) => {
    const gaps = { old: before.get(key) ?? [], now: after.get(key) ?? [] };
    const [subject] = JSON.parse(key);
    // A new fault is an error of its own, with a better place and fix.
    return gaps.now.some(({ unit }) => unit && faulty.has(unit.name)) ? [] : uncompared(subject, gaps, { old, now });
  });

  const changed = new Set([...after.values()].flat().map(({ gap }) => gap));
  const ofNew = [...(now.skipped ?? []), ...now.units.flatMap(({ skipped }) => skipped)].filter(
    ({ gap }) => !gap || changed.has(gap) || !(gap.isRead || gap.mayComeAndGo),
  );
  const ofOld = [...before].flatMap(([key, gaps]) => (after.has(key) ? [] : gaps));
  const unread = [
    ...ofNew.map((each) => ({ ...each, changed: !!each.gap && changed.has(each.gap) })),
    ...ofOld.map((each) => ({
      ...each,
      file: old.shown?.(each).file ?? each.file,
      reason: old.rename?.(each.reason) ?? each.reason,
      changed: true,
    })),
  ];
  return {
    ...visible,
    unread,
    findings: [...onePerCause([...fresh.values()].flat()), ...changes],
    oldFaults: onePerCause(oldFaults),
  };
}
