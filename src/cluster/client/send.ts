import { SecretMask } from '../../findings/secret-mask';
import { groupBy, KubeObject } from '../../manifest/json';
import { Resource } from '../../manifest/resource';
import { Connection, FIELD_MANAGER, streamOf } from './connection';
import { itemsOf } from './kubectl';
import { isTransient, messagesOf } from './messages';

/** Keeps each call well within its time limit. */
const BATCH_SIZE = 500;

export interface Outgoing {
  readonly resource: Resource;
  readonly body: KubeObject;
}

export interface SendOptions {
  readonly forceConflicts?: boolean;
  readonly dryRun?: boolean;
  readonly manager?: string;
  /** For our own records. To validate, kubectl first loads the API's schemas. */
  readonly unvalidated?: boolean;
  /** For Leases, which would expire while they wait behind slow calls. */
  readonly urgent?: boolean;
}

export interface Sent<T> {
  /** Each with the object as the server stored it. */
  readonly accepted: Map<T, KubeObject>;
  /** Those not known to have been accepted, each with the server's words, in which no Secret's value is left. */
  readonly failed: Map<T, string>;
  /** Those of the failed whose call was ended at its time limit. */
  readonly timedOut: Set<T>;
  readonly warnings: Set<string>;
}

/** kubectl prints `kind.group/name` for a success, with no namespace, so objects of one name count only together. */
function findUnconfirmed<T extends Outgoing>(items: readonly T[], stdout: string): T[] {
  const nameOf = ({ resource: { kind, group, name } }: T): string =>
    `${kind.toLowerCase()}${group && `.${group}`}/${name}`;
  const [byName, printed] = [groupBy(items, nameOf), groupBy(stdout.split(/\r?\n/), String)];
  return items.filter((item) => (printed.get(nameOf(item))?.length ?? 0) < byName.get(nameOf(item))!.length);
}

/** Gets a result for each object out of kubectl, which prints no object if any fails, and names few in its errors. */
class Sender<T extends Outgoing> implements Sent<T> {
  public readonly accepted = new Map<T, KubeObject>();
  public readonly failed = new Map<T, string>();
  public readonly timedOut = new Set<T>();
  public readonly warnings = new Set<string>();

  public constructor(
    private readonly connection: Connection,
    private readonly options: SendOptions,
  ) {}

  public async send(verb: readonly string[], items: readonly T[], isRepeat = false): Promise<void> {
    if (items.length === 0) return;
    const { errors, stdout, timedOut } = await this.call([...verb, '--output=json', '--show-managed-fields'], items);
    if (timedOut) return this.failAsTimedOut(items, errors);
    if (errors.length === 0) {
      itemsOf(stdout).forEach((stored, position) => this.accepted.set(items[position], stored));
    } else if (!this.assignErrors(items, errors)) {
      await this.findFailures(verb, items);
      const rest = items.filter((item) => !this.failed.has(item));
      // If all passed this time, one may have lacked a later one. If that keeps happening, the caller's retry will do.
      const allPassed = rest.length === items.length;
      if (allPassed && isRepeat) rest.forEach((item) => this.failed.set(item, errors.join('\n')));
      else await this.send(verb, rest, allPassed);
    }
  }

  public async findFailures(verb: readonly string[], items: readonly T[]): Promise<void> {
    const { errors, stdout, timedOut } = await this.call([...verb, '--output=name'], items);
    if (timedOut) return this.failAsTimedOut(items, errors);
    if (errors.length === 0) return;
    const doubtful = findUnconfirmed(items, stdout);
    const suspects = doubtful.length > 0 ? doubtful : items;
    if (this.assignErrors(suspects, errors)) return;
    const failedAsOne = errors.length === 1 && !stdout.trim();
    if (failedAsOne || errors.every((error) => isTransient(error))) {
      suspects.forEach((item) => this.failed.set(item, errors[0]));
    } else {
      await this.findFailures(verb, suspects.slice(0, suspects.length >> 1));
      await this.findFailures(verb, suspects.slice(suspects.length >> 1));
    }
  }

  private failAsTimedOut(items: readonly T[], errors: readonly string[]): void {
    for (const item of items) {
      this.failed.set(item, errors.at(-1)!);
      this.timedOut.add(item);
    }
  }

  /** Pairs errors with objects, or returns false. They come in the objects' order, unless a kind is unknown. */
  private assignErrors(items: readonly T[], errors: readonly string[]): boolean {
    if (items.length === 1) return Boolean(this.failed.set(items[0], errors.join('\n')));
    if (errors.length !== items.length || errors.some((error) => error.includes('resource mapping not found')))
      return false;
    items.forEach((item, position) => this.failed.set(item, errors[position]));
    return true;
  }

  private async call(
    args: readonly string[],
    items: readonly T[],
  ): Promise<{ errors: string[]; stdout: string; timedOut?: boolean }> {
    const { manager = FIELD_MANAGER, dryRun, unvalidated, urgent } = this.options;
    const flags = [`--field-manager=${manager}`, ...(dryRun ? ['--dry-run=server'] : []), '--filename=-'];
    if (unvalidated) flags.push('--validate=false');
    const input = streamOf(items.map(({ body }) => body));
    const { ok, stdout, stderr, timedOut } = await this.connection.kubectl.attempt([...args, ...flags], input, urgent);
    const secrets = new SecretMask(items.map(({ resource }) => resource));
    const { errors, warnings } = messagesOf(secrets.serverMessage(stderr));
    warnings.forEach((warning) => this.warnings.add(warning));
    return { errors: ok ? [] : errors, stdout, timedOut: !ok && timedOut };
  }
}

/**
 * Applies the objects on the server, in few calls. Those with `generateName` cannot be applied, so each is created.
 * After a failure the others are sent again, so a Job that may delete itself meanwhile is sent alone.
 */
export async function send<T extends Outgoing>(
  connection: Connection,
  items: readonly T[],
  options: SendOptions = {},
): Promise<Sent<T>> {
  const sender = new Sender<T>(connection, options);
  const apply = ['apply', '--server-side', ...(options.forceConflicts ? ['--force-conflicts'] : [])];
  const isSentAlone = ({ body }: T): boolean =>
    !body.metadata.name || (!options.dryRun && body.spec?.ttlSecondsAfterFinished < 60);
  const together = items.filter((item) => !isSentAlone(item));
  for (let start = 0; start < together.length; start += BATCH_SIZE)
    await sender.send(apply, together.slice(start, start + BATCH_SIZE));
  for (const item of items.filter(isSentAlone)) await sender.send(item.body.metadata.name ? apply : ['create'], [item]);
  return sender;
}

/** Why the server would refuse each of these objects if the existing one were deleted first. Changes nothing. */
export async function dryRunCreate<T extends Outgoing>(
  connection: Connection,
  items: readonly T[],
): Promise<Omit<Sent<T>, 'accepted'>> {
  const sender = new Sender<T>(connection, { dryRun: true });
  if (items.length > 0) await sender.findFailures(['create'], items);
  // The server checks the name last, and the existing object holds its ports and quota, so these errors do not count.
  const causedByExisting = /\(AlreadyExists\)|already allocated|exceeded quota/;
  const failed = new Map([...sender.failed].filter(([, error]) => !causedByExisting.test(error)));
  return { failed, timedOut: sender.timedOut, warnings: sender.warnings };
}
