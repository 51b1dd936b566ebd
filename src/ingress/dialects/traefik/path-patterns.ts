// Regular expressions over the path that Traefik routes by, in Go's syntax, which has no look-ahead.
import { unescape } from 'node:querystring';
import { groupBy } from '../../../manifest/json';
import { ACME_CHALLENGES, Place, stemOf } from '../../../model/routes/route-order';
import { escapeRegex } from '../shared';

/** What a backend may take for a slash. Traefik decodes `%5C` before it matches, and leaves `%2F`. */
const SLASH = '(/|%2F|\\\\)';
const ANY_SLASH = '(/|\\\\|%(25)?2[Ff]|%255[Cc])';

/** Traefik resolves `/../` and `/%2e%2e/` itself, so a dot segment that is left was hidden from it. */
export const HIDDEN_DOT_SEGMENT = `${ANY_SLASH}(\\.|%252[Ee]){1,2}(${ANY_SLASH}|;|%3B|$)`;

/** A path among those of ACME challenges that is none. A token is base64url. */
export const FALSE_CHALLENGE = `^${escapeRegex(ACME_CHALLENGES)}[\\w-]*[^\\w-]`;

/** A path that a pattern leaves out, or with `isStart` all that begin so. */
export interface Gap {
  readonly text: string;
  readonly isStart: boolean;
}

function startOf(path: string): string {
  const segments = path.split('/').slice(1);
  const spelt = segments.map((segment) =>
    segment.includes('%') ? `(${escapeRegex(segment)}|${escapeRegex(unescape(segment))})` : escapeRegex(segment),
  );
  return `${SLASH}+${spelt.join(`(;[^/]*)?${SLASH}+`)}`;
}

/** Matches the path, and the spellings that a backend may take for it: another case, encoded slashes, `;parameters`. */
export function anySpelling({ path, type }: Place): string {
  if (type === 'Pattern') return path;
  if (type === 'Exact') return `(?i)^${startOf(path)}(;|$)`;
  return stemOf(path) ? `(?i)^${startOf(stemOf(path))}(${SLASH}|;|$)` : '^/';
}

/** What is left of the gaps that begin with `start`. */
function after(start: string, gaps: readonly Gap[]): Gap[] {
  return gaps
    .filter(({ text }) => text.startsWith(start))
    .map((gap) => ({ ...gap, text: gap.text.slice(start.length) }));
}

function anyOf(choices: readonly (string | false | undefined)[]): string | undefined {
  const given = choices.filter(Boolean);
  return given.length > 0 ? `(${given.join('|')})` : undefined;
}

/** `start`, and then any text that is in no gap. Undefined if there is none. */
function avoiding(start: string, all: readonly Gap[]): string | undefined {
  const gaps = after(start, all);
  if (gaps.length === 0) return escapeRegex(start);
  if (gaps.some(({ text, isStart }) => isStart && !text)) return undefined;
  const longer = gaps.filter(({ text }) => text);
  const next = [...groupBy(longer, ({ text }) => [...text][0]).keys()];
  const other = next.length > 0 ? `[^${next.join('').replace(/[\\[\]^-]/g, '\\$&')}]` : '[\\s\\S]';
  const choices = [longer.length === gaps.length && '$', other, ...next.map((each) => avoiding(each, longer))];
  return escapeRegex(start) + anyOf(choices);
}

/**
 * Matches a prefix or an exact path, except in the gaps. Undefined if they leave nothing.
 * @param spellings whether it also matches those of `anySpelling`
 */
export function withGaps({ path, type }: Place, gaps: readonly Gap[], spellings = false): string | undefined {
  const start = type === 'Exact' ? path : stemOf(path);
  if (gaps.some(({ text, isStart }) => isStart && start.startsWith(text))) return undefined;
  const rests = after(start, gaps);
  const below = type === 'Prefix' && avoiding('/', rests);
  if (!start) return below ? `^${below}` : undefined;
  const own = [!rests.some(({ text }) => !text) && '$', below];
  if (!anyOf(own)) return undefined;
  if (!spellings) return `^${escapeRegex(start)}${anyOf(own)}`;
  return `^(?i:${startOf(start)})${anyOf([...own, ';', type === 'Prefix' && '%2F|\\\\'])}`;
}
