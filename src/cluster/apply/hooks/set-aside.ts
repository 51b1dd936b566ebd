// The Helm hooks that a bundle keeps from Argo CD, for their name or for a first install. `apply` has room for them.
import { SET_ASIDE_SUFFIX } from '../../../bundle/format';
import { hookOf, withHook } from '../../../deployers/argo-cd/hooks';
import { waveOf, withWave } from '../../../deployers/argo-cd/waves';
import { keptHookTypes } from '../../../deployers/helm';
import { Document, Resource } from '../../../manifest/resource';

/** Any other that is marked Skip is so by the user's wish. */
function isSetAside({ body }: Document): boolean {
  return keptHookTypes(body).length > 0 && hookOf(body)?.types[0] === 'Skip';
}

/** @param keepsRestorable false if only some of a chart's files were named, as its hooks must not run with each */
export function withoutSetAside(documents: readonly Document[], keepsRestorable = false): Document[] {
  return documents.filter(
    (each) => !each.origin.file?.endsWith(SET_ASIDE_SUFFIX) || (keepsRestorable && isSetAside(each)),
  );
}

export function isRestoredHook({ body }: Resource): boolean {
  return keptHookTypes(body).length > 0 && hookOf(body) !== undefined;
}

/** Makes Sync hooks of them again. Each follows the object that has its name, which so stays the one that rules see. */
export function withRestoredHooks(resources: readonly Resource[]): readonly Resource[] {
  const aside = resources.filter(isSetAside);
  if (aside.length === 0) return resources;
  const others = resources.filter((resource) => !aside.includes(resource));
  const restored = aside.map((hook) => {
    const twin = others.find(({ key }) => key === hook.key);
    return { ...hook, body: withWave(withHook(hook.body, ['Sync']), twin ? waveOf(twin.body) : 0) };
  });
  return [...others, ...restored];
}
