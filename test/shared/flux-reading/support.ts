import { realpathSync } from 'node:fs';
import { load } from '../../../src/input/load';
import { readSettings } from '../../../src/input/repository/settings';
import { InputUnit } from '../../../src/input/unit';
import { object } from '../../input/files/support';
import { Files, URL } from '../../input/repository/support';

export const SYSTEM = 'flux-system';

export function layer(name: string, path: string, spec: object = {}, metadata: object = {}): any {
  return object('kustomize.toolkit.fluxcd.io/v1', 'Kustomization', name, {
    metadata: { namespace: SYSTEM, ...metadata },
    spec: { interval: '1h', prune: true, path, sourceRef: { kind: 'GitRepository', name: SYSTEM }, ...spec },
  });
}

export function gitSource(name: string, spec: object = {}): any {
  return object('source.toolkit.fluxcd.io/v1', 'GitRepository', name, {
    metadata: { namespace: SYSTEM },
    spec: { interval: '1m', url: URL, ref: { branch: 'main' }, ...spec },
  });
}

export function from(kind: string, name: string): object {
  return { sourceRef: { kind, name } };
}

/** A cluster's folder as `flux bootstrap` leaves it, with these objects. */
export function cluster(objects: object[], name = 'home', source: object = {}): Files {
  return {
    [`clusters/${name}/flux-system/gotk-sync.yaml`]: [gitSource(SYSTEM, source), layer(SYSTEM, `./clusters/${name}`)],
    [`clusters/${name}/layers.yaml`]: objects,
  };
}

export function settings(name: string, data: object, namespace = SYSTEM): any {
  return object('v1', 'ConfigMap', name, { metadata: { namespace }, data });
}

export function encrypted(name: string, data: Record<string, string>, metadata: object = {}): any {
  const stringData = Object.fromEntries(
    Object.entries(data).map(([key, value]) => [key, `ENC[AES256_GCM,data:${value},type:str]`]),
  );
  const sops = { mac: 'ENC[AES256_GCM,data:bWFj,type:str]', version: '3.9.0' };
  return object('v1', 'Secret', name, { metadata: { namespace: SYSTEM, ...metadata }, stringData, sops });
}

export const DECRYPTION = { decryption: { provider: 'sops' } };

export function variablesFrom(...references: string[]): { postBuild: any } {
  const substituteFrom = references.map((each) => {
    const [, kind, name, optional] = /^(\w+)\/([^?]*)(\?)?$/.exec(each)!;
    return { kind, name, ...(optional && { optional: true }) };
  });
  return { postBuild: { substituteFrom } };
}

/** No command prints whole objects, so the tests that need them ask the reader. */
export async function unitsIn(folder: string): Promise<readonly InputUnit[]> {
  const root = realpathSync(folder);
  return (await load([root], { root, settings: readSettings(root), env: process.env })).units;
}
