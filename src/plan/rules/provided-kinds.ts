import { PROVIDES, providesKind } from '../../manifest/annotations';
import { annotationOf } from '../../manifest/resource';
import { annotated } from '../../model/annotated';
import { Edge, ready, Rule } from '../edge';
import { afterAll } from './after-all';

export function providesReason(kind: string): string {
  return `that provides the kind ${kind}`;
}

/**
 * The user has said that an object brings a kind: an operator that makes its own CRDs, or an Application that installs
 * them.
 */
export const providerBeforeKind: Rule = (objects) => {
  const providers = objects.view(annotated).filter(({ body }) => annotationOf(body, PROVIDES) !== undefined);
  return (providers.length > 0 ? objects.kinds : []).flatMap((resources): Edge[] => {
    const { group, kind } = resources[0];
    const providing = new Set(providers.filter(({ body }) => providesKind(body, group, kind)));
    const hazard = objects.crdOf(group, kind)
      ? undefined
      : ({ id: 'needs-later-object', outcome: 'rejected', inSameWave: true } as const);
    const users = providing.size > 0 ? resources.filter((resource) => !providing.has(resource)) : [];
    return afterAll(`providers of ${group}/${kind}`, [...providing], users, (before, resource) => [
      ready(before, resource, providesReason(kind), { hazard }),
    ]);
  });
};
