// What becomes of an object that the inventory of another installation lists.
import { changedFields } from '../../change/meaning';
import { withoutSyncOptions } from '../../deployers/apply';
import { isContainer } from '../../deployers/apply/retention';
import { errorAt, Finding } from '../../findings/finding';
import { isCompactCrd } from '../../manifest/annotations';
import { appendTo } from '../../manifest/json';
import { isKind, labelOf, Resource } from '../../manifest/resource';
import { holdsData } from '../../model/data';
import { wasAppliedByUs } from '../apply/ownership';
import { ClusterState } from '../inventory/cluster-state';
import { isInventoryOf } from '../inventory/installations';
import { addressOf, Entry, Inventory } from '../inventory/inventory';
import { Target } from '../target';
import { differencesOf, Intent } from './intents';

/** An object that goes from another installation to a picked chart once it has been applied. */
export interface Move {
  readonly resource: Resource;
  readonly from: Inventory;
}

export interface Ownership {
  /** As given, but those that are left to their owner are skipped. */
  readonly intents: readonly Intent[];
  readonly leftToOwner: readonly Resource[];
  /** Those with a finding happen only if that is accepted, or nothing is applied at all. */
  readonly moves: readonly Move[];
  readonly findings: readonly Finding[];
}

interface Listing {
  readonly inventory: Inventory;
  readonly entry: Entry;
}

export function describeOwner({ chart, home }: Inventory): string {
  return `chart ${chart} in namespace ${home}`;
}

/** Whether the owner has given the object up, or has it as we do. Undefined if it has done neither. */
function consentOf(target: Target, intent: Intent, { inventory, entry }: Listing): 'moves' | 'shares' | undefined {
  const { resource, live } = intent;
  const chart = target.otherCharts.find((other) => isInventoryOf(other, inventory));
  const theirs = chart?.resources.find(({ key }) => key === resource.key);
  if (theirs)
    return isContainer(resource) || changedFields(theirs, resource, target.objects).length === 0 ? 'shares' : undefined;
  if (chart && !chart.partial) return 'moves';
  // What was kept for its data, or as a key to some, is not for whoever happens to use its name.
  const isKept =
    live && (holdsData(target.order, { ...resource, body: live }) !== 'no' || isKind(resource, '', 'Secret'));
  return entry.hasLeft && !isKept ? 'moves' : undefined;
}

function refusal(resource: Resource, owner?: Inventory): Finding {
  const unseen = 'was applied by cdk8s-waves, but not as part of this chart, and you may not read all inventories';
  const cause = `${labelOf(resource)} ${owner ? `belongs to ${describeOwner(owner)}` : unseen}`;
  const renamed = owner ? `. If that is this chart's former name, pass --renamed-from ${addressOf(owner)}` : '';
  return errorAt(resource, 'foreign-object', cause, `give it another name, unless it is to move here${renamed}`);
}

export function ownershipOf(target: Target, state: ClusterState, given: readonly Intent[]): Ownership {
  const listings = new Map<string, Listing[]>();
  for (const inventory of state.foreign)
    for (const entry of inventory.entries) appendTo(listings, entry.resource.key, { inventory, entry });
  const own = [...state.histories.values()].flatMap(({ inventories }) => inventories.flatMap(({ entries }) => entries));
  const listed = new Set(own.map(({ resource }) => resource.key));
  const recorded = target.charts.filter((chart) => chart.name !== undefined && !state.histories.get(chart)!.hidden);
  const mayHaveUnseenOwner = new Set(state.seesAll ? [] : recorded.flatMap(({ resources }) => resources));
  const [leftToOwner, moves, findings]: [Resource[], Move[], Finding[]] = [[], [], []];

  const intents = given.map((intent): Intent => {
    const { resource, live, body, skipped } = intent;
    if (skipped || isCompactCrd(body)) return intent;
    const owners = (listings.get(resource.key) ?? []).flatMap((listing) => {
      const consent = consentOf(target, intent, listing);
      if (consent === 'moves') moves.push({ resource, from: listing.inventory });
      return consent ? [] : [listing.inventory];
    });
    const isUnexplained = mayHaveUnseenOwner.has(resource) && !listed.has(resource.key) && !listings.has(resource.key);
    if (owners.length === 0 && !(isUnexplained && live && wasAppliedByUs(live))) return intent;
    if (!live && isContainer(resource)) return intent;

    const changes =
      live && differencesOf(target, { ...intent, body: withoutSyncOptions(body), live: withoutSyncOptions(live) });
    // Earlier releases let two installations list one object, which harms neither for as long as they agree.
    if (changes?.length === 0 && (listed.has(resource.key) || owners.length === 0)) return intent;
    // Many apps bring their namespace and their CRDs, and a copy that has all of ours serves.
    if (isContainer(resource) && changes?.every(({ after }) => after === undefined)) {
      leftToOwner.push(resource);
      return { ...intent, skipped: `it belongs to ${owners[0] ? describeOwner(owners[0]) : 'another installation'}` };
    }
    findings.push(refusal(resource, owners[0]));
    moves.push(...owners.map((from) => ({ resource, from })));
    return intent;
  });
  return { intents, leftToOwner, moves, findings };
}
