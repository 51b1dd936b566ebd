import { isDeepStrictEqual } from 'node:util';
import { Resource } from '../../manifest/resource';
import { tasksOf } from '../apply/steps';
import { configMapOf, deleteInventories, Entry, Inventory, KeyUse, writeInventory } from './inventory';
import { Failure } from '../failure';
import { versionToFinish } from './finished';
import { ownerAfterApply } from './installations';
import { isForbidden, shortenMessage } from '../client/messages';
import { Achieved, stateAfter } from './releases';
import { ClusterState, History } from './cluster-state';
import { PlacedChart, Target, titleOf } from '../target';

const ALL_DONE: Achieved = { isSent: () => true, hasSucceeded: () => true };

/**
 * Keeps one chart's inventory during an `apply`. An object is listed before it is sent, and until it is gone, so a run
 * that is killed loses track of nothing.
 */
export class InventoryWriter {
  private readonly history: History;
  private readonly forgotten = new Set<string>();
  private keys: readonly KeyUse[] = [];
  private isFinished = false;
  private written?: Inventory;
  private outdated: readonly Inventory[];
  private error?: string;

  public constructor(
    private readonly target: Target,
    private readonly chart: PlacedChart,
    state: ClusterState,
    private readonly folders: readonly string[],
    private readonly achieved: Achieved,
  ) {
    this.history = state.histories.get(chart)!;
    const isInPlace = ({ home, chart: name }: Inventory): boolean =>
      home === chart.home && name === this.history.recordedAs;
    this.written = this.history.inventories.find(isInPlace);
    this.outdated = this.history.inventories.filter((inventory) => !isInPlace(inventory));
    for (const { resource } of chart.partial ? [] : this.history.former)
      if (target.connection.serves(resource) && !state.live.has(resource.key)) this.forget(resource);
  }

  public noteKeys(keys: readonly KeyUse[]): void {
    this.keys = keys;
  }

  public noteFinished(): void {
    this.isFinished = true;
  }

  public forget({ key }: Resource): void {
    this.forgotten.add(key);
  }

  /** Writes what has changed. A failure stops nothing: this very run may mend the webhook that is in the way. */
  public async save(): Promise<void> {
    const { recordedAs, hidden } = this.history;
    // Writing an inventory that could not be read would lose its entries.
    if (recordedAs === undefined || hidden) return;
    const inventory = this.inventory(recordedAs);
    const isSame = this.written && isDeepStrictEqual(configMapOf(inventory), configMapOf(this.written));
    this.error = isSame ? undefined : await writeInventory(this.target.connection, inventory);
    if (this.error) return;
    this.written = inventory;
    if (!(await deleteInventories(this.target.connection, this.outdated))) this.outdated = [];
  }

  /** Only warns a user who is not allowed to keep an inventory. For any other cause, returns the failure. */
  public checkSaved(): Failure | undefined {
    const { recordedAs, hidden } = this.history;
    const reason = hidden ? `you may not list ConfigMaps in namespace ${this.chart.home}` : this.error;
    if (recordedAs === undefined || !reason) return undefined;
    const loss = `${titleOf(this.chart)} has no up-to-date inventory, so what leaves it may go unnoticed`;
    if (!hidden && !isForbidden(reason) && !reason.includes('denied'))
      return new Failure(loss, [shortenMessage(reason)], 'mend the cause, and run the command again');
    this.target.progress.warn(`${loss}: ${shortenMessage(reason)}`);
    return undefined;
  }

  private inventory(name: string): Inventory {
    const { chart, history } = this;
    const entries = new Map<string, Entry>();
    const former = history.former.map((entry) => (chart.partial ? entry : { ...entry, hasLeft: true }));
    for (const entry of chart.name === undefined ? [] : [...tasksOf(chart.steps), ...former]) {
      const { key, body } = entry.resource;
      if (body.metadata.name && !entries.has(key) && !this.forgotten.has(key)) entries.set(key, entry);
    }
    // A release stays on record while anything may be left of it, as its hooks may come back.
    const hasRest = chart.partial || history.former.some(({ resource }) => entries.has(resource.key));
    const releases = Object.assign({}, ...(hasRest ? history.inventories.map((earlier) => earlier.releases) : []));
    for (const release of history.releases)
      releases[release.id] = stateAfter(release, this.isFinished ? ALL_DONE : this.achieved, chart);
    return {
      chart: name,
      home: chart.home,
      entries: [...entries.values()],
      releases,
      folders: this.folders,
      ...ownerAfterApply(chart, history.inventories, hasRest),
      finished: this.finished(),
      keys: this.keys,
    };
  }

  private finished(): string | undefined {
    const before = this.history.inventories[0]?.finished;
    if (this.chart.partial) return before;
    const version = versionToFinish(this.target, this.chart);
    return version && (this.isFinished || version === before ? version : '');
  }
}
