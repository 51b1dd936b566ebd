import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { App, Duration } from 'cdk8s';
import { FluxSync, WaveChart } from 'cdk8s-waves';
import {
  add,
  annotated,
  claim,
  clusterObject,
  configMap,
  namespace,
  object,
  widget,
  widgetCrd,
} from '../../support/objects';
import { step } from '../argo-cd/steps';
import { describeWithFlux, expectReconciled, FLUX_NAMESPACE, startFlux } from '../flux/programs';
import { applyObjects, commit, getObject, install, listObjects, startGit, synth } from '../harness';

const RBAC = 'rbac.authorization.k8s.io';
const role = (name: string, resources: string[], verbs: string[], apiGroups = ['']) =>
  object(`${RBAC}/v1`, 'Role', name, { rules: [{ apiGroups, resources, verbs }] });
const binding = (name: string, account: string, of = 'ns') =>
  object(`${RBAC}/v1`, 'RoleBinding', name, {
    roleRef: { apiGroup: RBAC, kind: 'Role', name },
    subjects: [{ kind: 'ServiceAccount', name: account, namespace: of }],
  });

const ACCESS = [
  object('v1', 'ServiceAccount', 'tenant', { metadata: { namespace: FLUX_NAMESPACE } }),
  role('tenant', ['configmaps', 'roles', 'rolebindings'], ['get', 'list', 'create', 'patch'], ['', RBAC]),
  binding('tenant', 'tenant', FLUX_NAMESPACE),
];
const BASE = [namespace('ns'), widgetCrd(), claim('data'), widget('first'), widget('second')];
const waitingFor = (name: string, wait: string) => annotated(configMap(name), { 'cdk8s-waves/wait-for': wait });
/** These two need a Kustomization that only waits. */
const SHOP = [waitingFor('ready', 'Widget/first'), waitingFor('plain', 'Widget/first=present')];
const MOVING = [configMap('moving'), clusterObject(`${RBAC}/v1`, 'ClusterRole', 'moving')];

type Charts = Record<string, any[]>;

function addCharts(app: App, charts: Charts): Record<string, WaveChart> {
  return Object.fromEntries(
    Object.entries(charts).map(([name, bodies]) => {
      const chart = new WaveChart(app, name);
      for (const body of bodies) add(chart, body);
      return [name, chart];
    }),
  );
}

/** With a folder as `flux bootstrap` makes one, which includes the root's chart. */
function publish(charts: Charts): string {
  const dist = synth((app) => {
    const { bootstrap, tenant } = addCharts(app, { bootstrap: [], ...charts });
    const flux = new FluxSync(bootstrap, 'root', { path: 'dist', defaults: { retryInterval: Duration.seconds(2) } });
    if (tenant) flux.configure(tenant, { serviceAccountName: 'tenant' });
  });
  const cluster = join(mkdtempSync(join(tmpdir(), 'cluster-')), 'production');
  mkdirSync(cluster);
  writeFileSync(join(cluster, 'kustomization.yaml'), 'resources: [../../dist/flux/root.bootstrap]\n');
  return commit({ dist, 'clusters/production': cluster });
}

const identities = () =>
  listObjects('configmaps,persistentvolumeclaims,widgets', 'ns')
    .concat(getObject('clusterrole', 'moving'))
    .map(({ kind, metadata }) => `${kind}/${metadata.name} ${metadata.uid} ${metadata.deletionTimestamp}`);

jest.setTimeout(180_000);

describeWithFlux('real Flux, started from a folder of flux bootstrap,', () => {
  let installed: string[];

  step('takes over what apply installed', async () => {
    startGit();
    commit({});
    await install(synth((app) => addCharts(app, { base: BASE, shop: [...SHOP, ...MOVING] })));
    installed = identities();
    const revision = publish({ base: BASE, shop: [...SHOP, ...MOVING] });
    startFlux();

    applyObjects({
      apiVersion: 'kustomize.toolkit.fluxcd.io/v1',
      kind: 'Kustomization',
      metadata: { name: FLUX_NAMESPACE, namespace: FLUX_NAMESPACE },
      spec: {
        interval: '10m',
        path: './clusters/production',
        prune: true,
        sourceRef: { kind: 'GitRepository', name: FLUX_NAMESPACE },
      },
    });
    await expectReconciled(revision, 60);

    expect(getObject('configmap', 'plain', 'ns').metadata.labels['kustomize.toolkit.fluxcd.io/name']).toBe(
      'root.prune',
    );
    expect(identities()).toEqual(installed);
  });

  step("keeps what moves into the root's chart, and out again", async () => {
    await expectReconciled(publish({ base: BASE, shop: SHOP, bootstrap: MOVING }), 60);
    await expectReconciled(publish({ base: [...BASE, ...MOVING], shop: SHOP }), 60);

    expect(identities()).toEqual(installed);
  });

  step("applies a tenant's chart with its rights, and prunes it once it has gone", async () => {
    const others = { base: [...BASE, ...MOVING], shop: SHOP, access: ACCESS };
    const tenant = [role('reader', ['configmaps'], ['get']), binding('reader', 'default')];
    const bindings = () => listObjects('rolebindings', 'ns').map(({ metadata }) => metadata.name);

    await expectReconciled(publish({ ...others, tenant }), 60);
    expect(bindings()).toEqual(['reader', 'tenant']);
    await expectReconciled(publish(others), 60);

    expect(bindings()).toEqual(['tenant']);
    expect(
      listObjects('events', FLUX_NAMESPACE)
        .filter(({ type }) => type === 'Warning')
        .map(({ message }) => message),
    ).toEqual([]);
  });
});
