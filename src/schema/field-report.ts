import { FindingId } from '../findings/ids';
import { about, errorAt, Finding } from '../findings/finding';
import { labelOf, Resource } from '../manifest/resource';
import { Syntax } from '../manifest/syntax';

const MAX_SHOWN = 80;

/** The API server reads null as it reads a field that is left out. */
export function isUnset(value: unknown): value is null | undefined {
  return value === undefined || value === null;
}

/** A value as a message quotes it: on one line, and not too long. */
export function show(value: unknown): string {
  const json = JSON.stringify(value) ?? 'nothing';
  return json.length > MAX_SHOWN ? `${json.slice(0, MAX_SHOWN)}...` : json;
}

/** What a message says of a value that it does not quote. A list or a map may hold a password. */
export function showType(value: unknown): string {
  return Array.isArray(value) ? 'a list' : typeof value === 'object' ? 'a map' : `a ${typeof value}`;
}

/** Collects the fields of one object that the API server would refuse. */
export class FieldReport {
  public constructor(
    public readonly resource: Resource,
    private readonly findings: Finding[],
  ) {}

  /**
   * @param problem completes "the field ..."
   * @param value what the problem quotes
   */
  public refuse(id: FindingId, field: string, problem: string, fix: string, value?: unknown): void {
    const cause = `${field} of ${labelOf(this.resource)} ${problem}`;
    this.findings.push(about(errorAt(this.resource, id, cause, fix), field, value));
  }

  public required(id: FindingId, field: string, value: unknown, syntax: Syntax): void {
    if (typeof value !== 'string' || !syntax.accepts(value)) this.refuseValue(id, field, value, syntax.expected);
  }

  public optional(id: FindingId, field: string, value: unknown, syntax: Syntax): void {
    if (!isUnset(value) && value !== '') this.required(id, field, value, syntax);
  }

  public refuseValue(id: FindingId, field: string, value: unknown, expected: string): void {
    this.refuse(id, field, isUnset(value) ? 'is missing' : `is ${show(value)}`, `use ${expected}`, value);
  }
}

/** What `inspect` refuses in each of the objects, leaving out the external ones. */
export function inspectEach(resources: readonly Resource[], inspect: (report: FieldReport) => void): Finding[] {
  const findings: Finding[] = [];
  resources.forEach((resource) => resource.external || inspect(new FieldReport(resource, findings)));
  return findings;
}
