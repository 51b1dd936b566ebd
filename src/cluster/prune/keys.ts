// Data that stays is of no use without its password or key, so the Secrets that were used with it stay too.
import { isContainer } from '../../deployers/apply/retention';
import { appendTo, leavesOf, list, text } from '../../manifest/json';
import { isKind, labelOf, Resource } from '../../manifest/resource';
import { deletesClaims, holdsData } from '../../model/data';
import { ObjectIndex } from '../../model/object-index';
import { podTemplateOf } from '../../model/pods';
import { provides } from '../../model/provides';
import { allReferences, references } from '../../model/references';
import { Entry } from '../inventory/inventory';
import { Target } from '../target';
import { LiveClaims } from './live-claims';

export interface Removed<T extends Entry> {
  /** All that leaves, each with its live body, whether it is deleted or not. */
  readonly candidates: readonly T[];
  /** What leaves too, but is gone already. */
  readonly absent: readonly Resource[];
  readonly staying: readonly Resource[];
  isDeleted(resource: Resource): boolean;
  readonly deletesClaims: boolean;
}

const CLAIM = 'PersistentVolumeClaim';

/** A storage class may name a Secret for each claim, as for the passphrase of an encrypted volume. */
function namesUsedBy(objects: ObjectIndex, { body, name, namespace }: Resource): string[] {
  const storageClass = objects.find('storage.k8s.io', 'StorageClass', '', text(body.spec?.storageClassName));
  const parameters = leavesOf(storageClass?.body.parameters).map((value) =>
    value.replaceAll('${pvc.name}', name).replaceAll('${pvc.namespace}', namespace),
  );
  return [...leavesOf([body.spec, body.metadata.annotations]), ...parameters];
}

/** For each Secret among the candidates, and each that makes one, the labels of the data that it may be the key to. */
export async function keysToKeptData<T extends Entry>(
  { order }: Target,
  claims: LiveClaims,
  removed: Removed<T>,
): Promise<Map<T, string[]>> {
  const { candidates, absent, staying, isDeleted } = removed;
  const leaving = candidates.map(({ resource }) => resource);
  const objects = new ObjectIndex([...leaving, ...absent], staying, order.platform);
  const stayingObjects = new ObjectIndex(staying, [], order.platform);
  const claimsOf = async (workload: Resource): Promise<string[]> => {
    const { namespace, name, body } = workload;
    const live = await claims.in(namespace);
    const isLost = removed.deletesClaims && deletesClaims(workload, 'whenDeleted') && isDeleted(workload);
    const templates = isLost ? [] : list(body.spec?.volumeClaimTemplates);
    const made = templates.flatMap((template) => {
      const prefix = `${template?.metadata?.name}-${name}-`;
      const isOwn = (each: string): boolean => each.startsWith(prefix) && /^\d+$/.test(each.slice(prefix.length));
      return live?.map((claim) => claim.name).filter(isOwn) ?? [`${prefix}0`];
    });
    const mounted = references(objects, workload, 'claim').map((claim) => claim.name);
    return [...mounted, ...made].map((claim) => labelOf({ kind: CLAIM, namespace, name: claim }));
  };

  // What a workload that stays has mounted, that one has the key to.
  const inUse = new Set(allReferences(stayingObjects, 'claim').map(labelOf));
  const byLabel = new Map(leaving.map((resource) => [labelOf(resource), resource]));
  const isKept = async (label: string): Promise<boolean> => {
    const [kind, namespace, name] = label.split('/');
    if (inUse.has(label)) return false;
    if (byLabel.has(label)) return !isDeleted(byLabel.get(label)!);
    return kind === CLAIM && ((await claims.in(namespace))?.some((claim) => claim.name === name) ?? true);
  };

  const used = new Map<string, string[]>();
  for (const workload of objects.own.filter(({ body }) => podTemplateOf(body))) {
    const secrets = references(objects, workload, 'settings').filter(({ kind }) => kind === 'Secret');
    for (const claim of secrets.length > 0 ? await claimsOf(workload) : [])
      for (const secret of secrets) appendTo(used, labelOf(secret), claim);
  }
  const stores = leaving
    .filter((each) => !isContainer(each) && !podTemplateOf(each.body))
    .filter((each) => each.kind === 'PersistentVolume' || holdsData(order, each) !== 'no')
    .map((store) => ({ store, names: new Set(namesUsedBy(objects, store)) }));

  const keys = new Map<T, string[]>();
  for (const candidate of candidates) {
    const { resource, keyTo = [] } = candidate;
    // cert-manager leaves its Secret behind.
    const made = provides(objects, resource).objects.filter((each) => each.kind === 'Secret' && !each.isCertificate);
    const secrets = isKind(resource, '', 'Secret') ? [resource] : made;
    const data = secrets.flatMap((secret) => [
      ...(used.get(labelOf(secret)) ?? []),
      ...stores
        .filter(({ store, names }) => store !== resource && names.has(secret.name))
        .filter(
          ({ store, names }) => store.namespace === secret.namespace || !store.namespace || names.has(secret.namespace),
        )
        .map(({ store }) => labelOf(store)),
    ]);
    const kept: string[] = [];
    for (const label of new Set([...keyTo, ...data])) if (await isKept(label)) kept.push(label);
    if (kept.length > 0) keys.set(candidate, kept);
  }
  return keys;
}
