import { list, text, Untyped } from '../../manifest/json';
import { annotationOf, placedBodyOf, Resource } from '../../manifest/resource';
import { GATEWAY_API } from '../ecosystems/gateways';
import { ObjectIndex } from '../object-index';
import { pathsOfHttpRoute, Route } from './routes';
import { allowList, RouteGuard, traefikObjects } from './traefik-references';

/** Route kinds that only `diff` looks at. The checks are about Traefik's ranking, in which these take no part. */
export const OTHER_ROUTE_KINDS = ['GRPCRoute', 'Route'];

function openShiftGuards({ body }: Resource): RouteGuard[] {
  const written = ['ip_allowlist', 'ip_whitelist'].map((key) =>
    annotationOf(body, `haproxy.router.openshift.io/${key}`),
  );
  const ranges = text(written.find(Boolean)).match(/\S+/g);
  return ranges ? [allowList(ranges)] : [];
}

/** With no host, the router makes one of the subdomain, or of the name and the namespace. */
function ofOpenShift(resource: Resource): Route {
  const { name, namespace, body } = resource;
  return {
    resource,
    host: text(body.spec?.host) || text(body.spec?.subdomain) || [name, namespace].filter(Boolean).join('-'),
    path: text(body.spec?.path),
    type: 'Prefix',
    holder: body.spec,
    guards: openShiftGuards(resource),
    middlewares: [],
    entryPoints: [],
  };
}

/** A gRPC call is a request for `/service/method`. */
function asHttpMatches(rule: Untyped): Untyped[] {
  return list(rule?.matches).map((match) => {
    const { type, service, method } = match?.method ?? {};
    const isPattern = type === 'RegularExpression' || (method && !service);
    const value = `/${[service ?? (method && '[^/]+'), method].filter(Boolean).join('/')}`;
    return { headers: match?.headers, path: { value, type: isPattern ? 'RegularExpression' : method && 'Exact' } };
  });
}

export function otherRoutes(objects: ObjectIndex): Route[] {
  const ofGrpc = (resource: Resource): Route[] =>
    pathsOfHttpRoute(placedBodyOf(resource), objects.view(traefikObjects), asHttpMatches).map((path) => ({
      ...path,
      resource,
    }));
  return [
    ...objects.ofKind(GATEWAY_API, 'GRPCRoute').flatMap(ofGrpc),
    ...objects.ofKind('route.openshift.io', 'Route').map(ofOpenShift),
  ];
}
