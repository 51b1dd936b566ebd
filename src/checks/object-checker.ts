import { about, errorAt, Finding, warningAt } from '../findings/finding';
import { FindingId } from '../findings/ids';
import { ValueChecker } from '../findings/value-checker';
import { labelOf, Resource } from '../manifest/resource';

/** Collects what the rules that constructs also apply find in one object. */
export class ObjectChecker extends ValueChecker {
  /** @param subject the part of the object that is judged, in which a placeholder makes any verdict unsure */
  public constructor(
    private readonly resource: Resource,
    private readonly subject: unknown,
    private readonly findings: Finding[],
    private readonly isLenient = false,
  ) {
    super();
  }

  public get lenient(): ObjectChecker {
    return new ObjectChecker(this.resource, this.subject, this.findings, true);
  }

  public refuse(id: FindingId, cause: string, fix: string): void {
    this.report(this.isLenient ? warningAt : errorAt, id, cause, fix);
  }

  public warn(id: FindingId, cause: string, fix: string): void {
    this.report(warningAt, id, cause, fix);
  }

  private report(at: typeof errorAt, id: FindingId, cause: string, fix: string): void {
    this.findings.push(about(at(this.resource, id, `${labelOf(this.resource)}: ${cause}`, fix), this.subject));
  }
}
