import { bundles, claim, configMap, inWave, object, ordered, secret } from './objects';

/** At a command's nth call of kubectl, or at its nth read and so many after it. */
export type Fault = { killAt: number } | { failReadAt: number; times: number };

/** One namespace of a cluster, fake or real. */
export interface World {
  readonly namespace: string;
  /** The exit status, which a run that is killed does not have. */
  run(args: string[], fault?: Fault): Promise<number | null>;
  objects(): Promise<any[]>;
}

const MAKERS: Record<string, (path: string) => any> = {
  ConfigMap: configMap,
  Secret: (path) => secret(path, {}),
  PersistentVolumeClaim: (path) => ordered({ slow: true }, claim(path)),
  Bucket: (path) => object('example.com/v1', 'Bucket', path),
};
/** Both apps draw on these, so that they collide. */
const [NAMES, CHARTS] = [
  ['a', 'b', 'c', 'd', 'e'],
  ['shop', 'blog', 'store'],
];
const DESTROYING = ['--delete-claims', '--delete-custom-resources'];
/** Says which app wrote the object, and at which step. */
const VERSION = 'example.com/version';

interface App {
  readonly name: string;
  chart: string;
  /** By `Kind/name`, the version. */
  readonly files: Map<string, string>;
}

const holdsData = (key: string) => /^(PersistentVolumeClaim|Bucket)\//.test(key);
const writerOf = (version: string) => version.split(' ')[0];

function generator(seed: number): (below: number) => number {
  let state = seed;
  return (below) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((((state ^ (state >>> 15)) >>> 0) / 2 ** 32) * below);
  };
}

/** Plays one random history, and checks each run by what it did to the cluster. Returns what happened, for counting. */
export async function playHistory(world: World, seed: number, steps: number): Promise<string[]> {
  const random = generator(Math.imul(seed, 2654435761));
  const pick = <T>(items: readonly T[]): T => items[random(items.length)];
  const apps: App[] = ['one', 'two'].map((name, position) => ({
    name,
    chart: CHARTS[position],
    files: new Map([[`ConfigMap/${name}`, `${name} 0`]]),
  }));
  /** The objects that a person has let an app take. The run that was to do so may have been killed. */
  const granted = new Set<string>();
  const [story, events]: string[][] = [[`seed ${seed}`], []];
  const check = (holds: boolean, what: string) => {
    if (!holds) throw new Error([what, ...story].join('\n'));
  };

  const folderOf = ({ name: app, chart, files }: App) => {
    const objects = [...files].map(([key, version]) => {
      const [kind, name] = key.split('/');
      return inWave(0, MAKERS[kind](`${world.namespace}/${name}`), { [VERSION]: version });
    });
    const waves = [
      objects.filter(({ kind }) => kind === 'ConfigMap'),
      objects.filter(({ kind }) => kind !== 'ConfigMap'),
    ];
    return bundles(
      ...waves.map((some, wave) => ({ chart, app, wave, objects: some })).filter((file) => file.objects.length > 0),
    );
  };
  const look = async () => {
    const all = (await world.objects()).filter(({ metadata }) => !metadata.deletionTimestamp);
    const entries = all
      .filter(({ metadata }) => metadata.annotations?.[VERSION])
      .map(
        ({ kind, metadata }) =>
          [`${kind}/${metadata.name}`, { uid: metadata.uid, version: metadata.annotations[VERSION] }] as const,
      );
    const records = all
      .filter(({ data }) => data?.chart)
      .map(({ data }) => ({ ...JSON.parse(data.chart), listed: data.objects }));
    return { objects: new Map<string, { uid: string; version: string }>(entries), records };
  };

  const lists = ({ records }: { records: any[] }, owner: App, key: string) => {
    const [kind, name] = key.split('/');
    return records.some(
      (each) => each.app === owner.name && each.listed.includes(`"${kind}","${world.namespace}","${name}"`),
    );
  };

  /** Edits the files, and returns what the person who did that would accept. */
  const edit = (app: App, other: App, step: number): string[] => {
    const version = `${app.name} ${step}`;
    const movable = ({ files }: App) => [...files.keys()].slice(1);
    const [own, theirs] = [pick(movable(app)), pick(movable(other))];
    const action = pick([
      'add',
      'add',
      'add',
      'change',
      'remove',
      'remove',
      'rename',
      'rename chart',
      'move',
      'nothing',
    ]);
    if (action === 'add') app.files.set(`${pick(Object.keys(MAKERS))}/${pick(NAMES)}`, version);
    if (action === 'change') app.files.set(pick([...app.files.keys()]), version);
    if (action === 'rename chart') app.chart = pick(CHARTS);
    if (own && (action === 'remove' || action === 'rename')) {
      app.files.delete(own);
      if (action === 'rename') app.files.set(own.replace(/\/.*/, `/${pick(NAMES)}`), version);
      return [[], [`data-removed:${own}`], [`data-left-behind:${own}`]][random(3)];
    }
    if (!theirs || action !== 'move') return [];
    other.files.delete(theirs);
    app.files.set(theirs, version);
    granted.add(`${app.name} ${theirs}`);
    return [`foreign-object:${theirs}`];
  };

  let before = await look();
  for (let step = 1; step <= steps; step++) {
    const [app, other] = random(2) ? apps : apps.toReversed();
    const waivers = edit(app, other, step);
    const formerNames = ({ records }: typeof before) =>
      records.filter((each) => each.app === app.name && each.name !== app.chart);
    const renamed = random(4) ? formerNames(before).map(({ name }) => `--renamed-from=${world.namespace}/${name}`) : [];
    const [verb, ...flags] = random(12)
      ? ['apply', ...pick([[], ['--prune'], ['--prune'], ['--prune', ...DESTROYING]])]
      : ['delete', '--yes', ...pick([[], DESTROYING])];
    const fault = [{ killAt: 4 + random(14) }, { failReadAt: 1 + random(5), times: pick([1, 1, 99]) }][random(6)];
    const args = [...flags, ...renamed, ...waivers.map((waiver) => `--waive=${waiver}`)];
    const folder = folderOf(app);

    const status = await world.run([verb, folder, ...args], fault);

    story.push(
      `${app.name} as ${app.chart} [${[...app.files.keys()]}]: ${verb} ${args.join(' ')} ${JSON.stringify(fault ?? '')} = ${status}`,
    );
    events.push(status === null ? 'killed' : `${verb} ${status}`);
    const after = await look();
    for (const [key, { uid, version }] of before.objects) {
      const now = after.objects.get(key);
      if (now?.uid === uid && now?.version === version) continue;
      const isGivenUp = key.startsWith('ConfigMap/') && !other.files.has(key) && !!now;
      const isOwn = writerOf(version) === app.name;
      // Whoever drops an object while a move is half done leaves it to the other.
      const isHandedBack = lists(before, app, key) && !lists(before, other, key) && !other.files.has(key);
      check(
        isOwn || granted.has(`${app.name} ${key}`) || isGivenUp || isHandedBack,
        `${key} of the other app was touched`,
      );
      const isAsked = flags.includes(DESTROYING[0]) && (verb === 'delete' || waivers.includes(`data-removed:${key}`));
      check(now?.uid === uid || !holdsData(key) || isAsked, `the data of ${key} was deleted unasked`);
      if (!isOwn) granted.delete(`${app.name} ${key}`);
      events.push(!isOwn ? 'moved' : now ? 'changed' : holdsData(key) ? 'data deleted' : 'deleted');
    }
    before = after;

    const isPassed = (await world.run(['status', folder])) === 0;
    const hasAll = [...app.files].every(([key, version]) => after.objects.get(key)?.version === version);
    const extra = [...after.objects].filter(
      ([key, { version }]) => writerOf(version) === app.name && !app.files.has(key),
    );
    // What a chart of a former name has left is that chart's, and after a move that was killed the other app has it.
    const hasNoMore = formerNames(after).length > 0 || extra.every(([key]) => lists(after, other, key));
    check(!isPassed || (hasAll && hasNoMore), 'status passed, and the cluster is not as the files have it');
    const hasLeftovers = [...after.objects.keys()].some((key) => !app.files.has(key) && lists(after, app, key));
    const isSettled =
      verb === 'apply' && status === 0 && flags.includes('--prune') && !hasLeftovers && granted.size === 0;
    check(isPassed || !isSettled, 'status failed, and the cluster is as the files have it');
    events.push(isPassed ? 'status passed' : 'status failed');
  }
  return events;
}
