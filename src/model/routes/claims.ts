// The routes that the library writes beside a guarded one, to keep its requests from all others.
import { listAnnotation } from '../../manifest/annotations';
import { KubeObject, list, text, Untyped } from '../../manifest/json';
import { annotationOf, Resource } from '../../manifest/resource';
import { GATEWAY_API } from '../ecosystems/gateways';
import { ObjectIndex } from '../object-index';
import { NETWORKING } from '../references/routes';
import { gatewayPriority, Place } from './route-order';
import { holdsDenyRoutes } from './routes';
import { CLAIMS, ENTRY_POINTS, PRIORITY, PRIORITY_FOR } from './traefik-references';

/** A host and path whose requests no route of a lower priority gets. */
export interface StatedClaim extends Place {
  readonly resource: Resource;
  readonly priority: number;
  readonly entryPoints: readonly string[];
  /** The paths below it that it leaves to other routes. */
  readonly except: readonly string[];
}

function statedOn({ body }: Resource): readonly Untyped[] {
  try {
    return list(JSON.parse(annotationOf(body, CLAIMS) ?? '[]'));
  } catch {
    return [];
  }
}

function claimsIn(resource: Resource): StatedClaim[] {
  const { body, kind } = resource;
  const entryPoints = listAnnotation(body, ENTRY_POINTS);
  return statedOn(resource).flatMap((stated, index) => {
    const rule = list(body.spec?.rules)[index];
    if (!rule || !text(stated?.path)) return [];
    const pattern = text(list(rule.matches)[0]?.path?.value);
    const [hosts, priority] =
      kind === 'Ingress'
        ? [[rule.host], Number(annotationOf(body, PRIORITY))]
        : [list(body.spec.hostnames), gatewayPriority({ host: '', path: pattern, type: 'Pattern' })];
    const type = stated.type === 'Exact' ? 'Exact' : 'Prefix';
    const shared = { resource, path: stated.path, type, priority, entryPoints, except: list(stated.except).map(text) };
    return hosts.map((host) => ({ ...shared, host: text(host) }) as StatedClaim);
  });
}

export function claimsOf(objects: ObjectIndex): StatedClaim[] {
  return [...objects.ofKind(NETWORKING, 'Ingress'), ...objects.ofKind(GATEWAY_API, 'HTTPRoute')]
    .filter(({ body }) => annotationOf(body, CLAIMS) !== undefined)
    .flatMap(claimsIn);
}

/**
 * For a copy, a stand-in or a deny route: the name of the Ingress or HTTPRoute in its namespace that it was made from.
 * It has no use once that route is written without it, and would go on taking its requests.
 */
export function originalOf(body: KubeObject): string | undefined {
  const name = text(body.metadata?.name);
  const isDerived =
    body.kind === 'IngressRoute'
      ? holdsDenyRoutes(body)
      : annotationOf(body, CLAIMS) !== undefined || (annotationOf(body, PRIORITY_FOR) ?? name) !== name;
  if (!isDerived) return undefined;
  return annotationOf(body, PRIORITY_FOR) ?? /^(.+)-(closed(-http|-acme)?|exclusive)(-\d+)?$/.exec(name)?.[1];
}

/** Whether it was made from one of these routes. A deny route may go with either kind. */
export function isMadeFrom({ kind, namespace, body }: Resource, routes: readonly Resource[]): boolean {
  const kinds = kind === 'IngressRoute' ? ['Ingress', 'HTTPRoute'] : [kind];
  const name = originalOf(body);
  return (
    name !== undefined &&
    routes.some((each) => each.name === name && each.namespace === namespace && kinds.includes(each.kind))
  );
}
