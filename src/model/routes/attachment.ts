// Which listeners of a Gateway take a route, by the rules of the Gateway API.
import { list, record, text, Untyped } from '../../manifest/json';
import { Resource } from '../../manifest/resource';
import { GATEWAY_API } from '../ecosystems/gateways';
import { keyedView, ObjectIndex } from '../object-index';
import { references } from '../references';
import { Reference } from '../references/reference';
import { targetOf } from '../resolve';
import { matchesSelector, namespaceLabels } from '../selectors';

/** The tests that a listener puts to a route, in their order. */
export type Refusal = 'section' | 'port' | 'kind' | 'namespace' | 'hostname';

export interface Attachment {
  readonly parent: Reference;
  /** Undefined if the parent is no Gateway of the input. */
  readonly gateway?: Resource;
  /** Those that take the route. If none does, those that got furthest. */
  readonly listeners: readonly Untyped[];
  /** The test that the last of them failed. */
  readonly refusal?: Refusal;
}

const KINDS_BY_PROTOCOL: Readonly<Record<string, readonly string[]>> = {
  HTTP: ['HTTPRoute', 'GRPCRoute'],
  HTTPS: ['HTTPRoute', 'GRPCRoute'],
  TLS: ['TLSRoute', 'TCPRoute'],
  TCP: ['TCPRoute'],
  UDP: ['UDPRoute'],
};

/** Whether some request has both host names. An absent one is any, and `*.` stands for one label or more. */
function hostsIntersect(a: unknown, b: unknown): boolean {
  const isUnder = (host: string, wildcard: string): boolean => wildcard[0] === '*' && host.endsWith(wildcard.slice(1));
  return !a || !b || a === b || isUnder(text(a), text(b)) || isUnder(text(b), text(a));
}

export function hostnamesOf({ body }: Resource): string[] {
  return list(body.spec?.hostnames).map(text);
}

function takesKind({ protocol, allowedRoutes }: Untyped, { kind }: Resource): boolean {
  const kinds = list(allowedRoutes?.kinds).map((each) => each?.kind);
  if (kinds.length > 0) return kinds.includes(kind);
  return !Object.hasOwn(KINDS_BY_PROTOCOL, protocol) || KINDS_BY_PROTOCOL[protocol].includes(kind);
}

/** What the input does not show, such as the labels of a namespace that it lacks, is taken to fit. */
function takesNamespace(objects: ObjectIndex, listener: Untyped, gateway: Resource, { namespace }: Resource): boolean {
  const { from = 'Same', selector } = record(listener.allowedRoutes?.namespaces);
  if (!namespace || from === 'All') return true;
  if (from === 'Same') return !gateway.namespace || gateway.namespace === namespace;
  const keys = [
    ...Object.keys(record(selector?.matchLabels)),
    ...list(selector?.matchExpressions).map((each) => each?.key),
  ];
  const isShown =
    objects.find('', 'Namespace', '', namespace) || keys.every((key) => key === 'kubernetes.io/metadata.name');
  return !isShown || matchesSelector(selector, namespaceLabels(objects, namespace));
}

function attach(objects: ObjectIndex, parent: Reference): Attachment {
  const { from: route, holder, group, kind } = parent;
  const gateway = group === GATEWAY_API && kind === 'Gateway' ? targetOf(objects, parent) : undefined;
  if (!gateway) return { parent, listeners: [] };
  const hosts = hostnamesOf(route);
  const tests: [Refusal, (listener: Untyped) => boolean][] = [
    ['section', ({ name }) => !holder.sectionName || name === holder.sectionName],
    ['port', ({ port }) => !holder.port || port === holder.port],
    ['kind', (listener) => takesKind(listener, route)],
    ['namespace', (listener) => takesNamespace(objects, listener, gateway, route)],
    ['hostname', ({ hostname }) => hosts.length === 0 || hosts.some((host) => hostsIntersect(hostname, host))],
  ];
  let listeners: readonly Untyped[] = list(gateway.body.spec?.listeners).map(record);
  for (const [refusal, passes] of listeners.length > 0 ? tests : []) {
    const left = listeners.filter(passes);
    if (left.length === 0) return { parent, gateway, listeners, refusal };
    listeners = left;
  }
  return { parent, gateway, listeners };
}

/** One for each parent that a route names. */
export const attachmentsOf = keyedView((objects, route: Resource): Attachment[] =>
  references(objects, route, 'gateway').map((parent) => attach(objects, parent)),
);

/** Those that do not refuse it. A Service as a parent is the mesh, and no way in. */
export function gatewaysServing(objects: ObjectIndex, route: Resource): Attachment[] {
  return attachmentsOf(objects, route).filter(({ refusal, parent }) => !refusal && parent.kind !== 'Service');
}

/** The listeners that serve one host name of a route. */
export function listenersServing({ listeners, refusal }: Attachment, host: string): Untyped[] {
  return refusal ? [] : listeners.filter(({ hostname }) => hostsIntersect(hostname, host));
}

function grantedUses(objects: ObjectIndex): Set<string> {
  const uses = objects
    .ofKind(GATEWAY_API, 'ReferenceGrant')
    .flatMap(({ namespace, body }) =>
      list(body.spec?.from).flatMap((from) =>
        list(body.spec.to).map((to) =>
          [from?.group, from?.kind, from?.namespace, text(to?.group), to?.kind, namespace, text(to?.name)].join('/'),
        ),
      ),
    );
  return new Set(uses);
}

/** Whether a route or a Gateway may use what it names. In another namespace, that takes a ReferenceGrant there. */
export function isGranted(objects: ObjectIndex, { from, group, kind, namespace, name }: Reference): boolean {
  if (!from.namespace || namespace === from.namespace) return true;
  const user = [from.group, from.kind, from.namespace, group, kind].join('/');
  return [namespace, ''].some((home) =>
    [name, ''].some((one) => objects.view(grantedUses).has(`${user}/${home}/${one}`)),
  );
}
