// The notation of the generated tables. A line is a name and its members, each `name:type`, with `@30-32` after one
// that not every version of the table has. Either end of that range may be open.
//
// In kinds.generated.ts a line is an apiVersion, a member is a kind, and "/" before its type marks it cluster-scoped.
// In schema/built-in/types.generated.ts a line is a type and a member is a field. Its type is a scalar, another line,
// `(A|B)` for a choice with "~" for a space, `{T}` for a map, or `[T]` for a list. After a list come the fields that tell
// its items apart, as in `port,protocol=TCP`, or `*` for a set.
import { KINDS } from './kinds.generated';

export { NEWEST_MINOR, OLDEST_MINOR } from './kinds.generated';

/** The minor versions of Kubernetes that have something. An end is open where the table does not reach it. */
export interface Lifetime {
  readonly since: number;
  readonly until: number;
}

export interface Member extends Lifetime {
  readonly name: string;
  readonly type: string;
}

export interface BuiltInKind extends Lifetime {
  readonly apiVersion: string;
  readonly group: string;
  readonly kind: string;
  readonly clusterScoped: boolean;
  /** Its line in the table of types. */
  readonly type: string;
}

export function parseMember(written: string): Member {
  const colon = written.indexOf(':');
  const at = written.indexOf('@');
  const name = written.slice(0, colon);
  if (at < 0) return { name, type: written.slice(colon + 1), since: 0, until: Infinity };
  const [since, until] = written.slice(at + 1).split('-');
  return { name, type: written.slice(colon + 1, at), since: Number(since), until: Number(until || Infinity) };
}

export function livesIn({ since, until }: Lifetime, minor: number): boolean {
  return since <= minor && minor <= until;
}

function parseKinds(): BuiltInKind[] {
  const kinds: BuiltInKind[] = [];
  for (const line of KINDS.trim().split('\n')) {
    const words = line.split(' ');
    const apiVersion = words[0];
    const group = apiVersion.slice(0, Math.max(0, apiVersion.indexOf('/')));
    for (let index = 1; index < words.length; index++) {
      const { name: kind, type, since, until } = parseMember(words[index]);
      const clusterScoped = type[0] === '/';
      kinds.push({ apiVersion, group, kind, clusterScoped, type: clusterScoped ? type.slice(1) : type, since, until });
    }
  }
  return kinds;
}

/** Each of Kubernetes' own kinds, once for each apiVersion. */
export const BUILT_IN_KINDS: readonly BuiltInKind[] = parseKinds();
