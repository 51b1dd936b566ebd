// What an Application says about the pods that it deploys.
import { ArgoCdIgnoredFields } from 'cdk8s-waves';
import { platform } from '../../argo-cd/app-of-apps/platform';
import { edited } from '../../change/update-cases';
import { application, check, repositoryWith } from '../../input/repository/support';
import { errorIdsOf } from '../../support/charts';
import { command } from '../../support/cli';
import { add, configMap, namespace } from '../../support/objects';
import { enforcing, MAIN, scaling, web } from './objects';

const RESTRICTED = { labels: { 'pod-security.kubernetes.io/enforce': 'restricted' } };
const CREATES = { syncOptions: ['CreateNamespace=true'] };
const HEALS = { ...CREATES, automated: { selfHeal: true } };
const IGNORES = { ignoreDifferences: [{ group: 'apps', kind: 'Deployment', jsonPointers: ['/spec/replicas'] }] };
const scaled = [web({ 'spec.replicas': 2 }), scaling(2)];

const repository = (spec: object, objects: object[]) =>
  repositoryWith({ 'apps/ns.yaml': [application('ns', 'shop', spec)], 'shop/all.yaml': objects });

test.each<[string, object, object[], string[]]>([
  [
    'labels that it manages',
    { syncPolicy: { ...CREATES, managedNamespaceMetadata: RESTRICTED } },
    [web()],
    ['error refused-by-pod-security'],
  ],
  [
    'labels that its own Namespace replaces',
    { syncPolicy: { ...CREATES, managedNamespaceMetadata: RESTRICTED } },
    [namespace('ns'), web()],
    [],
  ],
  ['labels without CreateNamespace', { syncPolicy: { managedNamespaceMetadata: RESTRICTED } }, [web()], []],
  ['self-heal against an autoscaler', { syncPolicy: HEALS }, scaled, ['warning replicas-fight-autoscaler']],
  ['self-heal with no replicas', { syncPolicy: HEALS }, [web(), scaling(2)], []],
  ['self-heal that ignores them', { syncPolicy: HEALS, ...IGNORES }, scaled, []],
  ['no self-heal', { syncPolicy: CREATES }, scaled, []],
  [
    'self-heal that ignores them everywhere',
    { syncPolicy: HEALS },
    [
      ...scaled,
      configMap('argocd-cm', {
        'resource.customizations.ignoreDifferences.apps_Deployment': 'jsonPointers: [/spec/replicas]',
      }),
    ],
    [],
  ],
])('an Application with %s', async (_, spec, objects, expected) => {
  const { findings } = await check(repository(spec, objects));
  const ofPods = findings.filter(({ object }: any) => object?.kind === 'Deployment');
  expect(ofPods.map(({ severity, id }: any) => `${severity} ${id}`)).toEqual(expected);
});

test.each([
  [[], ['replicas-reset']],
  [['RespectIgnoreDifferences=true'], []],
])('replicas that go from an Application that ignores them, with the options %j', async (options, expected) => {
  const spec = { ...IGNORES, syncPolicy: { syncOptions: [...CREATES.syncOptions, ...options] } };
  const sides = [scaled, [web(), scaling(2)]].map((objects) => repository(spec, objects));
  const { findings } = JSON.parse((await command(['diff', ...sides, '--format=json'])).stdout);
  expect(findings.map(({ id }: any) => id)).toEqual(expected);
});

test('a Namespace in a folder that nothing deploys makes no error', async () => {
  const files = { 'apps/ns.yaml': [application('ns', 'shop', { syncPolicy: CREATES })], 'shop/all.yaml': [web()] };
  const { found } = await check(repositoryWith({ ...files, 'old/ns.yaml': [enforcing('restricted')] }));
  expect(found.filter((line: string) => line.startsWith('error'))).toEqual([]);
});

describe('a child of an app of apps', () => {
  const inShop = (body: object) => edited(body, { 'metadata.namespace': 'shop' });

  test('is held to the labels that its Application manages', () => {
    const { app, root, chart } = platform();
    const shop = chart('shop');
    add(shop, inShop(web({ [`${MAIN}.securityContext.privileged`]: true })));
    root.configure(shop, { managedNamespaceMetadata: RESTRICTED });
    expect(errorIdsOf(() => app.synth())).toEqual(['refused-by-pod-security']);
  });

  test('is told of replicas that fight an autoscaler, until they are ignored', () => {
    const warnings = (ignoreDifferences: ArgoCdIgnoredFields[]) => {
      const { root, chart } = platform();
      const shop = chart('shop');
      scaled.forEach((body) => add(shop, inShop(body)));
      root.configure(shop, { selfHeal: true, ignoreDifferences });
      return shop.plan().warnings.map(({ id }) => id);
    };
    expect(warnings([])).toEqual(['replicas-fight-autoscaler']);
    expect(warnings([ArgoCdIgnoredFields.autoscaledReplicas('web')])).toEqual([]);
  });
});
