// Which keys a Secret or ConfigMap has, whether a manifest declares it or an operator makes it.
import { record } from '../manifest/json';
import { Resource } from '../manifest/resource';
import { DATA_KEY } from '../manifest/syntax';
import { keyedView, ObjectIndex } from './object-index';
import { Address } from './references/reference';
import { madeAt, targetOf } from './resolve';

export interface Keys {
  readonly keys: ReadonlySet<string>;
  /** The object itself, or what makes it. */
  readonly source: Resource;
}

/** What the manifest of a Secret or ConfigMap holds, in whichever of its maps. */
export function entriesOf({ body: { data, stringData, binaryData } }: Resource): [string, unknown][] {
  return [data, stringData, binaryData].flatMap((map) => Object.entries(record(map)));
}

const ofDeclared = keyedView((objects, source: Resource): Keys | undefined => {
  const entries = objects.appliedCopiesOf(source).flatMap(entriesOf);
  // A slip of YAML makes a key of a value, which must not be quoted.
  const isSound = entries.every(([key, value]) => value !== null && DATA_KEY.accepts(key));
  return isSound ? { source, keys: new Set(entries.map(([key]) => key)) } : undefined;
});

/** Undefined where the input does not show them all. */
export function keysOf(objects: ObjectIndex, address: Address): Keys | undefined {
  const [declared, made] = [targetOf(objects, address), madeAt(objects, address)];
  if (declared) return made.length === 0 ? ofDeclared(objects, declared) : undefined;
  const keys = made.map(({ facts, maker }) => facts?.keys?.(maker.body));
  return made.length > 0 && keys.every((some) => some?.every((key) => DATA_KEY.accepts(key)))
    ? { source: made[0].maker, keys: new Set(keys.flatMap((each) => each!)) }
    : undefined;
}
