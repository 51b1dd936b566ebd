import { Keys, list, text, Untyped } from '../../../manifest/json';
import { closestWord } from '../../../manifest/spelling';
import { show } from '../../field-report';
import { CONTAINER_AMOUNTS, USER_ID } from './containers';
import { OPERANDS, TEMPLATE_METADATA } from './metadata';
import {
  alike,
  all,
  among,
  atMost,
  during,
  each,
  forbid,
  isEmpty,
  must,
  need,
  Place,
  range,
  Rule,
  RulesByType,
  unique,
} from './rule';
import { DNS_LABEL, DNS_SUBDOMAIN, IP, LABEL_VALUE, LABELS, POSITIVE, QUALIFIED_NAME } from './values';

function inspectUses(at: Place, container: Untyped, field: string, declared: ReadonlyMap<string, Untyped>): void {
  container[field]?.forEach(({ name }: Untyped, i: number) => {
    if (isEmpty(name)) return;
    if (!declared.has(name)) {
      const names = [...declared.keys()].filter(Boolean);
      const meant = closestWord(name, names);
      const fix = meant ? `did you mean ${meant}?` : "add it to the pod's volumes";
      at.refuse([field, i, 'name'], `is ${show(name)}, and the pod has no such volume`, fix, [name, names]);
    } else if (field === 'volumeDevices' && !declared.get(name).persistentVolumeClaim && !declared.get(name).ephemeral)
      at.refuseValue([field, i, 'name'], name, 'name a volume that is a claim');
  });
}

function volumesOf(pod: Untyped, { body }: Place): Map<string, Untyped> {
  const volumes = new Map(list(pod.volumes).map((volume) => [volume.name, volume]));
  if (body.kind === 'StatefulSet')
    for (const claim of list(body.spec.volumeClaimTemplates))
      volumes.set(text(claim?.metadata?.name), { persistentVolumeClaim: claim });
  return volumes;
}

function inspectInitContainer(container: Untyped, at: Place): void {
  if (container.restartPolicy === 'Always') return;
  at.apply('restartPolicy', container.restartPolicy, among(at.minor < 34 ? 'Always' : 'Always Never OnFailure'));
  for (const field of ['lifecycle', 'livenessProbe', 'readinessProbe', 'startupProbe'])
    forbid(at, field, container[field], 'this init container does not have restartPolicy: Always');
}

const isOnHost = ({ hostPort }: Untyped): unknown => hostPort;
const hasHostPort = ({ ports }: Untyped): boolean => ports?.some(isOnHost);

function inspectHostPorts(pod: Untyped, at: Place): void {
  const taken = new Set<string>();
  const isBare = at.body.kind === 'Pod';
  list(pod.containers).forEach(({ ports }, i) =>
    ports?.forEach(({ hostPort, containerPort, hostIP, protocol }: Untyped, j: number) => {
      const port = hostPort || (isBare && pod.hostNetwork && containerPort);
      if (!port) return;
      const keys = ['containers', i, 'ports', j, 'hostPort'];
      if (pod.hostNetwork && port !== containerPort)
        at.refuseValue(keys, port, 'with hostNetwork, use the containerPort');
      else if (taken.size === taken.add(`${hostIP ?? ''} ${port} ${protocol || 'TCP'}`).size)
        at.refuse(keys, `repeats the host port ${port}`, 'change or remove it');
    }),
  );
}

/** What a container must agree on with the rest of its pod. */
function inspectContainers(pod: Untyped, at: Place, field: string, names: Set<string>): void {
  pod[field].forEach((container: Untyped, i: number) => {
    const { name, volumeMounts, volumeDevices, restartPolicy, resources, lifecycle } = container;
    const isInit = field === 'initContainers';
    if (name && names.size === names.add(name).size)
      at.refuse([field, i], `repeats the name ${show(name)}`, 'rename one of the two containers', name);
    if (container.securityContext?.procMount === 'Unmasked' && pod.hostUsers !== false)
      at.refuseValue([field, i, 'securityContext', 'procMount'], 'Unmasked', 'set hostUsers: false on the pod');
    if (!isInit && !volumeMounts && !volumeDevices && !restartPolicy && !resources?.claims && !lifecycle) return;
    at.apply([field, i], container, () => {
      const volumes = volumesOf(pod, at);
      inspectUses(at, container, 'volumeMounts', volumes);
      inspectUses(at, container, 'volumeDevices', volumes);
      if (isInit) inspectInitContainer(container, at);
      else if (at.minor < 34) forbid(at, 'restartPolicy', restartPolicy, 'only an init container may have one');
      resources?.claims?.forEach((claim: Untyped, j: number) => {
        if (!list(pod.resourceClaims).some((each) => each.name === claim.name) && at.minor >= 34)
          at.refuseValue(['resources', 'claims', j, 'name'], claim.name, "name one of the pod's resourceClaims");
      });
      for (const hook in lifecycle) {
        const seconds = lifecycle[hook]?.sleep?.seconds;
        if (seconds > Math.max(1, pod.terminationGracePeriodSeconds ?? 30))
          at.refuseValue(['lifecycle', hook, 'sleep', 'seconds'], seconds, 'stay within terminationGracePeriodSeconds');
      }
    });
  });
}

/** The security settings that only the other operating system has. */
const FOREIGN = {
  linux: 'windowsOptions',
  windows:
    'seLinuxOptions seccompProfile fsGroup fsGroupChangePolicy sysctls runAsUser runAsGroup supplementalGroups ' +
    'capabilities readOnlyRootFilesystem privileged allowPrivilegeEscalation',
};

function inspectSystem(pod: Untyped, at: Place): void {
  const { name } = pod.os;
  if (name !== 'linux' && name !== 'windows') return;
  const inspect = (keys: Keys, { securityContext }: Untyped): void => {
    for (const field of FOREIGN[name as 'linux'].split(' '))
      forbid(at, [...keys, 'securityContext', field], securityContext?.[field], `the pod is for ${name}`);
  };
  inspect([], pod);
  for (const field of ['containers', 'initContainers'])
    list(pod[field]).forEach((each, i) => inspect([field, i], each));
}

const POD: Rule = (pod, at) => {
  const names = new Set<string>();
  inspectContainers(pod, at, 'containers', names);
  if (pod.initContainers) inspectContainers(pod, at, 'initContainers', names);
  if (pod.hostNetwork || pod.containers.some(hasHostPort)) inspectHostPorts(pod, at);
  if (pod.ephemeralContainers)
    forbid(at, 'ephemeralContainers', pod.ephemeralContainers, 'only a running pod can get one');
  if (pod.dnsPolicy === 'None') need(at, 'dnsConfig.nameservers', pod.dnsConfig?.nameservers, 'the dnsPolicy is None');
  if (pod.shareProcessNamespace && pod.hostPID)
    at.refuse('', 'has shareProcessNamespace and hostPID', 'keep one of them');
  if (pod.hostUsers === false && at.minor >= 33) {
    const refuse = (field: string): void => forbid(at, field, pod[field] || undefined, 'hostUsers is false');
    at.before(35, () => refuse('hostNetwork'));
    ['hostPID', 'hostIPC'].forEach(refuse);
  }
  if (pod.os) inspectSystem(pod, at);
  if (pod.resources) forbid(at, 'resources.claims', pod.resources.claims, 'only a container may have claims');
  if (pod.hostNetwork)
    pod.securityContext?.sysctls?.forEach(({ name }: Untyped, i: number) => {
      if (/^net[./]/.test(name)) forbid(at, ['securityContext', 'sysctls', i], name, 'the pod has hostNetwork');
    });
  if (pod.serviceAccount && !pod.serviceAccountName) at.apply('serviceAccount', pod.serviceAccount, DNS_SUBDOMAIN);
};

const TOLERATION: Rule = ({ key, operator, value, effect, tolerationSeconds }, at) => {
  if (operator === 'Exists') forbid(at, 'value', value, 'the operator is Exists');
  else if (!key) at.refuseValue('operator', operator, 'use Exists, or give it a key');
  else if (!operator || operator === 'Equal') at.apply('value', value, LABEL_VALUE);
  if (effect !== 'NoExecute') forbid(at, 'tolerationSeconds', tolerationSeconds, 'the effect is not NoExecute');
};

const NODE_REQUIREMENT: Rule = (requirement, at) => {
  const { operator, values } = requirement;
  if ((operator === 'Gt' || operator === 'Lt') && values?.length !== 1)
    at.refuseValue('values', values, `give one number, since the operator is ${operator}`);
  else OPERANDS(requirement, at);
};

const NODE_FIELD: Rule = ({ key, operator, values }, at) => {
  at.apply('key', key, among('metadata.name'));
  at.apply('operator', operator, among('In NotIn'));
  at.apply('values', values, all(atMost(1), each(DNS_SUBDOMAIN)));
};

const SPREAD_ONCE: Rule = (constraints: Untyped[], at) =>
  unique()(
    constraints.map(({ topologyKey, whenUnsatisfiable }) => `${topologyKey}/${whenUnsatisfiable}`),
    at,
  );

export const POD_RULES: RulesByType = {
  'core.Pod': () => ({
    required: 'spec',
    check: ({ spec }, at) => {
      for (const field of ['containers', 'initContainers'])
        list(spec[field]).forEach(({ image }, i) => {
          if (image && image !== image.trim()) at.refuseValue(['spec', field, i, 'image'], image, 'remove the spaces');
        });
    },
  }),
  'core.PodTemplate': () => ({ required: 'template' }),
  'core.PodTemplateSpec': () => ({
    required: 'spec',
    unchecked: 'metadata',
    check: ({ metadata }, at) => at.apply('metadata', metadata, TEMPLATE_METADATA),
  }),
  'core.PodSpec': () => ({
    required: 'containers',
    pointers: 'runtimeClassName preemptionPolicy',
    unchecked: 'ephemeralContainers',
    fields: {
      volumes: unique('name'),
      nodeSelector: LABELS,
      ...alike('serviceAccountName nodeName priorityClassName runtimeClassName', DNS_SUBDOMAIN),
      ...alike('hostname subdomain', DNS_LABEL),
      activeDeadlineSeconds: range(1, 2 ** 31 - 1),
      overhead: CONTAINER_AMOUNTS,
      topologySpreadConstraints: SPREAD_ONCE,
      ...alike('schedulingGates resourceClaims', unique('name')),
    },
    ids: { 'invalid-label': 'nodeSelector' },
    check: POD,
  }),
  'core.PodSecurityContext': () => ({
    pointers: 'fsGroupChangePolicy',
    fields: {
      ...alike('runAsUser runAsGroup fsGroup', USER_ID),
      supplementalGroups: each(USER_ID),
      sysctls: unique('name'),
      seLinuxChangePolicy: during(33, Infinity, among('Recursive MountOption')),
    },
  }),
  'core.Sysctl': () => ({
    required: 'name',
    fields: {
      name: must(
        'a name such as net.core.somaxconn',
        (name) =>
          name.length <= 253 &&
          name.split(/[./]/).every((part: string) => /^[a-z0-9]([-_a-z0-9]*[a-z0-9])?$/.test(part)),
      ),
    },
  }),
  'core.PodResourceClaim': () => ({
    check: during(34, Infinity, ({ name, resourceClaimName, resourceClaimTemplateName }, at) => {
      at.apply('name', name ?? '', DNS_LABEL);
      if (resourceClaimName && resourceClaimTemplateName)
        at.refuse('', 'names a claim and a template', 'keep one of them');
    }),
  }),
  'core.PodOS': () => ({ required: 'name', fields: { name: among('linux windows') } }),
  'core.PodReadinessGate': () => ({ required: 'conditionType', fields: { conditionType: QUALIFIED_NAME } }),
  'core.PodSchedulingGate': () => ({ required: 'name', fields: { name: QUALIFIED_NAME } }),
  'core.HostAlias': () => ({ required: 'ip', fields: { ip: IP, hostnames: each(DNS_SUBDOMAIN) } }),
  'core.PodDNSConfig': () => ({
    fields: {
      nameservers: all(atMost(3), each(IP)),
      searches: all(
        atMost(32),
        each(must('a DNS name', (name) => name.length <= 254 && /^(\.|[a-z0-9_][-a-z0-9_.]*)$/.test(name))),
      ),
    },
  }),
  'core.PodDNSConfigOption': () => ({ required: 'name' }),
  'core.Toleration': () => ({
    fields: {
      key: QUALIFIED_NAME,
      // Kubernetes 1.35 adds two that compare numbers.
      operator: (operator, at) =>
        /^[GL]t$/.test(operator) && at.minor >= 34 ? undefined : among('Equal Exists')(operator, at),
    },
    check: TOLERATION,
  }),
  'core.NodeSelector': () => ({
    required: 'nodeSelectorTerms',
    fields: {
      nodeSelectorTerms: during(
        33,
        Infinity,
        each(({ matchExpressions }, at) =>
          matchExpressions?.forEach(({ values }: Untyped, i: number) =>
            at.apply(['matchExpressions', i, 'values'], values, each(LABEL_VALUE)),
          ),
        ),
      ),
    },
  }),
  'core.NodeSelectorTerm': () => ({ fields: { matchFields: each(NODE_FIELD) } }),
  'core.NodeSelectorRequirement': () => ({
    required: 'key operator',
    fields: { key: QUALIFIED_NAME },
    check: NODE_REQUIREMENT,
  }),
  'core.PreferredSchedulingTerm': () => ({ required: 'weight', fields: { weight: range(1, 100) } }),
  'core.WeightedPodAffinityTerm': () => ({ required: 'weight podAffinityTerm', fields: { weight: range(1, 100) } }),
  'core.PodAffinityTerm': () => ({
    required: 'topologyKey',
    fields: { topologyKey: QUALIFIED_NAME, namespaces: each(DNS_LABEL) },
  }),
  'core.TopologySpreadConstraint': () => ({
    required: 'maxSkew topologyKey whenUnsatisfiable',
    pointers: 'nodeAffinityPolicy nodeTaintsPolicy',
    fields: { ...alike('maxSkew minDomains', POSITIVE), matchLabelKeys: each(QUALIFIED_NAME) },
    check: ({ minDomains, whenUnsatisfiable, matchLabelKeys, labelSelector }, at) => {
      if (whenUnsatisfiable !== 'DoNotSchedule') forbid(at, 'minDomains', minDomains, 'it may schedule anyway');
      if (!labelSelector) forbid(at, 'matchLabelKeys', matchLabelKeys, 'there is no labelSelector');
    },
  }),
};
