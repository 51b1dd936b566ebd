import { FindingId } from '../../findings/ids';
import { NEWEST_MINOR } from '../../manifest/api-table';
import { Keys, KubeObject, Untyped, valueAt } from '../../manifest/json';
import { closestWord, suggest } from '../../manifest/spelling';
import { isUnset, show, showType } from '../field-report';
import { pathOf, Verdict, Violation } from '../kind-schema';
import { ApiSchema, Struct } from './api-schema';
import { isGated } from './history';
import { Below, Place, Rule } from './rules/rule';
import { unknownField } from './unknown-field';

function keysOf(below: Below): Keys {
  return typeof below !== 'string' ? below : below ? below.split('.') : [];
}

function fixForType(value: unknown, { type, valueType }: ApiSchema): string {
  if (type === 'string' && typeof value !== 'object') return 'put it in quotes';
  if (type === 'array' && typeof value === 'object') return 'use a list, with "-" before each item';
  const isQuoted = /^int\d|^boolean/.test(type) && typeof value === 'string' && /^(-?\d+|true|false)$/.test(value);
  return `use ${valueType!.name}${isQuoted ? ', without quotes' : ''}`;
}

/**
 * Reads a value as the API server does: into Go's types, and then by its rules. Every synthesis sends every object
 * through here, so paths and ids are worked out only for a fault.
 */
class Decoder implements Place {
  public readonly verdict: Verdict = { unknown: [], invalid: [], repeated: [] };
  public readonly minor: number;
  public hasNewerField = false;

  /** The way to the value in hand is its first `depth` steps. */
  private readonly steps: (string | number | Keys)[] = [];
  private depth = 0;
  /** How many values were not read as meant. A rule about what holds one would only say the same in other words. */
  private unread = 0;
  /** Why the faults that are being found may be none. */
  private doubt?: string;

  public constructor(
    public readonly body: KubeObject,
    private readonly root: ApiSchema,
    private readonly givenMinor: number | undefined,
    /** The way from the object to the value that `root` describes. */
    private readonly start: Keys,
  ) {
    this.minor = givenMinor ?? NEWEST_MINOR;
  }

  public refuse(below: Below, problem: string, fix: string, quoted?: unknown): void {
    this.add(below, { problem, fix, value: quoted });
  }

  public refuseValue(below: Below, value: unknown, fix: string): void {
    if (isUnset(value)) this.add(below, { problem: 'is missing', fix, isMissing: true });
    else this.add(below, { problem: `is ${this.shown(below, value)}`, fix, value });
  }

  public before(since: number, refuse: () => void): void {
    if (this.minor >= since) return;
    this.doubting(this.givenMinor === undefined, `the cluster runs Kubernetes 1.${since} or later`, refuse);
  }

  public exclude(below: Below, problem: string, quoted: unknown): void {
    const unless = `a Kubernetes after 1.${NEWEST_MINOR} allows it`;
    this.doubting(this.minor > NEWEST_MINOR, unless, () => this.refuse(below, problem, 'remove it', quoted));
  }

  public isGated(below: Below): boolean {
    return this.wayTo(below).some(({ struct, key, value }) => {
      // A volume with an image is dropped whole.
      const field = struct?.name === 'core.Volume' && value?.image ? 'image' : key;
      return struct && isGated(struct.name, field, this.minor);
    });
  }

  public apply(below: Below, value: unknown, rule: Rule): void {
    if (value === undefined || value === null) return;
    this.steps[this.depth++] = typeof below === 'string' && below && !below.includes('.') ? below : keysOf(below);
    rule(value, this);
    this.depth--;
  }

  public read(value: Untyped, schema: ApiSchema): void {
    if (typeof value !== 'object') return this.readScalar(value, schema);
    const unread = this.unread;
    let hasNewerField = false;
    if (schema.type === 'object' && !Array.isArray(value)) {
      const { struct, values } = schema;
      const depth = this.depth++;
      for (const key in value) {
        const field = value[key];
        const inner = struct ? (struct.parsed.get(key) ?? struct.field(key)) : values;
        if (inner !== undefined && (field === inner.lastSound || field === null)) continue;
        if (field === undefined || (inner?.takesAnyString && typeof field === 'string')) continue;
        this.steps[depth] = key;
        if (inner === undefined) hasNewerField = this.refuseField() || hasNewerField;
        else if (typeof field === 'object') this.read(field, inner);
        else this.readScalar(field, inner);
      }
      this.depth = depth;
    } else if (schema.items && Array.isArray(value)) this.readList(value, schema.items, schema.listKeys);
    else if (schema.valueType?.has(value) === false) return this.refuseType(value, schema);
    if (schema.rule === undefined || this.unread > unread) return;
    this.hasNewerField = hasNewerField;
    schema.rule(value, this);
  }

  private readScalar(value: Untyped, schema: ApiSchema): void {
    const faults = this.verdict.invalid.length;
    if (schema.valueType?.has(value) === false) return this.refuseType(value, schema);
    if (value === '' && !schema.readsEmpty) return;
    if (schema.enum && !schema.enum.includes(value)) return this.refuseChoice(value, schema.enum);
    schema.rule?.(value, this);
    if (this.verdict.invalid.length === faults) schema.lastSound = value;
  }

  private readList(items: Untyped[], inner: ApiSchema, listKeys: ApiSchema['listKeys']): void {
    const depth = this.depth++;
    for (let index = 0; index < items.length; index++) {
      const item = items[index];
      this.steps[depth] = index;
      if (item !== undefined && item !== null) this.read(item, inner);
      else if (inner.struct || inner.enum) {
        // Go reads null as an empty item, which rules about the whole list are not written for.
        this.read(inner.struct ? {} : '', inner);
        this.unread++;
      }
    }
    this.depth = depth;
    if (items.length > 1 && listKeys) this.findRepeat(items, listKeys);
  }

  private get keys(): Keys {
    return this.steps.slice(0, this.depth).flat();
  }

  private findRepeat(items: Untyped[], listKeys: NonNullable<ApiSchema['listKeys']>): void {
    const identityOf = (item: Untyped): unknown =>
      listKeys.length > 1
        ? listKeys.map(([key, byDefault]) => item?.[key] ?? byDefault).join('/')
        : listKeys.length > 0
          ? item?.[listKeys[0][0]]
          : item;
    const seen = new Set<unknown>();
    const value = items.map(identityOf).find((each) => !isUnset(each) && seen.size === seen.add(each).size);
    if (value === undefined) return;
    const problem = `has the entry ${show(value)} twice`;
    this.verdict.repeated.push({ ...this.locate(''), problem, fix: 'keep only the last', value });
  }

  /** Whether the field may be of a newer Kubernetes. */
  private refuseField(): boolean {
    const violation = unknownField(this.root, this.body, this.start, this.keys, this.givenMinor);
    if (violation) this.verdict.unknown.push(violation);
    if (!violation || violation.isInDoubt) return true;
    this.unread++;
    return false;
  }

  private refuseType(value: unknown, schema: ApiSchema): void {
    this.unread++;
    const isScalar = typeof value !== 'object';
    const what = schema.type === 'string' && isScalar ? ', which is not a string' : '';
    const problem = schema.values ? 'is not a map' : `is ${isScalar ? this.shown('', value) : showType(value)}${what}`;
    const fix = schema.values ? 'write it as "key: value" lines' : fixForType(value, schema);
    this.add('', { problem, fix, value, isWrongType: true });
  }

  /** Kubernetes seldom adds a choice, so only a cluster that is known to be newer than the table puts one in doubt. */
  private refuseChoice(value: string, choices: readonly string[]): void {
    this.unread++;
    const isInDoubt = this.minor > NEWEST_MINOR && !closestWord(value, choices);
    this.add('', { problem: `is ${show(value)}`, fix: suggest(value, choices.filter(Boolean)), value, isInDoubt });
  }

  private shown(below: Below, value: unknown): string {
    const [top] = this.locate(below).keys;
    const isSecret = this.body.kind === 'Secret' && top !== 'metadata' && top !== 'type' && value !== '';
    return isSecret ? `${showType(value)} that is not shown here` : show(value);
  }

  private locate(below: Below): { field: string; keys: Keys } {
    const keys = [...this.start, ...this.keys, ...keysOf(below)];
    return { field: pathOf(this.body, keys), keys };
  }

  private doubting(isInDoubt: boolean, unless: string, refuse: () => void): void {
    const outer = this.doubt;
    if (isInDoubt) this.doubt = unless;
    refuse();
    this.doubt = outer;
  }

  private add(below: Below, violation: Omit<Violation, 'field'>): void {
    const way = this.wayTo(below);
    // That of the innermost field on the way that has one.
    const ofField = way.map(({ struct, key }) => struct?.idOf(key)).findLast(Boolean);
    const id: FindingId | undefined = way.at(-1)?.inner?.type === 'quantity' ? 'invalid-size' : ofField;
    const spansFields = !violation.isWrongType && (this.wayTo('').at(-1)?.inner ?? this.root).struct !== undefined;
    // The server reads the types before it drops anything.
    const isDropped = !violation.isWrongType && this.isGated(below);
    const unless = isDropped ? "the field's feature gate is off, and the server drops it" : this.doubt;
    const doubt = unless && { fix: `${violation.fix} (unless ${unless})`, isInDoubt: true };
    this.verdict.invalid.push({ ...this.locate(below), id, spansFields, ...violation, ...doubt });
  }

  /** Each step from the root to a field: the map that it starts from, and the schema that it leads to. */
  private wayTo(below: Below): { struct?: Struct; value: Untyped; key: string; inner?: ApiSchema }[] {
    let schema: ApiSchema | undefined = this.root;
    let value: Untyped = valueAt(this.body, this.start);
    return [...this.keys, ...keysOf(below)].map((key) => {
      const step = { struct: schema?.struct, value, key: String(key), inner: schema?.below(key) };
      [schema, value] = [step.inner, value?.[key]];
      return step;
    });
  }
}

/**
 * @param minor the cluster's version, if it is known
 * @param start the way to the part of the object that the schema describes
 */
export function decode(body: KubeObject, schema: ApiSchema, minor: number | undefined, start: Keys = []): Verdict {
  const decoder = new Decoder(body, schema, minor, start);
  decoder.read(valueAt(body, start) ?? {}, schema);
  return decoder.verdict;
}
