import { cpSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ApiObject, App } from 'cdk8s';
import * as library from 'cdk8s-waves';
import { loadAll } from 'js-yaml';
import { traefikCrds } from '../../../src/traefik/crds';
import { addReleasedPlatform, RELEASED_DIST } from '../../argo-cd/released-platform';
import { sharedFile } from '../../support/shared';
import {
  CLUSTER_STATE,
  commit,
  eventually,
  exists,
  getObject,
  install,
  kubectl,
  listObjects,
  LOGIN,
  REPO_URL,
  startGit,
  synth,
} from '../harness';
import { application, expectStates, HEALTHY } from './applications';
import { addArgoCd, NAMESPACE } from './platform';
import { startArgoCd } from './programs';
import { step } from './steps';

const CHARTS = ['base', 'shop', 'blog'];
const UPSTREAM_CRD = 'middlewares.traefik.io';
const AKS_TERMS = [
  { key: 'control-plane', operator: 'DoesNotExist' },
  { key: 'control-plane', operator: 'NotIn', values: ['true'] },
  { key: 'kubernetes.azure.com/managedby', operator: 'NotIn', values: ['aks'] },
];
const OWN_TERM = { key: 'team', operator: 'Exists' };

type Platform = ReturnType<typeof addReleasedPlatform>;

const apply = (body: object, ...flags: string[]) => kubectl(['apply', '--filename=-', ...flags], body);
const healthy = (...names: string[]) => Object.fromEntries(names.map((name) => [name, HEALTHY]));
const RELEASED = healthy('root', ...CHARTS.map((name) => `root-${name}`));

/** An object that was deleted, or is being deleted, has another entry or none. */
function identities(): string[] {
  const objects = [
    ...CHARTS.flatMap((name) => [getObject('namespace', name), ...listObjects('configmaps,deployments', name)]),
    ...Object.keys(RELEASED).map(application),
  ];
  return objects.map(({ kind, metadata }) => [kind, metadata.name, metadata.uid, metadata.deletionTimestamp].join(' '));
}

/** Synthesises over what version 0.1 left in the folder, and commits that. */
function publish(change: (platform: Platform, app: App) => unknown) {
  const dist = mkdtempSync(join(CLUSTER_STATE, 'dist-'));
  cpSync(RELEASED_DIST, dist, { recursive: true });
  const app = new App({ outdir: dist });
  change(addReleasedPlatform(library, app), app);
  app.synth();
  return { dist, revision: commit({ dist }) };
}

/** It matches a kind that does not exist, so it is never called. */
function webhook(name: string) {
  const rules = [{ apiGroups: ['example.com'], apiVersions: ['v1'], operations: ['CREATE'], resources: ['widgets'] }];
  const entry = {
    clientConfig: { url: 'https://127.0.0.1' },
    sideEffects: 'None',
    admissionReviewVersions: ['v1'],
    rules,
  };
  return {
    apiVersion: 'admissionregistration.k8s.io/v1',
    kind: 'ValidatingWebhookConfiguration',
    metadata: { name },
    webhooks: [
      { ...entry, name: 'own.example.com', namespaceSelector: { matchExpressions: [OWN_TERM] } },
      { ...entry, name: 'labels.example.com', namespaceSelector: { matchLabels: { team: 'shop' } } },
      { ...entry, name: 'none.example.com' },
    ],
  };
}

const termsOf = (name: string) =>
  getObject('validatingwebhookconfiguration', name).webhooks.map(
    (each: any) => each.namespaceSelector.matchExpressions,
  );

function addTerms(name: string, terms: object[]): void {
  const patch = termsOf(name).map((own: object[] = [], index: number) => ({
    op: 'add',
    path: `/webhooks/${index}/namespaceSelector/matchExpressions`,
    value: [...own, ...terms],
  }));
  const flags = ['--type=json', '--field-manager=admissionsenforcer', `--patch=${JSON.stringify(patch)}`];
  kubectl(['patch', 'validatingwebhookconfiguration', name, ...flags]);
}

function addSecondDay({ root, base, chart }: Platform, app: App): void {
  chart('added', base);
  root.configure(chart('renamed'), { name: 'new-name', cascadeDelete: false });
  root.configure(chart('legacy'), {
    name: 'legacy',
    labels: { team: 'retail' },
    revisionHistoryLimit: 0,
  });
  const crds = new library.WaveChart(app, 'crds');
  for (const crd of traefikCrds()) new ApiObject(crds, crd.metadata.name, crd);
  root.configure(crds, { destinationNamespace: 'edge', managedNamespaceMetadata: { labels: { team: 'edge' } } });
  for (const name of ['client-side', 'server-side', 'drifted']) {
    const hooks = new library.WaveChart(app, name);
    new ApiObject(hooks, 'webhook', webhook(name));
    root.configure(hooks, { syncOptions: { serverSideApply: name === 'server-side' } });
  }
}

(process.env.ARGOCD_BIN ? describe : describe.skip)('real Argo CD, with pruning on', () => {
  let installed: string[];

  step('runs the root and the bundles that version 0.1 wrote', async () => {
    startGit();
    const legacy = mkdtempSync(join(CLUSTER_STATE, 'legacy-'));
    const settings = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'legacy' }, data: { chart: 'by hand' } };
    writeFileSync(join(legacy, 'settings.json'), JSON.stringify(settings));
    commit({ dist: RELEASED_DIST, legacy });
    await install(
      synth((app) => {
        const chart = new library.WaveChart(app, 'argo-cd');
        const open = { sourceRepos: ['*'], destinations: [{ namespace: '*' }] };
        const allowedClusterKinds = [{ group: '*', kind: '*' }];
        new library.ArgoCdProject(chart, 'default', { argoCd: addArgoCd(chart), ...open, allowedClusterKinds });
      }),
    );
    apply({
      apiVersion: 'v1',
      kind: 'Secret',
      metadata: { name: 'git', namespace: NAMESPACE, labels: { 'argocd.argoproj.io/secret-type': 'repository' } },
      stringData: { ...LOGIN, url: REPO_URL },
    });
    await install(RELEASED_DIST);
    apply({
      apiVersion: 'argoproj.io/v1alpha1',
      kind: 'Application',
      metadata: { name: 'legacy', namespace: NAMESPACE },
      spec: {
        project: 'default',
        source: { repoURL: REPO_URL, path: 'legacy', directory: { recurse: true } },
        destination: { server: 'https://kubernetes.default.svc', namespace: 'legacy' },
        syncPolicy: { automated: { prune: true }, syncOptions: ['CreateNamespace=true'] },
      },
    });
    await startArgoCd(NAMESPACE);
    await expectStates({ ...RELEASED, ...healthy('legacy') });
    installed = identities();
  });

  step('deletes and recreates nothing when the new output arrives, before and after the root is applied', async () => {
    const { dist, revision } = publish(({ root, chart, base }) => {
      chart('added', base);
      root.configure(chart('renamed'), { name: 'old-name', cascadeDelete: false });
    });
    await expectStates({ ...RELEASED, ...healthy('root-added', 'old-name') }, revision);
    expect(identities()).toEqual(installed);

    await install(dist);
    await expectStates(RELEASED, revision);
    expect(identities()).toEqual(installed);
  });

  describe('after a later commit', () => {
    const uidsOfLegacy = () =>
      [application('legacy'), getObject('configmap', 'legacy', 'legacy')].map(({ metadata }) => metadata.uid);
    const uidOfRenamed = () => getObject('deployment', 'renamed', 'renamed').metadata.uid;
    let [uids, renamed, upstream]: any[] = [];

    step('is synced and healthy', async () => {
      const corpus = loadAll(readFileSync(sharedFile('corpus', 'traefik.yaml'), 'utf8')) as any[];
      apply(
        corpus.find((object) => object?.metadata?.name === UPSTREAM_CRD),
        '--server-side',
      );
      [uids, renamed, upstream] = [uidsOfLegacy(), uidOfRenamed(), getObject('crd', UPSTREAM_CRD)];
      const { revision } = publish(addSecondDay);
      const added = healthy('legacy', 'new-name', 'root-crds', 'root-client-side', 'root-server-side', 'root-drifted');
      await expectStates({ ...RELEASED, ...added }, revision, 100);
    });

    test('has taken over an Application that was written by hand, and its objects', () => {
      expect(uidsOfLegacy()).toEqual(uids);
      expect(getObject('configmap', 'legacy', 'legacy').data).toEqual({ chart: 'legacy' });
      const { metadata, spec } = application('legacy');
      expect([metadata.labels, spec.source.path, spec.revisionHistoryLimit]).toEqual([{ team: 'retail' }, 'dist', 0]);
      expect(getObject('namespace', 'edge').metadata.labels.team).toBe('edge');
    });

    test('has replaced a renamed Application, and left its objects in place', () => {
      expect(exists('application', 'old-name', NAMESPACE)).toBe(false);
      expect(uidOfRenamed()).toBe(renamed);
    });

    test("has created the compact CRDs that were missing, and left upstream's as it was", () => {
      expect(getObject('crd', 'tlsstores.traefik.io').metadata.labels).toEqual({ 'cdk8s-waves/compact-crd': 'true' });
      const { metadata, spec } = getObject('crd', UPSTREAM_CRD);
      expect([spec, metadata.generation, metadata.labels]).toEqual([upstream.spec, 1, upstream.metadata.labels]);
    });

    test('does not fight over what AKS adds to a webhook, and still heals any other change to it', async () => {
      for (const name of ['client-side', 'server-side']) addTerms(name, AKS_TERMS);
      addTerms('drifted', [{ key: 'other', operator: 'Exists' }]);
      await eventually(() => expect(termsOf('drifted')[0]).toEqual([OWN_TERM]), { seconds: 30 });
      // A new commit makes Argo CD compare every Application again.
      await expectStates(healthy('root-client-side', 'root-server-side'), commit({}), 30);

      for (const name of ['client-side', 'server-side']) {
        expect(termsOf(name)).toEqual([[OWN_TERM, ...AKS_TERMS], AKS_TERMS, AKS_TERMS]);
      }
    });
  });
});
