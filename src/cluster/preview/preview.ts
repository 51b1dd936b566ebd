import { ProtectedKind } from '../../deployers/apply/retention';
import { errorAt, Finding, warningAt } from '../../findings/finding';
import { someOf } from '../../findings/wording';
import { record } from '../../manifest/json';
import { labelOf, Resource } from '../../manifest/resource';
import { otherInstallersOf, ownersAfter } from '../apply/ownership';
import { absentCharts, ClusterState, readClusterState } from '../inventory/cluster-state';
import { isWorkload } from '../inventory/shared-name';
import { Leftover, planRemoval, willBeDeleted } from '../prune/plan';
import { Target, titleOf } from '../target';
import { dryRunAll, DryRunOptions, DryRunResult } from './dry-run';
import { intentsOf } from './intents';
import { preflight } from './preflight';
import { bypassedGuards } from './preflight-routes';

export interface PreviewOptions extends Pick<DryRunOptions, 'forceConflicts' | 'replace'> {
  /** Take over the objects that another tool installed. */
  readonly adopt?: boolean;
  readonly prune?: boolean;
  readonly forcePrune?: boolean;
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
  return keys.length > 0 ? [warningAt(resource, 'adoption-drops-keys', cause, 'copy what you still need first')] : [];
}

/** Two apps with one chart name in one namespace share an inventory, and each would prune the other. */
function checkSharedChartNames({ charts }: Target, leftovers: readonly Leftover[]): Finding[] {
  const workloads = leftovers.filter(
    ({ unrelated, disowned, resource }) => unrelated && !disowned && isWorkload(resource),
  );
  return charts.flatMap((chart) => {
    const labels = workloads.filter((one) => one.chart === chart).map(({ resource }) => labelOf(resource));
    if (labels.length === 0 || chart.resources.length === 0) return [];
    const cause = `${titleOf(chart)} has little in common with the one that applied ${someOf(labels)}`;
    const fix =
      'if these are two apps, give each a chart name of its own. If not, and no file is missing, use --force-prune';
    return [warningAt(chart.resources[0], 'shared-chart-name', cause, fix)];
  });
}

function checkAbsentWaves({ charts }: Target, leftovers: readonly Leftover[], { prune }: PreviewOptions): Finding[] {
  return charts.flatMap((chart) => {
    if (chart.stored.missingWaves) return [];
    const held = !prune ? [] : leftovers.filter((one) => one.chart === chart && one.wave === one.absentWave);
    if (held.length === 0 || chart.resources.length === 0) return [];
    const had = someOf(held.map(({ resource }) => labelOf(resource)));
    const cause = `${titleOf(chart)} has no file for wave ${held[0].wave}, which had ${had}, so nothing of it is pruned`;
    const fix = 'restore the file. If you took out all of that wave, pass --force-prune once';
    return [warningAt(chart.resources[0], 'absent-wave', cause, fix)];
  });
}

/** Reports what we may not read of earlier runs, where a guess could prune too much or run a hook twice. */
function checkUnreadableState({ histories, unread }: ClusterState, { prune }: PreviewOptions): Finding[] {
  return [...histories].flatMap(([chart, { releases, inventories, hidden }]) => {
    const findings: Finding[] = [];
    const [first] = chart.resources;
    if (first && prune && (hidden || unread)) {
      const reason = unread ?? `you may not list ConfigMaps in namespace ${chart.home}`;
      const cause = `cannot tell what is left over of ${titleOf(chart)}: ${reason}`;
      findings.push(errorAt(first, 'unknown-history', cause, 'get the right to read it, or leave out --prune'));
    }
    const unrecorded = releases.find(({ id }) => !inventories.some((inventory) => inventory.releases[id]));
    if (unrecorded && unread) {
      const cause = `cannot tell whether ${labelOf(unrecorded.hooks[0])} has run before: ${unread}`;
      findings.push(
        errorAt(unrecorded.hooks[0], 'unknown-history', cause, "see that you can read the chart's objects"),
      );
    }
    return findings;
  });
}

/** Reads the cluster, and dry-runs every object that the server can check yet. Changes nothing. */
export async function preview(target: Target, options: PreviewOptions): Promise<Preview> {
  const { connection, charts } = target;
  const { forcePrune, alsoDelete } = options;
  const state = await readClusterState(target);
  const resources = charts.flatMap((chart) => chart.resources);
  const [{ findings, absentNamespaces, lateNamespaces }, intents, leftovers] = await Promise.all([
    preflight(target, state.live),
    intentsOf(target, state, options.adopt),
    planRemoval(target, state, { occasion: 'Prune', alsoDelete, forcePrune }),
  ]);
  const whyNotYet = (resource: Resource): string | undefined => {
    if (!connection.serves(resource)) return 'its kind is not served yet';
    return absentNamespaces.has(resource.namespace) ? 'its namespace does not exist yet' : undefined;
  };
  const { dryRuns, warnings } = await dryRunAll(target, intents, { ...options, lateNamespaces }, whyNotYet);
  const leaving = new Set(options.prune ? leftovers.filter(willBeDeleted).map(({ resource }) => resource.key) : []);
  const all = [
    ...findings,
    ...(await bypassedGuards(connection, resources, leaving)),
    ...checkUnreadableState(state, options),
    ...absentCharts(target, state),
    ...(forcePrune
      ? []
      : [...checkAbsentWaves(target, leftovers, options), ...checkSharedChartNames(target, leftovers)]),
    ...(options.adopt ? dryRuns.flatMap(checkDroppedKeys) : checkHelmOwnership(dryRuns)),
  ];
  const dryRunOf = new Map(dryRuns.map((dryRun) => [dryRun.resource, dryRun]));
  return { state, dryRuns, dryRunOf, leftovers, findings: all, warnings, lateNamespaces };
}
