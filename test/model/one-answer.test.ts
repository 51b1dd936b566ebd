// Every command asks the one model, so each knows what any of them knows.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { App } from 'cdk8s';
import { Facts, WaveChart } from 'cdk8s-waves';
import { fileOf } from '../checks/support';
import { run } from '../cli/apply/fake-cluster';
import { CREATES_CRDS, helmRelease, runsAs } from '../ecosystems/helpers';
import { scratch } from '../support/charts';
import { command } from '../support/cli';
import {
  acmeIssuer,
  application,
  clusterObject,
  account,
  add,
  annotated,
  at,
  configMap,
  deployment,
  ingress,
  object,
  planned,
  secret,
  service,
  widget,
} from '../support/objects';

const skipsDryRun = (body: any) =>
  annotated(body, { 'argocd.argoproj.io/sync-options': 'SkipDryRunOnMissingResource=true' });
const within = (namespace: string, body: any) => ({ ...body, metadata: { ...body.metadata, namespace } });
const reads = (name: string) => deployment('web', { container: { envFrom: [{ secretRef: { name } }] } });

async function findings(...args: string[]): Promise<string[]> {
  const { stdout, stderr } = await command([...args, '--format=json']);
  expect(stderr).toBe('');
  return JSON.parse(stdout).findings.map(({ id, cause }) => `${id}: ${cause}`);
}
const diff = (before: object[], after: object[], ...flags: string[]) =>
  findings('diff', fileOf(before), fileOf(after), ...flags);

describe('diff knows what makes a Secret', () => {
  const external = object('external-secrets.io/v1', 'ExternalSecret', 'db-app', {
    spec: { secretStoreRef: { name: 'vault', kind: 'ClusterSecretStore' }, dataFrom: [{ extract: { key: 'db' } }] },
  });
  const database = object('postgresql.cnpg.io/v1', 'Cluster', 'db', { spec: { instances: 1 } });

  test.each([external, database])('so removing the $kind is reported, and fails --strict', async (maker) => {
    const [before, after] = [[reads('db-app'), maker], [reads('db-app')]];
    expect(await diff(before, after)).toContainEqual(expect.stringMatching(/^removed-but-used: .*db-app.*Deployment/));
    expect((await command(['diff', '--strict', fileOf(before), fileOf(after)])).status).toBe(1);
  });

  test.each([external, database])('so a Secret may give way to the $kind that makes it', async (maker) => {
    const found = await diff([reads('db-app'), secret('db-app')], [reads('db-app'), maker]);
    expect(found).not.toContainEqual(expect.stringContaining('removed-but-used'));
  });
});

describe.each<[string, (port: number) => any]>([
  ['Ingress', (number) => ingress('a', { defaultBackend: { service: { name: 'web', port: { number } } } })],
  ...['HTTPRoute', 'GRPCRoute'].map((kind): [string, (port: number) => any] => [
    kind,
    (port) =>
      object('gateway.networking.k8s.io/v1', kind, 'a', {
        spec: { parentRefs: [{ name: 'gateway' }], rules: [{ backendRefs: [{ name: 'web', port }] }] },
      }),
  ]),
  ...['IngressRoute', 'IngressRouteTCP'].map((kind): [string, (port: number) => any] => [
    kind,
    (port) =>
      object('traefik.io/v1alpha1', kind, 'a', {
        spec: {
          routes: [
            {
              match: kind === 'IngressRoute' ? 'Host(`a.example.com`)' : 'HostSNI(`*`)',
              services: [{ name: 'web', port }],
            },
          ],
        },
      }),
  ]),
])("a Service's port, on a route of kind %s", (kind, route) => {
  const web = (port: number) => service('web', { ports: [{ port }] });

  test('is checked', async () => {
    expect(await findings('check', fileOf([web(80), skipsDryRun(route(80))]))).toEqual([]);
    expect(await findings('check', fileOf([web(80), skipsDryRun(route(8080))]))).toEqual([
      expect.stringMatching(`^missing-service-port: .*${kind}/ns/a.*8080`),
    ]);
  });

  test('is reported by diff when it goes', async () => {
    expect(await diff([web(80), route(80)], [web(81), route(80)])).toContainEqual(
      expect.stringMatching(`^removed-but-used: .*${kind}/ns/a`),
    );
  });
});

test('apply knows that a HelmRelease makes its namespace, as explain does', async () => {
  const release = object('helm.toolkit.fluxcd.io/v2', 'HelmRelease', 'db', {
    spec: { targetNamespace: 'absent', install: { createNamespace: true }, chart: { spec: { chart: 'db' } } },
  });
  const file = fileOf([at(0, release), at(1, within('absent', configMap('settings')))]);
  const statuses = { db: [{ observedGeneration: 2, conditions: [{ type: 'Ready', status: 'True' }] }] };

  const unordered = fileOf([release, within('absent', configMap('settings'))]);
  expect((await command(['explain', unordered, 'ConfigMap/settings'])).stdout).toMatch(
    /HelmRelease\/ns\/db.*namespace/,
  );
  expect(await run(['apply', file], { statuses })).toMatchObject({
    status: 0,
    changes: ['apply db', 'apply settings'],
  });
});

describe('a kind that is taught by its facts alone', () => {
  const facts: Facts = {
    kinds: [
      {
        kind: 'acme.test/Tenant',
        makes: [
          { kind: 'Namespace', name: '$(spec.home)' },
          { kind: 'Secret', name: '$(metadata.name)-login', namespace: '$(spec.home)' },
        ],
        needs: [{ kind: 'ConfigMap', name: '$(spec.plan)' }],
      },
    ],
  };
  const tenant = skipsDryRun(object('acme.test/v1', 'Tenant', 'shop', { spec: { home: 'absent', plan: 'gold' } }));
  const web = within('absent', reads('shop-login'));
  const taught = () => {
    const file = join(scratch(), 'facts.yaml');
    writeFileSync(file, JSON.stringify(facts));
    return `--facts=${file}`;
  };

  /** The user comes first in the app, and in a chart of its own. */
  function app(isTaught: boolean) {
    const root = new App({ outdir: scratch() });
    const [services, tenants] = ['services', 'tenants'].map((id) => new WaveChart(root, id));
    add(services, web);
    [tenant, at(3, configMap('gold'))].forEach((body) => add(tenants, body));
    if (isTaught) tenants.addFacts(facts);
    root.synth();
    return { folder: root.outdir, services: planned(services), tenants: planned(tenants) };
  }

  test('is used by the planner', () => {
    expect(app(false).services.reason('Deployment/web') ?? '').not.toContain('Tenant');
    const { services, tenants } = app(true);
    expect(tenants.wave('Tenant/shop')).toBeGreaterThanOrEqual(3);
    expect(services.wave('Deployment/web')).toBeGreaterThanOrEqual(tenants.wave('Tenant/shop'));
    expect(services.reason('Deployment/web')).toContain('Tenant/ns/shop');
  });

  test('by check', async () => {
    const file = fileOf([at(0, web), at(1, tenant)]);
    expect(await findings('check', file)).toEqual([]);
    expect(await findings('check', file, taught())).toContainEqual(
      expect.stringMatching(/Deployment.*Tenant\/ns\/shop/),
    );
  });

  test('by diff, for what it makes and for what it needs', async () => {
    const all = [web, tenant, configMap('gold')];
    for (const [gone, user] of [
      [tenant, 'Deployment/absent/web'],
      [all[2], 'Tenant/ns/shop'],
    ]) {
      const rest = all.filter((body) => body !== gone);
      const used = expect.stringMatching(`^removed-but-used: .*${user}`);
      expect(await diff(all, rest)).not.toContainEqual(used);
      expect(await diff(all, rest, taught())).toContainEqual(used);
    }
  });

  test('and by apply, which finds the facts in the bundles', async () => {
    const refused = { status: 1, changes: [], stderr: expect.stringContaining('missing-namespace') };
    expect(await run(['apply', app(false).folder])).toMatchObject(refused);
    const { status, sent } = await run(['apply', app(true).folder]);
    expect([status, sent.map(({ kind }) => kind)]).toEqual([0, ['ConfigMap', 'Tenant', 'Deployment']]);

    const file = fileOf([at(0, tenant), at(1, web)]);
    expect(await run(['apply', file])).toMatchObject(refused);
    expect((await run(['apply', file, taught()])).changes).toEqual(['apply shop', 'apply web']);
  });
});

test.each([
  ['', [], 'warning'],
  ['', ['--server-side'], 'error'],
  ['ServerSideApply=false', ['--server-side'], 'warning'],
  ['ServerSideApply=true,Replace=true', [], 'warning'],
])(
  'a repeated variable with the sync options "%s" and the flags %j is of severity %s',
  async (own, flags, severity) => {
    const web = deployment('web', { container: { env: [{ name: 'A' }, { name: 'A' }] } });
    const file = fileOf([own ? annotated(web, { 'argocd.argoproj.io/sync-options': own }) : web]);
    const { stdout } = await command(['check', file, '--format=json', ...flags]);
    expect(JSON.parse(stdout).findings).toMatchObject([{ id: 'repeated-entry', severity }]);
  },
);

describe.each<[string, any, any[]]>([
  ['a chart that is named like it', helmRelease('widget'), []],
  [
    'an operator that may create CRDs',
    deployment('op', runsAs('op')),
    account('op', 'example.com', ['widgets/status'], ['update'], [CREATES_CRDS]),
  ],
])('a kind that probably comes from %s', (_, installer, others) => {
  const preview = (wave: number) =>
    run(['apply', '--dry-run', fileOf([...others, at(0, installer), at(wave, widget('a'))])]);

  test('is accepted by apply where the planner would declare it', async () => {
    expect(await preview(1)).toMatchObject({ status: 0 });
  });

  test('is not taken on trust in the same wave', async () => {
    expect(await preview(0)).toMatchObject({ status: 1, stderr: expect.stringContaining('does not serve Widget') });
  });
});

test('apply does not ask whether a namespace exists that every cluster has', async () => {
  const failures = [{ verb: 'get', name: 'namespaces', stderr: 'Error from server (Forbidden)' }];
  const { status, stderr } = await run(['apply', fileOf([within('default', configMap('a'))])], { failures });
  expect(status).toBe(0);
  expect(stderr).not.toContain('unchecked-namespace');
});

describe('every backend of a route counts', () => {
  const login = object('traefik.io/v1alpha1', 'Middleware', 'login', { spec: { basicAuth: { secret: 'users' } } });
  const route = (host: string, services: object[], middlewares?: object[]) =>
    object('traefik.io/v1alpha1', 'IngressRoute', host, {
      spec: { routes: [{ kind: 'Rule', match: `Host(\`${host}.example.com\`)`, services, middlewares }] },
    });
  const [admin, web] = ['admin', 'web'].map((name) => ({ name, port: 80 }));

  test.each([
    ['a Service', admin],
    ["Traefik's own", { name: 'api@internal', kind: 'TraefikService' }],
  ])('so an open route to a guarded one is reported, if %s comes second', async (_, backend) => {
    const before = [login, route('a', [backend], [{ name: 'login' }])];
    expect(await diff(before, [...before, route('b', [web, backend])])).toEqual([
      expect.stringMatching(/^guard-removed: .*b\.example\.com/),
    ]);
    expect(await diff(before, [...before, route('b', [web])])).toEqual([]);
  });

  test.each([
    [object('traefik.io/v1alpha1', 'TraefikService', 'split'), route('a', [{ name: 'split', kind: 'TraefikService' }])],
    [object('traefik.io/v1alpha1', 'Middleware', 'default'), route('a', [web], [{ name: 'default' }])],
  ])('and a $kind that it uses is missed', async (used, user) => {
    expect(await diff([used, user], [user])).toContainEqual(expect.stringMatching(`^removed-but-used: .*${used.kind}`));
  });
});

describe("a solver's class", () => {
  const issuer = (solver: object) =>
    object('cert-manager.io/v1', 'Issuer', 'acme', { spec: { acme: { solvers: [{ http01: { ingress: solver } }] } } });
  const misspelt = expect.stringContaining('misspelt-ingress-class');

  test('is not read where the solver edits an Ingress', async () => {
    expect(await findings('check', fileOf([issuer({ class: 'ngnix' })]))).toContainEqual(misspelt);
    expect(await findings('check', fileOf([issuer({ class: 'ngnix', name: 'web' })]))).not.toContainEqual(misspelt);
  });

  test('is reported by diff when it goes', async () => {
    const edge = { apiVersion: 'networking.k8s.io/v1', kind: 'IngressClass', metadata: { name: 'edge' } };
    const user = issuer({ ingressClassName: 'edge' });
    expect(await diff([edge, user], [user])).toContainEqual(expect.stringMatching(/^removed-but-used: Issuer.*edge/));
  });
});

describe('diff reports the removal of what the planner knows to be needed:', () => {
  const admission = (kind: string, spec: object) =>
    clusterObject('admissionregistration.k8s.io/v1', kind, 'a', { spec });
  const solving = (http01: object) => acmeIssuer('a', { http01 });
  test.each<[string, any, any[]]>([
    [
      "a policy's parameter",
      configMap('limits'),
      [
        admission('ValidatingAdmissionPolicy', { paramKind: { apiVersion: 'v1', kind: 'ConfigMap' } }),
        admission('ValidatingAdmissionPolicyBinding', {
          policyName: 'a',
          paramRef: { name: 'limits', namespace: 'ns' },
        }),
      ],
    ],
    [
      'a published Service',
      service('edge'),
      [deployment('a', { container: { args: ['--publish-service=$(POD_NAMESPACE)/edge'] } })],
    ],
    [
      'a parameter that is looked for in each namespace',
      configMap('limits'),
      [
        admission('ValidatingAdmissionPolicy', { paramKind: { apiVersion: 'v1', kind: 'ConfigMap' } }),
        admission('ValidatingAdmissionPolicyBinding', { policyName: 'a', paramRef: { name: 'limits' } }),
      ],
    ],
    ["a solver's Ingress", ingress('edge'), [solving({ ingress: { name: 'edge' } })]],
    [
      "a solver's Gateway",
      object('gateway.networking.k8s.io/v1', 'Gateway', 'edge'),
      [solving({ gatewayHTTPRoute: { parentRefs: [{ name: 'edge' }] } })],
    ],
  ])('%s', async (_, needed, users) => {
    expect(await diff([needed, ...users], users)).toContainEqual(
      expect.stringMatching(`^removed-but-used: .*${needed.kind}/ns/${needed.metadata.name}`),
    );
  });
});

test('nothing waits for an Application to create a namespace that every cluster has', () => {
  const creating = (namespace: string) =>
    [
      application('a', {
        destination: { server: 'https://kubernetes.default.svc:443', namespace },
        syncPolicy: { automated: {}, syncOptions: ['CreateNamespace=true'] },
      }),
      within(namespace, configMap('b')),
    ].map((body, index) => (index === 0 ? at(5, body) : body));
  expect(['new', 'kube-system'].map((name) => planned(creating(name)).wave('ConfigMap/b') >= 5)).toEqual([true, false]);
});
