import { join } from 'node:path';
import { Command, InvalidArgumentError, Option } from 'commander';
import { StoredChart } from '../bundle/charts';
import { refuseDamage } from '../bundle/damage';
import { isPartial } from '../bundle/missing-files';
import { withoutSetAside } from '../cluster/apply/hooks/set-aside';
import { Connection } from '../cluster/client/connection';
import { forThisCluster } from '../cluster/named-cluster';
import {
  inInstallOrder,
  placeChart,
  PlacedChart,
  refuseSharedInventories,
  retiredChart,
  Target,
} from '../cluster/target';
import { APPLY } from '../deployers/apply';
import { flagFor, PROTECTED_KINDS, ProtectedKind } from '../deployers/apply/retention';
import { ARGO_CD } from '../deployers/argo-cd';
import { FLUX } from '../deployers/flux';
import { phaseOf } from '../deployers/argo-cd/hooks';
import { InputError } from '../findings/finding';
import { SecretMask } from '../findings/secret-mask';
import { Waiver } from '../findings/waivers';
import { readPaths } from '../input/files';
import { dividedByFolder, platformIn } from '../input/platform';
import { isFolder } from '../input/repository/scope';
import { InputUnit, plainUnit } from '../input/unit';
import { groupBy, KubeObject } from '../manifest/json';
import { Document, documentsIn, isCrd, nameOf } from '../manifest/resource';
import { setAsideBeside } from './input';
import { Io } from './io';
import { factsOption, nothingIn, scopeOf, settingsOption } from './load';
import { addKubeconfigOptions, parseLabel, repeatable } from './options';
import { ProgressPrinter } from './progress-printer';
import { addWaiveOption } from './waive';
import { someOf } from '../findings/wording';
import { unitAt } from '../input/load';
import { clustersOf } from '../model/clusters';
import { Platform } from '../model/platform';

/** The options of the commands that compare manifests with a cluster. */
export interface ClusterOptions {
  readonly context?: string;
  readonly kubeconfig?: string;
  readonly namespace?: string;
  readonly chart?: string[];
  readonly name?: string;
  /** In milliseconds. */
  readonly timeout?: number;
  /** With any but `text`, standard output is left to the report. */
  readonly format?: string;
  /** Stands in for the picked charts. */
  readonly retired?: { readonly home: string; readonly chart: string };
  readonly renamedFrom?: readonly Renaming[];
}

interface Renaming {
  readonly home: string;
  readonly chart: string;
  readonly to?: string;
}

export interface PrintingTarget extends Target {
  readonly progress: ProgressPrinter;
  /** Those of the flags and of the settings file. */
  readonly waivers: readonly Waiver[];
}

const UNIT_MS: Readonly<Record<string, number>> = { h: 3_600_000, m: 60_000, s: 1000 };
const DEFAULT_TIMEOUT_MS = 5 * UNIT_MS.m;
/** Leaves time for a login in the browser, however short the time-out. */
const SHORTEST_CALL_LIMIT_MS = 120_000;

function parseDuration(value: string): number {
  const parts = /^(\d+(\.\d+)?[hms])+$/.test(value) ? [...value.matchAll(/([\d.]+)([hms])/g)] : [];
  const ms = parts.reduce((sum, [, amount, unit]) => sum + Number(amount) * UNIT_MS[unit], 0);
  if (ms <= 0 || ms > 24 * UNIT_MS.h)
    throw new InvalidArgumentError('Use a duration of up to 24h, such as 90s, 5m or 1h30m.');
  return ms;
}

/** Adds the options that pick a cluster and charts. */
export function addClusterOptions(command: Command): Command {
  return addKubeconfigOptions(command)
    .option('-n, --namespace <name>', "for objects that name none (default: the context's)", parseLabel)
    .option('--chart <name>', 'only this chart; repeat for several', repeatable)
    .option('--name <name>', 'give files that are not bundles a name, and so an inventory', parseLabel);
}

export function addClusterCommand(program: Command, name: string): Command {
  const paths = 'a folder of bundles, or any manifest files and folders';
  return addClusterOptions(program.command(name).argument('<path...>', paths));
}

/** Adds `--waive`, `--settings` and `--facts`, for a command that reports findings. */
export function addFindingOptions(command: Command): Command {
  return addWaiveOption(command).addOption(settingsOption()).addOption(factsOption());
}

/** Knows the Secrets in the files, and in the cluster's copies of their objects. */
export function secretsOf({ charts, otherCharts }: Target, live: Iterable<KubeObject> = []): SecretMask {
  const inFiles = [...charts, ...otherCharts].flatMap(({ resources }) => resources);
  return new SecretMask([...inFiles, ...[...live].map((body) => ({ body }))]);
}

export function timeoutOption(help: string): Option {
  const option = new Option('--timeout <duration>', help);
  return option.argParser(parseDuration).default(DEFAULT_TIMEOUT_MS, '5m');
}

const PROTECTED_HELP: Readonly<Record<ProtectedKind, string>> = {
  claims: 'claims and volumes, and so their data',
  crds: 'CRDs, and so every resource of their kinds',
  namespaces: 'namespaces, and so everything in them',
  'custom-resources': 'custom resources that may hold data, such as a database or a bucket',
};

/** Adds `--delete-claims` and its like. */
export function addProtectedKindOptions(command: Command, verb: string): Command {
  for (const kind of PROTECTED_KINDS) command.option(flagFor(kind), `also ${verb} ${PROTECTED_HELP[kind]}`);
  return command;
}

export function protectedKindsIn(command: Command): Set<ProtectedKind> {
  return new Set(PROTECTED_KINDS.filter((kind) => command.getOptionValue(new Option(flagFor(kind)).attributeName())));
}

/** An installation, written `NAMESPACE/CHART`. */
export function parseInstallation(value: string): { home: string; chart: string } {
  const [, home, chart] = /^([^/]+)\/(.+)$/.exec(value) ?? [];
  if (!chart) throw new InvalidArgumentError('Use NAMESPACE/CHART, as apply prints it.');
  return { home: parseLabel(home), chart };
}

function addRenaming(value: string, earlier: Renaming[] = []): Renaming[] {
  const [from, ...to] = value.split('=');
  return [...earlier, { ...parseInstallation(from), to: to.length > 0 ? to.join('=') : undefined }];
}

export function renamedFromOption(): Option {
  const help = 'continue that installation, after its chart or app was renamed; with several charts, add =CHART';
  return new Option('--renamed-from <namespace/chart>', help).argParser(addRenaming);
}

/** The picked chart that each installation is now: the one that is named, the one of its name, or the only one. */
function successorsOf(
  renamings: readonly Renaming[],
  picked: readonly StoredChart[],
  command: Command,
): Map<StoredChart, Renaming[]> {
  const nameOfChart = ({ bundleName }: StoredChart): string | undefined => bundleName ?? command.opts().name;
  const named = picked.filter(nameOfChart);
  return groupBy(renamings, ({ home, chart, to }) => {
    const alike = named.filter((each) => nameOfChart(each) === (to ?? chart));
    const [successor, another] = alike.length > 0 || to !== undefined ? alike : named;
    if (!successor || another)
      command.error(`error: say which one chart of these it is now, with --renamed-from ${home}/${chart}=CHART`);
    return successor;
  });
}

function pickCharts(
  charts: readonly StoredChart[],
  names: readonly string[] | undefined,
  command: Command,
  progress: ProgressPrinter,
): StoredChart[] {
  const known = [...new Set(charts.flatMap(({ bundleName }) => bundleName ?? []))].sort();
  const unknown = names?.find((name) => !known.includes(name));
  const choice = known.length > 0 ? `The charts are: ${known.join(', ')}` : 'These files name no charts';
  if (unknown !== undefined) command.error(`error: there is no chart "${unknown}". ${choice}`);
  // The Kustomizations under a root are filed under the root's chart.
  const ofApply = new Set(charts.flatMap(({ deployer, bundleName }) => (deployer === FLUX ? [] : bundleName)));
  const ofFlux = known.filter((name) => !ofApply.has(name));
  const refused = names?.find((name) => ofFlux.includes(name));
  if (refused !== undefined)
    command.error(`error: chart ${refused} is written for Flux, which keeps its order. See flux get kustomizations`);
  if (names) return charts.filter(({ bundleName, deployer }) => deployer !== FLUX && names.includes(bundleName!));
  for (const { bundleName } of charts.filter(({ deployer }) => deployer === ARGO_CD))
    progress.line(`Left chart ${bundleName} to Argo CD. To include it, name it with --chart`);
  for (const name of ofFlux) progress.line(`Left chart ${name} to Flux`);
  return charts.filter(({ deployer }) => deployer === APPLY);
}

function readFiles(
  io: Io,
  paths: readonly string[],
  progress: ProgressPrinter,
): { documents: Document[]; skipsFiles: boolean } {
  const { documents, skipped } = readPaths(paths, { readStandardInput: io.readStandardInput });
  for (const { file, reason } of skipped) progress.line(`Skipped ${file}: ${reason}`);
  if (documents.length === 0) throw new InputError([nothingIn(paths)]);
  refuseDamage(documents);
  return { documents: documents.concat(setAsideBeside({ name: '', documents })), skipsFiles: skipped.length > 0 };
}

/** Charts are picked with `--chart`. Other files can be picked only by their folder. */
function refuseSeveralClusters(unit: InputUnit): void {
  const parts = dividedByFolder(unit);
  if (parts.length < 2 || clustersOf(new Platform(parts)).length < 2) return;
  const names = parts.map(({ name }) => join(unit.folder ?? '', name));
  const cause = `${someOf(names)} repeat objects, so some are for different clusters`;
  const fix = 'name the folders for this one';
  throw new InputError([{ id: 'duplicate-object', severity: 'error', origin: { file: unit.folder }, cause, fix }]);
}

/** Reads the manifests, connects, names the cluster, and hands over to the command. */
export async function onCluster<T>(
  io: Io,
  paths: string[],
  command: Command,
  operate: (target: PrintingTarget) => Promise<T>,
): Promise<T> {
  const options = command.opts<ClusterOptions>();
  const { context, kubeconfig, namespace, name, retired, format = 'text' } = options;
  const progress = new ProgressPrinter(io, format === 'text' ? io.stdout : io.stderr);
  const { documents, skipsFiles } = readFiles(io, paths, progress);
  const { facts, waive: waivers } = scopeOf(command, paths).settings;
  // With --chart, only bundles are picked.
  if (!options.chart) refuseSeveralClusters(unitAt(paths, documents));
  const platform = platformIn([plainUnit(documents)], { facts });
  const stored: readonly StoredChart[] = platform.units;
  const clashes = stored.some((chart) => chart.bundleName === name) || stored.every((chart) => chart.name);
  if (name !== undefined && clashes)
    command.error('error: --name is for files that are not bundles, and must differ from the names of the charts');
  const picked = retired ? [] : pickCharts(stored, options.chart, command, progress);
  if (!retired && picked.length === 0)
    throw new InputError([
      stored.some(({ deployer }) => deployer === ARGO_CD)
        ? { ...nothingIn(paths), cause: 'every chart here is left to Argo CD', fix: 'name one with --chart' }
        : { ...nothingIn(paths), cause: 'every chart here is left to Flux', fix: "name the app's whole output folder" },
    ]);
  const renamings = successorsOf(options.renamedFrom ?? [], picked, command);
  for (const { body } of withoutSetAside(documentsIn(picked)).filter((document) => !phaseOf(document.body)))
    progress.line(`Skipped ${body.kind}/${nameOf(body)}: it is a hook that an install does not run`);

  try {
    const timeoutMs = options.timeout ?? DEFAULT_TIMEOUT_MS;
    const callLimitMs = Math.max(timeoutMs, SHORTEST_CALL_LIMIT_MS);
    const connection = await Connection.open(io, { context, kubeconfig, namespace, callLimitMs });
    progress.line(`Cluster: ${connection.name}`);
    const wholeFolders = paths.every(isFolder);
    const crds = documents.filter(isCrd);
    const place = (chart: StoredChart): PlacedChart => ({
      ...placeChart(connection, chart, {
        name: chart.bundleName ?? name,
        partial: (skipsFiles || !wholeFolders) && isPartial(chart),
        crds,
      }),
      renamedFrom: renamings.get(chart) ?? [],
    });
    const ordered = inInstallOrder(platform, picked.map(place));
    refuseSharedInventories(ordered.charts);
    const charts = retired ? [retiredChart(retired.home, retired.chart)] : ordered.charts;
    const otherCharts = stored.filter((chart) => !picked.includes(chart) && chart.documents.length > 0).map(place);
    const target = { ...ordered, connection, charts, otherCharts, wholeFolders, progress, timeoutMs, waivers };
    return await operate(await forThisCluster(target));
  } finally {
    progress.erase();
  }
}
