// IP addresses and ranges, as the API server reads them.
import { isIP } from 'node:net';

/** 4 or 6, or 0 for what is no address. The server lets a number have leading zeros. */
export function familyOf(address: string): number {
  return address.includes('%') ? 0 : isIP(address.replace(/(?<![\da-f])0+(?=\d)/gi, ''));
}

/** The leading bits that a range fixes, after a digit for its family. Undefined if it is malformed. */
export function prefixOf(cidr: string): string | undefined {
  const [, address = '', length] = /^(.*)\/(\d+)$/.exec(cidr) ?? [];
  const family = familyOf(address);
  if (!family || Number(length) > (family === 4 ? 32 : 128)) return undefined;
  const bitsOf = (part: string): string =>
    part.includes('.')
      ? part.replace(/(\d+)\.?/g, (_, byte) => Number(byte).toString(2).padStart(8, '0'))
      : part && parseInt(part, 16).toString(2).padStart(16, '0');
  const [head, tail = ''] = address.split('::').map((half) => half.split(':').map(bitsOf).join(''));
  return family + (head.padEnd(128 - tail.length, '0') + tail).slice(0, Number(length));
}
