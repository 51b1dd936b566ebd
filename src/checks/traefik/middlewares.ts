import { Finding } from '../../findings/finding';
import { ValueChecker } from '../../findings/value-checker';
import { list, Untyped } from '../../manifest/json';
import { Syntax } from '../../manifest/syntax';
import { ADDRESS_OR_CIDR } from '../../manifest/value-syntax';
import { TRAEFIK_GROUP } from '../../model/routes/traefik-references';
import { knownSchema } from '../../schema/known';
import { compileGoPattern } from '../../schema/pattern';
import { Check } from '../check';
import { wellFormed } from '../custom/well-formed';
import { ObjectChecker } from '../object-checker';

export const NETWORK: Syntax = {
  expected: 'one network or address, such as 192.0.2.0/24 or 2001:db8::1',
  accepts: (value) => ADDRESS_OR_CIDR.accepts(value) && !value.includes('%'),
};

const PATTERN: Syntax = {
  expected: "a regular expression in Go's syntax, which has no look-ahead",
  accepts: (value) => compileGoPattern(value.trim()) !== undefined,
};

/** @param emptyFix what to do about a list with no network, which some controllers read as no list */
export function checkAllowList(check: ValueChecker, at: string, networks: readonly string[], emptyFix: string): void {
  if (networks.length === 0) check.refuse('invalid-cidr', `${at} is empty`, emptyFix);
  networks.forEach((network, index) => check.syntax('invalid-cidr', `${at}[${index}]`, network, NETWORK));
}

function inspect(check: ValueChecker, spec: Untyped, types: readonly string[]): void {
  const given = types.filter((type) => spec[type] !== undefined && spec[type] !== null);
  if (given.length > 1) {
    const cause = `it has ${given.join(' and ')}, and Traefik drops every route that uses a Middleware of several types`;
    check.refuse('invalid-middleware', cause, 'make a Middleware of each, and join them with a chain');
  }
  for (const type of given.filter((each) => /^ip(Allow|White)List$/.test(each)))
    checkAllowList(check, `${type}.sourceRange`, list(spec[type].sourceRange), 'list at least one network');
  for (const type of given.filter((each) => each.endsWith('Regex')))
    check.each('invalid-middleware', `${type}.regex`, [spec[type].regex ?? []].flat(), PATTERN);
  // The address is not printed, since it may hold a password.
  if (spec.forwardAuth && !/^https?:\/\//i.test(spec.forwardAuth.address ?? ''))
    check.refuse(
      'invalid-url',
      'forwardAuth.address is not a URL that can be used',
      'start it with http:// or https://',
    );
}

/** Middlewares that the API server stores and Traefik cannot build, so that their routes answer nothing. */
export const invalidMiddlewares: Check = ({ objects }) => {
  const findings: Finding[] = [];
  for (const kind of ['Middleware', 'MiddlewareTCP']) {
    for (const middleware of wellFormed(objects, TRAEFIK_GROUP, kind)) {
      const { apiVersion, spec } = middleware.body;
      const types = Object.keys(knownSchema(apiVersion, kind)!.openApi!.properties.spec.properties);
      inspect(new ObjectChecker(middleware, spec, findings), spec, types);
    }
  }
  return findings;
};
