import { Syntax } from '../manifest/syntax';
import { familyOf } from './addresses';

const isAddress = (value: string): boolean => familyOf(value) > 0;

function like(pattern: RegExp, expected: string): Syntax {
  return { expected, accepts: (value) => pattern.test(value) };
}

/** The formats of strings in a CRD. Each accepts all that the API server does, and may accept more. */
export const FORMATS: ReadonlyMap<unknown, Syntax> = new Map([
  ['ipv4', { expected: 'an IPv4 address', accepts: (value) => value.includes('.') && isAddress(value) }],
  ['ipv6', { expected: 'an IPv6 address', accepts: (value) => value.includes(':') && isAddress(value) }],
  [
    'cidr',
    {
      expected: 'a network such as 192.0.2.0/24',
      accepts: (value) => /\/\d+$/.test(value) && isAddress(value.replace(/\/\d+$/, '')),
    },
  ],
  ['date', like(/^\d{4}-\d\d-\d\d$/, 'a date such as 2030-01-31')],
  ['date-time', like(/^\d{4}-\d\d-\d\dt\d\d:\d\d:\d\d/i, 'a time such as 2030-01-31T12:00:00Z')],
  ['byte', like(/^[\w+/=\r\n-]*$/, 'base64')],
  ['uuid', like(/^[\da-f-]{32,36}$/i, 'a UUID')],
]);
