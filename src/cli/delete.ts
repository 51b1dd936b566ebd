import { Command, InvalidArgumentError, Option } from 'commander';
import { Leases } from '../cluster/apply/lease';
import { willBeDeleted } from '../cluster/prune/plan';
import { ProtectedKind } from '../deployers/apply/retention';
import { byWave, harmOf, planUninstall, uninstall } from '../cluster/prune/uninstall';
import { count } from '../findings/wording';
import { printable } from '../manifest/printable';
import {
  addClusterCommand,
  addProtectedKindOptions,
  ClusterOptions,
  onCluster,
  PrintingTarget,
  protectedKindsIn,
  secretsOf,
  timeoutOption,
} from './cluster-command';
import { describeLeftover, section } from './cluster-report';
import { Io } from './io';
import { parseLabel } from './options';
import { waiveFindings } from './waive';

interface DeleteFlags extends ClusterOptions, Partial<Record<ProtectedKind, boolean>> {
  readonly yes?: boolean;
  readonly dryRun?: boolean;
}

const EXAMPLES = `
Examples:
  cdk8s-waves delete dist --context staging
  cdk8s-waves delete dist --chart shop --dry-run
  cdk8s-waves delete dist --yes --claims --crds --namespaces`;

function parseRetired(value: string): ClusterOptions['retired'] {
  const [, home, name] = /^([^/]+)\/(.+)$/.exec(value) ?? [];
  if (!name) throw new InvalidArgumentError('Use NAMESPACE/CHART, as apply prints it.');
  return { home: parseLabel(home), name };
}

async function deleteCharts(io: Io, target: PrintingTarget, flags: DeleteFlags, leases?: Leases): Promise<void> {
  const { connection, progress } = target;
  const plan = await planUninstall(target, protectedKindsIn(flags));
  const isRecorded = [...plan.state.histories.values()].some(({ inventories }) => inventories.length > 0);
  if (flags.retired && !isRecorded)
    throw new Error(
      `there is no chart ${flags.retired.name} in namespace ${flags.retired.home}. fix: see what status says`,
    );
  const toDelete = plan.leftovers.filter(willBeDeleted);
  const kept = plan.leftovers.filter((leftover) => !willBeDeleted(leftover));
  const waves = [...byWave(toDelete)].flatMap(([title, wave]) =>
    section(`To delete from ${title}`, wave.map(describeLeftover)),
  );
  [...waves, ...section('To keep', kept.map(describeLeftover))].forEach((text) => progress.line(text));
  const secrets = secretsOf(target, plan.state.live.values());
  progress.findings(waiveFindings(harmOf(target, plan), { waivers: target.waivers, secrets }, io).reported);

  if (toDelete.length === 0 && !isRecorded) return progress.line('There is nothing to delete.');
  if (!leases) return progress.line('Dry run: nothing was changed.');
  const what = toDelete.length > 0 ? count(toDelete.length, 'object') : 'the inventory';
  const answer = flags.yes ? 'yes' : await io.ask!(printable(`Delete ${what} from ${connection.name}? [y/N] `));
  if (!/^y(es)?$/i.test(answer.trim())) throw new Error('cancelled: nothing was deleted');
  await uninstall(target, plan, leases);
  progress.line(`Deleted ${what}.`);
}

export function addDeleteCommand(program: Command, io: Io): void {
  const retired = new Option('--retired <namespace/chart>', 'delete what is left of a chart that is not in the files');
  const command = addClusterCommand(program, 'delete')
    .description('Uninstall in reverse order, keeping claims, CRDs and namespaces unless told otherwise.')
    .addOption(timeoutOption())
    .addOption(retired.argParser(parseRetired).conflicts('chart'))
    .option('-y, --yes', 'do not ask first');
  addProtectedKindOptions(command, 'delete')
    .option('--dry-run', 'list what would be deleted and kept, changing nothing')
    .addHelpText('after', EXAMPLES)
    .action((paths: string[], flags: DeleteFlags) => {
      if (!flags.yes && !flags.dryRun && !io.ask)
        command.error('error: there is no terminal to ask on. Pass --yes, or --dry-run to see what would go');
      return onCluster(io, paths, command, (target) => {
        if (flags.dryRun) return deleteCharts(io, target, flags);
        return Leases.around(target, (leases) => deleteCharts(io, target, flags, leases));
      });
    });
}
