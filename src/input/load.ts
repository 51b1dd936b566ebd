import { existsSync, realpathSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { Finding } from '../findings/finding';
import { appendTo, memoize } from '../manifest/json';
import { Document } from '../manifest/resource';
import { pathFrom } from '../manifest/root-paths';
import { definesApplications } from '../model/application';
import { isFluxObject } from '../model/flux';
import { readPaths } from './files';
import { FolderOptions, realFolder } from './files/paths';
import { absentFrom, skippedAsAbsent } from './repository/absent';
import { Absent, isUnder } from './repository/checkout';
import { followFluxIn } from './repository/flux/plain';
import { Git } from './repository/git';
import { Matcher, pathMatcher } from './repository/patterns';
import { followApplicationsIn } from './repository/plain-applications';
import { Comparing, readRepository, RepositoryOptions } from './repository/read';
import { Renderings } from './repository/renderings';
import { RenderSandboxOptions } from './repository/render-sandbox';
import { isFolder, isRepository, rootOf } from './repository/scope';
import { Settings } from './repository/settings';
import { withUnfollowed } from './repository/unfollowed';
import { readCrds } from './saved-crds';
import { withUnappliedKustomizations } from './unapplied';
import { Input, InputUnit, Skipped, plainUnit } from './unit';
import { readWithoutRendering } from './without-renderers';
import { bestOf } from '../model/application-health';

export interface ReadOptions extends Pick<FolderOptions, 'except' | 'alsoEnding' | 'parsed' | 'readStandardInput'> {
  /** The paths lie in `root`, an export of one revision of `checkout`, whose remotes and settings count. */
  readonly exported?: { readonly root: string; readonly checkout: string; readonly absent: readonly Absent[] };
  readonly comparing?: Comparing;
  readonly renderings?: Renderings;
  /** A folder of Applications, below the repository's top, is only the manifests that it holds. */
  readonly keepsApplications?: boolean;
  /** The objects will be deployed or compared, so files cannot stand in for what a missing program would change. */
  readonly exact?: boolean;
  /** The objects go into bundles, so the secrets that must not are noted. */
  readonly writesBundles?: boolean;
}

/** Where the command works, and the settings that hold there, with the flags added. */
export interface Scope {
  readonly root: string;
  readonly settings: Settings;
}

export interface LoadOptions extends Scope, ReadOptions, RenderSandboxOptions {
  /** Every file is taken as it lies: nothing is rendered, and no Application is followed. */
  readonly plain?: boolean;
  /** Every folder is read as a repository, whatever it holds. */
  readonly followsApplications?: boolean;
}

/** The CRDs that the cluster is said to have. Links may leave the repository only under `--crds`, not the settings. */
export function clusterCrds(named: readonly string[], { root, settings }: Scope): Document[] {
  const repositoryOf = (folder: string): string | undefined => (named.includes(folder) ? undefined : root);
  return readCrds([...named, ...settings.crds], { repositoryOf });
}

/** What these paths hold, taken as it lies. */
export function unitAt(
  paths: readonly string[],
  documents: readonly Document[],
  skipped?: readonly Skipped[],
): InputUnit {
  return { ...plainUnit(documents, skipped), folder: paths.length === 1 && isFolder(paths[0]) ? paths[0] : undefined };
}

/** The paths that are repositories, by the top of each. */
function repositoriesAmong(paths: readonly string[], options: LoadOptions): Map<string, string[]> {
  const { plain, exported, keepsApplications, followsApplications } = options;
  const byRoot = new Map<string, string[]>();
  for (const path of plain ? [] : paths.filter(isFolder)) {
    const [real, root] = [realpathSync.native(path), exported ? options.root : rootOf(path)];
    const isTop = real === root && (!!exported || existsSync(join(root, '.git')));
    const signs = { isTop, applications: isTop || !keepsApplications, except: realFolder(options.except) };
    if (followsApplications || isRepository(real, signs)) appendTo(byRoot, root, path);
  }
  return byRoot;
}

/** By the path from the repository's top. */
function exclusionsOf({ settings, comparing }: LoadOptions): Matcher {
  const matchers = (comparing?.exclusions ?? [settings.exclude]).map(pathMatcher);
  return (path) => matchers.every((matches) => matches(path));
}

/** Reads each folder that is a repository as Argo CD would, and all other paths together as one unit with no name. */
export async function load(paths: readonly string[], options: LoadOptions): Promise<Input> {
  const { exported, comparing } = options;
  const byRoot = repositoriesAmong(paths, options);
  const inRepositories = new Set([...byRoot.values()].flat());
  const rootAround = (path: string): string => (exported ? options.root : rootOf(path));
  const repositoryOf = (folder: string): string | undefined => {
    const isTop = existsSync(join(folder, '.git')) || resolve(folder) === exported?.root;
    return options.plain || !(isTop || inRepositories.has(folder)) ? undefined : rootAround(folder);
  };
  const isExcluded = exclusionsOf(options);
  const hasExclusions = (comparing?.exclusions ?? [options.settings.exclude]).every(({ length }) => length > 0);
  const absentIn = memoize(async (root: string) => exported?.absent ?? absentFrom(Git.untrusting(root, options.env)));
  const asTheyLie = (named: readonly string[]): InputUnit => {
    const problems: Finding[] = [];
    const { documents, skipped } = readPaths(named, {
      ...options,
      repositoryOf,
      isExcluded: (file) => hasExclusions && isExcluded(pathFrom(options.root, resolve(file))),
      onFault: comparing && ((fault): unknown => problems.push(fault)),
    });
    return { ...unitAt(named, documents, skipped), problems, complete: problems.length === 0 };
  };
  const placeOf = async (root: string, named: readonly string[]): Promise<RepositoryOptions> => ({
    ...options,
    root,
    folders: named.map((path) => ({ named: path, real: realpathSync.native(path) })),
    isExcluded,
    absent: await absentIn(root),
    checkout: exported?.checkout,
    except: realFolder(options.except),
  });
  const absentUnder = async (folder: string): Promise<Skipped[]> => {
    const [root, real] = [rootAround(folder), realpathSync.native(folder)];
    return (await absentIn(root))
      .filter(({ path }) => isUnder(pathFrom(root, real), path) && !isExcluded(path))
      .flatMap((absent) => skippedAsAbsent(absent, join(folder, pathFrom(real, join(root, absent.path)))));
  };
  const withSurroundings = async (plain: InputUnit, named: readonly string[]): Promise<Input> => {
    const skipped = (await Promise.all(named.filter(isFolder).map(absentUnder))).flat();
    if (!comparing || options.plain) return { units: [plain], skipped };
    // A side of a comparison is one path.
    const [path] = named;
    const unit = withUnappliedKustomizations(plain, rootAround(path));
    const folder = isFolder(path) ? path : existsSync(path) ? dirname(path) : '.';
    const place = await placeOf(rootAround(path), [folder]);
    const followed = unit.documents.some(definesApplications)
      ? await followApplicationsIn(unit, place)
      : { units: [unit], skipped: [] };
    const [holder, ...others] = followed.units;
    const layers = unit.documents.some(({ body }) => isFluxObject(body)) ? await followFluxIn(holder, place) : [holder];
    const input = { units: [...layers, ...others], skipped: [...skipped, ...followed.skipped] };
    return isFolder(path) ? withUnfollowed(input, place) : input;
  };
  const others = paths.filter((path) => !inRepositories.has(path));
  const parts: Input[] = others.length > 0 ? [await withSurroundings(asTheyLie(others), others)] : [];
  for (const [root, named] of byRoot) {
    const place = await placeOf(root, named);
    const read = await readRepository(place);
    parts.push(comparing ? await withUnfollowed(read, place) : read);
  }

  const units = parts.flatMap((part) => part.units);
  // Standard input cannot be read again, and a whole checkout is more than its Applications.
  const isWhole =
    paths.some((path) => existsSync(join(path, '.git')) || (exported && realFolder(path) === exported.root)) &&
    units.some(({ application, flux }) => application ?? flux?.kind === 'Kustomization');
  const mayBePlain = !isWhole && !paths.includes('-') && !options.followsApplications;
  const plain = mayBePlain && readWithoutRendering(units, paths, asTheyLie, options.exact);
  if (plain) return withSurroundings(plain, paths);
  const argoCd = {
    applicationHealth: bestOf(parts.map((part) => part.argoCd?.applicationHealth)),
    setsComparison: parts.some((part) => part.argoCd?.setsComparison),
    setsExclusions: parts.some((part) => part.argoCd?.setsExclusions),
  };
  return { units, skipped: parts.flatMap(({ skipped }) => skipped), argoCd };
}
