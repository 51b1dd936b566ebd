import { isIP } from 'node:net';
import { HOST, Syntax } from './syntax';

export function matching(regex: RegExp, expected: string): Syntax {
  return { expected, accepts: (value) => regex.test(value) };
}

export function oneOf(...values: string[]): Syntax {
  return { expected: `one of ${values.join(', ')}`, accepts: (value) => values.includes(value) };
}

/** A host that is no wildcard. */
export function oneHost(expected: string): Syntax {
  return { expected, accepts: (value) => HOST.accepts(value) && !value.startsWith('*') };
}

export const CIDR: Syntax = {
  expected: 'a range such as 10.0.0.0/8, or 192.0.2.1/32 for one address',
  accepts: (value) => {
    const [, address = '', bits] = /^([^/]+)\/(0|[1-9]\d*)$/.exec(value) ?? [];
    return isIP(address) !== 0 && Number(bits) <= (isIP(address) === 4 ? 32 : 128);
  },
};

export const ADDRESS_OR_CIDR: Syntax = {
  expected: 'an address or a range, such as 10.0.0.0/8',
  accepts: (value) => isIP(value) !== 0 || CIDR.accepts(value),
};
