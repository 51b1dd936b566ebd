import { IConstruct } from 'constructs';
import { IMAGE_REGISTRY } from '../chart/manifests/images';
import { checkIdentity } from '../common/cloud-identity';
import { checkMetrics } from '../common/metrics';
import { checkNetworkPolicy } from '../common/network-policy';
import { checkPodOptions, Reserved } from '../common/pod-options';
import { PropChecker } from '../common/prop-checker';
import { matching } from '../manifest/value-syntax';
import { isBuiltInNamespace } from '../manifest/kinds';
import { DNS_LABEL } from '../manifest/syntax';
import { InstallChoice } from './install-choice';
import { CertManagerStackProps } from './props';
import {
  DEFAULT_WEBHOOK_PORT,
  DEPLOYMENTS,
  HEALTH_PORT,
  METRICS_PORT,
  minorOf,
  namespaceAnnotations,
  Settings,
} from './settings';

const VERSION = matching(/^v?1\.\d+\.\d+(-[0-9A-Za-z.-]+)?$/, 'a whole release number, such as v1.21.1');
const NAMESERVER = matching(
  /^((\[[0-9a-f:.]+\]|[\w.-]+):\d+|https:\/\/[^\s,]+)$/i,
  'host:port, such as 1.1.1.1:53, or the https:// URL of DNS over HTTPS',
);
const RESERVED: Reserved = {
  labels: ['app.kubernetes.io/name', 'app.kubernetes.io/instance', 'app.kubernetes.io/component'],
  variables: ['POD_NAMESPACE'],
  paths: [],
};
const POD_PROPS = [...DEPLOYMENTS, 'apiCheck', 'solver'] as const;

/** Reports what is wrong with the stack's props, whichever way it is installed. */
export function checkProps(stack: IConstruct, props: CertManagerStackProps, settings: Settings): void {
  const check = new PropChecker(stack);
  check.name('namespace', props.namespace, DNS_LABEL);
  check.syntax('invalid-version', 'version', props.version, VERSION);
  check.syntax('invalid-image', 'imageRegistry', props.imageRegistry, IMAGE_REGISTRY);
  check.names('imagePullSecrets', props.imagePullSecrets);
  check.placement('placement', props.placement);
  for (const prop of POD_PROPS) {
    check.placement(`${prop}.placement`, props[prop]?.placement);
    check.resources(`${prop}.resources`, props[prop]?.resources);
  }
  for (const prop of DEPLOYMENTS) {
    check.wholeNumber(`${prop}.replicas`, props[prop]?.replicas, 1);
    checkPodOptions(check, `${prop}.`, props[prop] ?? {}, RESERVED);
  }
  if (props.solver?.resources && minorOf(settings.version) < 19) {
    check.refuse(
      'unsupported-prop',
      `solver.resources is set, but issuers of ${settings.version} have no such field`,
      "use v1.19 or later, or the controller's --acme-http01-solver-resource-* flags",
    );
  }
  checkController(check, settings);
  checkMetrics(check, props.metrics);
  checkNetworkPolicy(check, props.networkPolicy);
  checkWebhookPort(check, props);
  if (props.annotateNamespace) checkNamespacePlacement(check, settings);
  refuseUnsupported(check, props, settings.choice);
}

function checkController(check: PropChecker, { controller = {}, gatewayApi, version }: Settings): void {
  checkIdentity(check, 'controller.', controller);
  check.each('invalid-host', 'controller.dns01Nameservers', controller.dns01Nameservers, NAMESERVER);
  if (gatewayApi && minorOf(version) < 15) {
    check.refuse('unsupported-prop', `gatewayApi is set, but ${version} has no such flag`, 'use v1.15 or later');
  }
}

/** Often set for every cluster at once, so beside `existing()` they are only warned of. */
const SHARED_SETTINGS = ['gatewayApi', 'installCrds', 'metrics'];

function refuseUnsupported(check: PropChecker, props: CertManagerStackProps, { type }: InstallChoice): void {
  const refuse = (prop: string, why: string, fix: string): void =>
    check.refuse(
      'unsupported-prop',
      `${prop} is set, but CertManagerInstall.${type}() ${why}`,
      `remove ${prop}, and ${fix}`,
    );
  if (type === 'fromManifests' && props.version !== undefined) {
    refuse('version', 'installs the release that its source holds', 'choose the release with the source');
  }
  if (type !== 'existing') return;
  for (const [prop, value] of Object.entries(props)) {
    if (value === undefined || value === false || ['install', 'namespace', 'solver'].includes(prop)) continue;
    const fix = 'set it where cert-manager is installed; solver.placement still places HTTP-01 solver pods';
    if (SHARED_SETTINGS.includes(prop)) check.ignores(prop, 'CertManagerInstall.existing() installs nothing');
    else refuse(prop, 'installs nothing', fix);
  }
}

function checkWebhookPort(check: PropChecker, { webhook = {} }: CertManagerStackProps): void {
  const port = webhook.port ?? DEFAULT_WEBHOOK_PORT;
  const refuse = (why: string): void =>
    check.refuse('invalid-port', `webhook.port is ${port}, ${why}`, 'set webhook.port to a free port, such as 10260');
  check.port('webhook.port', port);
  if (port === HEALTH_PORT || port === METRICS_PORT) refuse('where the webhook serves its probes or metrics');
  if (webhook.hostNetwork && port === DEFAULT_WEBHOOK_PORT) refuse('which on the host network belongs to the kubelet');
  if (webhook.hostNetwork && port < 1024) refuse('which on the host network only root may open');
}

function checkNamespacePlacement(check: PropChecker, settings: Settings): void {
  if (Object.keys(namespaceAnnotations(settings)).length === 0) {
    check.refuse(
      'conflicting-props',
      'annotateNamespace is set, but placement has no nodeSelector or tolerations to write',
      'set placement, or leave annotateNamespace out',
    );
  }
  if (isBuiltInNamespace(settings.namespace)) {
    check.refuse(
      'conflicting-props',
      `annotateNamespace would move every pod of ${settings.namespace}`,
      'give cert-manager a namespace of its own',
    );
  }
  for (const prop of [...DEPLOYMENTS, 'apiCheck'] as const) {
    for (const [key, value] of Object.entries(settings[prop]?.placement?.nodeSelector ?? {})) {
      const demanded = settings.placement?.nodeSelector?.[key];
      if (demanded === undefined || demanded === value) continue;
      check.refuse(
        'conflicting-props',
        `${prop}.placement selects ${key}=${value}, and a namespace that demands ${key}=${demanded} refuses its pods`,
        'use one value, or leave annotateNamespace out',
      );
    }
  }
}
