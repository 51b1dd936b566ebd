import { InputError } from '../findings/finding';
import { KubeObject, Untyped } from '../manifest/json';
import { Document, nameOf, Origin } from '../manifest/resource';
import { commentText, fitsBlock, isPlain, isWellFormed, numberText, quoted } from '../manifest/yaml-scalars';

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

/** One depth of indentation. Manifests repeat a few hundred keys, so each is judged once. */
class Level {
  public readonly lineStart: string;
  private readonly slots = new Map<string, Slot>();
  private next?: Level;

  /** @param sorts whether maps below the top are written with their keys sorted */
  public constructor(
    public readonly indent: string,
    public readonly sorts: boolean,
  ) {
    this.lineStart = `\n${indent}`;
  }

  public inner(): Level {
    return (this.next ??= new Level(`${this.indent}  `, this.sorts));
  }

  public slotFor(key: string): Slot {
    let slot = this.slots.get(key);
    if (slot) return slot;
    try {
      slot = new Slot(this.lineStart + keyText(key, this), this.inner(), key);
    } catch (error) {
      throw under(key, error);
    }
    if (this.slots.size >= MAX_CACHED) this.slots.clear();
    this.slots.set(key, slot);
    return slot;
  }
}

const NO_KEYS: readonly string[] = [];
const NO_SLOTS: readonly Slot[] = [];

/**
 * Where a value goes: after a key or a dash. Objects of one kind are written together and are much alike, so a slot
 * remembers what it last held, and most lines and orders of keys need not be worked out again.
 */
class Slot {
  /** The last scalar, and its whole line. */
  public value: unknown = NO_KEYS;
  public line = '';
  /** The last map's keys as they were given, and its slots as they are written. */
  public keys = NO_KEYS;
  public fields = NO_SLOTS;
  private ofItem?: Slot;
  private inline?: Slot;

  /**
   * @param lead the text up to the colon or the dash
   * @param level that of the lines which the value may take
   * @param key undefined after a dash
   */
  public constructor(
    public readonly lead: string,
    public readonly level: Level,
    public readonly key: string | undefined,
  ) {}

  public item(): Slot {
    return (this.ofItem ??= new Slot(`${this.level.lineStart}-`, this.level.inner(), undefined));
  }

  /** The same slot for the first entry after a dash, which shares that dash's line. */
  public besideDash(): Slot {
    return (this.inline ??= new Slot(` ${this.lead.trimStart()}`, this.level, this.key));
  }

  public layOut(keys: readonly string[]): void {
    const { level } = this;
    this.fields = (level.sorts && level.indent ? keys.toSorted() : keys).map(level.slotFor, level);
    this.keys = keys;
  }
}

const AS_GIVEN = new Slot('', new Level('', false), '');
const SORTED = new Slot('', new Level('', true), '');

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

/**
 * Any scalar but a plain string.
 * @param inner the level of a block's lines
 */
function scalar(value: unknown, inner: Level): string {
  if (typeof value === 'string') {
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

/**
 * A key or a dash, with its value. It is one function that joins strings, because a synthesis is over before the
 * optimiser has earned back its time on anything cleverer.
 */
function written(value: Untyped, slot: Slot): string {
  if (typeof value !== 'object' || value === null) {
    if (value === slot.value) return slot.line;
    const line = `${slot.lead} ${typeof value === 'string' && isPlain(value) ? value : scalar(value, slot.level)}`;
    if (line.length <= MAX_CACHED_LENGTH) {
      slot.value = value;
      slot.line = line;
    }
    return line;
  }

  let fields: readonly Slot[] | undefined;
  if (!Array.isArray(value)) {
    const keys = Object.keys(value);
    let same = keys.length === slot.keys.length;
    for (let index = 0; same && index < keys.length; index++) same = keys[index] === slot.keys[index];
    if (!same) slot.layOut(keys);
    fields = slot.fields;
  }
  const count = fields ? fields.length : value.length;
  let text = '';
  let step: string | number = 0;
  try {
    for (let index = 0; index < count; index++) {
      const inner = fields ? fields[index] : slot.item();
      const entry = fields ? value[(step = inner.key!)] : value[(step = index)];
      if (entry === undefined && fields) continue;
      text += written(entry, slot.key === undefined && text === '' ? inner.besideDash() : inner);
    }
  } catch (error) {
    throw under(step, error);
  }
  return slot.lead + (text || (slot.lead ? ' ' : '\n') + emptyCollection(value));
}

/**
 * One YAML document that kubectl reads back exactly. General YAML libraries are several times slower,
 * and leave strings unquoted that Go's parser takes for numbers.
 * Each line starts with its line break, so the caller ends the last.
 */
export function yamlOf({ body, origin, sortKeys }: Document): string {
  try {
    return written(body, sortKeys ? SORTED : AS_GIVEN);
  } catch (error) {
    if (!(error instanceof Unwritable)) throw error;
    const cause = `${body.kind}/${nameOf(body)} has at ${error.path.join('.')} ${error.what}`;
    throw new InputError([{ id: 'unwritable-value', severity: 'error', origin, cause, fix: error.fix }]);
  }
}

/** @param origin where to point if the body holds a value with no JSON form */
export function toYaml(body: KubeObject, origin: Origin = {}): string {
  return `${yamlOf({ body, origin }).slice(1)}\n`;
}

/** One comment line, with its newline, whatever the text holds. */
export function yamlComment(text: string): string {
  return `# ${commentText(text)}\n`;
}
