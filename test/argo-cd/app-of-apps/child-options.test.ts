import { ApiObject, App } from 'cdk8s';
import { Traefik, WaveChart } from 'cdk8s-waves';
import { only } from '../../support/charts';
import { add, webhookConfiguration } from '../../support/objects';
import { platform, synthesise } from './platform';

jest.spyOn(console, 'warn').mockImplementation();

test('nothing but Applications is deleted unless a chart asks for it', () => {
  const { app, root, chart } = platform({ defaults: { selfHeal: true, syncOptions: { serverSideApply: true } } });
  chart('kept');
  root.configure(chart('preview'), {
    prune: true,
    cascadeDelete: true,
    selfHeal: undefined,
    syncOptions: { pruneLast: true },
  });
  const { all } = synthesise(app);
  const [top, kept, preview] = ['root', 'root-kept', 'root-preview'].map((name) => only(all, 'Application', name));

  expect([top, kept, preview].map(({ metadata }) => metadata.finalizers?.length)).toEqual([undefined, undefined, 1]);
  expect([top, kept, preview].map(({ spec }) => spec.syncPolicy.automated)).toEqual([
    { prune: true },
    { selfHeal: true },
    { prune: true, selfHeal: true },
  ]);
  expect(preview.spec.syncPolicy.syncOptions).toEqual([
    'CreateNamespace=true',
    'ServerSideApply=true',
    'PruneLast=true',
  ]);
  expect(kept.spec).toMatchObject({
    source: { targetRevision: 'main', path: 'dist' },
    destination: { namespace: 'kept' },
    syncPolicy: { retry: { limit: -1, refresh: true } },
  });
});

test('a child can have its own name, cluster and metadata, laid over the defaults', () => {
  const subscription = { 'notifications.argoproj.io/subscribe.on-sync-failed.slack': 'platform' };
  const { app, root, chart } = platform({
    destinationCluster: 'spoke',
    defaults: { labels: { team: 'platform', tier: 'one' }, annotations: subscription, revisionHistoryLimit: 0 },
  });
  chart('kept');
  root.configure(chart('shop'), {
    name: 'shop',
    projectName: 'retail',
    destinationServer: 'https://shop.example.com',
    destinationNamespace: 'store',
    labels: { team: 'retail' },
    managedNamespaceMetadata: { labels: { 'pod-security.kubernetes.io/enforce': 'restricted' }, annotations: {} },
    revisionHistoryLimit: 3,
    syncOptions: { pruneLast: true },
  });
  const { all } = synthesise(app);
  const [top, kept, shop] = ['root', 'root-kept', 'shop'].map((name) => only(all, 'Application', name));

  expect([top, kept, shop].map(({ spec }) => spec.destination)).toEqual([
    { server: 'https://kubernetes.default.svc', namespace: 'argocd' },
    { name: 'spoke', namespace: 'kept' },
    { server: 'https://shop.example.com', namespace: 'store' },
  ]);
  expect([top, kept, shop].map(({ spec }) => spec.revisionHistoryLimit)).toEqual([undefined, 0, 3]);
  expect(shop.metadata).toMatchObject({ labels: { team: 'retail', tier: 'one' }, annotations: subscription });
  expect(shop.spec.project).toBe('retail');
  expect(shop.spec.syncPolicy.syncOptions).toEqual(['CreateNamespace=true', 'PruneLast=true']);
  expect(shop.spec.syncPolicy.managedNamespaceMetadata).toEqual({
    labels: { 'pod-security.kubernetes.io/enforce': 'restricted' },
  });
});

test("namespace metadata that a chart's own Namespace overrides is warned of", () => {
  const { app, chart } = platform({ defaults: { managedNamespaceMetadata: { labels: { team: 'platform' } } } });
  chart('shop');
  new Traefik(chart('traefik'), 'traefik');
  const applications = app.node.findChild('bootstrap-root') as WaveChart;
  expect(applications.plan().warnings).toMatchObject([{ id: 'overridden-prop', path: 'bootstrap-root/traefik' }]);
});

describe('a child leaves alone', () => {
  const specOf = (app: App) => only(synthesise(app).all, 'Application', 'root-edge').spec;

  test('any CRD that has the name of one of our compact ones', () => {
    const { app, chart } = platform();
    const edge = chart('edge');
    new Traefik(edge, 'traefik');
    const { kind, apiVersion, spec } = only(edge.toJson(), 'CustomResourceDefinition', 'tlsstores.traefik.io');
    new ApiObject(edge, 'upstream', { apiVersion, kind, metadata: { name: 'tlsstores.traefik.io' }, spec });
    const { ignoreDifferences, syncPolicy } = specOf(app);

    expect(ignoreDifferences.map(({ name }: any) => name)).toContain('middlewares.traefik.io');
    expect(ignoreDifferences.map(({ name }: any) => name)).not.toContain('tlsstores.traefik.io');
    expect(syncPolicy.syncOptions).toContain('RespectIgnoreDifferences=true');
  });

  test('and says so if a sync option undoes that', () => {
    const { app, chart } = platform({ defaults: { syncOptions: { respectIgnoreDifferences: false } } });
    new Traefik(chart('edge'), 'traefik');
    const applications = app.node.findChild('bootstrap-root') as WaveChart;
    expect(applications.plan().warnings.map(({ id }) => id)).toEqual(['compact-crd-overwrites']);
  });

  test('what AKS adds to its webhooks, in the comparison only', () => {
    const { app, chart } = platform();
    add(chart('edge'), webhookConfiguration('hook', 'example.com', ['widgets']));
    const { ignoreDifferences, syncPolicy } = specOf(app);
    expect(JSON.stringify(ignoreDifferences)).toContain('kubernetes.azure.com/managedby');
    expect(syncPolicy.syncOptions).not.toContain('RespectIgnoreDifferences=true');
  });
});
