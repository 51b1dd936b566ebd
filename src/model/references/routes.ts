import { list, record, text, Untyped } from '../../manifest/json';
import { annotationOf, placedBodyOf, Resource } from '../../manifest/resource';
import { GATEWAY_API } from '../ecosystems/gateways';
import { ObjectIndex } from '../object-index';
import {
  middlewaresOf,
  OLD_TRAEFIK_GROUP,
  RouteSetting,
  tlsOptionsOf,
  TRAEFIK_GROUP,
} from '../routes/traefik-references';
import { Kind, Refer, SECRET, SERVICE } from './reference';

export const NETWORKING = 'networking.k8s.io';
export const LEGACY_CLASS = 'kubernetes.io/ingress.class';

export const INGRESS_CLASS: Kind = [NETWORKING, 'IngressClass'];
/** No object: it is defined in an annotation of the Ingress. */
const ACTION: Kind = ['alb.ingress.kubernetes.io', 'Action'];

const NGINX_AUTH_SECRET = 'nginx.ingress.kubernetes.io/auth-secret';

/** These go by the id that Traefik knows them by. */
function referToSettings(route: Resource, settings: readonly RouteSetting[], refer: Refer): void {
  for (const { kind, id, field, holder } of settings)
    refer(route, 'route-setting', [TRAEFIK_GROUP, kind], id, field, { holder });
}

/**
 * The class that an Ingress names in its field or else in the old annotation. Empty if it takes the cluster's default.
 */
export function classNameOf(ingress: Resource): string {
  return text(ingress.body.spec?.ingressClassName) || (annotationOf(ingress.body, LEGACY_CLASS) ?? '');
}

function ofBackend(ingress: Resource, holder: Untyped, refer: Refer): void {
  if (!holder?.service) return;
  const { name, port } = holder.service;
  // With use-annotation, AWS's controller reads an action and not a Service.
  if (port?.name === 'use-annotation') refer(ingress, 'virtual-backend', ACTION, name, 'backend.service', { holder });
  else
    refer(ingress, 'backend', SERVICE, name, 'backend.service', {
      holder,
      port: port?.name || port?.number || undefined,
    });
}

function ofAnnotations(ingress: Resource, refer: Refer): void {
  referToSettings(ingress, [...middlewaresOf(ingress.body), ...tlsOptionsOf(ingress.body)], refer);
  const [name, namespace] = (annotationOf(ingress.body, NGINX_AUTH_SECRET) ?? '').split('/').reverse();
  refer(ingress, 'auth-secret', SECRET, name, NGINX_AUTH_SECRET, { namespace });
}

function ofIngress(ingress: Resource, refer: Refer): void {
  const { spec, metadata } = ingress.body;
  if (spec?.defaultBackend) ofBackend(ingress, spec.defaultBackend, refer);
  const rules = list(spec?.rules);
  for (let rule = 0; rule < rules.length; rule++) {
    const paths = list(rules[rule]?.http?.paths);
    for (let path = 0; path < paths.length; path++) ofBackend(ingress, paths[path]?.backend, refer);
  }
  if (spec?.tls)
    list(spec.tls).forEach((tls) =>
      refer(ingress, 'tls-secret', SECRET, tls?.secretName, 'tls.secretName', { holder: tls }),
    );
  // Controllers match the old annotation with no IngressClass object.
  const field = spec?.ingressClassName ? 'ingressClassName' : LEGACY_CLASS;
  const className = classNameOf(ingress);
  if (className) refer(ingress, 'route-class', INGRESS_CLASS, className, field, { optional: field === LEGACY_CLASS });
  else refer(ingress, 'default-class', INGRESS_CLASS, 'default', 'ingressClassName');
  if (metadata?.annotations) ofAnnotations(ingress, refer);
}

function ofMiddleware(middleware: Resource, refer: Refer): void {
  const body = placedBodyOf(middleware);
  for (const way of ['basicAuth', 'digestAuth'])
    refer(middleware, 'auth-secret', SECRET, body.spec?.[way]?.secret, `${way}.secret`);
  referToSettings(middleware, middlewaresOf(body, body.spec?.chain), refer);
}

function ofIngressClass(ingressClass: Resource, refer: Refer): void {
  const { apiGroup, kind, name, namespace } = record(ingressClass.body.spec?.parameters);
  refer(ingressClass, 'class-parameters', [text(apiGroup), text(kind)], name, 'parameters', { namespace });
}

function ofIngressRoute(route: Resource, refer: Refer): void {
  const { spec } = route.body;
  for (const rule of list(spec?.routes)) {
    for (const { kind = 'Service', name, namespace, port } of list(rule?.services).filter(Boolean))
      if (kind === 'Service' && !text(name).includes('@'))
        refer(route, 'backend', SERVICE, name, 'routes.services', { namespace, port, holder: rule });
      else
        refer(route, 'virtual-backend', [route.group, 'TraefikService'], name, 'routes.services', {
          namespace,
          holder: rule,
        });
    referToSettings(route, middlewaresOf(placedBodyOf(route), rule), refer);
  }
  refer(route, 'tls-secret', SECRET, spec?.tls?.secretName, 'tls.secretName');
  referToSettings(route, tlsOptionsOf(placedBodyOf(route)), refer);
}

/** The Gateway API names an object by group, kind, namespace and name, with a default for each but the name. */
function objectsIn(references: unknown, [group, kind]: Kind): (Untyped & { type: Kind })[] {
  return list(references).map((each) => ({ ...each, type: [each?.group ?? group, text(each?.kind) || kind] }));
}

export function gatewaysIn(parentRefs: unknown): ReturnType<typeof objectsIn> {
  return objectsIn(parentRefs, [GATEWAY_API, 'Gateway']);
}

function ofGatewayRoute(route: Resource, refer: Refer): void {
  for (const holder of gatewaysIn(route.body.spec?.parentRefs))
    refer(route, 'gateway', holder.type, holder.name, 'parentRefs', { namespace: holder.namespace, holder });
  for (const rule of list(route.body.spec?.rules)) {
    for (const { type, name, namespace, port } of objectsIn(rule?.backendRefs, SERVICE))
      refer(route, 'backend', type, name, 'backendRefs', { namespace, port, holder: rule });
    referToSettings(route, middlewaresOf(placedBodyOf(route), rule), refer);
  }
}

function ofGateway(gateway: Resource, refer: Refer): void {
  const { spec } = gateway.body;
  refer(gateway, 'route-class', [GATEWAY_API, 'GatewayClass'], spec?.gatewayClassName, 'gatewayClassName');
  for (const listener of list(spec?.listeners)) {
    for (const { type, name, namespace } of objectsIn(listener?.tls?.certificateRefs, SECRET))
      refer(gateway, 'tls-secret', type, name, 'certificateRefs', { namespace });
  }
}

/** Its port is the pod's, and so none of the Service's. */
function ofOpenShiftRoute(route: Resource, refer: Refer): void {
  const { spec } = route.body;
  for (const { type, name } of objectsIn([spec?.to, ...list(spec?.alternateBackends)], SERVICE))
    refer(route, 'backend', type, name, 'to', { holder: spec });
}

function ofHttpProxy(proxy: Resource, refer: Refer): void {
  const { spec } = proxy.body;
  for (const service of [...list(spec?.routes), spec?.tcpproxy].flatMap((route) => list(route?.services)))
    refer(proxy, 'backend', SERVICE, service?.name, 'routes.services', { port: service?.port });
}

const ROUTES: readonly [string[], string[], (route: Resource, refer: Refer) => void][] = [
  [[NETWORKING], ['Ingress'], ofIngress],
  [[NETWORKING], ['IngressClass'], ofIngressClass],
  [[TRAEFIK_GROUP, OLD_TRAEFIK_GROUP], ['IngressRoute', 'IngressRouteTCP', 'IngressRouteUDP'], ofIngressRoute],
  [[GATEWAY_API], ['HTTPRoute', 'GRPCRoute', 'TLSRoute', 'TCPRoute', 'UDPRoute'], ofGatewayRoute],
  [[TRAEFIK_GROUP, OLD_TRAEFIK_GROUP], ['Middleware'], ofMiddleware],
  [[GATEWAY_API], ['Gateway'], ofGateway],
  [['route.openshift.io'], ['Route'], ofOpenShiftRoute],
  [['projectcontour.io'], ['HTTPProxy'], ofHttpProxy],
];

export function referencesOfRoutes(objects: ObjectIndex, refer: Refer): void {
  for (const [groups, kinds, read] of ROUTES)
    for (const group of groups)
      for (const kind of kinds) objects.ofKind(group, kind).forEach((route) => read(route, refer));
}
