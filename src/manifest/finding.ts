import { FindingId } from './finding-ids';
import { Origin, Resource } from './resource';

/** Something wrong, or probably wrong, with the input. */
export interface Finding {
  /** Stable, and listed in the manual: users waive by it. */
  readonly id: FindingId;
  readonly severity: 'error' | 'warning';
  readonly origin: Origin;
  readonly resource?: Resource;
  /** What is wrong, with the offending value, and no full stop. May span lines. */
  readonly cause: string;
  /** What to change, with no full stop. */
  readonly fix: string;
}

export function errorAt(resource: Resource, id: FindingId, cause: string, fix: string): Finding {
  return { id, severity: 'error', origin: resource.origin, resource, cause, fix };
}

export function warningAt(resource: Resource, id: FindingId, cause: string, fix: string): Finding {
  return { id, severity: 'warning', origin: resource.origin, resource, cause, fix };
}

export function isError(finding: Finding): boolean {
  return finding.severity === 'error';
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

export function formatFinding(finding: Finding): string {
  return `[${formatOrigin(finding.origin)}] ${formatProblem(finding)}`;
}

/** Bad input, as opposed to a bug: the command prints it with no stack trace. */
export class InputError extends Error {
  public constructor(public readonly findings: readonly Finding[]) {
    super(findings.map(formatFinding).join('\n'));
    this.name = 'InputError';
  }
}
