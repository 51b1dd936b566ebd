import { Clock } from './host';

/** The time that one wait may take, with its retries. */
export class Deadline {
  private readonly start: number;

  public constructor(
    private readonly clock: Clock,
    public readonly limitMs: number,
  ) {
    this.start = clock.now();
  }

  public get elapsedMs(): number {
    return this.clock.now() - this.start;
  }

  /** A function that pauses, longer each time, and tells whether to try again. The last try falls on the limit. */
  public backoff(longestPauseMs: number): () => Promise<boolean> {
    let pauses = 0;
    return async () => {
      const left = this.limitMs - this.elapsedMs;
      if (left > 0) await this.clock.sleep(Math.min(200 * 1.5 ** pauses++, longestPauseMs, left));
      return left > 0;
    };
  }
}
