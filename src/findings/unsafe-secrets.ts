import { UnsafeSecret } from '../manifest/resource';
import { Finding } from './finding';

const ELSEWHERE = 'create the Secret in the cluster, or with a tool such as External Secrets or Sealed Secrets';

function fieldsOf(secrets: readonly UnsafeSecret[]): string {
  const fields = secrets.map(({ keys }) => keys.join('.'));
  return fields.slice(0, 3).join(', ') + (fields.length > 3 ? ` and ${fields.length - 3} more` : '');
}

/** What is wrong with an object that has these values: at most one problem for each id. */
export function unsafeSecretProblems(
  label: string,
  secrets: readonly UnsafeSecret[],
): Pick<Finding, 'id' | 'cause' | 'fix'>[] {
  const generated = secrets.filter(({ ignoredFile }) => ignoredFile === undefined);
  const ignored = secrets.filter(({ ignoredFile }) => ignoredFile !== undefined);
  const files = [...new Set(ignored.map(({ ignoredFile }) => ignoredFile))].join(' and ');
  const ofChart = {
    id: 'generated-secret',
    cause:
      `the chart makes up ${fieldsOf(generated)} of ${label} at each rendering, so the value changes whenever it is ` +
      'deployed, and any file that is written from it gives it away',
    fix:
      `${ELSEWHERE}, and name it in the chart's values, often as existingSecret. If it is installed, keep the value ` +
      "that the cluster has. For a webhook's certificate, turn on the chart's support for cert-manager",
  } as const;
  const ofFile = {
    id: 'ignored-secret',
    cause: `${fieldsOf(ignored)} of ${label} would be copied into the bundles from ${files}, which Git ignores`,
    fix: `${ELSEWHERE}, and refer to it by name. If the bundles are never committed, waive this`,
  } as const;
  return [...(generated.length > 0 ? [ofChart] : []), ...(ignored.length > 0 ? [ofFile] : [])];
}
