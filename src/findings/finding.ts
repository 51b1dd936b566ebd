import { FindingId } from './ids';
import { Origin, Resource } from '../manifest/resource';

/** A part of a repository that is deployed in one go. */
export interface UnitName {
  /** Unique in the repository. */
  readonly name: string;
  /** The name of its Argo CD Application, if it is one. */
  readonly application?: string;
}

/** Something wrong, or probably wrong, with the input. */
export interface Finding {
  /** Stable, and listed in the manual: users waive by it. */
  readonly id: FindingId;
  /** `info` says what will happen in the ordinary course, and fails nothing. */
  readonly severity: 'error' | 'warning' | 'info';
  readonly origin: Origin;
  readonly resource?: Resource;
  /** What is wrong, with the offending value, and no full stop. May span lines. */
  readonly cause: string;
  /** What to change, with no full stop. */
  readonly fix: string;
  /** The fields and values of the object that are at fault, where the cause quotes any. */
  readonly subject?: readonly unknown[];
  /** The other objects whose content it follows from, as a route's does from its Gateway. */
  readonly restsOn?: readonly Resource[];
  /** The units of a repository that it was found in. */
  readonly units?: readonly UnitName[];
  /** Its object's cluster, chart or folder, where the input has several clusters. */
  readonly place?: string;
  /** Findings of one id that agree in this are cured by one change, and are printed as one. */
  readonly sameCause?: string;
  /** Here it means that input was not read, not honoured or would be lost, so neither a waiver nor the baseline accepts it. */
  readonly unwaivable?: boolean;
  /** The waiver on its object was there before the change, so it was meant for an earlier one. */
  readonly hasOldWaiver?: boolean;
}

export function errorAt(resource: Resource, id: FindingId, cause: string, fix: string): Finding {
  return { id, severity: 'error', origin: resource.origin, resource, cause, fix };
}

export function warningAt(resource: Resource, id: FindingId, cause: string, fix: string): Finding {
  return { id, severity: 'warning', origin: resource.origin, resource, cause, fix };
}

export function infoAt(resource: Resource, id: FindingId, cause: string, fix: string): Finding {
  return { id, severity: 'info', origin: resource.origin, resource, cause, fix };
}

export function about(finding: Finding, ...subject: unknown[]): Finding {
  return { ...finding, subject };
}

/** It only ever lowers a severity. */
export function asWarning(finding: Finding): Finding {
  return isError(finding) ? { ...finding, severity: 'warning' } : finding;
}

export function asUnwaivable<F extends Finding>(finding: F): F {
  return { ...finding, unwaivable: true };
}

export function isError(finding: Finding): boolean {
  return finding.severity === 'error';
}

/** Whether a run with this finding fails. */
export function failsRun({ severity }: Finding, strict = false): boolean {
  return severity === 'error' || (strict && severity === 'warning');
}

export function formatOrigin({ path, file, line }: Origin): string {
  const place = file && line ? `${file}:${line}` : file;
  return path && place ? `${path}, ${place}` : path || place || 'input';
}

export function formatProblem({ id, cause, fix }: Pick<Finding, 'id' | 'cause' | 'fix'>): string {
  return cause.includes('\n')
    ? `${id}: ${cause.replace(/\n/g, '\n    ')}\n    fix: ${fix}`
    : `${id}: ${cause}. fix: ${fix}`;
}

export function titleOf({ name, application }: Omit<UnitName, 'application'> & { application?: unknown }): string {
  return application ? `Application ${name}` : name;
}

/** Such as `Application shop and 2 more`. A lone folder goes without saying, since the file is named. */
export function formatUnits({ units = [], origin: { file } }: Finding): string | undefined {
  if (units.length === 0) return undefined;
  const [first] = units;
  if (units.length > 1) return `${titleOf(first)} and ${units.length - 1} more`;
  return first.application || !(first.name === './' || file?.includes(first.name)) ? titleOf(first) : undefined;
}

export function formatFinding(finding: Finding): string {
  const { origin } = finding;
  const units = formatUnits(finding);
  return `[${formatOrigin(units ? { ...origin, path: units } : origin)}] ${formatProblem(finding)}`;
}

/** Bad input, as opposed to a bug: the command prints it with no stack trace. */
export class InputError extends Error {
  public constructor(public readonly findings: readonly Finding[]) {
    super(findings.map(formatFinding).join('\n'));
    this.name = 'InputError';
  }
}
