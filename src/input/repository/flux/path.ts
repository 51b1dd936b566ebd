import { posix } from 'node:path';
import { text, Untyped } from '../../../manifest/json';
import { unlessRefused } from '../../files/refusal';
import { Checkout } from '../checkout';

/** A path from the top of a source. Flux keeps it inside, however it starts. */
export function insideSource(path: unknown): string {
  return posix.resolve('/', text(path)).slice(1) || '.';
}

/** The folder that a Kustomization builds. */
export function pathOf(spec: Untyped): string {
  return insideSource(spec?.path);
}

/** Whether the path is a sign that a source is this checkout. Every repository has a top, so that is none. */
export function looksLocal(checkout: Checkout, path: string): boolean {
  return path !== '.' && !!unlessRefused(() => checkout.isFolder(path));
}
