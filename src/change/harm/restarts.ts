import { listAnnotation } from '../../manifest/annotations';
import { KubeObject, list, record } from '../../manifest/json';
import { annotationOf, Resource } from '../../manifest/resource';
import { ObjectIndex } from '../../model/object-index';
import { references } from '../../model/references';
import { targetOf } from '../../model/resolve';
import { whyNotRolled } from '../../model/rollouts';
import { Workload, workloads } from '../../model/workloads';
import { ChangeSet, isRunAsHook } from '../change';
import { Update } from '../sides';
import { FieldChange, isUnder } from '../meaning/differences';

/** A change to a ConfigMap or Secret that a running pod uses. */
export interface ConfigUse {
  readonly config: Resource;
  /** The kubelet refreshes such files in a running pod. It never refreshes a variable, or a file mounted by subPath. */
  readonly refreshed: boolean;
}

/** What a change does to the pods of a workload that was already running. */
export interface PodChange {
  readonly workload: Workload;
  /** The changes to its pod template. */
  readonly fields: readonly FieldChange[];
  readonly configs: readonly ConfigUse[];
  readonly restarts: boolean;
}

function isWatchedByReloader(body: KubeObject, { kind, name }: Resource): boolean {
  const prefix = `${kind.toLowerCase()}.reloader.stakater.com`;
  const watchesAll = ['reloader.stakater.com/auto', `${prefix}/auto`].some((key) => annotationOf(body, key) === 'true');
  return watchesAll || listAnnotation(body, `${prefix}/reload`).includes(name);
}

/** The keys that change in each ConfigMap and Secret. */
function changedKeys({ updates }: ChangeSet): Map<Resource, Set<unknown>> {
  const configs = new Map<Resource, Set<unknown>>();
  for (const { after: config, fields } of updates.values()) {
    if (config.group !== '' || !['ConfigMap', 'Secret'].includes(config.kind)) continue;
    const inData = fields.filter((field) => isUnder(field, 'data', 'binaryData'));
    const keys = new Set(inData.map(({ pattern }) => pattern.replace(/^\w+(\.|\[")|"]$/g, '')));
    if (keys.size > 0) configs.set(config, keys);
  }
  return configs;
}

function usesOf(
  { resource, containers }: Workload,
  objects: ObjectIndex,
  changed: Map<Resource, Set<unknown>>,
): ConfigUse[] {
  const mounts = containers.flatMap(({ volumeMounts }) => list(volumeMounts).map(record));
  return references(objects, resource, 'settings').flatMap((reference) => {
    const { field, key, holder } = reference;
    const config = targetOf(objects, reference);
    // A CSI driver reads its Secret itself.
    if (!config || !changed.has(config) || field === 'volumes.csi') return [];
    const use = (keys: readonly unknown[], refreshed: boolean): ConfigUse[] =>
      keys.length === 0 || keys.some((each) => changed.get(config)!.has(each)) ? [{ config, refreshed }] : [];
    if (!holder) return use(key === undefined ? [] : [key], false);
    const items = list(holder.items).map(record);
    const keysAt = (subPath: unknown): unknown[] =>
      subPath ? [items.find(({ path }) => path === subPath)?.key ?? subPath] : items.map((item) => item.key);
    return mounts.flatMap(({ name, subPath }) => (name === holder.volume ? use(keysAt(subPath), !subPath) : []));
  });
}

function templateChanges(update: Update | undefined): FieldChange[] {
  const part = update?.after.kind === 'Pod' ? 'spec.containers[].image' : 'spec.template';
  return update?.fields.filter((field) => isUnder(field, part)) ?? [];
}

/** The long-running workloads whose template or configuration changes. */
export function podChanges(changes: ChangeSet): PodChange[] {
  const configs = changedKeys(changes);
  const added = new Set(changes.added);
  return changes.after.view(workloads).flatMap((workload): PodChange[] => {
    const { resource, life } = workload;
    const update = changes.updates.get(resource);
    if (!update && configs.size === 0) return [];
    const wasRunning = !added.has(resource) && update?.before.body.spec?.replicas !== 0;
    if (life !== 'service' || !wasRunning || isRunAsHook(changes, resource)) return [];
    const fields = templateChanges(update);
    const uses = configs.size > 0 ? usesOf(workload, changes.after, configs) : [];
    const rolls = fields.length > 0 && (resource.kind === 'Pod' || !whyNotRolled(resource));
    const restarts = rolls || uses.some(({ config }) => isWatchedByReloader(resource.body, config));
    return fields.length + uses.length > 0 ? [{ workload, fields, configs: uses, restarts }] : [];
  });
}
