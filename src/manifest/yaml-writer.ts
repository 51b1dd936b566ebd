import { ByteSink } from './byte-sink';
import { InputError } from './finding';
import { KubeObject, sortedKeys } from './json';
import { Document, nameOf, Origin } from './resource';
import {
  commentText,
  fitsBlock,
  isPlain,
  isWellFormed,
  NAME_CHARACTERS,
  numberText,
  quoted,
  startsAsName,
} from './yaml-scalars';

/** A parser looks only 1024 characters ahead for a key's colon. Longer keys need the `? key` form. */
const MAX_IMPLICIT_KEY_BYTES = 1000;
const MAX_CACHED = 2000;
/** No reserved word is longer. */
const MAX_SHORT_LENGTH = 5;

/** Thrown from deep in a value, and given its path on the way out, so that writing keeps no path. */
class Unwritable {
  public readonly path: (string | number)[] = [];
  public constructor(
    public readonly what: string,
    public readonly fix: string,
  ) {}
}

function under(step: string | number, error: unknown): unknown {
  if (error instanceof Unwritable) error.path.unshift(step);
  return error;
}

/** How an entry of a collection starts: on a new line, or on the line of the dash before it. */
interface Opening {
  readonly onNewLine: Buffer;
  readonly afterDash: Buffer;
}

/** One depth of indentation. Manifests repeat a few hundred keys and short values, so each is judged and encoded once. */
class Level {
  public readonly lineStart: string;
  public readonly dash: Opening;
  private readonly keys = new Map<string, Opening>();
  private next?: Level;

  /** @param sorts whether keys below the top level are written in sorted order */
  public constructor(
    private readonly indent: string,
    private readonly sorts: boolean,
  ) {
    this.lineStart = `\n${indent}`;
    this.dash = this.opening('-');
  }

  public get deeper(): Level {
    return (this.next ??= new Level(`${this.indent}  `, this.sorts));
  }

  public keysOf(map: object): string[] {
    return this.sorts && this.indent !== '' ? sortedKeys(map) : Object.keys(map);
  }

  public key(key: string): Opening {
    return this.keys.get(key) ?? remember(this.keys, key, this.opening(this.keyText(key)));
  }

  private keyText(key: string): string {
    const text = isPlain(key) ? key : quoted(wellFormed(key));
    return Buffer.byteLength(text) > MAX_IMPLICIT_KEY_BYTES ? `? ${text}${this.lineStart}:` : `${text}:`;
  }

  private opening(text: string): Opening {
    return { onNewLine: Buffer.from(this.lineStart + text), afterDash: Buffer.from(` ${text}`) };
  }
}

function remember<K, V>(cache: Map<K, V>, key: K, value: V): V {
  if (cache.size >= MAX_CACHED) cache.clear();
  cache.set(key, value);
  return value;
}

const [AS_GIVEN, SORTED] = [new Level('', false), new Level('', true)];
const SHORT_SCALARS = new Map<unknown, Buffer>();

function wellFormed(text: string): string {
  if (!isWellFormed(text))
    throw new Unwritable(
      'half of a surrogate pair, which UTF-8 cannot hold',
      'cut text between characters, and encode binary data as base64',
    );
  return text;
}

/** @param inner the level of a block's lines */
function scalar(value: unknown, inner: Level): string {
  if (typeof value === 'string') {
    if (isPlain(value)) return value;
    if (!fitsBlock(wellFormed(value))) return quoted(value);
    const clipped = value.endsWith('\n');
    return `\n${clipped ? value.slice(0, -1) : value}`
      .replace(/\n(?!\n)/g, inner.lineStart)
      .replace(/^/, clipped ? '|' : '|-');
  }
  if (typeof value === 'number' && Number.isFinite(value)) return numberText(value);
  if (typeof value === 'boolean') return value ? 'true' : 'false';
  if (value === null || value === undefined) return 'null';
  throw notJson(typeof value === 'number' ? String(value) : `a ${typeof value}`);
}

function notJson(what: string): Unwritable {
  return new Unwritable(
    `${what}, which has no JSON form`,
    'use a string, a finite number, a boolean, null, a list or a map',
  );
}

function emptyCollection(value: object): string {
  if (Array.isArray(value)) return '[]';
  const type = Object.prototype.toString.call(value).slice('[object '.length, -1);
  if (type !== 'Object') throw notJson(`a ${type}`);
  return '{}';
}

function writeScalar(sink: ByteSink, value: unknown, level: Level): void {
  if (typeof value === 'string' && (value.length > MAX_SHORT_LENGTH || value.includes('\n'))) {
    if (!(startsAsName(value) && sink.word(value, NAME_CHARACTERS))) sink.text(` ${scalar(value, level)}`);
  } else {
    sink.piece(SHORT_SCALARS.get(value) ?? remember(SHORT_SCALARS, value, Buffer.from(` ${scalar(value, level)}`)));
  }
}

/** Writes what follows a key's colon or an item's dash. */
function write(sink: ByteSink, value: unknown, level: Level, afterDash: boolean): void {
  if (typeof value !== 'object' || value === null) writeScalar(sink, value, level);
  else if (!(Array.isArray(value) ? items(sink, value, level, afterDash) : fields(sink, value, level, afterDash)))
    sink.text(` ${emptyCollection(value)}`);
}

/** Returns whether there was anything to write, as does `items`. */
function fields(sink: ByteSink, map: object, level: Level, afterDash: boolean): boolean {
  const inner = level.deeper;
  let written = false;
  for (const key of level.keysOf(map)) {
    const value = (map as Record<string, unknown>)[key];
    if (value === undefined) continue;
    try {
      const opening = level.key(key);
      sink.piece(afterDash && !written ? opening.afterDash : opening.onNewLine);
      write(sink, value, inner, false);
    } catch (error) {
      throw under(key, error);
    }
    written = true;
  }
  return written;
}

function items(sink: ByteSink, values: readonly unknown[], level: Level, afterDash: boolean): boolean {
  for (let index = 0; index < values.length; index++) {
    try {
      sink.piece(afterDash && index === 0 ? level.dash.afterDash : level.dash.onNewLine);
      write(sink, values[index], level.deeper, true);
    } catch (error) {
      throw under(index, error);
    }
  }
  return values.length > 0;
}

/**
 * Appends one YAML document that kubectl reads back exactly. General YAML libraries are several times slower,
 * and leave strings unquoted that Go's parser takes for numbers.
 * Each line starts with its line break, so the caller ends the last.
 */
export function writeYaml(sink: ByteSink, { body, origin, sortKeys }: Document): void {
  try {
    if (!fields(sink, body, sortKeys ? SORTED : AS_GIVEN, false)) sink.text('\n{}');
  } catch (error) {
    if (!(error instanceof Unwritable)) throw error;
    const cause = `${body.kind}/${nameOf(body)} has at ${error.path.join('.')} ${error.what}`;
    throw new InputError([{ id: 'unwritable-value', severity: 'error', origin, cause, fix: error.fix }]);
  }
}

/** @param origin where to point if the body holds a value with no JSON form */
export function toYaml(body: KubeObject, origin: Origin = {}): string {
  const sink = new ByteSink();
  writeYaml(sink, { body, origin });
  return `${sink.bytes().toString().slice(1)}\n`;
}

/** One comment line, with its newline, whatever the text holds. */
export function yamlComment(text: string): string {
  return `# ${commentText(text)}\n`;
}
