// The variables of a Kustomization's postBuild.
import { list, record, text } from '../../../manifest/json';
import { Document } from '../../../manifest/resource';
import { FluxObject } from '../../../model/flux';
import { HIDDEN } from './envsubst';
import { HeldObjects } from './held';

export interface Variable {
  /** A Secret's values are never put into other objects, where they would be printed. */
  readonly value: string | typeof HIDDEN;
  /** The ConfigMap or the Secret that has it. */
  readonly source?: Document;
}

export interface Variables {
  readonly byName: ReadonlyMap<string, Variable>;
  /** The items of `substituteFrom` that nothing which was read deploys, and that may so define any name. */
  readonly unread: readonly { readonly kind: string; readonly name: string; readonly optional: boolean }[];
  /** With no variable at all, Flux leaves the text alone, defaults and `$$` too. */
  readonly substitutes: boolean;
}

export function entriesOf({ body }: Document): Record<string, unknown> {
  return { ...record(body.data), ...(body.kind === 'Secret' && record(body.stringData)) };
}

/** A later source wins, and `substitute` wins over all. */
export function variablesOf(
  { namespace, spec: { postBuild } }: FluxObject,
  cluster: Pick<HeldObjects, 'find'>,
): Variables {
  const byName = new Map<string, Variable>();
  const oneLine = (value: unknown): string => String(value ?? '').replaceAll('\n', '');
  const unread = list(postBuild?.substituteFrom).flatMap((reference) => {
    const [kind, name] = [text(reference?.kind), text(reference?.name)];
    if (kind !== 'ConfigMap' && kind !== 'Secret') return [];
    const source = cluster.find(kind, namespace, name);
    if (!source) return { kind, name, optional: reference.optional === true };
    for (const [key, value] of Object.entries(entriesOf(source))) {
      const isHidden = kind === 'Secret' || text(value).startsWith('ENC[');
      byName.set(key, { value: isHidden ? HIDDEN : oneLine(value), source });
    }
    return [];
  });
  for (const [key, value] of Object.entries(record(postBuild?.substitute))) byName.set(key, { value: oneLine(value) });
  return { byName, unread, substitutes: byName.size + unread.length > 0 || postBuild?.substituteStrategy === 'Always' };
}
