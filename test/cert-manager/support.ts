import { Testing } from 'cdk8s';
import { CertManagerStack, CertManagerStackProps, WaveChart } from 'cdk8s-waves';
import { failureOf } from '../support/charts';

export type Build = (certManager: CertManagerStack, chart: WaveChart) => unknown;

export function synthStack(props: CertManagerStackProps = {}, build?: Build): any[] {
  const chart = new WaveChart(Testing.app(), 'platform');
  const certManager = new CertManagerStack(chart, 'cert-manager', props);
  build?.(certManager, chart);
  return Testing.synth(chart);
}

export function refusal(props: CertManagerStackProps, build?: Build): string {
  return failureOf(() => synthStack(props, build));
}

/** Each workload's pod spec, by upstream's component label. */
export function podSpecs(manifests: any[]): Record<string, any> {
  const workloads = manifests.filter(({ kind }) => kind === 'Deployment' || kind === 'Job');
  return Object.fromEntries(
    workloads.map(({ metadata, spec }) => [metadata.labels['app.kubernetes.io/component'], spec.template.spec]),
  );
}

export const COMPONENTS = ['cainjector', 'controller', 'startupapicheck', 'webhook'];

/** Every prop that all installs honour. */
export const EVERY_SETTING: CertManagerStackProps = {
  imageRegistry: 'mirror.example.com/quay',
  imagePullSecrets: ['mirror'],
  placement: {
    nodeSelector: { pool: 'platform' },
    tolerations: [{ key: 'pool', value: 'platform' }],
    affinity: {
      podAntiAffinity: {
        preferredDuringSchedulingIgnoredDuringExecution: [{ weight: 1, podAffinityTerm: { topologyKey: 'zone' } }],
      },
    },
    priorityClassName: 'system-cluster-critical',
  },
  controller: {
    replicas: 2,
    resources: { requests: { memory: '128Mi' } },
    extraArgs: ['--dns01-recursive-nameservers-only'],
    serviceAccountAnnotations: { 'eks.amazonaws.com/role-arn': 'arn:aws:iam::1:role/dns' },
    podLabels: { 'azure.workload.identity/use': 'true' },
  },
  webhook: { replicas: 3, port: 10260, hostNetwork: true },
  cainjector: { placement: { nodeSelector: { pool: 'large' } } },
  apiCheck: { resources: { limits: { cpu: '100m' } } },
};

/** What `EVERY_SETTING` must come to, whoever rendered the objects. */
export function expectEverySetting(manifests: any[]): void {
  const pods = podSpecs(manifests);
  const of = (kind: string, component: string) =>
    manifests.filter((m) => m.kind === kind && m.metadata.labels?.['app.kubernetes.io/component'] === component);
  expect(Object.keys(pods).sort()).toEqual(COMPONENTS);
  for (const [component, pod] of Object.entries(pods)) {
    expect(pod.nodeSelector).toEqual({
      'kubernetes.io/os': 'linux',
      pool: component === 'cainjector' ? 'large' : 'platform',
    });
    expect(pod.tolerations).toEqual([{ key: 'pool', operator: 'Equal', value: 'platform' }]);
    expect(pod.affinity).toEqual(EVERY_SETTING.placement!.affinity);
    expect(pod.priorityClassName).toBe('system-cluster-critical');
    // Upstream's chart gives them to the account.
    expect(pod.imagePullSecrets ?? of('ServiceAccount', component)[0].imagePullSecrets).toEqual([{ name: 'mirror' }]);
    expect(pod.containers[0].image).toBe(`mirror.example.com/quay/jetstack/cert-manager-${component}:v1.21.1`);
  }

  const [controller, webhook] = [pods.controller.containers[0], pods.webhook.containers[0]];
  expect(controller.args).toContain(
    '--acme-http01-solver-image=mirror.example.com/quay/jetstack/cert-manager-acmesolver:v1.21.1',
  );
  expect(controller.args).toContain('--dns01-recursive-nameservers-only');
  expect(controller.resources).toEqual({ requests: { memory: '128Mi' } });
  expect(pods.startupapicheck.containers[0].resources).toEqual({ limits: { cpu: '100m' } });
  expect(of('ServiceAccount', 'controller')[0].metadata.annotations).toMatchObject(
    EVERY_SETTING.controller!.serviceAccountAnnotations!,
  );
  expect(of('Deployment', 'controller')[0].spec.template.metadata.labels).toMatchObject({
    'azure.workload.identity/use': 'true',
  });

  expect(webhook.args.filter((arg: string) => arg.startsWith('--secure-port'))).toEqual(['--secure-port=10260']);
  expect(webhook.ports).toContainEqual(expect.objectContaining({ name: 'https', containerPort: 10260 }));
  expect(pods.webhook).toMatchObject({ hostNetwork: true, dnsPolicy: 'ClusterFirstWithHostNet' });
  expect(of('Deployment', 'webhook')[0].spec.strategy.rollingUpdate).toEqual({ maxSurge: 0, maxUnavailable: 1 });

  expect(
    ['controller', 'webhook', 'cainjector'].map((component) => of('Deployment', component)[0].spec.replicas),
  ).toEqual([2, 3, 1]);
  const budgets = manifests.filter(({ kind }) => kind === 'PodDisruptionBudget').map(({ spec }) => spec);
  expect(budgets).toHaveLength(2);
  for (const component of ['controller', 'webhook']) {
    expect(budgets).toContainEqual({ maxUnavailable: 1, selector: of('Deployment', component)[0].spec.selector });
  }
}
