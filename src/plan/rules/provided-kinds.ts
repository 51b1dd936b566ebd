import { PROVIDES, providesKind } from '../../manifest/annotations';
import { annotationOf } from '../../manifest/resource';
import { annotated } from '../../model/annotated';
import { Edge, ready, Rule } from '../edge';

/** The user has said that an object brings a kind: an operator that makes its own CRDs, or an Application that installs them. */
export const providerBeforeKind: Rule = (objects) => {
  const providers = objects.view(annotated).filter(({ body }) => annotationOf(body, PROVIDES) !== undefined);
  return [...objects.kinds].flatMap((resources): Edge[] => {
    const { group, kind } = resources[0];
    const providing = providers.filter(({ body }) => providesKind(body, group, kind));
    const hazard = objects.crdOf(group, kind)
      ? undefined
      : ({ id: 'needs-later-object', outcome: 'rejected', inSameWave: true } as const);
    return providing.flatMap((provider) =>
      resources
        .filter((resource) => !providing.includes(resource))
        .map((resource) => ready(provider, resource, `that provides the kind ${kind}`, { hazard })),
    );
  });
};
