import { hasWave, syncWaveOf, waveOf } from '../deployers/argo-cd/waves';
import { Finding } from '../findings/finding';
import { appendTo, concatenated } from '../manifest/json';
import { isKind, Resource } from '../manifest/resource';
import { StoredOrder } from '../manifest/stored-order';
import { Cluster, documentsOf } from '../model/clusters';
import { slowReasons } from '../model/ends';
import { ObjectIndex } from '../model/object-index';
import { Platform } from '../model/platform';
import { adoptedHooks, overriddenTypesOf } from '../model/helm-hooks';
import { needsSources, storedOriginOf } from '../model/releases';
import { lineOf, Unit } from '../model/unit';
import { Band, BANDS } from './bands';
import { Edge, isResource, Preference, Rule } from './edge';
import { fileOrder } from './file-order';
import { Gates } from './gates';
import { Arc, Graph, Node } from './graph';
import { hooksSetAside, phasesOutOfOrder, sortHooks } from './install-hooks';
import { Link, linksAlong, waitCommenter } from './link';
import { Problem } from './problem';
import { Reasons } from './reasons';
import { solve } from './solve';
import { edgesToStore } from './stored-edges';
import { edgesOf } from './unit-edges';

export interface PlanOptions {
  /** The user's own edges. */
  readonly declared?: Rule;
  /** A pin for an object whose annotation sets none. */
  readonly pinOf?: (resource: Resource) => number | undefined;
}

export interface PlannedObject {
  readonly resource: Resource;
  readonly wave: number;
  readonly pinned: boolean;
  readonly band: Band;
  /** The link that best says why it is not earlier. Following `before` gives the chain. */
  readonly waitsFor?: Link;
  /** Set when a pin further on pulled it ahead of its band. Following `after` leads to that pin. */
  readonly neededBy?: Link;
  /** Why later waves wait for it, if it is a gate. Completes "is a gate because ...". */
  readonly gate?: string;
  /** The line above it in the bundle. */
  readonly comment?: string;
  /** What its bundle records for programs, if anything. */
  readonly order?: StoredOrder;
}

/** The waves of one cluster. */
export interface Plan {
  readonly objects: ObjectIndex;
  readonly edges: readonly Edge[];
  /** In apply order. */
  readonly placed: readonly PlannedObject[];
  /** By unit, its highest wave, if nothing waits for what that holds. */
  readonly lastWaves: ReadonlyMap<string | undefined, number>;
  /** The hooks that an install must never run. */
  readonly setAside: readonly Resource[];
  readonly findings: readonly Finding[];
  /** As planned, or for an external object as written. */
  waveOf(resource: Resource): number;
}

function linkFrom(first: Arc, pulledBy: readonly (Arc | undefined)[], waves: Float64Array): Link | undefined {
  const path = [first];
  while (!path[path.length - 1].to.resource) {
    const { to } = path[path.length - 1];
    const onward =
      pulledBy[to.id] ?? to.outgoing.find((arc) => arc.kept && waves[arc.to.id] - arc.gap === waves[to.id]);
    if (!onward || path.includes(onward)) return undefined;
    path.push(onward);
  }
  return linksAlong(path.map(({ edge }) => edge))[0];
}

function pinsOf({ nodes, fixed }: Graph, { own }: ObjectIndex, { pinOf }: PlanOptions): Map<Node, number> {
  const pins = new Map(fixed.map((node) => [node, waveOf(node.resource!.body)]));
  const candidates = pinOf ? own : own.filter(({ body }) => hasWave(body));
  candidates.forEach((resource) => {
    const pin = syncWaveOf(resource.body) ?? pinOf?.(resource);
    if (pin !== undefined) pins.set(nodes[resource.position], pin);
  });
  return pins;
}

/** Shared, so that the writer sees at a glance that many objects have the same comments. */
const ONLY_SLOW: StoredOrder = Object.freeze({ slow: true });
const LAST_COMMENTS = new Map<string, string>();

function comesLast(need: string): string {
  if (!LAST_COMMENTS.has(need)) LAST_COMMENTS.set(need, `comes last: it waits for ${need}, and nothing waits for it`);
  return LAST_COMMENTS.get(need)!;
}

/** Only a wait for health is worth a wave between two syncs: it keeps what is waited for out of its last wave. */
function bindsWaves({ platform }: ObjectIndex, { before, after, strength }: Edge): boolean {
  if (strength === 'ready' || !isResource(before) || !isResource(after) || before.unit === after.unit) return true;
  return platform.lineOf(before) === platform.lineOf(after);
}

/**
 * Gives every object of a cluster a wave. It always returns a plan, which must not be used if a finding is an error.
 * @param awaited the units whose workloads another sync waits for
 */
export function planWaves(
  platform: Platform,
  { units, shared }: Cluster,
  awaited: ReadonlySet<Unit>,
  options: PlanOptions,
): Plan {
  const sorted = units.map((unit) => sortHooks(documentsOf([unit]), unit));
  const applied = concatenated(sorted.map((each) => each.applied));
  const adopted = new Set(sorted.flatMap((each) => [...each.adopted]));
  const setAside = sorted.flatMap((each) => each.setAside);
  const objects = new ObjectIndex(applied, documentsOf(shared), platform, [...units, ...shared]);
  for (const resource of adopted.size > 0 ? objects.own : []) {
    if (adopted.has(resource.body)) objects.view(adoptedHooks).add(resource);
  }
  const { declared, toStore, ofObjects: edges, ofUnits } = edgesOf(objects, options.declared?.(objects));
  const lines = new Set<string | undefined>(units.map(lineOf));
  const binding = lines.size > 1 ? edges.filter((edge) => bindsWaves(objects, edge)) : edges;
  const graph = new Graph(objects.own, binding, (external) => lines.has(platform.lineOf(external)));
  for (const edge of ofUnits) graph.add(edge);
  const pins = pinsOf(graph, objects, options);
  const problem: Problem = {
    objects,
    graph,
    pins,
    declared: new Set(declared.filter(({ preference }) => preference !== Preference.SILENT)),
    awaited: new Set(units.filter((unit) => awaited.has(unit)).map(({ name }) => name)),
    isChosen: (node) =>
      node.resource?.order ? node.resource.order.pinned === true : pins.has(node) && !node.resource!.external,
  };

  const solution = solve(problem);
  const { waves, bands, holds, pulledBy } = solution;
  const gates = new Gates(problem, solution);
  const slowNeeds = objects.view(slowReasons);
  const isLast = (node: Node): boolean =>
    waves[node.id] >= BANDS.last &&
    (gates.isSlow(node) ? Boolean(slowNeeds[node.id]) : holds[node.id] === 1 && !gates.whyGate(node));
  const reasons = new Reasons(
    graph,
    waves,
    (node) => problem.isChosen(node) || node.phase === 'PostSync' || isLast(node),
  );

  const stored = edgesToStore(objects, toStore.concat(solution.lateNeeds));
  const recordsSources = needsSources(objects);
  const commentOn = waitCommenter();
  const ordered = fileOrder(graph, waves, solution.components);
  const placed = ordered.map((node): PlannedObject => {
    const { id } = node;
    const resource = node.resource!;
    const pinned = problem.isChosen(node);
    const gate = gates.whyGate(node);
    const slow = gates.isSlow(node);
    const awaited = (holds[id] === 1 || isKind(resource, 'argoproj.io', 'Application')) && gates.isAwaited(node);
    // A second plan would take it for a Helm hook that we had made a Sync hook of.
    const argoHook = node.isHook && overriddenTypesOf(objects, resource).length > 0;
    const own = stored[id];
    let order = slow ? ONLY_SLOW : undefined;
    const { release, source } = storedOriginOf(resource, recordsSources);
    if (pinned || awaited || gate || argoHook || own || release || source) {
      order = {
        pinned: pinned || undefined,
        awaited: awaited || undefined,
        gate,
        argoHook: argoHook || undefined,
        slow: slow || undefined,
        release,
        source,
        edges: own,
      };
    }
    const waitsFor = reasons.linkTo(node);
    const need = slow ? slowNeeds[id] : undefined;
    const comment = waitsFor ? commentOn(waitsFor) : need && comesLast(need);
    const neededBy = pulledBy[id] && linkFrom(pulledBy[id], pulledBy, waves);
    return { resource, wave: waves[id], pinned, order, band: bands[id], waitsFor, neededBy, gate, comment };
  });

  const byUnit = new Map<string | undefined, Node[]>();
  if (ordered.some(({ phase }) => phase !== 'Sync'))
    for (const node of ordered) appendTo(byUnit, node.resource!.unit, node);
  const findings = [
    ...solution.findings,
    ...hooksSetAside(objects, setAside),
    ...units.flatMap((unit) =>
      unit.keepsAllHooks || !unit.deployer.hasWaves ? [] : phasesOutOfOrder(byUnit.get(unit.name) ?? []),
    ),
  ];
  return {
    objects,
    edges: solution.lateNeeds.length > 0 ? edges.concat(solution.lateNeeds) : edges,
    placed,
    lastWaves: gates.lastWaves,
    setAside,
    findings,
    waveOf: (resource) => (resource.external ? waveOf(resource.body) : waves[resource.position]),
  };
}
