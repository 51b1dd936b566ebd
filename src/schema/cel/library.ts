// The part of Kubernetes' libraries for CEL that CRDs use. A rule that needs more is not judged.
import { isIP } from 'node:net';
import type * as Cel from '@marcbachmann/cel-js';
import { memoize } from '../../manifest/json';
import { compileGoPattern } from '../pattern';
import { parseQuantity } from '../quantity';

/** Thrown where our answer might not be the API server's. */
export class CannotTell extends Error {}

function sure<T>(answer: T | undefined): T {
  if (answer === undefined) throw new CannotTell();
  return answer;
}

const STRING_OR_MATCHES =
  /[rR]("""[^]*?"""|'''[^]*?'''|"[^"]*"|'[^']*')|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\bmatches\b(?=(?:\s|\/\/.*\n)*\()/g;

/** The engine's `matches` cannot be replaced, and uses JavaScript's patterns, which differ and may run without end. */
export function withOwnFunctions(expression: string): string {
  return expression.replace(STRING_OR_MATCHES, (found) => (found === 'matches' ? 'matchesInGo' : found));
}

const compiled = memoize(compileGoPattern);

function matches(value: string, pattern: string): boolean {
  return sure(compiled(pattern))(value);
}

function isAddress(value: string): boolean {
  if (/^[0:]*:ffff:/i.test(value)) throw new CannotTell();
  return isIP(value) !== 0 && !value.includes('%');
}

function isNetwork(value: string): boolean {
  const [, address = '', bits] = /^(.*)\/(0|[1-9]\d*)$/.exec(value) ?? [];
  return isAddress(address) && Number(bits) <= (isIP(address) === 4 ? 32 : 128);
}

/** Go wants a scheme or an absolute path. What it makes of the odd ones is left to the server. */
function isUrl(value: string): boolean {
  if (/^[a-z][a-z\d+.-]*:\/\/[\w.-]+(:\d+)?(\/[\w./~=&?-]*)?$/i.test(value)) return true;
  return sure(/^([a-z][a-z\d+.-]*:|[/*])/i.test(value) ? undefined : false);
}

class Quantity {
  public constructor(public readonly amount: number) {}
}

function quantityOf(value: string): Quantity {
  return new Quantity(sure(/^\d+(\.\d+)?([KMGTPE]i|[mkMGTPE])?$/.test(value) ? parseQuantity(value) : undefined));
}

export function addKubernetesLibrary(environment: Cel.Environment): void {
  environment
    .registerFunction('string.matchesInGo(string): bool', matches)
    .registerFunction('matchesInGo(string, string): bool', matches)
    .registerFunction('string.replace(string, string): string', (value: string, old: string, now: string) =>
      value.split(sure(old || undefined)).join(now),
    )
    .registerFunction('isIP(string): bool', isAddress)
    .registerFunction('isCIDR(string): bool', isNetwork)
    .registerFunction('isURL(string): bool', isUrl)
    .registerType('Quantity', Quantity)
    .registerFunction('quantity(string): Quantity', quantityOf)
    .registerFunction(
      'isQuantity(string): bool',
      (value: string) => parseQuantity(value) !== undefined && !!quantityOf(value),
    )
    .registerFunction('Quantity.isGreaterThan(Quantity): bool', (a: Quantity, b: Quantity) => a.amount > b.amount)
    .registerFunction('Quantity.isLessThan(Quantity): bool', (a: Quantity, b: Quantity) => a.amount < b.amount)
    .registerFunction('Quantity.compareTo(Quantity): int', (a: Quantity, b: Quantity) =>
      BigInt(Math.sign(a.amount - b.amount)),
    );
}
