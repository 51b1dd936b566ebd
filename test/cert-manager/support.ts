import { Testing } from 'cdk8s';
import { CertManagerStack, CertManagerStackProps, CloudIdentity, PodVolume, WaveChart } from 'cdk8s-waves';
import { failureOf, only } from '../support/charts';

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

const POD_OPTIONS = {
  podLabels: { team: 'platform' },
  podAnnotations: { 'example.com/owner': 'ops' },
  env: { HTTPS_PROXY: 'http://proxy.example.com' },
  secretEnv: { API_TOKEN: { name: 'api', key: 'token' } },
  volumes: { '/etc/ssl/corporate': PodVolume.fromConfigMap('roots') },
};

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
    extraArgs: ['--v=4'],
    dns01Nameservers: ['192.0.2.53:53'],
    identity: CloudIdentity.azure('00000000-0000-0000-0000-000000000000'),
    serviceAccountAnnotations: { 'eks.amazonaws.com/role-arn': 'arn:aws:iam::1:role/dns' },
    ...POD_OPTIONS,
  },
  webhook: { replicas: 3, port: 10260, hostNetwork: true, ...POD_OPTIONS },
  cainjector: { placement: { nodeSelector: { pool: 'large' } }, ...POD_OPTIONS },
  gatewayApi: true,
  metrics: { serviceMonitor: { labels: { release: 'prometheus' } } },
  networkPolicy: { metricsNamespaces: ['monitoring'] },
  apiCheck: { resources: { limits: { cpu: '100m' } } },
};

function selects({ matchLabels, matchExpressions = [] }: any, labels: Record<string, string>): boolean {
  return (
    Object.entries(matchLabels).every(([key, value]) => labels[key] === value) &&
    matchExpressions.every(({ key, values }: any) => values.includes(labels[key]))
  );
}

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
  expect(controller.args).toEqual(
    expect.arrayContaining(['--v=4', '--dns01-recursive-nameservers=192.0.2.53:53', '--enable-gateway-api=true']),
  );
  expect(controller.resources).toEqual({ requests: { memory: '128Mi' } });
  expect(pods.startupapicheck.containers[0].resources).toEqual({ limits: { cpu: '100m' } });
  expect(of('ServiceAccount', 'controller')[0].metadata.annotations).toMatchObject(
    EVERY_SETTING.controller!.serviceAccountAnnotations!,
  );
  expect(of('Deployment', 'controller')[0].spec.template.metadata.labels).toMatchObject({
    'azure.workload.identity/use': 'true',
  });

  expect(of('Deployment', 'controller')[0].spec.template.metadata.annotations).toHaveProperty([
    'cdk8s-waves/identity-checksum',
  ]);
  for (const component of ['controller', 'webhook', 'cainjector']) {
    const { metadata, spec } = of('Deployment', component)[0].spec.template;
    const { env, volumeMounts } = spec.containers[0];
    const { name } = spec.volumes.find(({ configMap }: any) => configMap?.name === 'roots');
    expect(metadata).toMatchObject({ labels: POD_OPTIONS.podLabels, annotations: POD_OPTIONS.podAnnotations });
    expect(env.map((variable: any) => variable.name)).toEqual(['POD_NAMESPACE', 'API_TOKEN', 'HTTPS_PROXY']);
    expect(volumeMounts).toContainEqual({ name, mountPath: '/etc/ssl/corporate', readOnly: true });

    // The monitor and the policies must select what this install really has, by the ports that it really names.
    const ports = spec.containers[0].ports.map((port: any) => port.name);
    const monitor = only(manifests, 'ServiceMonitor').spec;
    expect(selects(monitor.selector, of('Service', component)[0].metadata.labels)).toBe(true);
    expect(ports).toContain(monitor.endpoints[0].targetPort);
    const policies = manifests.filter(
      (m) => m.kind === 'NetworkPolicy' && selects(m.spec.podSelector, metadata.labels),
    );
    const opened = only(policies, 'NetworkPolicy').spec.ingress.map((rule: any) => rule.ports[0].port);
    expect(opened).toEqual(component === 'webhook' ? ['https', 'http-metrics'] : ['http-metrics']);
    expect(ports).toEqual(expect.arrayContaining(opened));
  }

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
