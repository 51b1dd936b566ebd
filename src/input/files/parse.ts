import { END_LINE } from '../../bundle/format';
import { Finding } from '../../findings/finding';
import { isRecord, KubeObject } from '../../manifest/json';
import { Document } from '../../manifest/resource';
import { decode } from './decode';
import { parseSection } from './events';
import { cutLongList, LongList } from './long-list';
import { itemsOf, whyNoObject } from './objects';
import { Fault, gatherRefusals, linesBetween, refusal } from './refusal';
import { openingComments, Section, sectionsOf } from './sections';
import { AliasUse, ValueBuilder } from './values';

/** Given this, a repeated key is read as Helm and Argo CD read it: the last value wins, with a warning. */
export type OnRepeatedKey = (warning: Finding) => void;

/** What the documents of one file share. */
interface FileState {
  readonly file: string;
  readonly aliasUse: AliasUse;
  readonly onRepeatedKey?: OnRepeatedKey;
  readonly isKustomize?: boolean;
}

/** One YAML document, whatever it holds. */
interface Content {
  readonly value: unknown;
  /** The line of the value or of one of its list items. Ask in the order of the text. */
  lineOf(part: unknown): number;
}

function wholeContentOf(
  section: Section,
  { file, aliasUse, onRepeatedKey, isKustomize }: FileState,
  anchors?: Map<string, unknown>,
  depth?: number,
): Content {
  const parsed = parseSection(section);
  const builder = new ValueBuilder(
    parsed,
    aliasUse,
    { lastKeyWins: onRepeatedKey !== undefined, isKustomize },
    anchors,
  );
  let offset = 0;
  let line = section.firstLine;
  const lineOf = (part: unknown): number => {
    const next = Math.max(offset, builder.offsets.get(part) ?? parsed.text.search(/^[ \t]*[^\s#]/m));
    line += linesBetween(parsed.text, offset, next);
    offset = next;
    return line;
  };
  const value = builder.build(depth);
  builder.repeats.forEach((repeat) =>
    onRepeatedKey!({ ...repeat.reason, severity: 'warning', origin: { file, line: section.firstLine + repeat.line } }),
  );
  return { value, lineOf };
}

/** Undefined where the pieces do not parse, so that any fault is reported from the whole. */
function contentInPieces(
  { shell, batches }: LongList,
  { file, aliasUse, isKustomize }: FileState,
): Content | undefined {
  const trial = { file, isKustomize, aliasUse: { ...aliasUse } };
  const anchors = new Map<string, unknown>();
  const lines = new Map<unknown, number>();
  try {
    const { value, lineOf } = wholeContentOf(shell, trial);
    if (!isRecord(value) || !Array.isArray(value.items) || value.items.length > 0) return undefined;
    let line = lineOf(value);
    for (const batch of batches) {
      const items = wholeContentOf(batch, trial, anchors, 2);
      for (const item of items.value as unknown[]) {
        value.items.push(item);
        lines.set(item, items.lineOf(item));
      }
    }
    Object.assign(aliasUse, trial.aliasUse);
    return { value, lineOf: (part) => (line = lines.get(part) ?? line) };
  } catch (error) {
    if (error instanceof Fault) return undefined;
    throw error;
  }
}

function contentOf(section: Section, state: FileState): Content {
  try {
    const pieces = cutLongList(section);
    return (pieces && contentInPieces(pieces, state)) ?? wholeContentOf(section, state);
  } catch (error) {
    throw error instanceof Fault
      ? refusal({ file: state.file, line: section.firstLine + error.line }, error.reason)
      : error;
  }
}

function objectsIn(section: Section, state: FileState): Document[] {
  const documents: Document[] = [];
  const { value, lineOf } = contentOf(section, state);
  let comments = openingComments(section.text);
  const add = (part: unknown): void => {
    const origin = { file: state.file, line: lineOf(part) };
    const items = itemsOf(part);
    if (items) return items.forEach(add);
    const reason = whyNoObject(part);
    if (reason) throw refusal(origin, reason);
    // A chart writes these three first, and `split` must write the same bytes.
    const { apiVersion, kind, metadata } = part as KubeObject;
    documents.push({ body: { apiVersion, kind, metadata, ...(part as object) }, origin, comments });
    comments = [];
  };
  if (value !== null) add(value);
  return documents;
}

/** What has been parsed, by its text, for a reader of two inputs that are mostly the same. They then share bodies. */
export type ParsedTexts = Map<string, { readonly firstLine: number; readonly documents: readonly Document[] }>;

function recalledIn(section: Section, state: FileState, parsed: ParsedTexts): readonly Document[] {
  const { text, firstLine } = section;
  const known = parsed.get(text);
  if (known) {
    return known.documents.map(({ body, origin, comments }) => {
      return { body, origin: { file: state.file, line: origin.line! - known.firstLine + firstLine }, comments };
    });
  }
  const documents = objectsIn(section, state);
  parsed.set(text, { firstLine, documents });
  return documents;
}

/** The objects in YAML or JSON, as kubectl reads them. Throws an `InputError` with the first fault of each document. */
export function parseManifests(
  input: Buffer | string,
  file: string,
  onRepeatedKey?: OnRepeatedKey,
  parsed?: ParsedTexts,
): Document[] {
  const documents: Document[] = [];
  const state = { file, aliasUse: { values: 0, characters: 0 }, onRepeatedKey };
  gatherRefusals(sectionsOf(decode(input, file), file), (section) => {
    const found = parsed ? recalledIn(section, state, parsed) : objectsIn(section, state);
    found.forEach((document) => documents.push(document));
    const last = documents.length - 1;
    if (last >= 0 && section.text.includes(END_LINE)) documents[last] = { ...documents[last], endsBundle: true };
  });
  return documents;
}

function valuesIn(
  input: Buffer | string,
  file: string,
  how: Pick<FileState, 'onRepeatedKey' | 'isKustomize'>,
): unknown[] {
  const state = { file, aliasUse: { values: 0, characters: 0 }, ...how };
  return [...sectionsOf(decode(input, file), file)]
    .map((section) => contentOf(section, state).value)
    .filter((value) => value !== null);
}

/** The value of each document that has one, for YAML that need not hold Kubernetes objects. */
export function parseValues(input: Buffer | string, file: string, onRepeatedKey?: OnRepeatedKey): unknown[] {
  return valuesIn(input, file, { onRepeatedKey });
}

/** The same for what Kustomize reads with its parser of resources, which a kustomization itself is not. */
export function parseAsKustomize(input: Buffer | string, file: string): unknown[] {
  return valuesIn(input, file, { onRepeatedKey: () => {}, isKustomize: true });
}
