import { memoize } from '../manifest/json';

const PARTS = /^([+-]?)(\d*\.?\d*)(?:([KMGTPE])i|([numkMGTPE])|[eE]([+-]?\d+))?$/;
const DECIMAL_EXPONENTS: Readonly<Record<string, number>> = {
  n: -9,
  u: -6,
  m: -3,
  k: 3,
  M: 6,
  G: 9,
  T: 12,
  P: 15,
  E: 18,
};

const parseText = memoize((value: string): number | undefined => {
  const parts = value.trim() === '' ? null : PARTS.exec(value.trim());
  if (!parts) return undefined;
  const [, sign, digits, binary, decimal, exponent] = parts;
  // Through text, so that 100m and 0.1 are the same number.
  const amount = Number(`${sign}0${digits}e${exponent ?? DECIMAL_EXPONENTS[decimal] ?? 0}`);
  return binary ? amount * 1024 ** ('KMGTPE'.indexOf(binary) + 1) : amount;
});

/** The amount as the API server reads it, which takes missing digits for zero. Undefined if it cannot. */
export function parseQuantity(value: unknown): number | undefined {
  return typeof value === 'string' ? parseText(value) : typeof value === 'number' ? value : undefined;
}
