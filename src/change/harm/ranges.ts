import { BlockList, isIP } from 'node:net';
import { getOrInsert } from '../../manifest/json';

interface Range {
  readonly address: string;
  readonly prefix: number;
  readonly family: 'ipv4' | 'ipv6';
}

function parseRange(cidr: unknown): Range | undefined {
  const [address, length] = `${cidr}`.trim().split('/');
  const version = isIP(address);
  const bits = version === 4 ? 32 : 128;
  const prefix = length === undefined ? bits : Number(length);
  const isValid = version !== 0 && Number.isInteger(prefix) && prefix >= 0 && prefix <= bits;
  return isValid ? { address, prefix, family: version === 4 ? 'ipv4' : 'ipv6' } : undefined;
}

/** Those of the address ranges that lie within none of the earlier ones. */
export function beyondRanges(ranges: readonly unknown[], earlier: readonly unknown[]): string[] {
  const known = new Set(earlier);
  const candidates = ranges.filter((cidr) => !known.has(cidr));
  if (candidates.length === 0) return [];
  const byPrefix = new Map<number, BlockList>();
  for (const { address, prefix, family } of earlier.flatMap((cidr) => parseRange(cidr) ?? []))
    getOrInsert(byPrefix, prefix, () => new BlockList()).addSubnet(address, prefix, family);
  const isCovered = (range?: Range): boolean =>
    !!range &&
    [...byPrefix].some(([prefix, nets]) => prefix <= range.prefix && nets.check(range.address, range.family));
  return candidates.filter((cidr) => !isCovered(parseRange(cidr))).map(String);
}
