import { posix } from 'node:path';
import { FLUX_FOLDER } from '../bundle/format';
import { inSeconds } from '../common/seconds';
import { KubeObject } from '../manifest/json';
import { FluxSourceRef, FluxSyncOptions } from './props';

/** What all the Kustomizations of one root share. */
export interface RootSettings {
  readonly name: string;
  readonly namespace: string;
  readonly path: string;
  readonly source: Required<FluxSourceRef>;
  readonly defaults: FluxSyncOptions;
}

/** From the app's output folder. */
export function folderOf(site: string, name: string): string {
  return posix.join(site, FLUX_FOLDER, name);
}

export function kustomizationOf(
  { namespace, path, source }: RootSettings,
  name: string,
  site: string,
  { interval, retryInterval, timeout, serviceAccountName }: FluxSyncOptions,
  spec: object,
): KubeObject {
  const sourceRef = { ...source, namespace: source.namespace === namespace ? undefined : source.namespace };
  const body = {
    apiVersion: 'kustomize.toolkit.fluxcd.io/v1',
    kind: 'Kustomization',
    metadata: { name, namespace },
    spec: {
      sourceRef,
      path: `./${posix.join(path, folderOf(site, name))}`,
      interval: inSeconds(interval) ?? '10m',
      retryInterval: inSeconds(retryInterval) ?? '30s',
      timeout: inSeconds(timeout) ?? '5m',
      serviceAccountName,
      ...spec,
    },
  };
  // Without the fields that are undefined.
  return JSON.parse(JSON.stringify(body));
}
