import { posix } from 'node:path';
import { text } from '../../manifest/json';
import { Document, groupOf } from '../../manifest/resource';
import { isUnder } from './checkout';

export function isOfFlux({ body }: Document): boolean {
  return /^(kustomize|helm)\.toolkit\.fluxcd\.io$/.test(groupOf(body.apiVersion));
}

/** Tells the folders that Flux applies: those that hold its objects, and those on the path of one. */
export function appliedByFlux(all: readonly Document[]): (folder: string, documents: readonly Document[]) => boolean {
  const paths = all.filter(isOfFlux).flatMap(({ body: { kind, spec } }) => {
    const path = kind === 'Kustomization' ? text(spec?.path) || '.' : text(spec?.chart?.spec?.chart);
    return path ? posix.join('.', path).replace(/\/$/, '') : [];
  });
  return (folder, documents) => documents.some(isOfFlux) || paths.some((path) => isUnder(path, folder));
}
