import { appendTo, KubeObject } from '../manifest/json';
import { identityOf } from '../manifest/resource';
import { Cluster, clustersOf } from '../model/clusters';
import { Platform } from '../model/platform';
import { mayShareCluster, Unit } from '../model/unit';
import { Sides } from './sides';
import { isSame } from './meaning/differences';

/** The old and the new units of one cluster, with those that it shares with others. */
type Pair = Sides<readonly Unit[]>;

/** A pair, and whether any unit of its own is on both sides. */
interface Draft {
  pair: Pair;
  isMatched: boolean;
}

/** The same unit on the other side. A chart that starts or stops naming its cluster stays where it is. */
function namesakeIn(platform: Platform, unit: Unit): Unit | undefined {
  return platform.named([unit.name]).find((other) => mayShareCluster(unit, other));
}

function membersOf({ units, shared }: Cluster): Unit[] {
  return [...units, ...shared];
}

/**
 * Pairs the clusters that have a unit in common. A change may take away all that told two clusters apart, so one
 * cluster can be in two pairs, and each gets only the units that its other side has too or that are new or gone.
 */
function pairByUnits(old: Platform, now: Platform): Draft[] {
  const [oldClusters, newClusters] = [clustersOf(old), clustersOf(now)];
  const homes = new Map(newClusters.flatMap((cluster) => cluster.units.map((unit) => [unit, cluster])));
  const restricted = (cluster: Cluster, partner: Cluster, side: Platform): Unit[] => {
    const members = new Set<Unit | undefined>([...membersOf(partner), undefined]);
    return membersOf(cluster).filter((unit) => members.has(namesakeIn(side, unit)));
  };
  const sharedIn = (side: Platform, { shared }: Cluster): Unit[] =>
    shared.flatMap((unit) => namesakeIn(side, unit) ?? []);

  const unmatched = new Set(newClusters);
  const drafts = oldClusters.flatMap((cluster): Draft[] => {
    const partners = new Set(cluster.units.flatMap((unit) => homes.get(namesakeIn(now, unit)!) ?? []));
    if (partners.size === 0)
      return [{ pair: { before: membersOf(cluster), after: sharedIn(now, cluster) }, isMatched: false }];
    return [...partners].map((partner) => {
      unmatched.delete(partner);
      const pair = { before: restricted(cluster, partner, now), after: restricted(partner, cluster, old) };
      return { pair, isMatched: true };
    });
  });
  for (const cluster of unmatched)
    drafts.push({ pair: { before: sharedIn(old, cluster), after: membersOf(cluster) }, isMatched: false });
  return drafts;
}

interface Held {
  readonly unit: Unit;
  readonly body: KubeObject;
}

/** The objects that the first units have and the others lack, by identity. */
function onlyIn(units: readonly Unit[], others: readonly Unit[]): Map<string, Held> {
  const held = new Map<string, Held>();
  for (const unit of units) for (const { body } of unit.documents) held.set(identityOf(body), { unit, body });
  for (const { documents } of others) for (const { body } of documents) held.delete(identityOf(body));
  return held;
}

/** Where objects leave one pair and turn up in another, the likeliest first. */
function movesAmong(drafts: readonly Draft[]): { from: Draft; to: Draft }[] {
  const arrivals = new Map<string, (Held & { to: Draft })[]>();
  for (const to of drafts)
    for (const [identity, held] of onlyIn(to.pair.after, to.pair.before)) appendTo(arrivals, identity, { ...held, to });
  const moves = (arrivals.size > 0 ? drafts : []).flatMap((from) => {
    const weights = new Map<Draft, number>();
    for (const [identity, left] of onlyIn(from.pair.before, from.pair.after)) {
      for (const { to, unit, body } of arrivals.get(identity) ?? [])
        if (mayShareCluster(left.unit, unit))
          weights.set(to, (weights.get(to) ?? 0) + (isSame(left.body, body) ? 2 : 1));
    }
    return [...weights].map(([to, weight]) => ({ from, to, weight }));
  });
  return moves.sort((a, b) => b.weight - a.weight);
}

/** Each cluster that is gone, with each new one that may be the same. */
function replacementsAmong(drafts: readonly Draft[]): { from: Draft; to: Draft }[] {
  const unmatched = drafts.filter(({ isMatched }) => !isMatched);
  const gone = unmatched.filter(({ pair }) => pair.before.length > pair.after.length);
  const fresh = unmatched.filter(({ pair }) => pair.after.length > pair.before.length);
  const mayBeOne = (from: Pair, to: Pair): boolean =>
    from.before.every((old) => to.after.every((unit) => mayShareCluster(old, unit)));
  return gone.flatMap((from) => fresh.filter((to) => mayBeOne(from.pair, to.pair)).map((to) => ({ from, to })));
}

/** Both as one, unless the model would keep their units apart even in one site. */
function joined(a: Pair, b: Pair): Pair | undefined {
  const [before, after] = [[...new Set([...a.before, ...b.before])], [...new Set([...a.after, ...b.after])]];
  const fit = (units: Unit[]): boolean =>
    clustersOf(new Platform(units.map((unit) => ({ ...unit, site: '', outerSite: undefined })))).length <= 1;
  return fit(before) && fit(after) ? { before, after } : undefined;
}

/**
 * Pairs the old units of each cluster with its new ones. Two sites may well be one cluster, and an object that moves
 * from one to the other is taken for a sign of that.
 */
export function pairClusters(old: Platform, now: Platform): Pair[] {
  const drafts = pairByUnits(old, now);
  if (drafts.length < 2) return drafts.map(({ pair }) => pair);
  // A cluster whose units all have new names, and perhaps its objects too.
  for (const { from, to } of [
    ...movesAmong(drafts.filter(({ isMatched }) => !isMatched)),
    ...replacementsAmong(drafts),
  ]) {
    const pair = from.isMatched || to.isMatched ? undefined : joined(from.pair, to.pair);
    if (pair) for (const draft of [from, to]) Object.assign(draft, { pair, isMatched: true });
  }
  // Each is widened by itself, since staging and production may both hand an object to one site that serves them.
  const widened = new Map(drafts.map(({ pair }) => [pair, pair]));
  const widen = (pair: Pair, other: Pair): void =>
    void widened.set(pair, joined(widened.get(pair)!, other) ?? widened.get(pair)!);
  for (const { from, to } of movesAmong(drafts)) {
    widen(from.pair, to.pair);
    widen(to.pair, from.pair);
  }
  return [...widened.values()];
}
