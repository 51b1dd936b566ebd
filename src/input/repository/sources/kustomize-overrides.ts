import { compareText, list, record, text, Untyped } from '../../../manifest/json';
import { Reason } from '../../files/refusal';
import { Fields } from './kustomize-fields';

/** `name=newName:tag@digest`, where every part but the name may be missing, and `*` keeps what is there. */
function withImage(images: readonly Untyped[], override: string): Untyped[] {
  const [, old, image, newTag, digest] = /^(?:([^=]*)=)?([^@]*?)(?::([^:/@]*))?(?:@(.*))?$/s.exec(override)!;
  const name = old ?? image;
  const before = record(images.find((each) => each?.name === name));
  const wanted = Object.entries({ newName: old === undefined ? undefined : image, newTag, digest });
  const fields = wanted.map(([key, value]) => [key, value === '*' ? before[key] : value]);
  const all = [...images.filter((each) => each?.name !== name), { name, ...Object.fromEntries(fields) }];
  return all.sort((a, b) => compareText(text(a?.name), text(b?.name)));
}

function mapValues(map: unknown, change: (value: string) => string): Record<string, string> {
  return Object.fromEntries(Object.entries(record(map)).map(([key, value]) => [key, change(String(value))]));
}

/** `kustomize edit` replaces no label or annotation unless it is forced to. */
export function whyNotEdited(fields: Fields, overrides: Fields): Reason | undefined {
  const isAlike = (each: Untyped): boolean =>
    !each?.includeSelectors && !each?.includeTemplates === !overrides.labelIncludeTemplates;
  const labels = overrides.labelWithoutSelector ? list(fields.labels).find(isAlike)?.pairs : fields.commonLabels;
  const edits = [
    ['label', overrides.commonLabels, labels, 'forceCommonLabels'],
    ['annotation', overrides.commonAnnotations, fields.commonAnnotations, 'forceCommonAnnotations'],
  ];
  for (const [what, added, present, force] of edits) {
    const key = Object.keys(record(added)).find((each) => Object.hasOwn(record(present), each));
    if (key === undefined || overrides[force]) continue;
    const cause = `a source adds the ${what} ${key}, which its kustomization has already, and Argo CD refuses that`;
    return { id: 'invalid-source', cause, fix: `set kustomize.${force}, or take one of them out` };
  }
  return undefined;
}

/**
 * A kustomization with an Application's `kustomize` block written into it. Argo CD does this with `kustomize edit`,
 * which kubectl lacks. A further overlay would not be the same: a prefix would be added where it must be replaced.
 */
export function withOverrides(
  fields: Fields,
  overrides: Fields,
  substitute: (value: string) => string,
  exists: (component: string) => boolean,
): Fields {
  const edited = { ...fields };
  const append = (key: string, items: readonly unknown[]): void => {
    if (items.length > 0) edited[key] = [...list(edited[key]), ...items];
  };
  for (const key of ['namePrefix', 'nameSuffix', 'namespace']) if (overrides[key]) edited[key] = overrides[key];
  for (const image of list(overrides.images)) edited.images = withImage(list(edited.images), substitute(text(image)));
  for (const { name, count } of list(overrides.replicas).map(record)) {
    edited.replicas = [...list(edited.replicas).filter((each) => each?.name !== name), { name, count: Number(count) }];
  }
  if (overrides.commonLabels) {
    const pairs = mapValues(overrides.commonLabels, substitute);
    if (!overrides.labelWithoutSelector) edited.commonLabels = { ...record(edited.commonLabels), ...pairs };
    else append('labels', [{ pairs, includeTemplates: overrides.labelIncludeTemplates === true }]);
  }
  if (overrides.commonAnnotations) {
    const pairs = mapValues(overrides.commonAnnotations, overrides.commonAnnotationsEnvsubst ? substitute : String);
    edited.commonAnnotations = { ...record(edited.commonAnnotations), ...pairs };
  }
  append('patches', list(overrides.patches));
  const components = list(overrides.components).filter((path) => !list(fields.components).includes(path));
  append('components', overrides.ignoreMissingComponents ? components.map(text).filter(exists) : components);
  return edited;
}
