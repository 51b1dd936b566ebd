import { join } from 'node:path';
import { compareText } from '../../manifest/json';
import { pathFrom } from '../../manifest/root-paths';
import { Input } from '../unit';
import { Assembly } from './assembly';
import { workingTree } from './checkout';
import { pathMatcher } from './patterns';
import { RenderSandbox, RenderSandboxOptions } from './render-sandbox';
import { readGitIdentity, Repository } from './repository';
import { RootFinder } from './roots';
import { RepositoryScan } from './scan';
import { Settings } from './settings';

export interface RepositoryOptions extends RenderSandboxOptions {
  /** The real path of the repository's top. */
  readonly root: string;
  /** Where to look for what it deploys: each as the user named it, and its real path. */
  readonly folders: readonly { readonly named: string; readonly real: string }[];
  readonly settings: Settings;
  /** The checkout whose remotes count, if `root` is only an export of it. */
  readonly checkout?: string;
  /** The real path of a folder that is no input. */
  readonly except?: string;
}

/** Reads what a repository deploys, as Argo CD would. */
export async function readRepository(options: RepositoryOptions): Promise<Input> {
  const { root, folders, settings, except } = options;
  const [{ named, real }] = folders;
  const checkout = workingTree(root, (path) => join(named, pathFrom(real, join(root, path))));
  const sandbox = new RenderSandbox(options);
  try {
    const identity = await readGitIdentity(options.checkout ?? root, options.env);
    const repository = new Repository(checkout, sandbox, settings, pathMatcher(settings.exclude), identity);
    const starts = folders.map((folder) => pathFrom(root, folder.real));
    const scan = new RepositoryScan(repository, starts, except && pathFrom(root, except));
    const roots = await new RootFinder(repository, scan).find();
    roots.sort((a, b) => compareText(a.path, b.path));
    const { units, skipped } = new Assembly(checkout, scan, roots);
    return { units, skipped: [...scan.skipped, ...skipped], argoCd: scan.argoCd };
  } finally {
    sandbox.close();
  }
}
