import { ApiObject, Lazy } from 'cdk8s';
import { Construct } from 'constructs';
import { Problem } from '../chart/declarations';
import { emit } from '../common/emit';
import { PropChecker } from '../common/prop-checker';
import { ADDRESS_OR_CIDR, CIDR } from '../manifest/value-syntax';
import { list, record, sortedEntries } from '../manifest/json';
import { QUALIFIED_NAME, SERVICE_NAME } from '../manifest/syntax';
import { valueAmong } from './arguments';
import { EntryPoint, Socket, socketsOf } from './entry-points';
import {
  keepsSourceAddress,
  proxyProtocolAnnotation,
  sharedPortAnnotations,
  TraefikLoadBalancer,
} from './load-balancer';

/** How traffic from outside the cluster reaches Traefik. */
export enum TraefikServiceType {
  /** Through a load balancer that the cloud provides. */
  LOAD_BALANCER = 'LoadBalancer',
  /** Through a port on every node. */
  NODE_PORT = 'NodePort',
  /** Through something in the cluster, such as a tunnel, or through host ports. */
  CLUSTER_IP = 'ClusterIP',
}

/** One of Traefik's Services, and what stands in front of it. */
export interface TraefikServiceOptions {
  /**
   * The Service's type.
   * @default - a load balancer for the main Service and for one with `loadBalancer`; otherwise ClusterIP
   */
  readonly serviceType?: TraefikServiceType;
  /**
   * What provides the load balancer, and how it is set up.
   * @default - the cluster's own, with its defaults
   */
  readonly loadBalancer?: TraefikLoadBalancer;
  /**
   * The only client ranges that the load balancer lets in, where it can filter.
   * @default - everyone
   */
  readonly loadBalancerSourceRanges?: string[];
  /**
   * More annotations on the Service, which win over those of `loadBalancer`.
   * @default - none
   */
  readonly serviceAnnotations?: Record<string, string>;
  /**
   * More labels on the Service.
   * @default - none
   */
  readonly serviceLabels?: Record<string, string>;
  /**
   * Asks for an IPv4 and an IPv6 address, where the cluster has both.
   * @default false
   */
  readonly dualStack?: boolean;
  /**
   * Sets `externalTrafficPolicy: Local`, so that nodes do not hide the client's address from allow-lists and backends.
   * @default - true if a route has an allow-list and `loadBalancer` is `gcp`, `azure` or `metalLb`
   */
  readonly preserveClientAddress?: boolean;
  /**
   * Proxies in front of the Service whose PROXY protocol and `X-Forwarded-*` headers are believed.
   * @default - none
   */
  readonly trustedProxyCidrs?: string[];
}

export interface Service extends TraefikServiceOptions {
  /** Its key in `services`. The main Service has none. */
  readonly key?: string;
  readonly name: string;
  readonly serviceType: TraefikServiceType;
  readonly annotations: Record<string, string>;
  readonly entryPoints: readonly EntryPoint[];
}

const { CLUSTER_IP, LOAD_BALANCER } = TraefikServiceType;

/** The main Service, and then the others. */
export function servicesOf(
  name: string,
  props: TraefikServiceOptions & { services?: Record<string, TraefikServiceOptions> },
  entryPoints: readonly EntryPoint[],
): Service[] {
  const service = (options: TraefikServiceOptions, key?: string): Service => ({
    ...options,
    key,
    name: key === undefined ? name : `${name}-${key}`,
    // A second Service is usually meant to be private, so it gets a public address only when asked.
    serviceType: options.serviceType ?? (key === undefined || options.loadBalancer ? LOAD_BALANCER : CLUSTER_IP),
    annotations: { ...options.loadBalancer?._annotations, ...options.serviceAnnotations },
    entryPoints: entryPoints.filter((entryPoint) => entryPoint.service === key),
  });
  return [service(props), ...sortedEntries(props.services).map(([key, options]) => service(options, key))];
}

/** Whether an allow-list on this entry point is compared with the client's address, and not a proxy's or a node's. */
export function seesClientAddress(service: Service, { hostPort }: EntryPoint): boolean {
  // Where everyone is trusted, a client can claim any address.
  if (service.trustedProxyCidrs?.some((cidr) => cidr.endsWith('/0'))) return false;
  // A trusted proxy that does not speak the PROXY protocol is seen by its own address.
  if (service.trustedProxyCidrs?.length) return proxyProtocolAnnotation(service.annotations) !== undefined;
  if (service.serviceType === CLUSTER_IP) return hostPort !== undefined;
  return keepsSourceAddress(service.annotations, hasLocalTraffic(service, true));
}

/** Behind any other load balancer, local traffic may still come with the balancer's address, so the user must say. */
function hasLocalTraffic({ preserveClientAddress, loadBalancer }: Service, hasAllowList: boolean): boolean {
  return preserveClientAddress ?? (hasAllowList && loadBalancer?._passesThrough === true);
}

/** The TCP and the UDP socket of each port of the Service that takes both. */
function sharedPortsOf({ entryPoints }: Service): [Socket, Socket][] {
  const sockets = entryPoints.flatMap(socketsOf);
  return sockets.flatMap((udp): [Socket, Socket][] => {
    const tcp = sockets.find(({ port, protocol }) => port === udp.port && protocol === 'TCP');
    return tcp && udp.protocol === 'UDP' ? [[tcp, udp]] : [];
  });
}

export function checkServices(check: PropChecker, services: Service[], entryPoints: readonly EntryPoint[]): void {
  for (const service of services) {
    const prefix = service.key === undefined ? '' : `services.${service.key}.`;
    if (service.key !== undefined) check.name(`the name of services.${service.key}`, service.name, SERVICE_NAME);
    if (service.entryPoints.length === 0) {
      check.refuse(
        'invalid-entry-point',
        `no entry point is on services.${service.key}`,
        'name it as the service of one',
      );
    }
    checkValues(check, prefix, service);
    checkAgainstType(check, prefix, service);
    const datagrams = service.entryPoints.flatMap(socketsOf).find(({ protocol }) => protocol === 'UDP');
    if (datagrams && proxyProtocolAnnotation(service.annotations)) {
      const cause = `${datagrams.name} takes UDP, on which Traefik cannot read the load balancer's PROXY protocol`;
      check.refuse('invalid-entry-point', cause, 'put it on another of services, or turn http3 off');
    }
    for (const [tcp, udp] of sharedPortAnnotations(service.annotations) ? sharedPortsOf(service) : []) {
      if (tcp.containerPort === udp.containerPort) continue;
      const cause = `${tcp.name} and ${udp.name} share port ${tcp.port}, which an NLB sends to one port of the pod`;
      check.refuse('invalid-entry-point', cause, `set containerPort to ${tcp.containerPort} on both`);
    }
  }
  for (const { name, service } of entryPoints) {
    if (services.some(({ key }) => key === service)) continue;
    const cause = `entryPoints.${name}.service is ${JSON.stringify(service)}, which services does not have`;
    check.refuse('invalid-entry-point', cause, 'add it to services');
  }
}

function checkValues(check: PropChecker, prefix: string, service: Service): void {
  service.loadBalancer?._check(check, `${prefix}loadBalancer`);
  check.name(`${prefix}loadBalancer`, service.loadBalancer?._className, QUALIFIED_NAME);
  check.annotations(`${prefix}serviceAnnotations`, service.serviceAnnotations);
  check.labels(`${prefix}serviceLabels`, service.serviceLabels);
  check.each('invalid-cidr', `${prefix}trustedProxyCidrs`, service.trustedProxyCidrs, ADDRESS_OR_CIDR);
  check.each('invalid-cidr', `${prefix}loadBalancerSourceRanges`, service.loadBalancerSourceRanges, CIDR);
  if (service.loadBalancerSourceRanges?.length === 0) {
    const cause = `${prefix}loadBalancerSourceRanges is empty, which Kubernetes takes to mean everyone`;
    check.refuse('invalid-cidr', cause, 'list a range, or leave it out');
  }
}

function checkAgainstType(check: PropChecker, prefix: string, service: Service): void {
  const { serviceType, entryPoints } = service;
  const refuse = (prop: string, why: string, fix: string): void =>
    check.refuse('conflicting-props', `${prop} is set on a ${serviceType} Service, which ${why}`, fix);
  for (const prop of ['loadBalancer', 'loadBalancerSourceRanges'] as const) {
    if (service[prop] && serviceType !== LOAD_BALANCER) {
      refuse(prefix + prop, 'has no load balancer', 'remove it, or change serviceType');
    }
  }
  if (serviceType !== CLUSTER_IP) return;
  if (service.preserveClientAddress) {
    refuse(`${prefix}preserveClientAddress`, 'has no external traffic', 'use trustedProxyCidrs');
  }
  for (const { name } of entryPoints.filter(({ nodePort }) => nodePort !== undefined)) {
    refuse(`entryPoints.${name}.nodePort`, 'has no node ports', 'use hostPort, or change serviceType');
  }
}

/** A load balancer that sends a header which Traefik does not expect. It reads the final objects, so patches count. */
export function proxyProtocolProblems(
  { key, entryPoints }: Service,
  object: ApiObject,
  workload: ApiObject,
): Problem[] {
  const { metadata, spec } = object.toJson();
  const annotation = spec.type === LOAD_BALANCER && proxyProtocolAnnotation(record(metadata.annotations));
  if (!annotation) return [];
  const args = list(workload.toJson().spec.template.spec.containers?.[0]?.args);
  const expects = ({ name }: EntryPoint): boolean =>
    ['trustedips', 'insecure'].some((flag) => valueAmong(args, `entrypoints.${name}.proxyprotocol.${flag}`));
  if (entryPoints.some(expects)) return [];
  return [
    {
      id: 'proxy-protocol-untrusted',
      cause: `${annotation} makes the load balancer send the PROXY protocol, which Traefik takes for a bad request`,
      fix: `set ${key === undefined ? '' : `services.${key}.`}trustedProxyCidrs to the load balancer's addresses`,
    },
  ];
}

/** @param allowListed is read at synthesis, since routes are added later */
export function emitService(
  scope: Construct,
  service: Service,
  { namespace, labels: selector }: { namespace: string; labels: object },
  allowListed: ReadonlySet<string>,
): ApiObject {
  const { key, name } = service;
  const isLocal = (): boolean =>
    hasLocalTraffic(
      service,
      service.entryPoints.some((entryPoint) => allowListed.has(entryPoint.name)),
    );
  const needed = sharedPortsOf(service).length > 0 ? sharedPortAnnotations(service.annotations) : undefined;
  const annotations = { ...needed, ...service.annotations };
  return emit(scope, key === undefined ? 'service' : `service-of-${key}`, 'Service', {
    metadata: { name, namespace, labels: { ...service.serviceLabels, ...selector }, annotations },
    spec: {
      type: service.serviceType,
      selector: { ...selector },
      externalTrafficPolicy: Lazy.any({ produce: () => (isLocal() ? 'Local' : undefined) }),
      ipFamilyPolicy: service.dualStack ? 'PreferDualStack' : undefined,
      loadBalancerClass: service.loadBalancer?._className,
      loadBalancerSourceRanges: service.loadBalancerSourceRanges,
      ports: service.entryPoints
        .flatMap(socketsOf)
        .map(({ name, port, nodePort, protocol }) => ({ name, port, targetPort: name, nodePort, protocol })),
    },
  });
}
