import { join } from 'node:path';
import { Origin } from '../../manifest/resource';
import { withoutCredentials } from '../files/url';
import { Environment, runProgram } from '../run-program';
import { Checkout, workingTree } from './checkout';
import { RenderSandbox } from './render-sandbox';
import { Settings } from './settings';

/** What Git knows of a checkout. */
export interface GitIdentity {
  readonly urls: readonly string[];
  /** The branches that the working tree is, or is about to be merged into. */
  readonly branches: readonly string[];
}

/** A CI job has a detached HEAD and no default branch, so only its variables tell. */
const CI_BRANCHES = ['GITHUB_BASE_REF', 'CI_MERGE_REQUEST_TARGET_BRANCH_NAME', 'CI_COMMIT_BRANCH'];

/** Nothing, where the folder is no checkout or Git is not installed. */
export async function readGitIdentity(folder: string, env: Environment): Promise<GitIdentity> {
  // A CI container often runs as another user than the one who owns the checkout, and these commands only read.
  const git = async (...args: string[]): Promise<string> =>
    (await runProgram('git', ['-c', 'safe.directory=*', '-C', folder, ...args], env)).stdout;
  const [remotes, branch, defaults] = await Promise.all([
    git('config', '--get-regexp', '^remote\\..*\\.(push)?url$'),
    git('branch', '--show-current'),
    git('branch', '--remotes', '--list', '*/HEAD', '--format=%(symref:lstrip=3)'),
  ]);
  return {
    urls: [...remotes.matchAll(/^\S+ (.+)$/gm)].map(([, url]) => url),
    branches: [...`${branch}${defaults}`.split('\n'), ...CI_BRANCHES.flatMap((name) => env[name] ?? [])],
  };
}

/** Hosts that serve the same repositories under another name. */
const SSH_HOST = /^(?:www|ssh|altssh)\./;

/** The same text for every spelling of one repository: any scheme, user, port, case and ending. */
function repositoryKey(url: string): string {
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

/** The repository being read, and the way to those that it names. */
export class Repository {
  private readonly keys: ReadonlySet<string>;

  public constructor(
    public readonly checkout: Checkout,
    public readonly sandbox: RenderSandbox,
    public readonly settings: Settings,
    public readonly isExcluded: (path: string) => boolean,
    private readonly identity: GitIdentity,
  ) {
    this.keys = new Set([...identity.urls, ...settings.repoUrls].map(repositoryKey));
  }

  public isAt(url: string): boolean {
    return this.keys.has(repositoryKey(url));
  }

  public excludes(checkout: Checkout, path: string): boolean {
    return checkout === this.checkout && this.isExcluded(path);
  }

  /** Whether the working tree is what this revision is about to become, as opposed to a tag or another branch. */
  public tracks(revision: string): boolean {
    return ['', 'HEAD', 'main', 'master', ...this.identity.branches].includes(revision.replace(/^refs\/heads\//, ''));
  }

  /** The working tree if the URL is ours, and otherwise a fetched copy. */
  public async open(url: string, revision: string, origin: Origin): Promise<Checkout> {
    if (this.isAt(url)) return this.checkout;
    const { sandbox } = this;
    sandbox.needNetwork(`the repository ${url}`);
    return sandbox.once(['git', url, revision], () =>
      sandbox.schedule(async () => {
        const folder = sandbox.newFolder();
        const git = (...args: string[]): Promise<string> => sandbox.run('git', ['-C', folder, ...args], origin);
        await git('init', '--quiet');
        await git('fetch', '--quiet', '--depth=1', '--', url, revision || 'HEAD');
        await git('-c', `core.hooksPath=${join(folder, '.git', 'none')}`, 'checkout', '--quiet', 'FETCH_HEAD');
        return workingTree(folder, (path) => `<${withoutCredentials(url)}>/${path}`);
      }),
    );
  }
}
