import { Duration, Size } from 'cdk8s';
import { IConstruct } from 'constructs';
import { IIngressController } from './controller';
import { BackendProtocol, IIngressDialect, IngressPathType } from './dialect';
import { IngressMiddleware } from './middleware';
import { IngressTls } from './tls';

/** The Service that answers requests. It is in the Ingress's namespace. */
export interface IngressBackendOptions {
  /**
   * A Service of any cdk8s-plus version, or an `ApiObject` of kind Service.
   * @default - the one called `serviceName`
   */
  readonly service?: IConstruct;
  /**
   * The name of a Service, in this chart or from elsewhere.
   * @default - the name of `service`
   */
  readonly serviceName?: string;
  /**
   * The Service's port, not the container's.
   * @default - `servicePortName`, or else the only port of `service`
   */
  readonly servicePort?: number;
  /**
   * The Service's port, by name.
   * @default - `servicePort`
   */
  readonly servicePortName?: string;
}

/** One path. If it names no Service, it has the Ingress's. */
export interface IngressPath extends IngressBackendOptions {
  /** The path, such as `/api`. */
  readonly path: string;
  /**
   * How the path is compared.
   * @default IngressPathType.PREFIX
   */
  readonly pathType?: IngressPathType;
  /**
   * The one host that has this path. It need not be among the Ingress's `hosts`.
   * @default - each of the Ingress's hosts
   */
  readonly host?: string;
}

/** Props of `ConfigurableIngress`. */
export interface ConfigurableIngressProps extends IngressBackendOptions {
  /**
   * The Ingress's name, and the start of the names of the objects that go with it.
   * @default - the construct's id, in lower case
   */
  readonly name?: string;
  /**
   * The namespace of the Ingress, its Services and its Secrets.
   * @default - that of `service`, or else the chart's
   */
  readonly namespace?: string;
  /**
   * The host, such as `shop.example.com` or `*.example.com`.
   * @default - `hosts`, or else every host
   */
  readonly host?: string;
  /**
   * Several hosts, served alike. They come after `host` if both are set.
   * @default - `host` alone
   */
  readonly hosts?: string[];
  /**
   * One path prefix.
   * @default - `paths`, or else `/`
   */
  readonly path?: string;
  /**
   * Several paths, each with its own Service if need be.
   * @default - `path` alone
   */
  readonly paths?: IngressPath[];
  /**
   * The controller that serves the Ingress. It brings a class name and a dialect.
   * @default - chosen by `className`
   */
  readonly controller?: IIngressController;
  /**
   * The IngressClass. It says nothing about the dialect: the class `nginx` may well be served by Traefik.
   * With `controller`, it must be that controller's class or one of its aliases.
   * @default - that of `controller`, or else the cluster's default class
   */
  readonly className?: string;
  /**
   * How features are spelt for the controller. A feature that it cannot express stops synthesis.
   * @default - that of `controller`, or else `IngressDialect.generic()`
   */
  readonly dialect?: IIngressDialect;
  /**
   * Where the certificate comes from.
   * @default - the resolver of `controller` if it has one, or else `IngressTls.none()`
   */
  readonly tls?: IngressTls;
  /**
   * Whether plain HTTP is redirected to HTTPS (true) or served as well (false).
   * @default - with TLS, a redirect is among the defaults of every dialect that has one
   */
  readonly httpsRedirect?: boolean;
  /**
   * Larger request bodies are answered with 413.
   * @default - the controller's limit: 1 MiB in nginx, none in Traefik
   */
  readonly maxBodySize?: Size;
  /**
   * How long the backend may take to answer, in whole seconds, before the client gets 504.
   * @default - the controller's limit
   */
  readonly timeout?: Duration;
  /**
   * What the controller speaks to the backend.
   * @default - plain HTTP, except that Traefik takes port 443 and ports named `https...` for HTTPS
   */
  readonly backendProtocol?: BackendProtocol;
  /**
   * Whether the matched path is removed, so that `/api/users` reaches the backend of `/api` as `/users`.
   * @default false
   */
  readonly stripPrefix?: boolean;
  /**
   * Whether a cookie keeps each client on one pod.
   * @default false
   */
  readonly stickySessions?: boolean;
  /**
   * The only networks or addresses that may connect. The controller must see the client's own address.
   * @default - everyone
   */
  readonly allowedCidrs?: string[];
  /**
   * A Secret whose only key, `auth`, holds htpasswd lines. Other clients are answered with 401.
   * @default - no authentication
   */
  readonly basicAuthSecretName?: string;
  /**
   * What each request passes, in this order, after `allowedCidrs` and `basicAuthSecretName`.
   * `maxBodySize` and `stripPrefix` act only after the last guard, which therefore judges the path that the client
   * sent.
   * @default - none
   */
  readonly middlewares?: IngressMiddleware[];
  /**
   * The only entry points of Traefik's on which the Ingress is served, such as an internal one.
   * Its paths are refused on the public ones, where another route might lead them to the same Service.
   * @default - the public ones
   */
  readonly entryPoints?: string[];
  /**
   * Whether the Ingress outranks every route that is made outside this app, also a wildcard host with a longer path.
   * A longer path on its own host then loses too, unless it is in this app.
   * @default - on Traefik, its guarded paths on plain hosts do, but leave ACME challenges to whoever answers them
   */
  readonly exclusive?: boolean;
  /**
   * Replaces the dialect's default annotations, even when empty. What another prop requires stays.
   * @default - the dialect's defaults
   */
  readonly annotations?: Record<string, string>;
  /**
   * Merged over the defaults, or over `annotations`. What another prop requires stays.
   * @default - none
   */
  readonly additionalAnnotations?: Record<string, string>;
  /**
   * Labels for the Ingress and the dialect's objects.
   * @default - the chart's alone
   */
  readonly labels?: Record<string, string>;
  /**
   * Says that you put `serviceAnnotations` on the Services that are not in this chart, for instance through Helm
   * values.
   * @default false - such a Service is an error if the dialect needs to annotate it
   */
  readonly servicesAnnotatedElsewhere?: boolean;
}
