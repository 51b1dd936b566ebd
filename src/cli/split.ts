import type { Command } from 'commander';
import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { nameOfOutput } from '../bundle/app-name';
import { DEFAULT_NAME, platformOf, StoredChart } from '../bundle/charts';
import { BUNDLE_NAME, parseHeader } from '../bundle/format';
import { damageAmong } from '../bundle/damage';
import { summarise } from '../bundle/summary';
import { withSignalsHeld } from '../input/cleanup';
import { headerOfFile, writeBundles } from '../bundle/write';
import { planAndCheck } from '../checks/checked-plan';
import { asUnwaivable, Finding, InputError, isError } from '../findings/finding';
import { applyWaivers, checkWaiverIds, WaiverOptions } from '../findings/waivers';
import { count } from '../findings/wording';
import { printable } from '../manifest/printable';
import { Document } from '../manifest/resource';
import { PlatformPlan } from '../plan/platform-plan';
import { addInputOptions, PATHS_HELP, Reading, readInput, surroundingsOf } from './input';
import { Io } from './io';
import { repeatable, syntaxParser } from './options';
import { filesOf } from './split-charts';
import { Output, outputsOf, unitsLeftOut } from './split-outputs';
import { paint, printFindings, printLine, printLines } from './terminal';
import { addWaiveOption } from './waive';
import { FolderLayout } from '../bundle/layout';
import { ChartToWrite } from '../input/installs';
import { groupBy } from '../manifest/json';
import { Surroundings } from '../model/platform';
import { Unit } from '../model/unit';

interface SplitOptions {
  readonly out: string;
  readonly crds?: string[];
  readonly name?: string;
  readonly argoCdOnly?: boolean;
  readonly firstInstall?: boolean;
}

const EXAMPLES = `
Bundles of the same name in the output folder are replaced, and other files stay. After an error nothing is written.

Examples:
  cdk8s-waves split cert-manager.yaml issuers.yaml --name platform --out dist
  kubectl kustomize overlays/prod | cdk8s-waves split - --out dist
  cdk8s-waves split 'https://example.com/v1.2.3/install.yaml#sha256=DIGEST' -n argocd --out dist
  cdk8s-waves split --helm-chart keda --helm-repo https://kedacore.github.io/charts -n keda --out dist`;

/** The first document of each input file that lies in the output folder. */
function inputsIn(out: string, documents: readonly Document[]): Document[] {
  if (!existsSync(out)) return [];
  return documents.filter(
    ({ origin: { file } }, position) =>
      file !== documents[position - 1]?.origin.file &&
      existsSync(file!) &&
      realpathSync(dirname(file!)) === realpathSync(out),
  );
}

/** When the output folder is also input, the bundles of a chart that were not read would be removed as stale. */
function unreadBundles(out: string, documents: readonly Document[]): Finding[] {
  const inputs = inputsIn(out, documents);
  const charts = new Set(inputs.map(({ comments }) => parseHeader(comments)?.chart).filter(Boolean));
  const read = new Set(inputs.map(({ origin }) => basename(origin.file!)));
  const unread = (charts.size > 0 ? readdirSync(out, { withFileTypes: true }) : []).filter(
    (entry) =>
      entry.isFile() &&
      /\.ya?ml$/.test(entry.name) &&
      !read.has(entry.name) &&
      charts.has(headerOfFile(join(out, entry.name))?.chart),
  );
  return unread.map(({ name }): Finding => ({
    id: 'partial-input',
    severity: 'error',
    origin: { file: join(out, name) },
    cause: 'other bundles of its chart are in the input, but this one is not, so it would be removed',
    fix: 'name the whole folder',
  }));
}

function inputsInOutput(out: string, documents: readonly Document[]): Finding[] {
  return inputsIn(out, documents)
    .filter(({ comments }) => !parseHeader(comments))
    .map(({ origin }): Finding => ({
      id: 'input-in-output',
      severity: 'warning',
      origin: { file: origin.file },
      cause: 'this file stays in the output folder, which now holds its objects twice',
      fix: 'move it out before you apply the folder',
    }));
}

interface PlannedOutput extends Output {
  readonly plan: PlatformPlan;
  readonly layout: FolderLayout;
  readonly findings: readonly Finding[];
}

/** @param planned what the plan found in its charts */
function findingsOf({ folder, documents, unit }: Output, planned: readonly Finding[]): Finding[] {
  // New headers would hide the loss, and pruning would then delete that wave's objects.
  const lost = damageAmong(documents);
  const losses = [...lost, ...unreadBundles(folder, documents).map(asUnwaivable)];
  const found = [...planned, ...inputsInOutput(folder, documents)];
  return [...losses, ...(unit ? found.map((finding) => ({ ...finding, units: [unit] })) : found)];
}

function planOutputs(outputs: readonly Output[], surroundings: Surroundings, waiving: WaiverOptions): PlannedOutput[] {
  const outputOf = new Map<Unit, Output>(
    outputs.flatMap((output) => output.charts.map((chart) => [chart, output] as const)),
  );
  const platform = platformOf(
    outputs.flatMap(({ charts }) => charts),
    surroundings,
  );
  const plan = planAndCheck(platform);
  const appOf = (unit: Unit): string | undefined =>
    (unit as ChartToWrite).isNew ? nameOfOutput(outputOf.get(unit)!.folder) : (unit as StoredChart).app;
  const layout = new FolderLayout(plan, (unit) => `${outputOf.get(unit)!.folder} ${unit.site}`, appOf);
  const found = groupBy(
    plan.findings,
    ({ resource }) => (resource && outputOf.get(platform.unitOf(resource)!)) ?? outputs[0],
  );
  return outputs.map((output) => {
    const findings = applyWaivers(findingsOf(output, found.get(output) ?? []), waiving).reported;
    return { ...output, plan, layout, findings };
  });
}

function write({ folder, plan, layout, findings, ...output }: PlannedOutput, waiving: WaiverOptions, io: Io): void {
  const own = new Set<Unit>(output.charts);
  const charts = plan.order.stages.flat().filter((chart) => own.has(chart)) as ChartToWrite[];
  const { files, extension } = filesOf(plan, layout, charts);
  const names = new Set(charts.map(({ bundleName }) => bundleName));
  const warnings = writeBundles(folder, files, {
    ownAmong: (found) => found.filter(({ header }) => names.has(header.chart)),
    charts: names,
    extension,
  });

  printFindings(io, [...findings, ...applyWaivers(warnings, waiving).reported]);
  const { bold } = paint(io.stdout, io.env);
  for (const chart of charts)
    printLines(io.stdout, [bold(chart.bundleName), summarise(plan.units.get(chart)!, printable), '']);
  printLine(io.stdout, `Wrote ${count(files.length, 'file')} to ${folder}`);
}

async function split(
  reading: Reading,
  { out, name, argoCdOnly, firstInstall, crds }: SplitOptions,
  io: Io,
): Promise<void> {
  const { units, settings, secrets } = reading;
  const waivers = settings.waive;
  const waiving = { waivers, secrets };
  const unknown = checkWaiverIds(waivers.filter((waiver) => !waiver.settings));
  printFindings(io, [...unknown, ...applyWaivers(unitsLeftOut(units), waiving).reported]);
  const outputs = outputsOf(units, out, name, { argoCdOnly, firstInstall });
  const planned = planOutputs(outputs, surroundingsOf(reading, crds), waiving);
  const errors = planned.flatMap(({ findings }) => findings.filter(isError));
  if (errors.length > 0) throw new InputError(errors);
  await withSignalsHeld(() => planned.forEach((output) => write(output, waiving, io)));
  const [{ joins }] = outputs;
  if (joins) printLine(io.stderr, `note: these were written as one install: ${joins.join(', ')}`);
  if (name && !outputs.some(({ charts }) => charts.some(({ bundleName }) => bundleName === name))) {
    printLine(io.stderr, `note: bundles keep their chart's name, so --name ${name} was not used`);
  }
}

export function addSplitCommand(program: Command, io: Io): void {
  const command = program
    .command('split')
    .summary('write manifests as one bundle for each sync wave')
    .description(
      'Work out the install order of manifests, and write one bundle for each sync wave, as a WaveChart does.',
    )
    .argument('[path...]', PATHS_HELP)
    .requiredOption('-o, --out <folder>', 'where to write the bundles')
    .option(
      '--name <name>',
      `starts each file's name (default: that of the one chart in the input, or else "${DEFAULT_NAME}")`,
      syntaxParser(BUNDLE_NAME),
    )
    .option('--crds <path>', 'CRDs that the cluster has, to check resources against (repeatable)', repeatable)
    .option('--argo-cd-only', 'only Argo CD applies the bundles, so delete and test hooks stay in them')
    .option('--first-install', "leave out Helm's upgrade hooks, which Argo CD would run on a first install too")
    .option('--no-first-install', "leave out Helm's install Jobs, which Argo CD would run at every later sync too");
  addInputOptions(addWaiveOption(command))
    .addHelpText('after', EXAMPLES)
    .action(async (paths: string[], options: SplitOptions) => {
      if (options.out === '') command.error('error: --out is empty');
      const reading = {
        except: options.out,
        keepsApplications: true,
        exact: true,
        warnsOfLeftOut: true,
        writesBundles: true,
      };
      await split(await readInput(command, paths, io, reading), options, io);
    });
}
