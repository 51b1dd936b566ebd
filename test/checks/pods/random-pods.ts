// Pods for Pod Security, quotas and LimitRanges to judge: a sound one, with a few fields set at random.
import fc from 'fast-check';

export interface Trial {
  /** The Namespace, and what else is in it. */
  readonly setting: any[];
  readonly pod: any;
}

const LABEL = 'pod-security.kubernetes.io/enforce';
const SYSCTLS = [
  'kernel.shm_rmid_forced',
  'kernel.msgmax',
  'net.core.somaxconn',
  'net/ipv4/tcp_syncookies',
  ...`ip_local_port_range tcp_syncookies ping_group_range ip_unprivileged_port_start ip_local_reserved_ports ip_forward
  tcp_keepalive_time tcp_keepalive_intvl tcp_keepalive_probes tcp_fin_timeout tcp_rmem tcp_wmem tcp_mem
  tcp_slow_start_after_idle tcp_notsent_lowat`
    .split(/\s+/)
    .map((name) => `net.ipv4.${name}`),
];
const CAPABILITIES =
  `AUDIT_WRITE CHOWN DAC_OVERRIDE FOWNER FSETID KILL MKNOD NET_BIND_SERVICE SETFCAP SETGID SETPCAP SETUID
  SYS_CHROOT NET_RAW NET_ADMIN SYS_PTRACE IPC_LOCK ALL CAP_CHOWN net_bind_service`.split(/\s+/);
const VOLUMES = {
  hostPath: { path: '/var' },
  nfs: { server: 'nas', path: '/' },
  iscsi: { targetPortal: 'nas', iqn: 'iqn.2001-04.com.example:disk', lun: 0 },
  gitRepo: { repository: 'git' },
  cephfs: { monitors: ['nas'] },
  rbd: { monitors: ['nas'], image: 'disk' },
  fc: { wwids: ['1'] },
  flexVolume: { driver: 'a/b' },
  awsElasticBlockStore: { volumeID: 'a' },
  gcePersistentDisk: { pdName: 'a' },
  azureFile: { secretName: 'a', shareName: 'a' },
  emptyDir: {},
  configMap: { name: 'a' },
  secret: { secretName: 'a' },
  csi: { driver: 'example.com' },
  downwardAPI: {},
  projected: { sources: [] },
  persistentVolumeClaim: { claimName: 'a' },
};
const FLAG = [true, false, undefined];
const PROFILES = [
  undefined,
  { type: 'RuntimeDefault' },
  { type: 'Unconfined' },
  { type: 'Localhost', localhostProfile: 'mine' },
];
const HANDLERS = ['httpGet', 'tcpSocket'].flatMap((how) => [
  { [how]: { port: 80 } },
  { [how]: { port: 80, host: 'a' } },
]);
const WINDOWS = { os: { name: 'windows' }, containers: [{ name: 'main', image: 'app' }] };

type Choices = [path: string[], values: unknown[]][];
const under = (prefix: string, fields: Record<string, unknown[]>): Choices =>
  Object.entries(fields).map(([path, values]) => [`${prefix}.${path}`.split('.'), values]);

const CONTEXT = {
  runAsNonRoot: FLAG,
  runAsUser: [0, 1000, undefined],
  runAsGroup: [0],
  seccompProfile: PROFILES,
  appArmorProfile: PROFILES,
  'seLinuxOptions.type': ['', 'spc_t', 'container_t', 'container_init_t', 'container_kvm_t', 'container_engine_t'],
  seLinuxOptions: [{ user: 'a' }, { role: 'a' }, { level: 's0' }, { user: '' }],
  'windowsOptions.hostProcess': FLAG,
};
const annotation = (key: string, values: string[]): Choices[number] => [['metadata', 'annotations', key], values];
const SECURITY: Choices = [
  ...under('spec', {
    hostNetwork: FLAG,
    hostPID: FLAG,
    hostIPC: FLAG,
    hostUsers: FLAG,
    securityContext: [undefined],
    volumes: Object.entries(VOLUMES).map(([source, value]) => [{ name: 'data', [source]: value }]),
    'securityContext.sysctls': SYSCTLS.map((name) => [{ name, value: '1' }]),
  }),
  ...under('spec.securityContext', CONTEXT),
  ...['containers.0', 'containers.1', 'initContainers.0'].flatMap((container) => [
    ...under(`spec.${container}`, {
      securityContext: [undefined],
      ports: [[{ containerPort: 80 }], [{ containerPort: 80, hostPort: 0 }], [{ containerPort: 80, hostPort: 80 }]],
    }),
    ...under(`spec.${container}.securityContext`, {
      ...CONTEXT,
      privileged: FLAG,
      allowPrivilegeEscalation: FLAG,
      procMount: ['Default', 'Unmasked'],
      'capabilities.add': CAPABILITIES.map((name) => [name]),
      'capabilities.drop': [undefined, [], ['all'], ['NET_RAW'], ['NET_RAW', 'ALL']],
    }),
  ]),
  ...under('spec.containers.1', {
    livenessProbe: HANDLERS,
    startupProbe: HANDLERS,
    'lifecycle.preStop': HANDLERS,
  }),
  annotation('container.apparmor.security.beta.kubernetes.io/main', ['unconfined', 'runtime/default', 'localhost/a']),
  annotation('seccomp.security.alpha.kubernetes.io/pod', ['unconfined', 'runtime/default', 'docker/default']),
];

const SIZES = {
  cpu: [undefined, '0', '50m', '0.1', '200m', 0.5, 2],
  memory: [undefined, '64Mi', '128Mi', '0.5Gi', '1G'],
};
const AMOUNTS: Choices = [
  ...['containers.0', 'containers.1', 'initContainers.0'].flatMap((container) => [
    ...under(`spec.${container}`, {
      resources: [undefined],
      'resources.limits': [undefined],
      'resources.requests': [undefined],
    }),
    ...under(`spec.${container}.resources.requests`, SIZES),
    ...under(`spec.${container}.resources.limits`, { ...SIZES, 'ephemeral-storage': ['1Gi', '3Gi'] }),
  ]),
  ...under('spec', {
    activeDeadlineSeconds: [60],
    'initContainers.0.restartPolicy': ['Always'],
    priorityClassName: ['system-node-critical'],
  }),
];

function soundPod(namespace: string): any {
  const container = (name: string) => ({
    name,
    image: 'app',
    securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } },
    resources: { requests: { cpu: '100m', memory: '128Mi' }, limits: { cpu: '200m', memory: '256Mi' } },
  });
  const spec = {
    restartPolicy: 'Never',
    securityContext: { runAsNonRoot: true, seccompProfile: { type: 'RuntimeDefault' } },
    initContainers: [container('init')],
    containers: [container('main'), container('side')],
  };
  return { apiVersion: 'v1', kind: 'Pod', metadata: { namespace }, spec };
}

function trials(settings: any[][], choices: Choices, seed: number, numRuns: number, windows = 0): Trial[] {
  // Fields with many values are drawn more often, so that each value has its turn.
  const edit = fc.oneof(
    ...choices.map(([path, values]) => ({
      weight: Math.ceil(values.length / 4),
      arbitrary: fc.tuple(fc.constant(path), fc.constantFrom(...values)),
    })),
  );
  const drawn = fc.tuple(fc.constantFrom(...settings), fc.array(edit, { minLength: 1, maxLength: 4 }), fc.nat(99));
  return fc.sample(drawn, { seed, numRuns, unbiased: true }).map(([setting, edits, die], number) => {
    const pod = soundPod(setting[0].metadata.name);
    pod.metadata.name = `pod-${number}`;
    if (die < windows) pod.spec = structuredClone({ ...WINDOWS, securityContext: { runAsNonRoot: true } });
    for (const [path, value] of edits) {
      if (die < windows && /initContainers|,1,/.test(path.join())) continue;
      const holder = path.slice(0, -1).reduce((inner, key) => (inner[key] ??= {}), pod);
      holder[path.at(-1)!] = value === undefined ? value : JSON.parse(JSON.stringify(value));
    }
    return { setting, pod: JSON.parse(JSON.stringify(pod)) };
  });
}

const namespace = (name: string, labels = {}) => ({ apiVersion: 'v1', kind: 'Namespace', metadata: { name, labels } });

export const SECURITY_SETTINGS = ['baseline', 'restricted'].flatMap((level) =>
  [
    undefined,
    'latest',
    ...[0, 8, 18, 19, 22, 23, 24, 25, 27, 29, 31, 32, 33, 34, 40].map((minor) => `v1.${minor}`),
  ].map((version, number) => [namespace(`${level}-${number}`, { [LABEL]: level, [`${LABEL}-version`]: version })]),
);

const quota = (hard: object, more = {}) => ({ kind: 'ResourceQuota', spec: { hard, ...more } });
const range = (type: string, bounds: object) => ({ kind: 'LimitRange', spec: { limits: [{ type, ...bounds }] } });
const ofClass = (operator: string) => ({
  scopeSelector: { matchExpressions: [{ scopeName: 'PriorityClass', operator, values: ['system-node-critical'] }] },
});

export const AMOUNT_SETTINGS = [
  [quota({ cpu: '300m' })],
  [quota({ 'requests.memory': '300Mi', 'limits.cpu': '1' })],
  [quota({ 'limits.memory': '512Mi', 'requests.ephemeral-storage': '2Gi' })],
  [quota({ 'limits.memory': '1Gi', cpu: '1' }), range('Container', { default: { memory: '100Mi' } })],
  [quota({ 'limits.cpu': '1', memory: '1Gi' }), range('Container', { max: { cpu: '600m' }, min: { memory: '100Mi' } })],
  [quota({ 'requests.cpu': '250m' }), range('Container', { defaultRequest: { cpu: '200m' } })],
  [quota({ pods: '0' }, { scopes: ['Terminating'] }), quota({ 'limits.cpu': '1' }, { scopes: ['NotTerminating'] })],
  [quota({ pods: '0' }, { scopes: ['BestEffort'] }), quota({ memory: '1Gi' }, { scopes: ['NotBestEffort'] })],
  [quota({ 'limits.cpu': '300m' }, ofClass('In'))],
  [range('Container', { min: { cpu: '100m' }, max: { memory: '256Mi' } })],
  [range('Container', { maxLimitRequestRatio: { cpu: '2', memory: '3' } })],
  [range('Pod', { min: { cpu: '200m' }, max: { memory: '512Mi' } })],
  [range('Pod', { maxLimitRequestRatio: { cpu: '2500m' } }), range('Container', { default: { cpu: '150m' } })],
].map((rules, number) => [
  namespace(`amounts-${number}`),
  ...rules.map((rule, i) => ({
    apiVersion: 'v1',
    ...rule,
    metadata: { name: `rule-${i}`, namespace: `amounts-${number}` },
  })),
]);

export const securityTrials = (seed: number, count: number) => trials(SECURITY_SETTINGS, SECURITY, seed, count, 10);
export const amountTrials = (seed: number, count: number) => trials(AMOUNT_SETTINGS, AMOUNTS, seed, count);
