import { ByteSink } from './byte-sink';
import { InputError } from './finding';
import { KubeObject, sortedKeys, Untyped } from './json';
import { Document, nameOf, Origin } from './resource';
import { commentText, fitsBlock, isPlain, isWellFormed, numberText, quoted } from './yaml-scalars';

/** A parser looks only 1024 characters ahead for a key's colon. Longer keys need the `? key` form. */
const MAX_IMPLICIT_KEY_BYTES = 1000;
const MAX_CACHED = 2000;
const MAX_CACHED_LENGTH = 200;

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

/** One depth of indentation. Manifests repeat a few hundred keys and values, so each is judged once. */
class Level {
  public readonly lineStart: string;
  public readonly dash: string;
  /** Each key as it starts a line. */
  public readonly keys = new Map<string, string>();
  public next?: Level;

  public constructor(public readonly indent: string) {
    this.lineStart = `\n${indent}`;
    this.dash = `${this.lineStart}-`;
  }
}

const TOP = new Level('');
/** Each one-line value as it follows a colon or a dash. */
const SCALARS = new Map<unknown, string>();

function remember<K>(cache: Map<K, string>, key: K, text: string): string {
  if (cache.size >= MAX_CACHED) cache.clear();
  cache.set(key, text);
  return text;
}

function keyText(key: string, { lineStart }: Level): string {
  const text = isPlain(key) ? key : quoted(wellFormed(key));
  return Buffer.byteLength(text) > MAX_IMPLICIT_KEY_BYTES ? `? ${text}${lineStart}:` : `${text}:`;
}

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

function newScalar(value: unknown, level: Level): string {
  const text = ` ${scalar(value, level)}`;
  return text.length > MAX_CACHED_LENGTH || text[1] === '|' ? text : remember(SCALARS, value, text);
}

/**
 * What follows a key's colon or an item's dash. It is one function that joins strings, because a synthesis is over
 * before the optimiser has earned back its time on anything cleverer.
 */
function written(value: Untyped, level: Level, afterDash: boolean, sorts: boolean): string {
  if (typeof value !== 'object' || value === null) return SCALARS.get(value) ?? newScalar(value, level);
  const inner = (level.next ??= new Level(`${level.indent}  `));
  let text = '';
  let step: string | number = 0;
  try {
    if (Array.isArray(value)) {
      for (; step < value.length; step++) {
        text += (afterDash && step === 0 ? ' -' : level.dash) + written(value[step], inner, true, sorts);
      }
    } else {
      const keys = sorts && level !== TOP ? sortedKeys(value) : Object.keys(value);
      for (let index = 0; index < keys.length; index++) {
        const field = value[(step = keys[index])];
        if (field === undefined) continue;
        const line = level.keys.get(step) ?? remember(level.keys, step, level.lineStart + keyText(step, level));
        text += afterDash && text === '' ? ` ${line.slice(level.lineStart.length)}` : line;
        text += written(field, inner, false, sorts);
      }
    }
  } catch (error) {
    throw under(step, error);
  }
  return text || (level === TOP ? '\n' : ' ') + emptyCollection(value);
}

/**
 * Appends one YAML document that kubectl reads back exactly. General YAML libraries are several times slower,
 * and leave strings unquoted that Go's parser takes for numbers.
 * Each line starts with its line break, so the caller ends the last.
 */
export function writeYaml(sink: ByteSink, { body, origin, sortKeys }: Document): void {
  try {
    sink.text(written(body, TOP, false, sortKeys === true));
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
