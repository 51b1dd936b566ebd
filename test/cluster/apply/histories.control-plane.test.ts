import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { playHistory, World } from '../../cli/apply/histories';
import { crd, object } from '../../cli/apply/objects';
import { scratch } from '../../support/charts';
import {
  applyObjects,
  createNamespace,
  eventually,
  kubectl,
  listObjects,
  startWavesWith,
  waitHealthy,
} from '../harness';

jest.setTimeout(300_000);

const KUBECTL = execFileSync('sh', ['-c', 'command -v kubectl'], { encoding: 'utf8' }).trim();
const FAULTY = `#!/bin/sh
count() { echo >>"$COUNTS/$1"; wc -l <"$COUNTS/$1"; }
[ "$(count calls)" -lt "$KILL_AT" ] || { kill -KILL "$PPID"; exit 1; }
case "$*" in *" get "*)
  n=$(count reads)
  [ "$n" -lt "$FAIL_AT" ] || [ "$n" -ge "$FAIL_UNTIL" ] || { echo "Error from server (InternalError): no" >&2; exit 1; };;
esac
exec "${KUBECTL}" "$@"`;

function realWorld(namespace: string): World {
  const bin = scratch();
  writeFileSync(join(bin, 'kubectl'), FAULTY, { mode: 0o755 });
  createNamespace(namespace);
  return {
    namespace,
    objects: () =>
      eventually(() => {
        const objects = listObjects('configmaps,secrets,persistentvolumeclaims,buckets', namespace);
        expect(objects.map(({ status }) => status?.phase)).not.toContain('Pending');
        return objects;
      }),
    async run(args, fault) {
      const { killAt = 999, failReadAt = 999, times = 0 } = (fault ?? {}) as Record<string, number>;
      const limits = { KILL_AT: `${killAt}`, FAIL_AT: `${failReadAt}`, FAIL_UNTIL: `${failReadAt + times}` };
      const env = { PATH: `${bin}:${process.env.PATH}`, COUNTS: scratch(), ...limits };
      const status = await startWavesWith(env, ...args).exited;
      // As if they had expired.
      if (status === null) kubectl(['delete', 'leases', '--all', `--namespace=${namespace}`]);
      return status;
    },
  };
}

beforeAll(async () => {
  const spec = { capacity: { storage: '1Gi' }, accessModes: ['ReadWriteOnce'], hostPath: { path: '/nowhere' } };
  const volumes = Array.from({ length: 20 }, (_, n) => object('v1', 'PersistentVolume', `disk-${n}`, { spec }));
  applyObjects(crd('Bucket'), ...volumes);
  await waitHealthy('crd', 'buckets.example.com');
});

test("in random histories of two apps no data is lost unasked, neither touches the other's, and status is true", async () => {
  const played = await Promise.all([16, 19, 30].map((seed) => playHistory(realWorld(`history-${seed}`), seed, 12)));

  expect(played.flat()).toEqual(
    expect.arrayContaining([
      'apply 0',
      'apply 1',
      'killed',
      'moved',
      'deleted',
      'data deleted',
      'status passed',
      'status failed',
    ]),
  );
});
