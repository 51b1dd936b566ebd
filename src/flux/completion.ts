// What a FluxSync adds to the charts before they are planned.
import { ChartUnit } from '../chart/handover';
import { IF_NOT_PRESENT, NEVER_PRUNE } from '../deployers/flux/marks';
import { withMarks } from '../deployers/flux/translate';
import { FLUX_ROOT } from '../manifest/annotations';
import { compareText, isRecord } from '../manifest/json';
import { annotationOf, Document } from '../manifest/resource';
import { clustersOf, indexOf } from '../model/clusters';
import { Platform } from '../model/platform';
import { namespaceReferences } from '../model/references';
import { resolve } from '../model/resolve';
import { Unit } from '../model/unit';

type Changed = Map<Unit, readonly Document[]>;

/** The Kustomization of `flux bootstrap` may apply these charts, and would delete what moves on to another. */
export function protectedBootstrap(units: readonly ChartUnit[]): Changed {
  const marked = (document: Document): Document => {
    const { body } = document;
    const isLeft = annotationOf(body, FLUX_ROOT) || !isRecord(body.metadata?.annotations ?? {});
    return isLeft ? document : { ...document, body: withMarks(body, [NEVER_PRUNE]) };
  };
  return new Map(units.map((unit) => [unit, unit.documents.map(marked)]));
}

/** A chart's own namespace, where nothing else brings it. One that exists is left as it is, with its labels. */
export function withOwnNamespaces(platform: Platform<ChartUnit>, isChild: (unit: ChartUnit) => boolean): Changed {
  const changed: Changed = new Map();
  for (const cluster of clustersOf(platform).filter(({ units }) => (units as ChartUnit[]).some(isChild))) {
    const objects = indexOf(platform, cluster);
    for (const reference of objects.view(namespaceReferences)) {
      const { status, makers, makingUnits } = resolve(objects, reference);
      const creators = status === 'made' && makers.length === 0 ? (makingUnits as ChartUnit[]).filter(isChild) : [];
      const [unit] = creators.sort((a, b) => compareText(a.name, b.name));
      if (!unit || changed.has(unit)) continue;
      const namespace = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: reference.name } };
      const body = withMarks(namespace, [IF_NOT_PRESENT, NEVER_PRUNE]);
      changed.set(unit, [...unit.documents, { body, origin: { path: unit.chart.node.path }, unit: unit.name }]);
    }
  }
  return changed;
}
