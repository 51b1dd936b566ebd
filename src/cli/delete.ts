import { createInterface } from 'node:readline';
import type { Command } from 'commander';
import { count, indent } from '../cluster/progress';
import { Precious } from '../cluster/retention';
import { planRemoval, uninstall } from '../cluster/uninstall';
import { labelOf } from '../manifest/resource';
import { addClusterCommand, ClusterOptions, onCluster, Target } from './cluster-command';
import { Io } from './io';

interface DeleteOptions extends ClusterOptions, Partial<Record<Precious, boolean>> {
  readonly yes?: boolean;
}

const EXAMPLES = `
Examples:
  cdk8s-waves delete dist --context staging
  cdk8s-waves delete dist --chart shop --dry-run
  cdk8s-waves delete dist --yes --claims --crds --namespaces`;

function confirm(question: string): Promise<boolean> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  return new Promise((resolve) => {
    // Ctrl-C and Ctrl-D close it with no answer.
    terminal
      .on('close', () => resolve(false))
      .question(`${question} [y/N] `, (answer) => {
        resolve(/^y(es)?$/i.test(answer.trim()));
        terminal.close();
      });
  });
}

async function deleteCharts(
  { connection, steps, otherCharts, progress }: Target,
  options: DeleteOptions,
): Promise<void> {
  const alsoDelete = new Set((['claims', 'crds', 'namespaces'] as const).filter((precious) => options[precious]));
  const removal = await planRemoval(connection, steps, { alsoDelete, otherCharts });
  for (const { title, resources } of removal.steps)
    progress.line([`To delete from ${title}:`, ...indent(resources.map(labelOf))].join('\n'));
  if (removal.kept.size > 0)
    progress.line(
      ['To keep:', ...indent([...removal.kept].map(([resource, reason]) => `${labelOf(resource)}: ${reason}`))].join(
        '\n',
      ),
    );
  removal.cautions.forEach((caution) => progress.warn(caution));

  const objects = count(removal.steps.flatMap(({ resources }) => resources).length, 'object');
  if (removal.steps.length === 0) return progress.line('There is nothing to delete.');
  if (options.dryRun) return progress.line('Dry run: nothing was changed.');
  if (!options.yes && !(await confirm(`Delete ${objects} from ${connection.name}?`)))
    throw new Error('cancelled: nothing was deleted');
  await uninstall(connection, removal, options.timeout, progress);
  progress.line(`Deleted ${objects}.`);
}

export function addDeleteCommand(program: Command, io: Io): void {
  addClusterCommand(program, 'delete')
    .description('Uninstall in reverse order, keeping claims, CRDs and namespaces unless told otherwise.')
    .option('-y, --yes', 'do not ask first')
    .option('--claims', 'also delete claims and volumes, and so their data')
    .option('--crds', 'also delete CRDs, and so every resource of their kinds')
    .option('--namespaces', 'also delete namespaces, and so everything in them')
    .option('--dry-run', 'list what would be deleted and kept, changing nothing')
    .addHelpText('after', EXAMPLES)
    .action((paths: string[], options: DeleteOptions, command: Command) => {
      if (!options.yes && !options.dryRun && !process.stdin.isTTY)
        command.error('error: there is no terminal to ask on. Pass --yes, or --dry-run to see what would go');
      return onCluster(io, paths, options, command, (target) => deleteCharts(target, options));
    });
}
