import { mkdirSync, readdirSync } from 'node:fs';
import { availableParallelism, devNull } from 'node:os';
import { join, sep } from 'node:path';
import pLimit from 'p-limit';
import { InputError } from '../../findings/finding';
import { getOrInsert, memoize } from '../../manifest/json';
import { Origin } from '../../manifest/resource';
import { digestOf, digestOfFile } from '../files/digest';
import { refusal } from '../files/refusal';
import { withoutCredentials } from '../files/url';
import { Environment, runProgram, trimFailure } from '../run-program';
import { NotRead } from '../unit';
import { NO_REPOSITORY } from './git';
import { Renderings } from './renderings';

export interface RenderSandboxOptions {
  readonly env: Environment;
  /** Whether the network may be used. */
  readonly fetch?: boolean;
  /** Only in a comparison, whose sides share it. */
  readonly renderings?: Renderings;
  readonly onProgress?: (done: number, total: number) => void;
}

export const FETCH = 'pass --fetch';

const MAX_MESSAGE = 700;

export function notFetched(what: string): string {
  return `${withoutCredentials(what)} is remote, and --fetch was not given`;
}

function digestOfFolder(folder: string): string {
  const entries = readdirSync(folder, { withFileTypes: true }).map((entry) => {
    const path = join(folder, entry.name);
    return `${entry.name} ${entry.isDirectory() ? digestOfFolder(path) : digestOfFile(path, !entry.isSymbolicLink())}`;
  });
  return digestOf(JSON.stringify(entries.sort()));
}

export class RenderError extends InputError {
  /** @param programMessage what the program itself said, for callers that know its errors */
  public constructor(
    public readonly program: string,
    public readonly programMessage: string,
    origin: Origin,
  ) {
    const [cause, fix] = [`${program} failed: ${programMessage}`, 'correct what it names, or exclude this source'];
    super([{ id: 'render-failed', severity: 'error', origin, cause, fix }]);
  }
}

/** Where programs run: a private folder of copies, so that they see and change nothing of the checkout. */
export class RenderSandbox {
  private folders = 0;
  private started = 0;
  private done = 0;
  private readonly limit = pLimit(availableParallelism());
  private readonly results = new Map<string, Promise<unknown>>();

  /** @param home gives the private folder */
  public constructor(
    private readonly home: () => string,
    private readonly options: RenderSandboxOptions,
  ) {}

  public get mayFetch(): boolean {
    return !!this.options.fetch;
  }

  public get renderings(): Renderings | undefined {
    return this.options.renderings;
  }

  /** Skips the source unless the user allows the network. */
  public needNetwork(what: string): void {
    if (!this.mayFetch) throw new NotRead(notFetched(what), FETCH);
  }

  public newFolder(): string {
    const folder = join(this.home(), String(this.folders++));
    mkdirSync(folder);
    return folder;
  }

  /** Does a piece of work once, however many sources ask for it. */
  public once<T>(key: readonly unknown[], work: () => Promise<T>): Promise<T> {
    return getOrInsert(this.results, JSON.stringify(key), work) as Promise<T>;
  }

  /** Runs one job for each processor at a time. A job must not wait for another. */
  public schedule<T>(job: () => Promise<T>): Promise<T> {
    this.started++;
    return this.limit(job).finally(() => this.options.onProgress?.(++this.done, this.started));
  }

  /**
   * The program's output. Its failure is blamed on `origin`.
   * @param explain may find a shorter message, and a better place to blame
   */
  public async run(
    program: string,
    args: readonly string[],
    origin: Origin,
    explain = (message: string): { message: string; origin: Origin } => ({ message, origin }),
  ): Promise<string> {
    const { stdout, failure, notInstalled, isPastLimit } = await runProgram(program, args, {
      ...this.options.env,
      KUBECONFIG: devNull,
      KUBERC: 'off',
      // Kustomize writes Helm's values to a temporary folder, and a program that is ended removes none.
      TMPDIR: this.home(),
      HELM_PLUGINS: join(this.home(), 'no-plugins'),
      GIT_ALLOW_PROTOCOL: this.mayFetch ? 'https:http:ssh' : 'none',
      GIT_TERMINAL_PROMPT: '0',
      ...NO_REPOSITORY,
    });
    if (failure === undefined) return stdout;
    if (notInstalled) {
      const cause = `${program} is not on PATH, so the sources that need it were not read`;
      const fix = `install ${program}, exclude those sources, or pass --plain`;
      throw refusal({}, { id: 'missing-program', cause, fix });
    }
    if (isPastLimit) {
      const fix = 'look for a loop or an alias that multiplies values, or divide the source';
      throw refusal(origin, { id: 'input-limit', cause: `${program} was stopped: ${failure}`, fix });
    }
    const explained = explain(failure);
    throw new RenderError(program, this.cleanMessage(explained.message), explained.origin);
  }

  /**
   * As `run`, for a program whose output may be random. The sides of a comparison get one output for the same inputs.
   * @param pass tells a second rendering from the first
   */
  public runOnce(pass: number, ...call: Parameters<RenderSandbox['run']>): Promise<string> {
    const [program, args] = call;
    if (!this.renderings) return this.run(...call);
    const digestOfCopy = memoize((number: string) => digestOfFolder(join(this.home(), number)));
    const inputs = args.map((arg) => {
      const [flag, ...paths] = arg.split(this.home() + sep);
      return [flag, ...paths.map((path) => path.replace(/^\d+/, (number) => digestOfCopy(number)))];
    });
    return this.renderings.outputFor(JSON.stringify([pass, program, inputs]), () => this.run(...call));
  }

  /** One line, with no warnings, credentials or paths of ours. */
  private cleanMessage(message: string): string {
    const [first, ...rest] = message.split(this.home() + sep);
    const relative = [first, ...rest.map((part) => part.replace(/^\d+[\\/]?/, ''))].join('');
    const line = trimFailure(relative).replace(/\s+/g, ' ');
    const half = MAX_MESSAGE / 2;
    return line.length > MAX_MESSAGE ? `${line.slice(0, half)} ... ${line.slice(-half)}` : line;
  }
}
