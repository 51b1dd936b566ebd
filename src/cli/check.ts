import { Command, InvalidArgumentError, Option } from 'commander';
import { isCuredByServerSideApply } from '../checks/objects/oversized';
import { applyWaivers, canBeWaived } from '../checks/waivers';
import { checkAsWritten } from '../checks/written';
import { WAIVER_PREFIX } from '../manifest/annotations';
import { Finding, InputError, isError } from '../manifest/finding';
import { compareText } from '../manifest/json';
import { readPaths } from '../manifest/read';
import { Document, labelOf } from '../manifest/resource';
import { CheckReport, FORMATS } from './check-report';
import { Io, ReportedFailure } from './io';
import { printable, printLines } from './terminal';

interface Waiver {
  readonly id: string;
  /** `Kind/name` or `Kind/namespace/name`. */
  readonly object?: string;
}

interface CheckOptions {
  readonly format: keyof typeof FORMATS;
  readonly crds?: string[];
  readonly waive?: Waiver[];
  readonly serverSide?: boolean;
  readonly strict?: boolean;
}

const EXAMPLES = `
Each chart of cdk8s-waves is checked as an Argo CD Application of its own, and all other files together as one.
To waive a finding in the manifest itself, annotate the object: ${WAIVER_PREFIX}<id>: <reason>

Examples:
  cdk8s-waves check dist --strict
  cdk8s-waves check apps/shop --crds vendor/cert-manager.yaml --format github
  cdk8s-waves check install.yaml --server-side --waive vanishing-job:Job/migrate
  helm template shop ./chart | cdk8s-waves check - --format json

Exit status: 0 passed, 1 an error (with --strict, also a warning), 2 wrong usage.`;

function addWaiver(value: string, earlier: Waiver[] = []): Waiver[] {
  const [, id, object] = /^([a-z][a-z0-9-]*)(?::([^/]+\/.+))?$/.exec(value) ?? [];
  if (!id)
    throw new InvalidArgumentError(
      'Give an id, such as vanishing-job, or an id and an object, such as vanishing-job:Job/migrate.',
    );
  if (!canBeWaived(id)) throw new InvalidArgumentError(`${id} cannot be waived.`);
  return [...earlier, { id, object }];
}

function covers({ id, object }: Waiver, { id: found, resource }: Finding): boolean {
  return (
    id === found &&
    (object === undefined || (!!resource && [labelOf(resource), `${resource.kind}/${resource.name}`].includes(object)))
  );
}

/** A check of nothing must not pass: it means a wrong path, or an earlier step of the pipeline that failed. */
function nothingIn(paths: readonly string[], what: string): Finding {
  return {
    id: 'no-objects',
    severity: 'error',
    origin: {},
    cause: `found no ${what} in ${paths.join(', ')}`,
    fix: 'check the path, and the step that writes it',
  };
}

function readCrds(paths: readonly string[]): Document[] {
  const crds = readPaths(paths).documents.filter(({ body }) => body.kind === 'CustomResourceDefinition');
  if (paths.length > 0 && crds.length === 0) throw new InputError([nothingIn(paths, 'CustomResourceDefinition')]);
  return crds;
}

function byPlace({ origin: a }: Finding, { origin: b }: Finding): number {
  return compareText(a.file ?? '', b.file ?? '') || (a.line ?? 0) - (b.line ?? 0);
}

function check(
  paths: readonly string[],
  { crds = [], waive = [], serverSide, strict }: CheckOptions,
  io: Io,
): CheckReport {
  const { documents, skipped } = readPaths(paths, io);
  if (documents.length === 0)
    return { passed: false, objects: 0, findings: [nothingIn(paths, 'Kubernetes object')], waived: 0, skipped };
  const found = checkAsWritten(documents, readCrds(crds)).filter(
    (finding) => !(serverSide && isCuredByServerSideApply(finding)),
  );
  const findings = applyWaivers(found)
    .filter((finding) => !waive.some((waiver) => covers(waiver, finding)))
    .sort(byPlace);
  for (const { id, object } of waive.filter((waiver) => !found.some((finding) => covers(waiver, finding)))) {
    printLines(io.stderr, [printable(`note: --waive ${object ? `${id}:${object}` : id} matches no finding`)]);
  }
  const passed = strict ? findings.length === 0 : !findings.some(isError);
  return { passed, objects: documents.length, findings, waived: found.length - findings.length, skipped };
}

/** Input that cannot be read is reported in the chosen format too, so that a pipeline shows it at its line. */
function checkOrRefuse(paths: readonly string[], options: CheckOptions, io: Io): CheckReport {
  try {
    return check(paths, options, io);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { passed: false, objects: 0, findings: error.findings, waived: 0, skipped: [] };
  }
}

export function addCheckCommand(program: Command, io: Io): void {
  program
    .command('check')
    .summary('find what would hang or be rejected under Argo CD')
    .description(
      'Find what would hang or be rejected under Argo CD, taking sync waves as they are written. Needs no cluster.',
    )
    .argument('<path...>', 'files or folders of manifests, or - for standard input')
    .addOption(new Option('--format <format>', 'how to print findings').choices(Object.keys(FORMATS)).default('text'))
    .option('--strict', 'fail on warnings too')
    .option(
      '--crds <path>',
      'CRDs that the cluster has, to check resources against (repeatable)',
      (path: string, earlier: string[] = []) => [...earlier, path],
    )
    .option('--server-side', 'the Application has the sync option ServerSideApply=true')
    .option('--waive <id[:Kind/name]>', 'leave out a finding, everywhere or on one object (repeatable)', addWaiver)
    .addHelpText('after', EXAMPLES)
    .action((paths: string[], options: CheckOptions) => {
      const report = checkOrRefuse(paths, options, io);
      printLines(io.stdout, FORMATS[options.format](report, io));
      if (!report.passed) throw new ReportedFailure();
    });
}
