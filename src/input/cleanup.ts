import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'] as const;

const pending = new Set<() => void>();

/** The latest goes first, so a program is ended before its folder is removed. */
function endBy(signal: NodeJS.Signals): void {
  try {
    [...pending].reverse().forEach((cleanup) => cleanup());
  } finally {
    SIGNALS.forEach((each) => process.off(each, endBy));
    process.kill(process.pid, signal);
  }
}

/**
 * Runs `cleanup` when the work ends, or before a signal ends the process. We listen no longer than that, because Node
 * cannot heed a signal that it listens for while it waits for standard input.
 */
export async function withCleanup<T>(cleanup: () => void, work: () => T | Promise<T>): Promise<T> {
  let isDone = false;
  const once = (): void => {
    if (!isDone) cleanup();
    isDone = true;
  };
  if (pending.size === 0) SIGNALS.forEach((signal) => process.on(signal, endBy));
  pending.add(once);
  try {
    return await work();
  } finally {
    once();
    // A signal that came during synchronous work is delivered between these turns, and would be lost without them.
    await nextTurn();
    await nextTurn();
    pending.delete(once);
    if (pending.size === 0) SIGNALS.forEach((signal) => process.off(signal, endBy));
  }
}

/** For short, synchronous work that would leave a mess if it were cut off. A signal takes effect when it is done. */
export function withSignalsHeld(work: () => void): Promise<void> {
  return withCleanup(() => {}, work);
}

/** Lends a private folder, which is made when it is first asked for. */
export function withTemporaryFolder<T>(work: (folder: () => string) => Promise<T>): Promise<T> {
  let made: string | undefined;
  const remove = (): void => void (made && rmSync(made, { recursive: true, force: true, maxRetries: 3 }));
  return withCleanup(remove, () =>
    work(() => (made ??= realpathSync.native(mkdtempSync(join(tmpdir(), 'cdk8s-waves-'))))),
  );
}
