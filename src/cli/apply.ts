import type { Command } from 'commander';
import { dryRun } from '../cluster/dry-run';
import { Install } from '../cluster/install';
import { describePending } from '../cluster/observe';
import { preflight } from '../cluster/preflight';
import { count, indent } from '../cluster/progress';
import { formatFinding, InputError, isError } from '../manifest/finding';
import { addClusterCommand, ClusterOptions, onCluster, Target } from './cluster-command';
import { Io } from './io';

interface ApplyOptions extends ClusterOptions {
  readonly wait?: boolean;
  readonly forceConflicts?: boolean;
}

const EXAMPLES = `
Examples:
  cdk8s-waves apply dist --context staging
  cdk8s-waves apply dist --chart platform --wait --timeout 10m
  cdk8s-waves apply dist --dry-run`;

async function apply(
  { connection, steps, progress }: Target,
  { timeout, wait, forceConflicts, ...options }: ApplyOptions,
): Promise<void> {
  const { findings, absentNamespaces, lateNamespaces } = await preflight(connection, steps);
  findings.filter((finding) => !isError(finding)).forEach((finding) => progress.warn(formatFinding(finding)));
  if (findings.some(isError)) {
    progress.line('Nothing was changed.');
    throw new InputError(findings.filter(isError));
  }
  if (options.dryRun) {
    await dryRun(connection, steps, progress, { forceConflicts, absentNamespaces });
    return progress.line('Dry run: nothing was changed.');
  }

  const pending = await new Install(connection, progress, {
    timeoutMs: timeout,
    wait,
    forceConflicts,
    lateNamespaces,
  }).run(steps);
  const done = `Applied ${count(steps.length, 'wave')}.`;
  if (pending.length === 0) return progress.line(`${done} Everything is healthy.`);
  progress.line(
    [`${done} Still pending${wait ? '' : ' (--wait waits for these)'}:`, ...indent(pending.map(describePending))].join(
      '\n',
    ),
  );
}

export function addApplyCommand(program: Command, io: Io): void {
  addClusterCommand(program, 'apply')
    .description('Install with your kubectl, wave by wave, each once the one before is healthy.')
    .option('--wait', 'also wait for the last wave, and for Applications that sync automatically')
    .option('--force-conflicts', 'take over fields that another manager has set')
    .option('--dry-run', 'list the waves and let the server judge the objects, changing nothing')
    .addHelpText('after', EXAMPLES)
    .action((paths: string[], options: ApplyOptions, command: Command) =>
      onCluster(io, paths, options, command, (target) => apply(target, options)),
    );
}
