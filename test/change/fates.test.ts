// What follows from an object's fate under Argo CD. test/change/removals has the fates that were seen on the real one.
import { application, applicationSet, Files, repositoryWith, URL } from '../input/repository/support';
import { command } from '../support/cli';
import { account, annotated, apiService, at, claim, configMap, deployment, ingress, job } from '../support/objects';
import { mountsSecret, namespace, object, secret, service, webhook, widget, widgetCrd } from '../support/objects';
import { diff } from './outcome';
import { binding as groupBinding } from './removals/table';

const OPTIONS = 'argocd.argoproj.io/sync-options';
const CASCADE = ['resources-finalizer.argocd.argoproj.io'];
const PRUNING = { syncPolicy: { automated: { prune: true } } };
const NOT_PRUNING = { syncPolicy: { automated: {} } };
const BY_HAND = {};

const withMetadata = (body: any, more: object) => ({ ...body, metadata: { ...body.metadata, ...more } });
const cascading = (body: any) => withMetadata(body, { finalizers: CASCADE });
const kept = (body: any) => annotated(body, { [OPTIONS]: 'Prune=false' });
const unplaced = (body: any) => withMetadata(body, { namespace: undefined });
const binding = groupBinding({ namespace: 'ns' });
const data = claim('data');

function repository(definitions: object[], files: Files): string {
  const filler = [configMap('top')];
  return repositoryWith({
    'root.yaml': [application('root', 'apps', PRUNING)],
    'apps/all.yaml': [...filler, ...definitions],
    ...files,
  });
}

/** The Application `shop` with these settings and objects. */
const shop = (spec: object, ...objects: object[]) =>
  repository([application('shop', 'shop', spec)], { 'shop/all.yaml': [configMap('stays'), ...objects] });

const removing = (spec: object, gone: object[], ...staying: object[]) =>
  diff(shop(spec, ...staying, ...gone), shop(spec, ...staying));

describe('a claim that leaves an Application', () => {
  test.each<[string, object, string, string]>([
    ['that prunes', PRUNING, 'deleted', 'error data-removed'],
    ['that does not prune', NOT_PRUNING, 'left-behind', 'warning data-left-behind'],
    ['that is synced by hand', BY_HAND, 'left-behind', 'error data-removed'],
    [
      'whose automatic sync is switched off',
      { syncPolicy: { automated: { prune: true, enabled: false } } },
      'left-behind',
      'error data-removed',
    ],
  ])('%s', async (_, spec, fate, finding) => {
    expect(await removing(spec, [data])).toMatchObject({
      fates: { 'PersistentVolumeClaim/data': fate },
      found: [`${finding} PersistentVolumeClaim/data`],
    });
  });

  test('is not saved by switching pruning off in the same change', async () => {
    expect(await diff(shop(PRUNING, data), shop(NOT_PRUNING))).toMatchObject({
      reasons: [expect.stringContaining('may prune it before the new settings')],
      found: ['error data-removed PersistentVolumeClaim/data'],
    });
  });
});

describe('the old settings meet the new files', () => {
  const LOST = ['error data-removed PersistentVolumeClaim/data'];

  test('though the source changes in something else', async () => {
    const recursive = application('shop', 'shop', NOT_PRUNING);
    recursive.spec.source.directory = { recurse: true };
    const now = repository([recursive], { 'shop/all.yaml': [configMap('stays')] });
    expect((await diff(shop(PRUNING, data), now)).found).toEqual(LOST);
  });

  test('but not if the Application turns to another folder', async () => {
    const now = repository([application('shop', 'store', NOT_PRUNING)], { 'store/all.yaml': [configMap('stays')] });
    expect((await diff(shop(PRUNING, data), now)).found).toEqual([
      'warning data-left-behind PersistentVolumeClaim/data',
    ]);
  });

  test('where an Application with no finalizer is renamed as a claim leaves', async () => {
    const renamed = (...objects: object[]) =>
      repository([application('store', 'shop', PRUNING)], { 'shop/all.yaml': [configMap('stays'), ...objects] });
    expect((await diff(shop(PRUNING, data), renamed())).found).toEqual(LOST);
    expect((await diff(shop(PRUNING, data), renamed(data))).found).toEqual([]);
  });
});

test('pruning that is switched on takes what earlier changes left behind', async () => {
  expect((await diff(shop(NOT_PRUNING), shop(PRUNING))).found).toEqual(['warning leftovers-pruned Application/shop']);
  expect((await diff(shop(PRUNING), shop(NOT_PRUNING))).found).toEqual([]);
});

test('a workload that is left behind loses its NetworkPolicy', async () => {
  const policy = object('networking.k8s.io/v1', 'NetworkPolicy', 'closed', { spec: { podSelector: {} } });
  const web = deployment('web');
  expect((await removing(PRUNING, [policy, kept(web)])).found).toEqual(['error guard-removed NetworkPolicy/closed']);
  expect((await removing(PRUNING, [policy, web])).found).toEqual([]);
  expect((await removing(NOT_PRUNING, [policy, web])).found).toEqual([]);
});

describe('a new destination', () => {
  const to = (spec: object, destination: object) =>
    shop({ ...spec, destination }, unplaced(data), unplaced(deployment('web')));
  const here = { server: 'https://kubernetes.default.svc', namespace: 'shop' };

  test.each<[string, object, object]>([
    ['cluster', PRUNING, { name: 'east', namespace: 'shop' }],
    ['namespace, with no pruning,', NOT_PRUNING, { ...here, namespace: 'store' }],
  ])('%s leaves the old copy running with its data', async (_, spec, destination) => {
    expect(await diff(to(spec, here), to(spec, destination))).toMatchObject({
      fates: { 'PersistentVolumeClaim/data': 'left-behind', 'Deployment/web': 'left-behind' },
      found: ['error data-left-behind PersistentVolumeClaim/data', 'warning runs-twice Deployment/web'],
    });
  });
});

describe('what is removed and stays in force', () => {
  test.each([NOT_PRUNING, BY_HAND])('a revoked binding stops the change, under %j', async (spec) => {
    expect(await removing(spec, [binding])).toMatchObject({
      status: 1,
      found: ['error removed-but-in-force RoleBinding/admins'],
    });
  });

  test('but not if it is pruned, is only renamed, or goes with its program', async () => {
    const renamed = withMetadata(binding, { name: 'others' });
    expect((await removing(PRUNING, [binding])).found).toEqual([]);
    expect((await diff(shop(NOT_PRUNING, binding), shop(NOT_PRUNING, renamed))).found).toEqual([]);
    const program = [deployment('web', { serviceAccountName: 'web' }), ...account('web', '', ['secrets'], ['get'])];
    expect((await removing(NOT_PRUNING, program)).found).toEqual([]);
  });

  test('an account that no pod runs as keeps its rights, for whoever has its token', async () => {
    const { found } = await removing(NOT_PRUNING, account('ci', '', ['secrets'], ['get']));
    expect(found).toEqual([expect.stringMatching(/^error removed-but-in-force \w*Binding/)]);
  });

  test('a role does so through the binding that stays', async () => {
    const all = account('web', '', ['secrets'], ['get']);
    const role = all.find(({ kind }) => kind.endsWith('Role'));
    const { found } = await removing(NOT_PRUNING, [role], ...all.filter((each) => each !== role));
    expect(found).toEqual([`error removed-but-in-force ${role.kind}/${role.metadata.name}`]);
  });

  test('a NetworkPolicy that lets traffic in', async () => {
    const policy = (name: string, rules: object[]) =>
      object('networking.k8s.io/v1', 'NetworkPolicy', name, { spec: { podSelector: {}, ingress: rules } });
    const change = (spec: object) => removing(spec, [policy('open', [{}])], policy('closed', []), deployment('web'));
    expect((await change(NOT_PRUNING)).found).toEqual(['error removed-but-in-force NetworkPolicy/open']);
    expect((await change(PRUNING)).found).toEqual([]);
  });

  test('a route is still served, and a Secret still serves', async () => {
    const web = [deployment('web', mountsSecret('login')), service('web')];
    const backend = { service: { name: 'web', port: { number: 80 } } };
    const route = ingress('web', {
      defaultBackend: undefined,
      rules: [{ host: 'a.example.com', http: { paths: [{ path: '/', pathType: 'Prefix', backend }] } }],
    });
    const change = (spec: object) => removing(spec, [route, secret('login')], ...web);
    expect((await change(NOT_PRUNING)).found).toEqual(['warning route-left-open Ingress/web']);
    expect((await change(PRUNING)).found).toEqual([
      'warning route-removed Ingress/web',
      'warning removed-but-used Secret/login',
    ]);
  });
});

test('a removed CRD stays, and so do its resources', async () => {
  expect(await removing(PRUNING, [widgetCrd()], widget('one'))).toEqual({
    status: 0,
    fates: { 'CustomResourceDefinition/widgets.example.com': 'left-behind' },
    reasons: ['Argo CD never deletes a CRD'],
    found: ['warning data-left-behind CustomResourceDefinition/widgets.example.com'],
  });
});

test('a Namespace takes along what stays in the files', async () => {
  expect(await removing(PRUNING, [namespace('ns')], kept(data))).toMatchObject({
    fates: { 'Namespace/ns': 'deleted', 'PersistentVolumeClaim/data': 'deleted', 'ConfigMap/stays': 'deleted' },
    found: ['error data-removed Namespace/ns', expect.stringContaining('warning removed-but-used')],
  });
});

describe('an Application that is made anew takes its claim along', () => {
  const files = { 'shop/all.yaml': [data] };
  const own = application('shop', 'shop', PRUNING);
  const setOf = (name: string, spec?: object) =>
    applicationSet(name, [{ list: { elements: [{ team: 'shop' }] } }], application('{{team}}', 'shop', PRUNING), spec);
  const LOST = {
    fates: { 'PersistentVolumeClaim/data': 'may-be-replaced' },
    found: ['error data-removed PersistentVolumeClaim/data'],
  };

  test('as its set is renamed, unless that preserves the objects', async () => {
    const rename = (spec?: object) =>
      diff(repository([setOf('a', spec)], files), repository([setOf('b', spec)], files));
    expect(await rename()).toMatchObject(LOST);
    expect((await rename({ syncPolicy: { preserveResourcesOnDeletion: true } })).found).toEqual([]);
  });

  test('and the address of its load balancer', async () => {
    const balanced = { 'shop/all.yaml': [service('web', { type: 'LoadBalancer' })] };
    const { found } = await diff(repository([setOf('a')], balanced), repository([setOf('b')], balanced));
    expect(found).toEqual(['warning load-balancer-replaced Service/web']);
  });

  test('as a set takes it over, unless it has no finalizer', async () => {
    const from = (old: object) => diff(repository([old], files), repository([setOf('a')], files));
    expect(await from(cascading(own))).toMatchObject(LOST);
    expect((await from(own)).found).toEqual([]);
  });

  test('as it moves to another parent, unless it is marked', async () => {
    const under = (parent: string, child: object) =>
      repository(
        ['a', 'b'].map((name) => application(name, name, PRUNING)),
        {
          ...files,
          'a/a.yaml': [configMap('a')],
          'b/b.yaml': [configMap('b')],
          [`${parent}/shop.yaml`]: [withMetadata(child, { namespace: 'argocd' })],
        },
      );
    const move = (child: object) => diff(under('a', child), under('b', child));
    expect(await move(cascading(own))).toMatchObject(LOST);
    expect((await move(kept(cascading(own)))).found).toEqual([]);
  });
});

test('an Application that goes from one of two environments is not taken for its namesake', async () => {
  const environment = (name: string, hasShop: boolean): Files => ({
    [`${name}.yaml`]: [application(name, `${name}/apps`, PRUNING)],
    [`${name}/apps/all.yaml`]: [
      configMap('top'),
      ...(hasShop ? [cascading(application('shop', `${name}/shop`, PRUNING))] : []),
    ],
    ...(hasShop && { [`${name}/shop/all.yaml`]: [claim(`of-${name}`), deployment('web')] }),
  });
  const side = (inStaging: boolean) =>
    repositoryWith({ ...environment('staging', inStaging), ...environment('live', true) });
  expect((await diff(side(true), side(false))).found).toEqual(['error data-removed PersistentVolumeClaim/of-staging']);
});

describe('a deletion hangs', () => {
  const project = object('argoproj.io/v1alpha1', 'AppProject', 'team', {
    spec: { sourceRepos: ['*'], destinations: [{ server: '*', namespace: '*' }] },
  });
  const member = application('shop', 'shop', { ...PRUNING, project: 'team' });
  const dropping = (definitions: object[], objects: object[] = [configMap('a')]) =>
    diff(repository(definitions, { 'shop/all.yaml': objects }), repository([], {}));

  test('if the project goes with its Application', async () => {
    expect(await dropping([project, cascading(member)])).toMatchObject({
      fates: { 'AppProject/team': 'deleted', 'Application/shop': 'refused', 'ConfigMap/a': 'refused' },
      found: ['error deletion-hangs AppProject/team'],
    });
  });

  test.each<[string, object[]]>([
    ['has the finalizer', [cascading(project), cascading(member)]],
    ['is in an earlier wave', [at(-1, project), cascading(member)]],
    ['is pruned last', [annotated(project, { [OPTIONS]: 'PruneLast=true' }), cascading(member)]],
    ['has an Application that deletes nothing', [project, member]],
  ])('but not if that %s', async (_, definitions) => {
    expect((await dropping(definitions)).found).toEqual([]);
  });

  const ofArgoCd = (type: string, stringData: object) =>
    withMetadata({ ...secret(type), stringData }, { labels: { 'argocd.argoproj.io/secret-type': type } });

  test("if the repository's credentials go with an Application that has delete hooks", async () => {
    const definitions = [ofArgoCd('repository', { url: URL }), cascading(application('shop', 'shop', PRUNING))];
    const hook = annotated(job('farewell'), { 'argocd.argoproj.io/hook': 'PostDelete' });
    expect((await dropping(definitions, [configMap('a'), hook])).found).toEqual([
      'warning deletion-hangs Secret/repository',
    ]);
    expect((await dropping(definitions)).found).toEqual([]);
  });

  test('but with its cluster gone, an Application leaves its objects, and may yet delete them', async () => {
    const remote = application('shop', 'shop', { ...PRUNING, destination: { name: 'east', namespace: 'ns' } });
    expect(await dropping([ofArgoCd('cluster', { name: 'east' }), cascading(remote)], [data])).toMatchObject({
      fates: { 'PersistentVolumeClaim/data': 'left-behind' },
      found: ['error data-removed PersistentVolumeClaim/data'],
    });
  });

  test('if an operator goes no later than a resource with a finalizer', async () => {
    const operator = deployment('operator', { serviceAccountName: 'operator' });
    const rights = account('operator', 'example.com', ['widgets', 'widgets/status'], ['get', 'update']);
    const guarded = withMetadata(widget('one'), { finalizers: ['example.com/cleanup'] });
    const hangs = async (...gone: object[]) =>
      (await removing(PRUNING, [...gone, ...rights], widgetCrd())).found.filter((each) =>
        each.includes('deletion-hangs'),
      );
    expect(await hangs(operator, guarded)).toEqual(['error deletion-hangs Deployment/operator']);
    expect(await hangs(operator, at(1, guarded))).toEqual([]);
    expect(await hangs(operator, widget('one'))).toEqual([]);
  });
});

describe("a webhook's server goes", () => {
  const [configuration, backend, pods] = webhook('guard', '', ['pods']);
  const BROKEN = `error removed-but-used ${configuration.kind}/${configuration.metadata.name}`;

  test.each<[string, object[], object[]]>([
    ['with its Service', [backend, pods], [configuration]],
    ['and its Service stays', [pods], [configuration, backend]],
    ['with a configuration that is not pruned', [kept(configuration), backend, pods], []],
  ])('%s', async (_, gone, staying) => {
    expect((await removing(PRUNING, gone, ...staying)).found).toContain(BROKEN);
  });

  test('which does no harm if the configuration goes too, fails open, or keeps its server', async () => {
    const [open] = webhook('guard', '', ['pods'], { failurePolicy: 'Ignore' });
    for (const spec of [PRUNING, BY_HAND])
      expect((await removing(spec, [configuration, backend, pods])).found).not.toContain(BROKEN);
    expect((await removing(PRUNING, [backend, pods], open)).found).toEqual([]);
    expect((await removing(NOT_PRUNING, [backend, pods], configuration)).found).toEqual([]);
  });

  test('and so may that of an APIService, or of a CRD that Argo CD leaves behind', async () => {
    const named = { service: { name: backend.metadata.name, namespace: 'ns' } };
    const crd = widgetCrd({ conversion: { strategy: 'Webhook', webhook: { clientConfig: named } } });
    expect((await removing(PRUNING, [backend, pods], apiService('v1', 'example.org', named))).found).toEqual([
      'error removed-but-used APIService/v1.example.org',
    ]);
    expect((await removing(PRUNING, [crd, backend, pods])).found).toContain(
      'warning removed-but-used CustomResourceDefinition/widgets.example.com',
    );
  });
});

describe('the report', () => {
  const text = async (before: string, after: string, ...flags: string[]) =>
    (await command(['diff', before, after, ...flags])).stdout;
  const gone = [configMap('a'), configMap('b')];

  test('says nothing more of an ordinary deletion', async () => {
    expect(await text(shop(PRUNING, ...gone), shop(PRUNING))).toMatch(/^- ConfigMap\/ns\/a\n- ConfigMap\/ns\/b\n\n/);
  });

  test.each(['text', 'markdown'])('gives any other fate once, in %s', async (format) => {
    expect(await text(shop(NOT_PRUNING, ...gone), shop(NOT_PRUNING), `--format=${format}`)).toContain(
      '- ConfigMap/ns/a\n- ConfigMap/ns/b\n    all 2 left behind: its Application does not prune\n',
    );
  });

  test('names the objects of a move that is not safe', async () => {
    const named = (name: string) =>
      repository([cascading(application(name, 'shop', PRUNING))], { 'shop/all.yaml': gone });
    expect(await text(named('shop'), named('store'))).toContain(
      '~ ConfigMap/ns/a and ConfigMap/ns/b\n    may be replaced: Application shop is deleted',
    );
  });
});
