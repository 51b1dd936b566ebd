import { IIngressDialect } from './dialect';

/** An ingress controller that Ingresses and HTTP-01 issuers can be pointed at. */
export interface IIngressController {
  /** The IngressClass that it serves. */
  readonly className: string;
  /** The other IngressClasses that it serves. */
  readonly classAliases: string[];
  /** How features are spelt for it. */
  readonly dialect: IIngressDialect;

  /** Lets cert-manager's HTTP-01 challenges past the controller's HTTPS redirect and its own ACME resolver. */
  allowHttp01Challenges(): void;
}

/** A controller that orders certificates itself, as Traefik does. */
export interface ICertificateResolver {
  /** The name by which an Ingress asks for it. */
  readonly resolverName: string;
  /** Whether it can get wildcard certificates, which takes DNS-01. */
  readonly supportsWildcards: boolean;
}

/** The controller itself, if it orders certificates. */
export function resolverOf(controller: IIngressController | undefined): ICertificateResolver | undefined {
  const resolver = controller as ICertificateResolver | undefined;
  return resolver?.resolverName === undefined ? undefined : resolver;
}
