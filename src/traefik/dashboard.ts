import { Construct } from 'constructs';
import { ExactObject } from '../chart/exact-object';
import { PropChecker } from '../common/prop-checker';
import { oneHost } from '../manifest/value-syntax';
import { HttpEntryPoint } from '../ingress/dialect-options';
import { refuseHiddenClients } from '../ingress/dialects/shared';
import { addSteps, idOf, routeClassAnnotations, TRAEFIK_API } from '../ingress/dialects/traefik/objects';
import { IngressMiddleware } from '../ingress/middleware';
import { hasAllowList, isGuard, stepsOf } from '../ingress/steps';
import { bindCertificate, TlsOwner, TraefikCertificate } from './tls';

/** Where Traefik's dashboard and its read-only API are served, and who may see them. */
export interface TraefikDashboardOptions {
  /** A host for the dashboard alone, such as `traefik.example.com`. */
  readonly host: string;
  /** What requests pass through, in order. At least one must be a guard: a login, a password or an allow-list. */
  readonly middlewares: IngressMiddleware[];
  /**
   * The HTTPS entry point that serves it.
   * @default "websecure"
   */
  readonly entryPoint?: string;
  /**
   * Its certificate.
   * @default - one that Traefik has for the host already, or else the default certificate
   */
  readonly certificate?: TraefikCertificate;
}

/** What the dashboard needs to know of its Traefik. */
export interface DashboardOwner extends TlsOwner {
  readonly routeClass: string;
  readonly allowCrossNamespace: boolean;
  readonly entryPoints: readonly HttpEntryPoint[];
  readonly allowListed: Set<string>;
}

/** Above any Ingress, since one for `*.example.com` has a longer rule and would take the host. */
const PRIORITY = 2_000_000;
const ONE_HOST = oneHost('one lower-case host, such as traefik.example.com');

/** The dashboard has no port of its own, so if Traefik drops this route for a broken guard, nothing reaches it. */
export function emitDashboard(parent: Construct, options: TraefikDashboardOptions, owner: DashboardOwner): void {
  const { host, middlewares, entryPoint = 'websecure', certificate } = options;
  const scope = new Construct(parent, 'dashboard');
  const check = new PropChecker(scope);
  const metadata = { ...owner.metadata, name: `${owner.metadata.name}-dashboard` };
  const served = owner.entryPoints.find(({ name, tls }) => name === entryPoint && tls);
  const steps = stepsOf(check, { middlewares });
  refuseHiddenClients(scope, steps, served ?? {});
  if (hasAllowList(steps)) owner.allowListed.add(entryPoint);
  const references = addSteps(scope, metadata, steps).map((each) =>
    each.provider === undefined ? { name: each.name, namespace: each.namespace } : { name: idOf(each) },
  );

  check.syntax('invalid-host', 'dashboard.host', host, ONE_HOST);
  if (!served) {
    const cause = `dashboard.entryPoint is ${JSON.stringify(entryPoint)}`;
    check.refuse('invalid-entry-point', cause, 'name an HTTPS entry point');
  }
  if (!steps.some(isGuard)) {
    check.refuse(
      'open-dashboard',
      'dashboard.middlewares has no guard, so anyone could read every route and backend',
      'add IngressMiddleware.forwardAuth(), basicAuth() or allowList()',
    );
  }
  const foreign = references.find(({ namespace }) => namespace !== undefined && namespace !== metadata.namespace);
  if (foreign && !owner.allowCrossNamespace) {
    check.refuse(
      'conflicting-props',
      `dashboard.middlewares has ${foreign.name} of the namespace ${foreign.namespace}, which Traefik would not use`,
      `move it to ${metadata.namespace}, or set allowCrossNamespace`,
    );
  }

  const bound =
    certificate &&
    bindCertificate(scope, certificate, { ...owner, prop: 'dashboard.certificate', purpose: 'dashboard' });
  const services = [{ kind: 'TraefikService', name: 'api@internal' }];
  new ExactObject(scope, 'route', {
    apiVersion: TRAEFIK_API,
    kind: 'IngressRoute',
    metadata: { ...metadata, annotations: routeClassAnnotations(owner.routeClass) },
    spec: {
      entryPoints: [entryPoint],
      routes: [{ kind: 'Rule', match: `Host(\`${host}\`)`, priority: PRIORITY, middlewares: references, services }],
      tls: bound && 'resolver' in bound ? { certResolver: bound.resolver, domains: [bound.domain] } : (bound ?? {}),
    },
  });
}
