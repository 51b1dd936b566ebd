import { DATA_KEY, DNS_SUBDOMAIN, LABEL_VALUE, QUALIFIED_NAME, Syntax } from '../manifest/syntax';
import { Finding } from './finding';
import { FindingId } from './ids';

/** A finding that has no place or severity yet. */
export type Fault = Pick<Finding, 'id' | 'cause' | 'fix'>;

/** What the reader calls the fields of an object, where that differs: a construct has props for them. */
export type Terms = Readonly<Record<string, string>>;

export function termFor(field: string, terms: Terms): string {
  return terms[field] ?? field;
}

/** Where a rule reports, so that one rule serves a construct and an object alike. A value that is undefined passes. */
export abstract class ValueChecker {
  public abstract refuse(id: FindingId, cause: string, fix: string): void;

  public abstract warn(id: FindingId, cause: string, fix: string): void;

  /** For what a cluster accepts. A construct still refuses to write it, and in other objects it is a warning. */
  public abstract get lenient(): ValueChecker;

  public syntax(id: FindingId, prop: string, value: string | undefined, syntax: Syntax): void {
    if (value !== undefined && !syntax.accepts(value))
      this.refuse(id, `${prop} is ${JSON.stringify(value)}`, `use ${syntax.expected}`);
  }

  public name(prop: string, value: string | undefined, syntax: Syntax = DNS_SUBDOMAIN): void {
    this.syntax('invalid-name', prop, value, syntax);
  }

  public each(id: FindingId, prop: string, values: readonly string[] | undefined, syntax: Syntax): void {
    for (const value of values ?? []) this.syntax(id, prop, value, syntax);
  }

  public names(prop: string, values: readonly string[] | undefined, syntax: Syntax = DNS_SUBDOMAIN): void {
    this.each('invalid-name', prop, values, syntax);
  }

  public annotations(prop: string, annotations: Record<string, string> = {}): void {
    this.names(prop, Object.keys(annotations), QUALIFIED_NAME);
  }

  public labels(prop: string, labels: Record<string, string> = {}): void {
    for (const [key, value] of Object.entries(labels)) {
      this.name(prop, key, QUALIFIED_NAME);
      this.name(`${prop}.${key}`, value, LABEL_VALUE);
    }
  }

  public secretKey(prop: string, ref: { readonly name?: string; readonly key?: string } | undefined): void {
    if (ref === undefined) return;
    this.name(`${prop}.name`, ref.name);
    this.name(`${prop}.key`, ref.key, DATA_KEY);
  }
}
