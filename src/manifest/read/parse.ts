import { isRecord, KubeObject } from '../json';
import { Document } from '../resource';
import { decode } from './decode';
import { parseSection } from './events';
import { cutLongList, LongList } from './long-list';
import { itemsOf, whyNoObject } from './objects';
import { Fault, gatherRefusals, linesBetween, refusal } from './refusal';
import { openingComments, Section, sectionsOf } from './sections';
import { AliasUse, ValueBuilder } from './values';

/** One YAML document, whatever it holds. */
interface Content {
  readonly value: unknown;
  /** The line of the value or of one of its list items. Ask in the order of the text. */
  lineOf(part: unknown): number;
}

function wholeContentOf(section: Section, aliasUse: AliasUse, anchors?: Map<string, unknown>, depth?: number): Content {
  const parsed = parseSection(section);
  const builder = new ValueBuilder(parsed, aliasUse, anchors);
  let [offset, line] = [0, section.firstLine];
  const lineOf = (part: unknown): number => {
    const next = Math.max(offset, builder.offsets.get(part) ?? parsed.text.search(/^[ \t]*[^\s#]/m));
    line += linesBetween(parsed.text, offset, next);
    offset = next;
    return line;
  };
  return { value: builder.build(depth), lineOf };
}

/** Undefined where the pieces do not parse, so that any fault is reported from the whole. */
function contentInPieces({ shell, batches }: LongList, aliasUse: AliasUse): Content | undefined {
  const used = { ...aliasUse };
  const anchors = new Map<string, unknown>();
  const lines = new Map<unknown, number>();
  try {
    const { value, lineOf } = wholeContentOf(shell, used);
    if (!isRecord(value) || !Array.isArray(value.items) || value.items.length > 0) return undefined;
    let line = lineOf(value);
    for (const batch of batches) {
      const items = wholeContentOf(batch, used, anchors, 2);
      for (const item of items.value as unknown[]) {
        value.items.push(item);
        lines.set(item, items.lineOf(item));
      }
    }
    Object.assign(aliasUse, used);
    return { value, lineOf: (part) => (line = lines.get(part) ?? line) };
  } catch (error) {
    if (error instanceof Fault) return undefined;
    throw error;
  }
}

function contentOf(section: Section, file: string, aliasUse: AliasUse): Content {
  try {
    const pieces = cutLongList(section);
    return (pieces && contentInPieces(pieces, aliasUse)) ?? wholeContentOf(section, aliasUse);
  } catch (error) {
    throw error instanceof Fault ? refusal({ file, line: section.firstLine + error.line }, error.reason) : error;
  }
}

/** The objects in YAML or JSON, as kubectl reads them. Throws an `InputError` with the first fault of each document. */
export function parseManifests(input: Buffer | string, file: string): Document[] {
  const documents: Document[] = [];
  const aliasUse = { values: 0, characters: 0 };
  gatherRefusals(sectionsOf(decode(input, file), file), (section) => {
    const { value, lineOf } = contentOf(section, file, aliasUse);
    if (value === null) return;
    let comments = openingComments(section.text);
    const add = (part: unknown): void => {
      const origin = { file, line: lineOf(part) };
      const items = itemsOf(part);
      if (items) return items.forEach(add);
      const reason = whyNoObject(part);
      if (reason) throw refusal(origin, reason);
      // A chart writes these three first, and `split` must write the same bytes.
      const { apiVersion, kind, metadata, ...rest } = part as KubeObject;
      documents.push({ body: { apiVersion, kind, metadata, ...rest }, origin, comments });
      comments = [];
    };
    add(value);
  });
  return documents;
}

/** The value of each document that has one, for YAML that need not hold Kubernetes objects. */
export function parseValues(input: Buffer | string, file: string): unknown[] {
  const aliasUse = { values: 0, characters: 0 };
  return [...sectionsOf(decode(input, file), file)]
    .map((section) => contentOf(section, file, aliasUse).value)
    .filter((value) => value !== null);
}
