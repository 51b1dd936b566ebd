// Flux applies with force, so of two layers that hold one object each takes it from the other at every interval.
import { isDeepStrictEqual } from 'node:util';
import { RELEASE_NAME, RELEASE_NAMESPACE } from '../../deployers/flux/helm-controller';
import { IF_NOT_PRESENT, isMarked, MERGE, NEVER_PRUNE, OWNER_NAME, OWNER_NAMESPACE } from '../../deployers/flux/marks';
import { about, Finding, warningAt } from '../../findings/finding';
import { groupBy, record } from '../../manifest/json';
import { isNamespace, labelOf, Resource } from '../../manifest/resource';
import { releaseTargetOf } from '../../model/flux';
import { ObjectIndex } from '../../model/object-index';
import { destinationOf, Unit } from '../../model/unit';
import { isStopped } from '../references/judged';
import { rivalClaims } from '../repository/shared-objects';
import { isLayer, Layer, layersOf, titleOfLayer } from './layers';

const OWNER_LABELS = [OWNER_NAME, OWNER_NAMESPACE, RELEASE_NAME, RELEASE_NAMESPACE];

function contentOf({ body }: Resource): unknown {
  const labels = Object.entries(record(body.metadata?.labels)).filter(([key]) => !OWNER_LABELS.includes(key));
  return { ...body, metadata: { ...body.metadata, labels: Object.fromEntries(labels) } };
}

export function objectsOfTwoLayers({ copies, platform }: ObjectIndex): Finding[] {
  const takesOver = (resource: Resource): boolean => {
    const unit = platform.unitOf(resource);
    if (!isLayer(unit) || unit.flux.spec.suspend === true || resource.origin.isOfCrdsFolder) return false;
    // A chart's Namespace is commonly made beforehand, for the HelmRelease to lie in.
    if (unit.flux.kind === 'HelmRelease' && isNamespace(resource)) return false;
    return !isMarked(resource.body, IF_NOT_PRESENT) && !isMarked(resource.body, MERGE);
  };
  const areRivals = (a: Unit, b: Unit): boolean => a.root === b.root;
  return [...copies]
    .flatMap(([original, others]) => rivalClaims(platform, [original, ...others].filter(takesOver), areRivals))
    .flatMap(([first, again]) => {
      const isSame = isDeepStrictEqual(contentOf(first.resource), contentOf(again.resource));
      const mayPrune = [first, again].some(
        ({ unit, resource }) => unit.sync?.prunes && !isMarked(resource.body, NEVER_PRUNE),
      );
      if (again.resource.external || (isSame && !mayPrune)) return [];
      const [one, other] = [first, again].map(({ unit }) => titleOfLayer(unit as Layer));
      const outcome = isSame ? 'whichever drops it may delete it from under the other' : 'each overwrites the other';
      const cause = `${labelOf(again.resource)} is applied by both ${one} and ${other}, so ${outcome}`;
      return {
        ...about(warningAt(again.resource, 'shared-object', cause, 'keep it in one of them'), one),
        sameCause: `${one} ${isSame}`,
      };
    });
}

/** Helm knows a release by its name and the namespace that stores it. */
export function releasesOfOneName(objects: ObjectIndex): Finding[] {
  const releases = [...objects.view(layersOf).definitions].filter(
    ([{ flux }, definition]) => flux.kind === 'HelmRelease' && !isStopped(definition),
  );
  const byRelease = groupBy(releases, ([layer]) => {
    const { name, storageNamespace } = releaseTargetOf(layer.flux);
    return JSON.stringify([layer.root, destinationOf(layer), storageNamespace, name]);
  });
  return [...byRelease.values()].flatMap(([[first, original], ...others]) =>
    others
      .filter(([, definition]) => definition.key !== original.key)
      .map(([{ flux }, definition]) => {
        const { name } = releaseTargetOf(flux);
        const cause = `${labelOf(definition)} and ${titleOfLayer(first)} both install the Helm release ${name}, so each upgrades it to its own chart and values`;
        return about(warningAt(definition, 'shared-object', cause, 'give one of them another releaseName'), name);
      }),
  );
}
