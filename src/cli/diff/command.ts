import { Command, Option } from 'commander';
import { compare } from '../../change';
import { compareLive } from '../../cluster/preview/live-diff';
import { asUnwaivable, failsRun, InputError } from '../../findings/finding';
import { Scope } from '../../input/load';
import { labelOf } from '../../manifest/resource';
import { definesApplications } from '../../model/application';
import { addClusterOptions, ClusterOptions, onCluster } from '../cluster-command';
import { Io, ReportedFailure } from '../io';
import { addRepositoryOptions, scopeOf } from '../load';
import { formatOption, repeatable } from '../options';
import { printLines } from '../terminal';
import { addWaiveOption, waiveFindings } from '../waive';
import { DiffReport, FORMATS, Outcome } from './report';
import { compareSides } from './sides';

interface DiffOptions extends ClusterOptions {
  readonly format: keyof typeof FORMATS;
  readonly live?: boolean;
  readonly strict?: boolean;
  readonly full?: boolean;
}

const LIVE_ONLY = ['context', 'kubeconfig', 'chart', 'name'] as const;
const OFFLINE_ONLY = ['crds', 'application', 'exclude', 'repoUrl', 'fetch'];

const EXAMPLES = `
OLD may be a Git revision, with the path of NEW, or REVISION:PATH.

Examples:
  cdk8s-waves diff origin/main dist
  cdk8s-waves diff v1.4.0:deploy dist --format markdown
  cdk8s-waves diff old.yaml new.yaml --waive guard-removed:Ingress/shop/docs
  cdk8s-waves diff dist --live --context staging

Exit status: 0 no error, 1 an error such as lost data, an opened route or a change that could not be compared (with
--strict, a warning too), 2 wrong usage.`;

function checkUsage(paths: readonly string[], options: DiffOptions, command: Command): void {
  if (options.live) return;
  if (paths.length !== 2) command.error('error: name the old side and the new one, or add --live');
  if (paths.every((path) => path === '-')) command.error('error: only one side can be standard input');
  const stray = LIVE_ONLY.find((name) => options[name] !== undefined);
  if (stray) command.error(`error: --${stray} needs --live`);
}

/** Input that cannot be read is reported in the chosen format too, so that a pull request shows it. */
function reportInputError(error: unknown): Outcome {
  if (!(error instanceof InputError)) throw error;
  return { ...compare([], []), findings: error.findings.map(asUnwaivable), notes: [] };
}

/** The cluster is asked about an Application as an object, and knows nothing of what it would then deploy. */
function withUnreadApplications(outcome: Outcome): Outcome {
  const changed = outcome.changes.map(({ resource }) => resource).filter(definesApplications);
  const notes = changed.map(
    (each) => `what ${labelOf(each)} deploys is not compared: a diff with a revision does that`,
  );
  return { ...outcome, notes: [...outcome.notes, ...notes] };
}

function reportOf(outcome: Outcome, { settings }: Scope, { strict, full }: DiffOptions, io: Io): DiffReport {
  const waiving = { waivers: settings.waive, secrets: outcome.secrets };
  const { reported: findings, waived, accepted } = waiveFindings(outcome.findings, waiving, io);
  const passed = !findings.some((finding) => failsRun(finding, strict));
  return { ...outcome, findings, passed, waived, accepted, full };
}

export function addDiffCommand(program: Command, io: Io): void {
  const command = program
    .command('diff')
    .usage('[options] OLD NEW, or PATH... --live')
    .summary('show what a change does, and what harm follows')
    .description('Compare two sets of manifests by object and by meaning, and say what follows. Needs no cluster.')
    .argument('<path...>', 'OLD and NEW: each a repository, a folder, a file, or - for standard input')
    .addOption(formatOption(Object.keys(FORMATS)))
    .option('--strict', 'fail on warnings too')
    .option('--full', 'show every changed field, and long values whole')
    .option('--crds <path>', 'CRDs that the cluster has, for their defaults and rules (repeatable)', repeatable);
  addWaiveOption(command);
  const liveOption = new Option('--live', 'compare with the cluster, by server-side dry run').conflicts(OFFLINE_ONLY);
  addClusterOptions(command.optionsGroup('Cluster:').addOption(liveOption));
  addRepositoryOptions(command)
    .addHelpText('after', EXAMPLES)
    .action(async (paths: string[], options: DiffOptions) => {
      checkUsage(paths, options, command);
      const scope = scopeOf(command, paths.slice(-1));
      const comparing = options.live
        ? onCluster(io, paths, command, compareLive).then(withUnreadApplications)
        : compareSides(paths, scope, command, io);
      const outcome = await comparing.catch(reportInputError);
      const report = reportOf(outcome, scope, options, io);
      printLines(io.stdout, FORMATS[options.format](report, io));
      if (!report.passed) throw new ReportedFailure();
    });
}
