import { Untyped } from '../../../manifest/json';
import { annotationOf } from '../../../manifest/resource';
import * as syntax from '../../../manifest/syntax';
import { familyOf, prefixOf } from '../../addresses';
import { show } from '../../field-report';
import {
  alike,
  all,
  among,
  atMost,
  each,
  forbid,
  isEmpty,
  matching,
  must,
  onlyAndAlways,
  Rule,
  RulesByType,
} from './rule';
import {
  CIDR,
  DNS_LABEL,
  DNS_SUBDOMAIN,
  DOMAIN_AND_PATH,
  IP,
  PATH_SEGMENT,
  PORT,
  PORT_NAME,
  PORT_OR_NAME,
} from './values';

const LEGACY_CLASS = 'kubernetes.io/ingress.class';

// Our constructs ask more of their props than the API server asks of anyone's Ingress, so these are looser than HOST
// and URL_PATH.
const isHost = (host: string): boolean =>
  host.length <= 253 && syntax.DNS_SUBDOMAIN.accepts(host.startsWith('*.') ? host.slice(2) : host);
const ANY_PATH = must('a path that starts with "/"', (path) => path.startsWith('/'));
const PLAIN_PATH = must(
  'a path that starts with "/" and has no "//", "/./", "/../" or "%2f"',
  (path) => path.startsWith('/') && !/\/\/|\/\.\.?(\/|$)|%2f/i.test(path),
);

const PATH: Rule = ({ path, pathType }, at) => {
  if (pathType !== 'ImplementationSpecific') at.apply('path', path ?? '', PLAIN_PATH);
  else if (path) at.apply('path', path, ANY_PATH);
};

const INGRESS: Rule = ({ rules, defaultBackend, ingressClassName }, at) => {
  if (!defaultBackend && isEmpty(rules)) at.refuse('', 'has neither rules nor a defaultBackend', 'add a rule');
  const legacy = ingressClassName ? annotationOf(at.body, LEGACY_CLASS) : undefined;
  if (legacy === undefined || legacy === ingressClassName) return;
  const problem = `is ${show(ingressClassName)}, but ${LEGACY_CLASS} is ${show(legacy)}`;
  at.refuse('', `has an ingressClassName that ${problem}`, 'remove the annotation', [ingressClassName, legacy]);
};

const BLOCK: Rule = ({ cidr, except }, at) => {
  const whole = prefixOf(cidr);
  except?.forEach((each: string, i: number) => {
    const part = prefixOf(each);
    if (whole && part && (part === whole || !part.startsWith(whole)))
      at.refuse(['except', i], `is ${show(each)}, which is no part of ${cidr}`, 'use a smaller range inside it', [
        each,
        cidr,
      ]);
  });
};

const PEER: Rule = ({ ipBlock, podSelector, namespaceSelector }: Untyped, at) => {
  if (ipBlock && (podSelector || namespaceSelector))
    at.refuse('', 'has an ipBlock and a selector', 'make them two items');
  else if (!ipBlock && !podSelector && !namespaceSelector && !at.hasNewerField)
    at.refuse('', 'has none of podSelector, namespaceSelector, ipBlock', 'set one, such as podSelector: {}');
};

const SERVICE_NAME: Rule = (name, at) => {
  const refuse = (): void => matching(syntax.SERVICE_NAME)(name, at);
  if (name[0] <= '9' && syntax.DNS_LABEL.accepts(name)) at.before(36, refuse);
  else refuse();
};

const OBJECT_IN_GROUP = { apiGroup: DNS_SUBDOMAIN, ...alike('kind name', PATH_SEGMENT) };

export const NETWORK_RULES: RulesByType = {
  'networking.Ingress': () => ({ required: 'spec', ids: { 'invalid-ingress': 'spec' } }),
  'networking.IngressSpec': () => ({
    pointers: 'ingressClassName',
    fields: { ingressClassName: DNS_SUBDOMAIN },
    ids: { 'invalid-name': 'ingressClassName' },
    check: INGRESS,
  }),
  'networking.IngressRule': () => ({
    fields: { host: must(syntax.HOST.expected, (host) => isHost(host) && !(host.at(-1) <= '9' && familyOf(host))) },
    ids: { 'invalid-host': 'host' },
  }),
  'networking.IngressTLS': () => ({
    fields: { hosts: each(must(syntax.HOST.expected, isHost)), secretName: DNS_SUBDOMAIN },
    ids: { 'invalid-host': 'hosts', 'invalid-name': 'secretName' },
  }),
  'networking.HTTPIngressRuleValue': () => ({ required: 'paths', ids: { 'invalid-path': 'paths' } }),
  'networking.HTTPIngressPath': () => ({
    required: 'pathType backend',
    ids: { 'invalid-ingress': 'backend' },
    check: PATH,
  }),
  'networking.IngressBackend': () => ({
    oneOf: 'service resource',
    fields: {
      resource: (resource, at) => {
        at.apply('apiGroup', resource.apiGroup, DNS_SUBDOMAIN);
        for (const field of ['kind', 'name']) at.apply(field, resource[field] ?? '', PATH_SEGMENT);
      },
    },
  }),
  'networking.IngressServiceBackend': () => ({
    required: 'name port',
    fields: { name: SERVICE_NAME },
    ids: { 'invalid-name': 'name', 'invalid-port': 'port' },
  }),
  'networking.ServiceBackendPort': () => ({
    fields: { name: PORT_NAME },
    check: ({ name, number }, at) => {
      if (name && number) at.refuse('', 'has both a name and a number', 'remove one');
      else if (!name && !syntax.isPort(number))
        at.refuseValue('number', number, 'use a number from 1 to 65535, or a name');
    },
  }),
  'networking.IngressClass': () => ({ required: 'spec' }),
  'networking.IngressClassSpec': () => ({
    required: 'controller',
    fields: { controller: all(DOMAIN_AND_PATH, atMost(250)) },
  }),
  'networking.IngressClassParametersReference': () => ({
    required: 'kind name',
    pointers: 'apiGroup scope',
    fields: { ...OBJECT_IN_GROUP, scope: among('Cluster Namespace'), namespace: DNS_LABEL },
    check: (parameters, at) =>
      onlyAndAlways(
        at,
        parameters,
        'namespace',
        parameters.scope === 'Namespace',
        `the scope is ${parameters.scope ?? 'Cluster'}`,
      ),
  }),
  'networking.NetworkPolicySpec': () => ({ fields: { policyTypes: atMost(2) } }),
  'networking.NetworkPolicyPeer': () => ({ check: PEER }),
  'networking.IPBlock': () => ({ required: 'cidr', fields: { cidr: CIDR, except: each(CIDR) }, check: BLOCK }),
  'networking.NetworkPolicyPort': () => ({
    pointers: 'protocol port',
    fields: { port: PORT_OR_NAME, endPort: PORT },
    ids: { 'invalid-port': 'port endPort' },
    check: ({ port, endPort }, at) => {
      if (typeof port !== 'number') forbid(at, 'endPort', endPort, 'port is not a number');
      else if (endPort > 0 && endPort < port)
        at.refuseValue('endPort', endPort, `use at least the port, which is ${port}`);
    },
  }),
  'networking.ServiceCIDR': () => ({ required: 'spec' }),
  'networking.ServiceCIDRSpec': () => ({
    required: 'cidrs',
    fields: {
      cidrs: all(
        each(CIDR),
        must(
          'at most one range of each family',
          (cidrs) => new Set(cidrs.map((cidr: string) => cidr?.includes(':'))).size === cidrs.length,
        ),
      ),
    },
  }),
  'networking.IPAddress': () => ({
    required: 'spec',
    check: ({ metadata }, at) => at.apply('metadata.name', metadata?.name, IP),
  }),
  'networking.IPAddressSpec': () => ({ required: 'parentRef' }),
  'networking.ParentReference': () => ({
    required: 'resource name',
    fields: { group: DNS_SUBDOMAIN, ...alike('resource name namespace', PATH_SEGMENT) },
  }),
};
