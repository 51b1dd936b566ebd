import { Duration, Size, SizeRoundingBehavior } from 'cdk8s';
import { PropChecker } from '../common/prop-checker';
import { secondsOf } from '../common/seconds';
import { stemOf, stemsAbove } from '../model/routes/route-order';
import { IngressFeature, IngressPathType, IngressRequest, IngressRule, IngressTranslation } from './dialect';
import { IngressStep } from './middleware';
import { ConfigurableIngressProps } from './props';
import { hostsOf } from './rules';
import { stepsOf } from './steps';
import { IngressTls } from './tls';

/** What a user wrote to ask for each feature. */
const PROPS: Record<IngressFeature, string> = {
  TLS_SECRET: 'tls from a Secret or an issuer',
  TLS_RESOLVER: 'tls from a resolver',
  TLS_CONTROLLER: 'tls from the controller',
  HTTPS_REDIRECT: 'httpsRedirect',
  PLAIN_HTTP: 'httpsRedirect: false',
  MAX_BODY_SIZE: 'maxBodySize',
  TIMEOUT: 'timeout',
  BACKEND_PROTOCOL: 'backendProtocol',
  STRIP_PREFIX: 'stripPrefix',
  STICKY_SESSIONS: 'stickySessions',
  ALLOWED_CIDRS: 'allowedCidrs',
  BASIC_AUTH: 'basicAuthSecretName',
  FORWARD_AUTH: 'IngressMiddleware.forwardAuth',
  REDIRECT: 'IngressMiddleware.redirect',
  HEADERS: 'IngressMiddleware.headers',
  EXISTING_MIDDLEWARE: 'IngressMiddleware.existing',
  ENTRY_POINTS: 'entryPoints',
  EXCLUSIVE: 'exclusive',
};

type Features = Omit<
  IngressRequest,
  'name' | 'namespace' | 'className' | 'labels' | 'annotations' | 'useDefaults' | 'rules'
>;

/** Checks the props that ask for features, and puts them in a dialect's terms. */
export function featuresOf(
  check: PropChecker,
  props: ConfigurableIngressProps,
  tls: IngressTls,
  name: string,
  rules: IngressRule[],
): Features {
  const steps = stepsOf(check, props);
  const stepWith = <Member extends keyof IngressStep>(member: Member): IngressStep[Member] =>
    steps.find((step) => member in step)?.[member];
  const values = {
    ...certificateOf(check, tls, name, rules),
    maxBodyBytes: props.maxBodySize === undefined ? undefined : bytesOf(check, props.maxBodySize),
    timeoutSeconds: props.timeout === undefined ? undefined : timeoutOf(check, props.timeout),
    backendProtocol: props.backendProtocol,
    allowedCidrs: stepWith('allowedCidrs'),
    basicAuthSecretName: stepWith('basicAuthSecretName'),
    middlewares: steps,
    entryPoints: props.entryPoints && [...new Set(props.entryPoints)],
    exclusive: props.exclusive,
  };
  if (props.entryPoints?.length === 0)
    check.refuse('invalid-value', 'entryPoints is empty', 'name an entry point, or leave it out for the public ones');
  checkRedirect(check, stepWith('redirect'), rules);
  if (props.httpsRedirect && !values.tls) {
    check.refuse(
      'redirect-without-tls',
      'httpsRedirect is set, but there is no tls',
      'set tls; use IngressTls.fromController() if the certificate is kept elsewhere',
    );
  }
  const unstrippable = props.stripPrefix && rules.find(({ pathType }) => pathType !== IngressPathType.PREFIX);
  if (unstrippable) {
    check.refuse(
      'invalid-path',
      `stripPrefix is set, but ${unstrippable.path} is not a prefix`,
      'use IngressPathType.PREFIX, or give that path an Ingress of its own',
    );
  }

  const asked: Record<IngressFeature, boolean> = {
    TLS_SECRET: values.tlsSecretName !== undefined,
    TLS_RESOLVER: values.resolverName !== undefined,
    TLS_CONTROLLER: tls._source.type === 'controller',
    HTTPS_REDIRECT: values.tls && props.httpsRedirect === true,
    PLAIN_HTTP: values.tls && props.httpsRedirect === false,
    MAX_BODY_SIZE: values.maxBodyBytes !== undefined,
    TIMEOUT: values.timeoutSeconds !== undefined,
    BACKEND_PROTOCOL: values.backendProtocol !== undefined,
    STRIP_PREFIX: props.stripPrefix === true,
    STICKY_SESSIONS: props.stickySessions === true,
    ALLOWED_CIDRS: values.allowedCidrs !== undefined,
    BASIC_AUTH: values.basicAuthSecretName !== undefined,
    FORWARD_AUTH: stepWith('forwardAuth') !== undefined,
    REDIRECT: stepWith('redirect') !== undefined,
    HEADERS: stepWith('headers') !== undefined,
    EXISTING_MIDDLEWARE: stepWith('existing') !== undefined,
    ENTRY_POINTS: values.entryPoints !== undefined,
    EXCLUSIVE: props.exclusive === true,
  };
  return { ...values, features: Object.values(IngressFeature).filter((feature) => asked[feature]) };
}

/** Refuses each feature that the dialect has not claimed, so that one which it has never heard of cannot be lost. */
export function checkClaims(
  check: PropChecker,
  dialect: string,
  asked: readonly IngressFeature[],
  translation: IngressTranslation,
): void {
  const refusals = translation.refusals ?? [];
  for (const { feature, cause, fix } of refusals) {
    check.refuse('unsupported-feature', `the ${dialect} dialect cannot express ${PROPS[feature]}: ${cause}`, fix);
  }
  for (const feature of asked) {
    if (translation.handled?.includes(feature) || refusals.some((refusal) => refusal.feature === feature)) continue;
    check.refuse(
      'unsupported-feature',
      `the ${dialect} dialect cannot express ${PROPS[feature]}`,
      'set controller or dialect to one that can, or remove the prop',
    );
  }
}

function checkRedirect(check: PropChecker, redirect: IngressStep['redirect'], rules: readonly IngressRule[]): void {
  if (!redirect || !URL.canParse(redirect.url)) return;
  const { host, pathname } = new URL(redirect.url);
  const loops = rules.find((rule) => {
    const target = redirect.keepPath === false ? pathname : stemOf(pathname) + rule.path;
    const matches =
      rule.pathType === IngressPathType.EXACT ? target === rule.path : stemsAbove(target).includes(stemOf(rule.path));
    return rule.host === host && matches;
  });
  if (!loops) return;
  check.refuse(
    'redirect-loop',
    `the redirect leads back to ${host}${loops.path}, which this Ingress redirects again`,
    'redirect to another host or path; to move clients to HTTPS, use httpsRedirect',
  );
}

function certificateOf(
  check: PropChecker,
  tls: IngressTls,
  name: string,
  rules: IngressRule[],
): Pick<Features, 'tls' | 'tlsSecretName' | 'resolverName'> {
  const source = tls._source;
  if ((source.type === 'issuer' || source.type === 'resolver') && rules.some(({ host }) => host === undefined)) {
    check.refuse(
      'certificate-without-host',
      `tls comes from ${source.type === 'issuer' ? 'an issuer' : 'a resolver'}, but a path has no host to certify`,
      'set host, or use another IngressTls',
    );
  }
  switch (source.type) {
    case 'secret':
      check.name('the Secret of tls', source.secretName);
      return { tls: true, tlsSecretName: source.secretName };
    case 'issuer':
      check.name('the Secret of tls', source.options.secretName);
      return { tls: true, tlsSecretName: source.options.secretName ?? `${name}-tls` };
    case 'resolver':
      if (source.resolver && !source.resolver.supportsWildcards) {
        for (const host of hostsOf(rules).filter((each) => each.startsWith('*.'))) {
          check.refuse(
            'wildcard-needs-dns01',
            `resolver ${source.resolver.resolverName} cannot get a certificate for ${host}`,
            'give it a DNS-01 challenge, or list the hosts one by one',
          );
        }
      }
      return { tls: true, resolverName: source.resolver?.resolverName };
    default:
      return { tls: source.type === 'controller' };
  }
}

function bytesOf(check: PropChecker, size: Size): number | undefined {
  const bytes = Math.round(size.toKibibytes({ rounding: SizeRoundingBehavior.NONE }) * 1024);
  if (Number.isSafeInteger(bytes) && bytes > 0) return bytes;
  return void check.refuse(
    'invalid-size',
    'maxBodySize is not a size above zero',
    'use a cdk8s Size, such as Size.mebibytes(8)',
  );
}

function timeoutOf(check: PropChecker, duration: Duration): number | undefined {
  const seconds = secondsOf(duration);
  if (Number.isInteger(seconds) && seconds > 0 && seconds <= 86_400) return seconds;
  return void check.refuse(
    'invalid-duration',
    'timeout is not a whole number of seconds from one second to one day',
    'use a cdk8s Duration, such as Duration.seconds(90)',
  );
}
