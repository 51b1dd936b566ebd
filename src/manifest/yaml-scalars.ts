import { escapeCodeUnit } from './printable';

/** Argo CD ignores a whole file that has this text anywhere in it. */
const SKIP_MARKER = '+argocd:skip-file-rendering';
const DEFUSED_MARKER = `\\u002b${SKIP_MARKER.slice(1)}`;

/** Names, images, paths, flags, URLs and quantities: nearly every string in a manifest, settled by one match. */
const WORD = /^(?:(?:[A-Za-z/]|--?[A-Za-z]{2})[\w./=,@:-]*(?<!:)|[1-9]\d*(?:[kmshMG]|[KMGT]i))$/;
const SENTENCE = /^(?:[A-Za-z/]|--[A-Za-z])[ -~]*$/;
const SENTENCE_SYNTAX = /: | #|[: ]$/;
/** Words that some YAML parser, kubectl's or another, takes for a boolean, a null or a number. */
const RESERVED = /^(?:y|n|yes|no|on|off|true|false|null|e[-+]?\d+|-inf)$/i;

// eslint-disable-next-line no-control-regex
const UNPRINTABLE = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/;
/** What YAML forbids or takes for a line break, and `JSON.stringify` leaves as it is. */
const LEFT_BY_JSON = /[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g;
/** White space that a block would lose, to the parser or to an editor that trims lines. */
const FRAGILE_IN_BLOCK = /^\s|[ \t]\n|[ \t]$|\n\n$/;
const LONE_SURROGATE = /\p{Surrogate}/u;

/** Whether every YAML parser reads this text, unquoted, as the same string. */
export function isPlain(text: string): boolean {
  const safe = WORD.test(text) || (SENTENCE.test(text) && !SENTENCE_SYNTAX.test(text) && !text.includes(SKIP_MARKER));
  return safe && !RESERVED.test(text);
}

/** Whether a literal block holds this text exactly. */
export function fitsBlock(text: string): boolean {
  return text.includes('\n') && !FRAGILE_IN_BLOCK.test(text) && !UNPRINTABLE.test(text) && !text.includes(SKIP_MARKER);
}

/** Whether the text has a UTF-8 form. */
export function isWellFormed(text: string): boolean {
  return !LONE_SURROGATE.test(text);
}

export function quoted(text: string): string {
  if (/^[\w.-]*$/.test(text)) return `"${text}"`;
  return JSON.stringify(text).replace(LEFT_BY_JSON, escapeCodeUnit).replaceAll(SKIP_MARKER, DEFUSED_MARKER);
}

export function numberText(value: number): string {
  const text = String(value);
  // YAML 1.1 takes an exponent with no point before it for text.
  return text.includes('e') && !text.includes('.') ? text.replace('e', '.0e') : text;
}

/** Text on one line, with JSON's escapes for whatever would end the line or make the file unreadable. */
export function commentText(text: string): string {
  if (/^[ -*,-~]*[!-*,-~]$/.test(text)) return text;
  return text
    .replace(/\s*\n\s*/g, ' ')
    .replace(/[\p{Cc}\p{Surrogate}\u2028\u2029\ufeff\ufffe\uffff]/gu, escapeCodeUnit)
    .replaceAll(SKIP_MARKER, DEFUSED_MARKER)
    .trimEnd();
}
