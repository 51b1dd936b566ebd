import { Command, Option } from 'commander';
import { compare, Comparison } from '../../change';
import { InputError, isError } from '../../manifest/finding';
import { coveredBy } from '../../repository/waivers';
import { readCrds } from '../check';
import { Io, ReportedFailure } from '../io';
import { printLines } from '../terminal';
import { addRepositoryOptions, repeatable, scopeOf } from '../units';
import { addWaiveOption, unknownWaivers, Waiver, withoutWaived } from '../waive';
import { following } from '../input';
import { DNS_LABEL } from '../../manifest/syntax';
import { DiffReport, FORMATS } from './report';
import { readSides } from './sides';

interface DiffOptions {
  readonly format: keyof typeof FORMATS;
  readonly strict?: boolean;
  readonly full?: boolean;
  readonly crds?: string[];
  readonly waive?: Waiver[];
}

interface Outcome {
  readonly comparison: Comparison;
  readonly notes: string[];
  /** Some input could not be read, which has been said. */
  readonly failed?: boolean;
}

const EXAMPLES = `
Examples:
  cdk8s-waves diff origin/main dist
  cdk8s-waves diff v1.4.0:deploy dist --format markdown
  cdk8s-waves diff old.yaml new.yaml --strict --waive workload-restarts

Exit status: 0 nothing would be rejected, 1 something would (with --strict, any finding), 2 wrong usage.`;

async function compareOffline(old: string, now: string, command: Command, io: Io): Promise<Outcome> {
  const { before, after, notCompared, failed } = await readSides(old, now, command, io);
  const notes = notCompared.map((name) => `${name} is not compared, because one side of it could not be read whole`);
  return { comparison: compare(before, after, readCrds(command.opts<DiffOptions>().crds ?? [])), notes, failed };
}

/** Input that cannot be read is reported in the chosen format too, so that a pull request shows it. */
function refusal(error: unknown): Outcome {
  if (!(error instanceof InputError)) throw error;
  const comparison = { changes: [], waveMoves: [], ownerMoves: [], unchanged: 0, findings: [...error.findings] };
  return { comparison, notes: [], failed: true };
}

function reportOf({ comparison, notes, failed }: Outcome, path: string, command: Command, io: Io): DiffReport {
  const { waive = [], strict, full } = command.opts<DiffOptions>();
  const { root, settings } = scopeOf(command, [path]);
  const standing = settings.waivers.map((waiver) => coveredBy(waiver, root));
  const left = withoutWaived(comparison.findings, waive, io).filter((one) => !standing.some((covers) => covers(one)));
  const findings = [...left, ...unknownWaivers(waive)];
  const passed = !failed && (strict ? findings.length === 0 : !findings.some(isError));
  return { ...comparison, findings, passed, waived: comparison.findings.length - left.length, notes, full };
}

export function addDiffCommand(program: Command, io: Io): void {
  const command = program
    .command('diff')
    .summary('show what a change does, and what harm follows')
    .description('Compare two sets of manifests by object and by meaning, and say what follows. Needs no cluster.')
    .argument('<old>', 'a file, a folder, a repository, - for standard input, or a Git REVISION or REVISION:PATH')
    .argument('<new>', 'a file, a folder, a repository, or -')
    .addOption(new Option('--format <format>', 'how to print the result').choices(Object.keys(FORMATS)).default('text'))
    .option('--strict', 'fail on every finding, not only on a rejection')
    .option('--full', 'show every changed field, and long values whole')
    .option('--crds <path>', 'CRDs that the cluster has, for their defaults and rules (repeatable)', repeatable)
    .option('-n, --namespace <name>', 'for namespaced objects that have none', following(DNS_LABEL));
  addWaiveOption(command);
  addRepositoryOptions(command)
    .addHelpText('after', EXAMPLES)
    .action(async (old: string, now: string, { format }: DiffOptions) => {
      if (old === '-' && now === '-') command.error('error: only one side can be standard input');
      const report = reportOf(await compareOffline(old, now, command, io).catch(refusal), now, command, io);
      printLines(io.stdout, FORMATS[format](report, io));
      if (!report.passed) throw new ReportedFailure();
    });
}
