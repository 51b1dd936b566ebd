import { errorAt, Finding, warningAt } from '../../findings/finding';
import { listAnnotation } from '../../manifest/annotations';
import { list, text } from '../../manifest/json';
import { NearNames } from '../../manifest/near-names';
import { annotationOf, labelOf, Resource } from '../../manifest/resource';
import { isOfFluxUser } from '../../model/argo-cd-use';
import { keyedView, ObjectIndex } from '../../model/object-index';
import { references } from '../../model/references';
import { Reference } from '../../model/references/reference';
import { classNameOf, NETWORKING } from '../../model/references/routes';
import { isMet, resolve, targetOf } from '../../model/resolve';
import { holdsDenyRoutes } from '../../model/routes/routes';
import {
  installsServing,
  providerOf,
  traefikClasses,
  TraefikInstall,
  traefikInstalls,
} from '../../model/routes/traefik-installs';
import {
  CRD_PROVIDER,
  ENTRY_POINTS,
  MIDDLEWARES,
  OLD_TRAEFIK_GROUP,
  PRIORITY_FOR,
  RESOLVER,
  TLS_OPTIONS,
  TRAEFIK_GROUP,
  traefikId,
} from '../../model/routes/traefik-references';
import { Check } from '../check';
import { describeRoute } from './describe';
import { fallbackOf } from './open-neighbour';

type Kind = 'Middleware' | 'TLSOption';

/** What an Ingress or an IngressRoute asks of Traefik. */
interface Needs {
  readonly entryPoints: string[];
  readonly resolver?: string;
  readonly settings: readonly Reference[];
  readonly backends: readonly Reference[];
}

const ASKING = [MIDDLEWARES, TLS_OPTIONS, ENTRY_POINTS, RESOLVER];
const FINDINGS = { Middleware: 'unknown-middleware', TLSOption: 'unknown-tls-option' } as const;
/** Anything else is a placeholder that some tool fills in. */
const LITERAL = /^[\w.@/-]+$/;

function needsOf(objects: ObjectIndex, route: Resource): Needs {
  const { kind, body } = route;
  const settings = new Map(references(objects, route, 'route-setting').map((each) => [each.kind + each.name, each]));
  return {
    entryPoints: kind === 'Ingress' ? listAnnotation(body, ENTRY_POINTS) : list(body.spec?.entryPoints).map(text),
    resolver: kind === 'Ingress' ? annotationOf(body, RESOLVER) : text(body.spec?.tls?.certResolver),
    settings: [...settings.values()],
    backends: references(objects, route, 'backend'),
  };
}

/** A plain-HTTP Ingress has the faults of the Ingress that it goes with, so only what it adds is judged. */
function ownNeedsOf(objects: ObjectIndex, route: Resource): Needs {
  const own = needsOf(objects, route);
  const mainName = route.kind === 'Ingress' && /^(.+)-http$/.exec(route.name)?.[1];
  const main = objects.find(NETWORKING, 'Ingress', route.namespace, mainName);
  if (!main || main.external || classNameOf(main) !== classNameOf(route)) return own;
  const { entryPoints, resolver, settings, backends } = needsOf(objects, main);
  const isAdded = ({ kind, name }: Reference): boolean =>
    ![...settings, ...backends].some((each) => each.kind === kind && each.name === name);
  return {
    entryPoints: own.entryPoints.filter((name) => !entryPoints.includes(name)),
    resolver: own.resolver === resolver ? undefined : own.resolver,
    settings: own.settings.filter(isAdded),
    backends: own.backends.filter(isAdded),
  };
}

/** The ids of one kind in the input, to suggest in place of a wrong one. */
const definedIn = keyedView((objects, kind: Kind) => {
  const all = [TRAEFIK_GROUP, OLD_TRAEFIK_GROUP].flatMap((group) => objects.ofKind(group, kind));
  const ids = new Set(all.flatMap(({ namespace, name }) => (namespace ? traefikId(namespace, name) : [])));
  return {
    ids,
    near: new NearNames([...ids].map((name) => ({ name }))),
    idByName: new Map(all.map(({ namespace, name }) => [name, traefikId(namespace || 'NAMESPACE', name)])),
  };
});

function unresolved(objects: ObjectIndex, reference: Reference, installs: TraefikInstall[]): Finding[] {
  const { from: route, name: id, holder } = reference;
  const kind = reference.kind as Kind;
  const isLiteral = [id, holder?.name, holder?.namespace].every((part) => !part || LITERAL.test(part));
  if (!isLiteral || (kind === 'TLSOption' && id === 'default')) return [];
  const { ids, idByName, near } = definedIn(objects, kind);
  const [name, provider] = id.split('@');
  const refers = `${labelOf(route)} is not served: it refers to the ${kind} ${id.replace(/^-/, '')}`;
  const isObject = `@${provider}` === CRD_PROVIDER;
  // The right id, if this one is a name that lacks its namespace or its provider.
  const completed =
    [name + CRD_PROVIDER, traefikId('', name).slice(1)].find((each) => ids.has(each)) ?? idByName.get(name);
  // The Ingress provider defines none of its own, and the id of an object has two parts.
  if (provider === undefined || (isObject && /^[a-z0-9]+$/.test(name))) {
    const cause = `${refers}, but Traefik knows an object only by its namespace, name and provider`;
    return [errorAt(route, FINDINGS[kind], cause, `write ${completed ?? `NAMESPACE-NAME${CRD_PROVIDER}`}`)];
  }
  if (provider !== 'internal' && installs.length > 0 && !installs.some((each) => each.has(`providers.${provider}`))) {
    const cause = `${refers}, but ${labelOf(installs[0].resource)} has no provider ${provider}`;
    return [warningAt(route, FINDINGS[kind], cause, `use a ${kind} object, or turn that provider on`)];
  }
  const resolution = resolve(objects, reference);
  if (!isObject || isMet(resolution)) return [];
  // Without Traefik in the input, its Middlewares may well be elsewhere too.
  const meant = completed ?? near.slipFor(id)?.name ?? (resolution.status === 'missing' && idByName.get(holder?.name));
  if (!meant && (installs.length === 0 || resolution.status === 'unknown')) return [];
  const cause =
    `${labelOf(route)} refers to the ${kind} ${id.replace(/^-/, '')}, which the input lacks, ` +
    'and is not served without it';
  const fix = meant ? `did you mean ${meant}?` : 'add it, or waive this if it is installed elsewhere';
  return [warningAt(route, FINDINGS[kind], cause, fix)];
}

function missingFlags(
  route: Resource,
  { entryPoints, resolver, settings }: Needs,
  installs: TraefikInstall[],
): Finding[] {
  const [install] = installs;
  const lacks = (section: string, name = ''): boolean =>
    install && LITERAL.test(name) && !installs.some((each) => each.has(`${section}.${name}`));
  // Traefik makes its own entry point unasked.
  const unknown = entryPoints.filter((name) => name !== 'traefik' && lacks('entrypoints', name));
  const findings: Finding[] = [];
  if (unknown.length > 0) {
    const cause =
      `${labelOf(route)} listens on ${unknown.join(' and ')}, ` +
      `but ${labelOf(install.resource)} has no such entry point`;
    const known = install.namesIn('entrypoints').filter((name) => name !== 'traefik');
    findings.push(
      warningAt(route, 'unknown-entry-point', cause, `use one of ${known.join(', ')}, or add it to Traefik`),
    );
  }
  if (lacks('certificatesresolvers', resolver)) {
    const cause =
      `${labelOf(route)} asks the resolver ${resolver} for its certificate, ` +
      `but ${labelOf(install.resource)} has none of that name`;
    const known = install.namesIn('certificatesresolvers');
    const fix = known.length > 0 ? `use ${known.join(' or ')}` : 'remove the resolver, and give the route a TLS Secret';
    findings.push(warningAt(route, 'unknown-resolver', cause, fix));
  }
  const isForeign = ({ kind, holder }: Reference): boolean =>
    kind === 'Middleware' && holder?.namespace && holder.namespace !== route.namespace && !/@/.test(holder.name);
  const foreign = route.namespace && settings.find(isForeign)?.holder;
  if (foreign && lacks('providers.kubernetescrd', 'allowcrossnamespace')) {
    const cause =
      `${labelOf(route)} is not served: its Middleware ${foreign.name} is in another namespace, ` +
      `which ${labelOf(install.resource)} does not allow`;
    findings.push(
      warningAt(route, 'unknown-middleware', cause, 'move the Middleware, or set allowCrossNamespace on Traefik'),
    );
  }
  return findings;
}

function isExternalName({ body }: Resource): boolean {
  return body.spec?.type === 'ExternalName';
}

function asksForMore({ kind, body }: Resource): boolean {
  return kind !== 'Ingress' || ASKING.some((key) => annotationOf(body, key) !== undefined);
}

/** A Traefik that is not in the input may allow them, so then only a construct's route is reported. */
function externalNames(
  objects: ObjectIndex,
  route: Resource,
  { backends }: Needs,
  installs: TraefikInstall[],
): Finding[] {
  const allowed = installs.some((each) => each.has(`${providerOf(route)}.allowexternalnameservices`));
  if (allowed || (installs.length === 0 && route.origin.file !== undefined)) return [];
  const services = backends.flatMap((reference) => targetOf(objects, reference) ?? []);
  return [...new Set(services)]
    .filter(isExternalName)
    .map((service) =>
      warningAt(
        route,
        'external-name-backend',
        `${labelOf(route)} routes to ${labelOf(service)}, an ExternalName, ` +
          'for which Traefik answers 404 unless it is told otherwise',
        isOfFluxUser(objects, route)
          ? "set allowExternalNameServices on Traefik's provider"
          : 'set allowExternalNames on a Traefik construct, or allowExternalNameServices on the provider of another',
      ),
    );
}

/** A route that is dropped for a guard's sake is only broken, unless an open one then takes its requests. */
function withFallback(objects: ObjectIndex, route: Resource, finding: Finding): Finding {
  const isOfSetting = finding.id === FINDINGS.Middleware || finding.id === FINDINGS.TLSOption;
  const open = isOfSetting && fallbackOf(objects, route);
  if (!open) return finding;
  return {
    ...finding,
    severity: 'error',
    cause: `${finding.cause}, so the open ${describeRoute(open)} gets its requests`,
  };
}

/**
 * Traefik logs one line about a route that needs what it lacks, and reports the route's address as if all were well.
 */
export const traefikReferences: Check = ({ objects }) => {
  const routes = [...objects.ofKind(NETWORKING, 'Ingress'), ...objects.ofKind(TRAEFIK_GROUP, 'IngressRoute')];
  const hasExternalNames = routes.length > 0 && objects.ofKind('', 'Service').some(isExternalName);
  return routes
    .filter((route) => hasExternalNames || asksForMore(route))
    .flatMap((route) => {
      if (route.external || (annotationOf(route.body, PRIORITY_FOR) ?? route.name) !== route.name) return [];
      if (route.kind === 'Ingress' && !objects.view(traefikClasses).has(classNameOf(route))) return [];
      if (holdsDenyRoutes(route.body)) return [];
      const [needs, installs] = [ownNeedsOf(objects, route), installsServing(objects, route)];
      return [
        ...needs.settings.flatMap((reference) => unresolved(objects, reference, installs)),
        ...missingFlags(route, needs, installs),
        ...externalNames(objects, route, needs, installs),
      ].map((finding) => withFallback(objects, route, finding));
    });
};

/** The API server accepts the old group for as long as its CRDs are there, and Traefik 3 never looks at it. */
export const oldTraefikGroup: Check = ({ objects }) => {
  const old = objects.kinds.filter(([{ group }]) => group === OLD_TRAEFIK_GROUP).flat();
  const installs = old.length > 0 ? objects.view(traefikInstalls) : [];
  if (installs.some(({ majorVersion = 3 }) => majorVersion < 3)) return [];
  const reader = installs.find(({ majorVersion }) => majorVersion)?.resource;
  return old
    .filter(({ external }) => !external)
    .map((each) =>
      warningAt(
        each,
        'old-traefik-group',
        `${labelOf(each)} is in the group ${OLD_TRAEFIK_GROUP}, ` +
          `which ${reader ? labelOf(reader) : 'Traefik 3'} does not read`,
        `change its apiVersion to ${TRAEFIK_GROUP}/v1alpha1, which Traefik reads from 2.10 on`,
      ),
    );
};
