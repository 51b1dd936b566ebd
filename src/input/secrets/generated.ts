// What a chart makes up is what differs between two renderings of it.
import { isDeepStrictEqual } from 'node:util';
import { groupBy, valueAt } from '../../manifest/json';
import { Document, nameOf } from '../../manifest/resource';
import { Field, fieldsOf, withUnsafeSecrets } from './fields';

/** Less than this is a suffix that makes a name unique, or pods restart. */
const SHORTEST = 8;

/** Letters and digits together. A time has numbers alone, or `02T15`. */
function wordsIn(text: string): string[] {
  return (text.match(/[A-Za-z\d]+/g) ?? []).filter((word) => !/^[\dTZ]+$/.test(word));
}

/** @param isInName whether a word is part of an object's name, which is no secret however it was made */
function isMadeUpSecret({ keys, text, isSecret }: Field, other: string, isInName: (word: string) => boolean): boolean {
  if (isSecret) return true;
  // A checksum or a certificate follows from a secret, which is reported where it is.
  if (keys.includes('metadata') || keys.at(-1) === 'caBundle' || text.includes('-BEGIN CERTIFICATE-')) return false;
  const stable = new Set(wordsIn(other));
  return (
    wordsIn(text)
      .filter((word) => !stable.has(word) && !isInName(word))
      .join('').length >= SHORTEST
  );
}

/** Helm orders objects by kind and template, so their order holds even where their names are random. */
export function counterparts(first: readonly Document[], second: readonly Document[]): (Document | undefined)[] {
  const byKind = groupBy(second, ({ body }) => body.kind);
  const names = new Set(first.map(({ body }) => `${body.kind} ${nameOf(body)}`));
  return first.map(({ body }) => {
    const left = byKind.get(body.kind) ?? [];
    const named = left.findIndex((other) => nameOf(other.body) === nameOf(body));
    const at = named >= 0 ? named : left.findIndex((other) => !names.has(`${body.kind} ${nameOf(other.body)}`));
    return at >= 0 ? left.splice(at, 1)[0] : undefined;
  });
}

/** The objects of the first rendering, each with the secrets noted that the second has otherwise. */
export function withGeneratedSecrets(first: readonly Document[], second: readonly Document[]): Document[] {
  const others = counterparts(first, second);
  const inNames = new Set(first.flatMap(({ body }) => wordsIn(nameOf(body))));
  return first.map((document, at) => {
    const [{ body }, other] = [document, others[at]?.body];
    if (isDeepStrictEqual(body, other)) return document;
    const generated = fieldsOf(body).filter((field) => {
      const otherValue = valueAt(other, field.keys);
      const isSame = otherValue === valueAt(body, field.keys);
      return !isSame && isMadeUpSecret(field, String(otherValue), (word) => inNames.has(word));
    });
    return withUnsafeSecrets(
      document,
      generated.map(({ keys }) => ({ keys })),
    );
  });
}
