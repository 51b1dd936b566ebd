// From argoproj/argo-cd: `autoSync`, `shouldBeDeleted` and `finalizeApplicationDeletion` in controller/appcontroller.go,
// `pruneObject` and `applyObject` in gitops-engine's sync_context.go, and applicationset/controllers.
import { KubeObject, list, record, text } from '../../manifest/json';
import { asSent, Circumstances, DELETED, deletedByHand, Fates, leftBehind, refused, Removal, Remover } from '../fate';
import { whyHelmKeeps } from '../helm';
import { hookOf, isDeletedBeforeCreation } from './hooks';
import { applyMethodOf, syncOptionsOf } from './sync-options';

/** Has Argo CD delete what an Application deployed along with it. */
export const CASCADE = 'resources-finalizer.argocd.argoproj.io';

const CASCADES: readonly unknown[] = [CASCADE, `${CASCADE}/foreground`, `${CASCADE}/background`];

/** On a project or a set, the finalizer holds its deletion back until Argo CD has seen to its Applications. */
export function hasFinalizer({ metadata }: KubeObject): boolean {
  return list(metadata?.finalizers).some((each) => CASCADES.includes(each));
}

function optionsOf(application?: KubeObject): string[] {
  return list(application?.spec?.syncPolicy?.syncOptions).map(text);
}

/** Why the option has this value for the object, if it has. The object's own value overrides its Application's. */
function whySet(body: KubeObject, option: Removal, value: string, application?: KubeObject): string | undefined {
  const [own, inherited] = [syncOptionsOf(body), optionsOf(application)].map((options) =>
    options.find((each) => each.startsWith(`${option}=`)),
  );
  if ((own ?? inherited) !== `${option}=${value}`) return undefined;
  return own ? `it is marked ${own}` : `its Application has the sync option ${inherited}`;
}

function whyKept(body: KubeObject, removal: Removal, application?: KubeObject): string | undefined {
  const marked = whySet(body, removal, 'false', application);
  if (marked) return marked;
  if (body.kind === 'CustomResourceDefinition') return 'Argo CD never deletes a CRD';
  // Argo CD reads Helm's policy as Delete=false, so it still prunes such an object.
  if (removal === 'Delete') return whyHelmKeeps(body);
  return hookOf(body) && 'it is a hook';
}

/** Whether the deletion of an Application stops at this object, before it deletes any, until a person confirms it. */
export function holdsUpDeletion(body: KubeObject, application: KubeObject): boolean {
  const asks = (option: Removal): boolean => !!whySet(body, option, 'confirm', application);
  return (asks('Delete') || asks('Prune')) && !whyKept(body, 'Delete', application);
}

/** Whether an Application, or those of a set, sync by themselves, and if so whether they prune. */
export function automationOf({ kind, spec }: KubeObject): 'manual' | 'syncs' | 'prunes' {
  const { automated } = record((kind === 'ApplicationSet' ? spec?.template?.spec : spec)?.syncPolicy);
  if (!automated || automated.enabled === false) return 'manual';
  return automated.prune === true ? 'prunes' : 'syncs';
}

function pruningOf(body: KubeObject, { definition, isEmptied }: Circumstances): Fates {
  const automation = definition ? automationOf(definition) : 'prunes';
  if (automation === 'syncs') return [leftBehind('its Application does not prune')];
  const asks = whySet(body, 'Prune', 'confirm', definition);
  if (asks) return [refused(`${asks}, so the sync waits until a person confirms that it may go`)];
  if (automation === 'manual')
    return [leftBehind('its Application is synced by hand'), deletedByHand('the next sync that prunes deletes it')];
  if (!isEmptied || !definition || definition.spec.syncPolicy.automated.allowEmpty === true) return [DELETED];
  return [
    refused('Argo CD does not empty an Application by itself without allowEmpty'),
    deletedByHand('a sync by hand, or any new object, has it pruned'),
  ];
}

export const ARGO_CD_FATES: Remover = {
  howToKeep: 'mark it with the sync options Prune=false and Delete=false',
  removalOf(body, removal, circumstances) {
    const why = whyKept(body, removal, circumstances.definition);
    if (why) return [leftBehind(why)];
    return removal === 'Prune' ? pruningOf(body, circumstances) : [DELETED];
  },
  updateOf(edit, { definition }) {
    const { before, after, rejection } = edit;
    if (isDeletedBeforeCreation(after)) return { outcome: 'replaced', because: 'it is a hook' };
    // These two options count on the object in the cluster as well.
    const options = [before, after].flatMap(syncOptionsOf);
    if (!options.includes('Force=true')) return asSent(edit);
    const method = options.includes('Replace=true') ? 'replace' : applyMethodOf(after, optionsOf(definition));
    if (method === 'replace' && after.kind !== 'CustomResourceDefinition' && after.kind !== 'Namespace')
      return { outcome: 'replaced', because: 'it has the sync options Force=true and Replace=true' };
    return method === 'client-side' && rejection === 'Invalid'
      ? { outcome: 'replaced', because: 'it has the sync option Force=true' }
      : asSent(edit);
  },
  whyOrphans(definition) {
    const { kind, spec } = definition;
    if (kind === 'Application') return hasFinalizer(definition) ? undefined : 'has no finalizer';
    if (hasFinalizer(asGenerated(spec?.template ?? {}, definition))) return undefined;
    return 'gives its Applications no finalizer';
  },
};

/** A set gives the finalizer to an Application whose template names none, unless it is to preserve the objects. */
export function asGenerated(application: KubeObject, set: KubeObject): KubeObject {
  const { metadata } = application;
  if (list(metadata?.finalizers).length > 0 || set.spec?.syncPolicy?.preserveResourcesOnDeletion === true)
    return application;
  return { ...application, metadata: { ...metadata, finalizers: [CASCADE] } };
}

/** The policy under which a set keeps the Applications that it no longer makes, if it has one. */
export function keepingPolicyOf({ spec }: KubeObject): string | undefined {
  return ['create-only', 'create-update'].find((policy) => policy === spec?.syncPolicy?.applicationsSync);
}
