// Where a text holds credentials: by their shape, or by the name that stands before them.
import { isCredential, IsKnownName, mayBeCredential, roleOf } from './credential-names';

/** From a start to an end in a text. */
export type Span = readonly [number, number];

/** The prefixes are those that the issuers document, so that their tokens can be found. */
const TOKENS = [
  /gh[pousr]_[A-Za-z\d]{20,}|github_pat_\w{20,}|gl(?:pat|dt|rt|ptt)-[\w.-]{16,}/,
  /xox[abeprs]-[\w-]{10,}|(?:AKIA|ASIA)[A-Z\d]{16}\b|AIza[\w-]{35}|GOCSPX-[\w-]{20,}/,
  /[sr]k_(?:live|test)_\w{16,}|sk-(?=[\w-]{0,60}[A-Z])[\w-]{20,}|SG\.[\w-]{16,}\.[\w-]{16,}|hv[sb]\.[\w-]{20,}/,
  /(?:npm|hf|dop_v1|glsa)_(?=[a-z]{0,60}[A-Z\d])[A-Za-z\d]{30}\w*|dckr_pat_[\w-]{20,}|tskey-[\w-]{16,}/,
  /AGE-SECRET-KEY-1[A-Z\d]{20,}|eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]*/,
  // The hashes of a password file.
  /\$(?:2[abxy]\$\d\d|apr1|argon2\w+|[56])\$[\w./$=,+]{16,}/,
];

/** In each, the first group that takes part is the credential. */
const SHAPES = [
  new RegExp(`(?<![\\w-])(${TOKENS.map(({ source }) => source).join('|')})`, 'dg'),
  // A key that was cut short has no last line.
  /-----BEGIN [A-Z\d ]{0,30}(?:PRIVATE KEY|Static key)[\w ]{0,10}-----\s*([^]*?\S)(?:\s{0,200}-----END |\s{0,200}$)/dg,
  // A password may hold `@` and `/`, though it should not. A number before a path is a port.
  /:\/\/[^\s/:@"']{0,200}:(?!\d+[/?,]|\/)((?:(?!:\/\/)[^\s"']){1,500})@[\w[$({]|:\/\/([\w-]{20,200})@/dg,
  /:([^\s:"']{1,200})@(?:tcp|unix)\(/dg,
  /(?:hooks\.slack\.com\/(?:services|workflows)|discord(?:app)?\.com\/api\/webhooks|office\.com\/webhookb2)\/([\w/@-]{16,})/dg,
  /\b(?:Bearer|Basic) ((?=[\w.~+/-]{0,60}[\dA-Z=])(?![A-Z][a-z]+\b)[\w.~+/-]{8,}=*)/dg,
  /\b(?:PASSWORD|IDENTIFIED BY) '([^'\n]{1,200})'|\bcurl\b[^\n]{0,200}? (?:-u|--user) ["']?[^\s:]{1,100}:([^\s"']+)/dgi,
  /\b(?:mysql\w*|mariadb[\w-]*)\b[^\n;|&]{0,200}? -p["']?([^\s"';]+)|\bredis-cli\b[^\n;|&]{0,200}? -a ["']?([^\s"';]+)|:oracle:\w+:[\w$#]+\/([^\s@]+)@/dg,
  /^[ \t]*password(?: +|:)([^\s=:"'{[|>]\S*)[ \t]*$/dgm,
  /^[ \t]*(?:requirepass|masterauth) +(\S+)|[?&](?:sig|signature|key|X-Amz-Signature)=([^\s&"']{16,})/dgm,
];
/** Most texts have none of these, and need no closer look. */
const MAY_HAVE_SHAPE = /[@ $]|password:|[\w-]{16}/;
/** `-----BEGIN` in base64. */
const ENCODED_PEM = /LS0tLS1CRUdJTi[A-Za-z\d+/]+=*/g;

/** Credentials that can be told with no name. */
export function spansByShape(text: string): Span[] {
  if (!MAY_HAVE_SHAPE.test(text)) return [];
  const spans: Span[] = [];
  for (const shape of SHAPES) {
    for (let match; (match = shape.exec(text));) {
      const span = match.indices!.slice(1).find(Boolean)!;
      if (mayBeCredential(text.slice(...span))) spans.push(span);
    }
  }
  for (let match; (match = ENCODED_PEM.exec(text));)
    if (Buffer.from(match[0], 'base64').includes('PRIVATE KEY')) spans.push([match.index, ENCODED_PEM.lastIndex]);
  return spans;
}

/** `name: `, `name=`, `"name":`, `--name ` and `<name>`, the same as a name beside a value in YAML or XML, and PHP's `define`. */
const ASSIGNMENT = new RegExp(
  [
    /(?:\bname: *|\b(?:name|key)=|\bdefine\( ?)["']?([\w.-]+)(?:["']?\s{1,200}value(?:: +|=)|["'], +(?=["']))/,
    /(?<![\w.-])([\w.-]+)(?:\\?["']\]?[ \t]{0,40}(?:=>|[:=])|[ \t]{0,40}(?:=>|:=|=(?!=)|:(?=[ \t])))[ \t]*/,
    /(?<![\w.-])(--[\w.-]+) +(?![-\\|&;>])/,
    /<([\w.-]+)>/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'g',
);
const QUOTED = /\\"(.*?)\\"|"((?:[^"\\\n]|\\.)*)"|'((?:[^'\n]|'')*)'/dy;
const LINE_START = /^[ \t]*(?:[-#] +|export +)?["']?$/;
const TO_LINE_END = /[^\r\n]*/y;
/** Up to a space, a quote, or the next setting of a query or a connection string. */
const TO_WORD_END = /(?:\{\{.{0,200}?\}\}|\$\([^()\n]{0,200}\)|(?![&;,][\w.-]{1,60}=|[,;](?:\s|$)|<\/)[^\s"'])*/y;

function endOf(pattern: RegExp, text: string, from: number): number {
  pattern.lastIndex = from;
  return from + (pattern.exec(text)?.[0].length ?? 0);
}

/** The lines below `lineEnd` that are indented further than `indent`. */
function blockAfter(text: string, lineEnd: number, indent: number): Span {
  const end = endOf(new RegExp(`(?:[\\r\\n]+ {${indent + 1}}[^\\r\\n]*)*`, 'y'), text, lineEnd);
  return [Math.min(end, endOf(/\s*/y, text, lineEnd)), end];
}

/** @param indent that of its name, if the name opens a line */
function valueAt(text: string, start: number, indent: number | undefined): Span {
  QUOTED.lastIndex = start;
  const quoted = QUOTED.exec(text);
  if (quoted) return quoted.indices!.slice(1).find(Boolean)!;
  const word: Span = [start, endOf(TO_WORD_END, text, start)];
  if (/^[|>][-+\d]*$/.test(text.slice(...word))) return blockAfter(text, endOf(TO_LINE_END, text, start), indent ?? 0);
  // A map or a list in YAML's flow style is for a parser.
  if (/^(?:\[|\{(?!\{))/.test(text.slice(start, start + 2)) && text[start - 1] !== '=') return [start, start];
  const isWhole = indent === undefined || !mayBeCredential(text.slice(...word));
  return isWhole ? word : [start, start + text.slice(start, endOf(TO_LINE_END, text, start)).trimEnd().length];
}

/** The values that a file of settings, a script or a command line gives to the names of credentials. */
export function spansByName(text: string, isKnownName: IsKnownName): Span[] {
  const spans: Span[] = [];
  ASSIGNMENT.lastIndex = 0;
  for (let match; (match = ASSIGNMENT.exec(text));) {
    const role = roleOf(match[1] ?? match[2] ?? match[3] ?? match[4]);
    if (!role || role === 'plain' || role === 'group') continue;
    const near = text.slice(Math.max(0, match.index - 200), match.index);
    const lead = near.slice(near.lastIndexOf('\n') + 1);
    const opensLine = !match[3] && !match[4] && LINE_START.test(lead);
    const span = valueAt(text, ASSIGNMENT.lastIndex, opensLine ? lead.replace(/["']$/, '').length : undefined);
    const value = text.slice(...span);
    if (!isCredential(role, value, isKnownName) || !mayBeCredential(value.replace(/[,;}]$/, ''))) continue;
    spans.push(span);
    ASSIGNMENT.lastIndex = span[1];
  }
  return spans;
}

/** In order, with those that overlap joined. */
export function joinSpans(spans: readonly Span[]): Span[] {
  const joined: [number, number][] = [];
  for (const [start, end] of spans.toSorted(([a], [b]) => a - b)) {
    const last = joined.at(-1);
    if (last && start < last[1]) last[1] = Math.max(last[1], end);
    else joined.push([start, end]);
  }
  return joined;
}
