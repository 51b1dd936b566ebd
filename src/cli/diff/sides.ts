import { Command } from 'commander';
import { existsSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { damageAmong } from '../../bundle/damage';
import { ComparedUnit } from '../../change/change';
import { comparePlatforms } from '../../change/compare';
import { InputError } from '../../findings/finding';
import { ParsedTexts } from '../../input/files/parse';
import { clusterCrds, Scope } from '../../input/load';
import { dividedByFolder, platformToCompare } from '../../input/platform';
import { InputUnit } from '../../input/unit';
import { Origin } from '../../manifest/resource';
import { Platform } from '../../model/platform';
import { hasFailed, InputReadOptions, readInput } from '../input';
import { Io } from '../io';
import { Outcome } from './report';
import { findRevision, inRevision, isPath, Revision, unreadableRevision } from './revision';
import { findUndeployedFiles, Side } from '../../input/repository/undeployed';

async function readFiles(path: string, command: Command, io: Io, options: InputReadOptions): Promise<Side> {
  return { ...(await readInput(command, [path], io, options)), path };
}

function readRevision(revision: Revision, command: Command, io: Io, reading: InputReadOptions): Promise<Side> {
  const { name, checkout, samePath } = revision;
  return inRevision(revision, io.env, async (root) => {
    const path = join(root, revision.path);
    const rename = (text: string): string => text.replaceAll(`${root}/`, `${name}:`);
    const shownFile = (file: string): string => (isAbsolute(file) ? rename(file) : `${name}:${file}`);
    const shown = (origin: Origin): Origin => (origin.file ? { ...origin, file: shownFile(origin.file) } : origin);
    if (!existsSync(path)) {
      if (samePath) return { units: [], path, shown };
      const fix = "give the path from the repository's top, or start it with ./";
      throw unreadableRevision(`${name} has no ${revision.path}`, fix);
    }
    const stderr = { write: (text: string) => io.stderr.write(rename(text)) };
    const options = { ...reading, exported: { root, checkout } };
    try {
      return { ...(await readInput(command, [path], { ...io, stderr }, options)), path, shown };
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      const renamed = error.findings.map((one) => ({ ...one, origin: shown(one.origin), cause: rename(one.cause) }));
      throw new InputError(renamed);
    }
  });
}

/** What it skips is not printed: that is mostly what the new side skips, and any other gap gets a note. */
function readOld(argument: string, newPath: string, command: Command, io: Io, parsed: ParsedTexts): Promise<Side> {
  const options = { mayBeEmpty: true, exact: true, quiet: true, parsed };
  if (isPath(argument)) return readFiles(argument, command, io, options);
  return readRevision(findRevision(argument, newPath, io.env), command, io, options);
}

/** A unit with the same gaps on both sides, such as a remote chart, can still be compared in the rest. */
function haveDifferentGaps(old: InputUnit, now: InputUnit): boolean {
  const gapsIn = ({ problems, skipped }: InputUnit): number => problems.length + skipped.length;
  return !(old.complete && now.complete) && (hasFailed(old) || hasFailed(now) || gapsIn(old) !== gapsIn(now));
}

/** The names of the units in which an object's absence from one side proves nothing. */
function findIncomparableUnits(old: readonly InputUnit[], now: readonly InputUnit[]): Set<string> {
  const [oldUnits, newUnits] = [old, now].map((units) => new Map(units.map((unit) => [unit.name, unit])));
  const names = new Set<string>();
  // Each unit comes after its parent, and a parent that was not read hides its children.
  for (const { name, parent } of [...now, ...old]) {
    const [earlier, later] = [oldUnits.get(name), newUnits.get(name)];
    if (earlier && later ? haveDifferentGaps(earlier, later) : parent && names.has(parent.name)) names.add(name);
  }
  return names;
}

/** Compares the old side with the new one, with no cluster. */
export async function compareSides(
  [oldArgument, newPath]: readonly string[],
  scope: Scope,
  command: Command,
  io: Io,
): Promise<Outcome> {
  const crds = clusterCrds(command.opts<{ crds?: string[] }>().crds ?? [], scope);
  const parsed: ParsedTexts = new Map();
  // An empty new side is a wrong path or a failed step far more often than the end of a platform.
  const now = await readFiles(newPath, command, io, { exact: true, parsed });
  const old = await readOld(oldArgument, newPath, command, io, parsed);
  const uneven = [...findIncomparableUnits(old.units, now.units)];
  const { units, folders, takenOver } = findUndeployedFiles(old, now);
  const left = new Set([...uneven, ...takenOver]);
  const repeats = [...old.units, ...now.units].some((unit) => dividedByFolder(unit).length > 1);
  const read = (side: Side): Platform<ComparedUnit> =>
    platformToCompare(
      side.units.filter(({ name }) => !left.has(name)).flatMap((unit) => dividedByFolder(unit, repeats)),
      side.path,
    );
  const notes = [
    ...uneven.map((name) => `${name} is not compared, because one side of it could not be read whole`),
    ...takenOver.map(
      (name) => `${name} is not compared, because an ApplicationSet that cannot be expanded may make it`,
    ),
    ...folders.map((name) => `${name} still holds files that no Application is seen to deploy, and they are left out`),
  ];
  const lost = now.units.flatMap(({ documents }) => damageAmong(documents));
  const [before, after] = [read(old), read({ ...now, units })];
  const facts = [...scope.settings.facts, ...before.facts, ...after.facts];
  const others = command.opts().application ? [old, now].flatMap(({ secrets }) => secrets?.documents ?? []) : [];
  const comparison = comparePlatforms(before, after, { crds, facts, others, showOld: old.shown });
  return { ...comparison, findings: [...lost, ...comparison.findings], notes, failed: now.units.some(hasFailed) };
}
