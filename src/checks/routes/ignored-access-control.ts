import { errorAt, Finding } from '../../manifest/finding';
import { list, text } from '../../manifest/json';
import { ObjectIndex } from '../../manifest/object-index';
import { annotationOf, isKind, labelOf, Resource } from '../../manifest/resource';
import { annotated } from '../../model/annotated';
import { Check } from '../check';
import { classNameOf, defaultClasses, NETWORKING } from '../../model/ingress-controllers';

export const IGNORED_ACCESS_CONTROL = 'ignored-access-control';

const TRAEFIK = 'traefik.io/ingress-controller';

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

/** With no class filter, as with aliases, Traefik also takes the Ingresses that have no class. */
function hasUnfilteredTraefik(objects: ObjectIndex): boolean {
  return ['Deployment', 'DaemonSet'].some((kind) =>
    objects.ofKind('apps', kind).some(({ body }) =>
      list(body.spec?.template?.spec?.containers).some((container) => {
        const has = (flag: RegExp): boolean => list(container?.args).some((argument) => flag.test(text(argument)));
        return (
          has(/^--providers\.kubernetesingress(=true)?$/i) &&
          !has(/^--providers\.kubernetesingress\.(ingressclass|labelselector|namespaces)\b/i)
        );
      }),
    ),
  );
}

/** The class names that Traefik serves. The empty one stands for an Ingress that names none. */
export function traefikClasses(objects: ObjectIndex): Set<string> {
  const isTraefiks = ({ body }: Resource): boolean => body.spec?.controller === TRAEFIK;
  const names = new Set(
    objects
      .ofKind(NETWORKING, 'IngressClass')
      .filter(isTraefiks)
      .map(({ name }) => name),
  );
  const defaults = defaultClasses(objects);
  if (defaults.length > 0 ? defaults.some(isTraefiks) : names.size > 0 && hasUnfilteredTraefik(objects)) names.add('');
  if (!objects.find(NETWORKING, 'IngressClass', '', 'traefik')) names.add('traefik');
  return names;
}

/** Traefik passes over nginx's annotations, so a route of a class in `served` that they were to guard is open to all. */
export function openRoutes(objects: ObjectIndex, served: ReadonlySet<string>): Finding[] {
  return objects
    .view(annotated)
    .filter((resource) => isKind(resource, NETWORKING, 'Ingress'))
    .flatMap((ingress) => {
      const className = classNameOf(ingress);
      if (!served.has(className)) return [];
      const guards = guardsOf(ingress);
      if (guards.length === 0) return [];
      return errorAt(
        ingress,
        IGNORED_ACCESS_CONTROL,
        `${labelOf(ingress)} may be open to all: ${className ? `its class ${className}` : 'an Ingress with no class'} is served by Traefik, whose Ingress provider ignores ${guards.join(' and ')}`,
        'replace the annotations with a Traefik Middleware (ConfigurableIngress makes one from allowedCidrs or basicAuthSecretName), or use a class that nginx serves',
      );
    });
}

export const ignoredAccessControl: Check = ({ objects }) => openRoutes(objects, objects.view(traefikClasses));
