// What kustomize-controller does to the objects of a build: it replaces variables in their text, and adds commonMetadata.
import { NO_SUBSTITUTION, refusesSubstitution } from '../../../deployers/flux/build-marks';
import { Finding, InputError } from '../../../findings/finding';
import { KubeObject, record } from '../../../manifest/json';
import { Document, nameOf } from '../../../manifest/resource';
import { FluxObject } from '../../../model/flux';
import { parseManifests } from '../../files';
import { asksForOrigins, dropOriginNote } from '../sources/kustomize';
import { FluxBuild } from './build';
import { BadSubstitution, HIDDEN, substitute } from './envsubst';
import { Variables } from './variables';

const VALID_NAME = /^[_A-Za-z]\w*$/;

export const KEEP_TEXT = `write $\${...} for text that is no variable of Flux's, or annotate the object with ${NO_SUBSTITUTION.join(': ')}`;

export function titleOfObject({ body }: Document): string {
  return `${body.kind}/${nameOf(body)}`;
}

/** In a Secret, what looks like a variable may be a piece of a password. A name in capitals is taken to be meant. */
export function shownName({ body }: Document, name: string): string {
  return body.kind === 'Secret' && !/^[A-Z]+(_[A-Z\d]+)*$/.test(name) ? '...' : name;
}

/** Finds where a variable is used, and not where `$$` hides it. */
export function useOf(start: string): RegExp {
  return new RegExp(`(?<!\\$)${start.replace(/\W/g, '\\$&')}(?!\\w)`);
}

export function withCommonMetadata(document: Document, { spec }: FluxObject): Document {
  const { body } = document;
  const added = ['labels', 'annotations'].flatMap((key) => {
    const common = record(spec.commonMetadata?.[key]);
    return Object.keys(common).length > 0 ? [[key, { ...body.metadata?.[key], ...common }]] : [];
  });
  return added.length > 0
    ? { ...document, body: { ...body, metadata: { ...body.metadata, ...Object.fromEntries(added) } } }
    : document;
}

/** Replaces the variables of one Kustomization, and notes what that shows. */
export class Substituter {
  public readonly problems: Finding[] = [];
  /** For each object, the variables that it uses with no default, and that nothing which was read defines. */
  public readonly unset = new Map<Document, string[]>();
  /** The variables that were used, and whose values stay hidden. */
  public readonly hidden = new Set<string>();
  /** Those, and all others that stay in the text since their values are not known. */
  public readonly unknown = new Set<string>();

  public constructor(
    private readonly flux: FluxObject,
    private readonly build: FluxBuild,
    private readonly variables: Variables,
  ) {}

  public run(): Document[] {
    const { documents } = this.build.reader;
    const isChanged = (document: Document): boolean =>
      this.variables.substitutes && !refusesSubstitution(document.body);
    if (documents.some(isChanged)) this.checkNames();
    return documents.map((document) => (isChanged(document) ? this.substituted(document) : document));
  }

  private checkNames(): void {
    for (const [name, { source }] of this.variables.byName) {
      if (VALID_NAME.test(name)) continue;
      const where = source ? titleOfObject(source) : 'postBuild.substitute';
      const cause = `${where} has the key ${JSON.stringify(name)}, which is no name for a variable, so Flux fails each Kustomization that takes its variables from there`;
      const fix = 'use only letters, digits and "_", with no digit first';
      return void this.problems.push({
        id: 'substitution-failed',
        severity: 'error',
        origin: (source ?? this.flux.document).origin,
        cause,
        fix,
      });
    }
  }

  private substituted(document: Document): Document {
    const { byName, isOpen, inherited } = this.variables;
    const printed = this.build.printed.get(document.body)!;
    if (!/\$[${]/.test(printed)) return document;
    const lookup = (name: string): string | typeof HIDDEN | undefined => {
      const { value } = byName.get(name) ?? {};
      if (value === HIDDEN) this.hidden.add(name);
      if (value === HIDDEN || (value === undefined && (isOpen || inherited.has(name)))) this.unknown.add(name);
      return value ?? (inherited.has(name) ? HIDDEN : undefined);
    };
    try {
      const { text, unset } = substitute(printed, lookup, isOpen);
      const names = isOpen ? this.ownVariablesOf(printed) : [...unset];
      if (names.length > 0) this.unset.set(document, names);
      return text === printed ? document : { ...document, body: this.parse(text) };
    } catch (error) {
      this.problems.push(this.failure(document, error));
      return document;
    }
  }

  /** What a script sets for itself is meant for no source, read or not. */
  private ownVariablesOf(printed: string): string[] {
    const used = new Set([...printed.matchAll(/(?<!\$)\$\{([a-z_][a-z\d_]*)\}/g)].map(([, name]) => name));
    const assigned = printed.matchAll(
      /(?:^|\\n|;) *(?:(?:export|local|readonly) +)?([a-z_]\w*)=(?!["']?\$\{\1\})|\bfor (\w+) in\b/gm,
    );
    const names = new Set([...assigned].map(([, name, looped]) => name ?? looped));
    return [...used].filter((name) => names.has(name) && !this.variables.byName.has(name));
  }

  private parse(text: string): KubeObject {
    const [parsed] = parseManifests(text, '', () => {});
    if (!asksForOrigins(this.build.kustomize)) dropOriginNote(parsed);
    return parsed.body;
  }

  private failure(document: Document, error: unknown): Finding {
    const { byName, unread } = this.variables;
    // If every source is optional and absent, nothing is replaced.
    const isSure = byName.size > 0 || unread.length === 0 || unread.some(({ optional }) => !optional);
    const found = { id: 'substitution-failed', severity: isSure ? 'error' : 'warning' } as const;
    const fails = `so Flux applies nothing of Kustomization ${this.flux.name}`;
    if (error instanceof BadSubstitution) {
      const cause = `in ${titleOfObject(document)}, what starts with "\${${shownName(document, error.start.slice(2))}" ${error.message}, ${fails}`;
      const origin = this.build.placeOf(document, new RegExp(`${useOf(error.start).source}(?!\\})`));
      return { ...found, origin, cause, fix: `correct it, or ${KEEP_TEXT}` };
    }
    if (!(error instanceof InputError)) throw error;
    const cause = `${titleOfObject(document)} is no manifest once its variables are replaced, ${fails}: ${error.findings[0].cause}`;
    const fix =
      'give each variable a value that fits there. Kustomize drops the quotes around a variable, so put them into its value';
    return { ...found, origin: document.origin, cause, fix };
  }
}
