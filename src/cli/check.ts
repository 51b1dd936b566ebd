import { Command, Option } from 'commander';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { damageAmong } from '../bundle/damage';
import { checkAsWritten } from '../checks/written';
import { SERVER_SIDE_APPLY } from '../deployers/argo-cd/sync-options';
import { baselineOf } from '../findings/baseline';
import { asUnwaivable, failsRun, Finding, InputError, isError } from '../findings/finding';
import { blameOf } from '../findings/ids';
import { onePerCause } from '../findings/same-cause';
import { SecretMask } from '../findings/secret-mask';
import { applyWaivers, WaiverResult } from '../findings/waivers';
import { clusterCrds, Scope } from '../input/load';
import { platformIn } from '../input/platform';
import { readBaseline, writeBaseline } from '../input/repository/baseline';
import { fileMatcher } from '../input/repository/patterns';
import { unfollowedIn } from '../input/repository/plain-applications';
import { withoutRetold } from '../input/retold';
import { Input, InputUnit, problemsOf, maskOf } from '../input/unit';
import { WAIVER_PREFIX } from '../manifest/annotations';
import { compareText } from '../manifest/json';
import { minorOf } from '../manifest/kube-version';
import { Document, documentsIn } from '../manifest/resource';
import { definesApplications, isArgoKind } from '../model/application';
import { CheckReport, FORMATS } from './check-report';
import { Io, ReportedFailure } from './io';
import { addRepositoryOptions, chosenUnits, loadInput, nothingIn, scopeOf } from './load';
import { formatOption, repeatable } from './options';
import { printLine, printLines } from './terminal';
import { addWaiveOption, waiveFindings } from './waive';

interface CheckOptions {
  readonly format: keyof typeof FORMATS;
  readonly crds?: string[];
  readonly serverSide?: boolean;
  readonly strict?: boolean;
  readonly baseline?: string;
  readonly updateBaseline?: boolean;
}

const EXAMPLES = `
A folder with Applications, Kustomizations or Helm charts is read as Argo CD or Flux would read it, with your kubectl and helm.
Otherwise the charts of an output folder are checked as one install, and all other files as one more.
To waive a finding in the manifest itself, annotate the object: ${WAIVER_PREFIX}<id>: <reason>

Examples:
  cdk8s-waves check .
  cdk8s-waves check . --baseline known.yaml --update-baseline
  cdk8s-waves check dist --strict
  cdk8s-waves check apps/shop --crds vendor/cert-manager.yaml --format github
  cdk8s-waves check install.yaml --server-side --waive vanishing-job:Job/migrate
  helm template shop ./chart | cdk8s-waves check - --format json

Exit status: 0 passed, 1 an error (with --strict, also a warning), 2 wrong usage.`;

function readCrds(named: readonly string[], scope: Scope): Document[] {
  const [paths, crds] = [[...named, ...scope.settings.crds], clusterCrds(named, scope)];
  if (paths.length > 0 && crds.length === 0) throw new InputError([nothingIn(paths, 'CustomResourceDefinition')]);
  return crds;
}

function compareByFileAndLine({ origin: a }: Finding, { origin: b }: Finding): number {
  return compareText(a.file ?? '', b.file ?? '') || (a.line ?? 0) - (b.line ?? 0);
}

function findingsIn({ units, argoCd }: Input, scope: Scope, options: CheckOptions): Finding[] {
  const { settings } = scope;
  const serverSide = (unit: InputUnit): InputUnit => ({
    ...unit,
    syncOptions: [...(unit.syncOptions ?? []), SERVER_SIDE_APPLY],
  });
  const surroundings = {
    crds: readCrds(options.crds ?? [], scope),
    facts: settings.facts,
    kubeVersion: minorOf(settings.kubeVersion),
    argoCd,
  };
  const platform = platformIn(options.serverSide ? units.map(serverSide) : units, surroundings);
  const ofReading = units.flatMap((unit) => problemsOf(unit, damageAmong(unit.documents)));
  return withoutRetold([...ofReading, ...checkAsWritten(platform)]);
}

/** A folder of Applications may be all that the user wants checked. A whole checkout never is. */
function checkSourcesWereRead(paths: readonly string[], units: readonly InputUnit[]): Finding[] {
  const documents = documentsIn(units);
  const isUnread = ({ skipped, problems }: InputUnit): boolean => skipped.length > 0 && !problems.some(isError);
  const isOfArgoCd = (document: Document): boolean =>
    definesApplications(document) || isArgoKind(document, 'AppProject');
  if (documents.length === 0 || !documents.every(isOfArgoCd) || !units.some((unit) => unit.name && isUnread(unit)))
    return [];
  const severity = paths.some((path) => existsSync(join(path, '.git'))) ? 'error' : 'warning';
  const cause = 'only the Applications themselves were checked, and nothing that they deploy';
  const fix = 'see why their sources were skipped: --fetch reads remote ones';
  return [{ id: 'only-applications', severity, origin: {}, cause, fix }];
}

/** The findings to report. With `--update-baseline`, all that are not waived first go into the baseline. */
function selectReported(
  found: readonly Finding[],
  { documents, secrets }: { documents: readonly Document[]; secrets: SecretMask },
  { root, settings }: Scope,
  { baseline: named = settings.baseline, updateBaseline }: CheckOptions,
  io: Io,
): WaiverResult {
  const waiving = {
    waivers: settings.waive,
    isExcluded: fileMatcher(settings.exclude, root),
    secrets,
  };
  // What was not read must not vanish from the baseline.
  const wasRead = documents.length > 0 && !found.some((finding) => blameOf(finding) === 'machine');
  const file = wasRead || !updateBaseline ? named : undefined;
  if (file !== undefined && updateBaseline)
    writeBaseline(
      file,
      baselineOf(
        applyWaivers(found, waiving).reported.filter((finding) => failsRun(finding, true)),
        root,
      ),
    );
  const baseline = file === undefined ? undefined : readBaseline(file, root);
  const result = waiveFindings(found, { ...waiving, baseline, checksSettings: true }, io);
  const note = `note: ${result.staleEntries} of the findings in ${file} did not occur; --update-baseline removes them`;
  if (result.staleEntries > 0) printLine(io.stderr, note);
  return result;
}

async function check(command: Command, paths: readonly string[], io: Io): Promise<CheckReport> {
  const options = command.opts<CheckOptions & { application?: string[] }>();
  const scope = scopeOf(command, paths);
  if (options.updateBaseline && (options.baseline ?? scope.settings.baseline) === undefined) {
    command.error('error: --update-baseline needs --baseline, or baseline in the settings file');
  }
  const contents = await loadInput(command, paths, scope, io);
  const units = chosenUnits(command, contents.units);
  const names = new Set(units.map(({ name }) => name));
  const documents = documentsIn(units);
  const objects = documents.length;

  const isChosen = (finding: Finding): boolean => names.has(finding.units?.[0].name ?? '');
  const found = [
    ...(objects === 0 ? [asUnwaivable(nothingIn(paths))] : []),
    ...findingsIn(contents, scope, options).filter(isChosen),
    ...checkSourcesWereRead(paths, units),
  ];
  const { reported, waived, inBaseline } = selectReported(
    found,
    { documents, secrets: maskOf(contents) },
    scope,
    options,
    io,
  );
  const findings = onePerCause(reported).sort(compareByFileAndLine);
  return {
    passed: !findings.some((finding) => failsRun(finding, options.strict)),
    objects,
    findings,
    waived,
    inBaseline,
    units: units.filter(({ name }) => name),
    skipped: [
      ...units.flatMap((unit) => [...unit.skipped, ...(unit.name ? [] : unfollowedIn(unit, scope.root))]),
      ...(options.application ? [] : contents.skipped),
    ],
  };
}

/** Input that cannot be read is reported in the chosen format too, so that a pipeline shows it at its line. */
function reportInputError(error: unknown): CheckReport {
  if (!(error instanceof InputError)) throw error;
  return { passed: false, objects: 0, findings: error.findings, waived: 0, inBaseline: 0, units: [], skipped: [] };
}

export function addCheckCommand(program: Command, io: Io): void {
  const command = program
    .command('check')
    .summary('find what would hang or be rejected under Argo CD or Flux')
    .description(
      'Find what would hang or be rejected under Argo CD or Flux, taking sync waves and dependsOn as they are written. Needs no cluster.',
    )
    .argument('<path...>', 'a repository, files or folders of manifests, or - for standard input')
    .addOption(formatOption(Object.keys(FORMATS), 'findings'))
    .option('--strict', 'fail on warnings too')
    .option('--crds <path>', 'CRDs that the cluster has, to check resources against (repeatable)', repeatable)
    .option('--server-side', 'the Application has the sync option ServerSideApply=true')
    .option('--baseline <file>', 'accept the findings in this file, so that only new ones fail')
    .addOption(new Option('--update-baseline', "write today's findings to the baseline").conflicts('application'));
  addRepositoryOptions(addWaiveOption(command))
    .addHelpText('after', EXAMPLES)
    .action(async (paths: string[], { format }: CheckOptions) => {
      const report = await check(command, paths, io).catch(reportInputError);
      printLines(io.stdout, FORMATS[format](report, io));
      if (!report.passed) throw new ReportedFailure();
    });
}
