import type { k8s } from 'cdk8s-plus-28';
import { Construct } from 'constructs';
import { accountAnnotationsOf } from '../common/cloud-identity';
import { emit, emitFallback, Plain } from '../common/emit';
import { PropChecker } from '../common/prop-checker';
import { emitApiCheck } from './api-check';
import { emitMonitorAndPolicies } from './monitor-and-policies';
import { configured, emitDisruptionBudget } from './configure';
import { ACME_GROUP, certManagerCrds, GROUP } from './crds';
import { emitPermissions, emitUserRoles } from './rbac';
import { DEFAULT_VERSION, DEPLOYMENTS, METRICS_PORT, minorOf, optionsOf, Settings } from './settings';
import { deploymentSpecOf, labelsOf, metadataOf, nameOf, selectorOf, WEBHOOK_CA_SECRET } from './workloads';

/** The flags and permissions that we write are those of every release from this one to the default. */
const OLDEST_MINOR = 16;

export function installBuiltIn(scope: Construct, settings: Settings): void {
  checkVersion(new PropChecker(scope), settings.version);
  if (settings.installCrds ?? true) for (const crd of certManagerCrds()) emitFallback(scope, crd.metadata.name, crd);
  for (const component of DEPLOYMENTS) emitComponent(scope, component, settings);
  emitPermissions(scope, settings);
  emitUserRoles(scope);
  emitWebhookConfigurations(scope, settings.namespace);
  emitApiCheck(scope, settings);
  emitMonitorAndPolicies(scope, settings);
}

function checkVersion(check: PropChecker, version: string): void {
  const fix =
    "use CertManagerInstall.fromHelmChart() or fromManifests(), which bring that release's own flags and permissions";
  const cause = `version is ${version}, and the built-in install`;
  if (minorOf(version) < OLDEST_MINOR)
    check.refuse('invalid-version', `${cause} needs v1.${OLDEST_MINOR} or later`, fix);
  if (minorOf(version) > minorOf(DEFAULT_VERSION))
    check.warn('untested-version', `${cause} was written for ${DEFAULT_VERSION}`, fix);
}

function emitComponent(scope: Construct, component: (typeof DEPLOYMENTS)[number], settings: Settings): void {
  const metadata = metadataOf(component, settings.namespace);
  const { name } = metadata;
  const spec = configured(deploymentSpecOf(component, settings), component, settings);
  const ports: Plain<k8s.ServicePort>[] =
    component === 'webhook'
      ? [
          { name: 'https', port: 443, protocol: 'TCP', targetPort: 'https' },
          { name: 'metrics', port: METRICS_PORT, protocol: 'TCP', targetPort: 'http-metrics' },
        ]
      : [{ name: 'http-metrics', port: METRICS_PORT, protocol: 'TCP' }];

  emit(scope, `${name}-account`, 'ServiceAccount', {
    metadata: { ...metadata, annotations: accountAnnotationsOf(optionsOf(settings, component)) },
  });
  emit(scope, name, 'Deployment', { metadata, spec });
  emit(scope, `${name}-service`, 'Service', {
    metadata,
    spec: { type: 'ClusterIP', selector: selectorOf(component), ports },
  });
  emitDisruptionBudget(scope, metadata, spec);
}

/** They carry no caBundle: the webhook makes its own CA, and cainjector copies it in. */
function emitWebhookConfigurations(scope: Construct, namespace: string): void {
  const name = nameOf('webhook');
  const configuration = (
    kind: 'MutatingWebhookConfiguration' | 'ValidatingWebhookConfiguration',
    path: string,
    matches: Pick<Plain<k8s.ValidatingWebhook>, 'rules' | 'namespaceSelector'>,
  ): void => {
    emit(scope, `${name}-${path}`, kind, {
      metadata: {
        name,
        labels: labelsOf('webhook'),
        annotations: { [`${GROUP}/inject-ca-from-secret`]: `${namespace}/${WEBHOOK_CA_SECRET}` },
      },
      webhooks: [
        {
          name: `webhook.${GROUP}`,
          clientConfig: { service: { name, namespace, path: `/${path}` } },
          ...matches,
          admissionReviewVersions: ['v1'],
          failurePolicy: 'Fail',
          matchPolicy: 'Equivalent',
          sideEffects: 'None',
          timeoutSeconds: 30,
        },
      ],
    });
  };
  configuration('MutatingWebhookConfiguration', 'mutate', {
    rules: [{ apiGroups: [GROUP], apiVersions: ['v1'], operations: ['CREATE'], resources: ['certificaterequests'] }],
  });
  configuration('ValidatingWebhookConfiguration', 'validate', {
    rules: [
      { apiGroups: [GROUP, ACME_GROUP], apiVersions: ['v1'], operations: ['CREATE', 'UPDATE'], resources: ['*/*'] },
    ],
    namespaceSelector: {
      matchExpressions: [{ key: `${GROUP}/disable-validation`, operator: 'NotIn', values: ['true'] }],
    },
  });
}
