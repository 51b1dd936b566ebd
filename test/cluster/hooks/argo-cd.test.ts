import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { application } from '../argo-cd/applications';
import { CLUSTER_STATE, createNamespace, eventually, getObject, waves } from '../harness';
import { publish, startOpenArgoCd, syncFolder } from '../many-charts/argo-cd';
import { migratingChart, prepareNode, takeDiary, valuesFile } from './charts';

(process.env.ARGOCD_BIN ? test : test.skip)(
  'under Argo CD a migration precedes the rollout, except on a first install, and a hooked database is made once',
  async () => {
    prepareNode();
    createNamespace('shop');
    const chart = migratingChart();
    await startOpenArgoCd();
    const sync = async (values: object, ...flags: string[]) => {
      const out = mkdtempSync(join(CLUSTER_STATE, 'bundles-'));
      const input = [`--helm-chart=${chart}`, `--helm-values=${valuesFile(values)}`, '--namespace=shop'];
      expect(await waves('split', ...input, '--argo-cd-only', `--out=${out}`, ...flags)).toMatchObject({ status: 0 });
      const revision = publish({ shop: out });
      syncFolder('shop');
      const phase = await eventually(
        () => {
          const { phase, syncResult } = application('shop').status.operationState;
          expect([syncResult.revision, phase]).toEqual([revision, expect.stringMatching(/Succeeded|Failed/)]);
          return phase;
        },
        { seconds: 90 },
      );
      return { phase, diary: takeDiary('shop'), web: getObject('deployment', 'web', 'shop').metadata.labels.version };
    };
    const database = () => getObject('statefulset', 'db', 'shop').metadata.uid;

    expect(await sync({ version: 'one' }, '--first-install')).toEqual({ phase: 'Succeeded', diary: [], web: 'one' });
    const first = database();

    expect(await sync({ version: 'two', failing: 'migrate' })).toMatchObject({ phase: 'Failed', web: 'one' });
    expect(await sync({ version: 'three' })).toEqual({
      phase: 'Succeeded',
      diary: ['start migrate three', expect.stringContaining('Deployment/web=one'), 'end migrate'],
      web: 'three',
    });
    expect(database()).toBe(first);
  },
  240_000,
);
