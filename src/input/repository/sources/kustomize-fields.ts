// The fields of a kustomization, as Kustomize reads them.
import { record, text, Untyped } from '../../../manifest/json';

export type Fields = Readonly<Record<string, Untyped>>;

export const RESOURCE_FIELDS = ['resources', 'bases'];
export const PLUGIN_FIELDS = ['generators', 'transformers', 'validators'];

/** Every form that Kustomize takes for a URL or a Git repository. */
const REMOTE = /^([a-z][a-z0-9+.-]*:\/\/|git::|gh:|github\.com[:/]|[a-z][\w.-]*@[\w.-]+[:/])/i;

/** Kustomize takes an item for a configuration before it tries it as a path, and no map can be written without these. */
export const INLINE = /[{\n]|:[\s\x85]/;

/** Fields that name files, in a kustomization and in the configuration of a built-in generator or transformer. */
export const YAML_FILE_FIELDS = (
  'crds configurations patchesStrategicMerge patches.path patchesJson6902.path replacements.path openapi.path ' +
  'path paths targetFilePath'
).split(' ');
export const VALUES_FILE_FIELDS = ['helmCharts.valuesFile', 'helmCharts.additionalValuesFiles'];
export const ENV_FILE_FIELDS = ['configMapGenerator.', 'secretGenerator.', ''].flatMap((owner) => [
  `${owner}envs`,
  `${owner}env`,
]);
/** Their items are `path` or `key=path`. */
export const KEYED_FILE_FIELDS = ['configMapGenerator.files', 'secretGenerator.files', 'files'];
export const PATCH_FIELDS =
  'patches patches.patch patchesStrategicMerge patchesJson6902.patch patch paths jsonOp'.split(' ');

export function isRemote(reference: string): boolean {
  return REMOTE.test(reference);
}

/** Whether a generator changes an object that must be there already. */
export function isMerged(generator: Untyped): boolean {
  return ['merge', 'replace'].includes(generator?.behavior);
}

/** Kustomize matches keys in any case, as Go's JSON decoder does. */
export function fold(key: string): string {
  return key.toUpperCase().toLowerCase();
}

/** The values at a dotted path, through lists. */
export function valuesAt(value: unknown, path: string): Untyped[] {
  let values = [value];
  for (const key of path.split('.')) {
    const entries = values.flatMap((each) => Object.entries(record(each)));
    values = entries.flatMap(([name, item]) => (fold(name) === fold(key) ? (item ?? []) : []));
  }
  return values;
}

export function textsAt(value: unknown, ...paths: string[]): string[] {
  return paths.flatMap((path) => valuesAt(value, path).map(text)).filter(Boolean);
}

/** A copy in which each item of these lists is replaced by none, one or more. */
export function withItems(fields: Fields, keys: readonly string[], change: (item: Untyped) => unknown[]): Fields {
  const isListed = (name: string): boolean => keys.some((key) => fold(key) === fold(name));
  return Object.fromEntries(
    Object.entries(fields).map(([name, items]) => [
      name,
      isListed(name) && Array.isArray(items) ? items.flatMap(change) : items,
    ]),
  );
}

/** Kustomize writes a configuration out and reads it again, and a key `<<` that was only text may then merge. */
export function hasMergeKey(value: unknown): boolean {
  return (
    typeof value === 'object' &&
    value !== null &&
    (Object.hasOwn(value, '<<') || Object.values(value).some(hasMergeKey))
  );
}
