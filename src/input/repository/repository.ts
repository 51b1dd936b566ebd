import { join, posix } from 'node:path';
import { text, Untyped } from '../../manifest/json';
import { Origin } from '../../manifest/resource';
import { withoutCredentials } from '../files/url';
import { Environment } from '../run-program';
import { NotRead } from '../unit';
import { absentFrom } from './absent';
import { ClusterSecret } from './application-set/clusters';
import { Checkout, isUnder } from './checkout';
import { ClusterLabels } from './flux/cluster-labels';
import { Git } from './git';
import { Matcher } from './patterns';
import { FETCH, RenderSandbox } from './render-sandbox';
import { Settings } from './settings';
import { unpack, UnpackFailure } from './unpack';

/** What Git knows of a checkout. */
export interface GitIdentity {
  readonly remotes: readonly { readonly name: string; readonly url: string }[];
  /** The branches that the working tree is, or is about to be merged into. */
  readonly branches: readonly string[];
}

/** A CI job has a detached HEAD and no default branch, so only its variables tell. */
const CI_BRANCHES = ['GITHUB_BASE_REF', 'CI_MERGE_REQUEST_TARGET_BRANCH_NAME', 'CI_COMMIT_BRANCH'];

/**
 * Nothing, where the folder is no checkout or Git is not installed.
 * @param base a branch that the working tree is compared with
 */
export async function readGitIdentity(git: Git, env: Environment, base?: string): Promise<GitIdentity> {
  const [remotes = '', ...branches] = await Promise.all([
    git.ask('config', '--get-regexp', '^remote\\..*\\.(push)?url$'),
    git.ask('branch', '--show-current'),
    git.ask('branch', '--remotes', '--list', '*/HEAD', '--format=%(symref:lstrip=3)'),
  ]);
  return {
    remotes: [...remotes.matchAll(/^remote\.(\S+)\.\w+ (.+)$/gm)].map(([, name, url]) => ({ name, url })),
    branches: [...branches, base, ...CI_BRANCHES.map((name) => env[name])].flatMap((names) => names?.split('\n') ?? []),
  };
}

/** Hosts that serve the same repositories under another name. */
const SSH_HOST = /^(?:www|ssh|altssh)\./;

/** The same text for every spelling of one repository: any scheme, user, port, case and ending. */
export function repositoryKey(url: string): string {
  const plain = url.trim().toLowerCase();
  const [, host = '', path = plain] =
    /^[a-z+]+:\/\/(?:[^/]*@)?([^/:]*)(?::\d*(?=\/))?[:/]?(.*)$/s.exec(plain) ??
    /^(?:[^/@]*@)?([^/:]+)[:/](.*)$/s.exec(plain) ??
    [];
  const segments = path.split('/').filter(Boolean);
  // Azure DevOps and Bitbucket Server spell the path differently over SSH and HTTPS.
  const significant = segments.filter((segment, at) => segment !== '_git' && !(at === 0 && /^(v3|scm)$/.test(segment)));
  return [host.replace(SSH_HOST, ''), ...significant].join('/').replace(/\.git$/, '');
}

/** How a repository is read. */
export interface Reading {
  readonly settings: Settings;
  readonly isExcluded: Matcher;
  /** The folders in which all is read, whether or not an Application names it. */
  readonly scanned: readonly string[];
  /** What is not read gets a fingerprint. */
  readonly compares: boolean;
  readonly writesBundles?: boolean;
  readonly clusterLabels: ClusterLabels;
}

/** The repository being read, and the way to those that it names. */
export class Repository {
  public readonly settings: Settings;
  public readonly isExcluded: Matcher;
  /** The clusters that its files hold a Secret for. */
  public readonly clusterSecrets: ClusterSecret[] = [];
  private readonly keys: ReadonlySet<string>;
  /** The working tree, and the other revisions of it that were opened. */
  private readonly own: Set<Checkout>;

  public constructor(
    public readonly checkout: Checkout,
    public readonly sandbox: RenderSandbox,
    private readonly git: Git,
    private readonly identity: GitIdentity,
    public readonly reading: Reading,
  ) {
    ({ settings: this.settings, isExcluded: this.isExcluded } = reading);
    this.keys = new Set([...identity.remotes.map(({ url }) => url), ...this.settings.repoUrls].map(repositoryKey));
    this.own = new Set([checkout]);
  }

  public isAt(url: string): boolean {
    return this.keys.has(repositoryKey(url));
  }

  /** Whether it is any revision of this repository. */
  public owns(checkout: Checkout): boolean {
    return this.own.has(checkout.originalOf('.').checkout);
  }

  public excludes(checkout: Checkout, path: string): boolean {
    const original = checkout.originalOf(path);
    return this.own.has(original.checkout) && this.isExcluded(original.path);
  }

  public isScanned(path: string): boolean {
    return this.reading.scanned.some((folder) => isUnder(folder, path));
  }

  /** Whether Git would keep all of these paths out of a commit. */
  public async ignoresAll(paths: readonly string[]): Promise<boolean> {
    const input = paths.map((path) => `${path}\0`).join('');
    const { stdout } = await this.git.run(['check-ignore', '--no-index', '--stdin', '-z'], { input });
    return stdout === input;
  }

  /** The lines that commits have put into a file. None if the clone has no history. */
  public async linesEverIn(path: string): Promise<string[]> {
    const flags = ['--no-textconv', '--no-ext-diff', '--no-show-signature', '--no-color', '--format=', '--unified=0'];
    const patches = await this.git.ask('--literal-pathspecs', 'log', ...flags, '--max-count=500', '--', path);
    return patches?.match(/^\+(?!\+).*/gm) ?? [];
  }

  /** The part of a path below what the user named. */
  public belowStart(path: string): string {
    const start = this.reading.scanned.find((folder) => isUnder(folder, path)) ?? '.';
    return start === '.' ? path : path.slice(start.length + 1);
  }

  /** Whether the source is a tag, a commit or another branch of this repository. */
  public isPinned({ repoURL, targetRevision }: Untyped): boolean {
    return this.isAt(text(repoURL)) && !this.tracks(String(targetRevision ?? ''));
  }

  /** All that its commit has, so also the files outside a sparse checkout. */
  public filesOf(checkout: Checkout): Promise<string[]> {
    return this.sandbox.once(['tracked', checkout.root], async () => [
      ...checkout.files('.', (folder) => posix.basename(folder) !== 'node_modules'),
      ...checkout.absent.flatMap(({ isSubmodule, ids }) => (isSubmodule ? [] : [...ids.keys()])),
    ]);
  }

  /** The working tree, another revision of it from local Git, or else a fetched copy. */
  public async open(url: string, revision: string, origin: Origin): Promise<Checkout> {
    const { sandbox } = this;
    if (!this.isAt(url)) {
      sandbox.needNetwork(`the repository ${url}`);
      return this.fetch(url, revision, origin);
    }
    if (this.tracks(revision)) return this.checkout;
    const local = await sandbox.once(['revision', revision], () => sandbox.schedule(() => this.unpack(url, revision)));
    if (!local && !sandbox.mayFetch) {
      throw new NotRead(
        `it is pinned to ${revision}, which this clone does not have`,
        `fetch ${revision} with Git, or ${FETCH}`,
      );
    }
    const checkout = local ?? (await this.fetch(url, revision, origin));
    this.own.add(checkout);
    return checkout;
  }

  /** Whether the working tree is what this revision is about to become, as opposed to a tag or another branch. */
  private tracks(revision: string): boolean {
    return ['', 'HEAD', 'main', 'master', ...this.identity.branches].includes(revision.replace(/^refs\/heads\//, ''));
  }

  /** Argo CD asks the server, so a remote's branch goes before a local one, and `v1~2` means nothing. */
  private async commitOf(url: string, revision: string): Promise<string | undefined> {
    if (/[~^:\s]|@\{/.test(revision)) return undefined;
    const isNamed = (remote: { url: string }): number => Number(repositoryKey(remote.url) === repositoryKey(url));
    const remotes = this.identity.remotes.toSorted((a, b) => isNamed(b) - isNamed(a));
    const branch = revision.replace(/^refs\/heads\//, '');
    const names = [...remotes.map(({ name }) => `refs/remotes/${name}/${branch}`), revision];
    for (const name of new Set(names)) {
      const commit = await this.git.commitOf(name);
      if (commit) return commit;
    }
    return undefined;
  }

  private async unpack(url: string, revision: string): Promise<Checkout | undefined> {
    const commit = await this.commitOf(url, revision);
    if (!commit) return undefined;
    try {
      const { root, absent } = await unpack(this.git, commit, { scratch: this.sandbox.newFolder() });
      return new Checkout(root, (path) => `<${revision}>/${path}`, absent);
    } catch (error) {
      // A partial clone has the commit, and not its files.
      if (error instanceof UnpackFailure) return undefined;
      throw error;
    }
  }

  private fetch(url: string, revision: string, origin: Origin): Promise<Checkout> {
    const { sandbox } = this;
    return sandbox.once(['git', url, revision], () =>
      sandbox.schedule(async () => {
        const folder = sandbox.newFolder();
        const git = (...args: string[]): Promise<string> => sandbox.run('git', ['-C', folder, ...args], origin);
        await git('init', '--quiet');
        await git('fetch', '--quiet', '--depth=1', '--', url, revision || 'HEAD');
        await git('-c', `core.hooksPath=${join(folder, '.git', 'none')}`, 'checkout', '--quiet', 'FETCH_HEAD');
        const absent = await absentFrom(this.git.in(folder));
        return new Checkout(folder, (path) => `<${withoutCredentials(url)}>/${path}`, absent);
      }),
    );
  }
}
