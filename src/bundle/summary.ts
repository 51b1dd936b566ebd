import { groupBy } from '../manifest/json';
import { labelOf } from '../manifest/resource';
import { PlannedObject } from '../plan/plan';
import { UnitPlan } from '../plan/platform-plan';
import { byWave } from './render';

const WIDTH = 100;
const MOST_GATES = 8;
/** They only support the objects that a reader looks for. */
const SUPPORTING = /^(ServiceAccount|(Cluster)?Role(Binding)?|ConfigMap|Secret|PodDisruptionBudget|NetworkPolicy)$/;

function contentsOf(objects: readonly PlannedObject[]): string {
  const byKind = groupBy(objects, ({ resource }) => resource.kind);
  const telling = [...byKind].filter(([kind]) => !SUPPORTING.test(kind));
  const rank = (kind: string): number =>
    ['Deployment', 'StatefulSet', 'DaemonSet', 'Job', 'Ingress'].includes(kind) ? 0 : 1;
  const parts = (telling.length > 0 ? telling : [...byKind])
    .sort(([a], [b]) => rank(a) - rank(b))
    .map(([kind, resources]) =>
      resources.length === 1
        ? `${kind} ${resources[0].resource.name}`
        : `${resources.length} ${kind.replace(/s$/, 'se').replace(/([^ae])y$/, '$1ie')}s`,
    );
  let count = parts.length;
  while (count > 1 && parts.slice(0, count).join(', ').length > WIDTH - 20) count--;
  return [...parts.slice(0, count), ...(count < byKind.size ? ['...'] : [])].join(', ');
}

/** The gates, those that are waited for outright first. */
function gateLines({ placed }: UnitPlan): string[] {
  const gates = placed.filter(({ gate }) => gate);
  if (gates.length === 0) return [];
  const isAwaited = ({ order }: PlannedObject): number => Number(order?.awaited ?? false);
  const shown = new Set(gates.toSorted((a, b) => isAwaited(b) - isAwaited(a)).slice(0, MOST_GATES));
  const lines = gates
    .filter((object) => shown.has(object))
    .map(({ resource, wave, gate }) => `  ${labelOf(resource)} (wave ${wave}), because ${gate!.replace(/\s+/g, ' ')}`);
  const rest = gates.length > MOST_GATES ? [`  and ${gates.length - MOST_GATES} more`] : [];
  return ['', 'Later waves wait until these gates are healthy:', ...lines, ...rest];
}

/** A table with one line per wave, and then the gates. */
export function summarise(plan: UnitPlan, escape = (text: string): string => text): string {
  const rows = [...byWave(plan)].map(([wave, objects]) => [
    String(wave),
    String(objects.length),
    escape(contentsOf(objects)),
  ]);
  const width = Math.max(4, ...rows.map(([wave]) => wave.length));
  return [['wave', 'objects', 'contents'], ...rows]
    .map(([wave, count, contents]) => `${wave.padStart(width)}  ${count.padStart(7)}  ${contents}`)
    .concat(gateLines(plan).map(escape))
    .join('\n');
}
