// Follows the values of files that Git ignores into the objects that are made from them.
import { readFileSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { credentialsIn, valuesIn } from '../../findings/credentials';
import { KnownValues } from '../../findings/secret-mask';
import { isRecord, leavesOf } from '../../manifest/json';
import { Document, UnsafeSecret } from '../../manifest/resource';
import { isWithin } from '../../manifest/root-paths';
import { decodeLoosely } from '../files/decode';
import { parseValues } from '../files/parse';
import { unlessRefused } from '../files/refusal';
import { CHART_FILE } from '../repository/file-names';
import { Field, fieldsOf, withUnsafeSecrets } from './fields';
import { ignoredAmong } from './ignored-files';

function decoded(text: string): string[] {
  const bytes = Buffer.from(text, 'base64');
  return bytes.toString('base64') === text ? [bytes.toString()] : [];
}

/** Whether a field has something secret of a file of values, of variables, or of any other content. */
function tracer(file: string): (field: Field) => boolean {
  const content = decodeLoosely(readFileSync(file));
  const maps = (unlessRefused(() => parseValues(content, file, () => {})) ?? []).filter(isRecord);
  // Kustomize keeps the quotes around a variable's value, and a shell does not.
  const assigned = [...content.matchAll(/^[\w. -]+=(.+)$/gm)].flatMap(([, value]) => [
    value,
    value.replace(/^["']|["']$/g, ''),
  ]);
  // A patch has a Secret's values in base64, and a generator has them after their keys.
  const leaves = leavesOf(maps).flatMap((leaf) => [
    leaf,
    ...(/^[\w.-]+=(.+)/s.exec(leaf)?.slice(1) ?? []),
    ...decoded(leaf),
  ]);
  const values = [content, ...leaves, ...assigned]
    .map((value) => value.trim())
    .filter((value) => !/^(true|false|)$/.test(value));
  const [exact, all] = [new Set(values), new KnownValues(values)];
  const credentials = new KnownValues(valuesIn(credentialsIn(maps.length > 0 ? maps : content)));
  return ({ text, isSecret }) =>
    isSecret ? exact.has(text.trim()) || all.spansIn(text).length > 0 : credentials.spansIn(text).length > 0;
}

/**
 * The objects, each with the secrets noted that come from a file which Git ignores.
 * @param inputs the files and the folders of charts from which they were rendered
 * @param output where the bundles go. What lies there already is made no more public
 */
export function withIgnoredSecrets(
  documents: readonly Document[],
  inputs: readonly string[] = [],
  output?: string,
): Document[] {
  const written = documents.flatMap(({ origin }) => (origin.line === undefined ? [] : (origin.file ?? [])));
  const ignored = ignoredAmong([...inputs, ...written]);
  // A chart that is ignored whole was downloaded, and its defaults are public.
  const downloads = ignored.filter((file) => basename(file) === CHART_FILE).map((file) => resolve(dirname(file)));
  const exempt = output === undefined ? downloads : [...downloads, resolve(output)];
  const own = new Set(ignored.filter((file) => !exempt.some((folder) => isWithin(folder, resolve(file)))));
  if (own.size === 0) return [...documents];

  const manifests = new Set(written);
  const isOfValues = (file: string): boolean => !manifests.has(file) && !file.endsWith('.tgz');
  const tracers = [...own].filter(isOfValues).map((file) => ({ file, isIn: tracer(file) }));
  return documents.map((document) => {
    const { file: itsFile = '' } = document.origin;
    const sourceOf = (field: Field): string | undefined =>
      field.isSecret && own.has(itsFile) ? itsFile : tracers.find(({ isIn }) => isIn(field))?.file;
    const found = fieldsOf(document.body).flatMap((field): UnsafeSecret[] => {
      const ignoredFile = sourceOf(field);
      return ignoredFile === undefined ? [] : [{ keys: field.keys, ignoredFile }];
    });
    return withUnsafeSecrets(document, found);
  });
}
