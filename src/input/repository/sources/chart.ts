import { cpSync, existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { list, record, text } from '../../../manifest/json';
import { Origin } from '../../../manifest/resource';
import { Checkout, isUnder } from '../checkout';
import { CHART_FILE } from '../file-names';
import { NotRead } from '../../unit';
import { RenderSandbox } from '../render-sandbox';
import { readMap } from './source-reader';

export interface RemoteChart {
  readonly name: string;
  readonly repository: string;
  readonly version: string;
  /** Its OCI registry has no TLS. */
  readonly isPlainHttp?: boolean;
}

/** What a chart of the repository is made of. */
export interface LocalChart {
  readonly folder: string;
  /** From the chart's folder. */
  readonly files: readonly string[];
  /** The dependencies that are not in its `charts` folder, but elsewhere in the repository. */
  readonly local: ReadonlyMap<string, LocalChart>;
  readonly remote: readonly RemoteChart[];
}

export const DECLARING_FILES = [CHART_FILE, 'requirements.yaml'];

const OUTSIDE_SCHEMA =
  /"\$(ref|dynamicRef|recursiveRef)"\s*:\s*"(?!#)|"\$schema"\s*:\s*"(?!https?:\/\/json-schema\.org\/)|\\u00/;

/** Helm enters a link to a folder, unless that leads round in a circle. */
function filesOf(checkout: Checkout, folder: string, above: readonly string[] = []): string[] {
  const real = checkout.real(folder)!;
  if (above.includes(real)) return [];
  return checkout.entries(folder).flatMap(({ name }) => {
    const path = posix.join(folder, name);
    if (checkout.isFolder(path)) return filesOf(checkout, path, [...above, real]).map((file) => `${name}/${file}`);
    return checkout.isFile(path) ? [name] : [];
  });
}

/** The dependencies that a chart declares, each at its locked version. */
function dependenciesOf(checkout: Checkout, folder: string): RemoteChart[] {
  const listedIn = (...names: string[]): RemoteChart[] =>
    names
      .map((name) => posix.join(folder, name))
      .filter((path) => checkout.isFile(path))
      .flatMap((path) => list(readMap(checkout, path).dependencies).map(record))
      .map(({ name, repository, version }) => ({
        name: text(name),
        repository: text(repository),
        version: String(version ?? ''),
      }));
  const locked = listedIn('Chart.lock', 'requirements.lock');
  return listedIn(...DECLARING_FILES).map((declared) => locked.find(({ name }) => name === declared.name) ?? declared);
}

export function localChart(checkout: Checkout, folder: string, above: readonly string[] = []): LocalChart {
  checkout.need(({ path, isSubmodule }) => isUnder(isSubmodule ? posix.join(folder, 'charts') : folder, path));
  const files = filesOf(checkout, folder);
  const vendored = new Set(
    files.flatMap((file) => {
      if (/^charts\/[^/]+\/Chart\.yaml$/.test(file)) return [readMap(checkout, posix.join(folder, file)).name];
      return /^charts\/([^/]+?)(?:-v?\d+\.\d[^/]*)?\.tgz$/.exec(file)?.[1] ?? [];
    }),
  );
  const local = new Map<string, LocalChart>();
  const remote: RemoteChart[] = [];
  for (const dependency of dependenciesOf(checkout, folder)) {
    if (vendored.has(dependency.name) || !dependency.repository) continue;
    const [, written] = /^file:\/\/(.*)/s.exec(dependency.repository) ?? [];
    const path = written === undefined ? undefined : checkout.locate(folder, written);
    if (path === undefined) remote.push(dependency);
    else if (checkout.isFolder(path) && !above.includes(checkout.real(path)!)) {
      local.set(dependency.name, localChart(checkout, checkout.real(path)!, [...above, folder]));
    }
  }
  return { folder, files, local, remote };
}

export function withDependencies(chart: LocalChart): LocalChart[] {
  return [chart, ...[...chart.local.values()].flatMap(withDependencies)];
}

/** The text of each template, by its path in the repository. */
export function templatesOf(checkout: Checkout, chart: LocalChart): Map<string, string> {
  const paths = withDependencies(chart).flatMap(({ folder, files }) =>
    files.filter((file) => /(^|\/)templates\//.test(file)).map((file) => posix.join(folder, file)),
  );
  return new Map(paths.map((path) => [path, checkout.read(path).toString()]));
}

/** Whether a template's output may depend on how the chart is installed. */
export function usesValues(template: string): boolean {
  return /\.Values|\.Release|\b(include|template|tpl) /.test(template);
}

/** Helm loads what a schema refers to, from the network or from any file. An archive may hide such a schema. */
export function mayLoadSchemas(checkout: Checkout, chart: LocalChart): boolean {
  const isSuspect = (folder: string, file: string): boolean =>
    file.endsWith('.tgz') ||
    (file.endsWith('values.schema.json') && OUTSIDE_SCHEMA.test(checkout.read(posix.join(folder, file)).toString()));
  return withDependencies(chart).some(({ folder, files }) => files.some((file) => isSuspect(folder, file)));
}

/** Downloads a chart, and returns its folder. */
export function pullChart(sandbox: RenderSandbox, chart: RemoteChart, origin: Origin): Promise<string> {
  const { name, repository, version, isPlainHttp } = chart;
  sandbox.needNetwork(`the chart ${name} of ${repository}`);
  if (/^(@|alias:)/.test(repository))
    throw new NotRead(`the chart ${name} names its repository by an alias`, "write the repository's URL");
  return sandbox.once(['chart', name, repository, version], () =>
    sandbox.schedule(async () => {
      const folder = sandbox.newFolder();
      const reference = /^https?:\/\//i.test(repository)
        ? [`--repo=${repository}`, '--', name]
        : [...(isPlainHttp ? ['--plain-http'] : []), '--', `oci://${repository.replace(/^oci:\/\/|\/$/g, '')}/${name}`];
      await sandbox.run(
        'helm',
        ['pull', '--untar', `--untardir=${folder}`, `--version=${version}`, ...reference],
        origin,
      );
      return join(folder, readdirSync(folder).find((entry) => existsSync(join(folder, entry, CHART_FILE))) ?? '');
    }),
  );
}

export function copyChartFiles(checkout: Checkout, { folder, files }: LocalChart, target: string): void {
  for (const file of files) checkout.copy(posix.join(folder, file), join(target, file));
}

/** Helm refuses a chart that lacks a dependency which it declares. */
function dropRemoteDependencies(checkout: Checkout, chart: LocalChart, copy: string): void {
  const remote = new Set(chart.remote.map(({ name }) => name));
  for (const file of DECLARING_FILES.filter((name) => remote.size > 0 && chart.files.includes(name))) {
    const fields = readMap(checkout, posix.join(chart.folder, file));
    const dependencies = list(fields.dependencies).filter((each) => !remote.has(each?.name));
    writeFileSync(join(copy, file), JSON.stringify({ ...fields, dependencies }));
  }
}

/** Copies a chart with the dependencies that can be had in place, as `helm dependency build` would leave it. */
export async function assembleChart(
  sandbox: RenderSandbox,
  checkout: Checkout,
  chart: LocalChart,
  target: string,
): Promise<void> {
  copyChartFiles(checkout, chart, target);
  const charts = join(target, 'charts');
  mkdirSync(charts, { recursive: true });
  for (const [position, dependency] of [...chart.local.values()].entries()) {
    await assembleChart(sandbox, checkout, dependency, join(charts, `local-${position}`));
  }
  if (!sandbox.mayFetch) return dropRemoteDependencies(checkout, chart, target);
  const origin = { file: checkout.shown(posix.join(chart.folder, CHART_FILE)) };
  for (const [position, dependency] of chart.remote.entries()) {
    cpSync(await pullChart(sandbox, dependency, origin), join(charts, `remote-${position}`), { recursive: true });
  }
}
