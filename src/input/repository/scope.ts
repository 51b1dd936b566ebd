import { Dirent, existsSync, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { accessing } from '../files/bytes';
import { decodeLoosely } from '../files/decode';
import { MAX_BYTES } from '../files/limits';
import { manifestKeysIn } from '../files/paths';
import { isWithin } from '../../manifest/root-paths';
import {
  BUNDLE_HEADER,
  CHART_FILE,
  isPassedOver,
  KUSTOMIZATION_FILES,
  MANIFEST_FILE,
  mentionsApplication,
  mentionsFluxKustomization,
} from './file-names';

function checkoutAround(folder: string): string | undefined {
  if (existsSync(join(folder, '.git'))) return folder;
  return folder === dirname(folder) ? undefined : checkoutAround(dirname(folder));
}

export function isFolder(path: string): boolean {
  return path !== '-' && existsSync(path) && statSync(path).isDirectory();
}

/** The top of the Git checkout around a path. With none, the working directory if that holds it, or else its folder. */
export function rootOf(path: string): string {
  const here = realpathSync.native('.');
  const real = path !== '-' && existsSync(path) ? realpathSync.native(isFolder(path) ? path : dirname(path)) : here;
  return checkoutAround(real) ?? (isWithin(here, real) ? here : real);
}

function* entriesUnder(folder: string, except: string | undefined): Generator<[string, Dirent]> {
  for (const entry of accessing(folder, () => readdirSync(folder, { withFileTypes: true }))) {
    const path = join(folder, entry.name);
    if (entry.isFile()) yield [path, entry];
    else if (entry.isDirectory() && !isPassedOver(entry.name) && path !== except) yield* entriesUnder(path, except);
  }
}

export interface RepositorySigns {
  /** Whether it is a repository's top, which any manifest but our bundles makes a repository. */
  readonly isTop: boolean;
  /** Whether an Application or a Flux Kustomization makes it one. */
  readonly applications: boolean;
  readonly except?: string;
}

function marksRepository(file: string, bytes: Buffer, isTop: boolean): boolean {
  if (!isTop && !['argoproj.io/', 'fluxcd.io/', 0].some((sign) => bytes.includes(sign))) return false;
  const text = decodeLoosely(bytes);
  return (
    mentionsApplication(text) || mentionsFluxKustomization(text) || (isTop && manifestKeysIn(file, text).length === 3)
  );
}

/** Whether a folder is more than plain manifests or our bundles, which are read as they lie. */
export function isRepository(folder: string, { isTop, applications, except }: RepositorySigns): boolean {
  const [kustomized, withBundles] = [new Set<string>(), new Set<string>()];
  for (const [path, { name }] of entriesUnder(folder, except)) {
    if (name === CHART_FILE) return true;
    if (KUSTOMIZATION_FILES.includes(name)) kustomized.add(dirname(path));
    if (MANIFEST_FILE.test(name) && statSync(path).size <= MAX_BYTES) {
      const bytes = accessing(path, () => readFileSync(path));
      if (BUNDLE_HEADER.test(decodeLoosely(bytes.subarray(0, 1024)))) withBundles.add(dirname(path));
      else if (applications && !KUSTOMIZATION_FILES.includes(name) && marksRepository(path, bytes, isTop)) return true;
    }
  }
  // Bundles say more than Kustomize would leave of them, so a kustomization that lies among them changes nothing.
  return [...kustomized].some((each) => !withBundles.has(each));
}
