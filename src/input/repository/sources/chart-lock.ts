// Argo CD runs `helm dependency build` for a chart that lacks a dependency, and that holds it to its lock file.
import { createHash } from 'node:crypto';
import { posix } from 'node:path';
import { Finding } from '../../../findings/finding';
import { list, record, text, Untyped, withSortedKeys } from '../../../manifest/json';
import { Checkout } from '../checkout';
import { CHART_FILE } from '../file-names';
import { LocalChart } from './chart';
import { readMap } from './source-reader';

const LOCK_FILE = 'Chart.lock';

/** With Helm's fields in Helm's order, less those that it leaves out when they are empty. */
function asHashed(dependency: Untyped): object {
  const { name, version, repository, condition, tags, enabled, alias, 'import-values': imports } = record(dependency);
  const unlessEmpty = (items: unknown): unknown => (list(items).length > 0 ? withSortedKeys(items) : undefined);
  return {
    name: text(name),
    version: String(version ?? '') || undefined,
    repository: text(repository),
    condition: condition || undefined,
    tags: unlessEmpty(tags),
    enabled: enabled || undefined,
    'import-values': unlessEmpty(imports),
    alias: alias || undefined,
  };
}

function lockDigestOf(declared: readonly Untyped[], locked: readonly Untyped[]): string {
  // Go escapes these in JSON.
  const json = JSON.stringify([declared.map(asHashed), locked.map(asHashed)]).replace(
    /[<>&]/g,
    (character) => `\\u00${character.charCodeAt(0).toString(16)}`,
  );
  return `sha256:${createHash('sha256').update(json).digest('hex')}`;
}

export function staleLock(checkout: Checkout, { folder, files, local, remote }: LocalChart): Finding[] {
  if (local.size + remote.length === 0 || !files.includes(LOCK_FILE)) return [];
  const [chart, lock] = [CHART_FILE, LOCK_FILE].map((name) => readMap(checkout, posix.join(folder, name)));
  const [declared, locked] = [chart, lock].map(({ dependencies }) => list(dependencies));
  // Helm first turns an alias into a URL that only it knows, and Helm 2 had another digest.
  const hasAlias = declared.some((each) => /^(@|alias:)/.test(text(each?.repository)));
  if (chart.apiVersion !== 'v2' || hasAlias || lock.digest === lockDigestOf(declared, locked)) return [];
  return [
    {
      id: 'render-failed',
      severity: 'error',
      origin: { file: checkout.shown(posix.join(folder, LOCK_FILE)) },
      cause: `it was not made from the dependencies that ${CHART_FILE} has now, so Argo CD cannot build the chart`,
      fix: 'run "helm dependency update", and commit the file',
    },
  ];
}
