import { join } from 'node:path';
import { readdirSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { Fate, Row, watchedIn } from '../../change/removals/table';
import { folderWith } from '../../input/files/support';
import { Files } from '../../input/repository/support';
import { commit, eventually, tryKubectl } from '../harness';

type Sight = 'gone' | 'new uid' | 'changed' | 'untouched';
type Snapshot = Map<string, any>;

const SIGHTS: Record<Fate, Sight[]> = {
  deleted: ['gone'],
  'left-behind': ['untouched'],
  refused: ['untouched'],
  replaced: ['new uid'],
  'may-be-replaced': ['new uid', 'changed'],
  updated: ['changed'],
};

const keyOf = (kind: string, namespace: string | undefined, name: string) => `${kind}/${namespace}/${name}`;

/** One kind at a time, since a kind may be gone with its CRD. */
function snapshotOf(rows: readonly Row<unknown>[]): Snapshot {
  const live = [...new Set(rows.flatMap(watchedIn).map(({ kind }) => kind))].flatMap((kind) => {
    const { status, stdout, stderr } = tryKubectl(['get', kind, '--all-namespaces', '--output=json']);
    if (status !== 0 && !/doesn't have a resource type|could not find the requested/.test(stderr))
      throw new Error(stderr);
    return status === 0 ? JSON.parse(stdout).items : [];
  });
  return new Map(live.map((each) => [keyOf(each.kind, each.metadata.namespace, each.metadata.name), each]));
}

function sightOf(before: any, after: any): Sight {
  if (!after) return 'gone';
  if (after.metadata.uid !== before.metadata.uid) return 'new uid';
  const contentOf = ({ metadata: { labels, annotations, deletionTimestamp }, spec, data, subjects }: any) => [
    labels,
    annotations,
    deletionTimestamp,
    spec,
    data,
    subjects,
  ];
  return isDeepStrictEqual(contentOf(before), contentOf(after)) ? 'untouched' : 'changed';
}

/** Tells what has become of the rows' objects since it was made. */
export class Observer {
  public static async of(rows: readonly Row<unknown>[]): Promise<Observer> {
    const keys = rows.flatMap(watchedIn).map(({ kind, namespace, name }) => keyOf(kind, namespace, name));
    return eventually(
      () => {
        const before = snapshotOf(rows);
        expect(keys.filter((key) => !before.has(key))).toEqual([]);
        return new Observer(rows, before);
      },
      { seconds: 120 },
    );
  }

  private after: Snapshot = new Map();

  private constructor(
    private readonly rows: readonly Row<unknown>[],
    private readonly before: Snapshot,
  ) {}

  public look(): void {
    this.after = snapshotOf(this.rows);
  }

  /** Waits for the table's outcome, or else gives up, and then leaves time for what must not happen. */
  public async settle(): Promise<void> {
    const isAsListed = (row: Row<unknown>) => isDeepStrictEqual(this.fatesIn(row), row.fates);
    for (let round = 0; round < 40 && !this.rows.every(isAsListed); round++) {
      await sleep(2000);
      this.look();
    }
    await sleep(12_000);
    this.look();
  }

  /** The table's fate where the cluster agrees with it, and otherwise what was seen. */
  public fatesIn(row: Row<unknown>): Record<string, string> {
    const fates = watchedIn(row).map(({ label, fate, kind, namespace, name }) => {
      const key = keyOf(kind, namespace, name);
      const sight = sightOf(this.before.get(key), this.after.get(key));
      const agrees = SIGHTS[fate].includes(sight) || (row.isMove && fate === 'updated' && sight === 'untouched');
      return [label, agrees ? fate : sight];
    });
    return Object.fromEntries(fates);
  }
}

/** Commits the files in place of their top folders. */
export function publish(files: Files): string {
  const root = folderWith(files);
  return commit(Object.fromEntries(readdirSync(root).map((name) => [name, join(root, name)])));
}
