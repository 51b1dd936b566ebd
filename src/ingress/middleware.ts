import { checkFactories } from '../props/factories';

/** Options of `IngressMiddleware.forwardAuth`. */
export interface ForwardAuthOptions {
  /** The URL that is asked about each request. Any answer but 2xx stops the request. */
  readonly url: string;
  /**
   * The headers of its answer that are passed to the backend, such as `X-Auth-Request-User`. A client's own are
   * removed.
   * @default - none
   */
  readonly responseHeaders?: string[];
  /**
   * Where a client is sent when the answer is 401.
   * @default - the client gets the 401
   */
  readonly signInUrl?: string;
  /**
   * Whether the login server is told the `X-Forwarded-*` headers of a trusted proxy in front of the controller.
   * @default false - it is told what the controller saw
   */
  readonly trustForwardedHeaders?: boolean;
}

/** Options of `IngressMiddleware.redirect`. */
export interface RedirectOptions {
  /** Where clients are sent, such as `https://example.com`. It has no query or fragment. */
  readonly url: string;
  /**
   * Whether the request's path and query are added to `url`.
   * @default true
   */
  readonly keepPath?: boolean;
  /**
   * Whether the status is 301, which browsers remember, or 302.
   * @default false
   */
  readonly permanent?: boolean;
}

/** Options of `IngressMiddleware.headers`. An empty value removes the header. */
export interface HeaderOptions {
  /**
   * Headers to set on the way to the backend.
   * @default - none
   */
  readonly request?: Record<string, string>;
  /**
   * Headers to set on the way to the client.
   * @default - none
   */
  readonly response?: Record<string, string>;
}

/** Options of `IngressMiddleware.existing`. */
export interface ExistingMiddlewareOptions {
  /**
   * The Middleware's namespace.
   * @default - the Ingress's
   */
  readonly namespace?: string;
  /**
   * The provider of Traefik's that defines it, such as `file`.
   * @default - it is a Middleware object
   */
  readonly provider?: string;
  /**
   * Whether it may turn requests away. It then runs before the path is rewritten, and the route closes when it is
   * missing.
   * @default true
   */
  readonly guard?: boolean;
}

/** A Middleware that is defined elsewhere. */
export interface ExistingMiddleware extends ExistingMiddlewareOptions {
  /** Its name. */
  readonly name: string;
}

/** One middleware as a dialect sees it. Exactly one member is set. */
export interface IngressStep {
  /**
   * The only networks that get through.
   * @default - another member is set
   */
  readonly allowedCidrs?: string[];
  /**
   * The Secret with the only users that get through.
   * @default - another member is set
   */
  readonly basicAuthSecretName?: string;
  /**
   * The login server that is asked.
   * @default - another member is set
   */
  readonly forwardAuth?: ForwardAuthOptions;
  /**
   * Where clients are sent.
   * @default - another member is set
   */
  readonly redirect?: RedirectOptions;
  /**
   * The headers that are set.
   * @default - another member is set
   */
  readonly headers?: HeaderOptions;
  /**
   * The Middleware that is run.
   * @default - another member is set
   */
  readonly existing?: ExistingMiddleware;
}

/** Something that a request passes on its way to the backend. */
export class IngressMiddleware {
  /** Lets only these networks or addresses through, as the prop `allowedCidrs` does. */
  public static allowList(cidrs: string[]): IngressMiddleware {
    return new IngressMiddleware({ allowedCidrs: cidrs });
  }

  /** Lets only the users in this Secret through, as the prop `basicAuthSecretName` does. */
  public static basicAuth(secretName: string): IngressMiddleware {
    return new IngressMiddleware({ basicAuthSecretName: secretName });
  }

  /** Asks a login server, such as oauth2-proxy or Authelia, about each request. */
  public static forwardAuth(options: ForwardAuthOptions): IngressMiddleware {
    return new IngressMiddleware({ forwardAuth: options });
  }

  /** Sends every client elsewhere. No request reaches the backend. */
  public static redirect(options: RedirectOptions): IngressMiddleware {
    return new IngressMiddleware({ redirect: options });
  }

  /** Sets or removes headers. */
  public static headers(options: HeaderOptions): IngressMiddleware {
    return new IngressMiddleware({ headers: options });
  }

  /** One of Traefik's Middlewares that is defined elsewhere, by its plain name. */
  public static existing(name: string, options: ExistingMiddlewareOptions = {}): IngressMiddleware {
    return new IngressMiddleware({ existing: { ...options, name } });
  }

  /** @internal */
  public readonly _step: IngressStep;

  private constructor(step: IngressStep) {
    this._step = step;
  }
}

checkFactories('IngressMiddleware', IngressMiddleware);
