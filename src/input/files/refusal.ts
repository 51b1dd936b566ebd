import { Finding, InputError } from '../../findings/finding';
import { Origin } from '../../manifest/resource';
import { MAX_BYTES, MAX_DEPTH, MIB } from './limits';

/** Why input is refused. It never quotes a value, which may be a Secret's. */
export type Reason = Pick<Finding, 'id' | 'cause' | 'fix' | 'subject'>;

export function refusal(origin: Origin, reason: Reason): InputError {
  return new InputError([{ ...reason, severity: 'error', origin }]);
}

export function isPastLimit(error: unknown): boolean {
  return error instanceof InputError && error.findings.some(({ id }) => id === 'input-limit');
}

/** Undefined if the input is refused. */
export function unlessRefused<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

/** Puts a refusal at the place that the user knows, where what is read is only a copy or some program's output. */
export function blaming<T>(origin: Origin, read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw error instanceof InputError ? refusal(origin, error.findings[0]) : error;
  }
}

/** A fault in one document, before it is known which file and line that is. */
export class Fault extends Error {
  /** @param line counted from 0 in the document */
  public constructor(
    public readonly line: number,
    public readonly reason: Reason,
  ) {
    super(reason.cause);
  }
}

export const TOO_LARGE: Reason = {
  id: 'input-limit',
  cause: `the input is larger than ${MAX_BYTES / MIB} MiB`,
  fix: 'divide it into several files',
};
export const TOO_DEEP: Reason = {
  id: 'input-limit',
  cause: `values are nested more than ${MAX_DEPTH} deep`,
  fix: 'flatten them',
};

export function invalidYaml(cause: string, fix: string): Reason {
  return { id: 'invalid-yaml', cause, fix };
}

/** How many lines end between two offsets. */
export function linesBetween(text: string, start: number, end: number): number {
  let lines = 0;
  for (let at = text.indexOf('\n', start); at >= 0 && at < end; at = text.indexOf('\n', at + 1)) lines++;
  return lines;
}

/** Runs every step, and then throws what they all refused, so that one run shows every problem. */
export function gatherRefusals<T>(steps: Iterable<T>, run: (step: T) => void): void {
  const findings: Finding[] = [];
  for (const step of steps) {
    try {
      run(step);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      findings.push(...error.findings);
      if (findings.length >= 20 || isPastLimit(error)) break;
    }
  }
  if (findings.length > 0) throw new InputError(findings);
}
