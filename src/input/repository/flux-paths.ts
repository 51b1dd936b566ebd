import { posix } from 'node:path';
import { text } from '../../manifest/json';
import { Document, groupOf } from '../../manifest/resource';
import { isUnder } from './checkout';

export function isOfFlux({ body }: Document): boolean {
  return /^(kustomize|helm)\.toolkit\.fluxcd\.io$/.test(groupOf(body.apiVersion));
}

/**
 * Tells the folders that lie in one tree with those that Flux applies, as an unused base or overlay does. They were
 * written for Flux too, unless they are there to start it.
 */
export function writtenForFlux(all: readonly Document[]): (folder: string) => boolean {
  const topOf = (path: string): string => posix.join('.', path).split('/')[0];
  const tops = new Set(all.filter(isOfFlux).map(({ body }) => topOf(text(body.spec?.path))));
  tops.delete('.');
  return (folder) => tops.has(topOf(folder)) && !/bootstrap/i.test(folder);
}

/** Tells the folders that Flux applies: those that hold its objects, and those on the path of one. */
export function appliedByFlux(all: readonly Document[]): (folder: string, documents: readonly Document[]) => boolean {
  const paths = all.filter(isOfFlux).flatMap(({ body: { kind, spec } }) => {
    const path = kind === 'Kustomization' ? text(spec?.path) || '.' : text(spec?.chart?.spec?.chart);
    return path ? posix.join('.', path).replace(/\/$/, '') : [];
  });
  return (folder, documents) => documents.some(isOfFlux) || paths.some((path) => isUnder(path, folder));
}
