import { errorAt, Finding } from '../../findings/finding';
import { annotationOf, labelOf, Resource } from '../../manifest/resource';
import { ObjectIndex } from '../../model/object-index';
import { classNameOf } from '../../model/references/routes';
import { stemOf } from '../../model/routes/route-order';
import { backendsOf, neighbouringRoutes, Route, sharesEntryPoint } from '../../model/routes/routes';
import { isCertain, TLS_OPTIONS, tlsOptionsOf, traefikObjects } from '../../model/routes/traefik-references';
import { Check } from '../check';
import { describeRoute } from './describe';

const REWRITE_TARGET = 'nginx.ingress.kubernetes.io/rewrite-target';

function firstBy(routes: readonly Route[], keysOf: (route: Route) => string[]): Map<string, Route> {
  return new Map(routes.toReversed().flatMap((route) => keysOf(route).map((key) => [key, route] as const)));
}

/** Its host with each of its backends, and then `suffix`. */
function destinationsOf(objects: ObjectIndex, route: Route, suffix = ''): string[] {
  return backendsOf(objects, route).map((backend) => `${route.host} ${backend} ${suffix}`);
}

/** An open `/pub` that is stripped turns `/pub/admin` into the `/admin` that the same backend has behind a guard. */
export const strippedPastGuard: Check = ({ objects }) => {
  const routes = objects.view(neighbouringRoutes);
  const guarded = firstBy(
    routes.filter(({ guards }) => guards.some(isCertain)),
    (route) => destinationsOf(objects, route),
  );
  if (guarded.size === 0) return [];
  const strips = ({ middlewares, resource, path }: Route): boolean =>
    stemOf(path) !== '' &&
    (middlewares.some((id) => objects.view(traefikObjects).strips(id)) ||
      /^\/\$\d$/.test(annotationOf(resource.body, REWRITE_TARGET) ?? ''));
  const findings = new Map<Route, Finding>();
  for (const open of routes) {
    if (open.guards.length > 0 || !strips(open)) continue;
    const shared = destinationsOf(objects, open).findIndex(
      (key) => guarded.has(key) && sharesEntryPoint(open, guarded.get(key)!),
    );
    if (shared < 0) continue;
    const closed = guarded.get(destinationsOf(objects, open)[shared])!;
    const blamed = [open, closed].find(({ resource }) => !resource.external)?.resource;
    if (!blamed || findings.has(closed)) continue;
    const cause =
      `${describeRoute(open)} is open and stripped, ` +
      `so through it anyone reaches every path of Service ${backendsOf(objects, open)[shared].split('/')[1]}, ` +
      `also those behind the ${closed.guards[0].name} of ${labelOf(closed.resource)}`;
    findings.set(closed, errorAt(blamed, 'guard-undone', cause, 'guard both routes, or do not strip the open one'));
  }
  return [...findings.values()];
};

/**
 * Where two routes of one host name different TLS options, Traefik uses its defaults for both, which ask for no
 * certificate.
 */
export const clientCertificateDropped: Check = ({ objects }) => {
  const routes = objects.view(neighbouringRoutes).filter(({ resource }) => resource.kind === 'Ingress');
  const keyOf = ({ host, resource }: Route): string => `${classNameOf(resource)} ${host}`;
  const optionsOf = ({ resource }: Route): string =>
    tlsOptionsOf(resource.body)
      .map(({ id }) => id)
      .join();
  const guarded = firstBy(
    routes.filter((route) => optionsOf(route) && route.guards.some(({ type }) => type === 'client certificate')),
    (route) => [keyOf(route)],
  );
  const findings = new Map<Resource, Finding>();
  for (const other of guarded.size > 0 ? routes : []) {
    const closed = guarded.get(keyOf(other));
    const isPlain = other.entryPoints.join() === 'web';
    if (!closed || isPlain || optionsOf(other) === optionsOf(closed) || !sharesEntryPoint(other, closed)) continue;
    const blamed = [closed, other].find(({ resource }) => !resource.external)?.resource;
    const cause =
      `${labelOf(closed.resource)} asks for a client certificate, ` +
      `but ${labelOf(other.resource)} serves ${other.host} with other TLS options, so Traefik asks for none`;
    if (blamed) findings.set(blamed, errorAt(blamed, 'guard-undone', cause, `give both the same ${TLS_OPTIONS}`));
  }
  return [...findings.values()];
};
