import { KubeObject } from '../../manifest/json';
import { Document } from '../../manifest/resource';
import { toYaml } from '../../bundle/yaml-writer';
import { HelmTemplate, parseTemplateOutput, templateArguments } from '../helm';
import { ProgramResult, runProgram, runProgramSync, trimFailure } from '../run-program';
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
  const args = templateArguments({
    ...release,
    releaseName,
    // Values go through standard input, since they may be secret.
    valuesFiles: values ? [...valuesFiles, '-'] : valuesFiles,
  });
  return { program: helmExecutable, args, input: values && toYaml(values as KubeObject, { file }), file };
}

function objectsOf({ file }: HelmRun, { stdout, failure, notInstalled }: ProgramResult): Document[] {
  if (failure === undefined) return parseTemplateOutput(stdout, (template) => template ?? file);
  const fix = notInstalled
    ? 'install Helm 3 or later, and put it on PATH'
    : 'check the chart, its version and the values';
  throw refusal({ file }, { id: 'helm-failed', cause: `helm failed: ${trimFailure(failure)}`, fix });
}

/** The objects of a chart, CRDs and hooks included, each with the template that it came from. */
export function readHelmChart(release: HelmRelease): Document[] {
  const run = helmRunOf(release);
  return objectsOf(run, runProgramSync(run.program, run.args, run.input));
}

/** The same for a command, which can end Helm when a signal comes. */
export async function awaitHelmChart(release: HelmRelease): Promise<Document[]> {
  const run = helmRunOf(release);
  return objectsOf(run, await runProgram(run.program, run.args, process.env, run.input));
}
