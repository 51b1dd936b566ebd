import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  ARGO_CD_ROOT,
  ARGO_NAMESPACE,
  AROUND_ARGO_CD,
  OTHER_CLUSTER,
  UNDER_ARGO_CD,
} from '../../change/removals/argo-cd';
import { filesOf, foretoldInRepository, Stage } from '../../change/removals/table';
import { object } from '../../input/files/support';
import { installBareArgoCd } from '../argo-cd/bare-install';
import { startApplicationSets, startArgoCd } from '../argo-cd/programs';
import {
  applyObjects,
  CLUSTER_STATE,
  createNamespace,
  eventually,
  exists,
  kubectl,
  listObjects,
  startGit,
} from '../harness';
import { Observer, publish } from './observe';

function addOtherCluster(): void {
  const bearerToken = kubectl([
    'create',
    'token',
    'argocd-application-controller',
    `--namespace=${ARGO_NAMESPACE}`,
  ]).trim();
  const caData = readFileSync(join(CLUSTER_STATE, 'pki/apiserver.crt'), 'base64');
  createNamespace('elsewhere');
  applyObjects(
    object('v1', 'Secret', 'elsewhere', {
      metadata: { namespace: ARGO_NAMESPACE, labels: { 'argocd.argoproj.io/secret-type': 'cluster' } },
      stringData: {
        name: 'elsewhere',
        server: OTHER_CLUSTER,
        namespaces: 'elsewhere',
        config: JSON.stringify({ bearerToken, tlsClientConfig: { caData } }),
      },
    }),
  );
}

/** The Applications that have not looked at this commit, or that are not as wanted. */
function behind(revision: string, isDone: (application: any) => boolean): string[] {
  return listObjects('applications', ARGO_NAMESPACE)
    .filter((each) => !each.metadata.deletionTimestamp && (each.status?.sync?.revision !== revision || !isDone(each)))
    .map(
      ({ metadata, status }) =>
        `${metadata.name}: ${status?.operationState?.message} ${JSON.stringify(status?.conditions)}`,
    );
}

(process.env.ARGOCD_BIN ? describe : describe.skip)('diff foretells what real Argo CD does', () => {
  let observer: Observer;

  beforeAll(async () => {
    const publishSide = (stage: Stage) => publish({ ...AROUND_ARGO_CD, ...filesOf(UNDER_ARGO_CD, stage) });
    startGit();
    const first = publishSide('unpaused');
    installBareArgoCd(ARGO_NAMESPACE);
    addOtherCluster();
    await startArgoCd(ARGO_NAMESPACE);
    startApplicationSets(ARGO_NAMESPACE);
    applyObjects(ARGO_CD_ROOT);
    await Observer.of(UNDER_ARGO_CD);
    await eventually(
      () => expect(behind(first, (each) => !each.operation && each.status.sync.status === 'Synced')).toEqual([]),
      { seconds: 120 },
    );
    const paused = publishSide('old');
    await eventually(
      () => expect(behind(paused, (each) => !each.operation && each.status.sync.status === 'Synced')).toEqual([]),
      { seconds: 120 },
    );
    observer = await Observer.of(UNDER_ARGO_CD);

    const second = publishSide('new');
    // These two outlive their folders, so they have nothing to look at.
    const awaited = () => behind(second, () => true).filter((line) => !/^umbrella-(kept|loose):/.test(line));
    await eventually(() => expect(awaited()).toEqual([]), { seconds: 120 });
    await observer.settle();
  }, 600_000);

  test.each(UNDER_ARGO_CD)('when $change', async (row) => {
    expect(observer.fatesIn(row)).toEqual(row.fates);
    expect(await foretoldInRepository(row, AROUND_ARGO_CD)).toEqual(row.fates);
  });

  test('what was left behind was not merely slow to go', () => {
    const applications = new Map(listObjects('applications', ARGO_NAMESPACE).map((each) => [each.metadata.name, each]));
    expect(['orphaned', 'cascade', 'adopted', 'preserved-goes'].filter((name) => applications.has(name))).toEqual([]);
    expect(exists('pvc', 'data', 'elsewhere')).toBe(true);
    expect(applications.get('projected').metadata.deletionTimestamp).toBeDefined();
    expect(JSON.stringify(applications.get('immutable').status.operationState)).toContain('immutable after creation');
  });
});
