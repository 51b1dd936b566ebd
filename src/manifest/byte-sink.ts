const CHUNK_LENGTH = 1 << 14;

/**
 * Collects text as UTF-8, a chunk at a time. One long string would be a tree of small pieces, which are slow to
 * collect, and encoding each piece alone costs more in calls than in copying.
 */
export class ByteSink {
  private readonly chunks: Buffer[] = [];
  private pending = '';

  public text(text: string): void {
    this.pending += text;
    if (this.pending.length >= CHUNK_LENGTH) this.flush();
  }

  public bytes(): Buffer {
    this.flush();
    return Buffer.concat(this.chunks);
  }

  private flush(): void {
    this.chunks.push(Buffer.from(this.pending));
    this.pending = '';
  }
}
