/** What is known of the way from a client to the controller. */
export interface ClientAddressOptions {
  /**
   * Whether the controller sees the client's own address, as with `externalTrafficPolicy: Local` or the PROXY protocol.
   * @default false - an allow-list stops synthesis
   */
  readonly seesClientAddress?: boolean;
}

/** One of the entry points on which a Traefik takes HTTP. */
export interface HttpEntryPoint {
  /** Its name. */
  readonly name: string;
  /** Whether it speaks HTTPS. */
  readonly tls: boolean;
  /**
   * Whether Traefik redirects every request there, so that no route is served on it.
   * @default - for the entry point for plain HTTP, as the dialect's `controllerRedirects` says; otherwise false
   */
  readonly redirects?: boolean;
  /**
   * Whether Traefik sees the client's own address there.
   * @default - as the dialect's `seesClientAddress` says
   */
  readonly seesClientAddress?: boolean;
}

/** Options of `IngressDialect.traefik`. */
export interface TraefikDialectOptions extends ClientAddressOptions {
  /**
   * Whether Traefik itself redirects all plain HTTP, so that an Ingress needs no redirect of its own.
   * @default false
   */
  readonly controllerRedirects?: boolean;
  /**
   * The entry point for plain HTTP.
   * @default "web"
   */
  readonly httpEntryPoint?: string;
  /**
   * The entry point for HTTPS.
   * @default "websecure"
   */
  readonly httpsEntryPoint?: string;
  /**
   * Behind HTTP proxies that the entry point trusts: which entry of `X-Forwarded-For`, counted from the right, is the
   * client.
   * @default - `allowedCidrs` is compared with the address of the connection
   */
  readonly forwardedForDepth?: number;
  /**
   * All the entry points that take HTTP or HTTPS. An Ingress that names another is an error.
   * @default - not known; an entry point other than the two above is taken to have TLS if the Ingress has
   */
  readonly entryPoints?: HttpEntryPoint[];
  /**
   * Whether Traefik has a default certificate that clients trust.
   * @default false - an Ingress with no `tls` gets a warning if Traefik redirects all plain HTTP
   */
  readonly hasDefaultCertificate?: boolean;
  /**
   * Whether Traefik's Ingress provider has `strictPrefixMatching`, on which the priorities of routes depend.
   * @default - not known; a guarded path gets a priority that is high enough either way
   */
  readonly strictPrefixMatching?: boolean;
  /**
   * Whether Traefik's Ingress provider has `allowEmptyServices`, by which an Ingress can close a guarded path.
   * @default - not known; a deny route closes it too, and may answer 503 for two seconds when it is first applied
   */
  readonly allowEmptyServices?: boolean;
  /**
   * The `ingressClass` of Traefik's CRD provider, or the empty string if it has none. A guard's deny route is an
   * IngressRoute.
   * @default - the deny route is written both for the Ingress's class and for none
   */
  readonly crdIngressClass?: string;
}

/** Options of `IngressDialect.awsAlb`. */
export interface AwsAlbDialectOptions {
  /**
   * Whether the load balancer has public addresses.
   * @default - the controller's default scheme, normally internal
   */
  readonly internetFacing?: boolean;
  /**
   * The certificates in AWS Certificate Manager that `IngressTls.fromController()` stands for.
   * @default - the controller finds them by host
   */
  readonly certificateArns?: string[];
}

/** Options of `IngressDialect.gateway`. */
export interface GatewayDialectOptions extends ClientAddressOptions {
  /** The Gateway's name. */
  readonly name: string;
  /**
   * The Gateway's namespace. Its listeners must allow routes from the Ingress's.
   * @default - the route's own
   */
  readonly namespace?: string;
  /**
   * The name of the listener for plain HTTP.
   * @default - a route without TLS joins every listener, and a route with TLS has no redirect
   */
  readonly httpListener?: string;
  /**
   * The name of the listener for HTTPS, which holds the certificate.
   * @default - TLS is refused
   */
  readonly httpsListener?: string;
  /**
   * Whether the Gateway is Traefik's, with its CRD provider on. Its Middlewares then give the guards and the body
   * size that Gateway API lacks, and `timeout`, which Traefik ignores on a route, is refused.
   * @default false
   */
  readonly servedByTraefik?: boolean;
  /**
   * The `ingressClass` of Traefik's CRD provider, or the empty string if it has none. A guard's deny route is an
   * IngressRoute.
   * @default - the deny route is written both for the Ingress's class and for none
   */
  readonly crdIngressClass?: string;
}
