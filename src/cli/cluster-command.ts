import { Command, InvalidArgumentError, Option } from 'commander';
import { groupByChart, StoredChart } from '../bundle/charts';
import { Connection } from '../cluster/connection';
import { Progress } from '../cluster/progress';
import { Step, stepsOf } from '../cluster/steps';
import { InputError } from '../manifest/finding';
import { phaseOf } from '../model/hooks';
import { readPaths } from '../manifest/read';
import { nameOf } from '../manifest/resource';
import { DNS_LABEL } from '../manifest/syntax';
import { Io } from './io';
import { printable, ProgressPrinter } from './progress-printer';

/** The options that `apply` and `delete` share. */
export interface ClusterOptions {
  readonly context?: string;
  readonly kubeconfig?: string;
  readonly namespace?: string;
  readonly chart?: string[];
  /** In milliseconds. */
  readonly timeout: number;
  readonly dryRun?: boolean;
}

export interface Target {
  readonly connection: Connection;
  /** Those of the picked charts, in install order. */
  readonly steps: Step[];
  readonly otherCharts: StoredChart[];
  readonly progress: ProgressPrinter;
}

const UNIT_MS: Readonly<Record<string, number>> = { h: 3_600_000, m: 60_000, s: 1000 };
/** Leaves time for a login in the browser, however short the time-out. */
const SHORTEST_CALL_LIMIT_MS = 120_000;

function parseDuration(value: string): number {
  const parts = /^(\d+(\.\d+)?[hms])+$/.test(value) ? [...value.matchAll(/([\d.]+)([hms])/g)] : [];
  const ms = parts.reduce((sum, [, amount, unit]) => sum + Number(amount) * UNIT_MS[unit], 0);
  if (ms <= 0 || ms > 24 * UNIT_MS.h)
    throw new InvalidArgumentError('Use a duration of up to 24h, such as 90s, 5m or 1h30m.');
  return ms;
}

/** An unset shell variable must not quietly mean the current cluster. */
export function notEmpty(value: string): string {
  if (value === '') throw new InvalidArgumentError('It is empty.');
  return value;
}

function parseNamespace(value: string): string {
  if (!DNS_LABEL.accepts(value)) throw new InvalidArgumentError(`Use ${DNS_LABEL.expected}.`);
  return value;
}

export function addClusterCommand(program: Command, name: string): Command {
  return program
    .command(name)
    .argument('<path...>', 'a folder of bundles, or any manifest files and folders')
    .option('--context <name>', 'the kubeconfig context (default: the current one)', notEmpty)
    .option('--kubeconfig <file>', "the kubeconfig file (default: kubectl's)", notEmpty)
    .option('-n, --namespace <name>', "for objects that name none (default: the context's)", parseNamespace)
    .option('--chart <name>', 'only this chart; repeat for several', (chart: string, charts: string[] = []) => [
      ...charts,
      chart,
    ])
    .addOption(
      new Option('--timeout <duration>', 'how long each wave may take')
        .argParser(parseDuration)
        .default(5 * UNIT_MS.m, '5m'),
    );
}

function pickCharts(
  charts: readonly StoredChart[],
  names: readonly string[] | undefined,
  command: Command,
  progress: Progress,
): StoredChart[] {
  const known = charts.flatMap(({ name }) => name ?? []);
  const unknown = names?.find((name) => !known.includes(name));
  if (unknown !== undefined)
    command.error(
      `error: there is no chart "${unknown}". ${known.length > 0 ? `The charts are: ${known.join(', ')}` : 'These files name no charts'}`,
    );
  if (names) return charts.filter(({ name }) => name !== undefined && names.includes(name));
  for (const { name } of charts.filter(({ argoCd }) => argoCd))
    progress.line(`Left chart ${name} to Argo CD. To include it, name it with --chart`);
  return charts.filter(({ argoCd }) => !argoCd);
}

/** Reads the manifests, connects, names the cluster, and hands over to the command. */
export async function onCluster(
  io: Io,
  paths: string[],
  options: ClusterOptions,
  command: Command,
  operate: (target: Target) => Promise<void>,
): Promise<void> {
  const progress = new ProgressPrinter();
  const { documents, skipped } = readPaths(paths);
  for (const { file, reason } of skipped) progress.line(`Skipped ${file}: ${reason}`);
  if (documents.length === 0) throw new Error(`there are no Kubernetes objects in ${paths.join(', ')}`);
  const charts = groupByChart(documents);
  const picked = pickCharts(charts, options.chart, command, progress);
  if (picked.length === 0) throw new Error('every chart here is left to Argo CD. fix: name one with --chart');
  for (const { body } of picked.flatMap((chart) => chart.documents).filter((document) => !phaseOf(document.body))) {
    progress.line(`Skipped ${body.kind}/${nameOf(body)}: it is a hook that an install does not run`);
  }

  const { context, kubeconfig, namespace, timeout } = options;
  try {
    const connection = await Connection.open(io, {
      context,
      kubeconfig,
      namespace,
      callLimitMs: Math.max(timeout, SHORTEST_CALL_LIMIT_MS),
    });
    progress.line(`Cluster: ${connection.name}`);
    const steps = picked.flatMap((chart) => stepsOf(chart, connection));
    await operate({ connection, steps, otherCharts: charts.filter((chart) => !picked.includes(chart)), progress });
  } catch (error) {
    if (error instanceof Error && !(error instanceof InputError)) error.message = printable(error.message);
    throw error;
  } finally {
    progress.erase();
  }
}
