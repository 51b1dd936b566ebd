import { Finding, warningAt } from '../../findings/finding';
import { annotationOf, labelOf, Resource } from '../../manifest/resource';
import { ObjectIndex } from '../../model/object-index';
import { classNameOf } from '../../model/references/routes';
import { stemOf, stemsAbove } from '../../model/routes/route-order';
import { backendsOf, neighbouringRoutes, Route } from '../../model/routes/routes';
import {
  isCertain,
  PRIORITY_FOR,
  TLS_OPTIONS,
  tlsOptionsOf,
  traefikObjects,
} from '../../model/routes/traefik-references';
import { Check } from '../check';
import { describeRoute } from './route-order';

const REWRITE_TARGET = 'nginx.ingress.kubernetes.io/rewrite-target';

function firstBy(routes: readonly Route[], keysOf: (route: Route) => string[]): Map<string, Route> {
  return new Map(routes.toReversed().flatMap((route) => keysOf(route).map((key) => [key, route] as const)));
}

/** Its host with each of its backends, and then `suffix`. */
function destinationsOf(objects: ObjectIndex, route: Route, suffix = ''): string[] {
  return backendsOf(objects, route).map((backend) => `${route.host} ${backend} ${suffix}`);
}

function meet({ entryPoints: first }: Route, { entryPoints: second }: Route): boolean {
  return first.length === 0 || second.length === 0 || first.some((name) => second.includes(name));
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
    const shared = destinationsOf(objects, open).findIndex((key) => guarded.has(key) && meet(open, guarded.get(key)!));
    if (shared < 0) continue;
    const closed = guarded.get(destinationsOf(objects, open)[shared])!;
    const blamed = [open, closed].find(({ resource }) => !resource.external)?.resource;
    if (!blamed || findings.has(closed)) continue;
    const cause =
      `${describeRoute(open)} is open and stripped, ` +
      `so through it anyone reaches every path of Service ${backendsOf(objects, open)[shared].split('/')[1]}, ` +
      `also those behind the ${closed.guards[0].name} of ${labelOf(closed.resource)}`;
    findings.set(closed, warningAt(blamed, 'guard-undone', cause, 'guard both routes, or do not strip the open one'));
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
    if (!closed || isPlain || optionsOf(other) === optionsOf(closed) || !meet(other, closed)) continue;
    const blamed = [closed, other].find(({ resource }) => !resource.external)?.resource;
    const cause =
      `${labelOf(closed.resource)} asks for a client certificate, ` +
      `but ${labelOf(other.resource)} serves ${other.host} with other TLS options, so Traefik asks for none`;
    if (blamed) findings.set(blamed, warningAt(blamed, 'guard-undone', cause, `give both the same ${TLS_OPTIONS}`));
  }
  return [...findings.values()];
};

/** An open route that has one more entry point than the guarded route below it serves the guarded path there. */
export const openOnFurtherEntryPoint: Check = ({ objects }) => {
  const routes = objects
    .view(neighbouringRoutes)
    .filter(({ type, entryPoints }) => type !== 'Pattern' && entryPoints[0]);
  const open = firstBy(
    routes.filter(({ guards, type, entryPoints }) => guards.length === 0 && type === 'Prefix' && entryPoints[1]),
    (route) => destinationsOf(objects, route, stemOf(route.path)),
  );
  const guarded = open.size > 0 ? routes.filter(({ guards }) => guards.some(isCertain)) : [];
  const covered = new Set(
    guarded.flatMap((route) => route.entryPoints.flatMap((name) => destinationsOf(objects, route, route.path + name))),
  );
  const findings = new Map<Resource, Finding>();
  for (const closed of guarded) {
    // Deny routes, or Traefik's own redirect, look after the public entry points.
    const isOurs = annotationOf(closed.resource.body, PRIORITY_FOR) !== undefined;
    const isClosed = (name: string): boolean =>
      destinationsOf(objects, closed, closed.path + name).some((key) => covered.has(key)) ||
      name === 'web' ||
      (isOurs && name === 'websecure');
    const above = stemsAbove(closed.path).flatMap((stem) => destinationsOf(objects, closed, stem));
    for (const wider of above.flatMap((key) => open.get(key) ?? [])) {
      const further = wider.entryPoints.find((name) => !isClosed(name));
      const blamed = [closed, wider].find(({ resource }) => !resource.external)?.resource;
      if (!further || !blamed || !meet(wider, closed)) continue;
      const cause =
        `${describeRoute(closed)} is not on the entry point ${further}, ` +
        `where ${describeRoute(wider)} serves it without its ${closed.guards[0].name}`;
      findings.set(blamed, warningAt(blamed, 'guard-undone', cause, `give the guarded route that entry point too`));
    }
  }
  return [...findings.values()];
};
