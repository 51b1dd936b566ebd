import { errorAt, Finding, warningAt } from '../../findings/finding';
import { list, record, text } from '../../manifest/json';
import { annotationOf, isKind, labelOf, placedBodyOf, Resource } from '../../manifest/resource';
import { annotated } from '../../model/annotated';
import { TRAEFIK_CONTROLLER } from '../../model/ecosystems/traefik';
import { ObjectIndex } from '../../model/object-index';
import { classNameOf, NETWORKING } from '../../model/references/routes';
import { originalOf } from '../../model/routes/claims';
import { mayRead, readerOf } from '../../model/routes/guard-readers';
import { classOf } from '../../model/routes/ingress-controllers';
import { guardAnnotationsOf } from '../../model/routes/routes';
import { traefikClasses } from '../../model/routes/traefik-installs';
import {
  isCertain,
  MIDDLEWARES,
  middlewaresOf,
  RouteSetting,
  tlsOptionsOf,
  traefikObjects,
} from '../../model/routes/traefik-references';
import { Check } from '../check';

const GUARDS = [
  ...[
    'auth-type',
    'auth-secret',
    'auth-url',
    'auth-tls-secret',
    'whitelist-source-range',
    'allowlist-source-range',
    'denylist-source-range',
  ].map((name) => `nginx.ingress.kubernetes.io/${name}`),
  'nginx.org/basic-auth-secret',
  'nginx.com/jwt-key',
];

const REWRITES = [
  ...['rewrite-target', 'use-regex', 'app-root', 'permanent-redirect', 'temporal-redirect'].map(
    (name) => `nginx.ingress.kubernetes.io/${name}`,
  ),
  'nginx.org/rewrites',
];

const SNIPPETS = [
  'nginx.ingress.kubernetes.io/configuration-snippet',
  'nginx.ingress.kubernetes.io/server-snippet',
  'nginx.org/location-snippets',
  'nginx.org/server-snippets',
];

const GUARDING_DIRECTIVE =
  /^(deny\s|internal$|return\s+(40[134]|444)\b|(auth_basic|auth_request|auth_jwt|ssl_verify_client)\s+(?!\s|"?off"?$))/;

function guardsOf({ body }: Resource): string[] {
  const guards = (snippet: string): boolean =>
    snippet.split(/[;{}\n]/).some((directive) => GUARDING_DIRECTIVE.test(directive.trim()));
  return [
    ...GUARDS.filter((key) => annotationOf(body, key)),
    ...SNIPPETS.filter((key) => annotationOf(body, key) && guards(text(annotationOf(body, key)))),
  ];
}

/** The annotated Ingresses that Traefik serves. */
export function servedByTraefik(objects: ObjectIndex): Resource[] {
  const ingresses = objects.view(annotated).filter((resource) => isKind(resource, NETWORKING, 'Ingress'));
  return ingresses.filter((ingress) => objects.view(traefikClasses).has(classNameOf(ingress)));
}

/** Traefik passes over nginx's annotations, so an Ingress that they were to guard is open to all. */
export function openIngresses(objects: ObjectIndex): Resource[] {
  return objects.view(servedByTraefik).filter((ingress) => guardsOf(ingress).length > 0);
}

function ignoredByTraefik(ingress: Resource): Finding {
  const className = classNameOf(ingress);
  return errorAt(
    ingress,
    'ignored-access-control',
    `${labelOf(ingress)} may be open to all: ` +
      `${className ? `its class ${className}` : 'an Ingress with no class'} is served by Traefik, ` +
      `whose Ingress provider ignores ${guardsOf(ingress).join(' and ')}`,
    'replace the annotations with a Traefik Middleware (ConfigurableIngress makes one from allowedCidrs or ' +
      'basicAuthSecretName), or use a class that nginx serves',
  );
}

/** The annotations that guard an Ingress, for whichever controller. */
function guardKeysOf(objects: ObjectIndex, ingress: Resource): string[] {
  const guardsBy = (setting: RouteSetting): boolean => objects.view(traefikObjects).guardsOf(setting).some(isCertain);
  const settings = [...middlewaresOf(placedBodyOf(ingress)), ...tlsOptionsOf(ingress.body)].filter(guardsBy);
  return [
    ...new Set([...guardsOf(ingress), ...guardAnnotationsOf(ingress.body), ...settings.map(({ field }) => field)]),
  ];
}

function isOfAnother(annotation: string): boolean {
  return (readerOf(annotation) ?? 'traefik') !== 'traefik';
}

/** The error, if the controller of an Ingress's class does not read its guards. */
export function ignoredGuardOf(objects: ObjectIndex, ingress: Resource): Finding | undefined {
  const isTraefiks = objects.view(traefikClasses).has(classNameOf(ingress));
  if (isTraefiks && !Object.keys(record(ingress.body.metadata?.annotations)).some(isOfAnother)) return undefined;
  if (isTraefiks && guardsOf(ingress).length > 0) return ignoredByTraefik(ingress);
  const controller = isTraefiks ? TRAEFIK_CONTROLLER : text(classOf(objects, ingress)?.body.spec?.controller);
  // A copy has the faults of its original.
  if (!controller || originalOf(ingress.body)) return undefined;
  const keys = guardKeysOf(objects, ingress);
  // An Ingress may be written for several controllers at once.
  if (keys.length === 0 || keys.some((key) => mayRead(controller, readerOf(key)))) return undefined;
  return errorAt(
    ingress,
    'ignored-access-control',
    `${labelOf(ingress)} is open to all: its class belongs to ${controller}, which ignores ${keys.join(' and ')}`,
    "write the guard in that controller's terms, or use a class whose controller reads it",
  );
}

export const ignoredAccessControl: Check = ({ objects }) =>
  objects
    .view(annotated)
    .flatMap((resource) => (isKind(resource, NETWORKING, 'Ingress') && ignoredGuardOf(objects, resource)) || []);

function rewritesOf({ body }: Resource): string[] {
  const present = REWRITES.filter((key) => annotationOf(body, key));
  if (present.length === 0) return present;
  const paths = list(body.spec?.rules).flatMap((rule) => list(rule?.http?.paths).map((entry) => text(entry?.path)));
  return present.filter((key) => {
    const value = annotationOf(body, key);
    if (key.endsWith('use-regex')) return value === 'true' && paths.some((path) => /[*($[]/.test(path));
    return !(key.endsWith('rewrite-target') && paths.every((path) => (path || '/') === value));
  });
}

/** The class nginx in the old annotation goes to Traefik's provider for nginx, which reads much of what nginx does. */
export function isTranslated(ingress: Resource): boolean {
  return classNameOf(ingress) === 'nginx' && !ingress.body.spec?.ingressClassName;
}

/** The same for nginx's rewrites and redirects. An Ingress that has Middlewares too has been written for both. */
export const ignoredRewrites: Check = ({ objects }) =>
  objects.view(servedByTraefik).flatMap((ingress) => {
    const rewrites = isTranslated(ingress) || annotationOf(ingress.body, MIDDLEWARES) ? [] : rewritesOf(ingress);
    if (rewrites.length === 0) return [];
    return warningAt(
      ingress,
      'ignored-rewrite',
      `${labelOf(ingress)} is served by Traefik, whose Ingress provider ignores ${rewrites.join(' and ')}`,
      'use a Traefik Middleware (ConfigurableIngress makes one from stripPrefix or a redirect), ' +
        'or a class that nginx serves',
    );
  });
