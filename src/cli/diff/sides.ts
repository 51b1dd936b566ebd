import { existsSync } from 'node:fs';
import { dirname, isAbsolute, join, relative } from 'node:path';
import { Command } from 'commander';
import { groupByChart } from '../../bundle/charts';
import { parseHeader } from '../../bundle/format';
import { PlacedDocument } from '../../change';
import { InputError } from '../../manifest/finding';
import { Origin } from '../../manifest/resource';
import { hasFailed, InputUnit, readInput } from '../input';
import { Io } from '../io';
import { findRevision, inRevision, isPath, Revision, unreadableRevision } from './revision';

/** The two sets of objects to compare. */
export interface Sides {
  readonly before: PlacedDocument[];
  readonly after: PlacedDocument[];
  /** The Applications and folders that are left out, because one side of them was read only in part. */
  readonly notCompared: string[];
  /** Something that the new side deploys could not be read or rendered. */
  readonly failed: boolean;
}

interface Side {
  readonly units: readonly InputUnit[];
  readonly path: string;
  /** How to show a place in a file. */
  shown(origin: Origin): Origin;
}

const THIS_CLUSTER = ['in-cluster', 'https://kubernetes.default.svc'];

function documentsOf({ name: unit, documents, application }: InputUnit, side: Side): PlacedDocument[] {
  const destination = THIS_CLUSTER.includes(application?.cluster ?? '') ? '' : application?.cluster;
  const folders = new Map<string, string>();
  const folderOf = (file = ''): string => {
    if (!folders.has(file)) folders.set(file, dirname(relative(side.path, file)));
    return folders.get(file)!;
  };
  return groupByChart(documents).flatMap((chart) => {
    const cluster = destination ?? parseHeader(chart.documents[0].comments)?.cluster;
    const owner = unit || chart.name;
    return chart.documents.map(({ body, origin }) => ({
      body,
      origin: side.shown(origin),
      cluster,
      owner,
      folder: folderOf(origin.file),
    }));
  });
}

async function readFiles(path: string, command: Command, io: Io, mayBeEmpty: boolean): Promise<Side> {
  return { units: await readInput(command, [path], io, { mayBeEmpty }), path, shown: (origin) => origin };
}

function readRevision(revision: Revision, command: Command, io: Io): Promise<Side> {
  const { name, checkout, samePath } = revision;
  return inRevision(revision, io.env, async (root) => {
    const path = join(root, revision.path);
    const rename = (text: string): string => text.replaceAll(`${root}/`, `${name}:`);
    const shown = (origin: Origin): Origin =>
      origin.file
        ? { ...origin, file: isAbsolute(origin.file) ? rename(origin.file) : `${name}:${origin.file}` }
        : origin;
    if (!existsSync(path)) {
      if (samePath) return { units: [], path, shown };
      throw unreadableRevision(
        `${name} has no ${revision.path}`,
        `give the path from the repository's top, or start it with ./`,
      );
    }
    const stderr = { write: (text: string) => io.stderr.write(rename(text)) };
    try {
      const units = await readInput(
        command,
        [path],
        { ...io, stderr },
        { exported: { root, checkout }, mayBeEmpty: true },
      );
      return { units, path, shown };
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      throw new InputError(
        error.findings.map((one) => ({ ...one, origin: shown(one.origin), cause: rename(one.cause) })),
      );
    }
  });
}

function readSide(argument: string, other: string, command: Command, io: Io, mayBeEmpty: boolean): Promise<Side> {
  if (isPath(argument)) return readFiles(argument, command, io, mayBeEmpty);
  return readRevision(findRevision(argument, other, io.env), command, io);
}

function gapsIn({ problems, skipped }: InputUnit): number {
  return problems.length + skipped.length;
}

export async function readSides(oldArgument: string, newPath: string, command: Command, io: Io): Promise<Sides> {
  // Both sides mostly skip the same files, which is said once.
  const said = new Set<string>();
  const once = (text: string): unknown => {
    const lines = text.split(/(?<=\n)/).filter((line) => !said.has(line.replace(/^skipped \S+?:(?=\S)/, 'skipped ')));
    for (const line of lines) if (line.startsWith('skipped ')) said.add(line);
    return io.stderr.write(lines.join(''));
  };
  // An empty new side is a wrong path or a failed step far more often than the end of a platform.
  const now = await readFiles(newPath, command, io.stderr.isTTY ? io : { ...io, stderr: { write: once } }, false);
  const old = await readSide(oldArgument, newPath, command, { ...io, stderr: { write: once } }, true);

  // A unit with the same gaps on both sides, such as a remote chart, is still compared in the rest.
  const oldUnits = new Map(old.units.map((unit) => [unit.name, unit]));
  const isUneven = (unit: InputUnit): boolean => {
    const earlier = oldUnits.get(unit.name);
    if (!earlier || (earlier.complete && unit.complete)) return false;
    return hasFailed(unit) || hasFailed(earlier) || gapsIn(earlier) !== gapsIn(unit);
  };
  const uneven = new Set(now.units.filter(isUneven).map(({ name }) => name));
  const read = (side: Side): PlacedDocument[] =>
    side.units.filter(({ name }) => !uneven.has(name)).flatMap((unit) => documentsOf(unit, side));
  return { before: read(old), after: read(now), notCompared: [...uneven], failed: now.units.some(hasFailed) };
}
