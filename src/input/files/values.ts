import { isUtf8 } from 'node:buffer';
import { isDeepStrictEqual } from 'node:util';
import type { AliasEvent, MappingEvent, ScalarEvent, SequenceEvent } from 'js-yaml';
import { isRecord, setField } from '../../manifest/json';
import { isWellFormed } from '../../manifest/yaml-scalars';
import { jsYaml, Parsed, UNRENDERED } from './events';
import { keyText, plainValue } from './go-scalars';
import { MAX_ALIASED_CHARACTERS, MAX_ALIASED_VALUES, MAX_DEPTH, MIB } from './limits';
import { Fault, invalidYaml, linesBetween, Reason, TOO_DEEP } from './refusal';

type NodeEvent = AliasEvent | MappingEvent | ScalarEvent | SequenceEvent;

/** What the aliases of one file have expanded to so far. */
export interface AliasUse {
  values: number;
  characters: number;
}

/** Where the readers of YAML differ from kubectl. */
export interface Dialect {
  /** A repeated key is read as Helm and Argo CD read it. */
  readonly lastKeyWins: boolean;
  /** As Kustomize reads resources: `<<` replaces no key of its map, and `yes` and `on` are text. */
  readonly isKustomize?: boolean;
}

const UNFINISHED = Symbol('unfinished');
/** A document's own map, and the items of a `List`. */
const DEEPEST_OBJECT = 3;

const TOO_MANY_ALIASES: Reason = {
  id: 'input-limit',
  cause: `aliases expand to more than ${String(MAX_ALIASED_VALUES).replace(/\B(?=(\d{3})+$)/g, ',')} values or ${MAX_ALIASED_CHARACTERS / MIB} MiB of text`,
  fix: 'use fewer aliases inside anchored values',
};

const AMBIGUOUS = invalidYaml(
  'kubectl and YAML disagree about text in brackets that starts with "?" or ends with ":"',
  'quote the text',
);

/** kubectl ends an anchor's name at one of these characters, and reads on as if a value began there. */
const ENDS_EARLY = /^[\w-]+[?:]/;
const AMBIGUOUS_ANCHOR = invalidYaml(
  'kubectl and YAML disagree about an anchor or alias with ":" or "?" in its name',
  'use only letters, digits, "-" and "_" in the name, and put a space after it',
);

/** Turns one document's events into JSON by kubectl's rules, and refuses where kubectl would lose data. */
export class ValueBuilder {
  /** Where each map that may be a Kubernetes object starts. */
  public readonly offsets = new Map<unknown, number>();

  /** The keys that were repeated with another value, where the last one wins. */
  public readonly repeats: Fault[] = [];

  private readonly yaml = jsYaml();
  private readonly text: string;
  private readonly events: Parsed['events'];
  /** The first event opens the document. */
  private next = 1;
  private offset = 0;
  private inSchema = false;
  private inBrackets = false;

  public constructor(
    { text, events }: Parsed,
    private readonly aliasUse: AliasUse,
    private readonly dialect: Dialect,
    private readonly anchors = new Map<string, unknown>(),
  ) {
    this.text = text;
    this.events = events;
  }

  /**
   * Null for an empty document.
   * @param depth how deep the text lies in its document
   */
  public build(depth = 1): unknown {
    if (this.events.length === 0) return null;
    const value = this.value(depth, '');
    if (this.next + 1 < this.events.length) {
      this.offset = Math.max(this.offset, this.text.search(/^\.\.\./m));
      throw this.fault(invalidYaml('kubectl ignores what follows "..."', 'start the next document with "---"'));
    }
    return value;
  }

  private fault(reason: Reason): Fault {
    return new Fault(linesBetween(this.text, 0, this.offset), reason);
  }

  private value(depth: number, key: string): unknown {
    const value = this.node(depth);
    if (typeof value === 'bigint') {
      // The API server itself keeps a schema's bounds as doubles, and CRDs often give the largest int64 as one.
      if (String(Number(value)) === String(value) || (this.inSchema && (key === 'maximum' || key === 'minimum')))
        return Number(value);
      throw this.fault({
        id: 'inexact-number',
        cause: 'this whole number is too large to keep exactly (beyond 2^53)',
        fix: 'quote it, or use a smaller one',
      });
    }
    if (typeof value === 'number' && !Number.isFinite(value))
      throw this.fault(invalidYaml('JSON has no .inf or .nan', 'quote the value'));
    return value;
  }

  private node(depth: number): unknown {
    const event = this.events[this.next++] as NodeEvent;
    const { SCALAR, MAPPING, ALIAS } = this.yaml.EVENT_ID;
    if (event.type === ALIAS) return this.alias(event, depth);
    const anchor = event.anchorStart < 0 ? undefined : this.anchorOf(event);
    if (anchor !== undefined) this.anchors.set(anchor, UNFINISHED);
    let value: unknown;
    if (event.type === SCALAR) {
      value = this.scalar(event);
    } else {
      this.offset = event.start;
      if (depth > MAX_DEPTH) throw this.fault(TOO_DEEP);
      const outer = this.inBrackets;
      this.inBrackets = event.style === this.yaml.COLLECTION_STYLE.FLOW;
      value = event.type === MAPPING ? this.mapping(depth) : this.sequence(depth);
      this.inBrackets = outer;
      if (depth <= DEEPEST_OBJECT) this.offsets.set(value, event.start);
    }
    if (anchor !== undefined && this.anchors.get(anchor) === UNFINISHED) this.anchors.set(anchor, value);
    return value;
  }

  private anchorOf({ anchorStart, anchorEnd }: NodeEvent): string {
    const name = this.text.slice(anchorStart, anchorEnd);
    if (!ENDS_EARLY.test(name)) return name;
    this.offset = anchorStart;
    throw this.fault(AMBIGUOUS_ANCHOR);
  }

  private scalar(event: ScalarEvent): unknown {
    if (event.valueStart >= 0) this.offset = event.valueStart;
    const source = this.yaml.getScalarValue(this.text, event);
    if (event.tagStart >= 0) return this.tagged(this.text.slice(event.tagStart, event.tagEnd), source);
    if (event.style === this.yaml.SCALAR_STYLE.PLAIN) {
      if (
        this.inBrackets &&
        (source[0] === '?' || /^:[,\]}]/.test(this.text.slice(event.valueEnd, event.valueEnd + 2)))
      )
        throw this.fault(AMBIGUOUS);
      const value = plainValue(source);
      return typeof value === 'boolean' && this.dialect.isKustomize && !/^[tf]/i.test(source) ? source : value;
    }
    if (event.style === this.yaml.SCALAR_STYLE.DOUBLE_QUOTED && !event.fast && !isWellFormed(source)) {
      throw this.fault(invalidYaml('an escape here is half of a surrogate pair', 'write the whole character'));
    }
    return source;
  }

  /** kubectl takes a scalar with any tag that it does not know for text. */
  private tagged(tag: string, source: string): unknown {
    const type = /^!(?:!|<tag:yaml\.org,2002:)(binary|int|float|bool|null)>?$/.exec(tag)?.[1];
    if (type === undefined) return source;
    if (type === 'binary') {
      const bytes = Buffer.from(source, 'base64');
      if (bytes.toString('base64') === source.replaceAll('\n', '') && isUtf8(bytes)) return bytes.toString('utf8');
      throw this.fault(
        invalidYaml(
          'this !!binary value is not base64 of UTF-8 text',
          'drop the tag, and use a field that takes base64',
        ),
      );
    }
    const value = plainValue(source);
    const isNumber = typeof value === 'number' || typeof value === 'bigint';
    const fits = {
      int: isNumber && Number.isInteger(Number(value)),
      float: isNumber,
      bool: typeof value === 'boolean',
      null: value === null,
    }[type];
    if (!fits) throw this.fault(invalidYaml(`this value is no !!${type}`, 'correct it, or drop the tag'));
    return value;
  }

  private atEnd(): boolean {
    if (this.events[this.next].type !== this.yaml.EVENT_ID.POP) return false;
    this.next++;
    return true;
  }

  private sequence(depth: number): unknown[] {
    const items: unknown[] = [];
    while (!this.atEnd()) items.push(this.value(depth + 1, ''));
    return items;
  }

  private mapping(depth: number): Record<string, unknown> {
    const map: Record<string, unknown> = {};
    /** Keys that only `<<` has set, which a later key may replace. */
    let merged: Set<string> | undefined;
    while (!this.atEnd()) {
      const event = this.events[this.next] as NodeEvent;
      const key = this.key(event, depth);
      const keyOffset = this.offset;
      const opensSchema = key === 'openAPIV3Schema' && !this.inSchema;
      if (opensSchema) this.inSchema = true;
      const value = this.value(depth + 1, key);
      if (opensSchema) this.inSchema = false;
      this.offset = keyOffset;
      if (key === '<<' && (event as ScalarEvent).style === this.yaml.SCALAR_STYLE.PLAIN) {
        this.merge(map, value, (merged ??= new Set()));
        continue;
      }
      if (!merged?.delete(key) && Object.hasOwn(map, key)) this.refuseRepeat(key, map[key], value, depth);
      setField(map, key, value);
    }
    return map;
  }

  private refuseRepeat(key: string, first: unknown, second: unknown, depth: number): void {
    const startsObject = depth === 1 && ['apiVersion', 'kind', 'metadata'].includes(key);
    // Helm charts often repeat a label word for word, which loses nothing.
    if (!startsObject && isDeepStrictEqual(first, second)) return;
    const cause = `the key ${JSON.stringify(key.slice(0, 100))} appears twice, and kubectl would silently drop the first value`;
    const fault = this.fault({
      id: 'duplicate-key',
      cause,
      fix: startsObject ? 'put a "---" line between the two objects' : 'remove one of them',
    });
    if (startsObject || !this.dialect.lastKeyWins) throw fault;
    this.repeats.push(fault);
  }

  private key(event: NodeEvent, depth: number): string {
    const key = this.node(depth + 1);
    if (typeof key === 'string') return key;
    if (typeof key !== 'object') {
      return keyText(
        key as number,
        event.type === this.yaml.EVENT_ID.SCALAR ? this.yaml.getScalarValue(this.text, event) : String(key),
      );
    }
    if ('start' in event && this.text.startsWith('{{', event.start - 1)) throw this.fault(UNRENDERED);
    throw this.fault(invalidYaml(`a key here is ${key === null ? 'null' : 'a list or a map'}`, 'quote the key'));
  }

  /** Unlike YAML's own rule, kubectl lets `<<` replace the keys above it. */
  private merge(map: Record<string, unknown>, sources: unknown, merged: Set<string>): void {
    for (const source of Array.isArray(sources) ? sources.toReversed() : [sources]) {
      if (!isRecord(source))
        throw this.fault(invalidYaml('"<<" merges something that is no map', 'give it a map, or a list of maps'));
      for (const [key, value] of Object.entries(source)) {
        if (!Object.hasOwn(map, key)) merged.add(key);
        if (merged.has(key) || !this.dialect.isKustomize) setField(map, key, value);
      }
    }
  }

  private alias(event: AliasEvent, depth: number): unknown {
    this.offset = event.anchorStart;
    const value = this.anchors.get(this.anchorOf(event));
    if (value === UNFINISHED)
      throw this.fault(invalidYaml('this alias is inside the value that it names', 'remove the loop'));
    if (value !== undefined) return this.copy(value, depth);
    throw this.fault(
      invalidYaml(
        'this alias names no anchor above it in the same document',
        'define the anchor, or quote text that starts with "*"',
      ),
    );
  }

  /** A copy, so that changing one place never changes another. */
  private copy(value: unknown, depth: number): unknown {
    if (typeof value === 'string') this.aliasUse.characters += value.length;
    if (++this.aliasUse.values > MAX_ALIASED_VALUES || this.aliasUse.characters > MAX_ALIASED_CHARACTERS)
      throw this.fault(TOO_MANY_ALIASES);
    if (typeof value !== 'object' || value === null) return value;
    if (depth > MAX_DEPTH) throw this.fault(TOO_DEEP);
    if (Array.isArray(value)) return value.map((item) => this.copy(item, depth + 1));
    const map: Record<string, unknown> = {};
    for (const [key, field] of Object.entries(value)) {
      this.aliasUse.characters += key.length;
      setField(map, key, this.copy(field, depth + 1));
    }
    return map;
  }
}
