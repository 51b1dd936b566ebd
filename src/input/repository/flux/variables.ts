// The variables of a Kustomization's postBuild.
import { IF_NOT_PRESENT, isMarked } from '../../../deployers/flux/marks';
import { list, record, text } from '../../../manifest/json';
import { Document } from '../../../manifest/resource';
import { FluxObject } from '../../../model/flux';
import { MADE_SECRET, MUTATOR } from './cluster-objects';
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
  /** The items of `substituteFrom` whose keys are not known. */
  readonly unread: readonly { readonly kind: string; readonly name: string; readonly optional: boolean }[];
  /** Any other name may be defined too. */
  readonly isOpen: boolean;
  /** The names that the parent would have replaced in the Kustomization's own spec, if we knew their values. */
  readonly inherited: ReadonlySet<string>;
  /** With no variable at all, Flux leaves the text alone, defaults and `$$` too. */
  readonly substitutes: boolean;
}

/** What is not known of how a Kustomization reaches the cluster. */
export interface Ancestry {
  readonly inherited: ReadonlySet<string>;
  /** What deploys it was not read, and may give it more variables. */
  readonly isUnread: boolean;
}

export function entriesOf({ body }: Document): Record<string, unknown> {
  return { ...record(body.data), ...(body.kind === 'Secret' && record(body.stringData)) };
}

/** Git has only a start for it, or an empty one for an operator to fill. */
function isFilledLater(source: Document): boolean {
  return Object.keys(entriesOf(source)).length === 0 || isMarked(source.body, IF_NOT_PRESENT) || !!source.origin.doubt;
}

/** A later source wins, and `substitute` wins over all. */
export function variablesOf(flux: FluxObject, cluster: Pick<HeldObjects, 'find'>, ancestry: Ancestry): Variables {
  const { namespace, spec } = flux;
  const byName = new Map<string, Variable>();
  const oneLine = (value: unknown): string => String(value ?? '').replaceAll('\n', '');
  let isOpen = ancestry.isUnread || !!cluster.find(MUTATOR, '', '');
  const unread = list(spec.postBuild?.substituteFrom).flatMap((reference) => {
    const [kind, name] = [text(reference?.kind), text(reference?.name)];
    if (kind !== 'ConfigMap' && kind !== 'Secret') return [];
    const source =
      cluster.find(kind, namespace, name) ?? (kind === 'Secret' && cluster.find(MADE_SECRET, namespace, name));
    isOpen ||= !source || isFilledLater(source);
    if (!source) return { kind, name, optional: reference.optional === true };
    for (const [key, value] of Object.entries(entriesOf(source))) {
      const isHidden = kind === 'Secret' || text(value).startsWith('ENC[');
      byName.set(key, { value: isHidden ? HIDDEN : oneLine(value), source });
    }
    return [];
  });
  for (const [key, value] of Object.entries(record(spec.postBuild?.substitute)))
    byName.set(key, { value: oneLine(value) });
  const substitutes = byName.size + unread.length > 0 || spec.postBuild?.substituteStrategy === 'Always';
  return { byName, unread, isOpen, inherited: ancestry.inherited, substitutes };
}
