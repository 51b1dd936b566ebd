import { KubectlCall } from '../../../src/cluster/client/host';
import { virtualClock } from '../../support/clock';
import { FakeCluster } from './fake-cluster';
import { playHistory, World } from './histories';

const HISTORIES = Number(process.env.HISTORIES ?? 40);

function fakeWorld(): World {
  const cluster = new FakeCluster();
  let now = cluster.clock.now();
  return {
    namespace: 's',
    objects: async () => [...cluster.objects.values()],
    run: (args, fault) =>
      new Promise((ended) => {
        let [calls, reads] = [0, 0];
        const isKilled = () => !!fault && 'killAt' in fault && calls >= fault.killAt;
        const kubectl = async (call: KubectlCall) => {
          calls++;
          if (isKilled()) return new Promise<never>(() => ended(null));
          const isFailing = fault && 'failReadAt' in fault && call.args.includes('get') && ++reads >= fault.failReadAt;
          return isFailing && reads < fault.failReadAt + fault.times
            ? { ok: false, stdout: '', stderr: 'Error from server (InternalError): an error on the server' }
            : cluster.kubectl(call);
        };
        // An hour later, when the Lease of a killed run has expired.
        const time = virtualClock((now += 3_600_000));
        const sleep: typeof time.sleep = (...wait) => (isKilled() ? new Promise(() => undefined) : time.sleep(...wait));
        const clock = { ...time, sleep };
        void cluster.run(args, { kubectl, clock }).then(({ status }) => ended(status));
      }),
  };
}

test("in random histories of two apps no data is lost unasked, neither touches the other's, and status is true", async () => {
  const events: string[] = [];
  for (let seed = 1; seed <= HISTORIES; seed++) events.push(...(await playHistory(fakeWorld(), seed, 20)));

  // The promises would also hold of a command that never did anything.
  const expected = ['apply 0', 'apply 1', 'delete 0', 'killed', 'changed', 'moved', 'deleted', 'data deleted'];
  for (const event of [...expected, 'status passed', 'status failed'])
    expect([event, events.filter((each) => each === event).length >= 5]).toEqual([event, true]);
});
