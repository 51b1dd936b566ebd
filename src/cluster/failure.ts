import { KubectlError } from './client/kubectl';
import { shortenMessage } from './client/messages';
import { indent } from './progress';

const DETAILS_SHOWN = 10;

/** Something that the cluster did, or failed to do, as opposed to a bug. Its message is short enough to be read. */
export class Failure extends Error {
  /** @param details one for each object, of which the message has only the first few */
  public constructor(
    public readonly heading: string,
    public readonly details: readonly string[],
    public readonly fix: string,
  ) {
    const more = details.length > DETAILS_SHOWN ? [`and ${details.length - DETAILS_SHOWN} more`] : [];
    const shown = indent([...details.slice(0, DETAILS_SHOWN), ...more]);
    super([details.length > 0 ? `${heading}:` : heading, ...shown, `fix: ${fix}`].join('\n'));
    this.name = 'Failure';
  }
}

/** Anything else is a bug of ours, and is thrown on. */
export function asFailure(error: unknown): Failure {
  if (error instanceof Failure) return error;
  if (!(error instanceof KubectlError)) throw error;
  const details = error.messages.map(shortenMessage);
  return new Failure('kubectl failed', details, 'check your connection and your rights');
}
