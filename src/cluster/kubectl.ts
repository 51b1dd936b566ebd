import { spawn } from 'node:child_process';
import { KubeObject, list, Untyped } from '../manifest/json';

/** Which cluster to reach. What is left out, kubectl works out as it always does. */
export interface KubectlOptions {
  readonly context?: string;
  readonly kubeconfig?: string;
  /** Ends a call that takes longer. kubectl's own `--request-timeout` would switch off its login from inside a pod. */
  readonly callLimitMs?: number;
}

export interface KubectlResult {
  readonly ok: boolean;
  readonly stdout: string;
  readonly stderr: string;
}

export class KubectlError extends Error {
  public constructor(
    args: readonly string[],
    public readonly stderr: string,
  ) {
    super(`kubectl ${args[0]} failed: ${stderr.trim() || 'it gave no reason'}`);
    this.name = 'KubectlError';
  }
}

/** The user's own kubectl, so that every login method works. Arguments never pass through a shell. */
export class Kubectl {
  private readonly flags: string[];
  private readonly callLimitMs?: number;

  public constructor({ context, kubeconfig, callLimitMs }: KubectlOptions = {}) {
    this.callLimitMs = callLimitMs;
    this.flags = [
      ...(context === undefined ? [] : [`--context=${context}`]),
      ...(kubeconfig === undefined ? [] : [`--kubeconfig=${kubeconfig}`]),
    ];
  }

  /** Resolves whatever the exit status, and rejects only if kubectl cannot be started. */
  public attempt(args: readonly string[], input?: string | Buffer): Promise<KubectlResult> {
    return new Promise((resolve, reject) => {
      // With nothing to send, standard input stays the user's, so that a login plugin can prompt.
      const child = spawn('kubectl', [...this.flags, ...args], {
        stdio: [input === undefined ? 'inherit' : 'pipe', 'pipe', 'pipe'],
      });
      const [stdout, stderr]: Buffer[][] = [[], []];
      child.stdout!.on('data', (chunk: Buffer) => stdout.push(chunk));
      child.stderr!.on('data', (chunk: Buffer) => stderr.push(chunk));
      const limit =
        this.callLimitMs === undefined
          ? undefined
          : setTimeout(() => {
              stderr.push(Buffer.from('\nerror: kubectl gave no answer in time'));
              child.kill('SIGKILL');
              // A login plugin that outlives kubectl would keep these open.
              [child.stdout, child.stderr].forEach((stream) => stream!.destroy());
            }, this.callLimitMs);
      child.on('error', (error: NodeJS.ErrnoException) => {
        clearTimeout(limit);
        reject(
          error.code === 'ENOENT'
            ? new Error('kubectl is not on PATH. fix: install it, see https://kubernetes.io/docs/tasks/tools/')
            : error,
        );
      });
      child.on('close', (status) => {
        clearTimeout(limit);
        resolve({
          ok: status === 0,
          stdout: Buffer.concat(stdout).toString(),
          stderr: Buffer.concat(stderr).toString(),
        });
      });
      // A kubectl that exits before it has read everything says why on standard error.
      child.stdin?.on('error', () => undefined).end(input);
    });
  }

  /** Standard output. Throws `KubectlError` on failure. */
  public async run(args: readonly string[], input?: string | Buffer): Promise<string> {
    const { ok, stdout, stderr } = await this.attempt(args, input);
    if (!ok) throw new KubectlError(args, stderr);
    return stdout;
  }

  /** Adds `--output=json` and parses the result. Undefined if kubectl prints nothing, as with `--ignore-not-found`. */
  public async json(args: readonly string[], input?: string): Promise<Untyped> {
    const stdout = await this.run([...args, '--output=json'], input);
    return stdout.trim() ? JSON.parse(stdout) : undefined;
  }

  /** The objects that `kubectl get` finds: none, one or a list. */
  public async get(args: readonly string[], input?: string): Promise<KubeObject[]> {
    return itemsOf(await this.json(['get', ...args, '--ignore-not-found'], input));
  }
}

/** kubectl prints one object bare, and several as a List. */
export function itemsOf(output: Untyped): KubeObject[] {
  if (!output) return [];
  return output.kind === 'List' ? [...list(output.items)] : [output];
}
