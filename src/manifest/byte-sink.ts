const MAX_BYTES_PER_CODE_UNIT = 3;

/** A growing buffer of UTF-8. Appending to a string instead makes a tree of small pieces, which are slow to collect. */
export class ByteSink {
  private buffer = Buffer.allocUnsafe(1 << 12);
  private length = 0;

  public text(text: string): void {
    this.reserve(text.length * MAX_BYTES_PER_CODE_UNIT);
    this.length += this.buffer.write(text, this.length);
  }

  public piece(bytes: Uint8Array): void {
    this.reserve(bytes.length);
    this.buffer.set(bytes, this.length);
    this.length += bytes.length;
  }

  public bytes(): Buffer {
    return this.buffer.subarray(0, this.length);
  }

  private reserve(count: number): void {
    if (this.length + count <= this.buffer.length) return;
    const larger = Buffer.allocUnsafe(Math.max(this.buffer.length * 2, this.length + count));
    this.buffer.copy(larger, 0, 0, this.length);
    this.buffer = larger;
  }
}
