import { Construct } from 'constructs';
import { IngressStep } from './middleware';

/** What an Ingress can ask of a dialect. Later releases add members, which a dialect written today will not claim. */
export enum IngressFeature {
  /** HTTPS with the certificate in `tlsSecretName`. */
  TLS_SECRET = 'TLS_SECRET',
  /** HTTPS with a certificate that the controller orders through `resolverName`. */
  TLS_RESOLVER = 'TLS_RESOLVER',
  /** HTTPS with a certificate that the controller already has. */
  TLS_CONTROLLER = 'TLS_CONTROLLER',
  /** Plain HTTP is redirected to HTTPS. */
  HTTPS_REDIRECT = 'HTTPS_REDIRECT',
  /** Plain HTTP is served beside HTTPS. */
  PLAIN_HTTP = 'PLAIN_HTTP',
  /** Bodies over `maxBodyBytes` are refused. */
  MAX_BODY_SIZE = 'MAX_BODY_SIZE',
  /** The backend has `timeoutSeconds` to answer. */
  TIMEOUT = 'TIMEOUT',
  /** The backend is spoken to in `backendProtocol`. */
  BACKEND_PROTOCOL = 'BACKEND_PROTOCOL',
  /** The matched path is removed before the request is passed on. */
  STRIP_PREFIX = 'STRIP_PREFIX',
  /** A cookie keeps a client on one pod. */
  STICKY_SESSIONS = 'STICKY_SESSIONS',
  /** Only clients in `allowedCidrs` get through. */
  ALLOWED_CIDRS = 'ALLOWED_CIDRS',
  /** Only the users in `basicAuthSecretName` get through. */
  BASIC_AUTH = 'BASIC_AUTH',
  /** A login server in `middlewares` is asked about each request. */
  FORWARD_AUTH = 'FORWARD_AUTH',
  /** A redirect in `middlewares` answers each request. */
  REDIRECT = 'REDIRECT',
  /** Headers in `middlewares` are set. */
  HEADERS = 'HEADERS',
  /** A Middleware of Traefik's in `middlewares` is run. */
  EXISTING_MIDDLEWARE = 'EXISTING_MIDDLEWARE',
  /** The routes are served on `entryPoints` and nowhere else. */
  ENTRY_POINTS = 'ENTRY_POINTS',
  /** No route from outside the app takes a request that these routes match. */
  EXCLUSIVE = 'EXCLUSIVE',
}

/** How a request's path is compared with a rule's. */
export enum IngressPathType {
  /** The path and everything below it. */
  PREFIX = 'Prefix',
  /** The path alone. */
  EXACT = 'Exact',
  /** Whatever the controller makes of it, often a regular expression. */
  IMPLEMENTATION_SPECIFIC = 'ImplementationSpecific',
}

/** What the controller speaks to the backend. */
export enum BackendProtocol {
  /** HTTP/1.1 with no TLS. */
  HTTP = 'HTTP',
  /** HTTP over TLS. The backend's certificate is not verified. */
  HTTPS = 'HTTPS',
  /** gRPC over HTTP/2 with no TLS. */
  GRPC = 'GRPC',
  /** gRPC over TLS. The backend's certificate is not verified. */
  GRPCS = 'GRPCS',
}

/** One host and path, and the Service port that answers it. */
export interface IngressRule {
  /**
   * The host.
   * @default - every host
   */
  readonly host?: string;
  /** The path. */
  readonly path: string;
  /** How the path is compared. */
  readonly pathType: IngressPathType;
  /** The Service, in the Ingress's namespace. */
  readonly serviceName: string;
  /**
   * The number of the Service's port.
   * @default - not known; `servicePortName` is set
   */
  readonly servicePort?: number;
  /**
   * The name of the Service's port.
   * @default - the port was given by number
   */
  readonly servicePortName?: string;
}

/** Everything that a `ConfigurableIngress` asks for, in no controller's terms. */
export interface IngressRequest {
  /** The Ingress's name, from which the names of further objects should derive. */
  readonly name: string;
  /**
   * The Ingress's namespace.
   * @default - left to whoever applies the bundles
   */
  readonly namespace?: string;
  /**
   * The IngressClass.
   * @default - the cluster's default class
   */
  readonly className?: string;
  /** The user's labels, for every object. */
  readonly labels: Record<string, string>;
  /** The user's own annotations. */
  readonly annotations: Record<string, string>;
  /** False when the user has replaced the dialect's defaults. */
  readonly useDefaults: boolean;
  /** One rule for each host and path. */
  readonly rules: IngressRule[];
  /** What the user asked for. The dialect must claim each, or synthesis fails. */
  readonly features: IngressFeature[];
  /** Whether the hosts are served over HTTPS. */
  readonly tls: boolean;
  /**
   * The Secret with the certificate.
   * @default - `TLS_SECRET` is not asked for
   */
  readonly tlsSecretName?: string;
  /**
   * The controller's certificate resolver.
   * @default - `TLS_RESOLVER` is not asked for
   */
  readonly resolverName?: string;
  /**
   * The largest request body.
   * @default - `MAX_BODY_SIZE` is not asked for
   */
  readonly maxBodyBytes?: number;
  /**
   * How long the backend may take, in whole seconds.
   * @default - `TIMEOUT` is not asked for
   */
  readonly timeoutSeconds?: number;
  /**
   * What the backend speaks.
   * @default - `BACKEND_PROTOCOL` is not asked for
   */
  readonly backendProtocol?: BackendProtocol;
  /**
   * The networks that may connect, each with its prefix length.
   * @default - `ALLOWED_CIDRS` is not asked for
   */
  readonly allowedCidrs?: string[];
  /**
   * The Secret with the users.
   * @default - `BASIC_AUTH` is not asked for
   */
  readonly basicAuthSecretName?: string;
  /**
   * What a request passes, in order. It includes `allowedCidrs` and `basicAuthSecretName`.
   * @default - nothing
   */
  readonly middlewares?: IngressStep[];
  /**
   * The names of the controller's listeners.
   * @default - `ENTRY_POINTS` is not asked for
   */
  readonly entryPoints?: string[];
  /**
   * Whether the routes outrank those from outside the app. True also asks for `EXCLUSIVE`.
   * @default - those that are guarded should
   */
  readonly exclusive?: boolean;
}

/** Why a dialect cannot give this Ingress a feature. */
export interface IngressRefusal {
  /** The feature. The error names the prop that asks for it. */
  readonly feature: IngressFeature;
  /** What stands in the way, with no full stop. */
  readonly cause: string;
  /** What to change, with no full stop. */
  readonly fix: string;
}

/** A request in one controller's terms. */
export interface IngressTranslation {
  /** The features that the dialect handles. List them one by one: never return the request's own list. */
  readonly handled: IngressFeature[];
  /**
   * Features that cannot be had this time, even if they are among `handled`.
   * @default - none
   */
  readonly refusals?: IngressRefusal[];
  /**
   * Annotations that the user may override or replace.
   * @default - none
   */
  readonly defaultAnnotations?: Record<string, string>;
  /**
   * Annotations that carry a feature. Another value from the user is an error.
   * @default - none
   */
  readonly requiredAnnotations?: Record<string, string>;
  /**
   * The keys of required annotations that are comma-separated lists, to which the user's items are appended.
   * @default - none
   */
  readonly listAnnotations?: string[];
  /**
   * Annotations that each backend Service needs, by the Service's name.
   * @default - none
   */
  readonly serviceAnnotations?: Record<string, Record<string, string>>;
  /**
   * The rules to write into the Ingress.
   * @default - the request's
   */
  readonly rules?: IngressRule[];
  /**
   * Whether the dialect has added routes of another kind to the scope, so that no Ingress is written.
   * @default false
   */
  readonly replacesIngress?: boolean;
}

/** Spells features for one kind of controller. `IngressDialect` has the built-in ones; implement this for another. */
export interface IIngressDialect {
  /** What error messages call it. */
  readonly name: string;

  // The request is not last, because jsii would turn it into keyword arguments in Python and yet call an implementation
  // with one object.
  /**
   * Called once for each Ingress.
   *
   * @param request what the user asked for
   * @param scope where to add any further objects that the controller needs
   */
  translate(request: IngressRequest, scope: Construct): IngressTranslation;
}
