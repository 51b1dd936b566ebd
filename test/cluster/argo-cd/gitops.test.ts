import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  Background,
  bundleFiles,
  commit,
  eventually,
  exists,
  getObject,
  install,
  kubectl,
  listObjects,
  LOGIN,
  startGit,
  synth,
  waves,
} from '../harness';
import { application, expectStates, HEALTHY } from './applications';
import { addPlatform, NAMESPACE, Platform } from './platform';
import { startArgoCd } from './programs';
import { step } from './steps';

const CHARTS = { base: [], shop: ['base'], 'shop-2': [] };
const GREETING = join(__dirname, '..', '..', 'fixtures', 'argo-cd', 'greeting');

const applicationNames = () =>
  listObjects('applications', NAMESPACE)
    .map(({ metadata }) => metadata.name)
    .sort();
const passwordIn = (secret: string) =>
  Buffer.from(getObject('secret', secret, NAMESPACE).data.password ?? '', 'base64').toString();
const createdAt = (kind: string, name: string, namespace: string) =>
  Date.parse(getObject(kind, name, namespace).metadata.creationTimestamp);

function publish(platform: Platform) {
  const dist = synth((app) => addPlatform(app, platform));
  return { dist, revision: commit({ dist, greeting: GREETING }) };
}

/** As many people create Secrets, and the way that a later server-side apply could undo. */
function applyClientSide(name: string): void {
  kubectl(['apply', '--filename=-'], {
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { name, namespace: NAMESPACE },
    stringData: LOGIN,
  });
}

const INSTALLED = {
  root: HEALTHY,
  'root-base': 'Synced Progressing',
  'root-shop': HEALTHY,
  'root-shop-2': HEALTHY,
  greeting: HEALTHY,
};

(process.env.ARGOCD_BIN ? describe : describe.skip)('real Argo CD', () => {
  let dist: string;
  let controller: Background;

  step('one apply on an empty cluster brings Argo CD and the root, and nothing that Argo CD manages', async () => {
    startGit();
    dist = publish({ charts: CHARTS }).dist;
    await install(dist);

    expect(applicationNames()).toEqual(['root']);
    expect(exists('deployment', 'argocd-server', NAMESPACE)).toBe(true);
    expect(exists('namespace', 'base')).toBe(false);
  });

  step('credentials are in no bundle, and no later apply loses them', async () => {
    for (const file of bundleFiles(dist)) expect(readFileSync(file, 'utf8')).not.toContain(LOGIN.password);
    applyClientSide('git');
    applyClientSide('charts');

    const refused = await waves('apply', dist);
    expect(refused.output).toContain('conflict');
    expect(passwordIn('git')).toBe(LOGIN.password);
    await install(dist, '--force-conflicts');
    await install(dist);
    expect(passwordIn('git')).toBe(LOGIN.password);
  });

  step('the root turns Synced and Healthy at the first try, from a private repository', async () => {
    controller = await startArgoCd(NAMESPACE);
    await expectStates(INSTALLED);

    for (const name of Object.keys(INSTALLED)) {
      const { operationState, history } = application(name).status;
      expect([name, operationState.phase, operationState.retryCount, history.length]).toEqual([
        name,
        'Succeeded',
        undefined,
        1,
      ]);
    }
    expect(controller.log()).not.toContain('is forbidden');
    expect(passwordIn('charts')).toBe(LOGIN.password);
  });

  step('waves and the hook ran in order, and a chart waited for its dependency but not for its pending Ingress', () => {
    const availableAt = (name: string) =>
      Date.parse(
        getObject('deployment', name, 'base').status.conditions.find(({ type }: any) => type === 'Available')
          .lastTransitionTime,
      );
    expect(createdAt('job', 'migrate', 'base')).toBeGreaterThanOrEqual(availableAt('database'));
    expect(createdAt('deployment', 'api', 'base')).toBeGreaterThanOrEqual(
      Date.parse(getObject('job', 'migrate', 'base').status.completionTime),
    );
    expect(createdAt('application', 'root-shop', NAMESPACE)).toBeGreaterThanOrEqual(availableAt('api'));
    expect(createdAt('application', 'root-shop-2', NAMESPACE)).toBeLessThan(availableAt('database'));
    expect(getObject('ingress', 'web', 'base').status.loadBalancer.ingress).toBeUndefined();
  });

  step("each Application has exactly its own chart's objects", () => {
    const objectsOf = (name: string) =>
      application(name)
        .status.resources.map((each: any) => `${each.kind}/${each.namespace}/${each.name}`)
        .sort();
    expect(objectsOf('root')).toEqual(
      ['root-base', 'root-shop', 'root-shop-2'].map((name) => `Application/${NAMESPACE}/${name}`),
    );
    expect(objectsOf('root-shop')).toEqual([
      `Application/${NAMESPACE}/greeting`,
      'ConfigMap/shop/settings',
      `Secret/${NAMESPACE}/charts`,
    ]);
    expect(objectsOf('root-shop-2')).toEqual(['ConfigMap/shop-2/settings']);
  });

  step('a second sync finds no drift', async () => {
    const versions = () =>
      listObjects('configmaps,deployments,ingresses', 'base')
        .concat(listObjects('applications', NAMESPACE))
        .map(({ metadata, spec, data }) => [metadata.name, metadata.uid, spec, data]);
    const before = versions();
    const names = Object.keys(INSTALLED);
    for (const name of names)
      kubectl([
        'patch',
        'application',
        name,
        `--namespace=${NAMESPACE}`,
        '--type=merge',
        '--patch={"operation":{"sync":{}}}',
      ]);
    await expectStates(INSTALLED);

    expect(versions()).toEqual(before);
    for (const name of names) {
      const { operationState, history } = application(name).status;
      expect([name, operationState.phase, history.length]).toEqual([name, 'Succeeded', 2]);
    }
  });

  step('a broken child leaves its siblings healthy, also one that is new in a later wave', async () => {
    expect(getObject('configmap', 'greeting', 'greeting').data).toEqual({
      kept: 'chart',
      removed: 'chart',
      overridden: 'git',
      added: 'inline',
    });
    const { revision } = publish({
      charts: { ...CHARTS, broken: [], late: ['base'] },
      broken: ['broken'],
      greeting: { removed: null },
    });
    await expectStates({ ...INSTALLED, 'root-broken': 'Synced Progressing', 'root-late': HEALTHY }, revision);

    expect(exists('configmap', 'settings', 'late')).toBe(true);
  });

  step("a null that is added to Helm values later removes the chart's default", () =>
    eventually(() => {
      expect(getObject('configmap', 'greeting', 'greeting').data).toEqual({
        kept: 'chart',
        overridden: 'git',
        added: 'inline',
      });
    }),
  );

  step('a broken child holds back the chart that depends on it, until a commit mends it', async () => {
    const charts = { ...CHARTS, broken: [], late: ['base'], needy: ['broken'] };
    publish({ charts, broken: ['broken'] });
    await eventually(() =>
      expect(application('root').status.operationState.message).toMatch(/waiting for healthy state of .*root-broken/),
    );
    await expectStates({ root: 'OutOfSync Progressing syncing', 'root-shop': HEALTHY, 'root-late': HEALTHY });
    expect(applicationNames()).not.toContain('root-needy');

    publish({ charts });
    // The Deployment has left Git, and stays until someone deletes it.
    await expectStates({ 'root-broken': 'OutOfSync Progressing' });
    kubectl(['delete', 'deployment', 'crashing', '--namespace=broken']);
    await expectStates({ root: HEALTHY, 'root-broken': HEALTHY, 'root-needy': HEALTHY });
  });

  step('removing a chart removes its Application and none of its objects', async () => {
    const { revision } = publish({ charts: CHARTS });
    await expectStates(INSTALLED, revision);

    expect(applicationNames()).toEqual(Object.keys(INSTALLED).sort());
    expect(getObject('configmap', 'settings', 'late').metadata.deletionTimestamp).toBeUndefined();
    expect(getObject('namespace', 'late').status.phase).toBe('Active');
  });
});
