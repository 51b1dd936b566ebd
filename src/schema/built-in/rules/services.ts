import { list, Untyped } from '../../../manifest/json';
import * as syntax from '../../../manifest/syntax';
import { familyOf, prefixOf } from '../../addresses';
import { show } from '../../field-report';
import { all, among, atMost, each, forbid, isEmpty, must, need, Place, range, Rule, RulesByType, unique } from './rule';
import {
  DNS_LABEL,
  DNS_SUBDOMAIN,
  LABELS,
  OPTIONAL_PORT,
  PORT,
  PORT_OR_NAME,
  QUALIFIED_NAME,
  ROUTABLE_IP,
} from './values';

const CLUSTER_IP = must('an IP address, or None', (value) => value === 'None' || familyOf(value) > 0);
const EXTERNAL_NAME = must('a lower-case DNS name with no scheme or port', (name) =>
  syntax.DNS_SUBDOMAIN.accepts(name.replace(/\.$/, '')),
);

const NAMED_IF_SEVERAL: Rule = (ports: Untyped[], at) => {
  if (ports.length > 1)
    ports.forEach(({ name }, i) => name || at.refuse([i], 'has no name', 'name each port where there are several'));
};

function distinct(field: string): Rule {
  return (ports: Untyped[], at) => {
    if (ports.length < 2) return;
    const seen = new Set<string>();
    ports.forEach((port, i) => {
      const key = `${port[field]}/${port.protocol || 'TCP'}`;
      if (port[field] && seen.size === seen.add(key).size)
        at.refuse([i], `repeats ${field} ${show(key)}`, 'change or remove it');
    });
  };
}

function inspectLoadBalancerFields(spec: Untyped, at: Place, because: string): void {
  for (const field of ['loadBalancerSourceRanges', 'loadBalancerClass', 'allocateLoadBalancerNodePorts'])
    if (spec[field] !== undefined) forbid(at, field, spec[field], because);
}

const SERVICE: Rule = (spec, at) => {
  const type = spec.type || 'ClusterIP';
  const because = `the type is ${type}`;
  const address = spec.clusterIP || spec.clusterIPs?.[0];
  const isOnNodes = type === 'NodePort' || type === 'LoadBalancer';
  if (type === 'ExternalName') {
    need(at, 'externalName', spec.externalName, because);
    at.apply('externalName', spec.externalName || undefined, EXTERNAL_NAME);
    for (const field of ['clusterIP', 'ipFamilies', 'ipFamilyPolicy']) forbid(at, field, spec[field], because);
  } else if (address === 'None') {
    if (isOnNodes) at.refuseValue('clusterIP', address, `remove it, since ${because}`);
  } else if (isEmpty(spec.ports)) at.refuseValue('ports', spec.ports, 'add one, or set clusterIP: None');
  if (spec.clusterIPs?.length && spec.clusterIPs[0] !== spec.clusterIP)
    at.refuseValue('clusterIP', spec.clusterIP, 'set it to the first of clusterIPs');
  if (type === 'ClusterIP')
    spec.ports?.forEach(
      ({ nodePort }: Untyped, i: number) => nodePort && forbid(at, ['ports', i, 'nodePort'], nodePort, because),
    );
  if (type !== 'LoadBalancer') inspectLoadBalancerFields(spec, at, because);
  if (spec.externalTrafficPolicy && !isOnNodes && (type !== 'ClusterIP' || isEmpty(spec.externalIPs)))
    forbid(at, 'externalTrafficPolicy', spec.externalTrafficPolicy, because);
  if (spec.healthCheckNodePort && (type !== 'LoadBalancer' || spec.externalTrafficPolicy !== 'Local'))
    forbid(
      at,
      'healthCheckNodePort',
      spec.healthCheckNodePort,
      'it is no LoadBalancer with externalTrafficPolicy: Local',
    );
  if (spec.sessionAffinity === 'ClientIP')
    at.apply(
      'sessionAffinityConfig.clientIP.timeoutSeconds',
      spec.sessionAffinityConfig?.clientIP?.timeoutSeconds,
      range(1, 86400),
    );
  if (spec.ipFamilyPolicy === 'SingleStack' && spec.ipFamilies?.length > 1)
    at.refuseValue('ipFamilyPolicy', spec.ipFamilyPolicy, 'use PreferDualStack, since it has two ipFamilies');
};

const SLICE: Rule = ({ addressType, endpoints }, at) => {
  const family = Number(addressType.at(-1));
  const address = family
    ? must(`a routable ${addressType} address`, (value) => familyOf(value) === family)
    : must(
        'a DNS name with a dot',
        (value) => value.includes('.') && syntax.DNS_SUBDOMAIN.accepts(value.replace(/\.$/, '')),
      );
  list(endpoints).forEach(({ addresses }, i) =>
    at.apply(['endpoints', i, 'addresses'], addresses, each(family ? all(address, ROUTABLE_IP) : address)),
  );
};

export const SERVICE_RULES: RulesByType = {
  'core.Service': () => ({ required: 'spec' }),
  'core.ServiceSpec': () => ({
    pointers: 'ipFamilyPolicy internalTrafficPolicy loadBalancerClass trafficDistribution',
    fields: {
      selector: LABELS,
      ports: all(NAMED_IF_SEVERAL, unique('name'), distinct('port'), distinct('nodePort')),
      clusterIP: CLUSTER_IP,
      clusterIPs: all(atMost(2), each(CLUSTER_IP)),
      externalIPs: each(ROUTABLE_IP),
      ipFamilies: all(unique(), each(must('IPv4 or IPv6', Boolean))),
      loadBalancerClass: QUALIFIED_NAME,
      loadBalancerSourceRanges: each(must('an address range such as 10.0.0.0/8', (value) => !!prefixOf(value.trim()))),
      healthCheckNodePort: OPTIONAL_PORT,
      trafficDistribution: among('PreferClose PreferSameZone PreferSameNode'),
    },
    ids: { 'invalid-label': 'selector', 'invalid-port': 'ports', 'invalid-host': 'externalName' },
    check: SERVICE,
  }),
  'core.ServicePort': () => ({
    required: 'port',
    pointers: 'appProtocol',
    fields: {
      name: DNS_LABEL,
      port: PORT,
      nodePort: OPTIONAL_PORT,
      targetPort: (port, at) => port === 0 || PORT_OR_NAME(port, at),
      appProtocol: QUALIFIED_NAME,
    },
  }),
  'core.EndpointSubset': () => ({
    fields: { ports: NAMED_IF_SEVERAL },
    check: ({ addresses, notReadyAddresses }, at) =>
      isEmpty(notReadyAddresses) && need(at, 'addresses', addresses, 'it has no notReadyAddresses'),
  }),
  'core.EndpointAddress': () => ({
    required: 'ip',
    pointers: 'nodeName',
    fields: { ip: ROUTABLE_IP, hostname: DNS_LABEL, nodeName: DNS_SUBDOMAIN },
  }),
  'core.EndpointPort': () => ({
    required: 'port',
    fields: { name: DNS_LABEL, port: PORT, appProtocol: QUALIFIED_NAME },
  }),
  'discovery.EndpointSlice': () => ({ required: 'addressType', fields: { ports: unique('name') }, check: SLICE }),
  'discovery.Endpoint': () => ({
    required: 'addresses',
    pointers: 'hostname nodeName',
    fields: { hostname: DNS_LABEL, nodeName: DNS_SUBDOMAIN },
  }),
  'discovery.EndpointPort': () => ({
    pointers: 'protocol appProtocol',
    fields: { name: DNS_LABEL, appProtocol: QUALIFIED_NAME },
  }),
};
