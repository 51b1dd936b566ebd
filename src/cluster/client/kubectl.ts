import pLimit from 'p-limit';
import { KubeObject, list } from '../../manifest/json';
import { Host, KubectlResult } from './host';
import { isForbidden, isTransient, messagesOf } from './messages';

/** However many charts are under way. One that is waiting for its objects has no process between two looks. */
const PROCESSES_AT_ONCE = 8;
/** Before each further try of a read. */
const READ_PAUSES_MS = [250, 500, 1000, 2000, 4000];

/** Which cluster to reach. What is left out, kubectl works out as it always does. */
export interface KubectlOptions {
  readonly context?: string;
  readonly kubeconfig?: string;
  /** Ends a call that takes longer. */
  readonly callLimitMs?: number;
}

export class KubectlError extends Error {
  public readonly stderr: string;
  /** One for each failure. */
  public readonly messages: readonly string[];
  /** Whether the same call may succeed later with nobody's help. */
  public readonly isTransient: boolean;

  public constructor(args: readonly string[], { stderr, timedOut }: KubectlResult) {
    super(`kubectl ${args[0]} failed: ${stderr.trim() || 'it gave no reason'}`);
    this.name = 'KubectlError';
    this.stderr = stderr;
    this.messages = messagesOf(stderr).errors;
    this.isTransient = !!timedOut || this.messages.every((message) => isTransient(message));
  }
}

/** Our flags go before a `--`, after which a name from a file cannot pass for one. */
function getCall(args: readonly string[]): string[] {
  const end = args.includes('--') ? args.indexOf('--') : args.length;
  return ['get', ...args.toSpliced(end, 0, '--ignore-not-found', '--output=json')];
}

/** kubectl, aimed at one cluster. */
export class Kubectl {
  private readonly flags: string[];
  private readonly callLimitMs?: number;
  private readonly inTurn = pLimit(PROCESSES_AT_ONCE);

  public constructor(
    public readonly host: Host,
    { context, kubeconfig, callLimitMs }: KubectlOptions = {},
  ) {
    this.callLimitMs = callLimitMs;
    this.flags = [
      ...(context === undefined ? [] : [`--context=${context}`]),
      ...(kubeconfig === undefined ? [] : [`--kubeconfig=${kubeconfig}`]),
    ];
  }

  /**
   * Resolves whatever the exit status, and rejects only if kubectl cannot be started.
   * @param urgent it starts even if the most processes are running already
   */
  public attempt(args: readonly string[], input?: string, urgent = false): Promise<KubectlResult> {
    const start = (): Promise<KubectlResult> =>
      this.host.kubectl({ args: [...this.flags, ...args], input, limitMs: this.callLimitMs });
    return urgent ? start() : this.inTurn(start);
  }

  /** Standard output. Throws `KubectlError` on failure. */
  public async run(args: readonly string[], input?: string): Promise<string> {
    const result = await this.attempt(args, input);
    if (!result.ok) throw new KubectlError(args, result);
    return result.stdout;
  }

  /**
   * A call that changes nothing. It is tried again after any failure but an expected one, since a read that failed must
   * never pass for one that found nothing.
   */
  public async query(args: readonly string[], input?: string, isExpected = isForbidden): Promise<KubectlResult> {
    let result = await this.attempt(args, input);
    // One that ran out of time has had its patience.
    for (const ms of READ_PAUSES_MS.slice(0, result.timedOut ? 1 : undefined)) {
      if (result.ok || messagesOf(result.stderr).errors.every(isExpected)) break;
      await this.host.clock.sleep(ms);
      result = await this.attempt(args, input);
    }
    return result;
  }

  /** The objects that `kubectl get` finds: none, one or a list. */
  public async get(args: readonly string[], isExpected = isForbidden): Promise<KubeObject[]> {
    const result = await this.query(getCall(args), undefined, isExpected);
    if (!result.ok) throw new KubectlError(['get'], result);
    return itemsOf(result.stdout);
  }

  /** The same for a user who may read only some of it. Any other failure is thrown. */
  public async getAllowed(args: readonly string[]): Promise<{ items: KubeObject[]; isWhole: boolean }> {
    const result = await this.query(getCall(args));
    const error = result.ok ? undefined : new KubectlError(['get'], result);
    if (error && !error.messages.every(isForbidden)) throw error;
    return { items: error ? itemsIn(result.stdout) : itemsOf(result.stdout), isWhole: !error };
  }

  /** For what only adds detail: being unable to read it must not hide the real failure. */
  public async tryGet(args: readonly string[]): Promise<KubeObject[]> {
    return (await this.getUnless(args, () => true)) ?? [];
  }

  /** Undefined after a failure that the caller expects. Any other says nothing of what is there, and is thrown. */
  public getUnless(
    args: readonly string[],
    isExpected: (message: string) => boolean,
  ): Promise<KubeObject[] | undefined> {
    return this.get(args, isExpected).catch((error) => {
      if (error instanceof KubectlError && error.messages.every(isExpected)) return undefined;
      throw error;
    });
  }
}

/** kubectl prints one object bare, several as a List, and with `--ignore-not-found` none as nothing. */
export function itemsOf(stdout: string): KubeObject[] {
  if (!stdout.trim()) return [];
  const output = JSON.parse(stdout);
  return output.kind === 'List' ? [...list(output.items)] : [output];
}

/** The objects in the output of a call that may have failed, and so have printed nothing or been cut short. */
export function itemsIn(stdout: string): KubeObject[] {
  try {
    return itemsOf(stdout);
  } catch {
    return [];
  }
}
