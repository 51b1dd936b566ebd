import { KubeObject } from '../json';
import { Document } from '../resource';
import { decode } from './decode';
import { parseSection } from './events';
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

function contentOf(section: Section, file: string, aliasUse: AliasUse): Content {
  try {
    const parsed = parseSection(section);
    const builder = new ValueBuilder(parsed, aliasUse);
    let [offset, line] = [0, section.firstLine];
    const lineOf = (part: unknown): number => {
      const next = Math.max(offset, builder.offsets.get(part) ?? parsed.text.search(/^[ \t]*[^\s#]/m));
      line += linesBetween(parsed.text, offset, next);
      offset = next;
      return line;
    };
    return { value: builder.build(), lineOf };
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
