type Paint = (text: string) => string;

export interface Palette {
  readonly red: Paint;
  readonly yellow: Paint;
  readonly green: Paint;
  readonly dim: Paint;
  readonly bold: Paint;
}

/** Colours that apply only when the stream is a terminal that wants them. */
export function paint(stream: NodeJS.WriteStream): Palette {
  const enabled = stream.isTTY && !process.env.NO_COLOR && process.env.TERM !== 'dumb';
  const code =
    (on: number, off: number): Paint =>
    (text) =>
      enabled ? `\u001b[${on}m${text}\u001b[${off}m` : text;
  return { red: code(31, 39), yellow: code(33, 39), green: code(32, 39), dim: code(2, 22), bold: code(1, 22) };
}
