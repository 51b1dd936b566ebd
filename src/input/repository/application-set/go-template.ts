import { ownField, sortedEntries } from '../../../manifest/json';
import { NotRead } from '../../unit';
import { Budget, isOverflow } from './budget';
import { FUNCTIONS, isTrue, printed } from './go-functions';

/** A parameter that a template uses and no generator gives, under `missingkey=error`. */
export class MissingKey extends Error {}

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

function unsupported(what: string): NotRead {
  return new NotRead(`its template has ${what}, which is not evaluated`);
}

/** Texts and, as lists of tokens, the actions between them. */
function piecesOf(template: string): (string | string[])[] {
  const pieces = template.replace(/\{\{(- )?\/\*.*?\*\/( -)?\}\}/gs, '{{$1$2}}').split(ACTION);
  return pieces.map((piece, at) => {
    if (at % 2 === 1) return piece.replace(/^\{\{(-\s)?|(\s-)?\}\}$/g, '').match(TOKEN) ?? [];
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
  const keyword = (['if', 'with', 'range'] as const).find((word) => word === words[0]) ?? 'print';
  const rest = keyword === 'print' ? words : words.slice(1);
  const sign = rest.findIndex((token) => token === ':=' || token === '=');
  const variables = rest.slice(0, Math.max(sign, 0)).filter((token) => token !== ',');
  const head = { keyword, variables, assigns: rest[sign] === '=', tokens: rest.slice(sign + 1) } as const;
  if (keyword === 'print') return { ...head, body: [], otherwise: [] };
  const { parts: body, closer } = parseParts(pieces);
  if (!closer) throw unsupported(`an "${keyword}" with no "end"`);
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
      const args: unknown[] = [];
      while (tokens.length > 0 && !/^[|)]/.test(tokens[0])) {
        const isDecided = args.some((value) => isTrue(value) === decisive);
        args.push((isDecided ? new Evaluation(false, this.budget) : this).operand(tokens, scope));
      }
      piped = [name ? this.call(name, [...args, ...piped]) : args[0]];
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

  private operand(tokens: string[], scope: Scope): unknown {
    const token = tokens.shift()!;
    if (token === '(') return this.fields(this.pipeline(tokens, scope), tokens.shift() ?? '');
    if (token.startsWith('`')) return token.slice(1, -1);
    if (/^\.[\w.]*$/.test(token)) return this.fields(this.cell('.', scope).value, token);
    if (/^\$[\w.]*$/.test(token)) return this.fields(this.cell(token.split('.')[0], scope).value, token);
    if (token === 'list' || token === 'dict') return this.call(token, []);
    try {
      return JSON.parse(token === 'nil' ? 'null' : token);
    } catch {
      throw unsupported(JSON.stringify(token));
    }
  }

  private fields(start: unknown, chain: string): unknown {
    let value = start;
    for (const key of chain.split('.').slice(1).filter(Boolean)) {
      value = ownField(value, key);
      if (value === undefined && this.strict) throw new MissingKey(key);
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
  if (closer) throw unsupported(`a stray "${closer[0]}"`);
  const scope: Scope = new Map().set('.', { value: data }).set('$', { value: data });
  return new Evaluation(missingKeyIsError, budget).run(parts, scope);
}
