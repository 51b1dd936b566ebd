import { createHash } from 'node:crypto';
import { closeSync, openSync, readlinkSync, readSync } from 'node:fs';

export function digestOf(content: Buffer | string): string {
  return createHash('sha256').update(content).digest('hex');
}

/**
 * Of a file of any size. One that cannot be opened may hold anything, so it gets a digest that no other place has.
 * @param follows otherwise it is a link, and the digest is of where that leads
 */
export function digestOfFile(file: string, follows = true): string {
  let descriptor: number | undefined;
  try {
    if (!follows) return digestOf(readlinkSync(file));
    descriptor = openSync(file, 'r');
    const [hash, buffer] = [createHash('sha256'), Buffer.allocUnsafe(1 << 16)];
    for (let size; (size = readSync(descriptor, buffer)) > 0;) hash.update(buffer.subarray(0, size));
    return hash.digest('hex');
  } catch {
    return digestOf(file);
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}
