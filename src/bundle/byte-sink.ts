const MAX_BYTES_PER_CODE_UNIT = 3;
const CHUNK_LENGTH = 1 << 14;

/**
 * A growing buffer of UTF-8, filled a chunk at a time. One long string would be a tree of small pieces, which are slow
 * to collect, and encoding each piece alone costs more in calls than in copying.
 */
export class ByteSink {
  private buffer = Buffer.alloc(0);
  private length = 0;
  private pending = '';

  /** @param expected a generous guess at the size: memory that is never written costs nothing, but growing copies */
  public constructor(private readonly expected: number) {}

  public text(text: string): void {
    this.pending += text;
    if (this.pending.length >= CHUNK_LENGTH) this.flush();
  }

  public bytes(): Buffer {
    if (this.length === 0) return Buffer.from(this.pending);
    this.flush();
    return this.buffer.subarray(0, this.length);
  }

  private flush(): void {
    const needed = this.length + this.pending.length * MAX_BYTES_PER_CODE_UNIT;
    if (needed > this.buffer.length) {
      const larger = Buffer.allocUnsafe(Math.max(this.buffer.length * 2, needed + this.expected));
      this.buffer.copy(larger, 0, 0, this.length);
      this.buffer = larger;
    }
    this.length += this.buffer.write(this.pending, this.length);
    this.pending = '';
  }
}
