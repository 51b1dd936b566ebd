import { join, posix } from 'node:path';
import { asWarning, InputError } from '../../../findings/finding';
import { list, record, text, Untyped } from '../../../manifest/json';
import { Document, Doubt, Origin, withDoubt } from '../../../manifest/resource';
import { isPastLimit, refusal } from '../../files/refusal';
import { parseTemplateOutput, releaseRenderedBy, SERVED_KINDS, templateArguments } from '../../helm';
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
import { inlineValues, unreadValues } from './unread-values';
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

/** Each costs a run of Helm. */
const MAX_FAILED_TEMPLATES = 8;

const ABOUT_THE_CLUSTER = /kubeVersion|\bCRDs?\b|CustomResourceDefinition|api-?versions|capabilities/i;
export const NEEDS_VALUES =
  /execution error|nil pointer|specifications of the schema|wrong type for value|invalid value/;

/** A failure is only a warning if it may come of what we do not know. */
function explainFailure(error: unknown, { application }: SourceReader): unknown {
  if (!(error instanceof RenderError)) return error;
  const warning = asWarning(error.findings[0]);
  // Argo CD tells Helm what the cluster serves.
  const fix = 'if the cluster has what it asks for, give kubeVersion or apiVersions in the settings file';
  if (ABOUT_THE_CLUSTER.test(error.programMessage)) return new InputError([{ ...warning, fix }]);
  // Whoever installs a chart that no Application names gives it values.
  return !application && NEEDS_VALUES.test(error.programMessage) ? new InputError([warning]) : error;
}

/** Renders a chart with the options that Argo CD would pass. */
async function renderChart(
  reader: SourceReader,
  source: Untyped,
  values: ValueOptions,
  chart: PreparedChart,
): Promise<void> {
  const { application, repository } = reader;
  const { sandbox, settings } = repository;
  const helm = record(source.helm);
  const apiVersions = list(helm.apiVersions).map(text);
  const template = {
    ...values,
    chart: chart.path,
    releaseName: text(helm.releaseName) || application?.name || 'release',
    namespace: text(helm.namespace) || application?.namespace,
    kubeVersion: text(helm.kubeVersion) || settings.kubeVersion,
    apiVersions: apiVersions.length > 0 ? apiVersions : [...SERVED_KINDS, ...settings.apiVersions],
    skipCrds: helm.skipCrds,
    skipTests: helm.skipTests,
    skipSchemaValidation: helm.skipSchemaValidation || chart.skipSchemas,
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

/** Renders a chart that lies in a repository. */
export async function readLocalChart(
  reader: SourceReader,
  { checkout, path }: RepositoryPath,
  source: Untyped,
): Promise<void> {
  const { sandbox } = reader.repository;
  reader.use(checkout, [path]);
  if (!checkout.isFile(posix.join(path, CHART_FILE))) {
    const cause = `the source has Helm options, but ${checkout.shown(path)} has no ${CHART_FILE}`;
    throw refusal(reader.origin, { id: 'missing-source', cause, fix: 'correct the path, or remove the options' });
  }
  const chart = await sandbox.once(['files', checkout.root, path], async () => localChart(checkout, path));
  reader.use(
    checkout,
    withDependencies(chart).map(({ folder }) => folder),
  );
  const remote = withDependencies(chart).flatMap((each) => each.remote);
  reader.charts.push(...remote.map(({ name }) => name));
  const helmValues = new HelmValues(reader, source, { checkout, path });
  const values = await helmValues.options();
  const faults = [
    ...(reader.application ? staleLock(checkout, chart) : []),
    ...unreadValues(checkout, chart, [...helmValues.files, ...inlineValues(record(source.helm), reader.origin)]),
  ];
  reader.problems.push(...faults);
  const assemble = async (): Promise<string> => {
    const target = join(sandbox.newFolder(), path);
    await assembleChart(sandbox, checkout, chart, target);
    return target;
  };
  // What is in doubt about an Application may be among the values that it gives.
  const fixed = reader.doubt ? [...templatesOf(checkout, chart)].filter(([, content]) => !usesValues(content)) : [];
  const certain = new Set(fixed.map(([file]) => checkout.shown(file)));
  const prepared = {
    doubtOf: (file: string) => (certain.has(file) ? undefined : reader.doubt),
    origin: { file: checkout.shown(posix.join(path, CHART_FILE)) },
    skipSchemas: mayLoadSchemas(checkout, chart) || remote.length > 0,
    fileOf: (name: string) => checkout.shown(templateFile(chart, name)),
  };
  if (remote.length === 0 || sandbox.mayFetch) {
    const copy = await sandbox.once(['copy', checkout.root, path], assemble);
    return renderChart(reader, source, values, { ...prepared, path: copy }).catch((error) =>
      Promise.reject(explainFailure(error, reader)),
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
      await renderChart(reader, source, values, alone);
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
  await renderChart(reader, source, values, {
    path,
    origin,
    skipSchemas: true,
    fileOf: () => origin.file!,
    doubtOf: () => reader.doubt,
  }).catch((error) => Promise.reject(explainFailure(error, reader)));
}
