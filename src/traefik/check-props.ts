import { isIP } from 'node:net';
import { Construct } from 'constructs';
import { reportWarning } from '../chart/declarations';
import { PropChecker } from '../common/prop-checker';
import { DNS_LABEL, HOST, LABEL_VALUE, QUALIFIED_NAME, SERVICE_NAME, Syntax } from '../manifest/syntax';
import { flagNameOf } from './flags';
import { checkNeighbours } from './neighbours';
import { TraefikProps, TraefikServiceType } from './props';
import { hasTagOrDigest, Settings } from './settings';

const matching = (regex: RegExp, expected: string): Syntax => ({
  expected,
  accepts: (value) => typeof value === 'string' && regex.test(value),
});

const VERSION = matching(/^v?3\.\d+(\.\d+)?(-[\w.-]+)?$/, 'a release of Traefik 3, such as v3.7.9');
const IMAGE = matching(
  /^(?!.*\/\/)[a-z0-9][\w./:-]*(@[a-z0-9]+:[a-f0-9]+)?$/,
  'a reference such as registry.example.com/traefik',
);
const FLAG = matching(/^--[A-Za-z][^\s=]*(=|$)/, 'one flag per item, as --name=value');
const SERVICE_TYPE = matching(new RegExp(`^(${Object.values(TraefikServiceType).join('|')})$`), 'a TraefikServiceType');
const ADDRESS: Syntax = {
  expected: 'an IP address or a lower-case host name',
  accepts: (value) => isIP(value) !== 0 || (HOST.accepts(value) && !value.startsWith('*')),
};
const CIDR: Syntax = {
  expected: 'an address or a range, such as 10.0.0.0/8',
  accepts: (value) => {
    const [, address = '', bits = '0'] = /^([^/]+)(?:\/(\d+))?$/.exec(value) ?? [];
    return isIP(address) !== 0 && Number(bits) <= (isIP(address) === 4 ? 32 : 128);
  },
};

/** Reports what is wrong with the props that both constructs take. */
export function checkProps(scope: Construct, props: TraefikProps, settings: Settings): void {
  const check = new PropChecker(scope);
  checkNames(check, props, settings);
  checkPod(scope, check, props);
  checkTraffic(scope, check, settings);
  checkNeighbours(scope, settings);
}

function checkNames(
  check: PropChecker,
  props: TraefikProps,
  { name, namespace, instance, classAliases }: Settings,
): void {
  check.name('name', name, SERVICE_NAME);
  check.name('namespace', namespace, DNS_LABEL);
  if (SERVICE_NAME.accepts(name) && DNS_LABEL.accepts(namespace) && !LABEL_VALUE.accepts(instance)) {
    check.refuse(
      'invalid-name',
      `name and namespace make the label ${instance}, which is over 63 characters`,
      'shorten either',
    );
  }
  check.name('className', props.className);
  for (const alias of classAliases) check.name('classAliases', alias);
  for (const secret of props.imagePullSecrets ?? []) check.name('imagePullSecrets', secret);
  for (const secret of props.gateway?.tlsSecretNames ?? []) check.name('gateway.tlsSecretNames', secret);
  for (const prop of ['serviceAnnotations', 'serviceAccountAnnotations'] as const) {
    for (const key of Object.keys(props[prop] ?? {})) check.name(prop, key, QUALIFIED_NAME);
  }
}

function checkPod(scope: Construct, check: PropChecker, props: TraefikProps): void {
  const { version, image } = props;
  check.wholeNumber('replicas', props.replicas, 0);
  check.wholeNumber('runAsUser', props.runAsUser, 1);
  check.wholeNumber('runAsGroup', props.runAsGroup, 0);
  check.placement('placement', props.placement);
  check.resources('resources', props.resources);
  check.syntax('invalid-image', 'image', image, IMAGE);
  check.syntax('invalid-version', 'version', version, VERSION);
  if (version !== undefined && image !== undefined && hasTagOrDigest(image)) {
    check.refuse('conflicting-props', 'version is set, and image has a tag or digest of its own', 'remove either');
  }
  if (/^v?3\.[0-6](\.|-|$)/.test(version ?? '')) {
    reportWarning(scope, {
      id: 'old-traefik',
      cause: `the flags are those of Traefik 3.7, and ${version} exits on any that it lacks`,
      fix: 'use v3.7 or later',
    });
  }
  // An argument may hold a token, so only its name is printed.
  (props.extraArgs ?? []).forEach((argument, index) => {
    if (!FLAG.accepts(argument))
      check.refuse('invalid-argument', `extraArgs[${index}] is not a flag`, `use ${FLAG.expected}`);
    else if (flagNameOf(argument) === 'configfile') {
      check.refuse(
        'invalid-argument',
        '--configfile would make Traefik ignore every other flag',
        'pass the settings as flags',
      );
    }
  });
}

function checkTraffic(scope: Construct, check: PropChecker, settings: Settings): void {
  const { serviceType, publishedAddress, gateway } = settings;
  check.syntax('invalid-service-type', 'serviceType', serviceType, SERVICE_TYPE);
  check.syntax('invalid-host', 'publishedAddress', publishedAddress, ADDRESS);
  for (const cidr of settings.trustedProxyCidrs ?? []) check.syntax('invalid-cidr', 'trustedProxyCidrs', cidr, CIDR);
  if (settings.preserveClientAddress && serviceType === TraefikServiceType.CLUSTER_IP) {
    check.refuse(
      'conflicting-props',
      'preserveClientAddress is set on a ClusterIP Service, which has no external traffic',
      'use trustedProxyCidrs',
    );
  }
  if (serviceType === TraefikServiceType.NODE_PORT && publishedAddress === undefined) {
    reportWarning(scope, {
      id: 'no-published-address',
      cause:
        'behind a NodePort Service, Ingresses get an address only if nodes have an ExternalIP, and with none they never turn healthy',
      fix: 'set publishedAddress to the address that clients use',
    });
  }
  if (gateway && settings.httpsRedirect && !gateway.tlsSecretNames?.length) {
    check.refuse(
      'gateway-without-tls',
      'the Gateway has only an HTTP listener, and HTTP is redirected to HTTPS, so no route could be reached',
      'set gateway.tlsSecretNames, or httpsRedirect: false',
    );
  }
}
