import { invalidYaml, linesBetween, refusal } from './refusal';

/** The text of one document. */
export interface Section {
  readonly text: string;
  readonly firstLine: number;
  readonly json: boolean;
}

/** Where each object ends, if the text is nothing but JSON objects, as `jq` and `kubectl -o json` write them. */
function jsonStreamEnds(text: string): number[] | undefined {
  if (!/^\s*\{\s*["}]/.test(text)) return undefined;
  const ends: number[] = [];
  let depth = 0;
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (character === '{') depth++;
    else if (depth === 0 && !/\s/.test(character)) return undefined;
    else if (character === '}' && --depth === 0) ends.push(at + 1);
    else if (character === '"') for (at++; at < text.length && text[at] !== '"'; at++) if (text[at] === '\\') at++;
  }
  return depth === 0 ? ends : [...ends, text.length];
}

/** Cuts text into documents as kubectl does, before any parser sees it: at each line that starts with `---`. */
export function* sectionsOf(text: string, file: string): Generator<Section> {
  let [start, firstLine] = [0, 1];
  const cut = (end: number, next: number, json = false): Section => {
    const section = { text: text.slice(start, end).replace(/^\ufeff/, ''), firstLine, json };
    if (next < text.length) firstLine += linesBetween(text, start, next);
    start = next;
    return section;
  };

  const ends = jsonStreamEnds(text);
  if (ends) {
    for (const end of ends) yield cut(end, end, true);
    return;
  }
  for (let at = text.indexOf('---'); at >= 0; at = text.indexOf('---', at + 3)) {
    // Files that were joined with `cat` keep their byte-order marks.
    const lineStart = text[at - 1] === '\ufeff' ? at - 1 : at;
    if (lineStart > 0 && text[lineStart - 1] !== '\n') continue;
    const lineEnd = text.indexOf('\n', at) + 1 || text.length;
    if (!/^\s*(#|$)/.test(text.slice(at + 3, lineEnd))) {
      const line = linesBetween(text, 0, at) + 1;
      throw refusal(
        { file, line },
        invalidYaml('this line starts with "---" but goes on, which kubectl refuses', 'put "---" on a line of its own'),
      );
    }
    yield cut(lineStart, lineEnd);
  }
  yield cut(text.length, text.length);
}

/** The comment lines that open a document, each without its `# `. */
export function openingComments(text: string): string[] {
  const comments: string[] = [];
  const line = /[ \t]*(?:# ?([^\n]*))?\n/y;
  for (let match = line.exec(text); match; match = line.exec(text)) {
    if (match[1] !== undefined) comments.push(match[1].trimEnd());
  }
  return comments;
}
