import { Finding, InputError } from '../findings/finding';
import { Document, namespaceOrDefault } from '../manifest/resource';
import { parseManifests } from './files/parse';

/** One run of `helm template`, for a chart that the user names or for the source of an Application. */
export interface HelmTemplate {
  readonly chart: string;
  readonly releaseName: string;
  readonly namespace?: string;
  readonly repoUrl?: string;
  readonly version?: string;
  readonly kubeVersion?: string;
  readonly apiVersions?: readonly string[];
  /** Paths, URLs, or `-` for standard input. A later one wins. */
  readonly valuesFiles?: readonly string[];
  /** What `.Release.IsUpgrade` says. */
  readonly isUpgrade?: boolean;
  /** From here on, the options that only an Application has. */
  readonly parameters?: readonly HelmParameter[];
  readonly skipCrds?: boolean;
  readonly skipTests?: boolean;
  readonly skipSchemaValidation?: boolean;
}

export interface HelmParameter {
  readonly flag: 'set' | 'set-string' | 'set-file';
  readonly name: string;
  readonly value: string;
}

const SOURCE = 'Source: ';
const IN_CRDS = /^([^/]+\/(charts\/[^/]+\/)*)?crds\//;

/** Helm alone knows only groups and versions. Charts ask after these kinds, and fall back on a version long gone. */
export const SERVED_KINDS = [
  'apiextensions.k8s.io/v1/CustomResourceDefinition',
  'apiregistration.k8s.io/v1',
  'apiregistration.k8s.io/v1/APIService',
  'apps/v1/Deployment',
  'autoscaling/v2/HorizontalPodAutoscaler',
  'batch/v1/CronJob',
  'networking.k8s.io/v1/Ingress',
  'networking.k8s.io/v1/IngressClass',
  'networking.k8s.io/v1/NetworkPolicy',
  'policy/v1/PodDisruptionBudget',
];

function flags(name: string, ...values: (string | undefined)[]): string[] {
  return values.flatMap((value) => (value ? [`--${name}=${value}`] : []));
}

/** Helm reads `--values` as a line of CSV. */
function asCsv(file: string): string {
  return /[",]/.test(file) ? `"${file.replaceAll('"', '""')}"` : file;
}

/** Commas separate Helm's assignments, so Argo CD escapes those of a value that is no list. */
function parameterFlag({ flag, name, value }: HelmParameter): string {
  return `--${flag}=${name}=${/^\{.*\}$/s.test(value) ? value : value.replace(/(?<!\\),/g, '\\,')}`;
}

export function templateArguments(template: HelmTemplate): string[] {
  return [
    'template',
    // Without one, Helm would take the namespace from the caller's kubeconfig.
    ...flags('namespace', namespaceOrDefault(template.namespace)),
    ...flags('repo', template.repoUrl),
    ...flags('version', template.version),
    ...flags('kube-version', template.kubeVersion),
    ...flags('api-versions', ...(template.apiVersions ?? [])),
    ...(template.skipCrds ? [] : ['--include-crds']),
    ...(template.isUpgrade ? ['--is-upgrade'] : []),
    ...(template.skipTests ? ['--skip-tests'] : []),
    ...(template.skipSchemaValidation ? ['--skip-schema-validation'] : []),
    ...flags('values', ...(template.valuesFiles ?? []).map(asCsv)),
    ...(template.parameters ?? []).map(parameterFlag),
    '--',
    template.releaseName,
    template.chart,
  ];
}

/** What `Origin.release` holds for the objects of this run. */
export function releaseRenderedBy({ namespace, releaseName }: HelmTemplate): string {
  return `${namespaceOrDefault(namespace)}/${releaseName}`;
}

/** The template that a line of Helm's output came from. */
function templateAt(output: string, line: number): string | undefined {
  const comment = output.split('\n', line).findLast((text) => text.startsWith(`# ${SOURCE}`));
  return comment?.slice(`# ${SOURCE}`.length);
}

/**
 * The objects that `helm template` printed. They and their faults point at a template, and at no line, since a line of
 * the output is not a line of the template.
 * @param onRepeatedKey accepts a repeated key, as Argo CD does. Without it, one is refused
 */
export function parseTemplateOutput(
  stdout: string,
  release: string,
  fileOf: (template?: string) => string,
  onRepeatedKey?: (finding: Finding) => void,
): Document[] {
  // Some versions of Helm report an OCI pull on standard output.
  const output = stdout.replace(/^(?:(?:Pulled|Digest): .*\n)+/, '');
  const atTemplate = (finding: Finding): Finding => ({
    ...finding,
    origin: { file: fileOf(templateAt(output, finding.origin.line ?? 0)) },
  });
  try {
    const lines = output.split('\n');
    let [template, read]: [string | undefined, number] = [undefined, 0];
    const documents = parseManifests(output, 'helm', onRepeatedKey && ((key) => onRepeatedKey(atTemplate(key))));
    return documents.map((document) => {
      // A file of crds/ is printed as it is, so a separator may lie between the comment and the object.
      for (; read < Math.min(document.origin.line!, lines.length); read++)
        if (lines[read].startsWith(`# ${SOURCE}`)) template = lines[read].slice(`# ${SOURCE}`.length).trimEnd();
      const origin = { file: fileOf(template), release, chart: template?.split('/', 1)[0] };
      return { ...document, origin: IN_CRDS.test(template ?? '') ? { ...origin, isOfCrdsFolder: true } : origin };
    });
  } catch (error) {
    throw error instanceof InputError ? new InputError(error.findings.map(atTemplate)) : error;
  }
}
