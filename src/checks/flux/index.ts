import { Check } from '../check';
import { besideTheirRelease, deadlocks } from './deadlocks';
import { hooksBeforeTheirNeeds } from './hooks';
import { layersOf } from './layers';
import { missingNamespaces, objectsWithNoNamespace } from './namespaces';
import { missingReferences } from './references';
import { objectsOfTwoLayers, releasesOfOneName } from './shared';

const CHECKS = [
  missingReferences,
  deadlocks,
  besideTheirRelease,
  hooksBeforeTheirNeeds,
  objectsWithNoNamespace,
  missingNamespaces,
  objectsOfTwoLayers,
  releasesOfOneName,
];

/** What goes wrong between the Kustomizations and HelmReleases of one cluster. */
export const checkFlux: Check = ({ objects }) =>
  objects.view(layersOf).all.length > 0 ? CHECKS.flatMap((check) => check(objects)) : [];
