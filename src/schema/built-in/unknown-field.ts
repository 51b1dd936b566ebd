import { NEWEST_MINOR } from '../../manifest/api-table';
import { isRecord, Keys, record, Untyped, valueAt } from '../../manifest/json';
import { closestWord } from '../../manifest/spelling';
import { pathOf, Violation } from '../kind-schema';
import { ApiSchema, apiSchemaOf, Struct, typesWithField } from './api-schema';
import { heirOf, isLaterField } from './history';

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

/** The maps that are written in a value, itself first. */
function writtenIn(spot: Spot): Spot[] {
  const { keys, schema, value } = spot;
  if (typeof value !== 'object' || value === null || keys.at(-1) === 'status') return [];
  const below = Object.entries(value).flatMap(([name, inner]) => {
    const key = Array.isArray(value) ? Number(name) : name;
    const field = schema.below(key);
    return field ? writtenIn({ keys: [...keys, key], schema: field, value: inner }) : [];
  });
  return schema.struct ? [spot, ...below] : below;
}

/** Whether it is a block with fields of that schema. Simple values, such as a mode, recur at many levels. */
function isBlockOf(value: Untyped, schema: ApiSchema): boolean {
  if (Array.isArray(value)) return schema.items !== undefined && isBlockOf(value[0], schema.items);
  const keys = Object.keys(record(value));
  return keys.length > 0 && keys.every((key) => schema.below(key));
}

function hasRoomFor({ schema, value }: Spot, key: string, written: unknown): boolean {
  const field = schema.below(key);
  return !!field && value?.[key] === undefined && (written === null || !!field.valueType?.has(written));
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
  return spots.find((spot) => hasRoomFor(spot, key, written));
}

/** Kubernetes adds nothing to an object's metadata, a selector or a role's rule, nor beside a `spec`. */
function isClosed({ schema, keys }: Spot, key: string): boolean {
  const isTop =
    keys.length === 0 && (key === 'spec' || !!schema.below('spec') || !!schema.below('metadata')?.below(key));
  const isSettled = /^meta\.(ObjectMeta|LabelSelector)|^rbac\.(PolicyRule|RoleRef|Subject)/.test(schema.struct!.name);
  return isTop || isSettled || !/^[a-z][A-Za-z0-9]*$|^x-kubernetes-/.test(key);
}

/** A new field is often an old one in the plural, and is then written beside it. */
function slipOf({ schema, value }: Spot, key: string): string | undefined {
  const { names } = schema.struct!;
  const isSet = (name: string): boolean => value[name] !== undefined;
  return (
    names.find((name) => name.toLowerCase() === key.toLowerCase()) ??
    closestWord(
      key,
      names.filter((name) => !isSet(name)),
    ) ??
    closestWord(
      key,
      names.filter((name) => isSet(name) && key !== `${name}s`),
    )
  );
}

/** The field that a name is the short or the long form of: `storageClass`, `strategy`, `environment`, `cmd`. */
function namesakeOf({ schema, keys }: Spot, key: string): string | undefined {
  const capitalised = (word: string): string => word[0].toUpperCase() + word.slice(1);
  const skeleton = (word: string): string => word.replace(/(?<=.)[aeioun]|(.)(?=\1)/g, '');
  return schema.struct!.names.find(
    (name) =>
      name === `${key}Name` ||
      name.endsWith(capitalised(key)) ||
      key === `${keys.at(-1)}${capitalised(name)}` ||
      (key.startsWith(name) && /^[a-z]{3,}$/.test(key.slice(name.length))) ||
      key === skeleton(name),
  );
}

/** A type of the same group that has the field, and others in common with this one: a StatefulSet beside a Deployment. */
function siblingWith(struct: Struct, key: string): string | undefined {
  const inPackage = (type: string): string => type.slice(0, type.lastIndexOf('.'));
  const own = struct.names.filter((name) => !['apiVersion', 'kind', 'metadata', 'spec', 'status'].includes(name));
  return typesWithField(key).find((type) => {
    if (inPackage(type) !== inPackage(struct.name) || type.endsWith('Status')) return false;
    const other = apiSchemaOf(type, undefined);
    return own.filter((name) => other.below(name)).length > 1;
  });
}

const shortName = (type: string): string => type.slice(type.lastIndexOf('.') + 1);

/** What speaks for a mistake. Where that is only `likely`, Kubernetes has now and then added such a field. */
function evidenceOf(trail: Spot[], body: Untyped, key: string): [fix: string, strength: 'sure' | 'likely'] | undefined {
  const here = trail.at(-1)!;
  const [struct, written] = [here.schema.struct!, here.value[key]];
  const heir = heirOf(struct.name, key);
  if (heir !== undefined) return [`it is from an older version, so ${heir ? `use ${heir}` : 'remove it'}`, 'sure'];
  if (here.schema.below('requests')?.values && /^(cpu|memory|storage)$/.test(key))
    return ['it belongs under requests or limits', 'sure'];

  const slip = slipOf(here, key);
  const atHome = (home: Spot): [string, 'sure' | 'likely'] => {
    const place = home.keys.length > 0 ? `under ${pathOf(body, home.keys)}` : 'at the top level';
    const isSure = slip !== undefined || isBlockOf(written, home.schema.below(key)!);
    return [`it belongs ${place}${slip ? `, or did you mean ${slip}?` : ''}`, isSure ? 'sure' : 'likely'];
  };
  const near = slip?.toLowerCase() === key.toLowerCase() ? undefined : homeOf(trail, key, written);
  if (near) return atHome(near);
  if (slip) return [`did you mean ${slip}?`, 'sure'];
  const namesake = namesakeOf(here, key);
  if (namesake) return [`did you mean ${namesake}?`, 'likely'];
  const sibling = siblingWith(struct, key);
  if (sibling) return [`remove it: it is a field of ${shortName(sibling)}`, 'likely'];
  const far = writtenIn(trail[0]).find((spot) => hasRoomFor(spot, key, written));
  return far && [atHome(far)[0], 'likely'];
}

/**
 * Why a built-in kind has no such field. It is in doubt if a Kubernetes newer than the table may have it, and there is
 * no violation if one does and the cluster may run it.
 * @param start leads from the object to what `root` describes, and `keys` from there to the field
 */
export function unknownField(
  root: ApiSchema,
  body: Untyped,
  start: Keys,
  keys: Keys,
  minor: number | undefined,
): Violation | undefined {
  const trail: Spot[] = [{ keys: start, schema: root, value: valueAt(body, start) }];
  for (const key of keys.slice(0, -1)) {
    const { keys: sofar, schema, value } = trail.at(-1)!;
    trail.push({ keys: [...sofar, key], schema: schema.below(key)!, value: value[key] });
  }
  const [here, key] = [trail.at(-1)!, String(keys.at(-1))];
  const struct = here.schema.struct!;
  const where = { field: pathOf(body, [...start, ...keys]), keys: [...start, ...keys] };
  const isInTable = minor !== undefined && minor <= NEWEST_MINOR;

  const [member] = struct.membersNamed(key);
  if (member || isLaterField(struct.name, key)) {
    if (!member && !isInTable) return undefined;
    const [when, fix] =
      member && member.since <= minor!
        ? [`went after 1.${member.until}`, 'remove it, or use what replaced it']
        : [`came ${member ? `in 1.${member.since}` : 'later'}`, 'remove it, or give the version that the cluster runs'];
    return { ...where, problem: `is not a field in Kubernetes 1.${minor}: it ${when}`, fix };
  }

  const problem = `is not a field of ${shortName(struct.name)}`;
  const [fix = 'remove it, or check its indentation', strength] = (key && evidenceOf(trail, body, key)) || [];
  const isMistake = strength === 'sure' || (strength === 'likely' && minor === undefined);
  if (isInTable || isMistake || isClosed(here, key)) return { ...where, problem, fix };
  return {
    ...where,
    problem: `${problem} in any Kubernetes up to 1.${NEWEST_MINOR}`,
    fix: `${fix}${fix.endsWith('?') ? ' If' : '; if'} a newer Kubernetes has it, waive this`,
    isInDoubt: true,
  };
}
