import { Untyped } from '../manifest/json';
import { Shape } from './shape';

/** A structural OpenAPI schema. */
export type Schema = Readonly<Record<string, Untyped>>;

/** What is known of the fields of one kind, in one version. */
export interface KindSchema {
  /** `known` is our own table of an operator's kind, which the cluster's CRD may differ from. */
  readonly source: 'built-in' | 'crd' | 'known';
  /** The `apiVersion`s in which the kind is served. Absent where clusters differ on that. */
  readonly servedVersions?: readonly string[];
  /** Its defaults, list keys and quantities, by which two objects are compared. */
  readonly shape: Shape;
  /** Its fields, with their types and limits. Absent for built-in kinds, and for a version that the CRD lacks. */
  readonly openApi?: Schema;
  /** The status is a subresource, so an apply does not write it. */
  readonly hasStatusSubresource?: boolean;
}

/** One way in which a resource breaks its schema. */
export interface Violation {
  readonly field: string;
  /** Completes "the field ...". */
  readonly problem: string;
  readonly fix: string;
  /** What the problem or the fix quotes. */
  readonly value?: unknown;
  /** The value is of another type, which no later version of a schema accepts either. */
  readonly isWrongType?: boolean;
  /** The values that the field may have, if it is none of them. */
  readonly allowed?: readonly unknown[];
}

export function fieldIn(parent: string, key: string): string {
  if (!/^[\w$-]+$/.test(key)) return `${parent}[${JSON.stringify(key)}]`;
  return parent ? `${parent}.${key}` : key;
}
