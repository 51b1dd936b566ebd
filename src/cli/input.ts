import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { Command, InvalidArgumentError } from 'commander';
import { groupByChart, StoredChart } from '../bundle/charts';
import { parseHeader, SET_ASIDE_SUFFIX } from '../bundle/format';
import { InputError, isError } from '../manifest/finding';
import { readHelmChart, readPaths, withDefaultNamespace } from '../manifest/read';
import { Document } from '../manifest/resource';
import { DNS_LABEL, Syntax } from '../manifest/syntax';
import { Plan, planWaves } from '../plan/plan';
import { Io } from './io';
import { paint, printable, printLines } from './terminal';

/** The options that `split`, `explain` and `graph` share. */
interface InputOptions {
  readonly namespace?: string;
  readonly helmChart?: string;
  readonly helmRepo?: string;
  readonly helmVersion?: string;
  readonly helmRelease?: string;
  readonly helmValues?: string[];
  readonly helmKubeVersion?: string;
}

export const PATHS_HELP = 'files, folders, - for standard input, or URL#sha256=DIGEST';

/** Parses an option that must follow one of Kubernetes' rules. */
export function following(syntax: Syntax): (value: string) => string {
  return (value) => {
    if (!syntax.accepts(value)) throw new InvalidArgumentError(`Use ${syntax.expected}.`);
    return value;
  };
}

export function addInputOptions(command: Command): Command {
  return command
    .option(
      '-n, --namespace <name>',
      'for namespaced objects that have none, and for a Helm release',
      following(DNS_LABEL),
    )
    .optionsGroup('Helm input:')
    .option('--helm-chart <chart>', 'also read this chart, rendered by your helm: a name, path or oci:// reference')
    .option('--helm-repo <url>', 'its repository')
    .option('--helm-version <version>', 'its version')
    .option('--helm-release <name>', "the release's name (default: the chart's)")
    .option('--helm-values <file>', 'a values file (repeatable)', (file: string, earlier: string[] = []) => [
      ...earlier,
      file,
    ])
    .option('--helm-kube-version <version>', 'the Kubernetes version that templates see');
}

/** The hooks that were set aside beside these bundles, where a pattern such as `dist/*.yaml` has left them out. */
function setAsideBeside(documents: readonly Document[]): Document[] {
  const bundles = documents.filter(({ comments }) => parseHeader(comments)).map(({ origin }) => origin.file!);
  const read = new Set(bundles.map((file) => resolve(file)));
  const siblings = new Set(bundles.map((file) => file.replace(/\.\d{4,}\.wave-[^/\\]*$/, SET_ASIDE_SUFFIX)));
  return readPaths([...siblings].filter((file) => !read.has(resolve(file)) && existsSync(file))).documents;
}

/**
 * Reads what the command line names, with any hooks that an earlier run set aside.
 *
 * @param except a folder that is no input, though it may lie inside one
 */
export async function readInput(
  command: Command,
  paths: readonly string[],
  io: Io,
  except?: string,
): Promise<readonly Document[]> {
  const { namespace, helmChart, helmRepo, helmVersion, helmRelease, helmValues, helmKubeVersion } =
    command.opts<InputOptions>();
  if (!helmChart && (helmRepo ?? helmVersion ?? helmRelease ?? helmValues ?? helmKubeVersion))
    command.error('error: the --helm options need --helm-chart');
  if (!helmChart && paths.length === 0) command.error('error: name a file, a folder, - or --helm-chart');

  const { documents, skipped } = readPaths(paths, {
    alsoEnding: SET_ASIDE_SUFFIX,
    except,
    readStandardInput: io.readStandardInput,
  });
  const { dim } = paint(io.stderr, io.env);
  printLines(
    io.stderr,
    skipped.map(({ file, reason }) => dim(printable(`skipped ${file}: ${reason}`))),
  );
  const release = {
    repoUrl: helmRepo,
    version: helmVersion,
    releaseName: helmRelease,
    valuesFiles: helmValues,
    kubeVersion: helmKubeVersion,
    namespace,
  };
  const all = [
    ...documents,
    ...setAsideBeside(documents),
    ...(helmChart ? readHelmChart({ chart: helmChart, ...release }) : []),
  ];
  if (all.length === 0) {
    const cause = `found no Kubernetes object in ${[...paths, helmChart].filter(Boolean).join(', ')}`;
    throw new InputError([
      { id: 'no-objects', severity: 'error', origin: {}, cause, fix: 'check the path, and the step that writes it' },
    ]);
  }
  return withDefaultNamespace(all, namespace);
}

export interface PlannedChart extends StoredChart {
  readonly plan: Plan;
}

/** The order of each chart in the input. Only an impossible order is refused: what else is wrong is for `check` to say. */
export function planInput(documents: readonly Document[]): PlannedChart[] {
  const charts = groupByChart(documents).map((chart) => ({
    ...chart,
    plan: planWaves(chart.documents, { external: chart.external }),
  }));
  const errors = charts.flatMap(({ plan }) => plan.findings.filter(isError));
  if (errors.length > 0) throw new InputError(errors);
  return charts;
}
