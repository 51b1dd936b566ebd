import { Finding } from '../findings/finding';
import { findingAsText, Paint } from '../findings/print';
import { printable } from '../manifest/printable';
import { Io, Output } from './io';

export type Palette = Readonly<Record<'red' | 'yellow' | 'green' | 'dim' | 'bold', Paint>>;

/** Colours that apply only when the stream is a terminal that wants them. */
export function paint(stream: Output, env: Io['env']): Palette {
  const enabled = stream.isTTY && !env.NO_COLOR && env.TERM !== 'dumb';
  const code = (on: number, off: number): Paint => {
    return (text) => (enabled ? `\u001b[${on}m${text}\u001b[${off}m` : text);
  };
  return { red: code(31, 39), yellow: code(33, 39), green: code(32, 39), dim: code(2, 22), bold: code(1, 22) };
}

export function printLines(stream: Output, lines: readonly string[]): void {
  if (lines.length > 0) stream.write(`${lines.join('\n')}\n`);
}

/** For text that may come from a file or a cluster, and must not steer the terminal. */
export function printLine(stream: Output, line: string): void {
  stream.write(`${printable(line)}\n`);
}

/** Messages come from the cluster, and must not steer the terminal. */
export function printableLines(text: string): string {
  return text.split('\n').map(printable).join('\n');
}

/** What went wrong, where that is no finding. */
export function printMessage(
  { stderr, env }: Pick<Io, 'stderr' | 'env'>,
  severity: 'error' | 'warning',
  text: string,
): void {
  const { red, yellow } = paint(stderr, env);
  stderr.write(`${(severity === 'error' ? red : yellow)(severity)} ${printableLines(text)}\n`);
}

/** On standard error, beside a command's own output. */
export function printFindings({ stderr, env }: Pick<Io, 'stderr' | 'env'>, findings: readonly Finding[]): void {
  const palette = paint(stderr, env);
  for (const finding of findings) stderr.write(`${findingAsText(finding, palette)}\n`);
}
