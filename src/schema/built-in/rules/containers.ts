import { Untyped } from '../../../manifest/json';
import { DATA_KEY, QUALIFIED_NAME } from '../../../manifest/syntax';
import { show } from '../../field-report';
import { parseQuantity } from '../../quantity';
import {
  alike,
  all,
  among,
  during,
  each,
  forbid,
  must,
  need,
  onlyAndAlways,
  Place,
  range,
  Rule,
  RulesByType,
  unique,
} from './rule';
import {
  AMOUNT,
  DNS_LABEL,
  DNS_SUBDOMAIN,
  NOT_NEGATIVE,
  OPTIONAL_PORT,
  PORT,
  PORT_NAME,
  PORT_OR_NAME,
  POSITIVE,
  RELATIVE_PATH,
} from './values';

export const USER_ID = range(0, 2 ** 31 - 1);
export const KEY = must(DATA_KEY.expected, (key) => DATA_KEY.accepts(key) && key !== '.' && !key.startsWith('..'));

const VARIABLE = all(
  during(
    0,
    31,
    must('letters, digits, "_", "-" and ".", with no digit first', (name) => /^[-._a-z][-.\w]*$/i.test(name)),
  ),
  during(
    32,
    Infinity,
    must('printable ASCII without "="', (name) => /^[ -<>-~]+$/.test(name)),
  ),
);

/** @param plain the fields that can be read, besides one label or annotation */
export function podField(plain: string): Rule {
  const ofPlain = among(plain);
  return (path, at) => {
    const [, map, key] = /^metadata\.(labels|annotations)\['(.*)'\]$/.exec(path) ?? [];
    if (!map) return path === 'spec.host' || ofPlain(path, at);
    if (!QUALIFIED_NAME.accepts(map === 'labels' ? key : key.toLowerCase()))
      at.refuseValue('', path, `give it a key of ${QUALIFIED_NAME.expected}`);
  };
}

const IN_VARIABLE =
  'metadata.name metadata.namespace metadata.uid spec.nodeName spec.serviceAccountName status.hostIP status.hostIPs status.podIP status.podIPs';

export function isNativeResource(name: string): boolean {
  return name === 'cpu' || name === 'memory' || name === 'ephemeral-storage' || name.startsWith('hugepages-');
}

function isExtendedResource(name: string): boolean {
  return name.includes('/') && !name.includes('kubernetes.io/');
}

const COUNTS = ['pods', 'services', 'secrets', 'configmaps'];

/** @param isKnown the names that need no domain */
export function amounts(isKnown: (name: string) => boolean, examples: string): Rule {
  return (map, at) => {
    for (const name in map) {
      const amount = parseQuantity(map[name]) ?? 0;
      if (name.includes('/') ? !QUALIFIED_NAME.accepts(name) : !isKnown(name))
        at.refuse([name], 'is no resource', `use ${examples}, or a name with a domain`, name);
      else if (amount < 0) at.apply([name], map[name], AMOUNT);
      else if (amount % 1 !== 0 && (isExtendedResource(name) || COUNTS.includes(name)))
        at.refuseValue([name], map[name], 'use a whole number');
    }
  };
}

export const CONTAINER_AMOUNTS = amounts(isNativeResource, 'cpu, memory, ephemeral-storage, hugepages-SIZE');

const WITHIN_LIMITS: Rule = ({ requests, limits }, at) => {
  for (const name in requests) {
    const request = parseQuantity(requests[name]);
    const limit = parseQuantity(limits?.[name]);
    const isExact = name.startsWith('hugepages-') || isExtendedResource(name);
    if (request === undefined || request === limit || limit! < 0) continue;
    if (request > limit! || (isExact && limit !== undefined)) {
      const problem = `is ${show(requests[name])}, ${request > limit! ? 'above' : 'below'} its limit of ${show(limits[name])}`;
      at.refuse(['requests', name], problem, isExact ? 'make them equal' : 'lower it, or raise the limit');
    } else if (isExact && limits?.[name] !== null)
      need(at, ['limits', name], limit, 'that resource is never overcommitted');
  }
};

function inspectFinalProbe(at: Place, name: string, { successThreshold }: Untyped): void {
  if (successThreshold > 1) at.refuseValue([name, 'successThreshold'], successThreshold, 'use 1, or leave it out');
}

const CONTAINER: Rule = (
  { livenessProbe, startupProbe, readinessProbe, volumeDevices, volumeMounts, securityContext },
  at,
) => {
  if (livenessProbe) inspectFinalProbe(at, 'livenessProbe', livenessProbe);
  if (startupProbe) inspectFinalProbe(at, 'startupProbe', startupProbe);
  if (readinessProbe?.terminationGracePeriodSeconds) {
    const because = 'a readiness probe stops nothing';
    forbid(at, 'readinessProbe.terminationGracePeriodSeconds', readinessProbe.terminationGracePeriodSeconds, because);
  }
  volumeMounts?.forEach(({ name, mountPath, mountPropagation }: Untyped, i: number) => {
    if (mountPropagation === 'Bidirectional' && !securityContext?.privileged)
      at.refuseValue(['volumeMounts', i, 'mountPropagation'], mountPropagation, 'that needs a privileged container');
    if (volumeDevices?.some((device: Untyped) => device.name === name || device.devicePath === mountPath))
      at.refuse(['volumeMounts', i], 'has the name or the path of one of the volumeDevices', 'keep one of them');
  });
};

const RESIZE_POLICY: Rule = ({ resourceName, restartPolicy }, at) => {
  at.apply('resourceName', resourceName ?? '', among('cpu memory'));
  at.apply('restartPolicy', restartPolicy ?? '', among('NotRequired RestartContainer'));
};

const PROFILE = {
  required: 'type',
  check: ((profile, at) =>
    profile.type === 'Localhost'
      ? profile.localhostProfile === '' ||
        need(at, 'localhostProfile', profile.localhostProfile, 'the type is Localhost')
      : onlyAndAlways(at, profile, 'localhostProfile', false, `the type is ${profile.type}`)) as Rule,
};

export const CONTAINER_RULES: RulesByType = {
  'core.Container': () => ({
    required: 'name image',
    fields: {
      name: DNS_LABEL,
      ports: unique('name'),
      volumeMounts: unique('mountPath'),
      volumeDevices: all(unique('name'), unique('devicePath')),
      resizePolicy: during(33, Infinity, all(unique('resourceName'), each(RESIZE_POLICY))),
    },
    ids: { 'invalid-name': 'name', 'invalid-port': 'ports' },
    check: CONTAINER,
  }),
  'core.ContainerPort': () => ({
    required: 'containerPort',
    fields: { containerPort: PORT, hostPort: OPTIONAL_PORT, name: PORT_NAME },
  }),
  'core.EnvVar': () => ({ required: 'name', atMostOneOf: 'value valueFrom', fields: { name: VARIABLE } }),
  'core.EnvVarSource': () => ({
    oneOf: 'secretKeyRef configMapKeyRef fieldRef resourceFieldRef fileKeyRef',
    grows: true,
    fields: { fieldRef: ({ fieldPath }, at) => at.apply('fieldPath', fieldPath || undefined, podField(IN_VARIABLE)) },
  }),
  'core.ObjectFieldSelector': () => ({ required: 'fieldPath', fields: { apiVersion: among('v1') } }),
  'core.ResourceFieldSelector': () => ({
    required: 'resource',
    fields: {
      resource: must('limits.cpu, requests.memory or the like', (name) =>
        isNativeResource(/^(?:limits|requests)\.(.*)/.exec(name)?.[1] ?? ''),
      ),
    },
    check: ({ resource, divisor }, at) => {
      const amount = parseQuantity(divisor) || 1;
      const isUnit = (base: number): boolean => [0, 1, 2, 3, 4, 5, 6].some((power) => base ** power === amount);
      if (resource.endsWith('.cpu') ? amount !== 1 && amount !== 0.001 : !isUnit(1000) && !isUnit(1024))
        at.refuseValue('divisor', divisor, 'use one unit, such as 1m for cpu or 1Mi for memory');
    },
  }),
  'core.ConfigMapKeySelector': () => ({ required: 'name key', fields: { name: DNS_SUBDOMAIN, key: KEY } }),
  'core.SecretKeySelector': () => ({ required: 'name key', fields: { name: DNS_SUBDOMAIN, key: KEY } }),
  'core.EnvFromSource': () => ({ oneOf: 'configMapRef secretRef', grows: true, fields: { prefix: VARIABLE } }),
  'core.ConfigMapEnvSource': () => ({ required: 'name', fields: { name: sourceName() } }),
  'core.SecretEnvSource': () => ({ required: 'name', fields: { name: sourceName() } }),
  'core.ResourceRequirements': () => ({
    fields: alike('requests limits', CONTAINER_AMOUNTS),
    ids: { 'invalid-size': 'requests limits' },
    check: WITHIN_LIMITS,
  }),
  'core.ResourceClaim': () => ({ required: 'name' }),
  'core.VolumeMount': () => ({
    required: 'name mountPath',
    atMostOneOf: 'subPath subPathExpr',
    pointers: 'mountPropagation',
    fields: { ...alike('subPath subPathExpr', RELATIVE_PATH), recursiveReadOnly: among('Disabled IfPossible Enabled') },
    ids: { 'invalid-path': 'mountPath subPath subPathExpr' },
  }),
  'core.VolumeDevice': () => ({ required: 'name devicePath' }),
  'core.Probe': () => ({
    oneOf: 'httpGet tcpSocket exec grpc',
    grows: true,
    fields: {
      ...alike('initialDelaySeconds timeoutSeconds periodSeconds successThreshold failureThreshold', NOT_NEGATIVE),
      terminationGracePeriodSeconds: POSITIVE,
    },
  }),
  'core.LifecycleHandler': () => ({ oneOf: 'exec httpGet tcpSocket sleep', grows: true }),
  'core.SleepAction': () => ({ fields: { seconds: NOT_NEGATIVE } }),
  'core.ExecAction': () => ({ required: 'command' }),
  'core.HTTPGetAction': () => ({ required: 'port', fields: { port: PORT_OR_NAME }, ids: { 'invalid-port': 'port' } }),
  'core.TCPSocketAction': () => ({ required: 'port', fields: { port: PORT_OR_NAME }, ids: { 'invalid-port': 'port' } }),
  'core.GRPCAction': () => ({ required: 'port', fields: { port: PORT }, ids: { 'invalid-port': 'port' } }),
  'core.HTTPHeader': () => ({
    required: 'name',
    fields: { name: must('letters, digits and "-"', (name) => /^[-a-z0-9]+$/i.test(name)) },
  }),
  'core.SecurityContext': () => ({
    fields: alike('runAsUser runAsGroup', USER_ID),
    check: ({ allowPrivilegeEscalation, privileged, capabilities }, at) => {
      if (allowPrivilegeEscalation !== false || !(privileged || capabilities?.add?.includes('CAP_SYS_ADMIN'))) return;
      const right = privileged ? 'is privileged' : 'adds CAP_SYS_ADMIN';
      at.refuse('allowPrivilegeEscalation', `is false, though the container ${right}`, 'remove one of the two');
    },
  }),
  'core.SeccompProfile': () => ({ ...PROFILE, fields: { localhostProfile: RELATIVE_PATH } }),
  'core.WindowsSecurityContextOptions': () => ({
    pointers: 'gmsaCredentialSpecName',
    fields: { gmsaCredentialSpecName: DNS_SUBDOMAIN },
  }),
  'core.AppArmorProfile': () => PROFILE,
};

/** The server checks it as a prefix, which may end in "-". */
function sourceName(): Rule {
  return (name, at) => DNS_SUBDOMAIN(name.replace(/(?<=.)-$/, 'a'), at);
}
