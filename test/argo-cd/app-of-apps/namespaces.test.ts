import { ArgoCdProject } from 'cdk8s-waves';
import { only, waveOf } from '../../support/charts';
import { add, configMap, namespace } from '../../support/objects';
import { names, platform, synthesise } from './platform';

const within = (home: string) => ({ ...configMap(`in-${home}`), metadata: { name: `in-${home}`, namespace: home } });

test("each namespace that a child uses is created by Argo CD's option, or is reported", () => {
  const { app, bootstrap, chart } = platform();
  const shop = chart('shop');
  for (const home of ['cart', 'payments', 'kube-system', 'argocd']) add(shop, within(home));
  const { all, selectedBy } = synthesise(app);

  const { spec } = only(all, 'Application', 'root-shop');
  expect(spec.destination.namespace).toBe('shop');
  expect(spec.syncPolicy.syncOptions).toContain('CreateNamespace=true');
  expect(bootstrap.plan().warnings.map(({ id, cause }) => `${id}: ${cause}`)).toEqual([
    expect.stringMatching(/^missing-namespace: .* namespace cart, .* only the chart's own, shop/),
    expect.stringMatching(/^missing-namespace: .* namespace payments, /),
  ]);
  // One that somebody else has made would lose its labels.
  expect(names(selectedBy('root-shop'))).not.toContain('Namespace/cart');
});

test('one that another child has or creates is waited for', () => {
  const { app, bootstrap, chart } = platform();
  add(chart('a'), within('declared'));
  add(chart('b'), within('y'));
  chart('y');
  add(chart('z'), namespace('declared'));
  const { all } = synthesise(app);

  expect(bootstrap.plan().warnings).toEqual([]);
  expect(waveOf(all, 'Application', 'root-a')).toBeGreaterThan(waveOf(all, 'Application', 'root-z'));
  expect(waveOf(all, 'Application', 'root-b')).toBeGreaterThan(waveOf(all, 'Application', 'root-y'));
});

test("one that a tenant's project does not let it create is reported", () => {
  const { app, bootstrap, argoCd, root, chart } = platform();
  const project = new ArgoCdProject(bootstrap, 'team', {
    argoCd,
    sourceRepos: ['*'],
    destinations: [{ namespace: 'shop' }],
  });
  const shop = chart('shop');
  root.configure(shop, { project });

  expect(bootstrap.plan().warnings).toMatchObject([
    { id: 'missing-namespace', cause: expect.stringContaining('shop') },
  ]);
  add(bootstrap, namespace('shop'));
  expect(bootstrap.plan().warnings).toEqual([]);
  expect(only(synthesise(app).all, 'Namespace', 'shop')).toBeDefined();
});

test("one of OpenShift's is taken to be there, as check takes it", () => {
  const { bootstrap, chart } = platform();
  add(chart('a'), within('openshift-config'));
  expect(bootstrap.plan().warnings).toEqual([]);
});
