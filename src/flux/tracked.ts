// What the Kustomization that prunes lists, and so spares.
import { isContainer } from '../deployers/apply/retention';
import { hookOf } from '../deployers/argo-cd/hooks';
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
  /** It has another account than the root. */
  readonly isOfTenant: boolean;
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
  const ofRoot = new Set(pruned.applied);
  // Flux waits for a staged object even where it only tracks it, so that must exist, and Flux must be able to read it.
  const isLeftOut = (resource: Resource, body: KubeObject): boolean => {
    if (!isStaged(resource) || pruned.isOwn(resource)) return false;
    const staysAnyway = isContainer(resource) && (isMarked(body, NEVER_PRUNE) || isMarkedToStay(body));
    // Another account's has been given other labels by then.
    return ofRoot.has(resource) || staysAnyway || pruned.isOfTenant || hookOf(body) !== undefined;
  };
  const stubs = new Map<string, KubeObject>();
  for (const resource of [...pruned.applied, ...around.own.filter((each) => isApplied(around, each))]) {
    const body = pruned.bodyOf(resource);
    const { name } = body.metadata ?? {};
    if (!name || isLeftOut(resource, body)) continue;
    const namespace = resource.clusterScoped ? '' : namespaceOrDefault(resource.namespace);
    const stub = { apiVersion: body.apiVersion, kind: body.kind, metadata: { name, ...(namespace && { namespace }) } };
    const key = keyOf(resource.group, resource.kind, namespace, name);
    if (!stubs.has(key)) stubs.set(key, withMarks(stub, [IGNORE]));
  }
  return [...stubs].sort(([a], [b]) => compareText(a, b)).map(([, stub]) => stub);
}
