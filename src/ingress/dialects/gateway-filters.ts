import { Construct } from 'constructs';
import { digest } from '../../common/digest';
import { unlessEmpty } from '../../common/emit';
import { stemOf } from '../../model/routes/route-order';
import { TRAEFIK_GROUP } from '../../model/routes/traefik-references';
import { IngressFeature, IngressRequest, IngressRule } from '../dialect';
import { ExistingMiddleware, RedirectOptions } from '../middleware';
import { addChain, addMiddleware } from './traefik/objects';
import { stepsWith, wants } from './shared';

const STRIP = { type: 'URLRewrite', urlRewrite: { path: { type: 'ReplacePrefixMatch', replacePrefixMatch: '/' } } };

/** Adds the objects that an HTTPRoute's filters refer to, and returns what gives each rule its filters. */
export function filtersOf(
  scope: Construct,
  request: IngressRequest,
  servedByTraefik: boolean,
): (rule: IngressRule) => object[] {
  const strip = ({ path }: IngressRule): object[] => (strips(request) && stemOf(path) ? [STRIP] : []);
  if (!servedByTraefik) {
    const filters = [...headerFilters(request), ...stepsWith(request, 'redirect').flatMap(redirectFilter)];
    return (rule) => [...filters, ...strip(rule)];
  }
  const { before, body, after } = addChain(scope, withPlainName(request));
  return (rule) => [...[...before, ...body].map(extension), ...strip(rule), ...after.map(extension)];
}

/** By path, a filter of Traefik's that strips it whatever the rule matches by. */
export function stripFiltersOf(
  scope: Construct,
  request: IngressRequest,
  rules: readonly IngressRule[],
): Map<string, object> {
  const paths = new Set(strips(request) ? rules.map(({ path }) => path).filter(stemOf) : []);
  return new Map(
    [...paths].map((path) => {
      const spec = { stripPrefix: { prefixes: [stemOf(path)] } };
      return [path, extension(addMiddleware(scope, withPlainName(request), `strip-${digest(path, 6)}`, spec))];
    }),
  );
}

function strips(request: IngressRequest): boolean {
  return wants(request, IngressFeature.STRIP_PREFIX) && !wants(request, IngressFeature.REDIRECT);
}

/** Traefik's Gateway provider does not find a Middleware that has a dot or two dashes in its name. */
function withPlainName(request: IngressRequest): IngressRequest {
  return { ...request, name: request.name.replace(/[.-]{2,}|\./g, (run) => `-${Buffer.from(run).toString('hex')}-`) };
}

function extension({ name }: ExistingMiddleware): object {
  return { type: 'ExtensionRef', extensionRef: { group: TRAEFIK_GROUP, kind: 'Middleware', name } };
}

/** A rule may have each kind of filter once, so the middlewares are merged. */
function headerFilters(request: IngressRequest): object[] {
  const sides = [
    ['request', 'RequestHeaderModifier'],
    ['response', 'ResponseHeaderModifier'],
  ] as const;
  return sides.flatMap(([side, type]) => {
    const given = stepsWith(request, 'headers').flatMap((headers) => Object.entries(headers[side] ?? {}));
    // A response passes the middlewares in reverse.
    if (side === 'response') given.reverse();
    const last = [...new Map(given.map(([name, value]) => [name.toLowerCase(), { name, value }])).values()];
    const set = last.filter(({ value }) => value !== '');
    const remove = last.filter(({ value }) => value === '').map(({ name }) => name);
    const modifier = { set: unlessEmpty(set), remove: unlessEmpty(remove) };
    return last.length > 0 ? [{ type, [`${side}HeaderModifier`]: modifier }] : [];
  });
}

function redirectFilter({ url, keepPath = true, permanent }: RedirectOptions): object[] {
  if (!URL.canParse(url)) return [];
  const { protocol, hostname, port, pathname } = new URL(url);
  const requestRedirect = {
    scheme: protocol.slice(0, -1),
    hostname,
    port: port ? Number(port) : undefined,
    path: keepPath ? undefined : { type: 'ReplaceFullPath', replaceFullPath: pathname },
    statusCode: permanent ? 301 : 302,
  };
  return [{ type: 'RequestRedirect', requestRedirect }];
}
