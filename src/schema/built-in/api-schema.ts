import { FindingId } from '../../findings/ids';
import { livesIn, Member, OLDEST_MINOR, parseMember } from '../../manifest/api-table';
import { getOrInsert } from '../../manifest/json';
import { VALUE_TYPES, ValueType } from '../value-types';
import { rulesOf } from './rules';
import { ruleOfType } from './rules/of-type';
import { all, Rule, TypeRules } from './rules/rule';
import { TYPES } from './types.generated';

const NO_RULES: TypeRules = {};

function isListed(names: string | undefined, name: string): boolean {
  return names !== undefined && ` ${names} `.includes(` ${name} `);
}

/** How a type is read where it stands. */
interface Context {
  /** The cluster's minor version. With none, a field of any version is known. */
  readonly minor?: number;
  /** False where the server only reads a value, and holds it to no rule or choice. */
  readonly isChecked: boolean;
}

/** One line of the table. Its fields are parsed as they are met, since an object uses few of them. */
export class Struct {
  public readonly rules: TypeRules;
  public readonly rule?: Rule;
  /** The fields that have been asked for. */
  public readonly parsed = new Map<string, ApiSchema>();
  private readonly line: string;

  public constructor(
    public readonly name: string,
    private readonly context: Context,
  ) {
    const start = TYPES.indexOf(`\n${name} `);
    // A type with no fields has no space after its name.
    this.line = start < 0 ? ' ' : `${TYPES.slice(start + 1, TYPES.indexOf('\n', start + 1))} `;
    this.rules = rulesOf(name) ?? NO_RULES;
    this.rule = context.isChecked ? ruleOfType(this.rules) : undefined;
  }

  /** The names of the fields that this version has. */
  public get names(): string[] {
    const members = this.line.trim().split(' ').slice(1).map(parseMember);
    return [...new Set(members.filter((each) => this.has(each)).map(({ name }) => name))];
  }

  /** A field as each version of the table has it, the oldest first. */
  public membersNamed(name: string): Member[] {
    const { line } = this;
    const members: Member[] = [];
    for (let at = line.indexOf(` ${name}:`); at >= 0; at = line.indexOf(` ${name}:`, at + 1))
      members.push(parseMember(line.slice(at + 1, line.indexOf(' ', at + 1))));
    return members.filter((each) => each.name === name);
  }

  public field(name: string): ApiSchema | undefined {
    return this.parsed.get(name) ?? this.parseField(name);
  }

  /** The id that the faults of a field have, if not the usual one. */
  public idOf(name: string): FindingId | undefined {
    return Object.entries(this.rules.ids ?? {}).find(([, names]) => isListed(names, name))?.[0] as FindingId;
  }

  private has(member: Member): boolean {
    const { minor } = this.context;
    return minor === undefined || livesIn(member, Math.max(minor, OLDEST_MINOR));
  }

  private parseField(name: string): ApiSchema | undefined {
    const member = this.membersNamed(name).findLast((each) => this.has(each));
    if (!member) return undefined;
    const { unchecked, fields, pointers } = this.rules;
    const isStatus = name === 'status' && member.type.endsWith('Status');
    const isChecked = this.context.isChecked && !isStatus && !isListed(unchecked, name);
    const rule = isChecked && fields && Object.hasOwn(fields, name) ? fields[name] : undefined;
    const inPackage = this.name.slice(0, this.name.lastIndexOf('.') + 1);
    const context = { minor: this.context.minor, isChecked };
    const schema = new ApiSchema(member.type, inPackage, context, rule, isListed(pointers, name));
    this.parsed.set(name, schema);
    return schema;
  }
}

const structs = new Map<string, Struct>();

/** The schema of a value in a built-in kind, with the server's rules for it. */
export class ApiSchema {
  /** As the table writes it, for a scalar. */
  public readonly type: string;
  /** Undefined where any value will do. */
  public readonly valueType?: ValueType;
  public readonly enum?: readonly string[];
  /** Of a list. */
  public readonly items?: ApiSchema;
  /** The fields that tell the items of a list apart, each with its default. None for a set. */
  public readonly listKeys?: readonly (readonly string[])[];
  /** Of a map whose keys are the user's. */
  public readonly values?: ApiSchema;
  public readonly struct?: Struct;
  public readonly rule?: Rule;
  public readonly takesAnyString: boolean;
  /** The latest scalar that passed. Objects repeat most of their values, which are then not judged again. */
  public lastSound?: unknown;

  /** @param readsEmpty an empty string is a value here, and not a field that is left out */
  public constructor(
    written: string,
    inPackage: string,
    context: Context,
    rule?: Rule,
    public readonly readsEmpty = false,
  ) {
    const inner = (end: number): ApiSchema => new ApiSchema(written.slice(1, end), inPackage, context, undefined, true);
    this.type = written;
    this.rule = rule;
    if (written[0] === '[') {
      const end = written.lastIndexOf(']');
      const keys = written.slice(end + 1);
      this.type = 'array';
      this.items = inner(end);
      if (keys) this.listKeys = keys === '*' ? [] : keys.split(',').map((key) => key.split('='));
    } else if (written[0] === '{') {
      this.type = 'object';
      this.values = inner(-1);
    } else if (written[0] === '(') {
      this.type = 'string';
      // A field's own rule knows better.
      if (context.isChecked && !rule) this.enum = written.slice(1, -1).replaceAll('~', ' ').split('|');
    } else if (written !== 'any' && !VALUE_TYPES.has(written)) {
      const name = written.includes('.') ? written : inPackage + written;
      this.type = 'object';
      this.struct = getOrInsert(
        structs,
        `${name} ${context.minor} ${context.isChecked}`,
        () => new Struct(name, context),
      );
      const ofType = this.struct.rule;
      this.rule = rule && ofType ? all(ofType, rule) : (rule ?? ofType);
    }
    this.valueType = VALUE_TYPES.get(this.type);
    this.takesAnyString = this.type === 'string' && !this.rule && !this.enum;
  }

  /** The schema of a field, an item or an entry. */
  public below(key: string | number): ApiSchema | undefined {
    return this.struct ? this.struct.field(String(key)) : (this.items ?? this.values);
  }
}

const roots = new Map<string, ApiSchema>();

/** @param type its name in the table, such as `apps.Deployment` */
export function apiSchemaOf(type: string, minor: number | undefined): ApiSchema {
  return getOrInsert(roots, `${type} ${minor}`, () => new ApiSchema(type, '', { minor, isChecked: true }));
}

/** The types of the table that have a field of this name. */
export function typesWithField(name: string): string[] {
  const types: string[] = [];
  for (let at = TYPES.indexOf(` ${name}:`); at >= 0; at = TYPES.indexOf(` ${name}:`, at + 1)) {
    const start = TYPES.lastIndexOf('\n', at) + 1;
    types.push(TYPES.slice(start, TYPES.indexOf(' ', start)));
  }
  return types;
}
