import { Phase } from '../deployers/deployer';
import { helmHookTypes, withoutHelmHook } from '../deployers/helm';
import { Finding, warningAt } from '../findings/finding';
import { appendTo, compareText, KubeObject, text } from '../manifest/json';
import { ObjectIndex } from '../model/object-index';
import { Document, groupOf, labelOf, Resource } from '../manifest/resource';
import { isFoundation, mustOutliveSync } from '../model/ends';
import { hookOf, phaseOf, withHook } from '../deployers/argo-cd/hooks';
import { STAGES } from '../model/helm-hooks';

const DELETE_HOOKS = new Map([
  ['pre-delete', 'PreDelete'],
  ['post-delete', 'PostDelete'],
]);

/** The input, with its hooks made fit for waves. */
export interface Sorted {
  readonly applied: readonly Document[];
  /** The bodies of the Helm hooks that are now Sync hooks. */
  readonly adopted: ReadonlySet<KubeObject>;
  /** The hooks that an install must never run, in an order that does not depend on the input's. */
  readonly setAside: readonly Resource[];
}

function isHelmInstallHook(body: KubeObject): boolean {
  const hook = hookOf(body);
  return hook?.writtenFor === 'helm' && hook.phases.length > 0;
}

/** Argo CD would run a Helm hook before or after all waves, where it can neither use nor gate anything. */
function adopt(body: KubeObject): KubeObject {
  if (mustOutliveSync({ group: groupOf(body.apiVersion), kind: body.kind })) return withoutHelmHook(body);
  const onDelete = helmHookTypes(body).flatMap((type) => DELETE_HOOKS.get(type) ?? []);
  return withHook(body, ['Sync', ...onDelete]);
}

/** Only as a hook is a Job that deletes itself kept until someone has seen it succeed. */
function vanishes(body: KubeObject): boolean {
  const isJob = body.kind === 'Job' && body.apiVersion === 'batch/v1';
  return isJob && body.spec?.ttlSecondsAfterFinished === 0 && !hookOf(body);
}

/**
 * Helm creates and deletes a hook apart from the release, so it may have the name of an ordinary object, or of a hook
 * of another type. A sync has room for one of them: the ordinary object, or else the hook that runs first.
 */
function shadowedHooks(documents: readonly Document[]): Set<Document> {
  const hookNames = new Set<unknown>();
  for (const { body } of documents)
    if (isHelmInstallHook(body) && body.metadata.name) hookNames.add(body.metadata.name);
  const byIdentity = new Map<string, Document[]>();
  for (const document of hookNames.size > 0 ? documents : []) {
    const { apiVersion, kind, metadata } = document.body;
    if (!hookNames.has(metadata?.name) || !phaseOf(document.body)) continue;
    appendTo(byIdentity, [groupOf(apiVersion), kind, text(metadata.namespace), metadata.name].join('/'), document);
  }
  const rankOf = ({ body }: Document): number =>
    isHelmInstallHook(body) ? STAGES.findIndex((stage) => helmHookTypes(body).includes(stage)) : -1;
  return new Set(
    [...byIdentity.values()].flatMap((same) => {
      const first = same.reduce((rank, document) => Math.min(rank, rankOf(document)), Infinity);
      return same.filter((document) => rankOf(document) > first);
    }),
  );
}

/** @param keepAll leaves the hooks that no install runs among the others, because Argo CD knows to leave them alone */
export function sortHooks(documents: readonly Document[], keepAll = false): Sorted {
  const adopted = new Set<KubeObject>();
  if (!documents.some(({ body }) => hookOf(body) ?? vanishes(body)))
    return { applied: documents, adopted, setAside: [] };
  const applied: Document[] = [];
  const withheld: Document[] = [];
  const shadowed = shadowedHooks(documents);
  for (const document of documents) {
    const { body } = document;
    if (shadowed.has(document)) {
      withheld.push({ ...document, body: withHook(body, ['Skip']) });
    } else if (isHelmInstallHook(body)) {
      applied.push({ ...document, body: adopt(body) });
      adopted.add(applied.at(-1)!.body);
    } else if (vanishes(body)) {
      applied.push({ ...document, body: withHook(body, ['Sync']) });
    } else {
      (phaseOf(body) || (keepAll && !isShadowed(body)) ? applied : withheld).push(document);
    }
  }
  // Charts often give one name to several hooks, so each is identified alone.
  const setAside = withheld
    .map((document) => new ObjectIndex([document]).own[0])
    .sort((a, b) => compareText(a.key, b.key) || compareText(JSON.stringify(a.body), JSON.stringify(b.body)));
  return { applied, adopted, setAside };
}

function isShadowed(body: KubeObject): boolean {
  const types = helmHookTypes(body);
  return hookOf(body)?.types[0] === 'Skip' && STAGES.some((stage) => types.includes(stage));
}

export function hookSetAside(objects: ObjectIndex, resource: Resource): Finding {
  const { body, key } = resource;
  if (isShadowed(body) && objects.get(key)) {
    const cause =
      `the ${helmHookTypes(body).join(',')} hook ${labelOf(resource)} has the name of another object, ` +
      'and a sync has room for only one of them, so the hook is in no wave';
    return warningAt(
      resource,
      'hook-set-aside',
      cause,
      'waive this if the other one serves as well, or rename the hook',
    );
  }
  const types = hookOf(body)!.types.join(',') || 'empty';
  return warningAt(
    resource,
    'hook-set-aside',
    `the ${types} hook ${labelOf(resource)} must never run on an install, so it is in no wave`,
    'waive this, or keep it in the bundles with argoCdOnly (--argo-cd-only) if only Argo CD applies them',
  );
}

/** Files sort by wave, while Argo CD and `apply` go by phase first. Only a pin can make the two differ. */
export function phasesOutOfOrder(inFileOrder: readonly { resource?: Resource; phase?: Phase }[]): Finding[] {
  if (inFileOrder.every(({ phase }) => phase === 'Sync')) return [];
  const isOrdinary = ({ resource, phase }: (typeof inFileOrder)[number]): boolean =>
    phase === 'Sync' && !isFoundation(resource!);
  const [first, last] = [inFileOrder.findIndex(isOrdinary), inFileOrder.findLastIndex(isOrdinary)];
  return inFileOrder
    .filter(
      ({ phase }, position) =>
        (phase === 'PreSync' && first >= 0 && position > first) || (phase === 'PostSync' && position < last),
    )
    .map(({ resource, phase }) =>
      warningAt(
        resource!,
        'hook-out-of-file-order',
        `its wave puts this ${phase} hook ${phase === 'PreSync' ? 'after' : 'before'} ordinary objects in the files, ` +
          'which is the order that plain kubectl follows',
        'remove its wave, or waive this if only Argo CD or cdk8s-waves apply installs the bundles',
      ),
    );
}
