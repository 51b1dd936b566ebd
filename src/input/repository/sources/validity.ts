import { isRecord, list, record, Untyped } from '../../../manifest/json';
import { Reason } from '../../files/refusal';

const LISTS = {
  helm: ['valueFiles', 'parameters', 'fileParameters', 'apiVersions'],
  kustomize: ['images', 'replicas', 'patches', 'components', 'apiVersions'],
};

function invalid(cause: string, fix: string, field?: string): Reason {
  return { id: 'invalid-source', cause: `${cause}, which Argo CD refuses`, fix, ...(field && { subject: [field] }) };
}

/** Why Argo CD would not take a source. Reading on would check something other than what was meant. */
export function whyInvalid(source: Untyped): Reason | undefined {
  const { repoURL, path, chart, ref, targetRevision, helm } = source;
  if (!repoURL) return invalid('a source has no repoURL', 'add it', 'repoURL');
  if (!path && !chart && !ref) return invalid('a source has no path or chart', 'add one: "path: ." is the top');
  if (chart && !targetRevision) return invalid('a chart has no targetRevision', "give the chart's version");
  if (typeof (helm?.values ?? '') !== 'string') {
    return invalid('helm.values is not text', 'write "values: |", or rename it to valuesObject', 'helm.values');
  }
  if (!isRecord(helm?.valuesObject ?? {}))
    return invalid('helm.valuesObject is not a map', 'rename it to values', 'helm.valuesObject');
  for (const [tool, keys] of Object.entries(LISTS)) {
    const key = keys.find((each) => !Array.isArray(record(source[tool])[each] ?? []));
    if (key) return invalid(`${tool}.${key} is not a list`, 'start each item with "- "', `${tool}.${key}`);
  }
  const { labelIncludeTemplates, labelWithoutSelector, commonLabels, replicas } = record(source.kustomize);
  if (labelIncludeTemplates && !labelWithoutSelector && Object.keys(record(commonLabels)).length > 0)
    return invalid('kustomize.labelIncludeTemplates is set without labelWithoutSelector', 'set both, or neither');
  if (list(replicas).some((each) => !/^[+-]?\d+$/.test(String(each?.count ?? 0))))
    return invalid('a count of kustomize.replicas is no whole number', 'write one');
  return undefined;
}
