import { isRecord, record, Untyped } from '../../../manifest/json';

const TEXTS = /^(name|version|repo|releaseName|namespace|valuesFile|valuesMerge|kubeVersion|nameTemplate)$/i;
const FLAGS = /^(includeCRDs|skipHooks|skipTests|debug|devel)$/i;
const LISTS = /^(additionalValuesFiles|apiVersions)$/i;

function isSound(key: string, value: unknown): boolean {
  if (TEXTS.test(key)) return typeof (value ?? '') === 'string';
  if (FLAGS.test(key)) return typeof (value ?? false) === 'boolean';
  if (LISTS.test(key)) return Array.isArray(value ?? []);
  return /^valuesInline$/i.test(key) && isRecord(value ?? {});
}

/**
 * The fields of a remote chart's entry that Kustomize may refuse, so that it can say whether it does. They make an entry
 * with no name and no repository, for which it fetches nothing.
 */
export function suspectFieldsOf(chart: Untyped): Untyped[] {
  const suspect = Object.entries(record(chart)).filter(
    ([key, value]) => !isSound(key, value) && !/^(name|repo)$/.test(key.toUpperCase().toLowerCase()),
  );
  return suspect.length > 0 ? [Object.fromEntries(suspect)] : [];
}
