import { CLUSTER_IDS } from './cluster';
import { CONSTRUCT_IDS } from './constructs';
import { CUSTOM_IDS } from './custom';
import { FILE_IDS } from './files';
import { FLUX_CHECK_IDS } from './flux-checks';
import { FLUX_SYNC_IDS } from './flux-sync';
import { FLUX_READING_IDS } from './flux-reading';
import { OBJECT_IDS } from './objects';
import { ORDER_IDS } from './order';
import { REFERENCE_IDS } from './references';
import { POD_IDS } from './pods';
import { REPOSITORY_IDS } from './repositories';
import { ROUTE_IDS } from './routes';

/** What `diff` says follows from a change, by the kind of harm, worst first. */
export const CHANGE_CLASSES = {
  rejected: ['rejected-update', 'unjudged-update', 'server-warning'],
  stuck: ['deletion-hangs'],
  data: [
    'data-removed',
    'data-left-behind',
    'acme-store-changed',
    'object-replaced',
    'data-format-changes',
    'leftovers-pruned',
  ],
  traffic: [
    'restart-stops-traffic',
    'replicas-reset',
    'service-selects-nothing',
    'route-removed',
    'load-balancer-replaced',
    'removed-but-used',
    'sealed-for-other-name',
  ],
  exposure: [
    'guard-removed',
    'tls-removed',
    'route-left-open',
    'service-exposed',
    'rbac-widened',
    'removed-but-in-force',
  ],
  runs: ['workload-restarts', 'hook-runs', 'stale-config', 'runs-twice'],
  drift: ['drift'],
} as const;

/** Every id that a finding can have. Users waive by id, so none that can be waived is ever renamed or removed. */
export const FINDING_IDS = [
  ...Object.values(CHANGE_CLASSES).flat(),
  ...FILE_IDS,
  ...REPOSITORY_IDS,
  ...FLUX_READING_IDS,
  ...OBJECT_IDS,
  ...REFERENCE_IDS,
  ...ORDER_IDS,
  ...FLUX_CHECK_IDS,
  ...POD_IDS,
  ...ROUTE_IDS,
  ...CLUSTER_IDS,
  ...CONSTRUCT_IDS,
  ...CUSTOM_IDS,
  ...FLUX_SYNC_IDS,
] as const;

export type FindingId = (typeof FINDING_IDS)[number];

export function isFindingId(id: string): id is FindingId {
  return (FINDING_IDS as readonly string[]).includes(id);
}

const BLAMES: Partial<Record<FindingId, 'application' | 'machine'>> = {
  'invalid-source': 'application',
  'missing-program': 'machine',
};

/** Where the fault lies, if it is not in the files that were read. */
export function blameOf({ id }: { readonly id: FindingId }): 'application' | 'machine' | undefined {
  return BLAMES[id];
}
