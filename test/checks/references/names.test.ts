import { application, check, repositoryWith } from '../../input/repository/support';
import {
  account,
  annotated,
  autoscaler,
  certificate,
  claim,
  configMap,
  deployment,
  ingress,
  job,
  mountsClaim,
  mountsSecret,
  namespace,
  object,
  planned,
  readsConfig,
  secret,
  service,
} from '../../support/objects';
import { testCases } from '../support';
import { binding, clusterIssuer, externalSecret, fetching, gateway, route, within } from './objects';

const DANGLING = 'warning dangling-reference';
const mounting = (name: string) => deployment('web', mountsSecret(name));
const serviceAccount = (name: string) => object('v1', 'ServiceAccount', name);
const calling = (value: string) => deployment('caller', { container: { env: [{ name: 'URL', value }] } });
const byCa = (secretName: string) => clusterIssuer('house', { ca: { secretName } });

describe('a name that the input lacks is reported with evidence', () =>
  testCases([
    ['none', [mounting('db'), deployment('api', readsConfig('settings')), secret('unrelated')]],
    ['a slip', [mounting('databse'), secret('database')], DANGLING, 'did you mean database?'],
    ['other separators', [mounting('db.main.user'), secret('db-main-user')], DANGLING, 'db-main-user?'],
    ['one of a series', [mounting('shard-2'), secret('shard-1')]],
    [
      'a slip for what an operator makes',
      [mounting('db-secrets'), externalSecret('db-secret', fetching('a'))],
      DANGLING,
      'db-secret?',
    ],
    [
      'a word more, on one that nothing uses',
      [mounting('shop-db'), secret('shop-db-credentials')],
      DANGLING,
      'nothing uses',
    ],
    [
      'a word more, on one that is used',
      [mounting('shop-db'), secret('shop-db-admin'), deployment('b', mountsSecret('shop-db-admin'))],
    ],
    ['another word for the kind', [mounting('shop-tls'), secret('shop-cert')], DANGLING, 'shop-cert'],
    [
      'a word cut short',
      [deployment('db', mountsClaim('postgres-data')), claim('postgresql-data')],
      DANGLING,
      'postgresql-data',
    ],
    ['words in another order', [mounting('token-github'), secret('github-token')], DANGLING, 'github-token?'],
    ['the members of a set', [mounting('db-rw'), secret('db-ro')]],
    ['a password, where a certificate is named', [ingress('web', { tls: [{ secretName: 'web-tls' }] }), secret('web')]],
    [
      "a custom resource's",
      [object('example.com/v1', 'Backup', 'a', { spec: { secretRef: { name: 'bukcet' } } }), secret('bucket')],
      DANGLING,
      'bucket?',
    ],
    ['another last word', [mounting('shop-redis'), secret('shop-postgres')]],
    [
      "Kustomize's hash",
      [deployment('web', readsConfig('env')), within('other', configMap('env-7h2k9b5c4d'))],
      DANGLING,
      'hash',
    ],
    ['the sister kind', [mounting('settings'), configMap('settings')], DANGLING, 'the ConfigMap of that name'],
    [
      'another namespace',
      [mounting('db'), within('other', secret('db'))],
      DANGLING,
      'Secret/other/db is in another namespace',
    ],
    [
      'another namespace, where it is used',
      [mounting('db'), ...[secret('db'), mounting('db')].map((each) => within('other', each))],
    ],
    [
      'another namespace, from which it is copied',
      [
        mounting('db'),
        within('other', annotated(secret('db'), { 'reflector.v1.k8s.emberstack.com/reflection-allowed': 'true' })),
      ],
    ],
    ['a pod with no namespace, which may land there', [within(undefined, mounting('db')), secret('db')]],
    [
      'an optional one',
      [
        deployment('web', { volumes: [{ name: 'v', secret: { secretName: 'databse', optional: true } }] }),
        secret('database'),
      ],
    ],
    [
      'an operator that may make it',
      [mounting('queue-user'), secret('queue-user-admin'), object('example.com/v1', 'Broker', 'queue')],
    ],
    [
      'a Job that may create it',
      [
        mounting('tokens'),
        secret('token'),
        ...account('init', '', ['secrets'], ['create']),
        job('init', { serviceAccountName: 'init', container: { args: ['create', 'secret', 'tokens'] } }),
      ],
    ],
    [
      'a claim',
      [deployment('web', mountsClaim('upload')), claim('uploads')],
      DANGLING,
      'PersistentVolumeClaim "upload"',
    ],
    [
      'an account',
      [deployment('web', { serviceAccountName: 'web-sa' }), serviceAccount('web')],
      DANGLING,
      'did you mean web,',
    ],
    ['a backend', [ingress('webs'), service('webs-svc')], DANGLING, 'its requests fail'],
    ['the target of an autoscaler', [autoscaler('wokrer'), deployment('worker')], DANGLING, 'it scales nothing'],
    [
      'a role',
      [binding('ns', 'a', { kind: 'Role', name: 'raeder' }), object('rbac.authorization.k8s.io/v1', 'Role', 'reader')],
      DANGLING,
      'reader?',
    ],
    ['a subject', [binding('old', 'operator'), serviceAccount('operator')], DANGLING, 'none of these rights'],
    ['a subject of another install', [binding('monitoring', 'prometheus'), serviceAccount('operator')]],
    [
      'a store of the wrong kind',
      [
        externalSecret('a', { secretStoreRef: { name: 'vault' }, ...fetching('a') }),
        within(
          undefined,
          object('external-secrets.io/v1', 'ClusterSecretStore', 'vault', {
            spec: { provider: { fake: { data: [] } } },
          }),
        ),
      ],
      DANGLING,
      'the ClusterSecretStore of that name',
    ],
    [
      'a Gateway whose namespace is left out',
      [route({ name: 'edge' }), within('edge', gateway('edge'))],
      DANGLING,
      'Gateway/edge/edge',
    ],
    [
      "a ClusterIssuer's Secret",
      [byCa('root'), secret('root'), namespace('cert-manager')],
      DANGLING,
      '"root" in cert-manager',
    ],
    ['the same, where cert-manager may run anywhere', [byCa('root'), secret('root')]],
    [
      "an HTTPRoute's Middleware",
      [
        route(
          { name: 'edge' },
          {
            rules: [
              {
                filters: [
                  { type: 'ExtensionRef', extensionRef: { group: 'traefik.io', kind: 'Middleware', name: 'headers' } },
                ],
              },
            ],
          },
        ),
        within('traefik', object('traefik.io/v1alpha1', 'Middleware', 'headers', { spec: { compress: {} } })),
      ],
      DANGLING,
      'another namespace',
    ],
    ['an address in a set of clusters', [calling('http://backend.ns.svc.clusterset.local:80'), service('backend')]],
    ['an address', [calling('http://bakcend.ns.svc.cluster.local'), service('backend')], DANGLING, 'backend.ns.svc?'],
    [
      'the port of an address',
      [calling('http://backend.ns.svc:8080'), service('backend')],
      'warning missing-service-port',
      'use 443',
    ],
    [
      'a port of a headless Service',
      [calling('http://backend.ns.svc:8080'), service('backend', { clusterIP: 'None' })],
    ],
  ]));

test('a synthesis warns too', () => {
  const { warnings } = planned([mounting('databse'), secret('database')]);
  expect(warnings).toEqual(['dangling-reference']);
});

test('the slip is found among thousands of names', () => {
  const secrets = Array.from({ length: 3000 }, (_, i) => secret(`tenant-${i}-key`));
  const { warnings } = planned([...secrets, secret('zebra-token'), mounting('zebra-tokne')]);
  expect(warnings).toEqual(['dangling-reference']);
});

describe('where a repository deploys the namespace', () => {
  const found = async (objects: object[], ...others: object[]) => {
    const files = { 'apps/all.yaml': [application('ns', 'shop'), ...others], 'shop/all.yaml': objects };
    return (await check(repositoryWith(files))).found;
  };
  const reader = deployment('web', readsConfig('settings'));
  const MISSING = ['warning dangling-reference shop/all.yaml'];

  test('a ConfigMap that it lacks is missing', async () => expect(await found([reader])).toEqual(MISSING));

  test('unless a folder that no Application deploys has it', async () => {
    const files = {
      'apps/all.yaml': [application('ns', 'shop')],
      'shop/all.yaml': [reader],
      'by-hand/a.yaml': [configMap('settings')],
    };
    expect((await check(repositoryWith(files))).found).not.toContain(MISSING[0]);
  });

  test('a Secret may be made by hand', async () => expect(await found([mounting('db')])).toEqual([]));

  test('an operator that we do not know may make it', async () =>
    expect(await found([reader, object('example.com/v1', 'Platform', 'main')])).toEqual([]));

  test('a chart that was not read may have it', async () => {
    const source = { repoURL: 'https://charts.example.com', chart: 'db', targetRevision: '1.0.0' };
    const chart = application('db', source, { destination: { name: 'in-cluster', namespace: 'ns' } });
    expect(await found([reader], chart)).toEqual([]);
  });

  test('an issuer is missing only beside others', async () => {
    const asking = certificate('web', 'former');
    asking.spec.issuerRef.kind = 'ClusterIssuer';
    expect(await found([asking])).toEqual([]);
    expect(await found([asking, clusterIssuer('house')])).toEqual(MISSING);
  });
});
