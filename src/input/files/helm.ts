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
import { withUpgradeHooks } from './upgrade-hooks';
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

function helmRunOf(release: HelmRelease, isUpgrade: boolean): HelmRun {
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
    isUpgrade,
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

/** A chart's objects, CRDs and hooks included, each with the template that it came from. */
export interface Rendering {
  readonly documents: Document[];
  /** False if two runs gave different objects. */
  readonly isRepeatable: boolean;
}

/** It yields each run of helm, so that a synthesis can block on it and a command can end it when a signal comes. */
type Steps<T> = Generator<HelmRun, T, ProgramResult>;

const FAILS_IN_TEMPLATE = /execution error at|error calling|nil pointer|template: /;

function* objectsFor(release: HelmRelease, isUpgrade: boolean): Steps<Document[]> {
  const run = helmRunOf(release, isUpgrade);
  const result = yield run;
  // Many charts refuse to render an upgrade without the passwords that they would look up in the cluster.
  return isUpgrade && FAILS_IN_TEMPLATE.test(result.failure ?? '') ? [] : objectsOf(run, result);
}

/** @param forBundles it then renders twice, to note the secrets that the chart generates */
function* render(given: HelmRelease, forBundles: boolean): Steps<Rendering> {
  const release = withPipesRead(given);
  const install = yield* objectsFor(release, false);
  const first = withUpgradeHooks(install, yield* objectsFor(release, true));
  if (!forBundles) return { documents: first, isRepeatable: true };
  const again = yield* objectsFor(release, false);
  const second = first === install ? again : withUpgradeHooks(again, yield* objectsFor(release, true));
  const isRepeatable = isDeepStrictEqual(first, second);
  return { documents: isRepeatable ? first : withGeneratedSecrets(first, second), isRepeatable };
}

export function readHelmChart(release: HelmRelease): Rendering {
  const steps = render(release, true);
  let step = steps.next();
  while (!step.done) step = steps.next(runProgramSync(step.value.program, step.value.args, step.value.input));
  return step.value;
}

export async function awaitHelmChart(release: HelmRelease, forBundles = false): Promise<Document[]> {
  const steps = render(release, forBundles);
  let step = steps.next();
  while (!step.done)
    step = steps.next(await runProgram(step.value.program, step.value.args, process.env, step.value.input));
  return step.value.documents;
}
