import { leavesOf } from '../../manifest/json';

/** What Kustomize adds to the name of a generated object. */
const HASH = /-[245-9bcdfghkmt]{10}$/;

export function withoutHash(name: string): string {
  return name.replace(HASH, '');
}

/** The words of the patches and values that are given to something unread. It may use any object that they name. */
export class Mentions {
  /** Those that a build puts around the names that were written. */
  public readonly prefixes: string[] = [];
  public readonly suffixes: string[] = [];
  private readonly words = new Set<string>();

  public add(value: unknown): void {
    for (const leaf of leavesOf(value))
      for (const word of leaf.match(/[\w.@-]+/g) ?? []) this.words.add(word).add(word.split('.')[0]);
  }

  /** Its references to Traefik's objects, which may lie in any unit. */
  public get traefikIds(): string[] {
    return [...this.words].filter((word) => word.endsWith('@kubernetescrd'));
  }

  public has(name: string): boolean {
    return [...writtenForms(withoutHash(name), this.prefixes, this.suffixes)].some((form) => this.words.has(form));
  }
}

/** What a name may have been before it gained some of these. */
export function writtenForms(name: string, prefixes: readonly string[], suffixes: readonly string[]): Set<string> {
  const forms = new Set([name]);
  for (const form of forms) {
    for (const prefix of prefixes) if (form.startsWith(prefix)) forms.add(form.slice(prefix.length));
    for (const suffix of suffixes) if (form.endsWith(suffix)) forms.add(form.slice(0, form.length - suffix.length));
  }
  return forms;
}
