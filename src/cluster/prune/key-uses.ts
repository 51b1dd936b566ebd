// Which Secrets were used with which data. The inventories remember it, as the workload that shows it may go first.
import { isContainer } from '../../deployers/apply/retention';
import { leavesOf, list, text } from '../../manifest/json';
import { isKind, labelOf, Resource } from '../../manifest/resource';
import { holdsData } from '../../model/data';
import { ObjectIndex } from '../../model/object-index';
import { podTemplateOf } from '../../model/pods';
import { provides } from '../../model/provides';
import { references } from '../../model/references';
import { KeyUse } from '../inventory/inventory';
import { Target } from '../target';

export const CLAIM = 'PersistentVolumeClaim';

export type SecretName = Pick<Resource, 'kind' | 'namespace' | 'name'>;

export interface Usage {
  readonly uses: readonly KeyUse[];
  /** By the label of each workload and store, the data that it has. */
  readonly dataOf: ReadonlyMap<string, readonly string[]>;
}

/** The Secret that the object is, or those that go with it. cert-manager leaves its own behind. */
export function secretsOf(objects: ObjectIndex, resource: Resource): SecretName[] {
  if (isKind(resource, '', 'Secret')) return [resource];
  return provides(objects, resource).objects.filter((each) => each.kind === 'Secret' && !each.isCertificate);
}

/** The claims that a StatefulSet makes, with a star for the pod's number. */
export function templateClaimsOf({ namespace, name, body }: Resource): string[] {
  return list(body.spec?.volumeClaimTemplates).map((template) =>
    labelOf({ kind: CLAIM, namespace, name: `${template?.metadata?.name}-${name}-*` }),
  );
}

/** A storage class may name a Secret for each claim, as for the passphrase of an encrypted volume. */
function namesUsedBy(objects: ObjectIndex, { body, name, namespace }: Resource): string[] {
  const storageClass = objects.find('storage.k8s.io', 'StorageClass', '', text(body.spec?.storageClassName));
  const parameters = leavesOf(storageClass?.body.parameters).map((value) =>
    value.replaceAll('${pvc.name}', name).replaceAll('${pvc.namespace}', namespace),
  );
  return [...leavesOf([body.spec, body.metadata.annotations]), ...parameters];
}

function namedBy(objects: ObjectIndex, store: Resource, secrets: readonly SecretName[]): SecretName[] {
  const names = new Set(namesUsedBy(objects, store));
  const made = new Set(secretsOf(objects, store).map(labelOf));
  return secrets
    .filter(({ name }) => names.has(name))
    .filter(({ namespace }) => store.namespace === namespace || !store.namespace || names.has(namespace))
    .filter((secret) => !made.has(labelOf(secret)));
}

/** @param secrets those that a volume or a custom resource may mean, since any of its fields may name one */
export function usageIn(
  { order, charts, otherCharts }: Target,
  resources: readonly Resource[],
  secrets: readonly SecretName[],
): Usage {
  const files = [...charts, ...otherCharts].flatMap((chart) => chart.resources);
  const classes = files.filter(({ kind }) => kind === 'StorageClass');
  const objects = new ObjectIndex(resources, classes, order.platform);
  const [uses, dataOf] = [[] as KeyUse[], new Map<string, string[]>()];
  const add = (user: string, data: string[], used: readonly SecretName[]): void => {
    dataOf.set(user, data);
    for (const secret of used) uses.push(...data.map((each) => ({ secret: labelOf(secret), data: each, user })));
  };
  for (const resource of objects.own) {
    const label = labelOf(resource);
    if (podTemplateOf(resource.body)) {
      const claims = [...references(objects, resource, 'claim').map(labelOf), ...templateClaimsOf(resource)];
      const used = references(objects, resource, 'settings').filter(({ kind }) => kind === 'Secret');
      add(label, claims, used);
    } else if (!isContainer(resource) && (resource.kind === 'PersistentVolume' || holdsData(order, resource) !== 'no'))
      add(label, [label], namedBy(objects, resource, secrets));
  }
  return { uses, dataOf };
}

export function pairOf({ secret, data }: KeyUse): string {
  return `${secret} ${data}`;
}

export function idOf(use: KeyUse): string {
  return `${pairOf(use)} ${use.user}`;
}

/** Each use once, without those whose user goes on with the data and no longer with the Secret. */
export function unreleased(uses: readonly KeyUse[], next: Usage): KeyUse[] {
  const goingOn = new Set(next.uses.map(idOf));
  const isReleased = (use: KeyUse): boolean =>
    !goingOn.has(idOf(use)) && !!next.dataOf.get(use.user)?.includes(use.data);
  // A Job often has a new name in each version, so a workload that has the same key speaks for it.
  const isOfJob = ({ user }: KeyUse): boolean => user.startsWith('Job/');
  const lasting = new Set(uses.filter((use) => !isOfJob(use)).map(pairOf));
  const left = uses.filter((use) => !isReleased(use) && !(isOfJob(use) && lasting.has(pairOf(use))));
  return [...new Map(left.map((use) => [idOf(use), use])).values()];
}
