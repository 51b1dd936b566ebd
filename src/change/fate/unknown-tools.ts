// The fates of an object where the input does not say which tool deploys it, or with which settings.
import { APPLY } from '../../deployers/apply';
import { ARGO_CD } from '../../deployers/argo-cd';
import { Deployer } from '../../deployers/deployer';
import { Circumstances, DELETED, destroys, Fate, Fates } from '../../deployers/fate';
import { FLUX } from '../../deployers/flux';
import { FLUX_HELM } from '../../deployers/flux/helm-controller';
import { isCrd } from '../../manifest/resource';
import { Held } from './definitions';

const VERBS = {
  deleted: 'deletes it',
  'left-behind': 'keeps it',
  replaced: 'makes it anew',
  'may-be-replaced': 'may make it anew',
  refused: 'leaves it as it is',
  updated: 'updates it',
};

/** The first tool's fate, and each that differs from it with its tool's name. */
export function sideBySide(tools: readonly Deployer[], fates: Fates): Fates {
  if (fates.every(({ outcome }) => outcome === fates[0].outcome)) return fates.slice(-1);
  return fates.map(({ outcome, because }, at): Fate => {
    const reason = because ? ` (${because})` : '';
    return { outcome, because: `${tools[at].name} ${VERBS[outcome]}${reason}` };
  });
}

export function underAnyTool(tools: readonly Deployer[], { body, unit }: Held, circumstances: Circumstances): Fates {
  const under = (tool: Deployer): Fate => tool.removalOf(body, 'Prune', circumstances)[0];
  const fates = sideBySide(tools, tools.map(under));
  // Neither of the two prunes a CRD, but files that are no bundles may well go to a third.
  const isUnmarked = (): boolean =>
    [FLUX, FLUX_HELM].map(under).every(destroys) && destroys(APPLY.removalOf({ ...body, kind: '' }, 'Prune', {})[0]);
  const mayGo =
    tools.includes(ARGO_CD) &&
    tools.includes(APPLY) &&
    isCrd({ body }) &&
    unit?.bundleName === undefined &&
    isUnmarked();
  return mayGo ? [...fates, { ...DELETED, because: 'Flux or Helm deletes it' }] : fates;
}
