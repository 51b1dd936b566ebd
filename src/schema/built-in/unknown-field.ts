import { NEWEST_MINOR } from '../../manifest/api-table';
import { isRecord, Keys, Untyped, valueAt } from '../../manifest/json';
import { closestWord } from '../../manifest/spelling';
import { pathOf, Violation } from '../kind-schema';
import { ApiSchema } from './api-schema';

/** A place in an object, which may have no value yet. */
interface Spot {
  readonly keys: Keys;
  readonly schema: ApiSchema;
  readonly value: Untyped;
}

/** The maps directly inside one, with the first item standing for a list. */
function inside({ keys, schema, value }: Spot): Spot[] {
  return (schema.struct?.names ?? []).flatMap((name): Spot | [] => {
    const [inner, written] = [schema.below(name)!, value?.[name]];
    if (name === 'status' || name === 'managedFields') return [];
    if (inner.struct) return { keys: [...keys, name], schema: inner, value: written };
    return inner.items?.struct && written?.[0]
      ? { keys: [...keys, name, 0], schema: inner.items, value: written[0] }
      : [];
  });
}

/** Where a field would fit: a little above, a little below, or in the map of the same name further out. */
function homeOf(trail: readonly Spot[], key: string, written: unknown): Spot | undefined {
  const [here, ...above] = trail.filter(({ schema }) => schema.struct).reverse();
  const children = inside(here);
  const isWritten = ({ value }: Spot): boolean => isRecord(value);
  const grandchildren = children.filter(isWritten).flatMap(inside);
  const further = grandchildren.filter(isWritten).flatMap(inside);
  const beside = above.slice(0, 2).flatMap(inside);
  const namesakes = beside.filter(({ keys }) => keys.at(-1) === here.keys.at(-1));
  const containers = beside.concat(children).filter(({ keys }) => keys.at(-2) === 'containers');
  const spots = [
    ...children.filter(isWritten),
    ...above.slice(0, 2),
    ...namesakes,
    ...grandchildren.concat(further).filter(isWritten),
    ...containers.flatMap(inside).filter(({ keys }) => keys.at(-1) === here.keys.at(-1)),
    ...children,
    ...beside.filter(isWritten),
  ];
  return spots.find(({ schema, value }) => {
    const field = schema.below(key);
    return field && value?.[key] === undefined && (written === null || field.valueType?.has(written));
  });
}

/** Kubernetes adds nothing to an object's metadata, nor beside a `spec`. */
function isClosed({ schema, keys }: Spot, key: string): boolean {
  const isTop = keys.length === 0 && (key === 'spec' || schema.below('spec') !== undefined);
  return isTop || schema.struct!.name === 'meta.ObjectMeta' || !/^[a-z][A-Za-z0-9]*$|^x-kubernetes-/.test(key);
}

/**
 * Why a built-in kind has no such field. It is in doubt if a Kubernetes newer than the table may have it.
 * @param start leads from the object to what `root` describes, and `keys` from there to the field
 */
export function unknownField(
  root: ApiSchema,
  body: Untyped,
  start: Keys,
  keys: Keys,
  minor: number | undefined,
): Violation {
  const trail: Spot[] = [{ keys: start, schema: root, value: valueAt(body, start) }];
  for (const key of keys.slice(0, -1)) {
    const { keys: sofar, schema, value } = trail.at(-1)!;
    trail.push({ keys: [...sofar, key], schema: schema.below(key)!, value: value[key] });
  }
  const [here, key] = [trail.at(-1)!, String(keys.at(-1))];
  const struct = here.schema.struct!;
  const where = { field: pathOf(body, [...start, ...keys]), keys: [...start, ...keys] };

  const [member] = struct.membersNamed(key);
  if (member) {
    const [when, fix] =
      member.since > minor!
        ? [`came in 1.${member.since}`, 'remove it, or give the version that the cluster runs']
        : [`went after 1.${member.until}`, 'remove it, or use what replaced it'];
    return { ...where, problem: `is not a field in Kubernetes 1.${minor}: it ${when}`, fix };
  }

  const problem = `is not a field of ${struct.name.split('.').at(-1)}`;
  const unused = struct.names.filter((name) => here.value[name] === undefined);
  const meant = closestWord(key, unused) ?? struct.names.find((name) => name.toLowerCase() === key.toLowerCase());
  const home = meant?.toLowerCase() === key.toLowerCase() ? undefined : homeOf(trail, key, here.value[key]);
  if (home) {
    const place = home.keys.length > 0 ? `under ${pathOf(body, home.keys)}` : 'at the top level';
    return { ...where, problem, fix: `it belongs ${place}${meant ? `, or did you mean ${meant}?` : ''}` };
  }
  if (meant) return { ...where, problem, fix: `did you mean ${meant}?` };
  const fix = 'remove it, or check its indentation';
  if ((minor !== undefined && minor <= NEWEST_MINOR) || isClosed(here, key)) return { ...where, problem, fix };
  return {
    ...where,
    problem: `${problem} in any Kubernetes up to 1.${NEWEST_MINOR}`,
    fix: `${fix}; if a newer Kubernetes has it, waive this`,
    isInDoubt: true,
  };
}
