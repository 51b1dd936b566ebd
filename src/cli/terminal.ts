import { Finding, formatFinding, isError } from '../manifest/finding';
import { Io, Output } from './io';

type Paint = (text: string) => string;

export interface Palette {
  readonly red: Paint;
  readonly yellow: Paint;
  readonly green: Paint;
  readonly dim: Paint;
  readonly bold: Paint;
}

/** Colours that apply only when the stream is a terminal that wants them. */
export function paint(stream: Output, env: Io['env'] = process.env): Palette {
  const enabled = stream.isTTY && !env.NO_COLOR && env.TERM !== 'dumb';
  const code = (on: number, off: number): Paint => {
    return (text) => (enabled ? `\u001b[${on}m${text}\u001b[${off}m` : text);
  };
  return { red: code(31, 39), yellow: code(33, 39), green: code(32, 39), dim: code(2, 22), bold: code(1, 22) };
}

/**
 * Users' text that can steer neither a terminal nor a CI runner. A line break stays only before a finding's indent.
 * Runners take `::` at the start of a line for a command, even after spaces, and `##[` or `##vso[` anywhere.
 */
export function printable(text: string): string {
  const escape = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return text
    .replace(/(?!\n {4})[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu, escape)
    .replace(/^([^\S\n]*):(?=:)/gm, `$1${escape(':')}`)
    .replace(/#(?=#(vso)?\[)/g, escape);
}

export function printLines(stream: Output, lines: readonly string[]): void {
  if (lines.length > 0) stream.write(`${lines.join('\n')}\n`);
}

export function findingLine(finding: Finding, { red, yellow }: Palette): string {
  return `${(isError(finding) ? red : yellow)(finding.severity)} ${printable(formatFinding(finding))}`;
}

/** On standard error, beside a command's own output. */
export function printFindings({ stderr, env }: Io, findings: readonly Finding[]): void {
  const palette = paint(stderr, env);
  printLines(
    stderr,
    findings.map((finding) => findingLine(finding, palette)),
  );
}
