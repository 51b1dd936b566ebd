import { Construct } from 'constructs';
import { PropChecker } from '../../common/prop-checker';
import { stemOf } from '../../model/routes/route-order';
import {
  IIngressDialect,
  IngressFeature,
  IngressPathType,
  IngressRefusal,
  IngressRequest,
  IngressRule,
  IngressTranslation,
} from '../dialect';
import { ClientAddressOptions } from '../dialect-options';
import { Refusals } from './refusals';
import { literalPaths, prefixed, prefixesOf, stepsWith, wants, refuseHiddenClients, withGuardSteps } from './shared';

const PREFIX = 'nginx.ingress.kubernetes.io/';
const { TLS_SECRET, TLS_CONTROLLER, HTTPS_REDIRECT, PLAIN_HTTP, MAX_BODY_SIZE, TIMEOUT, BACKEND_PROTOCOL } =
  IngressFeature;
const { STRIP_PREFIX, STICKY_SESSIONS, ALLOWED_CIDRS, BASIC_AUTH, FORWARD_AUTH, REDIRECT } = IngressFeature;
/** The controller drops an Ingress with any other character in a URL, and its requests go to the next that matches. */
const SAFE_URL = /^[\w.~/:,?&=-]*$/;

/** Annotations that leave an allow-list or authentication in place but without effect. */
const BYPASSES = [
  { name: 'satisfy', value: /^any$/i, effect: 'lets in a client that passes any one check' },
  { name: 'ssl-passthrough', value: /^(1|t|true)$/i, effect: 'hands connections to the backend unchecked' },
  { name: 'canary', value: /^(1|t|true)$/i, effect: 'makes nginx ignore it' },
];

export class NginxDialect implements IIngressDialect {
  public readonly name = 'nginx';

  public constructor(private readonly options: ClientAddressOptions) {}

  public translate(given: IngressRequest, scope: Construct): IngressTranslation {
    const request = withGuardSteps(given);
    checkPaths(scope, request.rules);
    refuseHiddenClients(scope, request.middlewares, this.options);
    const strips = wants(request, STRIP_PREFIX) && prefixesOf(request.rules).length > 0;
    const sticky = wants(request, STICKY_SESSIONS);
    const [redirect, plain] = [wants(request, HTTPS_REDIRECT), wants(request, PLAIN_HTTP)];
    // ssl-redirect acts only once the host has a certificate of its own.
    const redirectKey = wants(request, TLS_CONTROLLER) ? 'force-ssl-redirect' : 'ssl-redirect';
    const [login] = stepsWith(request, 'forwardAuth');
    const [moved] = stepsWith(request, 'redirect');
    return {
      handled: [
        TLS_SECRET,
        TLS_CONTROLLER,
        HTTPS_REDIRECT,
        PLAIN_HTTP,
        MAX_BODY_SIZE,
        TIMEOUT,
        BACKEND_PROTOCOL,
        STRIP_PREFIX,
        STICKY_SESSIONS,
        ALLOWED_CIDRS,
        BASIC_AUTH,
        FORWARD_AUTH,
        REDIRECT,
      ],
      refusals: refusalsOf(request),
      defaultAnnotations: prefixed(PREFIX, { [redirectKey]: request.tls && !plain && 'true' }),
      requiredAnnotations: prefixed(PREFIX, {
        'ssl-redirect': plain && 'false',
        'force-ssl-redirect': redirect ? 'true' : plain && 'false',
        'proxy-body-size': request.maxBodyBytes && nginxSize(request.maxBodyBytes),
        'proxy-read-timeout': request.timeoutSeconds,
        'proxy-send-timeout': request.timeoutSeconds,
        'backend-protocol': request.backendProtocol,
        'use-regex': strips && 'true',
        'rewrite-target': strips && '/$2',
        affinity: sticky && 'cookie',
        'affinity-mode': sticky && 'persistent',
        // The cookie's path would otherwise be the regular expression.
        'session-cookie-path': sticky && strips && '/',
        // The older of two names, which every release reads.
        'whitelist-source-range': request.allowedCidrs?.join(','),
        'auth-type': request.basicAuthSecretName && 'basic',
        'auth-secret': request.basicAuthSecretName,
        'auth-url': login?.url,
        'auth-signin': login?.signInUrl,
        'auth-response-headers': login?.responseHeaders?.join(',') || undefined,
        [moved?.permanent ? 'permanent-redirect' : 'temporal-redirect']: moved?.url,
      }),
      rules: strips ? request.rules.map(capturingRest) : undefined,
    };
  }
}

function refusalsOf(request: IngressRequest): IngressRefusal[] {
  const refusals = new Refusals(request);
  refusals.ifAnnotated([ALLOWED_CIDRS], `${PREFIX}allowlist-source-range`, 'would take its place');
  for (const { name, value, effect } of BYPASSES) {
    if (value.test(request.annotations[PREFIX + name]?.trim() ?? ''))
      refusals.ifAnnotated([ALLOWED_CIDRS, BASIC_AUTH, FORWARD_AUTH], PREFIX + name, effect);
  }
  const checkUrl = (feature: IngressFeature, url = ''): void => {
    if (SAFE_URL.test(url)) return;
    refusals.add(feature, 'the controller refuses a character in its URL', 'use only letters, digits and ._~/:,?&=-');
  };
  const logins = stepsWith(request, 'forwardAuth');
  if (logins.length > 1) refusals.add(FORWARD_AUTH, 'nginx asks only one login server', 'keep one');
  for (const { url, signInUrl, trustForwardedHeaders } of logins) {
    checkUrl(FORWARD_AUTH, url);
    checkUrl(FORWARD_AUTH, signInUrl);
    if (trustForwardedHeaders)
      refusals.add(FORWARD_AUTH, 'whom nginx trusts is set on the controller', 'remove trustForwardedHeaders');
  }
  for (const { url, keepPath = true } of stepsWith(request, 'redirect')) {
    checkUrl(REDIRECT, url);
    if (keepPath) refusals.add(REDIRECT, 'the controller redirects only to a fixed URL', 'set keepPath: false');
  }
  return refusals.all;
}

/** The rule as a regular expression whose second group is what follows the prefix. */
function capturingRest(rule: IngressRule): IngressRule {
  const prefix = stemOf(rule.path).replaceAll('.', '[.]');
  return {
    ...rule,
    path: prefix ? `${prefix}(/|$)(.*)` : '/()(.*)',
    pathType: IngressPathType.IMPLEMENTATION_SPECIFIC,
  };
}

function nginxSize(bytes: number): string {
  if (bytes % 2 ** 20 === 0) return `${bytes / 2 ** 20}m`;
  return bytes % 1024 === 0 ? `${bytes / 1024}k` : String(bytes);
}

function checkPaths(scope: Construct, rules: readonly IngressRule[]): void {
  for (const path of literalPaths(rules).filter((each) => /[^\w./-]/.test(each))) {
    const fix = 'use only letters, digits, ".", "_", "-" and "/", or IngressPathType.IMPLEMENTATION_SPECIFIC';
    new PropChecker(scope).refuse('invalid-path', `ingress-nginx refuses the path ${JSON.stringify(path)}`, fix);
  }
}
