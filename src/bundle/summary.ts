import { appendTo } from '../manifest/json';
import { Resource } from '../manifest/resource';
import { Plan, PlannedObject } from '../plan/plan';
import { byWave } from './render';

const WIDTH = 100;
/** They only support the objects that a reader looks for. */
const SUPPORTING = /^(ServiceAccount|(Cluster)?Role(Binding)?|ConfigMap|Secret|PodDisruptionBudget|NetworkPolicy)$/;

function contentsOf(objects: readonly PlannedObject[]): string {
  const byKind = new Map<string, Resource[]>();
  for (const { resource } of objects) appendTo(byKind, resource.kind, resource);
  const telling = [...byKind].filter(([kind]) => !SUPPORTING.test(kind));
  const rank = (kind: string): number =>
    ['Deployment', 'StatefulSet', 'DaemonSet', 'Job', 'Ingress'].includes(kind) ? 0 : 1;
  const parts = (telling.length > 0 ? telling : [...byKind])
    .sort(([a], [b]) => rank(a) - rank(b))
    .map(([kind, resources]) =>
      resources.length === 1
        ? `${kind} ${resources[0].name}`
        : `${resources.length} ${kind.replace(/s$/, 'se').replace(/([^ae])y$/, '$1ie')}s`,
    );
  let count = parts.length;
  while (count > 1 && parts.slice(0, count).join(', ').length > WIDTH - 20) count--;
  return [...parts.slice(0, count), ...(count < byKind.size ? ['...'] : [])].join(', ');
}

/** A table with one line per wave. */
export function summarise(plan: Plan, escape = (text: string): string => text): string {
  const rows = [...byWave(plan)].map(([wave, objects]) => [
    String(wave),
    String(objects.length),
    escape(contentsOf(objects)),
  ]);
  const width = Math.max(4, ...rows.map(([wave]) => wave.length));
  return [['wave', 'objects', 'contents'], ...rows]
    .map(([wave, count, contents]) => `${wave.padStart(width)}  ${count.padStart(7)}  ${contents}`)
    .join('\n');
}
