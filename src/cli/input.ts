import { Command } from 'commander';
import { existsSync, lstatSync } from 'node:fs';
import { resolve, sep } from 'node:path';
import { parseHeader, SET_ASIDE_SUFFIX } from '../bundle/format';
import { asUnwaivable, Finding, InputError, isError } from '../findings/finding';
import { onePerCause } from '../findings/same-cause';
import { SecretMask } from '../findings/secret-mask';
import { applyWaivers, WaiverOptions } from '../findings/waivers';
import { readPaths, withDefaultNamespace } from '../input/files';
import { awaitHelmChart } from '../input/files/helm';
import { clusterCrds, ReadOptions } from '../input/load';
import { unfollowedIn } from '../input/repository/plain-applications';
import { Settings } from '../input/repository/settings';
import { withIgnoredSecrets } from '../input/secrets/ignored';
import { Input, InputUnit, plainUnit, problemsOf, maskOf, Skipped } from '../input/unit';
import { printable } from '../manifest/printable';
import { Document } from '../manifest/resource';
import { planPlatform, PlatformPlan } from '../plan/platform-plan';
import { skippedLine } from './check-report';
import { Io } from './io';
import { addRepositoryOptions, chosenUnits, loadInput, nothingIn, scopeOf } from './load';
import { parseLabel, repeatable } from './options';
import { paint, printFindings, printLines } from './terminal';
import { unitsToWrite, installsOf, installsIn, chartsToWrite } from '../input/installs';
import { Surroundings } from '../model/platform';
import { lineOf } from '../model/unit';
import { platformOf } from '../bundle/charts';
import { refuseDamage } from '../bundle/damage';
import { minorOf } from '../manifest/kube-version';
import { refuseRemovedFlags } from './removed-flags';

/** The options that `split`, `explain`, `graph` and `diff` share. */
interface InputOptions {
  readonly namespace?: string;
  readonly helmChart?: string;
  readonly helmRepo?: string;
  readonly helmVersion?: string;
  readonly helmRelease?: string;
  readonly helmValues?: string[];
}

export const PATHS_HELP = 'a repository, files, folders, - for standard input, or URL#sha256=DIGEST';

export function addInputOptions(command: Command): Command {
  command
    .option('-n, --namespace <name>', 'for namespaced objects that have none, and for a Helm release', parseLabel)
    .optionsGroup('Helm input:')
    .option('--helm-chart <chart>', 'also read this chart, rendered by your helm: a name, path or oci:// reference')
    .option('--helm-repo <url>', 'its repository')
    .option('--helm-version <version>', 'its version')
    .option('--helm-release <name>', "the release's name (default: the chart's)")
    .option('--helm-values <file>', 'a values file (repeatable)', repeatable);
  refuseRemovedFlags(command, { 'helm-kube-version': 'is now --kube-version' });
  return addRepositoryOptions(command);
}

/** The hooks that were set aside beside these bundles, where a pattern such as `dist/*.yaml` has left them out. */
export function setAsideBeside({ name, documents }: Pick<InputUnit, 'name' | 'documents'>): Document[] {
  const bundles = documents.filter(({ comments }) => parseHeader(comments)).map(({ origin }) => origin.file!);
  const read = new Set(bundles.map((file) => resolve(file)));
  const siblings = new Set(bundles.map((file) => file.replace(/\.\d{4,}\.wave-[^/\\]*$/, SET_ASIDE_SUFFIX)));
  // In a repository, a link might lead out of it.
  const isThere = (file: string): boolean => existsSync(file) && (!name || lstatSync(file).isFile());
  return readPaths([...siblings].filter((file) => !read.has(resolve(file)) && isThere(file))).documents;
}

async function helmInput(
  command: Command,
  paths: readonly string[],
  { kubeVersion }: Settings,
  options: ReadOptions,
): Promise<Document[]> {
  const { namespace, helmChart, helmRepo, helmVersion, helmRelease, helmValues } = command.opts<InputOptions>();
  if (helmChart) {
    const release = { repoUrl: helmRepo, version: helmVersion, releaseName: helmRelease, valuesFiles: helmValues };
    const documents = await awaitHelmChart(
      { chart: helmChart, ...release, kubeVersion, namespace },
      options.writesBundles,
    );
    return options.writesBundles ? withIgnoredSecrets(documents, [helmChart, ...(helmValues ?? [])]) : documents;
  }
  if (helmRepo ?? helmVersion ?? helmRelease ?? helmValues) {
    command.error('error: the --helm options need --helm-chart');
  }
  if (paths.length === 0) command.error('error: name a file, a folder, - or --helm-chart');
  return [];
}

/** What a command was given to read, with the settings that hold for it. */
export interface Reading extends Pick<Input, 'argoCd'> {
  readonly units: readonly InputUnit[];
  /** What was not read, and belongs to no unit. */
  readonly skipped: readonly Skipped[];
  readonly settings: Settings;
  readonly root: string;
  readonly secrets: SecretMask;
}

export interface InputReadOptions extends ReadOptions {
  readonly mayBeEmpty?: boolean;
  /** The objects will replace what is deployed, so a manifest that is left out gets a warning. */
  readonly warnsOfLeftOut?: boolean;
}

function leftOutWarning({ file, reason }: Skipped): Finding {
  const fix = 'have a kustomization name it, pass --plain to take every file as it lies, or --exclude it';
  return { id: 'left-out', severity: 'warning', origin: { file }, cause: `${reason}, so it is in no bundle`, fix };
}

/** An exclusion does not reach into a Kustomization or a chart, and "skipped" would say that it did. */
function skippedLines(skipped: readonly Skipped[], units: readonly InputUnit[]): string[] {
  const files = skipped.length > 0 ? units.flatMap(({ documents }) => documents.map(({ origin }) => origin.file)) : [];
  const read = [...new Set(files)];
  const isKept = ({ file, isExcluded }: Skipped): boolean =>
    !!isExcluded && read.some((each) => each === file || each?.startsWith(file + sep));
  const kept = ({ file }: Skipped): string =>
    printable(
      `note: ${file} is excluded, but a kustomization or chart uses it, so its objects stay`.replace(/\n/g, ' '),
    );
  return [...new Set(skipped.map((each) => (isKept(each) ? kept(each) : skippedLine(each))))];
}

function printGaps(
  skipped: readonly Skipped[],
  units: readonly InputUnit[],
  waiving: WaiverOptions,
  { warnsOfLeftOut }: InputReadOptions,
  io: Io,
): void {
  const isWarnedOf = ({ isLeftOut }: Skipped): boolean => !!isLeftOut && !!warnsOfLeftOut;
  const listed = skipped.filter((each) => !isWarnedOf(each));
  printLines(io.stderr, skippedLines(listed, units).map(paint(io.stderr, io.env).dim));
  const problems = units.flatMap((unit) => problemsOf(unit));
  const found = [
    ...skipped.filter(isWarnedOf).map(leftOutWarning),
    // An error says why a unit lacks objects.
    ...problems.map((problem) => (isError(problem) ? asUnwaivable(problem) : problem)),
  ];
  printFindings(io, onePerCause(applyWaivers(found, waiving).reported));
}

/**
 * Reads what the command line names, with any hooks that an earlier run set aside. Plain input is one unit with no
 * name. What was skipped, and the `problems` of a repository's units, are printed and stop nothing. A comparison
 * reports them itself.
 */
export async function readInput(
  command: Command,
  paths: readonly string[],
  io: Io,
  options: InputReadOptions = {},
): Promise<Reading> {
  const {
    namespace,
    helmChart,
    application,
    plain: asTheyLie,
  } = command.opts<InputOptions & { application?: string[]; plain?: boolean }>();
  const scope = scopeOf(command, paths, options);
  const fromHelm = await helmInput(command, paths, scope.settings, options);
  const contents = await loadInput(command, paths, scope, io, { ...options, alsoEnding: SET_ASIDE_SUFFIX });
  const chosen = chosenUnits(command, contents.units, options.mayBeEmpty);

  const skipped = [...contents.skipped, ...chosen.flatMap((unit) => unit.skipped)];
  const secrets = maskOf(contents, fromHelm);
  if (!options.comparing) printGaps(skipped, chosen, { waivers: scope.settings.waive, secrets }, options, io);

  const unnamed = chosen.find(({ name }) => !name) ?? plainUnit([]);
  const plain = {
    ...unnamed,
    documents: [...unnamed.documents, ...fromHelm],
    folder: helmChart ? undefined : unnamed.folder,
  };
  const isKept = plain.documents.length > 0 || (!!options.comparing && plain.skipped.length > 0);
  const units = [...(isKept ? [plain] : []), ...chosen.filter(({ name }) => name)];
  const hasGaps = !!options.comparing && units.some((unit) => unit.skipped.some(({ gap }) => gap));
  if (!options.mayBeEmpty && !hasGaps && units.every(({ documents }) => documents.length === 0)) {
    throw new InputError([nothingIn(helmChart ? [...paths, helmChart] : paths)]);
  }
  const noted = ({ documents, inputs }: InputUnit): readonly Document[] =>
    options.writesBundles ? withIgnoredSecrets(documents, inputs, options.except) : documents;
  const completed = (unit: InputUnit): InputUnit => ({
    ...unit,
    documents: withDefaultNamespace([...noted(unit), ...setAsideBeside(unit)], namespace),
  });
  const unfollowed = asTheyLie ? unfollowedIn(plain, scope.root) : [];
  return {
    units: units.map(completed),
    skipped: application ? [] : [...contents.skipped, ...unfollowed],
    settings: scope.settings,
    root: scope.root,
    secrets,
    argoCd: contents.argoCd,
  };
}

export function surroundingsOf(reading: Reading, crds: readonly string[] = []): Surroundings {
  const { facts, kubeVersion } = reading.settings;
  return { facts, kubeVersion: minorOf(kubeVersion), crds: clusterCrds(crds, reading), argoCd: reading.argoCd };
}

/** Whether a unit that something deploys could not be read. */
export function hasFailed(unit: InputUnit): boolean {
  return problemsOf(unit).some(isError);
}

/**
 * The order of the input, as `split` would write it. Only an impossible order is refused: all else is for `check` to
 * say.
 * @param isWanted picks the units whose order must be possible, by any of their documents
 */
export function planInput(
  reading: Reading,
  isWanted: (document: Document) => boolean = (): boolean => true,
): PlatformPlan {
  const { units } = reading;
  for (const { documents } of units) refuseDamage(documents);
  const written = new Set(unitsToWrite(units));
  const leftOut = units.flatMap((unit) => (written.has(unit) ? [] : installsOf(unit, unit.name)));
  const charts = chartsToWrite([...installsIn(units), ...leftOut], ({ title }) => ({ name: title, defaultName: '' }));
  const platform = platformOf(charts.flat(), surroundingsOf(reading));
  const plan = planPlatform(platform);
  const lines = new Set(platform.units.filter(({ documents }) => documents.some(isWanted)).map(lineOf));
  const errors = plan.findings.filter(
    (each) => isError(each) && (!each.resource || lines.has(platform.lineOf(each.resource)!)),
  );
  if (errors.length === 0) return plan;
  throw new InputError(applyWaivers(errors.map(asUnwaivable), { secrets: reading.secrets }).reported);
}
