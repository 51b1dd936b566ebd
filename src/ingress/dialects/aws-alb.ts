import { Construct } from 'constructs';
import { reportWarning } from '../../chart/problems';
import { groupBy } from '../../manifest/json';
import { isPlainHost, stemOf } from '../../model/routes/route-order';
import {
  IIngressDialect,
  IngressFeature,
  IngressRefusal,
  IngressRequest,
  IngressRule,
  IngressTranslation,
} from '../dialect';
import { AwsAlbDialectOptions } from '../dialect-options';
import { RedirectOptions } from '../middleware';
import { Refusals } from './refusals';
import {
  escapeRegex,
  prefixed,
  prefixesOf,
  redirects,
  refusePrefixOfOtherHost,
  speaksGrpc,
  speaksTls,
  stepsWith,
  wants,
} from './shared';

const PREFIX = 'alb.ingress.kubernetes.io/';
/** The name by which a rule refers to the redirect's annotation. */
const ACTION = 'redirect';
const MAX_IDLE_TIMEOUT = 4000;
const MAX_TRANSFORMED_NAME = 63 - 'transforms.'.length;
const {
  TLS_SECRET,
  TLS_CONTROLLER,
  HTTPS_REDIRECT,
  PLAIN_HTTP,
  TIMEOUT,
  BACKEND_PROTOCOL,
  STRIP_PREFIX,
  STICKY_SESSIONS,
  ALLOWED_CIDRS,
  REDIRECT,
} = IngressFeature;

export class AwsAlbDialect implements IIngressDialect {
  public readonly name = 'aws-alb';

  public constructor(private readonly options: AwsAlbDialectOptions) {}

  public translate(request: IngressRequest, scope: Construct): IngressTranslation {
    const { internetFacing, certificateArns } = this.options;
    const { tls, backendProtocol, timeoutSeconds } = request;
    if (!tls && certificateArns?.length) {
      reportWarning(scope, {
        id: 'certificate-unused',
        cause: 'the dialect has certificateArns, but there is no tls, so the load balancer serves plain HTTP only',
        fix: 'set tls to IngressTls.fromController()',
      });
    }
    const [moved] = stepsWith(request, 'redirect');
    const sticky = wants(request, STICKY_SESSIONS);
    const bothPorts = '[{"HTTP":80},{"HTTPS":443}]';
    const portsAreAsked = wants(request, HTTPS_REDIRECT) || wants(request, PLAIN_HTTP);
    // With no listen-ports and no certificate-arn the load balancer listens on port 80 alone, so TLS needs it even
    // without the defaults.
    const httpsAlone = tls && !request.useDefaults && request.annotations[`${PREFIX}listen-ports`] === undefined;
    return {
      handled: [
        TLS_CONTROLLER,
        HTTPS_REDIRECT,
        PLAIN_HTTP,
        TIMEOUT,
        BACKEND_PROTOCOL,
        STRIP_PREFIX,
        STICKY_SESSIONS,
        ALLOWED_CIDRS,
        REDIRECT,
      ],
      refusals: refusalsOf(request),
      // The controller's own default, instance, cannot reach a ClusterIP Service.
      defaultAnnotations: prefixed(PREFIX, {
        'target-type': 'ip',
        'listen-ports': tls && bothPorts,
        'ssl-redirect': redirects(request) && 443,
      }),
      requiredAnnotations: prefixed(PREFIX, {
        scheme: internetFacing === undefined ? undefined : internetFacing ? 'internet-facing' : 'internal',
        'certificate-arn': tls && (certificateArns?.join(',') || undefined),
        'listen-ports': portsAreAsked ? bothPorts : httpsAlone && '[{"HTTPS":443}]',
        'ssl-redirect': wants(request, HTTPS_REDIRECT) && 443,
        'load-balancer-attributes': timeoutSeconds && `idle_timeout.timeout_seconds=${timeoutSeconds}`,
        'backend-protocol': backendProtocol && (speaksTls(request) ? 'HTTPS' : 'HTTP'),
        'backend-protocol-version': speaksGrpc(request) && 'GRPC',
        'target-type': sticky && 'ip',
        'target-group-attributes': sticky && 'stickiness.enabled=true,stickiness.type=lb_cookie',
        'inbound-cidrs': request.allowedCidrs?.join(','),
        [`actions.${ACTION}`]: moved && redirectAction(moved),
        ...Object.fromEntries(
          strippedServices(request).map(([service, rules]) => [`transforms.${service}`, stripTransform(rules)]),
        ),
      }),
      listAnnotations: [`${PREFIX}load-balancer-attributes`, `${PREFIX}target-group-attributes`],
      rules: narrowestHostFirst(request.rules).map((rule) =>
        moved ? { ...rule, serviceName: ACTION, servicePort: undefined, servicePortName: 'use-annotation' } : rule,
      ),
    };
  }
}

/** The controller sorts the paths of one host, but takes the hosts as they come, and its `*` also matches dots. */
function narrowestHostFirst(rules: readonly IngressRule[]): IngressRule[] {
  const narrowness = ({ host = '' }: IngressRule): number => (isPlainHost(host) ? 1000 : host.length);
  return [...rules].sort((a, b) => narrowness(b) - narrowness(a));
}

function redirectAction({ url, keepPath = true, permanent }: RedirectOptions): string | undefined {
  if (!URL.canParse(url)) return undefined;
  const { protocol, hostname, port, pathname } = new URL(url);
  const secure = protocol === 'https:';
  const redirectConfig = {
    protocol: secure ? 'HTTPS' : 'HTTP',
    host: hostname,
    port: port || (secure ? '443' : '80'),
    path: keepPath ? `${stemOf(pathname)}/#{path}` : pathname,
    query: keepPath ? '#{query}' : '',
    statusCode: permanent ? 'HTTP_301' : 'HTTP_302',
  };
  return JSON.stringify({ type: 'redirect', redirectConfig });
}

/** A transform belongs to a Service, not to a path. */
function strippedServices(request: IngressRequest): [string, IngressRule[]][] {
  const byService = groupBy(wants(request, STRIP_PREFIX) ? request.rules : [], ({ serviceName }) => serviceName);
  return [...byService].filter(([, rules]) => prefixesOf(rules).length > 0);
}

function stripTransform(rules: readonly IngressRule[]): string {
  const regex = `^(${prefixesOf(rules).map(escapeRegex).join('|')})(/|$)(.*)$`;
  return JSON.stringify([{ type: 'url-rewrite', urlRewriteConfig: { rewrites: [{ regex, replace: '/$3' }] } }]);
}

function refusalsOf(request: IngressRequest): IngressRefusal[] {
  const refusals = new Refusals(request);
  refusals.ifAnnotated([ALLOWED_CIDRS], `${PREFIX}security-groups`, 'makes the controller ignore it');
  refusals.ifAnnotated([ALLOWED_CIDRS], `${PREFIX}security-group-prefix-lists`, 'lets further networks in');
  refusals.ifAnnotated([ALLOWED_CIDRS], `${PREFIX}group.name`, 'would apply it to every Ingress of the group');
  refusals.ifAnnotated([PLAIN_HTTP], `${PREFIX}ssl-redirect`, 'redirects plain HTTP');
  if (!request.annotations[`${PREFIX}listen-ports`]?.includes('"HTTPS"'))
    refusals.ifAnnotated([TLS_CONTROLLER], `${PREFIX}listen-ports`, 'has no HTTPS port');
  refusals.ifAsked(
    [TLS_SECRET],
    'a load balancer reads no Secret',
    'keep the certificate in AWS Certificate Manager and use IngressTls.fromController()',
  );
  if (request.tls && stepsWith(request, 'redirect').some(({ url }) => url.startsWith('http:')))
    refusals.add(REDIRECT, 'a load balancer does not redirect from HTTPS to HTTP', 'use an https:// URL');
  if ((request.timeoutSeconds ?? 0) > MAX_IDLE_TIMEOUT)
    refusals.add(TIMEOUT, `the limit is ${MAX_IDLE_TIMEOUT} seconds`, 'shorten timeout');
  if (speaksGrpc(request) && (!request.tls || wants(request, PLAIN_HTTP)))
    refusals.add(BACKEND_PROTOCOL, 'gRPC needs an HTTPS listener', 'set tls, and serve no plain HTTP');
  for (const [service, rules] of strippedServices(request)) {
    if (service.length > MAX_TRANSFORMED_NAME) {
      const cause = `the name of Service ${service} does not fit into an annotation's key`;
      refusals.add(STRIP_PREFIX, cause, `use a name of at most ${MAX_TRANSFORMED_NAME} characters`);
    }
    refusePrefixOfOtherHost(refusals, rules, request.rules);
  }
  return refusals.all;
}
