// The file that `cdk8s-waves crds` writes. It is no manifest, so that nothing ever applies these over the real CRDs.
import { existsSync, statSync } from 'node:fs';
import { toYaml } from '../bundle/yaml-writer';
import { COMPACT_CRD, isCompactCrd, SAVED_CRD } from '../manifest/annotations';
import { compareText, isRecord, KubeObject, list, record, Untyped, withSortedKeys } from '../manifest/json';
import { Document, isCrd, nameOf } from '../manifest/resource';
import { parseValues, readPaths } from './files';
import { readBytes } from './files/bytes';
import { decodeLoosely } from './files/decode';
import { FolderOptions } from './files/paths';
import { invalidYaml, refusal } from './files/refusal';

const KEY = 'savedCrds';
const HEADER = `# The schemas of a cluster's CRDs, written by "cdk8s-waves crds".\n# +argocd:skip-file-rendering\n`;
const PROSE = ['description', 'title', 'example', 'externalDocs'];

function withoutProse(schema: Untyped): Untyped {
  if (Array.isArray(schema)) return schema.map(withoutProse);
  if (!isRecord(schema)) return schema;
  const mapped = (map: Untyped, change: (value: Untyped, key: string) => Untyped): Untyped =>
    Object.fromEntries(Object.entries(map).map(([key, value]) => [key, change(value, key)]));
  const kept = Object.fromEntries(Object.entries(schema).filter(([key]) => !PROSE.includes(key)));
  return mapped(kept, (value, key) => {
    // A field, or a key of a default, may itself be called "description".
    if (key === 'properties') return mapped(value, withoutProse);
    return key === 'default' || key === 'enum' ? value : withoutProse(value);
  });
}

function savedFormOf(crd: KubeObject): object {
  const { group, names, scope, versions } = crd.spec;
  return {
    group,
    names: { kind: names.kind, plural: names.plural },
    scope,
    compact: isCompactCrd(crd) || undefined,
    versions: list(versions)
      .filter(({ served }) => served)
      .map(({ name, schema, subresources }) => ({
        name,
        subresources: subresources?.status && { status: {} },
        schema: withSortedKeys(withoutProse(schema)),
      })),
  };
}

/** The same CRDs always give the same text. */
export function formatSavedCrds(crds: readonly KubeObject[]): string {
  const sorted = crds.toSorted((a, b) => compareText(nameOf(a), nameOf(b)));
  const saved = Object.fromEntries(sorted.map((crd) => [nameOf(crd), savedFormOf(crd)]));
  return HEADER + toYaml({ [KEY]: saved } as Untyped);
}

export function holdsSavedCrds(path: string): boolean {
  return (
    existsSync(path) && statSync(path).isFile() && new RegExp(`^${KEY}:`, 'm').test(decodeLoosely(readBytes(path)))
  );
}

function readSavedCrds(file: string): Document[] {
  const [content] = parseValues(readBytes(file), file);
  return Object.entries(record(record(content)[KEY])).map(([name, saved]) => {
    const { compact, versions, ...spec } = record(saved);
    if (!spec.group || !spec.names?.kind || !Array.isArray(versions))
      throw refusal({ file }, invalidYaml(`the CRD ${name} is damaged`, 'save it again with "cdk8s-waves crds"'));
    const body = {
      apiVersion: 'apiextensions.k8s.io/v1',
      kind: 'CustomResourceDefinition',
      metadata: { name, labels: { [SAVED_CRD]: 'true', [COMPACT_CRD]: String(compact === true) } },
      spec: { ...spec, versions: versions.map((version) => ({ ...version, served: true })) },
    };
    return { body, origin: { file } };
  });
}

/** The CRDs in saved files, and among any other manifests. */
export function readCrds(paths: readonly string[], options?: FolderOptions): Document[] {
  const saved = paths.filter(holdsSavedCrds);
  const { documents } = readPaths(
    paths.filter((path) => !saved.includes(path)),
    options,
  );
  return [...saved.flatMap(readSavedCrds), ...documents.filter(isCrd)];
}
