import { SecretKeyRef } from '../common/props';
import { IIngressController, resolverOf } from '../ingress/controller';
import { Untyped } from '../manifest/json';
import { GATEWAY_API } from '../model/ecosystems/gateways';
import { ENTRY_POINTS, PRIORITY } from '../model/routes/traefik-references';
import { checkFactories } from '../props/factories';

/** Which hosts a solver answers for. Of several that match, cert-manager takes the most specific, then the first. */
export interface AcmeSolverOptions {
  /**
   * Only these domains and their subdomains.
   * @default - any domain
   */
  readonly dnsZones?: string[];
  /**
   * Only exactly these hosts.
   * @default - any host
   */
  readonly dnsNames?: string[];
}

/** HTTP-01 through a temporary Ingress. */
export interface Http01SolverOptions extends AcmeSolverOptions {
  /**
   * The controller that serves the challenge. It is told to let challenges past its redirect and its own resolver.
   * @default - `className`
   */
  readonly controller?: IIngressController;
  /**
   * The class of the temporary Ingress.
   * @default - the controller's, or else the cluster's default class
   */
  readonly className?: string;
  /**
   * Gives the solver's Service a node port, for load balancers that send traffic to nodes.
   * @default false
   */
  readonly nodePort?: boolean;
}

/** HTTP-01 through a temporary HTTPRoute. */
export interface GatewaySolverOptions extends AcmeSolverOptions {
  /** The Gateway's name. It needs a listener for plain HTTP that accepts routes from the certificates' namespaces. */
  readonly name: string;
  /** The Gateway's namespace. */
  readonly namespace: string;
  /**
   * The listener for plain HTTP.
   * @default - every listener that accepts the route
   */
  readonly httpListener?: string;
  /**
   * The controller behind the Gateway. It is told to let challenges past its redirect and its own resolver.
   * @default - none is told
   */
  readonly controller?: IIngressController;
}

/** DNS-01 at Cloudflare. */
export interface CloudflareSolverOptions extends AcmeSolverOptions {
  /** An API token that may read zones and edit their DNS records. */
  readonly apiToken: SecretKeyRef;
}

/** DNS-01 at Amazon Route 53. */
export interface Route53SolverOptions extends AcmeSolverOptions {
  /**
   * The region in which to get credentials.
   * @default - the controller's `AWS_REGION`
   */
  readonly region?: string;
  /**
   * The hosted zone.
   * @default - found from the host
   */
  readonly hostedZoneId?: string;
  /**
   * The ARN of a role to assume.
   * @default - none
   */
  readonly role?: string;
  /**
   * An access key's identifier, given together with `secretAccessKey`.
   * @default - the controller's own identity
   */
  readonly accessKeyId?: SecretKeyRef;
  /**
   * The access key's secret.
   * @default - the controller's own identity
   */
  readonly secretAccessKey?: SecretKeyRef;
}

/** DNS-01 at Google Cloud DNS. */
export interface CloudDnsSolverOptions extends AcmeSolverOptions {
  /** The project that holds the zone. */
  readonly project: string;
  /**
   * The managed zone.
   * @default - found from the host
   */
  readonly hostedZoneName?: string;
  /**
   * A service account's key, as JSON.
   * @default - the controller's own identity
   */
  readonly serviceAccountKey?: SecretKeyRef;
}

/** DNS-01 at Azure DNS. */
export interface AzureDnsSolverOptions extends AcmeSolverOptions {
  /** The subscription that holds the zone. */
  readonly subscriptionId: string;
  /** The resource group that holds the zone. */
  readonly resourceGroupName: string;
  /**
   * The DNS zone.
   * @default - found from the host
   */
  readonly hostedZoneName?: string;
  /**
   * The service principal that `clientSecret` belongs to, or without one a managed identity.
   * @default - the controller's own identity
   */
  readonly clientId?: string;
  /**
   * A service principal's password. It needs `clientId` and `tenantId`.
   * @default - a managed identity is used
   */
  readonly clientSecret?: SecretKeyRef;
  /**
   * The tenant of `clientId`.
   * @default - the controller's own
   */
  readonly tenantId?: string;
  /**
   * A sovereign cloud, such as `AzureChinaCloud`.
   * @default "AzurePublicCloud"
   */
  readonly environment?: string;
}

/** A way to prove control of a host to an ACME server. Secrets are read where the issuer keeps its own. */
export class AcmeSolver {
  /** Answers on port 80 of the host. It cannot get wildcards. */
  public static http01(options: Http01SolverOptions = {}): AcmeSolver {
    const { controller, className, nodePort } = options;
    const ingress = {
      ingressClassName: className ?? controller?.className,
      serviceType: nodePort ? 'NodePort' : 'ClusterIP',
      ingressTemplate: templateFor(controller, className),
    };
    return new AcmeSolver({ http01: { ingress } }, options, controller);
  }

  /** Answers on port 80 of a Gateway. The stack needs `gatewayApi`. */
  public static gateway(options: GatewaySolverOptions): AcmeSolver {
    const { name, namespace, httpListener, controller } = options;
    const parentRefs = [{ group: GATEWAY_API, kind: 'Gateway', name, namespace, sectionName: httpListener }];
    return new AcmeSolver(
      { http01: { gatewayHTTPRoute: { parentRefs, serviceType: 'ClusterIP' } } },
      options,
      controller,
    );
  }

  /** DNS-01 at Cloudflare. */
  public static cloudflare(options: CloudflareSolverOptions): AcmeSolver {
    return new AcmeSolver({ dns01: { cloudflare: { apiTokenSecretRef: options.apiToken } } }, options);
  }

  /** DNS-01 at Amazon Route 53. */
  public static route53(options: Route53SolverOptions = {}): AcmeSolver {
    const { region, hostedZoneId, role, accessKeyId, secretAccessKey } = options;
    const route53 = {
      region,
      hostedZoneID: hostedZoneId,
      role,
      accessKeyIDSecretRef: accessKeyId,
      secretAccessKeySecretRef: secretAccessKey,
    };
    return new AcmeSolver({ dns01: { route53 } }, options);
  }

  /** DNS-01 at Google Cloud DNS. */
  public static cloudDns(options: CloudDnsSolverOptions): AcmeSolver {
    const { project, hostedZoneName, serviceAccountKey } = options;
    return new AcmeSolver(
      { dns01: { cloudDNS: { project, hostedZoneName, serviceAccountSecretRef: serviceAccountKey } } },
      options,
    );
  }

  /** DNS-01 at Azure DNS. */
  public static azureDns(options: AzureDnsSolverOptions): AcmeSolver {
    const { subscriptionId, resourceGroupName, hostedZoneName, environment, clientId, clientSecret, tenantId } =
      options;
    const identity = { clientID: clientId, tenantID: tenantId };
    const login = clientSecret
      ? { ...identity, clientSecretSecretRef: clientSecret }
      : { managedIdentity: clientId || tenantId ? identity : undefined };
    const azureDNS = { subscriptionID: subscriptionId, resourceGroupName, hostedZoneName, environment, ...login };
    return new AcmeSolver({ dns01: { azureDNS } }, options);
  }

  /**
   * DNS-01 at any other provider.
   *
   * @param config a solver's `dns01` as cert-manager spells it, such as `{ webhook: { groupName, solverName } }`
   */
  public static dns01(config: Record<string, Untyped>, options: AcmeSolverOptions = {}): AcmeSolver {
    return new AcmeSolver({ dns01: config }, options);
  }

  /**
   * Any other solver.
   *
   * @param solver one item of an issuer's `solvers` as cert-manager spells it
   */
  public static raw(solver: Record<string, Untyped>): AcmeSolver {
    return new AcmeSolver(solver, {});
  }

  /** @internal */
  public readonly _json: Record<string, Untyped>;
  /** @internal */
  public readonly _controller?: IIngressController;

  private constructor(json: Record<string, Untyped>, options: AcmeSolverOptions, controller?: IIngressController) {
    this._json = { selector: selectorOf(options), ...json };
    this._controller = controller;
  }
}
checkFactories('AcmeSolver', AcmeSolver);

/** What a solver's Ingress must say to a Traefik. */
function templateFor(controller?: IIngressController, className?: string): object | undefined {
  const hasResolver = resolverOf(controller) !== undefined;
  if (!hasResolver && controller?.dialect?.name !== 'traefik' && className !== 'traefik') return undefined;
  const annotations = {
    // Above every route of the host, also one whose guard has raised its priority.
    [PRIORITY]: '2000000',
    // A resolver would order a second certificate for a host that it found on the HTTPS entry point.
    ...(hasResolver && { [ENTRY_POINTS]: 'web' }),
  };
  return { metadata: { annotations } };
}

function selectorOf({ dnsZones, dnsNames }: AcmeSolverOptions): AcmeSolverOptions | undefined {
  return dnsZones || dnsNames ? { dnsZones, dnsNames } : undefined;
}
