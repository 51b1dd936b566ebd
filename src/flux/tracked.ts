// What the Kustomization that prunes lists, and so spares.
import { IGNORE, isMarked, NEVER_PRUNE } from '../deployers/flux/marks';
import { isStaged } from '../deployers/flux/stages';
import { isMarkedToStay, withMarks } from '../deployers/flux/translate';
import { compareText, KubeObject } from '../manifest/json';
import { keyOf, namespaceOrDefault, Resource } from '../manifest/resource';
import { isApplied } from '../model/applied';
import { documentsOf, unitsAround } from '../model/clusters';
import { ObjectIndex } from '../model/object-index';
import { Platform } from '../model/platform';
import { Unit } from '../model/unit';

interface Pruned {
  /** All that the root applies. */
  readonly applied: readonly Resource[];
  /** Whether it is labelled for this Kustomization. */
  isOwn(resource: Resource): boolean;
  bodyOf(resource: Resource): KubeObject;
  readonly mayReadAll: boolean;
}

/**
 * The names of the root's objects, and of all else that the app has for their cluster: an object that moves to a chart
 * of another deployer keeps its labels.
 * @param units the root's chart, and then its children
 */
export function trackedBy(platform: Platform, units: readonly Unit[], pruned: Pruned): KubeObject[] {
  const children = new Set(units.slice(1));
  const others = [...unitsAround(platform, units)].filter((unit) => !children.has(unit));
  const around = new ObjectIndex(documentsOf(others), documentsOf([...children]), platform);
  const stubs = new Map<string, KubeObject>();
  for (const resource of [...pruned.applied, ...around.own.filter((each) => isApplied(around, each))]) {
    const body = pruned.bodyOf(resource);
    const { name } = body.metadata ?? {};
    // Flux waits for these even where it only tracks them, so it must be able to read them, and they must exist.
    const staysAnyway = isMarked(body, NEVER_PRUNE) || isMarkedToStay(body);
    if (!name || (isStaged(resource) && !pruned.isOwn(resource) && (staysAnyway || !pruned.mayReadAll))) continue;
    const namespace = resource.clusterScoped ? '' : namespaceOrDefault(resource.namespace);
    const stub = { apiVersion: body.apiVersion, kind: body.kind, metadata: { name, ...(namespace && { namespace }) } };
    const key = keyOf(resource.group, resource.kind, namespace, name);
    if (!stubs.has(key)) stubs.set(key, withMarks(stub, [IGNORE]));
  }
  return [...stubs].sort(([a], [b]) => compareText(a, b)).map(([, stub]) => stub);
}
