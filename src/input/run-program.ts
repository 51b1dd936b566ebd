import { ChildProcess, spawn, spawnSync } from 'node:child_process';
import { withCleanup } from './cleanup';
import { MAX_BYTES, MIB } from './files/limits';
import { withoutCredentials } from './files/url';
import { endGroup, HAS_GROUPS, memoryOfGroup } from './process-group';

export type Environment = Readonly<Record<string, string | undefined>>;

export interface ProgramResult {
  readonly stdout: string;
  /** Why it failed, if it did: what it wrote to standard error, where it got that far. */
  readonly failure?: string;
  readonly notInstalled?: boolean;
  /** We ended it, for its time, its memory or its output. */
  readonly isPastLimit?: boolean;
}

/** Argo CD gives up after 90 seconds. */
const SECONDS = 180;
const MAX_MEMORY = 2048 * MIB;
const LIMITS = { maxBuffer: MAX_BYTES, timeout: SECONDS * 1000, killSignal: 'SIGKILL' } as const;
/** Node would throw. */
const HAS_NUL: ProgramResult = { stdout: '', failure: 'a name or value has a NUL character' };

const PAST_LIMIT: Readonly<Record<string, string>> = {
  ETIMEDOUT: `it did not end in ${SECONDS} seconds`,
  ENOBUFS: `its output is larger than ${MAX_BYTES / MIB} MiB`,
  ENOMEM: `it needs more than ${MAX_MEMORY / MIB} MiB of memory`,
};

/** @param code the exit status, or Node's code for why there is none */
function failureOf(program: string, code: unknown, stdout: string, stderr: string): ProgramResult {
  if (typeof code === 'string' && PAST_LIMIT[code]) return { stdout, failure: PAST_LIMIT[code], isPastLimit: true };
  if (typeof code !== 'string') return { stdout, failure: stderr.trim() || `it ended with ${code ?? 'a signal'}` };
  return { stdout, failure: `${program} could not be started (${code})`, notInstalled: code === 'ENOENT' };
}

/** Gathers what a program prints, and ends it at a limit. */
function resultOf(program: string, child: ChildProcess): Promise<ProgramResult> {
  return new Promise((resolve) => {
    let stoppedBy: unknown;
    const stop = (code: unknown): void => {
      stoppedBy ??= code;
      endGroup(child);
      [child.stdout, child.stderr].forEach((stream) => stream?.destroy());
    };
    const outputs = [child.stdout, child.stderr].map((stream) => {
      const chunks: Buffer[] = [];
      let size = 0;
      stream?.on('data', (chunk: Buffer) =>
        (size += chunk.length) > MAX_BYTES ? stop('ENOBUFS') : chunks.push(chunk),
      );
      return chunks;
    });
    const timer = setTimeout(() => stop('ETIMEDOUT'), LIMITS.timeout);
    const watch = setInterval(() => memoryOfGroup(child) > MAX_MEMORY && stop('ENOMEM'), 250);
    child.on('error', (error: NodeJS.ErrnoException) => stop(error.code));
    child.on('close', (status) => {
      clearTimeout(timer);
      clearInterval(watch);
      const [stdout, stderr] = outputs.map((chunks) => Buffer.concat(chunks).toString());
      resolve(status === 0 && !stoppedBy ? { stdout } : failureOf(program, stoppedBy ?? status, stdout, stderr));
    });
  });
}

/** Runs a program with no shell and no terminal. Neither it nor what it starts outlives the command. */
export function runProgram(
  program: string,
  args: readonly string[],
  env: Environment,
  input = '',
): Promise<ProgramResult> {
  if (args.join().includes('\0')) return Promise.resolve(HAS_NUL);
  let child: ChildProcess | undefined;
  return withCleanup(
    () => child && endGroup(child),
    () => {
      child = spawn(program, args, { env, detached: HAS_GROUPS });
      // One that ends before it has read everything says why on standard error.
      child.stdin?.on('error', () => undefined).end(input);
      return resultOf(program, child);
    },
  );
}

/** The same for a synthesis, which cannot wait for a promise. It runs in the user's own environment. */
export function runProgramSync(program: string, args: readonly string[], input = ''): ProgramResult {
  if (args.join().includes('\0')) return HAS_NUL;
  const { status, stdout, stderr, error } = spawnSync(program, args, { ...LIMITS, input, encoding: 'utf8' });
  if (status === 0) return { stdout };
  return failureOf(program, status ?? (error as NodeJS.ErrnoException | undefined)?.code, stdout ?? '', stderr ?? '');
}

/** A renderer's error as part of a sentence, with no warnings, hints or credentials. */
export function trimFailure(failure: string): string {
  return withoutCredentials(failure)
    .replace(/^(# Warning:|level=(WARN|INFO)|Use --debug flag).*$/gm, '')
    .trim()
    .replace(/^error: |\.$/gi, '');
}
