import { parseWave, SYNC_WAVE } from '../manifest/annotations';
import { Finding } from '../manifest/finding';
import { phaseOf } from '../model/hooks';
import { ObjectIndex } from '../manifest/object-index';
import { annotationOf, Document, Resource } from '../manifest/resource';
import { withDefinedKinds } from './defined-kinds';
import { Edge, Rule } from './edge';
import { fileOrder } from './file-order';
import { Arc, Graph, Node } from './graph';
import { asSyncHook, hookSetAside, phasesOutOfOrder, upgradeOnlyHook } from './install-hooks';
import { Link, linksAlong, waitComment } from './link';
import { Reasons } from './reasons';
import { canJudgeHealth } from '../model/health';
import { StoredOrder } from '../manifest/stored-order';
import { edgesToStore, storedEdges } from './stored-edges';
import { isFoundation, slowBecause } from '../model/ends';
import { inferEdges } from './rules';
import { Band, BANDS, solve } from './solve';

export interface PlanOptions {
  /** What earlier charts install. */
  readonly external?: readonly Document[];
  /** Keeps the hooks that no install runs among the others, because Argo CD knows to leave them alone. */
  readonly argoCdOnly?: boolean;
  /** A later chart depends on this one, so its workloads come before its last wave. */
  readonly followed?: boolean;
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

export interface Plan {
  readonly objects: ObjectIndex;
  readonly edges: readonly Edge[];
  /** In apply order. */
  readonly placed: readonly PlannedObject[];
  /** The wave of slow objects, if there is one. */
  readonly lastWave?: number;
  /** The hooks that an install must never run. */
  readonly setAside: readonly Resource[];
  readonly findings: readonly Finding[];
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

/** Whether a later object waits for it, directly or as one of a group. */
function isAwaited(node: Node, waves: Float64Array): boolean {
  const reached = new Set([node]);
  for (const { outgoing } of reached) {
    for (const { to, gap, kept } of outgoing) {
      if (kept && gap > 0 && waves[to.id] > waves[node.id]) return true;
      if (kept && !to.resource) reached.add(to);
    }
  }
  return false;
}

/** Gives every object a wave. It always returns a plan, which must not be used if a finding is an error. */
export function planWaves(documents: readonly Document[], options: PlanOptions = {}): Plan {
  const applied: Document[] = [];
  const withheld: Document[] = [];
  for (const document of withDefinedKinds(documents)) {
    const body = asSyncHook(document.body);
    (options.argoCdOnly || phaseOf(body) ? applied : withheld).push(
      body === document.body ? document : { ...document, body },
    );
  }
  const objects = new ObjectIndex(applied, options.external);
  const declared = storedEdges(objects).concat(options.declared?.(objects) ?? []);
  const edges = inferEdges(objects, declared);
  const graph = new Graph(objects.own, edges);

  const pins = new Map<Node, number>();
  for (const node of graph.nodes) {
    const pin =
      node.resource && (parseWave(annotationOf(node.resource.body, SYNC_WAVE)) ?? options.pinOf?.(node.resource));
    if (pin !== undefined) pins.set(node, pin);
  }

  const { waves, bands, pulledBy, findings } = solve(objects, graph, pins);
  const ordered = fileOrder(graph, waves);
  const highest = ordered.reduce(
    (wave, { id, phase }) => (phase === 'Sync' ? Math.max(wave, waves[id]) : wave),
    BANDS.last,
  );
  const slowness = ({ id, resource, phase }: Node): string | undefined =>
    phase === 'Sync' && waves[id] === highest ? slowBecause(objects, resource!) : undefined;
  // A bundle's waves all stay as written, but only some were chosen by the user.
  const isPinned = (node: Node): boolean =>
    node.resource!.order ? node.resource!.order.pinned === true : pins.has(node);
  const reasons = new Reasons(
    graph,
    waves,
    (node) => isPinned(node) || bands[node.id] === 'postSync' || slowness(node) !== undefined,
  );

  const toStore = edgesToStore(objects, declared);
  const orderOf = (node: Node): StoredOrder | undefined => {
    const { group, kind } = node.resource!;
    const pinned = isPinned(node) || undefined;
    const awaited =
      (!isFoundation(node.resource!) && canJudgeHealth(group, kind) && isAwaited(node, waves)) || undefined;
    const slow = (phaseOf(node.resource!.body) === 'Sync' && waves[node.id] === lastWave) || undefined;
    const own = toStore.get(node.resource!);
    return (pinned ?? awaited ?? slow ?? own) && { pinned, awaited, slow, edges: own };
  };
  const lastWave = ordered.some(slowness) ? highest : undefined;

  const placed = ordered.map((node): PlannedObject => {
    const waitsFor = reasons.linkTo(node);
    const slow = waitsFor ? undefined : slowness(node);
    return {
      resource: node.resource!,
      wave: waves[node.id],
      pinned: isPinned(node),
      order: orderOf(node),
      band: bands[node.id],
      waitsFor,
      neededBy: pulledBy[node.id] && linkFrom(pulledBy[node.id]!, pulledBy, waves),
      comment: waitsFor ? waitComment(waitsFor) : slow && `comes last: it waits for ${slow}, and nothing waits for it`,
    };
  });

  // Charts often give one name to an install hook and a delete hook, so each is identified alone.
  const setAside = withheld.map((document) => new ObjectIndex([document]).own[0]);
  return {
    objects,
    edges,
    placed,
    lastWave,
    setAside,
    findings: [
      ...findings,
      ...objects.ofKind('batch', 'Job').concat(objects.ofKind('', 'Pod')).flatMap(upgradeOnlyHook),
      ...setAside.map(hookSetAside),
      ...(options.argoCdOnly ? [] : phasesOutOfOrder(ordered)),
    ],
  };
}
