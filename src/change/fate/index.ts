// The one answer to what a change does to each object that the cluster has.
import { APPLY } from '../../deployers/apply';
import { ProtectedKind } from '../../deployers/apply/retention';
import { cascades } from '../../deployers/definitions';
import { Deployer } from '../../deployers/deployer';
import { DELETED, destroys, Edit, Fate, Fates, STAYS, UPDATED } from '../../deployers/fate';
import { memoize } from '../../manifest/json';
import { identityOf, nameOf, Resource } from '../../manifest/resource';
import { holdsData } from '../../model/data';
import { ObjectIndex } from '../../model/object-index';
import { destinationOf, Unit } from '../../model/unit';
import { Sides, Update } from '../sides';
import { rejectionsOf } from '../rejections/rules';
import { spreadToContents } from './containers';
import { Held } from './definitions';
import { Owners } from './owners';
import { sideBySide } from './unknown-tools';

/** What a cluster has said already. */
export interface Known {
  /** Where `apply` makes the change, the protected kinds that the user gives up. What is removed is then deleted. */
  readonly alsoDelete?: ReadonlySet<ProtectedKind>;
  /** The keys of the updates that a server's dry run refused. Without it, rejections are predicted. */
  readonly rejected?: ReadonlySet<string>;
}

/** An old object, and what the new side has for it. */
export interface Passage {
  readonly old: Resource;
  /** The new object, or else the copy that another unit keeps. */
  readonly now?: Resource;
  readonly update?: Update;
}

/** The fates of the old objects of one cluster. */
export class ClusterFates {
  /** Those that the new side has too, but that their old owner deletes, or may. */
  public readonly uprooted = new Set<Resource>();

  private readonly fates = new Map<Resource, Fates>();
  /** The kinds and names that a unit's successor has in a new place. */
  private readonly relocatedFrom = memoize((unit: Unit) => {
    const successor = this.owners.units.successorOf(unit);
    const isElsewhere = successor && destinationOf(successor) !== destinationOf(unit);
    const identitiesIn = ({ documents, sync }: Unit): string[] =>
      documents.map(({ body }) => identityOf(body, sync?.namespace));
    const earlier = new Set(isElsewhere ? [] : identitiesIn(unit));
    const identities = successor ? identitiesIn(successor) : [];
    const fresh = successor?.documents.filter((_, at) => !earlier.has(identities[at]));
    return new Set(fresh?.map(({ body }) => `${body.kind} ${nameOf(body)}`));
  });

  public constructor(
    public readonly owners: Owners,
    private readonly sides: Sides<ObjectIndex>,
    passages: readonly Passage[],
    private readonly known: Known,
  ) {
    for (const { old, now, update } of passages) {
      let fates = this.fatesByOwner(old, now);
      if (now && fates.some(destroys)) this.uprooted.add(old);
      else if (update) fates = this.fatesOfUpdate(update);
      if (fates.length > 1 || fates[0] !== UPDATED) this.fates.set(old, fates);
    }
    spreadToContents(this.fates, sides);
  }

  /** Whether anything happens to an old object, but for a plain update. */
  public get areEventful(): boolean {
    return this.fates.size > 0;
  }

  public of(old: Resource): Fates {
    return this.fates.get(old) ?? STAYS;
  }

  /** Whether an old object is gone for good, or may be. */
  public mayGo(old: Resource): boolean {
    return this.of(old).some(({ outcome }) => outcome === 'deleted');
  }

  /** Whether an old Application, Kustomization or HelmRelease is deleted with what it deployed, or may be. */
  public takesContents(old: Resource): boolean {
    return cascades(old.body) && this.mayGo(old);
  }

  /** Whether the unit of an old object makes its like in another namespace or cluster. */
  public isRelocated(old: Resource): boolean {
    const { unit } = this.held(old, 'before');
    return !!unit && this.relocatedFrom(unit).has(`${old.kind} ${old.name}`);
  }

  /** How to have an object outlive its old owner. A deployer goes by the marks that it has in the cluster. */
  public howToKeep(old: Resource): string {
    const { howToKeep } = this.held(old, 'before').unit?.deployer ?? APPLY;
    return `${howToKeep}, and let that reach the cluster before this change`;
  }

  /** Each tool that may deploy an object. */
  public toolsFor(resource: Resource): Deployer[] {
    const unit = this.sides.after.platform.unitOf(resource) ?? this.sides.before.platform.unitOf(resource);
    return this.known.alsoDelete ? [APPLY] : this.owners.units.toolsFor(unit);
  }

  /** What each of those tools makes of an update, if the server answers so. */
  public byToolOf({ before, after }: Update, rejection?: Edit['rejection']): Fate[] {
    const now = this.held(after, 'after');
    const circumstances = {
      isOfCrdsFolder: now.origin.isOfCrdsFolder,
      definition: this.owners.units.definitionOf(now.unit, 'after')?.body,
    };
    return this.toolsFor(after).map((tool) =>
      tool.deletesAfterSync(after.body)
        ? { outcome: 'replaced', because: 'it is a hook' }
        : tool.updateOf({ before: before.body, after: after.body, rejection }, circumstances),
    );
  }

  public held(resource: Resource, side: keyof Sides<unknown>): Held {
    const { body, origin, namespace } = resource;
    return { body, origin, namespace, unit: this.sides[side].platform.unitOf(resource) };
  }

  private fatesByOwner(old: Resource, now?: Resource): Fates {
    if (this.known.alsoDelete) return now ? STAYS : [DELETED];
    if (now) return this.owners.fatesOf(this.held(old, 'before'), this.held(now, 'after'));
    return this.owners.fatesOf(this.held(old, 'before'), undefined, holdsData(this.sides.before, old));
  }

  private fatesOfUpdate(update: Update): Fates {
    const { rejected } = this.known;
    const certain = rejected ? undefined : rejectionsOf(this.sides.after, update).find(({ unless }) => !unless);
    const isRejected = rejected ? rejected.has(update.after.key) : certain !== undefined;
    const status = isRejected ? (certain?.status ?? 'Invalid') : undefined;
    return sideBySide(this.toolsFor(update.after), this.byToolOf(update, status));
  }
}

/** The reasons of all the fates in one sentence, or undefined if none is needed. */
export function reasonFor(fates: Fates): string | undefined {
  const [first, ...others] = [...new Set(fates.flatMap(({ because }) => because ?? []))];
  return others.length > 0 ? `${first}, but ${others.join(', and ')}` : first;
}
