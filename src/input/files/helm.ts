import { existsSync, statSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { isRecord, KubeObject, ownField, setField, Untyped } from '../../manifest/json';
import { Document } from '../../manifest/resource';
import { toYaml } from '../../bundle/yaml-writer';
import { HelmTemplate, parseTemplateOutput, releaseRenderedBy, SERVED_KINDS, templateArguments } from '../helm';
import { ProgramResult, runProgram, runProgramSync, trimFailure } from '../run-program';
import { withGeneratedSecrets } from '../secrets/generated';
import { readBytes } from './bytes';
import { parseValues } from './parse';
import { refusal } from './refusal';
import { withoutCredentials } from './url';

export interface HelmRelease extends Pick<
  HelmTemplate,
  'chart' | 'repoUrl' | 'version' | 'namespace' | 'kubeVersion' | 'apiVersions' | 'valuesFiles'
> {
  readonly releaseName?: string;
  readonly values?: Readonly<Record<string, unknown>>;
  readonly helmExecutable?: string;
}

/** The last part of the chart's path or reference, with no tag, version or archive ending. */
function defaultReleaseName(chart: string): string {
  const parts = chart
    .replace(/[?@].*$/, '')
    .split(/[\\/]/)
    .filter((part) => !/^\.*$/.test(part));
  const name = (parts.at(-1) ?? '').replace(/:.*$|(-v?\d+\.\d+.*)?\.tgz$/, '');
  return (
    name
      .toLowerCase()
      .replace(/[^a-z0-9]+/g, '-')
      .slice(0, 53)
      .replace(/^-|-$/g, '') || 'release'
  );
}

interface HelmRun {
  readonly program: string;
  readonly args: readonly string[];
  readonly input?: string;
  /** How messages name it. */
  readonly file: string;
  readonly release: string;
}

function helmRunOf(release: HelmRelease): HelmRun {
  if (!release.chart || typeof release.chart !== 'string') {
    throw refusal(
      { file: 'helm template' },
      { id: 'missing-prop', cause: 'chart is not set', fix: 'give the name, reference or path of a chart' },
    );
  }
  const file = `helm template ${withoutCredentials(release.chart)}`;
  const {
    values,
    valuesFiles = [],
    helmExecutable = 'helm',
    releaseName = defaultReleaseName(release.chart),
  } = release;
  const template = {
    ...release,
    releaseName,
    apiVersions: [...SERVED_KINDS, ...(release.apiVersions ?? [])],
    // Values go through standard input, since they may be secret.
    valuesFiles: values ? [...valuesFiles, '-'] : valuesFiles,
  };
  const input = values && toYaml(values as KubeObject, { file });
  return {
    program: helmExecutable,
    args: templateArguments(template),
    input,
    file,
    release: releaseRenderedBy(template),
  };
}

function objectsOf({ file, release }: HelmRun, { stdout, failure, notInstalled }: ProgramResult): Document[] {
  if (failure === undefined) return parseTemplateOutput(stdout, release, (template) => template ?? file);
  const fix = notInstalled
    ? 'install Helm 3 or later, and put it on PATH'
    : 'check the chart, its version and the values';
  throw refusal({ file }, { id: 'helm-failed', cause: `helm failed: ${trimFailure(failure)}`, fix });
}

/** The objects of a chart, CRDs and hooks included, each with the template that it came from. */
function readHelmChart(release: HelmRelease): Document[] {
  const run = helmRunOf(release);
  return objectsOf(run, runProgramSync(run.program, run.args, run.input));
}

/** The same for a command, which can end Helm when a signal comes. */
export async function awaitHelmChart(release: HelmRelease): Promise<Document[]> {
  const run = helmRunOf(release);
  return objectsOf(run, await runProgram(run.program, run.args, process.env, run.input));
}

/** As Helm merges one file of values into those before it. */
function merged(earlier: Untyped, later: Untyped): Untyped {
  if (!isRecord(earlier) || !isRecord(later)) return later;
  const both = { ...earlier };
  for (const [key, value] of Object.entries(later)) setField(both, key, merged(ownField(earlier, key), value));
  return both;
}

/** A pipe can be read only once, so it joins the values, and to keep their order so do the files after it. */
function withPipesRead(release: HelmRelease): HelmRelease {
  const { valuesFiles = [], values = {} } = release;
  const isPipe = (file: string): boolean => existsSync(file) && statSync(file).isFIFO();
  const first = valuesFiles.findIndex(isPipe);
  if (first < 0) return release;
  const read = valuesFiles.slice(first).flatMap((file) => parseValues(readBytes(file), file, () => {}));
  const all = [...read.filter(isRecord), values].reduce(merged);
  return { ...release, valuesFiles: valuesFiles.slice(0, first), values: all };
}

/** For objects that go into bundles. It renders twice, to note the secrets that the chart generates. */
export function readHelmChartTwice(release: HelmRelease): { documents: Document[]; isRepeatable: boolean } {
  const repeatable = withPipesRead(release);
  const [first, second] = [readHelmChart(repeatable), readHelmChart(repeatable)];
  const isRepeatable = isDeepStrictEqual(first, second);
  return { documents: isRepeatable ? first : withGeneratedSecrets(first, second), isRepeatable };
}

/** The same for a command. */
export async function awaitHelmChartTwice(release: HelmRelease): Promise<Document[]> {
  const repeatable = withPipesRead(release);
  return withGeneratedSecrets(await awaitHelmChart(repeatable), await awaitHelmChart(repeatable));
}
