import type { Command } from 'commander';
import { applyCharts } from '../cluster/apply/apply';
import { ApplyOptions } from '../cluster/apply/install';
import { Leases } from '../cluster/apply/lease';
import { rejectedUpdates } from '../cluster/preview/dry-run';
import { notAmong, predictHarm } from '../cluster/preview/harm';
import { preview, Preview } from '../cluster/preview/preview';
import { isPruned } from '../cluster/prune/plan';
import { titleOf } from '../cluster/target';
import { flagFor } from '../deployers/apply/retention';
import { isHarm } from '../findings/acceptance';
import { failsRun, Finding, asUnwaivable, isError } from '../findings/finding';
import { acceptedAsText } from '../findings/print';
import { askAboutHarm } from './accept';
import { applyJson, dryRunLines, errorsOf, planLines, summaryOf } from './apply-report';
import {
  addClusterCommand,
  addFindingOptions,
  addProtectedKindOptions,
  ClusterOptions,
  onCluster,
  PrintingTarget,
  protectedKindsIn,
  renamedFromOption,
  secretsOf,
  timeoutOption,
} from './cluster-command';
import { leftoverSections, printJson } from './cluster-report';
import { Io, ReportedFailure } from './io';
import { formatOption } from './options';
import { refuseRemovedFlags, REMOVED_FROM_APPLY } from './removed-flags';
import { waiveFindings } from './waive';

interface ApplyFlags extends ClusterOptions, ApplyOptions {
  readonly dryRun?: boolean;
  readonly strict?: boolean;
}

const EXAMPLES = `
Examples:
  cdk8s-waves apply dist --context staging
  cdk8s-waves apply dist --prune --dry-run
  cdk8s-waves apply dist --prune --delete-claims --waive data-removed:PersistentVolumeClaim/shop/cache
  cdk8s-waves apply dist --chart platform --wait --timeout 10m`;

/** Another error about an object explains its fault better than the server does, unless that one can be accepted. */
function withoutExplained(findings: readonly Finding[]): Finding[] {
  const isRejection = ({ id }: Finding): boolean => id === 'rejected-update';
  const explains = (finding: Finding): boolean => isError(finding) && !isRejection(finding) && !isHarm(finding);
  const explained = new Set(findings.filter(explains).map(({ resource }) => resource?.key));
  return findings.filter((each) => !isRejection(each) || !explained.has(each.resource!.key));
}

/** Prints all that is known before the first write. */
function printPlan({ progress }: PrintingTarget, planned: Preview, flags: ApplyFlags): void {
  planLines(planned, Boolean(flags.prune)).forEach((line) => progress.line(line));
  planned.warnings.forEach((warning) => progress.warn(warning));
  progress.findings(planned.findings);
}

async function apply(io: Io, target: PrintingTarget, flags: ApplyFlags, leases?: Leases): Promise<void> {
  const { progress, waivers } = target;
  const [dryRun, isText] = [Boolean(flags.dryRun), flags.format === 'text'];
  const previewed = await preview(target, flags);
  const harm = notAmong(previewed.findings, await predictHarm(target, previewed.dryRuns, previewed.leftovers, flags));
  const secrets = secretsOf(target, [...previewed.state.live.values(), ...previewed.leftovers.map(({ live }) => live)]);
  // No waiver makes the server take an object.
  const rejections = rejectedUpdates(previewed.dryRuns).map(asUnwaivable);
  const waived = waiveFindings([...previewed.findings, ...harm, ...rejections], { waivers, secrets }, io);
  const found = { ...waived, reported: withoutExplained(waived.reported) };
  if (dryRun && isText) dryRunLines(target, previewed).forEach((line) => progress.line(line));
  printPlan(target, { ...previewed, findings: found.reported }, flags);
  const { reported, accepted } = dryRun ? found : await askAboutHarm(io, found, flags.strict);
  accepted.forEach((each) => progress.line(acceptedAsText(each)));
  const planned = { ...previewed, findings: reported };
  const mayGoOn = !reported.some((finding) => failsRun(finding, flags.strict));
  const result = mayGoOn && leases ? await applyCharts(target, planned, leases, flags) : undefined;
  const errors = result ? errorsOf(result, planned) : [];
  errors.forEach((error) => progress.report('error', error));
  const passed = mayGoOn && errors.length === 0;

  const unannounced = planned.leftovers.filter((leftover) => !isPruned(leftover, flags.prune));
  const untouched = [
    ...leftoverSections(unannounced),
    dryRun ? 'Dry run: nothing was changed.' : 'Nothing was changed.',
  ];
  if (isText) (result ? summaryOf(result, flags) : untouched).forEach((line) => progress.line(line));
  else printJson(io, applyJson(target, planned, { passed, dryRun, result, accepted }));
  if (!passed) throw new ReportedFailure();
}

function checkPruneUsage({ charts, wholeFolders }: PrintingTarget, command: Command): void {
  const partial = charts.find((chart) => chart.partial);
  const fix = wholeFolders ? 'Write the one that was skipped again' : 'Give their folder';
  if (partial) command.error(`error: --prune needs all the files of ${titleOf(partial)}. ${fix}`);
  if (charts.every(({ name }) => name === undefined))
    command.error('error: --prune needs an inventory, and files that are not bundles have one only with --name');
}

export function addApplyCommand(program: Command, io: Io): void {
  const command = addClusterCommand(program, 'apply')
    .description('Install or update with your kubectl, each object as soon as it has what it needs.')
    .addOption(timeoutOption('how long to go on when nothing is accepted or turns healthy'))
    .option('--wait', 'also wait for slow objects such as Ingresses, and for Applications that sync automatically')
    .option('--argo-cd-order', 'rehearse Argo CD: one wave at a time, each once the one before is healthy')
    .option('--dry-run', 'say what would be done and what the server would reject, changing nothing')
    .option('--strict', 'change nothing if there is a warning either, such as of a route that goes')
    .option('--prune', 'then delete what the charts once applied and no longer define');
  refuseRemovedFlags(command, REMOVED_FROM_APPLY);
  addProtectedKindOptions(addFindingOptions(command), 'prune')
    .option('--delete-and-recreate', 'delete and make anew what cannot be changed in place; never what may hold data')
    .addOption(renamedFromOption())
    .option('--adopt', 'take over objects that Helm or another tool installed')
    .option('--force-conflicts', 'take over fields that another manager has set')
    .addOption(formatOption())
    .addHelpText('after', EXAMPLES)
    .action((paths: string[], options: ApplyFlags) => {
      const flags = { ...options, alsoDelete: protectedKindsIn(command) };
      if (!flags.prune && flags.alsoDelete.size > 0)
        command.error(`error: ${flagFor([...flags.alsoDelete][0])} needs --prune`);
      return onCluster(io, paths, command, (target) => {
        if (flags.prune) checkPruneUsage(target, command);
        if (flags.dryRun) return apply(io, target, flags);
        return Leases.around(target, (leases) => apply(io, target, flags, leases));
      });
    });
}
