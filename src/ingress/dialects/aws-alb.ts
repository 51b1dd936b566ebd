import { Construct } from 'constructs';
import { PropChecker } from '../../common/prop-checker';
import {
  BackendProtocol,
  IIngressDialect,
  IngressFeature,
  IngressRefusal,
  IngressRequest,
  IngressRule,
  IngressTranslation,
} from '../dialect';
import type { AwsAlbDialectOptions } from '../ingress-dialect';
import { escapeRegex, prefixed, prefixesOf, prefixOfOtherHost, redirects, undoneBy, wants } from './shared';

const PREFIX = 'alb.ingress.kubernetes.io/';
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
} = IngressFeature;

export class AwsAlbDialect implements IIngressDialect {
  public readonly name = 'aws-alb';

  public constructor(private readonly options: AwsAlbDialectOptions) {}

  public translate(request: IngressRequest, scope: Construct): IngressTranslation {
    const check = new PropChecker(scope);
    check.known('dialect', this.options, { internetFacing: true, certificateArns: true });
    const { internetFacing } = this.options;
    const certificateArns = check.list('dialect.certificateArns', this.options.certificateArns);
    const { tls, backendProtocol, timeoutSeconds } = request;
    const sticky = wants(request, STICKY_SESSIONS);
    const bothPorts = '[{"HTTP":80},{"HTTPS":443}]';
    const portsAreAsked = wants(request, HTTPS_REDIRECT) || wants(request, PLAIN_HTTP);
    const secure = backendProtocol === BackendProtocol.HTTPS || backendProtocol === BackendProtocol.GRPCS;
    // With no listen-ports and no certificate-arn the load balancer listens on port 80 alone, so TLS needs it even without the defaults.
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
        'backend-protocol': backendProtocol && (secure ? 'HTTPS' : 'HTTP'),
        'backend-protocol-version': speaksGrpc(request) && 'GRPC',
        'target-type': sticky && 'ip',
        'target-group-attributes': sticky && 'stickiness.enabled=true,stickiness.type=lb_cookie',
        'inbound-cidrs': request.allowedCidrs?.join(','),
        ...Object.fromEntries(
          strippedServices(request).map(([service, rules]) => [`transforms.${service}`, stripTransform(rules)]),
        ),
      }),
      listAnnotations: [`${PREFIX}load-balancer-attributes`, `${PREFIX}target-group-attributes`],
    };
  }
}

function speaksGrpc({ backendProtocol }: IngressRequest): boolean {
  return backendProtocol === BackendProtocol.GRPC || backendProtocol === BackendProtocol.GRPCS;
}

/** A transform belongs to a Service, not to a path. */
function strippedServices(request: IngressRequest): [string, IngressRule[]][] {
  if (!wants(request, STRIP_PREFIX)) return [];
  return [...new Set(request.rules.map(({ serviceName }) => serviceName))]
    .map((service): [string, IngressRule[]] => [
      service,
      request.rules.filter(({ serviceName }) => serviceName === service),
    ])
    .filter(([, rules]) => prefixesOf(rules).length > 0);
}

function stripTransform(rules: readonly IngressRule[]): string {
  const regex = `^(${prefixesOf(rules).map(escapeRegex).join('|')})(/|$)(.*)$`;
  return JSON.stringify([{ type: 'url-rewrite', urlRewriteConfig: { rewrites: [{ regex, replace: '/$3' }] } }]);
}

function refusalsOf(request: IngressRequest): IngressRefusal[] {
  const refusals = [
    ...undoneBy(request, ALLOWED_CIDRS, `${PREFIX}security-groups`, 'makes the controller ignore it'),
    ...undoneBy(request, ALLOWED_CIDRS, `${PREFIX}security-group-prefix-lists`, 'lets further networks in'),
    ...undoneBy(request, ALLOWED_CIDRS, `${PREFIX}group.name`, 'would apply it to every Ingress of the group'),
    ...undoneBy(request, PLAIN_HTTP, `${PREFIX}ssl-redirect`, 'redirects plain HTTP'),
    ...(request.annotations[`${PREFIX}listen-ports`]?.includes('"HTTPS"')
      ? []
      : undoneBy(request, TLS_CONTROLLER, `${PREFIX}listen-ports`, 'has no HTTPS port')),
  ];
  const refuse = (feature: IngressFeature, cause: string, fix: string): number =>
    refusals.push({ feature, cause, fix });
  if (wants(request, TLS_SECRET)) {
    refuse(
      TLS_SECRET,
      'a load balancer reads no Secret',
      'keep the certificate in AWS Certificate Manager and use IngressTls.fromController()',
    );
  }
  if ((request.timeoutSeconds ?? 0) > MAX_IDLE_TIMEOUT)
    refuse(TIMEOUT, `the limit is ${MAX_IDLE_TIMEOUT} seconds`, 'shorten timeout');
  if (speaksGrpc(request) && (!request.tls || wants(request, PLAIN_HTTP)))
    refuse(BACKEND_PROTOCOL, 'gRPC needs an HTTPS listener', 'set tls, and serve no plain HTTP');
  for (const [service, rules] of strippedServices(request)) {
    if (service.length > MAX_TRANSFORMED_NAME) {
      refuse(
        STRIP_PREFIX,
        `the name of Service ${service} does not fit into an annotation's key`,
        `use a name of at most ${MAX_TRANSFORMED_NAME} characters`,
      );
    }
    refusals.push(...prefixOfOtherHost(rules, request.rules));
  }
  return refusals;
}
