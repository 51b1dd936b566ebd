import { MIB } from '../../files/limits';

export const MAX_APPLICATIONS = 10_000;
/** More than the API server stores of one object. */
const MAX_SIZE = 4 * MIB;
const MAX_WORK = 256 * MIB;
/** What a value or a step of a template costs, in characters. */
const UNIT = 16;

/** An ApplicationSet is past a limit. The message completes "ApplicationSet NAME ...". */
export class PastLimit extends Error {}

/** Text too long for a string, or a value or template too deep for the stack. */
export function isOverflow(error: unknown): boolean {
  return (error as Error | undefined)?.name === 'RangeError';
}

export function limitApplications(count: number): void {
  if (count > MAX_APPLICATIONS) throw new PastLimit(`makes more than ${MAX_APPLICATIONS} Applications`);
}

/** What the expansion of one ApplicationSet may still take. */
export class Budget {
  private left = MAX_WORK;
  private readonly sizes = new WeakMap<object, number>();

  public spendSteps(steps: number): void {
    this.spend(steps * UNIT);
  }

  /** For a value that is only looked at. */
  public spendOnReading(value: unknown): void {
    this.spend(typeof value === 'string' || Array.isArray(value) ? value.length : 1);
  }

  public spendOnMaking<T>(value: T): T {
    const size = this.sizeOf(value);
    if (size > MAX_SIZE) throw new PastLimit(`makes a value of more than ${MAX_SIZE / MIB} MiB`);
    this.spend(size);
    return value;
  }

  private spend(work: number): void {
    if ((this.left -= work) < 0) throw new PastLimit('takes too many steps to expand');
  }

  /** As it would be written out. A list that holds another twice is small in memory, and doubles each time. */
  private sizeOf(value: unknown): number {
    if (typeof value === 'string') return UNIT + value.length;
    if (typeof value !== 'object' || value === null) return UNIT;
    if (!this.sizes.has(value)) {
      const parts = Array.isArray(value) ? value : Object.entries(value).flat();
      this.sizes.set(
        value,
        parts.reduce((sum: number, part) => sum + this.sizeOf(part), UNIT),
      );
    }
    return this.sizes.get(value)!;
  }
}
