// The objects that have others deployed.
import { KubeObject } from '../manifest/json';
import { groupOf } from '../manifest/resource';
import { ARGO_CD_FATES } from './argo-cd/fates';
import { Remover } from './fate';
import { KUSTOMIZATION_FATES, RELEASE_FATES } from './flux/fates';

const REMOVERS = new Map<string, Remover>([
  ['argoproj.io/Application', ARGO_CD_FATES],
  ['argoproj.io/ApplicationSet', ARGO_CD_FATES],
  ['kustomize.toolkit.fluxcd.io/Kustomization', KUSTOMIZATION_FATES],
  ['helm.toolkit.fluxcd.io/HelmRelease', RELEASE_FATES],
]);

function removerOf({ apiVersion, kind }: KubeObject): Remover | undefined {
  return REMOVERS.get(`${groupOf(apiVersion)}/${kind}`);
}

export function deploysOthers(body: KubeObject): boolean {
  return removerOf(body) !== undefined;
}

/** Whether deleting the object deletes what was deployed for it. */
export function cascades(body: KubeObject): boolean {
  const remover = removerOf(body);
  return !!remover && remover.whyOrphans(body) === undefined;
}
