import { claim, configMap, deployment, handWritten, HOOK, inWave, job } from '../../cli/apply/objects';
import { exists, getObject, listObjects, waves } from '../harness';

const mounting = (volume: object) => ({
  pod: { volumes: [{ name: 'v', ...volume }] },
  container: { volumeMounts: [{ name: 'v', mountPath: '/v' }] },
});

test('a time-out says why each object is stuck, and no later wave is applied', async () => {
  const { status, output } = await waves(
    'apply',
    '--timeout=15s',
    handWritten(
      deployment('unplaced', { pod: { nodeSelector: { pool: 'gpu' } } }),
      deployment('unpulled', { container: { image: 'test.invalid/absent:1' } }),
      deployment('crashing', { script: 'exit 3', container: { readinessProbe: { exec: { command: ['false'] } } } }),
      deployment('unbound', mounting({ persistentVolumeClaim: { claimName: 'data' } })),
      claim('data', { storageClassName: 'fast' }),
      deployment('unmounted', mounting({ secret: { secretName: 'absent' } })),
      deployment('refused', { pod: { serviceAccountName: 'nobody' } }),
      deployment('fine'),
      inWave(1, configMap('later')),
    ),
  );
  const report = output.slice(output.indexOf('wave 0 is not healthy after 15s'));

  expect(report).toMatch(
    /Deployment\/default\/unplaced: 0 of 1 pods available\n.*cannot be scheduled: .*didn't match Pod's node affinity\/selector/,
  );
  expect(report).toMatch(/pod unpulled-\S+: container main cannot pull image test.invalid\/absent:1/);
  expect(report).toMatch(
    /pod crashing-\S+: container main is in a crash loop \(exit code 3, .*kubectl logs -n default crashing-/,
  );
  expect(report).toMatch(/pod unbound-\S+: claim data is unbound \(StorageClass fast\): .*"fast" not found/);
  expect(report).toMatch(/pod unmounted-\S+: FailedMount: .*secret "absent" not found/);
  expect(report).toMatch(/cannot create pods: .*serviceaccount "nobody" not found/);
  expect(report).not.toMatch(/^ +Deployment\/default\/fine/m);
  expect(report).toContain('Still to change: ConfigMap/default/later');
  expect(status).toBe(1);
  expect(exists('configmap', 'later')).toBe(false);
});

test('hook Jobs run again on each install, changed or not, and one that deleted itself has finished', async () => {
  const hooks = (script: string) =>
    handWritten(
      inWave(0, job('migrate', script), { [HOOK]: 'Sync' }),
      inWave(0, job('brief', 'true', { ttlSecondsAfterFinished: 0 }), { [HOOK]: 'Sync' }),
      inWave(
        0,
        { ...job('unused'), metadata: { generateName: 'notify-', labels: { hook: 'notify' } } },
        { [HOOK]: 'Sync' },
      ),
    );
  expect(await waves('apply', hooks('true'))).toMatchObject({ status: 0 });
  const first = getObject('job', 'migrate');

  expect(await waves('apply', hooks('echo changed'), '--dry-run')).toMatchObject({ status: 0 });
  expect(await waves('apply', hooks('echo changed'))).toMatchObject({ status: 0 });

  const second = getObject('job', 'migrate');
  expect(second.metadata.uid).not.toBe(first.metadata.uid);
  expect(
    [first, second, ...listObjects('jobs', 'default', 'hook=notify')].map(({ status }) => status.succeeded),
  ).toEqual([1, 1, 1, 1]);
});

test('a failed Job stops the install, even one that deletes itself', async () => {
  const run = (name: string, spec = {}) =>
    waves('apply', handWritten(job(name, 'exit 7', spec), inWave(1, configMap('after-failure'))));

  const [kept, vanished] = await Promise.all([run('kept'), run('vanished', { ttlSecondsAfterFinished: 0 })]);

  expect(kept.output).toMatch(
    /wave 0 failed:\n {2}Job\/default\/kept: .*backoff limit\n.*container main failed \(exit code 7\)/,
  );
  expect(vanished.output).toMatch(/wave 0 failed:\n {2}Job\/default\/vanished: .*backoff limit/);
  expect(exists('configmap', 'after-failure')).toBe(false);
});

test("delete returns only when a workload's pods are gone", async () => {
  const folder = handWritten(deployment('lingering', { pod: { terminationGracePeriodSeconds: 2 } }));
  expect(await waves('apply', folder, '--wait')).toMatchObject({ status: 0 });
  expect(listObjects('pods', 'default', 'app=lingering')).toHaveLength(1);

  expect(await waves('delete', folder, '--yes')).toMatchObject({ status: 0 });
  expect(listObjects('pods', 'default', 'app=lingering')).toEqual([]);
});
