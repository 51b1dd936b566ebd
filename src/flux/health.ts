import { healthExpressionsOf } from '../deployers/flux/health-checks';
import { compareText, groupBy, KubeObject } from '../manifest/json';
import { Resource } from '../manifest/resource';
import { ObjectIndex } from '../model/object-index';

/** The fields that make a Kustomization wait for these objects. */
export function healthOf(
  objects: ObjectIndex,
  checks: readonly Resource[],
  bodyOf: (resource: Resource) => KubeObject,
): object {
  if (checks.length === 0) return {};
  const sorted = checks.toSorted((a, b) => compareText(a.key, b.key));
  const expressions = [...groupBy(sorted, ({ group, kind }) => `${group}/${kind}`).values()].flatMap(([first]) => {
    const found = healthExpressionsOf(first, objects.schemaSourceOf(first.group, first.kind));
    return found ? { apiVersion: first.body.apiVersion, kind: first.kind, ...found } : [];
  });
  return {
    healthChecks: sorted.map((resource) => {
      const { apiVersion, kind, metadata } = bodyOf(resource);
      return { apiVersion, kind, name: metadata.name, namespace: resource.namespace || undefined };
    }),
    healthCheckExprs: expressions.length > 0 ? expressions : undefined,
  };
}
