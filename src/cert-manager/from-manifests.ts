import { ApiObject, JsonPatch } from 'cdk8s';
import { Construct } from 'constructs';
import { Manifests, ManifestSource } from '../chart/manifests';
import { PropChecker } from '../common/prop-checker';
import { RETAINED, SYNC_OPTIONS } from '../manifest/annotations';
import { KubeObject, list } from '../manifest/json';
import { podTemplateOf } from '../model/pods';
import { annotationOf, labelsOf } from '../manifest/resource';
import { emitApiCheck } from './api-check';
import { configured, emitDisruptionBudget } from './configure';
import { withDefaultValues } from './helm-values';
import { CertManagerHelmChartOptions } from './install';
import { Component, DEPLOYMENTS, optionsOf, Settings } from './settings';

interface Read {
  readonly object: ApiObject;
  readonly body: KubeObject;
}

export function helmChartSource(options: CertManagerHelmChartOptions, settings: Settings): ManifestSource {
  const {
    repoUrl,
    valuesFiles,
    chart = repoUrl ? 'cert-manager' : 'oci://quay.io/jetstack/charts/cert-manager',
  } = options;
  const values = withDefaultValues(options.values, settings);
  return ManifestSource.fromHelmChart({
    chart,
    repoUrl,
    version: settings.version,
    releaseName: 'cert-manager',
    values,
    valuesFiles,
  });
}

/** Reads upstream's objects and lays the stack's props over them. Returns the controller's arguments. */
export function installFromManifests(scope: Construct, settings: Settings, source: ManifestSource): readonly unknown[] {
  const check = new PropChecker(scope);
  const { apiObjects } = new Manifests(scope, 'manifests', { source, namespace: settings.namespace });
  // The reader has said why.
  if (apiObjects.length === 0) return [];

  const read = apiObjects.map((object): Read => ({ object, body: object.toJson() }));
  // Names change with the release's name, and this label does not.
  const find = (kind: string, component: Component): Read | undefined =>
    read.find(({ body }) => body.kind === kind && labelsOf(body)['app.kubernetes.io/component'] === component);
  const workload = (component: Component): Read | undefined => {
    const found = find(component === 'startupapicheck' ? 'Job' : 'Deployment', component);
    return found && podTemplateOf(found.body)?.spec.containers?.[0]?.image ? found : undefined;
  };

  for (const { object, body } of read) {
    if (body.kind === 'CustomResourceDefinition' && !annotationOf(body, SYNC_OPTIONS))
      object.metadata.addAnnotation(SYNC_OPTIONS, RETAINED[SYNC_OPTIONS]);
  }
  for (const component of DEPLOYMENTS) {
    const deployment = workload(component);
    if (deployment) {
      const { name, namespace } = deployment.body.metadata;
      const spec = configure(deployment, component, settings);
      // An eviction fails on a pod that two budgets cover.
      if (!find('PodDisruptionBudget', component)) emitDisruptionBudget(scope, { name, namespace }, spec);
    } else if (component !== 'cainjector' || settings.cainjector) {
      check.refuse(
        'not-cert-manager',
        `the source has no Deployment labelled app.kubernetes.io/component=${component}`,
        "use cert-manager.yaml of an upstream release, or a rendering of upstream's chart",
      );
    }
  }

  const controller = workload('controller');
  if (!controller) return [];
  checkAgreement(check, controller.body, settings);
  annotateAccount(check, find('ServiceAccount', 'controller'), settings);

  const [container] = controller.body.spec.template.spec.containers;
  const job = workload('startupapicheck');
  if (job) configure(job, 'startupapicheck', settings);
  else emitApiCheck(scope, settings, { image: apiCheckImage(container.image) });
  return [...list(container.args), ...list(settings.controller?.extraArgs)];
}

function checkAgreement(check: PropChecker, controller: KubeObject, settings: Settings): void {
  const { namespace } = controller.metadata;
  if (namespace !== settings.namespace) {
    check.refuse(
      'conflicting-props',
      `the source installs cert-manager in ${namespace}, and the stack's namespace is ${settings.namespace}`,
      `set namespace to ${namespace}, or use CertManagerInstall.fromHelmChart(), which installs anywhere`,
    );
  }
  // Helm ignores the version that it is asked for when the chart is on disk.
  const version = labelsOf(controller)['app.kubernetes.io/version'];
  if (settings.pinned && version !== undefined && version !== settings.version) {
    check.refuse(
      'conflicting-props',
      `the source holds cert-manager ${version}, and version is ${settings.version}`,
      'remove version, or use that release',
    );
  }
}

function configure({ object, body }: Read, component: Component, settings: Settings): unknown {
  const spec = configured(body.spec, component, settings);
  object.addJsonPatch(JsonPatch.replace('/spec', spec));
  return spec;
}

function annotateAccount(check: PropChecker, account: Read | undefined, settings: Settings): void {
  const annotations = Object.entries(optionsOf(settings, 'controller').serviceAccountAnnotations ?? {});
  for (const [key, value] of annotations) account?.object.metadata.addAnnotation(key, value);
  if (!account && annotations.length > 0) {
    check.refuse(
      'unsupported-prop',
      'controller.serviceAccountAnnotations is set, but the source has no ServiceAccount for the controller',
      'annotate it where it is made',
    );
  }
}

/** The check's image of the same release and registry as the controller's, where that can be told. The controller's digest is not the check's. */
function apiCheckImage(controllerImage: string): string | undefined {
  const [, prefix, tag] = /^(.*)controller(:[^@/]+)(@.*)?$/.exec(controllerImage) ?? [];
  return tag && `${prefix}startupapicheck${tag}`;
}
