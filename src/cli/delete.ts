import { Command, Option } from 'commander';
import { Leases } from '../cluster/apply/lease';
import { lossesOf, willBeDeleted } from '../cluster/prune/plan';
import { flagFor, ProtectedKind } from '../deployers/apply/retention';
import { removalSteps } from '../cluster/prune/removal-order';
import { dropsInventory, harmOf, planUninstall, uninstall } from '../cluster/prune/uninstall';
import { isError } from '../findings/finding';
import { acceptedAsText } from '../findings/print';
import { count } from '../findings/wording';
import { askAboutHarm, confirms } from './accept';
import {
  addClusterCommand,
  addFindingOptions,
  addProtectedKindOptions,
  ClusterOptions,
  onCluster,
  parseInstallation,
  PrintingTarget,
  protectedKindsIn,
  renamedFromOption,
  secretsOf,
  timeoutOption,
} from './cluster-command';
import { describeLeftover, section } from './cluster-report';
import { Io, ReportedFailure } from './io';
import { refuseRemovedFlags, REMOVED_FROM_DELETE } from './removed-flags';
import { waiveFindings } from './waive';

interface DeleteFlags extends ClusterOptions {
  readonly alsoDelete: ReadonlySet<ProtectedKind>;
  readonly yes?: boolean;
  readonly dryRun?: boolean;
}

const EXAMPLES = `
Examples:
  cdk8s-waves delete dist --context staging
  cdk8s-waves delete dist --chart shop --dry-run
  cdk8s-waves delete dist --yes --delete-claims --delete-crds --delete-namespaces`;

async function deleteCharts(io: Io, target: PrintingTarget, flags: DeleteFlags, leases?: Leases): Promise<void> {
  const { connection, progress } = target;
  const plan = await planUninstall(target, flags.alsoDelete);
  const isRecorded = [...plan.state.histories.values()].some(({ inventories }) => inventories.length > 0);
  if (flags.retired && !isRecorded)
    throw new Error(
      `there is no chart ${flags.retired.chart} in namespace ${flags.retired.home}. fix: see what status says`,
    );
  const toDelete = plan.leftovers.filter(willBeDeleted);
  const kept = plan.leftovers.filter((leftover) => !willBeDeleted(leftover));
  const waves = removalSteps(target, plan.leftovers).flatMap(({ title, leftovers }) =>
    section(`To delete from ${title}`, leftovers.map(describeLeftover)),
  );
  [...waves, ...section('To keep', kept.map(describeLeftover))].forEach((text) => progress.line(text));
  const secrets = secretsOf(target, plan.state.live.values());
  const found = waiveFindings(await harmOf(target, plan), { waivers: target.waivers, secrets }, io);
  progress.findings(found.reported);
  const { reported, accepted } = leases && !flags.yes ? await askAboutHarm(io, found) : found;
  // Unlike a prune, this run is asked for by itself, so its flags are about these very objects.
  const how = `by ${[...flags.alsoDelete].map(flagFor).join(' ')}`;
  for (const each of [...accepted, ...lossesOf(toDelete).map((finding) => ({ finding, how }))])
    progress.line(acceptedAsText(each));
  if (reported.some(isError)) {
    progress.line('Nothing was changed.');
    throw new ReportedFailure();
  }

  if (toDelete.length === 0 && !dropsInventory(target, plan)) {
    // A run that was killed may have left more on record than is there.
    if (leases && isRecorded) await uninstall(target, plan, leases);
    return progress.line('There is nothing to delete.');
  }
  if (!leases) return progress.line('Dry run: nothing was changed.');
  const what = toDelete.length > 0 ? count(toDelete.length, 'object') : 'the inventory';
  if (!flags.yes && !(await confirms(io.ask!, `Delete ${what} from ${connection.name}?`)))
    throw new Error('cancelled: nothing was deleted');
  await uninstall(target, plan, leases);
  progress.line(`Deleted ${what}.`);
}

export function addDeleteCommand(program: Command, io: Io): void {
  const retired = new Option('--retired <namespace/chart>', 'delete what is left of a chart that is not in the files');
  const command = addClusterCommand(program, 'delete')
    .description('Uninstall in reverse order, keeping what holds data, and its keys, unless told otherwise.')
    .addOption(timeoutOption('how long each step of the deletion may take'))
    .addOption(retired.argParser(parseInstallation).conflicts(['chart', 'renamedFrom']))
    .addOption(renamedFromOption())
    .option('-y, --yes', 'do not ask first');
  refuseRemovedFlags(command, REMOVED_FROM_DELETE);
  addProtectedKindOptions(addFindingOptions(command), 'delete')
    .option('--dry-run', 'list what would be deleted and kept, changing nothing')
    .addHelpText('after', EXAMPLES)
    .action((paths: string[], options: DeleteFlags) => {
      const flags = { ...options, alsoDelete: protectedKindsIn(command) };
      if (!flags.yes && !flags.dryRun && !io.ask)
        command.error('error: there is no terminal to ask on. Pass --yes, or --dry-run to see what would go');
      return onCluster(io, paths, command, (target) => {
        if (flags.dryRun) return deleteCharts(io, target, flags);
        return Leases.around(target, (leases) => deleteCharts(io, target, flags, leases));
      });
    });
}
