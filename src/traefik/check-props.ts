import { isIP } from 'node:net';
import { Construct } from 'constructs';
import { IMAGE_REGISTRY } from '../chart/manifests/images';
import { checkIdentity } from '../common/cloud-identity';
import { checkMetrics } from '../common/metrics';
import { checkNetworkPolicy } from '../common/network-policy';
import { checkPodOptions, Reserved, URL_WITH_PASSWORD } from '../common/pod-options';
import { PropChecker } from '../common/prop-checker';
import { matching } from '../manifest/value-syntax';
import { DNS_LABEL, HOST, LABEL_VALUE, SERVICE_NAME, Syntax } from '../manifest/syntax';
import { flagNameOf, isOn } from './arguments';
import { checkEntryPoints, checkReachable, isStandard } from './entry-points';
import { checkNeighbours } from './neighbours';
import { checkServices, TraefikServiceType } from './services';
import { DEFAULT_VERSION, hasTagOrDigest, Settings } from './settings';
import { checkAutoscaling, checkLogs, checkTimeouts } from './tuning';
import { TMP } from './workload';

const VERSION = matching(/^v?3\.\d+(\.\d+)?(-[\w.-]+)?$/, `a release of Traefik 3, such as ${DEFAULT_VERSION}`);
const IMAGE = matching(
  /^(?!.*\/\/)[a-z0-9][\w./:-]*(@[a-z0-9]+:[a-f0-9]+)?$/,
  'a reference such as registry.example.com/traefik',
);
const FLAG = matching(/^--[A-Za-z][^\s=]*(=|$)/, 'one flag per item, as --name=value');
const ADDRESS: Syntax = {
  expected: 'an IP address or a lower-case host name',
  accepts: (value) => isIP(value) !== 0 || (HOST.accepts(value) && !value.startsWith('*')),
};
const SECRET_FLAG = /(token|secret|password|api-?key|\.key|\.authorization)$/;
const RELEASE_IN_TAG = /([^/:@]*):v?(\d+)(?:\.(\d+))?(?:\.(\d+))?(?:-[\w.-]+)?(?:@.*)?$/;

/** Reports what is wrong with the props that both constructs take. */
export function checkProps(scope: Construct, settings: Settings, ofStore?: Reserved): void {
  const check = new PropChecker(scope);
  checkNames(check, settings);
  checkImage(check, settings);
  checkPods(check, settings);
  checkPodOptions(check, '', settings, {
    labels: [...Object.keys(settings.labels), ...(ofStore?.labels ?? [])],
    variables: ofStore?.variables ?? [],
    paths: [TMP, ...(ofStore?.paths ?? [])],
  });
  checkIdentity(check, '', settings);
  checkArguments(check, settings);
  checkTraffic(check, settings);
  checkTimeouts(check, settings.timeouts);
  checkLogs(check, settings.logs);
  checkMetrics(check, settings.metrics);
  checkNetworkPolicy(check, settings.networkPolicy);
  checkNeighbours(scope, settings);
}

function checkNames(check: PropChecker, settings: Settings): void {
  const { name, namespace, instance, className } = settings;
  check.name('name', name, SERVICE_NAME);
  check.name('namespace', namespace, DNS_LABEL);
  if (SERVICE_NAME.accepts(name) && DNS_LABEL.accepts(namespace) && !LABEL_VALUE.accepts(instance)) {
    const cause = `name and namespace make the label ${instance}, which is over 63 characters`;
    check.refuse('invalid-name', cause, 'shorten either');
  }
  if (className !== name) check.name('className', className);
  check.names('classAliases', settings.classAliases);
  check.names('imagePullSecrets', settings.imagePullSecrets);
  check.names('gateway.tlsSecretNames', settings.gateway?.tlsSecretNames);
  if (settings.crds && settings.installCrds === false)
    check.refuse('conflicting-props', 'installCrds is false, and crds says which to install', 'remove either');
}

function checkImage(check: PropChecker, { version, image, imageRegistry, imageReference }: Settings): void {
  check.syntax('invalid-image', 'image', image, IMAGE);
  check.syntax('invalid-image', 'imageRegistry', imageRegistry, IMAGE_REGISTRY);
  check.syntax('invalid-version', 'version', version, VERSION);
  if (version !== undefined && image !== undefined && hasTagOrDigest(image)) {
    check.refuse('conflicting-props', 'version is set, and image has a tag or digest of its own', 'remove either');
  }

  // An image of another name may have numbers of its own. A tag with no patch number follows the newest.
  const [, repository, ...numbers] = RELEASE_IN_TAG.exec(imageReference) ?? [];
  if (version === undefined && !repository?.includes('traefik')) return;
  const [major, minor, patch] = numbers.map(Number);
  const [, knownMinor, knownPatch] = DEFAULT_VERSION.slice(1).split('.').map(Number);
  const release = numbers.filter(Boolean).join('.');
  const fix = `use ${DEFAULT_VERSION} or later`;
  if (major < 3 || (major === 3 && minor < knownMinor)) {
    const cause = `the flags are those of Traefik 3.${knownMinor}, and ${release} exits on any that it lacks`;
    check.warn('old-traefik', cause, fix);
  } else if (major === 3 && minor === knownMinor && patch < knownPatch) {
    const cause = `Traefik ${release} has published vulnerabilities that later releases fix`;
    check.warn('vulnerable-traefik', cause, fix);
  }
}

function checkPods(check: PropChecker, settings: Settings): void {
  check.wholeNumber('replicas', settings.replicas, 0);
  check.wholeNumber('runAsUser', settings.runAsUser, 1);
  check.wholeNumber('runAsGroup', settings.runAsGroup, 0);
  check.placement('placement', settings.placement);
  check.resources('resources', settings.resources);
  if (settings.autoscaling) checkAutoscaling(check, settings.autoscaling, settings.resources);
  const counts = (['replicas', 'autoscaling', 'daemonSet'] as const).filter(
    (prop) => (settings[prop] ?? false) !== false,
  );
  if (counts.length > 1) {
    check.refuse('conflicting-props', `${counts.join(' and ')} each say how many pods run`, 'keep one');
  }
}

/** A value that is a variable, a file or a switch gives nothing away. */
function holdsCredential(argument: string): boolean {
  const value = /=(.*)/s.exec(argument)?.[1] ?? '';
  if (/\$\(\w+\)|^(\/.*|true|false|keep|drop|redact|)$/i.test(value)) return false;
  return SECRET_FLAG.test(flagNameOf(argument)) || URL_WITH_PASSWORD.test(value);
}

function checkArguments(check: PropChecker, { extraArgs, env, secretEnv, volumes }: Settings): void {
  // An argument may hold a token, so only its name is printed.
  extraArgs.forEach((argument, index) => {
    if (!FLAG.accepts(argument)) {
      check.refuse('invalid-argument', `extraArgs[${index}] is not a flag`, `use ${FLAG.expected}`);
    } else if (flagNameOf(argument) === 'configfile') {
      const cause = '--configfile would make Traefik ignore every other flag';
      check.refuse('invalid-argument', cause, 'pass the settings as flags');
    }
  });
  for (const name of Object.keys({ ...env, ...secretEnv })) {
    if (!name.startsWith('TRAEFIK_') || extraArgs.some((argument) => argument.includes(`$(${name})`))) continue;
    const cause = `the variable ${name} has no effect, since Traefik reads none once it has flags`;
    check.refuse('invalid-argument', cause, 'set the flag in extraArgs, where $(NAME) stands for a variable');
  }
  if (volumes?.['/etc/traefik']) {
    const cause = 'volumes has /etc/traefik, where a traefik.yaml would make Traefik ignore every flag';
    check.refuse('invalid-argument', cause, 'mount it somewhere else, such as /etc/traefik/dynamic');
  }
  if (isOn(extraArgs, 'api.insecure')) {
    check.refuseUnlessWaived(
      'open-dashboard',
      '--api.insecure shows every route and backend to any pod that calls Traefik',
      'use the prop dashboard, which puts a guard in front',
    );
  }
  for (const name of extraArgs.filter(holdsCredential).map(flagNameOf)) {
    check.refuseUnlessWaived(
      'inline-credential',
      `--${name} in extraArgs looks like a credential, and would be written into the bundle`,
      'put it in a Secret, name that in secretEnv, and write $(NAME) in the flag',
    );
  }
}

function checkTraffic(check: PropChecker, settings: Settings): void {
  const { listeners, allServices, publishedAddress, gateway } = settings;
  checkEntryPoints(check, settings.entryPoints ?? {}, listeners, settings.metrics !== undefined);
  checkReachable(check, settings.extraArgs, listeners);
  checkServices(check, allServices, listeners.entryPoints);
  check.syntax('invalid-host', 'publishedAddress', publishedAddress, ADDRESS);
  if (settings.serviceType === TraefikServiceType.NODE_PORT && publishedAddress === undefined) {
    check.warn(
      'no-published-address',
      'behind a NodePort Service, Ingresses get an address and turn healthy only if nodes have an ExternalIP',
      'set publishedAddress to the address that clients use',
    );
  }
  const hasHostPorts = allServices[0].entryPoints.some((each) => isStandard(each.name) && each.hostPort !== undefined);
  if (hasHostPorts && !settings.serviceType && !settings.loadBalancer) {
    check.warn(
      'no-published-address',
      'beside its host ports it still asks for a load balancer, and without one its Service never turns healthy',
      'set serviceType to CLUSTER_IP, or to LOAD_BALANCER if both are meant',
    );
  }
  if (gateway && settings.httpsRedirect && !gateway.tlsSecretNames?.length) {
    check.refuse(
      'gateway-without-tls',
      'the Gateway has only an HTTP listener, and HTTP is redirected to HTTPS, so no route could be reached',
      'set gateway.tlsSecretNames, or httpsRedirect: false',
    );
  }
}
