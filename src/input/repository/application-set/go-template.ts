import { ownField, sortedEntries } from '../../../manifest/json';
import { NotRead } from '../../unit';
import { Budget, isOverflow } from './budget';
import { FUNCTIONS, isTrue, printed } from './go-functions';
import { Refused } from './refusals';

interface Action {
  readonly keyword: 'print' | 'if' | 'with' | 'range';
  readonly variables: readonly string[];
  /** With `=`, the variable is one of an outer scope. */
  readonly assigns: boolean;
  readonly tokens: readonly string[];
  readonly body: readonly Part[];
  readonly otherwise: readonly Part[];
}
type Part = string | Action;

const ACTION = /(\{\{(?:"(?:\\.|[^"\\])*"|`[^`]*`|[^"`])*?\}\})/;
const TOKEN = /"(?:\\.|[^"\\])*"|`[^`]*`|:=|\)(?:\.\w+)*|[(|,=]|[^\s()|,=:]+/g;

/** Helm has these, or Argo CD takes them out of Sprig. */
const ABSENT_FUNCTIONS = ['include', 'required', 'lookup', 'env', 'expandenv', 'getHostByName'];
const COMPARISONS = ['eq', 'ne', 'lt', 'le', 'gt', 'ge'];
/** Their last argument is text. */
const OF_TEXT = 'lower upper trim trimPrefix trimSuffix trunc replace contains hasPrefix hasSuffix normalize'.split(
  ' ',
);
/** Unlike other maps, these give empty text for a key that they lack. */
const MAP_OF_TEXT = /^\$?\.metadata\.(labels|annotations)$/;

function faulty(what: string, fix: string): Refused {
  return new Refused(`has a template with ${what}`, fix);
}

/** Go's type of an operand, where its token tells. A number in a parameter comes from JSON, and so is a float. */
function typeOf(token: string, value: unknown): string | undefined {
  if (typeof value === 'string') return 'text';
  if (typeof value === 'boolean') return 'a boolean';
  if (typeof value !== 'number') return undefined;
  if (/^-?\d+$/.test(token)) return 'an integer';
  return /^(\$?\.\w|-?\d+\.)/.test(token) ? 'a float' : undefined;
}

function refuseMistyped(name: string, tokens: readonly string[], args: readonly unknown[]): void {
  const [first, second] = args.map((value, at) => typeOf(tokens[at] ?? '', value));
  if (COMPARISONS.includes(name) && first && second && first !== second) {
    const fix = 'give both one type, with int, toString or a literal such as 1.0';
    throw faulty(`"${name} ${tokens.join(' ')}", which compares ${first} with ${second}`, fix);
  }
  if (OF_TEXT.includes(name) && typeof (args.at(-1) ?? '') !== 'string')
    throw faulty(`a call of ${name} on something that is not text`, 'pass it through toString first');
}

function unsupported(what: string): NotRead {
  return new NotRead(`its template has ${what}, which is not evaluated`);
}

/** Texts and, as lists of tokens, the actions between them. */
function piecesOf(template: string): (string | string[])[] {
  const pieces = template.replace(/\{\{(- )?\/\*.*?\*\/( -)?\}\}/gs, '{{$1$2}}').split(ACTION);
  return pieces.map((piece, at) => {
    if (at % 2 === 1) return piece.replace(/^\{\{(-\s)?|(\s-)?\}\}$/g, '').match(TOKEN) ?? [];
    if (piece.includes('{{') && !piece.includes('}}')) throw faulty('a "{{" that is not closed', 'end it with "}}"');
    const trimmed = /\s-\}\}$/.test(pieces[at - 1] ?? '') ? piece.trimStart() : piece;
    return /^\{\{-\s/.test(pieces[at + 1] ?? '') ? trimmed.trimEnd() : trimmed;
  });
}

/** Takes pieces up to the next `else` or `end`, and returns that too. */
function parseParts(pieces: (string | string[])[]): { parts: Part[]; closer?: string[] } {
  const parts: Part[] = [];
  for (let piece = pieces.shift(); piece !== undefined; piece = pieces.shift()) {
    if (typeof piece === 'string') parts.push(piece);
    else if (piece[0] === 'end' || piece[0] === 'else') return { parts, closer: piece };
    else if (piece.length > 0) parts.push(parseAction(piece, pieces));
  }
  return { parts };
}

function parseAction(words: readonly string[], pieces: (string | string[])[]): Action {
  if (['define', 'block', 'template'].includes(words[0])) throw unsupported(`a "${words[0]}"`);
  const keyword = (['if', 'with', 'range'] as const).find((word) => word === words[0]) ?? 'print';
  const rest = keyword === 'print' ? words : words.slice(1);
  const sign = rest.findIndex((token) => token === ':=' || token === '=');
  const variables = rest.slice(0, Math.max(sign, 0)).filter((token) => token !== ',');
  const head = { keyword, variables, assigns: rest[sign] === '=', tokens: rest.slice(sign + 1) } as const;
  if (keyword === 'print') return { ...head, body: [], otherwise: [] };
  const { parts: body, closer } = parseParts(pieces);
  if (!closer) throw faulty(`an "${keyword}" with no "end"`, 'close it within the same field, or use templatePatch');
  if (closer[0] === 'end') return { ...head, body, otherwise: [] };
  const otherwise = closer.length > 1 ? [parseAction(closer.slice(1), pieces)] : parseParts(pieces).parts;
  return { ...head, body, otherwise };
}

/** Each variable is a cell, so that an inner scope can assign to it. The dot is the variable `.`. */
type Scope = Map<string, { value: unknown }>;

class Evaluation {
  public constructor(
    private readonly strict: boolean,
    private readonly budget: Budget,
    /** Go would not evaluate this at all. */
    private readonly isPassedOver = false,
  ) {}

  public run(parts: readonly Part[], scope: Scope): string {
    this.budget.spendSteps(parts.length + scope.size);
    return this.budget.spendOnMaking(
      parts.map((part) => (typeof part === 'string' ? part : this.act(part, scope))).join(''),
    );
  }

  private act({ keyword, variables, assigns, tokens, body, otherwise }: Action, scope: Scope): string {
    this.budget.spendSteps(tokens.length);
    const value = this.pipeline([...tokens], scope);
    if (keyword === 'print') {
      if (variables.length === 0)
        return this.budget.spendOnMaking(value === undefined || value === null ? '<no value>' : printed(value));
      if (assigns) this.cell(variables[0], scope).value = value;
      else scope.set(variables[0], { value });
      return '';
    }
    const enter = (parts: readonly Part[], dot: unknown, values: readonly unknown[]): string => {
      const inner: Scope = new Map(scope).set('.', { value: dot });
      variables.forEach((name, at) => inner.set(name, { value: values.at(at - variables.length) }));
      return this.run(parts, inner);
    };
    const dot = this.cell('.', scope).value;
    if (!isTrue(value)) return enter(otherwise, dot, [value]);
    if (keyword !== 'range') return enter(body, keyword === 'with' ? value : dot, [value]);
    if (typeof value !== 'object') throw unsupported('a range over a single value');
    const entries = Array.isArray(value) ? [...value.entries()] : sortedEntries(value as Record<string, unknown>);
    return entries.map((entry) => enter(body, entry[1], entry)).join('');
  }

  /** Takes tokens up to a closing bracket. */
  private pipeline(tokens: string[], scope: Scope): unknown {
    let piped: unknown[] = [];
    do {
      const name = Object.hasOwn(FUNCTIONS, tokens[0]) ? tokens.shift() : undefined;
      // Go stops at the argument that decides these, so a later one may well name a key that is missing.
      const decisive = { and: false, or: true }[name as string];
      const [args, starts]: [unknown[], string[]] = [[], []];
      while (tokens.length > 0 && !/^[|)]/.test(tokens[0])) {
        const isDecided = args.some((value) => isTrue(value) === decisive);
        starts.push(tokens[0]);
        args.push(
          (isDecided ? new Evaluation(false, this.budget, true) : this).operand(tokens, scope, piped.length > 0),
        );
      }
      if (name && !this.isPassedOver) refuseMistyped(name, starts, [...args, ...piped]);
      const value = name ? this.call(name, [...args, ...piped]) : args[0];
      piped = [name === 'index' && args[0] && MAP_OF_TEXT.test(starts[0]) ? (value ?? '') : value];
    } while (tokens[0] === '|' && tokens.shift());
    return piped[0];
  }

  private call(name: string, args: readonly unknown[]): unknown {
    args.forEach((value) => this.budget.spendOnReading(value));
    let result: unknown;
    try {
      result = FUNCTIONS[name](...args);
    } catch (error) {
      if (isOverflow(error)) throw error;
      throw unsupported(`a call of ${name} with such arguments`);
    }
    return this.budget.spendOnMaking(result);
  }

  private operand(tokens: string[], scope: Scope, isPiped: boolean): unknown {
    const token = tokens.shift()!;
    if (token === '(') return this.fields(this.pipeline(tokens, scope), tokens.shift() ?? '');
    if (token.startsWith('`')) return token.slice(1, -1);
    if (/^\.[\w.]*$/.test(token)) return this.fields(this.cell('.', scope).value, token);
    if (/^\$[\w.]*$/.test(token)) return this.fields(this.cell(token.split('.')[0], scope).value, token);
    if (token === 'list' || token === 'dict') return this.call(token, []);
    if (/^\$?\.[\w.]+[-/]/.test(token))
      throw faulty(
        `${token}, where a name has a character that Go refuses`,
        'read it with index, as in: index . "a-b"',
      );
    if (ABSENT_FUNCTIONS.includes(token) && !this.isParameter(token, scope))
      throw faulty(`the function ${token}, which Argo CD lacks`, 'do without it');
    if (!isPiped && this.isParameter(token, scope) && (/^([|)]|$)/.test(tokens[0] ?? '') || token.includes('.')))
      throw faulty(`${token}, which Go takes for a function`, `write .${token}`);
    try {
      return JSON.parse(token === 'nil' ? 'null' : token);
    } catch {
      throw unsupported(JSON.stringify(token));
    }
  }

  private isParameter(token: string, scope: Scope): boolean {
    return (
      /^(?!true$|false$|nil$|now$)[a-z]/i.test(token) &&
      ownField(this.cell('$', scope).value, token.split(/[.[]/)[0]) !== undefined
    );
  }

  private fields(start: unknown, chain: string): unknown {
    let value = start;
    for (const key of chain.split('.').slice(1).filter(Boolean)) {
      if (value != null && typeof value !== 'object' && !this.isPassedOver)
        throw faulty(`${chain}, which asks a single value for the field ${key}`, 'correct the name');
      value = ownField(value, key);
      if (value === undefined && this.strict) {
        const fix = 'correct the name, or read it with dig, which takes a default';
        throw new Refused(`uses the parameter ${key}, which its generator does not give`, fix);
      }
    }
    return value;
  }

  private cell(name: string, scope: Scope): { value: unknown } {
    const cell = scope.get(name);
    if (!cell) throw unsupported(`the unknown variable ${name}`);
    return cell;
  }
}

/** Evaluates Go's text/template. What it lacks is never guessed: it throws `NotRead`. */
export function renderGoTemplate(template: string, data: unknown, missingKeyIsError: boolean, budget: Budget): string {
  const { parts, closer } = parseParts(piecesOf(template));
  if (closer) throw faulty(`a stray "${closer[0]}"`, 'open it within the same field, or use templatePatch');
  const scope: Scope = new Map().set('.', { value: data }).set('$', { value: data });
  return new Evaluation(missingKeyIsError, budget).run(parts, scope);
}
