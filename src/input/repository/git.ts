import { Environment, ProgramResult, runProgram } from '../run-program';

/** A file or submodule as a commit or the index has it. */
export interface GitEntry {
  readonly path: string;
  /** Of its content, or of the submodule's commit. */
  readonly id: string;
  readonly isSubmodule: boolean;
  /** A sparse checkout may leave it out. */
  readonly isSkipped: boolean;
}

/** Inside a Git hook these are set, and would make any folder look like the user's own repository. */
export const NO_REPOSITORY = { GIT_DIR: undefined, GIT_WORK_TREE: undefined, GIT_INDEX_FILE: undefined };

/** Git in one checkout. Nothing here changes that. */
export class Git {
  /** @param settings each as `name=value` */
  public constructor(
    public readonly folder: string,
    private readonly env: Environment,
    private readonly settings: readonly string[] = [],
  ) {}

  /** For a repository that nobody has read: it uses no network, and runs no program that the repository names. */
  public static untrusting(folder: string, env: Environment): Git {
    // A CI container often runs as another user than the one who owns the checkout.
    return new Git(folder, { ...env, GIT_ALLOW_PROTOCOL: 'none' }, ['safe.directory=*']);
  }

  public in(folder: string): Git {
    return new Git(folder, this.env, this.settings);
  }

  public with(settings: readonly string[]): Git {
    return new Git(this.folder, this.env, [...this.settings, ...settings]);
  }

  /** @param own an index to use in the place of the checkout's, and what to send */
  public run(args: readonly string[], own: { index?: string; input?: string } = {}): Promise<ProgramResult> {
    const settings = ['core.fsmonitor=false', ...this.settings].flatMap((setting) => ['-c', setting]);
    const env = { ...process.env, ...this.env, ...NO_REPOSITORY, GIT_INDEX_FILE: own.index, GIT_LFS_SKIP_SMUDGE: '1' };
    return runProgram('git', [...settings, '-C', this.folder, ...args], env, own.input);
  }

  /** Undefined where it fails, as when the folder is no checkout or Git is not installed. */
  public async ask(...args: string[]): Promise<string | undefined> {
    const { stdout, failure } = await this.run(args);
    return failure === undefined ? stdout.replace(/\n$/, '') : undefined;
  }

  public commitOf(revision: string): Promise<string | undefined> {
    return this.ask('rev-parse', '--verify', '--quiet', '--end-of-options', `${revision}^{commit}`);
  }

  /** What the index holds. */
  public async entries(index?: string): Promise<GitEntry[]> {
    const { stdout } = await this.run(['ls-files', '--stage', '-t', '-z'], { index });
    return [...stdout.matchAll(/(\S) (\d+) (\w+) \d\t([^\0]*)\0/g)].map(([, tag, mode, id, path]) => ({
      path,
      id,
      isSubmodule: mode === '160000',
      isSkipped: tag === 'S',
    }));
  }

  /** The files that Git ignores. A folder stands for all that it holds. */
  public async ignored(): Promise<string[]> {
    const listed = await this.ask('ls-files', '--others', '--ignored', '--exclude-standard', '--directory', '-z');
    return (listed ?? '').split('\0').flatMap((path) => path.replace(/\/$/, '') || []);
  }
}
