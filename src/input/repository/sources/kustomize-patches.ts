// The patches of a build, and which of them holds a value that a finding is about.
import { posix } from 'node:path';
import { isRecord, KubeObject, record, text, Untyped } from '../../../manifest/json';
import { nameOf, Origin } from '../../../manifest/resource';
import { decodeLoosely } from '../../files/decode';
import { parseAsKustomize } from '../../files/parse';
import { unlessRefused } from '../../files/refusal';
import { NotRead } from '../../unit';
import { Checkout } from '../checkout';
import { INLINE, isRemote, valuesAt } from './kustomize-fields';
import { KustomizeBuild } from './kustomize-build';

export interface Patch {
  /** In the form of an item of `patches`. */
  readonly item: Untyped;
  /** Its file, unless it is inline. */
  readonly path?: string;
  readonly content: string;
  /** None if it does not parse. */
  readonly documents: readonly Untyped[];
}

function contentOf(checkout: Checkout, folder: string, reference: string): { path?: string; content: string } {
  try {
    const path = isRemote(reference) ? undefined : unlessRefused(() => checkout.locate(folder, reference));
    return { path, content: (path && unlessRefused(() => decodeLoosely(checkout.read(path)))) ?? '' };
  } catch (error) {
    if (error instanceof NotRead) return { content: '' };
    throw error;
  }
}

export function patchOf(checkout: Checkout, folder: string, written: unknown): Patch {
  const item = typeof written === 'string' ? { [INLINE.test(written) ? 'patch' : 'path']: written } : record(written);
  const { path, content } = item.path
    ? contentOf(checkout, folder, text(item.path))
    : { path: undefined, content: text(item.patch) };
  let documents: Untyped[] | undefined;
  return {
    item,
    path,
    content,
    get documents(): Untyped[] {
      return (documents ??= unlessRefused(() => parseAsKustomize(content, '')) ?? []);
    },
  };
}

/** Each key, and each scalar. The path of a JSON patch is keys. */
function wordsOf(value: unknown): string[] {
  if (Array.isArray(value)) return value.flatMap(wordsOf);
  if (!isRecord(value)) return value == null ? [] : [String(value)];
  if (value.op && typeof value.path === 'string') {
    const keys = value.path.split('/').map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~'));
    return [...keys.filter((key) => !/^(\d*|-)$/.test(key)), ...wordsOf(value.value)];
  }
  return Object.entries(value).flatMap(([key, item]) => [key, ...wordsOf(item)]);
}

/** A name may be a pattern, and the object's may have gained a prefix. */
function mayAimAt(body: KubeObject, kind: unknown, name: unknown): boolean {
  return (!kind || kind === body.kind) && (/[*+?[|]/.test(text(name)) || nameOf(body).includes(text(name)));
}

function lineWith(content: string, word: string, from: number): number | undefined {
  const pattern = new RegExp(`^[^#]*(?<![\\w-])${word.replace(/[^\w\s]/g, '\\$&')}(?![\\w-])`);
  const at = content.split('\n').findIndex((line, number) => number >= from && pattern.test(line));
  return at < 0 ? undefined : at + 1;
}

export type PatchFinder = (body: KubeObject, base: unknown, subject: readonly unknown[]) => Origin | undefined;

/**
 * Finds the last patch of an object that brings a key or a value of the subject, which the object's own file lacks.
 * Undefined for a build with no patch. The files are read at once, since those of a revision do not stay.
 */
export function patchFinder(build: KustomizeBuild): PatchFinder | undefined {
  const patches = build.parts.flatMap(({ checkout, inputs }) =>
    [...inputs.kustomizations].flatMap(([file, fields]) =>
      ['patchesJson6902', 'patches', 'patchesStrategicMerge']
        .flatMap((key) => valuesAt(fields, key).toReversed())
        .map((item) => {
          const patch = patchOf(checkout, posix.dirname(file), item);
          const written = patch.path ? patch.content : decodeLoosely(checkout.read(file));
          return { patch, written, file: checkout.shown(patch.path ?? file) };
        }),
    ),
  );
  if (patches.length === 0) return undefined;
  return (body, base, subject) => {
    const known = new Set(wordsOf(base));
    // A field may be named by its path.
    const named = wordsOf(subject).flatMap((word) => [/([^.[\]]+)(\[\d+\])*$/.exec(word)?.[1] ?? word, word]);
    const wanted = named.filter((word) => word !== '' && !known.has(word)).reverse();
    for (const { patch, written, file } of wanted.length > 0 ? patches : []) {
      const { target } = patch.item;
      for (const each of patch.documents) {
        const { kind, name } = target ?? { kind: each?.kind, name: each?.metadata?.name };
        const brought = new Set(mayAimAt(body, kind, name) ? wordsOf(each) : []);
        const word = wanted.find((one) => brought.has(one));
        if (word === undefined) continue;
        const start = patch.documents.length > 1 ? (lineWith(written, text(name), 0) ?? 1) - 1 : 0;
        const line = lineWith(written, word, start);
        // An Application's own patch is in no file of the build.
        if (patch.path || line) return { file, line };
      }
    }
    return undefined;
  };
}
