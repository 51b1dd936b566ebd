import { linesBetween } from './refusal';
import { Section } from './sections';

/** A `List` in pieces that are parsed one at a time. The parser needs some twenty times the size of its text. */
export interface LongList {
  /** The document, with an empty list for its items. */
  readonly shell: Section;
  /** Each is a list of some of the items, on their own lines. */
  readonly batches: readonly Section[];
}

const LONG = 1 << 17;
const BATCH_LENGTH = 1 << 13;

/** Offsets at which the first item starts, later ones may be cut off, and the last one ends. */
type Cuts = number[];

function addCut(cuts: Cuts, offset: number): void {
  if (offset - cuts[cuts.length - 1] >= BATCH_LENGTH) cuts.push(offset);
}

function cutsInYaml(text: string): Cuts | undefined {
  const opening = /^items: *\n(?: *(?:#.*)?\n)*(?=( *)- )/m.exec(text);
  if (!opening) return undefined;
  const cuts = [opening.index + opening[0].length];
  const itemOrNextKey = new RegExp(`^(?:(${opening[1]}- )|[^\\s#-])`, 'gm');
  itemOrNextKey.lastIndex = cuts[0];
  for (let match; (match = itemOrNextKey.exec(text)); addCut(cuts, match.index)) {
    if (!match[1]) return [...cuts, match.index];
  }
  return [...cuts, text.length];
}

function cutsInJson(text: string): Cuts | undefined {
  let cuts: Cuts | undefined;
  let [depth, lastString] = [0, 0];
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (character === '"') {
      for (lastString = at++; at < text.length && text[at] !== '"'; at++) if (text[at] === '\\') at++;
    } else if (character === '{' || character === '[') {
      if (++depth === 2 && character === '[' && text.startsWith('"items"', lastString)) cuts = [at + 1];
    } else if (character === '}' || character === ']') {
      if (--depth === 1 && cuts) return [...cuts, at];
    } else if (character === ',' && depth === 2 && cuts) {
      addCut(cuts, at + 1);
    }
  }
  return undefined;
}

/** A cut may fall inside a value that is written in an unusual way. One of the pieces then fails to parse. */
export function cutLongList({ text, firstLine, json }: Section): LongList | undefined {
  if (text.length < LONG) return undefined;
  const bracketed = json || /^\s*\{\s*"/.test(text);
  const cuts = bracketed ? cutsInJson(text) : cutsInYaml(text);
  if (!cuts) return undefined;
  const [head, tail] = [text.slice(0, cuts[0]), text.slice(cuts[cuts.length - 1])];
  // An anchor outside the items could be meant for them.
  if (!bracketed && (head + tail).includes('&')) return undefined;

  let line = firstLine + linesBetween(text, 0, cuts[0]);
  const batches = cuts.slice(1).map((end, position): Section => {
    const items = text.slice(cuts[position], end);
    const batch = { text: bracketed ? `[${items}]` : items, firstLine: line, json };
    line += linesBetween(items, 0, items.length);
    return batch;
  });
  return { shell: { text: bracketed ? head + tail : `${head}  []\n${tail}`, firstLine, json }, batches };
}
