const MAX_BYTES_PER_CODE_UNIT = 3;
const CHUNK_LENGTH = 1 << 14;
/** More than most objects take. A few CRDs at the start of a file say nothing about the rest. */
const USUAL_BYTES = 1024;
const SPARE = 1.5;

/**
 * A growing buffer of UTF-8, filled a chunk at a time. One long string would be a tree of small pieces, which are slow
 * to collect, and encoding each piece alone costs more in calls than in copying.
 */
export class ByteSink {
  private buffer = Buffer.alloc(0);
  private length = 0;
  private pending = '';
  private pieces = 0;

  /** @param expected how many pieces will come */
  public constructor(private readonly expected: number) {}

  public text(text: string): void {
    this.pending += text;
    this.pieces++;
    if (this.pending.length >= CHUNK_LENGTH) this.flush();
  }

  public bytes(): Buffer {
    if (this.length === 0) return Buffer.from(this.pending);
    this.flush();
    return this.buffer.subarray(0, this.length);
  }

  /** Too little means a copy. Too much makes V8 collect the whole heap, though the memory is never touched. */
  private stillToCome(): number {
    const each = Math.min(USUAL_BYTES, (SPARE * (this.length + this.pending.length)) / this.pieces);
    return Math.ceil(each * Math.max(0, this.expected - this.pieces));
  }

  private flush(): void {
    const needed = this.length + this.pending.length * MAX_BYTES_PER_CODE_UNIT;
    if (needed > this.buffer.length) {
      const larger = Buffer.allocUnsafe(Math.max(this.buffer.length * 2, needed + this.stillToCome()));
      this.buffer.copy(larger, 0, 0, this.length);
      this.buffer = larger;
    }
    this.length += this.buffer.write(this.pending, this.length);
    this.pending = '';
  }
}
