// Which keys a Secret or ConfigMap has, whether a manifest declares it or an operator makes it.
import { record } from '../manifest/json';
import { Resource } from '../manifest/resource';
import { keyedView, ObjectIndex } from './object-index';
import { Address } from './references/reference';
import { madeAt, targetOf } from './resolve';

export interface Keys {
  readonly keys: ReadonlySet<string>;
  /** The object itself, or what makes it. */
  readonly source: Resource;
}

export function declaredKeysOf({ body: { data, stringData, binaryData } }: Pick<Resource, 'body'>): string[] {
  return [data, stringData, binaryData].flatMap((map) => Object.keys(record(map)));
}

const ofDeclared = keyedView((objects, source: Resource): Keys => {
  return { source, keys: new Set(objects.appliedCopiesOf(source).flatMap(declaredKeysOf)) };
});

/** Undefined where the input does not show them all. */
export function keysOf(objects: ObjectIndex, address: Address): Keys | undefined {
  const [declared, made] = [targetOf(objects, address), madeAt(objects, address)];
  if (declared) return made.length === 0 ? ofDeclared(objects, declared) : undefined;
  const keys = made.map(({ facts, maker }) => facts?.keys?.(maker.body));
  return made.length > 0 && keys.every(Boolean)
    ? { source: made[0].maker, keys: new Set(keys.flatMap((each) => each!)) }
    : undefined;
}
