import { runsOnce } from '../deployers/apply';
import { hookOf, isDeletedOnSuccess, phaseOf, withHook } from '../deployers/argo-cd/hooks';
import { Phase } from '../deployers/deployer';
import { helmHookTypes, withKeptHookTypes, withoutHelmHook } from '../deployers/helm';
import { eventsOf, Stage } from '../deployers/helm/hooks';
import { Finding, infoAt, warningAt } from '../findings/finding';
import { count } from '../findings/wording';
import { appendTo, compareText, KubeObject, text } from '../manifest/json';
import { isBuiltInGroup } from '../manifest/kinds';
import { Document, groupOf, labelOf, Resource } from '../manifest/resource';
import { mayGoToArgoCd } from '../model/argo-cd-use';
import { isFoundation, mustOutliveSync } from '../model/ends';
import { runsToEnd } from '../model/helm-hooks';
import { ObjectIndex } from '../model/object-index';
import { Unit } from '../model/unit';

const DELETE_HOOKS = new Map([
  ['pre-delete', 'PreDelete'],
  ['post-delete', 'PostDelete'],
]);

/** The input, with its hooks made fit for waves. */
export interface Sorted {
  readonly applied: readonly Document[];
  /** The bodies of the Helm hooks that are now Sync hooks. */
  readonly adopted: ReadonlySet<KubeObject>;
  /** The hooks that are in no wave, in an order that does not depend on the input's. */
  readonly setAside: readonly Resource[];
}

function isHelmInstallHook(body: KubeObject): boolean {
  const hook = hookOf(body);
  return hook?.writtenFor === 'helm' && hook.phases.length > 0;
}

function typeOf({ apiVersion, kind }: KubeObject): Pick<Resource, 'group' | 'kind'> {
  return { group: groupOf(apiVersion), kind };
}

function isRun(body: KubeObject): boolean {
  return runsToEnd(typeOf(body)) || runsOnce(body);
}

/**
 * Whether Helm leaves the hook in place, and nothing is gained by making it anew, as Argo CD would at each sync.
 * A custom resource may do its work by being created, so one that upgrades run is still made anew.
 */
function isLasting(body: KubeObject): boolean {
  const [type, types] = [typeOf(body), helmHookTypes(body)];
  if (mustOutliveSync(type)) return true;
  if (isRun(body) || !body.metadata.name || isDeletedOnSuccess(body) || types.includes('post-delete')) return false;
  return !eventsOf(types).includes('upgrade') || (isBuiltInGroup(type.group) && body.immutable !== true);
}

/** Argo CD would run a Helm hook before or after all waves, where it can neither use nor gate anything. */
function adopt(body: KubeObject): KubeObject {
  if (isLasting(body)) return withoutHelmHook(body);
  const onDelete = helmHookTypes(body).flatMap((type) => DELETE_HOOKS.get(type) ?? []);
  return withHook(body, ['Sync', ...onDelete]);
}

/** Only as a hook is a Job that deletes itself kept until someone has seen it succeed. */
function vanishes(body: KubeObject): boolean {
  const isJob = body.kind === 'Job' && body.apiVersion === 'batch/v1';
  return isJob && body.spec?.ttlSecondsAfterFinished === 0 && !hookOf(body);
}

const EARLIEST_FIRST: readonly Stage[] = ['pre-install', 'pre-upgrade', 'post-install', 'post-upgrade'];
const UPGRADES_FIRST: readonly Stage[] = ['pre-upgrade', 'post-upgrade', 'pre-install', 'post-install'];

/**
 * Helm creates and deletes a hook apart from the release, so it may have the name of an ordinary object, or of a hook
 * of another type. A sync has room for one of them: the ordinary object, or else the Job that upgrades run, or else
 * the hook that comes first.
 */
function shadowedHooks(documents: readonly Document[], firstInstall: boolean): Set<Document> {
  const hookNames = new Set<unknown>();
  for (const { body } of documents)
    if (isHelmInstallHook(body) && body.metadata.name) hookNames.add(body.metadata.name);
  const byIdentity = new Map<string, Document[]>();
  for (const document of hookNames.size > 0 ? documents : []) {
    const { apiVersion, kind, metadata } = document.body;
    if (!hookNames.has(metadata?.name) || !phaseOf(document.body)) continue;
    appendTo(byIdentity, [groupOf(apiVersion), kind, text(metadata.namespace), metadata.name].join('/'), document);
  }
  const rankOf = ({ body }: Document): number => {
    const stages = isRun(body) && !firstInstall ? UPGRADES_FIRST : EARLIEST_FIRST;
    return isHelmInstallHook(body) ? stages.findIndex((stage) => helmHookTypes(body).includes(stage)) : -1;
  };
  return new Set(
    [...byIdentity.values()].flatMap((same) => {
      const first = same.reduce((rank, document) => Math.min(rank, rankOf(document)), Infinity);
      return same.filter((document) => rankOf(document) > first);
    }),
  );
}

/** Once a release is installed only its Jobs go, since Argo CD would prune whatever else its install has made. */
function isOfOtherEvent(body: KubeObject, firstInstall: boolean | undefined): boolean {
  if (firstInstall === undefined || eventsOf(helmHookTypes(body)).includes(firstInstall ? 'install' : 'upgrade'))
    return false;
  return firstInstall ? !mustOutliveSync(typeOf(body)) : isRun(body);
}

/** Makes a unit's hooks fit for waves, and sets aside those that have no place there. */
export function sortHooks(
  documents: readonly Document[],
  { keepsAllHooks = false, firstInstall, deployer }: Pick<Unit, 'keepsAllHooks' | 'firstInstall' | 'deployer'>,
): Sorted {
  const adopted = new Set<KubeObject>();
  if (!documents.some(({ body }) => hookOf(body) ?? vanishes(body)))
    return { applied: documents, adopted, setAside: [] };
  const applied: Document[] = [];
  const withheld: Document[] = [];
  const leftOut = new Set(
    documents.filter(({ body }) => isHelmInstallHook(body) && isOfOtherEvent(body, firstInstall)),
  );
  const rivals = leftOut.size > 0 ? documents.filter((document) => !leftOut.has(document)) : documents;
  const shadowed = shadowedHooks(rivals, firstInstall === true);
  for (const document of documents) {
    const { body } = document;
    if (shadowed.has(document) || leftOut.has(document)) {
      withheld.push({ ...document, body: withHook(withKeptHookTypes(body), ['Skip']) });
    } else if (isHelmInstallHook(body)) {
      applied.push({ ...document, body: adopt(body) });
      adopted.add(applied.at(-1)!.body);
    } else if (vanishes(body) && deployer.hasWaves) {
      applied.push({ ...document, body: withHook(body, ['Sync']) });
    } else {
      (phaseOf(body) || (keepsAllHooks && !isDisplaced(body)) ? applied : withheld).push(document);
    }
  }
  // Charts often give one name to several hooks, so each is identified alone.
  const setAside = withheld
    .map((document) => new ObjectIndex([document]).own[0])
    .sort((a, b) => compareText(a.key, b.key) || compareText(JSON.stringify(a.body), JSON.stringify(b.body)));
  return { applied, adopted, setAside };
}

/** An install or upgrade hook that Argo CD is told to skip. */
function isDisplaced(body: KubeObject): boolean {
  return hookOf(body)?.types[0] === 'Skip' && eventsOf(helmHookTypes(body)).length > 0;
}

function sharesName(objects: ObjectIndex, resource: Resource): Finding {
  const outcome =
    objects.platform.unitOf(resource)?.deployer.hasWaves === false
      ? 'Flux is not given'
      : 'only cdk8s-waves apply runs';
  const cause =
    `the ${helmHookTypes(resource.body).join(',')} hook ${labelOf(resource)} has the name of another object, and a ` +
    `sync has room for only one of them, so ${outcome} this one`;
  return warningAt(resource, 'hook-set-aside', cause, 'waive this if the other serves as well, or rename the hook');
}

/** A warning for each hook that another object has pushed out, and one note for all that no install runs. */
export function hooksSetAside(objects: ObjectIndex, setAside: readonly Resource[]): Finding[] {
  const isLeftOut = (resource: Resource): boolean =>
    isDisplaced(resource.body) && isOfOtherEvent(resource.body, objects.platform.unitOf(resource)?.firstInstall);
  const told = setAside.filter((resource) => !isLeftOut(resource));
  const shadowed = told.filter(({ body, key }) => isDisplaced(body) && objects.get(key));
  const idle = told.filter((resource) => !shadowed.includes(resource));
  const warnings = shadowed.map((resource) => sharesName(objects, resource));
  if (idle.length === 0) return warnings;
  const types = [...new Set(idle.flatMap(({ body }) => hookOf(body)!.types))].sort().join(', ') || 'empty';
  const cause = `no wave holds ${count(idle.length, 'hook')} that no install runs (${types}), such as ${labelOf(idle[0])}`;
  const fix = mayGoToArgoCd(objects, idle[0])
    ? 'none is needed. If only Argo CD applies the bundles, argoCdOnly (--argo-cd-only) keeps such hooks in them'
    : 'none is needed';
  return [...warnings, infoAt(idle[0], 'hook-set-aside', cause, fix)];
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
