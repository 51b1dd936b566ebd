import { ApiObject, App, Testing } from 'cdk8s';
import { WaveChart, WaveChartProps } from 'cdk8s-waves';
import { Construct } from 'constructs';

// Tests read warnings from the plan, or from this spy.
beforeEach(() => {
  jest.spyOn(console, 'warn').mockReset().mockImplementation();
});

export const WAVE = 'argocd.argoproj.io/sync-wave';

/** Small manifests, all in the namespace `ns` unless they say otherwise. */
export function object(apiVersion: string, kind: string, name: string, rest: any = {}): any {
  return { apiVersion, kind, ...rest, metadata: { name, namespace: 'ns', ...rest.metadata } };
}

export function clusterObject(apiVersion: string, kind: string, name: string, rest: any = {}): any {
  return { apiVersion, kind, ...rest, metadata: { name, ...rest.metadata } };
}

export function annotated(body: any, annotations: Record<string, string>): any {
  return { ...body, metadata: { ...body.metadata, annotations: { ...body.metadata.annotations, ...annotations } } };
}

export function labelled(body: any, labels: Record<string, string>): any {
  return { ...body, metadata: { ...body.metadata, labels } };
}

export const at = (wave: number, body: any) => annotated(body, { [WAVE]: String(wave) });

function template(name: string, { container, ...pod }: any) {
  return {
    metadata: { labels: { app: name } },
    spec: { containers: [{ name: 'main', image: 'example.com/image:1', ...container }], ...pod },
  };
}

export const deployment = (name: string, pod: any = {}) =>
  object('apps/v1', 'Deployment', name, {
    spec: { selector: { matchLabels: { app: name } }, template: template(name, pod) },
  });
export const job = (name: string, pod: any = {}, spec: any = {}) =>
  object('batch/v1', 'Job', name, { spec: { ...spec, template: template(name, { restartPolicy: 'Never', ...pod }) } });
export const service = (name: string, spec: any = {}) =>
  object('v1', 'Service', name, { spec: { selector: { app: name }, ports: [{ port: 443 }], ...spec } });
export const configMap = (name: string, data: any = { a: 'b' }) => object('v1', 'ConfigMap', name, { data });
export const secret = (name: string) => object('v1', 'Secret', name);
export const namespace = (name: string) => clusterObject('v1', 'Namespace', name);
export const claim = (name: string, spec: any = {}) =>
  object('v1', 'PersistentVolumeClaim', name, {
    spec: { accessModes: ['ReadWriteMany'], resources: { requests: { storage: '1Gi' } }, ...spec },
  });
export const mountsClaim = (claimName: string) => ({
  volumes: [{ name: 'data', persistentVolumeClaim: { claimName } }],
});
export const mountsSecret = (secretName: string) => ({ volumes: [{ name: 'secret', secret: { secretName } }] });
export const readsConfig = (name: string) => ({ container: { envFrom: [{ configMapRef: { name } }] } });

export const ingress = (name: string, spec: any = {}) =>
  object('networking.k8s.io/v1', 'Ingress', name, {
    spec: { defaultBackend: { service: { name, port: { number: 443 } } }, ...spec },
  });
export const ingressClass = (name: string, controller: string) =>
  clusterObject('networking.k8s.io/v1', 'IngressClass', name, { spec: { controller } });
export const storageClass = (name: string, rest: any = {}) =>
  clusterObject('storage.k8s.io/v1', 'StorageClass', name, { provisioner: 'example.com/disk', ...rest });
export const apiService = (version: string, group: string, spec: any = {}) =>
  clusterObject('apiregistration.k8s.io/v1', 'APIService', `${version}.${group}`, {
    spec: { group, version, groupPriorityMinimum: 100, versionPriority: 100, ...spec },
  });
export const autoscaler = (name: string) =>
  object('autoscaling/v2', 'HorizontalPodAutoscaler', name, {
    spec: { maxReplicas: 3, scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name } },
  });

export const issuer = (name: string, spec: any = { selfSigned: {} }) =>
  object('cert-manager.io/v1', 'Issuer', name, { spec });
export const acmeIssuer = (
  name: string,
  solver: any = { dns01: { webhook: { groupName: 'acme.example.com', solverName: 'dns' } } },
) => issuer(name, { acme: { server: 'https://acme.example.com', privateKeySecretRef: { name }, solvers: [solver] } });
export const certificate = (name: string, issuerName: string) =>
  object('cert-manager.io/v1', 'Certificate', name, {
    spec: { secretName: name, dnsNames: [`${name}.example.com`], issuerRef: { name: issuerName } },
  });

export const OPEN_SCHEMA = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
export const widget = (name: string) => object('example.com/v1', 'Widget', name);
export const widgetCrd = (spec: any = {}) =>
  clusterObject('apiextensions.k8s.io/v1', 'CustomResourceDefinition', 'widgets.example.com', {
    spec: {
      group: 'example.com',
      scope: 'Namespaced',
      names: { kind: 'Widget', plural: 'widgets' },
      versions: [{ name: 'v1', served: true, storage: true, schema: OPEN_SCHEMA }],
      ...spec,
    },
  });

export const application = (name: string, spec: any = {}) =>
  object('argoproj.io/v1alpha1', 'Application', name, {
    spec: {
      project: 'default',
      source: { repoURL: 'https://git.example.com/apps.git', path: name },
      destination: { name: 'in-cluster' },
      ...spec,
    },
  });

/** A ServiceAccount, a ClusterRole with one rule, and the binding between them. */
export function account(name: string, group: string, resources: string[], verbs: string[], more: any[] = []): any[] {
  const rbac = 'rbac.authorization.k8s.io';
  return [
    object('v1', 'ServiceAccount', name),
    clusterObject(`${rbac}/v1`, 'ClusterRole', name, { rules: [{ apiGroups: [group], resources, verbs }, ...more] }),
    clusterObject(`${rbac}/v1`, 'ClusterRoleBinding', name, {
      roleRef: { apiGroup: rbac, kind: 'ClusterRole', name },
      subjects: [{ kind: 'ServiceAccount', name, namespace: 'ns' }],
    }),
  ];
}

export function webhookConfiguration(name: string, group: string, resources: string[], entry: any = {}): any {
  return clusterObject('admissionregistration.k8s.io/v1', 'ValidatingWebhookConfiguration', name, {
    webhooks: [
      {
        name: `${name}.example.com`,
        sideEffects: 'None',
        admissionReviewVersions: ['v1'],
        clientConfig: { service: { name, namespace: 'ns' } },
        rules: [{ apiGroups: [group], apiVersions: ['*'], operations: ['CREATE'], resources }],
        ...entry,
      },
    ],
  });
}

/** A fail-closed webhook with its Service and Deployment. */
export const webhook = (name: string, group: string, resources: string[], entry: any = {}, pod: any = {}) => [
  webhookConfiguration(name, group, resources, entry),
  service(name),
  deployment(name, pod),
];

export function add(scope: Construct, body: any): ApiObject {
  return new ApiObject(scope, `${body.kind}-${body.metadata.name}`.replace(/\//g, '-'), body);
}

export function chartOf(bodies: any[], props?: WaveChartProps, app: App = new App()): WaveChart {
  const chart = new WaveChart(app, 'test', props);
  bodies.flat().forEach((body) => add(chart, body));
  return chart;
}

/** The plan of a chart, or of these objects, by `Kind/name`. */
export function planned(subject: WaveChart | any[]) {
  const chart = Array.isArray(subject) ? chartOf(subject) : subject;
  const { objects, warnings } = chart.plan();
  const labels = objects.map(({ kind, name }) => `${kind}/${name}`);
  const find = (label: string) => {
    if (!labels.includes(label)) throw new Error(`no ${label} among ${labels.join(', ')}`);
    return objects[labels.indexOf(label)];
  };
  return {
    labels,
    warnings: warnings.map(({ id }) => id),
    wave: (label: string) => find(label).wave,
    reason: (label: string) => find(label).reason,
    manifest: (label: string) => Testing.synth(chart)[labels.indexOf(label)],
    /** Whether each is at least a wave after the one before. */
    inSequence: (...chain: string[]) =>
      chain.slice(1).every((label, position) => find(label).wave > find(chain[position]).wave),
  };
}
