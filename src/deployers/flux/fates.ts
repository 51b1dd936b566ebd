// From internal/controller in fluxcd/kustomize-controller and fluxcd/helm-controller, ssa in fluxcd/pkg, and
// pkg/action/uninstall.go and pkg/kube/client.go in Helm.
import { KubeObject, record, text } from '../../manifest/json';
import { asSent, DELETED, deletedByHand, Fates, leftBehind, refused, Remover } from '../fate';
import { helmHookTypes, whyHelmKeeps } from '../helm';
import { HELM_RESOURCE_POLICY } from '../helm/annotations';
import { deletePoliciesOf } from '../helm/hooks';
import { FORCE, IF_NOT_PRESENT, IGNORE, isMarked, Mark, NEVER_PRUNE, NEVER_RECONCILE } from './marks';
import { OWNER_NAME, OWNER_NAMESPACE } from './marks';

function isSuspended(definition?: KubeObject): boolean {
  return definition?.spec?.suspend === true;
}

function whileSuspended({ kind }: KubeObject): Fates {
  return [leftBehind(`its ${kind} is suspended`), deletedByHand('it is deleted once that is resumed')];
}

function whyMarked(body: KubeObject, ...marks: Mark[]): string | undefined {
  const mark = marks.find((each) => isMarked(body, each));
  return mark && `it is marked ${mark.join(': ')}`;
}

/** The one Kustomization that may delete what this one applies, as `namespace/name`, if commonMetadata names it. */
export function ownerNamedBy({ metadata, spec }: KubeObject): string | undefined {
  const { [OWNER_NAME]: name, [OWNER_NAMESPACE]: namespace } = record(spec?.commonMetadata?.labels);
  if (name === undefined && namespace === undefined) return undefined;
  return `${text(namespace ?? metadata?.namespace)}/${text(name ?? metadata?.name)}`;
}

/** Whether applying the object leaves one that exists as it is, and so with the labels of its old owner. */
export function isOnlyCreated(body: KubeObject): boolean {
  return isMarked(body, IF_NOT_PRESENT);
}

export const KUSTOMIZATION_FATES: Remover = {
  howToKeep: `mark it ${NEVER_PRUNE.join(': ')}`,
  removalOf(body, removal, { definition }) {
    const marked = whyMarked(body, NEVER_PRUNE, NEVER_RECONCILE, IGNORE);
    if (marked) return [leftBehind(marked)];
    if (removal === 'Delete' || !definition) return [DELETED];
    if (definition.spec?.prune !== true) return [leftBehind('its Kustomization does not prune')];
    return isSuspended(definition) ? whileSuspended(definition) : [DELETED];
  },
  updateOf(edit, { definition }) {
    const { before, after, rejection } = edit;
    if (isOnlyCreated(after)) return refused(whyMarked(after, IF_NOT_PRESENT));
    // To Flux, every update that is invalid is one of an immutable field.
    const forced =
      definition?.spec?.force === true
        ? 'its Kustomization has force: true'
        : (whyMarked(after, FORCE) ?? whyMarked(before, FORCE));
    if (rejection === 'Invalid' && forced) return { outcome: 'replaced', because: forced };
    return isSuspended(definition) && !rejection ? refused('its Kustomization is suspended') : asSent(edit);
  },
  whyOrphans(definition) {
    const { prune, deletionPolicy = 'MirrorPrune' } = record(definition.spec);
    if (isSuspended(definition)) return 'is suspended';
    if (deletionPolicy === 'Orphan') return 'has deletionPolicy: Orphan';
    return deletionPolicy === 'MirrorPrune' && prune !== true ? 'does not prune' : undefined;
  },
};

export function isHookMadeAnew(body: KubeObject): boolean {
  return helmHookTypes(body).length > 0 && deletePoliciesOf(body).includes('before-hook-creation');
}

export const RELEASE_FATES: Remover = {
  howToKeep: `mark it ${HELM_RESOURCE_POLICY}: keep`,
  removalOf(body, removal, { definition, isOfCrdsFolder }) {
    if (isOfCrdsFolder) return [leftBehind("Helm never deletes what is in a chart's folder crds")];
    const why = helmHookTypes(body).length > 0 ? 'it is a hook' : whyHelmKeeps(body);
    if (why) return [leftBehind(why)];
    return removal === 'Prune' && isSuspended(definition) ? whileSuspended(definition!) : [DELETED];
  },
  updateOf(edit, { definition, isOfCrdsFolder }) {
    if (isSuspended(definition) && !edit.rejection) return refused('its HelmRelease is suspended');
    if (isOfCrdsFolder && definition?.spec?.upgrade?.crds !== 'CreateReplace')
      return refused("it is in the chart's folder crds, and upgrade.crds is not CreateReplace");
    return isHookMadeAnew(edit.after) ? { outcome: 'replaced', because: 'it is a hook' } : asSent(edit);
  },
  whyOrphans: (definition) => (isSuspended(definition) ? 'is suspended' : undefined),
};
