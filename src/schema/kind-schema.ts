import { FindingId } from '../findings/ids';
import { Keys, Untyped } from '../manifest/json';
import { DNS_LABEL } from '../manifest/syntax';
import { Shape } from './shape';

/** A structural OpenAPI schema. */
export type Schema = Readonly<Record<string, Untyped>>;

/** What is known of the fields of one kind, in one version. */
export interface KindSchema {
  /** `known` is our own table of an operator's kind, which the cluster's CRD may differ from. */
  readonly source: 'built-in' | 'crd' | 'known';
  /** The `apiVersion`s in which the kind is served. Only a CRD says. */
  readonly servedVersions?: readonly string[];
  /** Its defaults, list keys and quantities, by which two objects are compared. */
  readonly shape: Shape;
  /** Its fields, with their types and limits. Absent for built-in kinds, and for a version that the CRD lacks. */
  readonly openApi?: Schema;
  /** Of a built-in kind, its name in the table. Absent for a kind or version that the table lacks. */
  readonly type?: string;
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
  /** The way to the field. Those of built-in kinds and of metadata have it. */
  readonly keys?: Keys;
  /** The id of its finding, if the field has one of its own. */
  readonly id?: FindingId;
  readonly isMissing?: boolean;
  /** It rests on other fields of the object, or on their absence. */
  readonly spansFields?: boolean;
  /** Some cluster may accept it. */
  readonly isInDoubt?: boolean;
}

/** What the API server has against an object. */
export interface Verdict {
  /** The fields that it refuses or drops. */
  readonly unknown: Violation[];
  readonly invalid: Violation[];
  /** The lists that repeat an entry, which only server-side apply minds. */
  readonly repeated: Violation[];
}

export function fieldIn(parent: string, key: string): string {
  if (!/^[\w$-]+$/.test(key)) return `${parent}[${JSON.stringify(key)}]`;
  return parent ? `${parent}.${key}` : key;
}

/** The path of a field, with a container by its name. */
export function pathOf(body: Untyped, keys: Keys): string {
  let value = body;
  return keys.reduce((path: string, key, i) => {
    value = value?.[key];
    if (/^(labels|annotations)$/.test(String(keys[i - 1]))) return `${path}[${JSON.stringify(key)}]`;
    // With no space after its colon, or with "=", a value becomes part of its key.
    if (typeof key === 'string') return fieldIn(path, body.kind === 'Secret' ? key.replace(/([:=]).+/s, '$1...') : key);
    return `${path}[${/[cC]ontainers$/.test(String(keys[i - 1])) && DNS_LABEL.accepts(value?.name) ? value.name : key}]`;
  }, '');
}
