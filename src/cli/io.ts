import { readStandardInput } from '../manifest/read';

export interface Output {
  write(text: string): unknown;
  readonly isTTY?: boolean;
  readonly columns?: number;
}

/** All that a command has of the world outside, apart from files, so that it can run inside another program. */
export interface Io {
  readonly stdout: Output;
  readonly stderr: Output;
  readonly env: Readonly<Record<string, string | undefined>>;
  /** All of standard input, for the path `-`. */
  readStandardInput(): Buffer;
}

/** Ends a command with exit status 1, once it has printed why. */
export class ReportedFailure extends Error {}

export function processIo(): Io {
  return { stdout: process.stdout, stderr: process.stderr, env: process.env, readStandardInput };
}
