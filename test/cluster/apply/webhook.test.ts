import {
  eventually,
  exists,
  getObject,
  kubectl,
  kubectlJson,
  startWaves,
  tryKubectl,
  waitHealthy,
  waves,
} from '../harness';
import { guardedApp, REFUSED_HANDSHAKE } from './guarded-app';

const expectAdmitted = (name: string) =>
  expect(getObject('configmap', 'settings', name).data).toEqual({ colour: 'blue', admitted: 'yes' });

test('one kubectl apply of the same bundles fails', () => {
  const { status, stderr } = tryKubectl(['apply', '--filename', guardedApp('control')]);

  expect(stderr).toContain('failed calling webhook');
  expect(status).toBe(1);
});

test('apply succeeds ten times out of ten, each time with a new webhook that starts slowly and gets its CA late', async () => {
  for (const batch of [
    [1, 2, 3, 4, 5],
    [6, 7, 8, 9, 10],
  ]) {
    const names = batch.map((run) => `run-${run}`);

    const results = await Promise.all(names.map((name) => waves('apply', guardedApp(name), '--timeout=80s')));

    expect(results.filter(({ status }) => status !== 0)).toEqual([]);
    for (const name of names) {
      expectAdmitted(name);
      expect(kubectl(['logs', '--namespace', name, 'deployment/webhook'])).toContain(REFUSED_HANDSHAKE);
    }
  }
}, 200_000);

test('killed in the middle of a wave and repeated, it converges, and applying again then changes nothing', async () => {
  const folder = guardedApp('interrupted');
  const first = startWaves('apply', folder);
  await eventually(() => getObject('deployment', 'webhook', 'interrupted'));
  expect(await first.stop('SIGKILL')).toBeNull();
  expect(exists('configmap', 'settings', 'interrupted')).toBe(false);

  expect(await waves('apply', folder)).toMatchObject({ status: 0 });
  expectAdmitted('interrupted');

  await waitHealthy('deployment', 'webhook', 'interrupted');
  const versions = () =>
    kubectlJson(['get', '--filename', folder]).items.map(({ kind, metadata }) => `${kind} ${metadata.resourceVersion}`);
  const before = versions();
  expect(await waves('apply', folder)).toMatchObject({ status: 0 });
  expect(versions()).toEqual(before);
  expect(before).toHaveLength(9);
});
