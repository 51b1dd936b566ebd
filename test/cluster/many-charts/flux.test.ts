import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { ApiObject, App, Duration } from 'cdk8s';
import { FluxSync, WaveChart } from 'cdk8s-waves';
import { annotated, claim, configMap, deployment, job, mountsClaim } from '../../support/objects';
import { step } from '../argo-cd/steps';
import { describeWithFlux, expectReconciled, FLUX_NAMESPACE, KUSTOMIZATIONS, startFlux } from '../flux/programs';
import {
  BUSYBOX_IMAGE,
  commit,
  createStorage,
  eventually,
  exists,
  getObject,
  importTraefikOf,
  install,
  kubectl,
  listObjects,
  startGit,
  synth,
  waitHealthy,
} from '../harness';
import { addExample, expectCleanInstall, expectServed, prepareExample, publishTraefik } from './example';

const { CERT_MANAGER_BIN_DIR } = process.env;
const KINDS = 'namespaces,crds,deployments,replicasets,services,ingresses,persistentvolumeclaims,configmaps';

function addTo(chart: WaveChart, ...bodies: any[]): ApiObject[] {
  return bodies.map(
    ({ metadata, ...rest }) =>
      new ApiObject(chart, `${rest.kind}-${metadata.name}`, {
        ...rest,
        metadata: { ...metadata, namespace: undefined },
      }),
  );
}

const running = (script: string, more = {}) => ({
  terminationGracePeriodSeconds: 0,
  container: { image: BUSYBOX_IMAGE, command: ['sh', '-c', script] },
  ...more,
});

const uidsOf = (kinds = KINDS): Record<string, string> =>
  Object.fromEntries(
    listObjects(kinds).map(({ kind, metadata }) => [
      `${kind}/${metadata.namespace ?? ''}/${metadata.name}`,
      `${metadata.uid}${metadata.deletionTimestamp ?? ''}`,
    ]),
  );

function failures(): string[] {
  return listObjects('events', FLUX_NAMESPACE)
    .filter(({ type, involvedObject }) => type === 'Warning' && involvedObject.kind === 'Kustomization')
    .map(({ involvedObject, message }) => `${involvedObject.name}: ${message}`);
}

function publish(build: (app: App) => void, root = 'root'): { dist: string; revision: string } {
  const dist = synth((app) => {
    build(app);
    const defaults = { retryInterval: Duration.seconds(2) };
    new FluxSync(new WaveChart(app, 'bootstrap'), root, { path: 'dist', defaults });
  });
  for (const folder of readdirSync(join(dist, 'flux'))) importTraefikOf(join(dist, 'flux', folder));
  return { dist, revision: commit({ dist }) };
}

/** The root sees a commit only once its source has it. */
async function start({ dist, revision }: ReturnType<typeof publish>): Promise<void> {
  await eventually(() =>
    expect(getObject('gitrepository', FLUX_NAMESPACE, FLUX_NAMESPACE).status.artifact.revision).toContain(revision),
  );
  await install(dist);
}

jest.setTimeout(600_000);

describeWithFlux('under real Flux, with pruning on,', () => {
  beforeAll(() => {
    createStorage();
    startGit();
    commit({});
    startFlux();
  });

  (CERT_MANAGER_BIN_DIR ? describe : describe.skip)('the example of many charts', () => {
    interface Change {
      readonly notesIn?: string;
      readonly hasNewWave?: boolean;
    }
    const exampleWith =
      ({ notesIn, hasNewWave }: Change) =>
      (app: App) => {
        addExample(app);
        const chart = (name: string) => app.node.findChild(name) as WaveChart;
        if (notesIn) {
          const notes = deployment('notes', running('sleep 1d', mountsClaim('notes')));
          addTo(chart(notesIn), claim('notes', { accessModes: ['ReadWriteOnce'] }), notes, configMap('notes'));
        }
        if (hasNewWave) {
          const [prepare] = addTo(chart('shop'), job('prepare', running('true')));
          chart('shop').node.findChild('deployment').node.addDependency(prepare);
        }
      };
    let installed: Record<string, string>;
    let address: string;

    step('comes up at the first try, and serves HTTPS', async () => {
      await prepareExample();
      const published = publish(exampleWith({ notesIn: 'shop' }));

      await start(published);
      [address] = await Promise.all([publishTraefik(), expectReconciled(published.revision, 240)]);

      expect(failures()).toEqual([]);
      await expectServed(address);
      await expectCleanInstall();
      installed = uidsOf();
    });

    step('takes a new wave, and a claim and its Deployment that move to an earlier chart', async () => {
      const before = listObjects(KUSTOMIZATIONS).length;

      const all = await expectReconciled(publish(exampleWith({ notesIn: 'database', hasNewWave: true })).revision, 120);

      expect(all.length).toBeGreaterThan(before);
      expect(getObject('job', 'prepare', 'shop').status.succeeded).toBe(1);
      expect(uidsOf()).toEqual(installed);
    });

    step('takes them back, and prunes the wave that has gone', async () => {
      await expectReconciled(publish(exampleWith({ notesIn: 'shop' })).revision, 120);

      expect(exists('job', 'prepare', 'shop')).toBe(false);
      expect(uidsOf()).toEqual(installed);
    });

    step('prunes what is removed, but for the claim', async () => {
      await expectReconciled(publish(exampleWith({})).revision, 120);

      const kept = Object.entries(installed).filter(
        ([key]) => !/^(Deployment|ReplicaSet|ConfigMap)\/shop\/notes/.test(key),
      );
      await eventually(() => expect(uidsOf()).toEqual(Object.fromEntries(kept)));
      expect(failures()).toEqual([]);
      await expectServed(address);
    });

    step('deletes nothing of it when the root is deleted', async () => {
      const before = uidsOf();

      kubectl(['delete', KUSTOMIZATIONS, 'root', `--namespace=${FLUX_NAMESPACE}`]);

      await eventually(() => expect(listObjects(KUSTOMIZATIONS)).toEqual([]));
      expect(uidsOf()).toEqual(before);
    });
  });

  describe('a release with hooks', () => {
    const hook = (body: any, types: string) => annotated(body, { 'helm.sh/hook': types });
    const release =
      (version: string, { migration = 'sleep 3', hasExtra = true } = {}) =>
      (app: App) => {
        addTo(
          new WaveChart(app, 'ledger', { namespace: 'ledger' }),
          hook(job('migrate', running(migration), { backoffLimit: 0 }), 'pre-install,pre-upgrade'),
          hook(job('seed', running(`echo ${version}`)), 'post-install'),
          hook(job('uninstall', running('true')), 'pre-delete'),
          deployment('ledger', running(`echo ${version}; sleep 1d`)),
        );
        const tasks = new WaveChart(app, 'tasks', { namespace: 'tasks' });
        addTo(tasks, job('report', running(`echo ${version}`), { ttlSecondsAfterFinished: 1 }));
        if (hasExtra) addTo(new WaveChart(app, 'extra', { namespace: 'tasks' }), configMap('extra'));
      };
    const commandOfLedger = () =>
      getObject('deployment', 'ledger', 'ledger').spec.template.spec.containers[0].command[2];
    function expectMigratedFirst(): void {
      const newest = listObjects('replicasets', 'ledger')
        .map(({ metadata }) => metadata.creationTimestamp)
        .sort()
        .at(-1);
      const { completionTime } = getObject('job', 'migrate', 'ledger').status;
      expect(Date.parse(newest)).toBeGreaterThanOrEqual(Date.parse(completionTime));
    }
    let jobs: Record<string, string>;

    step('is installed after its migration, in a namespace that no chart has', async () => {
      const published = publish(release('one'), 'books');

      await start(published);
      await expectReconciled(published.revision);

      await waitHealthy('deployment', 'ledger', 'ledger');
      expectMigratedFirst();
      expect(listObjects('jobs', 'ledger').map(({ metadata }) => metadata.name)).toEqual(['migrate', 'seed']);
      expect(failures()).toEqual([]);
      jobs = uidsOf('jobs');
    });

    step('migrates again before a change, runs a changed Job anew, and prunes a whole chart', async () => {
      await expectReconciled(publish(release('two', { hasExtra: false }), 'books').revision);

      expectMigratedFirst();
      expect(commandOfLedger()).toContain('two');
      const remade = Object.entries(uidsOf('jobs')).flatMap(([key, uid]) => (jobs[key] === uid ? [] : key));
      expect(remade).toEqual(['Job/ledger/migrate', 'Job/tasks/report']);
      expect(exists('configmap', 'extra', 'tasks')).toBe(false);
      expect(failures()).toEqual([]);
    });

    step('keeps the old version while a migration fails, and holds back no other chart', async () => {
      publish(release('three', { migration: 'false', hasExtra: false }), 'books');

      await eventually(() => expect(failures().join()).toMatch(/books-ledger\.1: .*Job\/ledger\/migrate/));
      await eventually(() => expect(JSON.stringify(getObject('job', 'report', 'tasks').spec)).toContain('three'));
      expect(commandOfLedger()).toContain('two');
    });

    step('keeps every object when its root is renamed', async () => {
      const before = uidsOf('deployments,namespaces');
      const published = publish(release('two', { hasExtra: false }), 'accounts');

      await start(published);
      kubectl(['delete', KUSTOMIZATIONS, 'books', `--namespace=${FLUX_NAMESPACE}`]);
      const all = await expectReconciled(published.revision);

      expect(all.filter(({ metadata }) => !metadata.name.startsWith('accounts'))).toEqual([]);
      expect(uidsOf('deployments,namespaces')).toEqual(before);
    });
  });
});
