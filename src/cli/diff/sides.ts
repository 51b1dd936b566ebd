import { Command } from 'commander';
import { existsSync, statSync } from 'node:fs';
import { isAbsolute, join, relative, resolve } from 'node:path';
import { damageAmong } from '../../bundle/damage';
import { ComparedUnit } from '../../change/change';
import { comparePlatforms } from '../../change/compare';
import { Finding, formatOrigin, InputError } from '../../findings/finding';
import { coverageOf } from '../../input/coverage';
import { accessing } from '../../input/files/bytes';
import { ParsedTexts } from '../../input/files/parse';
import { unlessRefused } from '../../input/files/refusal';
import { clusterCrds, Scope } from '../../input/load';
import { dividedByFolder, platformToCompare } from '../../input/platform';
import { ClusterLabels } from '../../input/repository/flux/cluster-labels';
import { Comparing } from '../../input/repository/read';
import { Renderings } from '../../input/repository/renderings';
import { readSettings } from '../../input/repository/settings';
import { findUndeployedFiles, Side, withoutSwitchedOn, withoutUnpinned } from '../../input/repository/undeployed';
import { withoutRetold } from '../../input/retold';
import { minorOf } from '../../manifest/kube-version';
import { Origin } from '../../manifest/resource';
import { isWithin } from '../../manifest/root-paths';
import { Platform } from '../../model/platform';
import { InputReadOptions, readInput } from '../input';
import { Io } from '../io';
import { scopeOf } from '../load';
import { Outcome } from './report';
import { findRevision, inRevision, isPath, Revision, unreadableRevision } from './revision';

/** Reads the two sides of one command line. */
class SideReader {
  private readonly parsed: ParsedTexts = new Map();
  private readonly renderings = new Renderings();
  private readonly clusterLabels = new ClusterLabels();

  /** @param scope that of the new side */
  public constructor(
    private readonly scope: Scope,
    private readonly command: Command,
    private readonly io: Io,
  ) {}

  public async read(path: string, options: InputReadOptions): Promise<Side> {
    const shared = { parsed: this.parsed, renderings: this.renderings };
    return { ...(await readInput(this.command, [path], this.io, { exact: true, ...shared, ...options })), path };
  }

  /** The old side goes first, since what it excludes bears on both. */
  public async readOld(argument: string, newPath: string): Promise<{ old: Side; comparing: Comparing }> {
    if (!isPath(argument)) return this.readRevision(await findRevision(argument, newPath, this.io.env));
    const comparing = {
      exclusions: [scopeOf(this.command, [argument]), this.scope].map(({ settings }) => settings.exclude),
      clusterLabels: this.clusterLabels,
    };
    return { old: await this.read(argument, { mayBeEmpty: true, comparing }), comparing };
  }

  /** Settings that cannot be read exclude nothing, so that a change can mend them. */
  private excludedIn(root: string, { checkout }: Revision): string[] {
    const { settings: named, exclude = [] } = this.command.opts<{ settings?: string; exclude?: string[] }>();
    const file = named && isWithin(checkout, resolve(named)) ? join(root, relative(checkout, named)) : named;
    return [...(unlessRefused(() => readSettings(root, file))?.exclude ?? []), ...exclude];
  }

  private readRevision(revision: Revision): Promise<{ old: Side; comparing: Comparing }> {
    const { name, checkout, samePath, branch } = revision;
    return inRevision(revision, this.io.env, async ({ root, absent }) => {
      const exclusions = [this.excludedIn(root, revision), this.scope.settings.exclude];
      const comparing = { exclusions, withCommit: true, branch, clusterLabels: this.clusterLabels };
      const path = join(root, revision.path);
      const rename = (text: string): string => text.replaceAll(`${root}/`, `${name}:`).replaceAll(root, `${name}:.`);
      const shownFile = (file: string): string =>
        isAbsolute(file) || file.startsWith('<') ? rename(file) : `${name}:${file}`;
      const shown = (origin: Origin): Origin => (origin.file ? { ...origin, file: shownFile(origin.file) } : origin);
      if (!existsSync(path)) {
        if (samePath) return { old: { units: [], path, shown, rename }, comparing };
        const fix = "give the path from the repository's top, or start it with ./";
        throw unreadableRevision(`${name} has no ${revision.path}`, fix);
      }
      try {
        const side = await this.read(path, { mayBeEmpty: true, comparing, exported: { root, checkout, absent } });
        return { old: { ...side, shown, rename }, comparing };
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        throw new InputError(
          error.findings.map((one) => ({ ...one, origin: shown(one.origin), cause: rename(one.cause) })),
        );
      }
    });
  }
}

function exclusionNotes({ exclusions: [old, now] }: Comparing): string[] {
  const added = now.filter((pattern) => !old.includes(pattern));
  return added.length > 0 ? [`only the new side excludes ${added.join(', ')}, so that is still compared`] : [];
}

function oldFaultNote({ id, origin }: Finding): string {
  return `${formatOrigin(origin)} has the error ${id} on both sides, which check explains`;
}

/** Compares the old side with the new one, with no cluster. */
export async function compareSides(
  [oldArgument, newPath]: readonly string[],
  scope: Scope,
  command: Command,
  io: Io,
): Promise<Outcome> {
  const crds = clusterCrds(command.opts<{ crds?: string[] }>().crds ?? [], scope);
  if (!isPath(newPath)) accessing(newPath, () => statSync(newPath));
  const reader = new SideReader(scope, command, io);
  const { old: wholeOld, comparing } = await reader.readOld(oldArgument, newPath);
  // An empty new side is a wrong path or a failed step far more often than the end of a platform.
  const wholeNow = await reader.read(newPath, { comparing });
  const { old, now, unread, findings, oldFaults } = coverageOf(wholeOld, wholeNow);
  const { units, folders, takenOver } = findUndeployedFiles(old, now);
  const repeats = [...old.units, ...now.units].some((unit) => dividedByFolder(unit).length > 1);
  const read = (side: Side): Platform<ComparedUnit> =>
    platformToCompare(
      side.units.filter(({ name }) => !takenOver.includes(name)).flatMap((unit) => dividedByFolder(unit, repeats)),
      side.path,
    );
  const notes = [
    ...takenOver.map(
      (name) => `${name} is not compared, because an ApplicationSet that cannot be expanded may make it`,
    ),
    ...folders.map((name) => `${name} still holds files that nothing is seen to deploy, and they are left out`),
    ...exclusionNotes(comparing),
    ...oldFaults.map(oldFaultNote),
  ];
  const lost = wholeNow.units.flatMap(({ documents }) => damageAmong(documents));
  const [before, after] = [read(withoutSwitchedOn(withoutUnpinned(old, now), now)), read({ ...now, units })];
  const facts = [...scope.settings.facts, ...before.facts, ...after.facts];
  const isAllCompared = !command.opts().application && !unread.some(({ changed }) => changed);
  const others = isAllCompared ? [] : [old, now].flatMap(({ secrets }) => secrets?.documents ?? []);
  const comparison = comparePlatforms(before, after, {
    crds,
    facts,
    kubeVersion: minorOf(scope.settings.kubeVersion),
    others,
    faults: 'all',
    showOld: old.shown,
  });
  return { ...comparison, findings: withoutRetold([...findings, ...lost, ...comparison.findings]), notes, unread };
}
