import { join } from 'node:path';
import { compareText } from '../../manifest/json';
import { pathFrom } from '../../manifest/root-paths';
import { withTemporaryFolder } from '../cleanup';
import { Input } from '../unit';
import { Assembly } from './assembly';
import { Absent, Checkout, isUnder } from './checkout';
import { ClusterLabels } from './flux/cluster-labels';
import { FluxRoots } from './flux/roots';
import { Follower } from './follow';
import { Git } from './git';
import { Matcher } from './patterns';
import { RenderSandbox, RenderSandboxOptions } from './render-sandbox';
import { readGitIdentity, Repository } from './repository';
import { RootFinder } from './roots';
import { RepositoryScan } from './scan';
import { Settings } from './settings';

/** The input is one side of a comparison, so what is not read gets a fingerprint. */
export interface Comparing {
  /** What each side excludes. Only what both do is left out, so a change cannot hide itself. */
  readonly exclusions: readonly (readonly string[])[];
  /** The old side is a commit, which has no file that Git ignores. */
  readonly withCommit?: boolean;
  /** The branch of that commit, which the working tree is to be merged into. */
  readonly branch?: string;
  /** The sides share it, so that a cluster's units have the same names on both. */
  readonly clusterLabels: ClusterLabels;
}

export interface RepositoryOptions extends RenderSandboxOptions {
  /** The real path of the repository's top. */
  readonly root: string;
  /** Where to look for what it deploys: each as the user named it, and its real path. */
  readonly folders: readonly { readonly named: string; readonly real: string }[];
  readonly settings: Settings;
  readonly isExcluded: Matcher;
  readonly absent: readonly Absent[];
  /** The checkout whose remotes and revisions count, if `root` is only an export of it. */
  readonly checkout?: string;
  /** The real path of a folder that is no input. */
  readonly except?: string;
  readonly comparing?: Comparing;
  readonly writesBundles?: boolean;
}

/**
 * Lends the repository, with a place to render in.
 * @param scans whether all that the folders hold will be read as Argo CD would
 */
export function inRepository<T>(
  options: RepositoryOptions,
  scans: boolean,
  work: (repository: Repository) => Promise<T>,
): Promise<T> {
  const { root, folders, settings, isExcluded, absent, comparing, writesBundles } = options;
  const [{ named, real }] = folders;
  const starts = folders.map((folder) => pathFrom(root, folder.real));
  const git = Git.untrusting(options.checkout ?? root, options.env);
  return withTemporaryFolder(async (home) => {
    const identity = await readGitIdentity(git, options.env, comparing?.branch);
    // Argo CD never sees them, and the old side has none. A folder that the user names is read all the same.
    const ignored = comparing?.withCommit && !options.checkout ? await git.ignored() : [];
    const hidden = new Set(ignored.filter((path) => !starts.some((start) => isUnder(path, start))));
    const checkout = new Checkout(
      root,
      (path) => join(named, pathFrom(real, join(root, path))),
      absent,
      hidden.size > 0 ? { isHidden: (path): boolean => hidden.has(path) } : {},
    );
    const scanned = scans ? starts : [];
    const clusterLabels = comparing?.clusterLabels ?? new ClusterLabels();
    const reading = { settings, isExcluded, scanned, compares: !!comparing, writesBundles, clusterLabels };
    return work(new Repository(checkout, new RenderSandbox(home, options), git, identity, reading));
  });
}

/** Reads what a repository deploys, as Argo CD and Flux would. */
export function readRepository(options: RepositoryOptions): Promise<Input> {
  const { root, except } = options;
  return inRepository(options, true, async (repository) => {
    const scan = new RepositoryScan(repository, except && pathFrom(root, except));
    repository.clusterSecrets.push(...scan.clusters);
    const follower = new Follower(repository);
    const flux = new FluxRoots(repository, scan, follower);
    const found = await new RootFinder(repository, scan, follower).find(await flux.readBootstrapped());
    const roots = await flux.followFrom(found.sort((a, b) => compareText(a.path, b.path)));
    const { units, skipped } = await Assembly.of(repository, scan, roots, flux.clusters);
    return { units, skipped: [...scan.skipped, ...skipped], argoCd: scan.argoCd };
  });
}
