import type { ApplicationSpec, ApplicationSpecSources, ApplicationSpecSourcesHelm } from '../../imports/argoproj.io';
import { withSortedKeys } from '../manifest/json';
import { toYaml } from '../bundle/yaml-writer';
import { SourceDefinition } from './source';
import { ArgoCdValuesFrom } from './source-props';
import { containsNull, withoutZeroValues } from './zero-values';
import { normalizeRepoUrl } from '../deployers/argo-cd/repo-url';

/**
 * An update by `kubectl apply` or by Argo CD reads a null as "delete this field", so values with one travel as text.
 */
function inlineValues(values: Record<string, unknown> = {}): ApplicationSpecSourcesHelm {
  if (Object.keys(values).length === 0) return {};
  return containsNull(values) ? { values: toYaml(withSortedKeys(values)) } : { valuesObject: values };
}

/**
 * An Application's `source` or `sources`, with one more source for each repository and revision of values files.
 *
 * @param resolve turns values that may hold `Lazy` ones into plain data
 */
export function sourceFields(
  definitions: readonly SourceDefinition[],
  resolve: (values: unknown) => Record<string, unknown> | undefined,
): Pick<ApplicationSpec, 'source' | 'sources'> {
  const references = new Map<string, ApplicationSpecSources>();

  function referencedFiles({ repoUrl, revision = 'HEAD', files }: ArgoCdValuesFrom): string[] {
    const key = `${normalizeRepoUrl(repoUrl)} ${revision}`;
    if (!references.has(key))
      references.set(key, {
        repoUrl,
        targetRevision: revision,
        ref: references.size === 0 ? 'values' : `values-${references.size + 1}`,
      });
    return files.map((file) => `$${references.get(key)!.ref}/${file}`);
  }

  const own = definitions.map(({ spec, helm }): ApplicationSpecSources => {
    if (!helm) return spec;
    // With several sources, Argo CD takes a leading variable for the name of one.
    const beside = (helm.valuesFiles ?? []).map((file) => file.replace(/^(?=\$)/, './'));
    const valueFiles = [...beside, ...(helm.valuesFrom ? referencedFiles(helm.valuesFrom) : [])];
    return {
      ...spec,
      helm: withoutZeroValues({
        releaseName: helm.releaseName,
        skipCrds: helm.skipCrds,
        valueFiles,
        ...inlineValues(resolve(helm.values)),
      }),
    };
  });
  const sources = [...own, ...references.values()];
  return sources.length === 1 ? { source: sources[0] } : { sources };
}
