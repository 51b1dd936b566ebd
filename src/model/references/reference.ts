import { text, Untyped } from '../../manifest/json';
import { Resource } from '../../manifest/resource';

/** An object as another one names it. */
export interface Address {
  readonly group: string;
  readonly kind: string;
  readonly namespace: string;
  readonly name: string;
}

/** What the target is to the object that names it. */
export type Relation =
  | 'namespace'
  // Of a pod.
  | 'settings'
  | 'pull-secret'
  | 'claim'
  | 'account'
  | 'pod-class'
  | 'attachment'
  // The Service whose address a controller gives its Ingresses. Traefik runs without it, and the others exit.
  | 'published-service'
  | 'address-service'
  | 'governing-service'
  // Of a claim.
  | 'volume'
  | 'storage-class'
  // Of a claim or an Ingress that names no class.
  | 'default-class'
  // Of a route or a Gateway.
  | 'backend'
  // A backend that the controller makes up, such as a TraefikService or a load balancer's action.
  | 'virtual-backend'
  | 'tls-secret'
  | 'gateway'
  | 'route-class'
  | 'class-parameters'
  | 'route-setting'
  // The users and passwords that a route or a Middleware checks.
  | 'auth-secret'
  // Of certificates.
  | 'issuer'
  | 'issuer-secret'
  | 'challenge-secret'
  | 'solver-class'
  // A ClusterIssuer's may lack a namespace, and then take that of each Certificate.
  | 'solver-ingress'
  | 'solver-gateway'
  | 'ca'
  // Of a webhook, an APIService, a binding, an autoscaler, an Application, and a kind with facts.
  | 'server'
  | 'role'
  | 'subject'
  | 'policy'
  | 'parameter'
  | 'scale-target'
  // Its name is the API group that the APIService serves.
  | 'metrics-api'
  | 'project'
  // What a policy of the Gateway API's kind is attached to.
  | 'policy-target'
  // What the annotation of that name lists.
  | 'wait-for'
  | 'need';

export interface Reference extends Address {
  readonly from: Resource;
  readonly relation: Relation;
  /** The field or annotation that holds the name. */
  readonly field: string;
  /** The part of the object that the field belongs to, such as one webhook of several. */
  readonly holder?: Untyped;
  /** Of a ConfigMap or Secret. */
  readonly key?: string;
  /** Of a Service, by number or by name. */
  readonly port?: number | string;
  /** The object works without the target. */
  readonly optional: boolean;
  /** It needs the target only until it is set up, as a claim needs its class until it is bound. */
  readonly atCreation?: boolean;
}

export type Kind = readonly [group: string, kind: string];

type Details = Partial<Pick<Reference, 'holder' | 'key' | 'port' | 'optional' | 'atCreation'>> & {
  readonly namespace?: unknown;
};

/** Notes a reference, if `name` is one. With no namespace, the target is in that of the object. */
export type Refer = (
  from: Resource,
  relation: Relation,
  kind: Kind,
  name: unknown,
  field: string,
  details?: Details,
) => void;

const NO_DETAILS: Details = {};

export function referrer(found: (reference: Reference) => void): Refer {
  return (from, relation, type, name, field, details = NO_DETAILS) => {
    if (typeof name !== 'string' || name === '') return;
    const { namespace, holder, key, port, optional = false, atCreation } = details;
    const home = text(namespace) || from.namespace;
    found({
      from,
      relation,
      group: type[0],
      kind: type[1],
      namespace: home,
      name,
      field,
      holder,
      key,
      port,
      optional,
      atCreation,
    });
  };
}

/** The target is looked for beside each object that it is used on. */
export const ANY_NAMESPACE = '*';

export const CONFIG_MAP: Kind = ['', 'ConfigMap'];
export const SECRET: Kind = ['', 'Secret'];
export const SERVICE: Kind = ['', 'Service'];
