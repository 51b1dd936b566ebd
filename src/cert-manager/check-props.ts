import { IConstruct } from 'constructs';
import { IMAGE_REGISTRY } from '../chart/manifests/images';
import { PropChecker } from '../common/prop-checker';
import { DNS_LABEL, LABEL_VALUE, QUALIFIED_NAME, Syntax } from '../manifest/syntax';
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

const VERSION: Syntax = {
  expected: 'a whole release number, such as v1.21.1',
  accepts: (value) => /^v?1\.\d+\.\d+(-[0-9A-Za-z.-]+)?$/.test(value),
};
const SELECTOR_LABELS = ['name', 'instance', 'component'].map((label) => `app.kubernetes.io/${label}`);
const POD_PROPS = [...DEPLOYMENTS, 'apiCheck', 'solver'] as const;

/** Reports what is wrong with the stack's props, whichever way it is installed. */
export function checkProps(stack: IConstruct, props: CertManagerStackProps, settings: Settings): void {
  const check = new PropChecker(stack);
  check.name('namespace', props.namespace, DNS_LABEL);
  check.syntax('invalid-version', 'version', props.version, VERSION);
  check.syntax('invalid-image', 'imageRegistry', props.imageRegistry, IMAGE_REGISTRY);
  props.imagePullSecrets?.forEach((name) => check.name('imagePullSecrets', name));
  check.placement('placement', props.placement);
  for (const prop of POD_PROPS) {
    check.placement(`${prop}.placement`, props[prop]?.placement);
    check.resources(`${prop}.resources`, props[prop]?.resources);
  }
  for (const prop of DEPLOYMENTS) check.wholeNumber(`${prop}.replicas`, props[prop]?.replicas, 1);
  if (props.solver?.resources && minorOf(settings.version) < 19) {
    check.refuse(
      'unsupported-prop',
      `solver.resources is set, but issuers of ${settings.version} have no such field`,
      "use v1.19 or later, or the controller's --acme-http01-solver-resource-* flags",
    );
  }
  checkControllerMetadata(check, props);
  checkWebhookPort(check, props);
  if (props.annotateNamespace) checkNamespacePlacement(check, settings);
}

function checkControllerMetadata(check: PropChecker, { controller = {} }: CertManagerStackProps): void {
  for (const key of Object.keys(controller.serviceAccountAnnotations ?? {}))
    check.name('controller.serviceAccountAnnotations', key, QUALIFIED_NAME);
  for (const [key, value] of Object.entries(controller.podLabels ?? {})) {
    check.name('controller.podLabels', key, QUALIFIED_NAME);
    check.name(`controller.podLabels.${key}`, value, LABEL_VALUE);
    if (SELECTOR_LABELS.includes(key))
      check.refuse(
        'conflicting-props',
        `controller.podLabels sets ${key}, by which the Deployment selects its pods`,
        'use another label',
      );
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
  if (settings.namespace === 'default' || /^kube-(system|public|node-lease)$/.test(settings.namespace)) {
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
        `${prop}.placement selects ${key}=${value}, so a namespace that demands ${key}=${demanded} would refuse its pods`,
        'use one value, or leave annotateNamespace out',
      );
    }
  }
}
