// What the server and its admission warn of, which kubectl prints without naming the object.
import { Finding } from '../../findings/finding';
import { labelOf } from '../../manifest/resource';
import { Connection } from '../client/connection';
import { send } from '../client/send';
import { DryRunResult, mayChange } from './dry-run';

/** Each is a dry run of half the objects that are left. A first install may warn about hundreds. */
const MAX_ASKS = 32;

function findingOf(warning: string, dryRun?: DryRunResult): Finding {
  const { resource } = dryRun ?? {};
  return {
    id: 'server-warning',
    severity: 'warning',
    origin: resource?.origin ?? { path: 'the cluster' },
    resource,
    cause: `the server warns${resource ? ` about ${labelOf(resource)}` : ''}: ${warning}`,
    fix: 'change what it names',
  };
}

/** Finds the object of each warning among those that change. A warning that is left is reported with none. */
export async function serverWarnings(
  connection: Connection,
  dryRuns: readonly DryRunResult[],
  warnings: ReadonlySet<string>,
): Promise<Finding[]> {
  const [findings, left] = [[] as Finding[], new Set(warnings)];
  const suspects = dryRuns.filter((dryRun) => dryRun.result && mayChange(dryRun));
  const groups = warnings.size > 0 && suspects.length > 0 ? [suspects] : [];
  for (let asks = 0; asks < MAX_ASKS && groups.length > 0; asks++) {
    const group = groups.pop()!;
    const answer = await send(connection, group, { dryRun: true, forceConflicts: true });
    if (answer.warnings.size === 0) continue;
    if (group.length > 1) groups.push(group.slice(group.length >> 1), group.slice(0, group.length >> 1));
    for (const warning of group.length === 1 ? answer.warnings : []) {
      findings.push(findingOf(warning, group[0]));
      left.delete(warning);
    }
  }
  return [...findings, ...[...left].map((warning) => findingOf(warning))];
}
