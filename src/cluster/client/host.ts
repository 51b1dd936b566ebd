import { ChildProcess, spawn } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { withCleanup } from '../../input/cleanup';

export interface KubectlCall {
  readonly args: readonly string[];
  readonly input?: string;
  /** Ends a call that takes longer. kubectl's own `--request-timeout` would switch off its login from inside a pod. */
  readonly limitMs?: number;
}

export interface KubectlResult {
  readonly ok: boolean;
  readonly stdout: string;
  readonly stderr: string;
  /** It was ended at `limitMs`, so it is worth trying again. */
  readonly timedOut?: boolean;
}

export interface Clock {
  /** Milliseconds since 1970. */
  now(): number;
  /** Rejects if the signal ends it early. */
  sleep(ms: number, signal?: AbortSignal): Promise<void>;
}

/** All that cluster code has of the machine that it runs on. */
export interface Host {
  /** Resolves whatever the exit status, and rejects only if kubectl cannot be started. */
  kubectl(call: KubectlCall): Promise<KubectlResult>;
  readonly clock: Clock;
  readonly env: Readonly<Record<string, string | undefined>>;
}

export const SYSTEM_CLOCK: Clock = { now: Date.now, sleep: (ms, signal) => sleep(ms, undefined, { signal }) };

/** A kuberc can give any command other defaults, such as a `delete` that asks, and so does nothing. */
const NO_PREFERENCES = { KUBERC: 'off', KUBECTL_KUBERC: 'false' };

function awaitKubectl(
  { args, input, limitMs }: KubectlCall,
  env: Host['env'],
  onStart: (child: ChildProcess) => void,
): Promise<KubectlResult> {
  return new Promise((resolve, reject) => {
    // With nothing to send, standard input stays the user's, so that a login plugin can prompt.
    const child = spawn('kubectl', args, {
      stdio: [input === undefined ? 'inherit' : 'pipe', 'pipe', 'pipe'],
      env: { ...env, ...NO_PREFERENCES },
    });
    onStart(child);
    const [stdout, stderr]: Buffer[][] = [[], []];
    child.stdout!.on('data', (chunk: Buffer) => stdout.push(chunk));
    child.stderr!.on('data', (chunk: Buffer) => stderr.push(chunk));
    let timedOut = false;
    const giveUp = (): void => {
      timedOut = true;
      stderr.push(Buffer.from('\nerror: kubectl gave no answer in time'));
      child.kill('SIGKILL');
      // A login plugin that outlives kubectl would keep these open.
      [child.stdout, child.stderr].forEach((stream) => stream!.destroy());
    };
    const limit = limitMs === undefined ? undefined : setTimeout(giveUp, limitMs);
    child.on('error', (error: NodeJS.ErrnoException) => {
      clearTimeout(limit);
      const absent = 'kubectl is not on PATH. fix: install it, see https://kubernetes.io/docs/tasks/tools/';
      reject(error.code === 'ENOENT' ? new Error(absent) : error);
    });
    child.on('close', (status) => {
      clearTimeout(limit);
      resolve({
        ok: status === 0,
        stdout: Buffer.concat(stdout).toString(),
        stderr: Buffer.concat(stderr).toString(),
        timedOut,
      });
    });
    // A kubectl that exits before it has read everything says why on standard error.
    child.stdin?.on('error', () => undefined).end(input);
  });
}

/** Runs the user's own kubectl, so that every login method works. Arguments never pass through a shell. */
export function spawnKubectl(call: KubectlCall, env: Host['env']): Promise<KubectlResult> {
  let running: ChildProcess | undefined;
  return withCleanup(
    () => running?.kill('SIGKILL'),
    () => awaitKubectl(call, env, (child) => (running = child)),
  );
}
