import { Finding, InputError } from '../findings/finding';
import { isRecord, Untyped } from '../manifest/json';
import { escapeCodeUnit } from '../manifest/printable';
import { Document } from '../manifest/resource';
import { StoredOrder } from '../manifest/stored-order';

const MARK = 'cdk8s-waves/order: ';

/** The comment line that holds an object's order as JSON, unless there is nothing to hold. */
export function orderLine(order: StoredOrder): string | undefined {
  const json = JSON.stringify(order);
  // Escaped, these pass through a comment unchanged. `+` starts the marker that makes Argo CD skip a file.
  return json === '{}' ? undefined : MARK + json.replace(/[^ -*,-~]/g, escapeCodeUnit);
}

function areTexts(...values: unknown[]): boolean {
  return values.every((value) => value === undefined || typeof value === 'string');
}

function isEdge(value: Untyped): boolean {
  return (
    isRecord(value) &&
    (value.strength === 'ready' || value.strength === 'present') &&
    areTexts(value.before, value.after, value.reason) &&
    [undefined, 1, 2, 3, 4].includes(value.preference)
  );
}

function damaged({ origin }: Document): Finding {
  const cause = `the line "# ${MARK}..." above this object is damaged, so what it waits for is unknown`;
  return { id: 'damaged-bundle', severity: 'error', origin, cause, fix: 'restore the file, or synthesise it again' };
}

export function parseOrderLine(document: Document): StoredOrder {
  const line = document.comments?.find((comment) => comment.startsWith(MARK));
  if (line === undefined) return {};
  try {
    const order: Untyped = JSON.parse(line.slice(MARK.length));
    if (isRecord(order) && areTexts(order.release, order.source) && (order.edges ?? []).every(isEdge)) return order;
  } catch {
    // Reported below.
  }
  throw new InputError([damaged(document)]);
}
