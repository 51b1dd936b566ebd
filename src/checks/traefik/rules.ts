// From traefik/traefik: pkg/muxer/http, pkg/muxer/tcp and pkg/rules.
import { about, errorAt, Finding, warningAt } from '../../findings/finding';
import { list, text, Untyped } from '../../manifest/json';
import { labelOf, Resource } from '../../manifest/resource';
import { suggest } from '../../manifest/spelling';
import { ObjectIndex } from '../../model/object-index';
import { installsServing } from '../../model/routes/traefik-installs';
import { TRAEFIK_GROUP } from '../../model/routes/traefik-references';
import { compileGoPattern } from '../../schema/pattern';
import { Check } from '../check';

/** The matchers of Traefik 3, with the most values that each takes, and those that only Traefik 2 has. */
const MATCHERS: Readonly<Record<string, { now: Record<string, number>; renamed: Record<string, string> }>> = {
  IngressRoute: {
    now: {
      ...{ Host: 1, HostRegexp: 1, Path: 1, PathPrefix: 1, PathRegexp: 1, Method: 1, ClientIP: 1 },
      ...{ Header: 2, HeaderRegexp: 2, Query: 2, QueryRegexp: 2 },
    },
    renamed: { HostHeader: 'Host', Headers: 'Header', HeadersRegexp: 'HeaderRegexp' },
  },
  IngressRouteTCP: { now: { HostSNI: 1, HostSNIRegexp: 1, ClientIP: 1, ALPN: 1 }, renamed: {} },
};

const VALUE = /`[^`]*`|"(?:\\.|[^"\\])*"/g;
/** Such as `{id}` or `{id:[0-9]+}`, and not a count such as `{2}` or a class such as `\p{L}`. */
const VARIABLE = /(?<!\\[pPx]|[${])\{[a-zA-Z_]\w*[:}]/;

interface Flaw {
  readonly problem: string;
  readonly fix: string;
  /** Traefik 2 takes it. */
  readonly isOld?: boolean;
}

function flawOfCall(kind: string, written: string, values: readonly string[]): Flaw | undefined {
  const { now, renamed } = MATCHERS[kind];
  const name = [...Object.keys(now), ...Object.keys(renamed)].find(
    (each) => each.toLowerCase() === written.toLowerCase(),
  );
  if (!name) return { problem: `has no matcher ${written}`, fix: suggest(written, Object.keys(now)) };
  if (renamed[name]) return { problem: `has no matcher ${written}`, fix: `write ${renamed[name]}`, isOld: true };
  if (values.length === 0 || values.includes('')) return { problem: `needs a value in ${name}`, fix: 'give it one' };
  if (values.length > now[name]) {
    const problem = `takes ${now[name] === 1 ? 'one value' : 'two values'} in ${name}`;
    return { problem, fix: `write a ${name} for each, with || between them`, isOld: true };
  }
  if (/^(Host|Path)/.test(name) && VARIABLE.test(values[0])) {
    const fix = `write a regular expression in ${name.replace(/Prefix|Regexp/, '')}Regexp`;
    return { problem: `matches the braces in ${name} as they are written`, fix, isOld: true };
  }
  if (name === 'Query' && values[0].includes('='))
    return { problem: 'takes the name and the value apart in Query', fix: 'write Query(`name`, `value`)', isOld: true };
  if (/^Path(Prefix)?$/.test(name) && !values[0].startsWith('/'))
    return { problem: `needs a path that starts with "/" in ${name}`, fix: 'add the "/"' };
  if (name.endsWith('Regexp') && name !== 'QueryRegexp' && !compileGoPattern(values.at(-1)!))
    return { problem: `cannot compile the pattern in ${name}`, fix: "write it in Go's syntax", isOld: true };
  return undefined;
}

function flawsOf(kind: string, rule: string): Flaw[] {
  const values: string[] = [];
  const bare = rule.replace(VALUE, (value) => {
    values.push(value.startsWith('`') ? value.slice(1, -1) : value.slice(1, -1).replace(/\\(["\\])/g, '$1'));
    return `#${values.length - 1}`;
  });
  const flaws: Flaw[] = [];
  let rest = bare.replace(/(\w+)\s*\(([#\d\s,]*)\)/g, (_, name: string, inside: string) => {
    const flaw = flawOfCall(
      kind,
      name,
      (inside.match(/\d+/g) ?? []).map((index) => values[Number(index)] ?? ''),
    );
    if (flaw) flaws.push(flaw);
    return '@';
  });
  // What is well formed shrinks to one matcher.
  rest = rest.replace(/\s/g, '');
  for (let before = ''; before !== rest;) [before, rest] = [rest, rest.replace(/!@|\(@\)|@(&&|\|\|)@/g, '@')];
  const fix = 'put each value in backticks, close each bracket, and join matchers with && or ||';
  return rest === '@' ? flaws : [{ problem: 'cannot parse it', fix }];
}

/** The version of the syntax in which a rule is read. Undefined if the input does not say. */
function syntaxOf(objects: ObjectIndex, route: Resource, rule: Untyped): number | undefined {
  if (rule.syntax === 'v2' || rule.syntax === 'v3') return Number(rule.syntax[1]);
  const versions = new Set(
    installsServing(objects, route).map((install) =>
      install.valueAt('core.defaultrulesyntax') === 'v2' ? 2 : install.majorVersion,
    ),
  );
  return versions.size === 1 ? [...versions][0] : undefined;
}

function inspect(objects: ObjectIndex, route: Resource, rule: Untyped, index: number): Finding[] {
  const match = text(rule?.match);
  const flaws = match ? flawsOf(route.kind, match) : [];
  const syntax = flaws.length > 0 ? syntaxOf(objects, route, rule) : undefined;
  const flaw = flaws.find(({ isOld }) => !isOld) ?? (syntax === 2 ? undefined : flaws[0]);
  if (!flaw) return [];
  const cause =
    `spec.routes[${index}].match of ${labelOf(route)} is ${JSON.stringify(match)}, ` +
    `and Traefik ${flaw.isOld ? '3 ' : ''}${flaw.problem}, so the route serves nothing`;
  if (!flaw.isOld) return [about(errorAt(route, 'invalid-rule', cause, flaw.fix), match)];
  // Traefik 2.10 and 2.11 read this group too.
  const fix = syntax ? flaw.fix : `${flaw.fix}; waive this if your Traefik reads the syntax of version 2`;
  return [about((syntax ? errorAt : warningAt)(route, 'old-rule-syntax', cause, fix), match)];
}

/** Rules that the API server stores and Traefik drops, or never matches. */
export const invalidRules: Check = ({ objects }) =>
  Object.keys(MATCHERS)
    .flatMap((kind) => objects.ofKind(TRAEFIK_GROUP, kind))
    .filter(({ external }) => !external)
    .flatMap((route) => list(route.body.spec?.routes).flatMap((rule, i) => inspect(objects, route, rule, i)));
