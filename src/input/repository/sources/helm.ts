import { cpSync, writeFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { asWarning, InputError } from '../../../findings/finding';
import { list, record, text, Untyped } from '../../../manifest/json';
import { Document, Doubt, Origin, withDoubt } from '../../../manifest/resource';
import { isPastLimit, refusal } from '../../files/refusal';
import { HelmTemplate, parseTemplateOutput, releaseRenderedBy, SERVED_KINDS, templateArguments } from '../../helm';
import { NotRead } from '../../unit';
import { Checkout } from '../checkout';
import { CHART_FILE } from '../file-names';
import { FETCH, notFetched, RenderError } from '../render-sandbox';
import {
  assembleChart,
  localChart,
  LocalChart,
  mayLoadSchemas,
  pullChart,
  templatesOf,
  usesValues,
  withDependencies,
} from './chart';
import { staleLock } from './chart-lock';
import { withMadeUpValues } from './made-up-values';
import { HelmValues, RepositoryPath, ValueOptions } from './helm-values';
import { SourceReader } from './source-reader';
import { GivenValues, inlineValues, unreadValues } from './unread-values';
import { dropFailedTemplate, usesRemoteDefaults } from './wrapper-chart';

/** A chart that is ready for `helm template`. */
interface PreparedChart {
  readonly path: string;
  readonly origin: Origin;
  readonly skipSchemas: boolean;
  /** Where the user finds a template, given its path in the chart. */
  fileOf(template: string): string;
  /** By that file. */
  doubtOf(file: string): Doubt | undefined;
}

/** What a deployer tells Helm. */
export interface Installation {
  readonly options: Omit<HelmTemplate, 'chart'>;
  /** The user's values, and where each was written. */
  readonly given: readonly GivenValues[];
  /** They take the place of the chart's own `values.yaml`. */
  readonly defaults?: object;
  /** Its values may be others than we read. */
  readonly doubt?: Doubt;
  /** Nothing deploys it, so whoever installs it gives it values. */
  readonly isByHand?: boolean;
}

/** Each costs a run of Helm. */
const MAX_FAILED_TEMPLATES = 8;

const ABOUT_THE_CLUSTER = /kubeVersion|\bCRDs?\b|CustomResourceDefinition|api-?versions|capabilities/i;
export const NEEDS_VALUES =
  /execution error|nil pointer|specifications of the schema|wrong type for value|invalid value/;

/** A failure is only a warning if it may come of what we do not know. */
function explainFailure(error: unknown, { isByHand }: Installation): unknown {
  if (!(error instanceof RenderError)) return error;
  const warning = asWarning(error.findings[0]);
  // A deployer tells Helm what the cluster serves.
  const fix = 'if the cluster has what it asks for, give kubeVersion or apiVersions in the settings file';
  if (ABOUT_THE_CLUSTER.test(error.programMessage)) return new InputError([{ ...warning, fix }]);
  return isByHand && NEEDS_VALUES.test(error.programMessage) ? new InputError([warning]) : error;
}

/** The options that Argo CD would pass. */
function installationOf(
  reader: SourceReader,
  source: Untyped,
  values: ValueOptions,
  files: readonly GivenValues[],
): Installation {
  const { application, doubt, origin } = reader;
  const helm = record(source.helm);
  const options = {
    ...values,
    releaseName: text(helm.releaseName) || application?.name || 'release',
    namespace: text(helm.namespace) || application?.namespace,
    kubeVersion: text(helm.kubeVersion),
    apiVersions: list(helm.apiVersions).map(text),
    skipCrds: helm.skipCrds,
    skipTests: helm.skipTests,
    skipSchemaValidation: helm.skipSchemaValidation,
  };
  return { options, given: [...files, ...inlineValues(helm, origin)], doubt, isByHand: !application };
}

async function renderChart(reader: SourceReader, { options }: Installation, chart: PreparedChart): Promise<void> {
  const { sandbox, settings } = reader.repository;
  const template = {
    ...options,
    chart: chart.path,
    kubeVersion: options.kubeVersion || settings.kubeVersion,
    apiVersions: options.apiVersions?.length ? options.apiVersions : [...SERVED_KINDS, ...settings.apiVersions],
    skipSchemaValidation: options.skipSchemaValidation || chart.skipSchemas,
  };
  const [args, release] = [templateArguments(template), releaseRenderedBy(template)];
  const run = (pass: number): Promise<string> =>
    sandbox.schedule(() => sandbox.runOnce(pass, 'helm', args, chart.origin));
  const fileOf = (name?: string): string =>
    name ? chart.fileOf(name.slice(name.indexOf('/') + 1)) : chart.origin.file!;
  const output = await run(1);
  const documents = parseTemplateOutput(output, release, fileOf, (finding) => reader.problems.push(finding));
  const renderAgain = async (): Promise<Document[]> => {
    const again = await run(2);
    return again === output ? documents : parseTemplateOutput(again, release, fileOf, () => {});
  };
  const noted = await withMadeUpValues(reader, documents, renderAgain);
  reader.add(noted.map((each) => withDoubt(each, chart.doubtOf(each.origin.file!))));
}

function templateFile(chart: LocalChart, name: string): string {
  const [, dependency, rest] = /^charts\/([^/]+)\/(.*)$/.exec(name) ?? [];
  const local = chart.local.get(dependency);
  return local ? templateFile(local, rest) : posix.join(chart.folder, chart.files.includes(name) ? name : CHART_FILE);
}

function writeDefaults(folder: string, { defaults }: Installation): void {
  if (defaults) writeFileSync(join(folder, 'values.yaml'), JSON.stringify(defaults));
}

/** What a chart of a repository is made of. The reader is told that it uses those parts. */
export async function useLocalChart(reader: SourceReader, { checkout, path }: RepositoryPath): Promise<LocalChart> {
  const chart = await reader.repository.sandbox.once(['files', checkout.root, path], async () =>
    localChart(checkout, path),
  );
  const parts = withDependencies(chart);
  reader.use(
    checkout,
    parts.map(({ folder }) => folder),
  );
  reader.charts.push(...parts.flatMap(({ remote }) => remote.map(({ name }) => name)));
  return chart;
}

/** Renders a chart that lies in a repository, as the source of an Application or by itself. */
export async function readLocalChart(reader: SourceReader, place: RepositoryPath, source: Untyped): Promise<void> {
  const { checkout, path } = place;
  reader.use(checkout, [path]);
  if (!checkout.isFile(posix.join(path, CHART_FILE))) {
    const cause = `the source has Helm options, but ${checkout.shown(path)} has no ${CHART_FILE}`;
    throw refusal(reader.origin, { id: 'missing-source', cause, fix: 'correct the path, or remove the options' });
  }
  const chart = await useLocalChart(reader, place);
  const values = new HelmValues(reader, source, place);
  const installation = installationOf(reader, source, await values.options(), values.files);
  if (reader.application) reader.problems.push(...staleLock(checkout, chart));
  return renderLocalChart(reader, checkout, chart, installation);
}

/** Without the network, it renders what does without the remote dependencies, and then throws `NotRead`. */
export async function renderLocalChart(
  reader: SourceReader,
  checkout: Checkout,
  chart: LocalChart,
  installation: Installation,
): Promise<void> {
  const [{ sandbox }, path] = [reader.repository, chart.folder];
  const remote = withDependencies(chart).flatMap((each) => each.remote);
  reader.problems.push(...unreadValues(checkout, chart, installation.given));
  const assemble = async (): Promise<string> => {
    const target = join(sandbox.newFolder(), path);
    await assembleChart(sandbox, checkout, chart, target);
    writeDefaults(target, installation);
    return target;
  };
  // What is in doubt about an installation may be among the values that it gives.
  const fixed = installation.doubt
    ? [...templatesOf(checkout, chart)].filter(([, content]) => !usesValues(content))
    : [];
  const certain = new Set(fixed.map(([file]) => checkout.shown(file)));
  const prepared = {
    doubtOf: (file: string) => (certain.has(file) ? undefined : installation.doubt),
    origin: { file: checkout.shown(posix.join(path, CHART_FILE)) },
    skipSchemas: mayLoadSchemas(checkout, chart) || remote.length > 0,
    fileOf: (name: string) => checkout.shown(templateFile(chart, name)),
  };
  if (remote.length === 0 || sandbox.mayFetch) {
    const copy = await sandbox.once(['copy', checkout.root, path, installation.defaults], assemble);
    return renderChart(reader, installation, { ...prepared, path: copy }).catch((error) =>
      Promise.reject(explainFailure(error, installation)),
    );
  }

  const reason = new NotRead(notFetched(`its dependency ${remote[0].name} of ${remote[0].repository}`), FETCH);
  const templates = [...templatesOf(checkout, chart).keys()];
  if (templates.length === 0) throw reason;
  const unsure = new Set(templates.filter(usesRemoteDefaults(checkout, chart)).map(checkout.shown));
  const doubt = { reason: `it may use the defaults of a chart: ${reason.message}`, isUnfinished: true };
  const alone = {
    ...prepared,
    path: await assemble(),
    doubtOf: (file: string) => (unsure.has(file) ? doubt : prepared.doubtOf(file)),
  };
  for (let failed = 0; failed <= MAX_FAILED_TEMPLATES; failed++) {
    try {
      await renderChart(reader, installation, alone);
      break;
    } catch (error) {
      if (!(error instanceof InputError) || isPastLimit(error)) throw error;
      const said = error instanceof RenderError ? error.programMessage : '';
      // Go parses a template before it has any values.
      if (said.includes('parse error at')) throw error;
      if (!dropFailedTemplate(chart, alone.path, said)) break;
    }
  }
  throw reason;
}

/** Renders a chart of a Helm repository. Its findings point at the Application, where its values are. */
export async function readRemoteChart(reader: SourceReader, source: Untyped): Promise<void> {
  const { origin, repository } = reader;
  const { sandbox } = repository;
  const remote = { name: text(source.chart), repository: text(source.repoURL), version: `${source.targetRevision}` };
  reader.charts.push(remote.name);
  if (!sandbox.mayFetch) await new HelmValues(reader, source, { checkout: repository.checkout, path: '.' }).findOurs();
  const path = await pullChart(sandbox, remote, origin);
  const checkout = new Checkout(path, (file) => `<${remote.name}>/${file}`);
  const values = await new HelmValues(reader, source, { checkout, path: '.' }).options();
  await renderPulledChart(reader, path, installationOf(reader, source, values, []));
}

/** Renders a chart of the sandbox, whose files the user cannot open. Its findings point at what names it. */
export async function renderPulledChart(
  reader: SourceReader,
  pulled: string,
  installation: Installation,
): Promise<void> {
  const { origin, repository } = reader;
  // Other releases share what was pulled.
  const path = installation.defaults ? repository.sandbox.newFolder() : pulled;
  if (path !== pulled) cpSync(pulled, path, { recursive: true });
  writeDefaults(path, installation);
  const chart = { path, origin, skipSchemas: true, fileOf: () => origin.file!, doubtOf: () => installation.doubt };
  await renderChart(reader, installation, chart).catch((error) => Promise.reject(explainFailure(error, installation)));
}
