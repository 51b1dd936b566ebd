import { isIP } from 'node:net';
import { PropChecker } from '../common/prop-checker';
import { checkFactories } from '../props/factories';

const AWS = 'service.beta.kubernetes.io/aws-load-balancer-';

/** Who can reach a cloud's load balancer. */
export interface LoadBalancerOptions {
  /**
   * Gives it private addresses only.
   * @default false
   */
  readonly isInternal?: boolean;
}

/** A Network Load Balancer that sends traffic straight to the pods. */
export interface AwsNlbOptions extends LoadBalancerOptions {
  /**
   * Passes each client's address on by the PROXY protocol. Set `trustedProxyCidrs` to the load balancer's subnets.
   * @default false - Traefik sees only the load balancer's address
   */
  readonly proxyProtocol?: boolean;
}

/** The addresses that MetalLB gives a Service. */
export interface MetalLbOptions {
  /**
   * A fixed address, or one of each IP family.
   * @default - any free one
   */
  readonly addresses?: string[];
  /**
   * The IPAddressPool.
   * @default - any pool that assigns automatically
   */
  readonly pool?: string;
}

/** What provides a LoadBalancer Service, and how it is set up. A change usually replaces the load balancer. */
export class TraefikLoadBalancer {
  /** A Network Load Balancer of the AWS Load Balancer Controller, with IP targets. */
  public static awsNlb(options: AwsNlbOptions = {}): TraefikLoadBalancer {
    return new TraefikLoadBalancer({
      [`${AWS}type`]: 'external',
      [`${AWS}nlb-target-type`]: 'ip',
      [`${AWS}scheme`]: options.isInternal ? 'internal' : 'internet-facing',
      // Without it, the address in a zone that has no Traefik pod does not answer.
      [`${AWS}attributes`]: 'load_balancing.cross_zone.enabled=true',
      ...(options.proxyProtocol && { [`${AWS}proxy-protocol`]: '*' }),
    });
  }

  /** GKE's passthrough Network Load Balancer. */
  public static gcp(options: LoadBalancerOptions = {}): TraefikLoadBalancer {
    const internal = { 'networking.gke.io/load-balancer-type': 'Internal' };
    return new TraefikLoadBalancer(options.isInternal ? internal : {}, { passesThrough: true });
  }

  /** AKS's Azure Load Balancer. */
  public static azure(options: LoadBalancerOptions = {}): TraefikLoadBalancer {
    const internal = { 'service.beta.kubernetes.io/azure-load-balancer-internal': 'true' };
    return new TraefikLoadBalancer(options.isInternal ? internal : {}, { passesThrough: true });
  }

  /** MetalLB 0.14.9 or later. */
  public static metalLb(options: MetalLbOptions = {}): TraefikLoadBalancer {
    const { addresses = [], pool } = options;
    const annotations = {
      ...(addresses.length > 0 && { 'metallb.io/loadBalancerIPs': addresses.join(',') }),
      ...(pool !== undefined && { 'metallb.io/address-pool': pool }),
    };
    return new TraefikLoadBalancer(annotations, { addresses, passesThrough: true });
  }

  /** Any other, by the Service's `loadBalancerClass`, which Kubernetes does not let change. */
  public static ofClass(loadBalancerClass: string): TraefikLoadBalancer {
    return new TraefikLoadBalancer({}, { className: loadBalancerClass });
  }

  /** @internal */
  public readonly _annotations: Record<string, string>;
  /** @internal */
  public readonly _className?: string;
  /**
   * Whether it is known to pass packets on with their source address.
   * @internal
   */
  public readonly _passesThrough: boolean;
  private readonly addresses: string[];

  private constructor(
    annotations: Record<string, string>,
    options: { className?: string; addresses?: string[]; passesThrough?: boolean } = {},
  ) {
    this._annotations = annotations;
    this._className = options.className;
    this._passesThrough = options.passesThrough ?? false;
    this.addresses = options.addresses ?? [];
  }

  /** @internal */
  public _check(check: PropChecker, prop: string): void {
    for (const address of this.addresses.filter((value) => isIP(value) === 0)) {
      check.refuse('invalid-host', `${prop}.addresses has ${JSON.stringify(address)}`, 'use a bare IP address');
    }
  }
}
checkFactories('TraefikLoadBalancer', TraefikLoadBalancer);

type Annotations = Readonly<Record<string, string>>;

/** Balancers of these clouds open a connection of their own to the node. */
const PROXYING_CLOUDS = /^load-balancer\.hetzner\.cloud\/|^service\.beta\.kubernetes\.io\/(linode|scw)-loadbalancer-/;

function awsTargetAttribute(annotations: Annotations, name: string): string | undefined {
  const pairs = String(annotations[`${AWS}target-group-attributes`] ?? '').split(',');
  return pairs.map((pair) => pair.split('=').map((part) => part.trim())).find(([key]) => key === name)?.[1];
}

/** What AWS's controller must be told when one port takes both TCP and UDP. It then sends both to one pod port. */
export function sharedPortAnnotations(annotations: Annotations): Annotations | undefined {
  return annotations[`${AWS}type`] === 'external' ? { [`${AWS}enable-tcp-udp-listener`]: 'true' } : undefined;
}

/** The annotation by which a load balancer is told to send the PROXY protocol, in any cloud's spelling. */
export function proxyProtocolAnnotation(annotations: Annotations): string | undefined {
  if (awsTargetAttribute(annotations, 'proxy_protocol_v2.enabled') === 'true') return `${AWS}target-group-attributes`;
  return Object.keys(annotations).find(
    (key) =>
      /proxy-?protocol(-v[12]|-version)?$/.test(key) &&
      // Azure's is for Private Link alone.
      !key.includes('azure-pls') &&
      !/^(false|none|0|)$/i.test(String(annotations[key])),
  );
}

/** Whether a connection reaches Traefik from the client's own address, given that nodes do or do not hide it. */
export function keepsSourceAddress(annotations: Annotations, localTraffic: boolean): boolean {
  const preserves = awsTargetAttribute(annotations, 'preserve_client_ip.enabled');
  // IP targets bypass the nodes, so the Service's traffic policy plays no part.
  if (annotations[`${AWS}nlb-target-type`] === 'ip' || annotations[`${AWS}type`] === 'nlb-ip') {
    return preserves === 'true';
  }
  return localTraffic && preserves !== 'false' && !Object.keys(annotations).some((key) => PROXYING_CLOUDS.test(key));
}
