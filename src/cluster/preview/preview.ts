import { ProtectedKind } from '../../deployers/apply/retention';
import { waveOf } from '../../deployers/argo-cd/waves';
import { errorAt, Finding, infoAt, warningAt } from '../../findings/finding';
import { someOf } from '../../findings/wording';
import { record } from '../../manifest/json';
import { labelOf, Resource } from '../../manifest/resource';
import { otherInstallersOf, ownersAfter } from '../apply/ownership';
import { Deadline } from '../client/deadline';
import { absentCharts } from '../inventory/absent-charts';
import { ClusterState, readClusterState } from '../inventory/cluster-state';
import { refuseShared } from '../inventory/installations';
import { isPruned, Leftover, planRemoval } from '../prune/plan';
import { Target, titleOf } from '../target';
import { dryRunAll, DryRunOptions, DryRunResult } from './dry-run';
import { intentsOf } from './intents';
import { Move, ownershipOf } from './other-owners';
import { abandonedStores } from './successors';
import { preflight } from './preflight';
import { bypassedGuards } from './preflight-routes';

/** How long a dry run waits for what is down, at most. */
const PATIENCE_MS = 60_000;

export interface PreviewOptions extends Pick<DryRunOptions, 'forceConflicts' | 'deleteAndRecreate'> {
  /** Take over the objects that another tool installed. */
  readonly adopt?: boolean;
  readonly prune?: boolean;
  /** Go wave by wave whatever the objects need, and run the hooks that Argo CD would. */
  readonly argoCdOrder?: boolean;
  readonly alsoDelete: ReadonlySet<ProtectedKind>;
}

/** All that can be known of an `apply` before its first write. */
export interface Preview {
  readonly state: ClusterState;
  /** One for each object, in install order. */
  readonly dryRuns: readonly DryRunResult[];
  readonly dryRunOf: ReadonlyMap<Resource, DryRunResult>;
  /** What the charts have applied and no longer define, in the order in which it would be pruned. */
  readonly leftovers: readonly Leftover[];
  readonly moves: readonly Move[];
  /** The namespaces and CRDs that another installation has, and that are not sent. */
  readonly leftToOwner: readonly Resource[];
  readonly findings: readonly Finding[];
  /** The server's own. */
  readonly warnings: ReadonlySet<string>;
  /** Namespaces that an Argo CD Application will create. */
  readonly lateNamespaces: ReadonlySet<string>;
}

function checkHelmOwnership(dryRuns: readonly DryRunResult[]): Finding[] {
  const shared = dryRuns
    .filter(({ live, skipped }) => live && !skipped && otherInstallersOf(live).some((name) => name.includes('helm')))
    .map(({ resource }) => resource);
  if (shared.length === 0) return [];
  const cause = `Helm owns fields of ${someOf(shared.map(labelOf))}, and those stay when they leave the chart`;
  return [warningAt(shared[0], 'not-adopted', cause, 'pass --adopt once, if Helm is no longer to manage them')];
}

/** A key that Helm generated may be the only copy of a password, and the dry run does not show that it goes. */
function checkDroppedKeys({ resource, body, live, transfer, skipped }: DryRunResult): Finding[] {
  const after = live && !skipped && resource.kind === 'Secret' ? ownersAfter(live, transfer) : undefined;
  if (!after || after.formerOwners.length === 0) return [];
  const isOwned = (key: string): boolean[] =>
    after.entries.map(({ fieldsV1 }) => Boolean(fieldsV1?.['f:data']?.[`f:${key}`]));
  const keys = Object.keys(record(live!.data)).filter((key) => {
    const [byUs, ...byOthers] = isOwned(key);
    return byUs && !byOthers.includes(true) && body.data?.[key] === undefined;
  });
  const cause = `${labelOf(resource)} will lose ${someOf(keys)}, which the chart does not have`;
  return keys.length > 0 ? [errorAt(resource, 'adoption-drops-keys', cause, 'copy what you still need first')] : [];
}

function checkKeptSize({ resource, keptSize }: DryRunResult): Finding[] {
  const cause = `${labelOf(resource)} keeps its size of ${keptSize}, since a volume cannot shrink`;
  return keptSize ? [infoAt(resource, 'claim-has-grown', cause, 'write that size in the chart')] : [];
}

/** Where the headers cannot tell, a file that is missing looks just like a wave whose objects have all left. */
function checkAbsentWaves({ charts }: Target, toDelete: readonly Leftover[]): Finding[] {
  return charts.flatMap((chart) => {
    if (chart.stored.missingWaves) return [];
    const waves = new Set(chart.resources.map(({ body }) => waveOf(body)));
    const held = chart.stored.name === '' ? [] : toDelete.filter((one) => one.chart === chart && !waves.has(one.wave));
    if (held.length === 0) return [];
    const had = someOf(held.map(({ resource }) => labelOf(resource)));
    const cause = `${titleOf(chart)} has no file for wave ${held[0].wave}, which had ${had}`;
    const fix = `restore the file. If you took out all of that wave, pass --waive absent-wave:${labelOf(held[0].resource)}`;
    return [errorAt(held[0].resource, 'absent-wave', cause, fix)];
  });
}

/** Without the inventory, nothing would seem to be left over. */
export function checkHiddenInventories({ histories }: ClusterState): Finding[] {
  return [...histories].flatMap(([chart, { hidden }]) => {
    const cause = `cannot tell what is left over of ${titleOf(chart)}: you may not list ConfigMaps in namespace ${chart.home}`;
    const [first] = chart.resources;
    return first && hidden && chart.name !== undefined
      ? errorAt(first, 'unknown-history', cause, 'get the right to read it')
      : [];
  });
}

/** Reads the cluster, and dry-runs every object that the server can check yet. Changes nothing. */
export async function preview(target: Target, options: PreviewOptions): Promise<Preview> {
  const { connection, charts } = target;
  const { prune, alsoDelete } = options;
  const state = await readClusterState(target);
  const resources = charts.flatMap((chart) => chart.resources);
  const [{ findings, absentNamespaces, lateNamespaces }, wanted, leftovers] = await Promise.all([
    preflight(target, state.live),
    intentsOf(target, state, options),
    planRemoval(target, state, { occasion: 'Prune', alsoDelete }),
  ]);
  const toDelete = leftovers.filter((leftover) => isPruned(leftover, prune));
  const deleting = toDelete.map(({ chart }) => chart);
  refuseShared(deleting, state.histories);
  const { intents, moves, leftToOwner, findings: refusals } = ownershipOf(target, state, wanted);
  const whyNotYet = (resource: Resource): string | undefined => {
    if (!connection.serves(resource)) return 'its kind is not served yet';
    return absentNamespaces.has(resource.namespace) ? 'its namespace does not exist yet' : undefined;
  };
  const deadline = new Deadline(connection.kubectl.host.clock, Math.min(target.timeoutMs, PATIENCE_MS));
  const { dryRuns, warnings } = await dryRunAll(target, intents, { ...options, lateNamespaces }, deadline, whyNotYet);
  const leaving = new Set(toDelete.map(({ resource }) => resource.key));
  // Data that is deleted has a finding of its own.
  const staying = leftovers.filter(({ resource, takes }) => !takes || !leaving.has(resource.key));
  const all = [
    ...findings,
    ...refusals,
    ...abandonedStores(target, state, intents, staying),
    ...(await bypassedGuards(connection, resources, leaving)),
    ...(prune ? checkHiddenInventories(state) : []),
    ...absentCharts(target, state),
    ...checkAbsentWaves(target, toDelete),
    ...(options.adopt ? dryRuns.flatMap(checkDroppedKeys) : checkHelmOwnership(dryRuns)),
    ...dryRuns.flatMap(checkKeptSize),
  ];
  const dryRunOf = new Map(dryRuns.map((dryRun) => [dryRun.resource, dryRun]));
  return { state, dryRuns, dryRunOf, leftovers, moves, leftToOwner, findings: all, warnings, lateNamespaces };
}
