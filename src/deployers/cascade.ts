import { KubeObject, list, text } from '../manifest/json';
import { groupOf } from '../manifest/resource';

/** Has Argo CD delete what an Application deployed along with it. */
export const CASCADE = 'resources-finalizer.argocd.argoproj.io';

/** The tool that deletes all that it has deployed for this object when the object is deleted, if any. */
export function cascadeOf({ apiVersion, kind, metadata, spec }: KubeObject): 'Argo CD' | 'Flux' | undefined {
  const cascades = (finalizer: unknown): boolean => text(finalizer).startsWith('resources-finalizer.argocd.');
  switch (`${groupOf(apiVersion)}/${kind}`) {
    case 'argoproj.io/Application':
      return list(metadata?.finalizers).some(cascades) ? 'Argo CD' : undefined;
    case 'argoproj.io/ApplicationSet':
      return spec?.syncPolicy?.preserveResourcesOnDeletion === true ? undefined : 'Argo CD';
    case 'helm.toolkit.fluxcd.io/HelmRelease':
      return spec?.suspend === true ? undefined : 'Flux';
    case 'kustomize.toolkit.fluxcd.io/Kustomization': {
      const policy = spec?.deletionPolicy ?? 'MirrorPrune';
      const deletes = policy === 'MirrorPrune' ? spec?.prune === true : policy !== 'Orphan';
      return deletes && spec.suspend !== true ? 'Flux' : undefined;
    }
    default:
      return undefined;
  }
}
