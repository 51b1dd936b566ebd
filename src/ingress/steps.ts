import { isIP } from 'node:net';
import { checkAllowList, NETWORK } from '../checks/traefik/middlewares';
import { PropChecker } from '../common/prop-checker';
import { matching } from '../manifest/value-syntax';
import { DNS_LABEL, Syntax } from '../manifest/syntax';
import { ExistingMiddleware, HeaderOptions, IngressMiddleware, IngressStep } from './middleware';

function url(pattern: RegExp, expected: string): Syntax {
  return { expected, accepts: (value) => pattern.test(value) && URL.canParse(value) };
}

export const TRAEFIK_NAME = matching(/^[\w-]+$/, 'letters, digits, "-" and "_"');
const HEADER_NAME = matching(/^[\w-]+$/, 'a header name of letters, digits, "-" and "_"');
const CREDENTIAL_HEADER = /(authorization|token|secret|password|api[-_]?key)$/i;
const SERVER_URL = url(/^https?:\/\/[^\s/@]+([/?][!-~]*)?$/, 'an http:// or https:// URL with no credentials in it');
const TARGET_URL = url(
  /^https?:\/\/[^\s/@?#]+(\/[^\s?#]*)?$/,
  'an http:// or https:// URL with no credentials, query or fragment',
);

export function isGuard({ allowedCidrs, basicAuthSecretName, forwardAuth, existing }: IngressStep): boolean {
  return existing ? existing.guard !== false : (allowedCidrs ?? basicAuthSecretName ?? forwardAuth) !== undefined;
}

export function hasAllowList(steps: readonly IngressStep[] = []): boolean {
  return steps.some(({ allowedCidrs }) => allowedCidrs);
}

/** Checks the middlewares, and returns them in order. The guards that are props of their own come first. */
export function stepsOf(
  check: PropChecker,
  props: { allowedCidrs?: string[]; basicAuthSecretName?: string; middlewares?: IngressMiddleware[] },
): IngressStep[] {
  const { allowedCidrs, basicAuthSecretName, middlewares = [] } = props;
  const steps: IngressStep[] = [];
  if (allowedCidrs) steps.push(checkedStep(check, '', { allowedCidrs }));
  if (basicAuthSecretName !== undefined) steps.push(checkedStep(check, '', { basicAuthSecretName }));
  middlewares.forEach(({ _step }, index) => steps.push(checkedStep(check, `middlewares[${index}].`, _step)));
  const single = { allowedCidrs: 'allow-lists', basicAuthSecretName: 'lists of users', redirect: 'redirects' };
  for (const [member, plural] of Object.entries(single)) {
    const count = steps.filter((step) => member in step).length;
    if (count > 1) check.refuse('invalid-value', `the props and middlewares have ${count} ${plural}`, 'keep one');
  }
  return steps;
}

function checkedStep(check: PropChecker, at: string, step: IngressStep): IngressStep {
  const { allowedCidrs, basicAuthSecretName, forwardAuth, redirect, headers, existing } = step;
  if (allowedCidrs) return { allowedCidrs: cidrsOf(check, `${at}allowedCidrs`, allowedCidrs) };
  check.name(`${at}basicAuthSecretName`, basicAuthSecretName);
  checkUrl(check, `${at}url`, forwardAuth?.url, SERVER_URL);
  checkUrl(check, `${at}signInUrl`, forwardAuth?.signInUrl, SERVER_URL);
  check.names(`${at}responseHeaders`, forwardAuth?.responseHeaders, HEADER_NAME);
  checkUrl(check, `${at}url`, redirect?.url, TARGET_URL);
  if (headers) checkHeaders(check, at, headers);
  if (existing) checkExisting(check, at, existing);
  return step;
}

/** The URL is not printed, since it may hold a password. */
function checkUrl(check: PropChecker, prop: string, value: string | undefined, syntax: Syntax): void {
  if (value !== undefined && !syntax.accepts(value))
    check.refuse('invalid-url', `${prop} is not a URL that can be used`, `use ${syntax.expected}`);
}

function checkHeaders(check: PropChecker, at: string, { request, response }: HeaderOptions): void {
  const all = [...Object.entries(request ?? {}), ...Object.entries(response ?? {})];
  if (all.length === 0) check.refuse('invalid-value', `${at}headers has no header`, 'set request or response');
  for (const [name, value] of all) {
    check.name(`${at}headers`, name, HEADER_NAME);
    if (/[^\t -~\u0080-\uffff]/.test(value))
      check.refuse('invalid-value', `${at}headers has a line break or control character in ${name}`, 'remove it');
    if (value && CREDENTIAL_HEADER.test(name)) {
      check.refuseUnlessWaived(
        'inline-credential',
        `${at}headers has ${name}, which looks like a credential, and would be written into the bundle`,
        'make that Middleware outside the app, and name it with IngressMiddleware.existing',
      );
    }
  }
}

function checkExisting(check: PropChecker, at: string, { name, namespace, provider }: ExistingMiddleware): void {
  check.name(`${at}namespace`, namespace, DNS_LABEL);
  check.name(`${at}provider`, provider, TRAEFIK_NAME);
  if (/[@/]/.test(name)) {
    check.refuse(
      'invalid-name',
      `${at}name is ${JSON.stringify(name)}`,
      'give the name alone, and set namespace or provider in the options',
    );
  } else check.name(`${at}name`, name, provider === undefined ? undefined : matching(/^[^\s,]+$/, 'one name'));
  if (provider !== undefined && namespace !== undefined)
    check.refuse('invalid-value', `${at}namespace and provider are both set`, 'keep one');
}

function cidrsOf(check: PropChecker, prop: string, given: string[]): string[] {
  checkAllowList(check, prop, given, 'list at least one network, or leave it out to allow everyone');
  const cidrs = given.flatMap((cidr) => {
    if (!NETWORK.accepts(cidr)) return [];
    return cidr.includes('/') ? cidr : `${cidr}/${isIP(cidr) === 4 ? 32 : 128}`;
  });
  return [...new Set(cidrs)];
}
