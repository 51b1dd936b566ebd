import { isRecord, list, Untyped } from '../../../manifest/json';
import { Budget } from './budget';
import { printed } from './go-functions';
import { renderGoTemplate } from './go-template';

export type Parameters = Readonly<Record<string, Untyped>>;

/** Nested values under keys such as `cluster.name` and `zones.0`. */
export function flatten(value: unknown, prefix = ''): [string, string][] {
  if (typeof value !== 'object' || value === null) return [[prefix, printed(value)]];
  return Object.entries(value).flatMap(([key, item]) => flatten(item, prefix ? `${prefix}.${key}` : key));
}

/** An ApplicationSet has Go templates and nested parameters, or else `{{name}}` and flat ones. */
export class TemplateEngine {
  public readonly isGo: boolean;
  public readonly budget = new Budget();
  private readonly strict: boolean;

  public constructor(spec: Untyped) {
    this.isGo = spec.goTemplate === true;
    this.strict = list(spec.goTemplateOptions).includes('missingkey=error');
  }

  public parametersOf(values: Parameters): Parameters {
    return this.isGo ? values : Object.fromEntries(flatten(values));
  }

  /** Fills in every text of a value, its keys too. */
  public fill(value: unknown, parameters: Parameters): Untyped {
    if (Array.isArray(value)) return value.map((item) => this.fill(item, parameters));
    if (isRecord(value)) return Object.fromEntries(this.fill(Object.entries(value), parameters));
    if (typeof value !== 'string' || !value.includes('{{')) return value;
    if (this.isGo) return renderGoTemplate(value, parameters, this.strict, this.budget);
    const filled = value.replace(/\{\{(.*?)\}\}/gs, (tag, name) => {
      const replacement = parameters[name.trim()];
      return typeof replacement === 'string' ? replacement : tag;
    });
    return this.budget.spendOnMaking(filled);
  }
}
