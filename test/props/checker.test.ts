import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { App, Chart, Lazy, Testing } from 'cdk8s';
import {
  AcmeServer,
  ArgoCdApp,
  ArgoCdProject,
  ArgoCdSource,
  ConfigurableIngress,
  IngressDialect,
  IngressMiddleware,
  NodePool,
  Strength,
  Traefik,
  TraefikLoadBalancer,
  TraefikWithPersistentAcme,
  WaveChart,
  WaveChartProps,
  WaveEnvironment,
  Waves,
} from 'cdk8s-waves';
import { addApp, AIRFLOW, application, GIT } from '../argo-cd/support';
import { failureOf, only } from '../support/charts';

function refusal(build: (chart: WaveChart) => unknown, props?: any): string {
  const chart = new WaveChart(new App(), 'test', props);
  build(chart);
  return failureOf(() => chart.plan());
}

function addIngress(chart: WaveChart, props: object): void {
  new ConfigurableIngress(chart, 'shop', { host: 'shop.example.com', serviceName: 'shop', servicePort: 80, ...props });
}

test('the tables say what the public types say', () => {
  const script = join(__dirname, '..', '..', 'scripts', 'prop-types.js');
  expect(execFileSync(process.execPath, [script, '--check'], { encoding: 'utf8' })).toBe('');
});

test.each<[string, (chart: WaveChart) => unknown]>([
  ['[test/shop] invalid-value: cascadeDelete is "false"', (chart) => addApp(chart, { cascadeDelete: 'false' as any })],
  [
    '[test/edge] unknown-prop: placement.tolerations[0].efect is not a prop, so it would be ignored. fix: did you mean effect?',
    (chart) => new Traefik(chart, 'edge', { placement: { tolerations: [{ key: 'a', efect: 'NoSchedule' } as any] } }),
  ],
  [
    'options.strength is "READY". fix: did you mean Strength.READY?',
    (chart) => Waves.of(addApp(chart)).waitFor(addApp(chart, {}, 'other'), { strength: 'READY' as Strength }),
  ],
  [
    'server.caBundle is not a string. fix: call toString() on the Buffer',
    (chart) => {
      const server = AcmeServer.custom('https://acme.example.com/dir', { caBundle: Buffer.from('pem') as any });
      new TraefikWithPersistentAcme(chart, 'edge', { email: 'ops@example.com', server });
    },
  ],
  [
    'placement.value is not a string',
    (chart) => new Traefik(chart, 'edge', { placement: NodePool.dedicated('a', 1 as any) }),
  ],
  ['missing-prop: sources is not set', (chart) => new ArgoCdApp(chart, 'shop', undefined as any)],
  [
    'missing-prop: sources[0].chart is not set',
    (chart) => addApp(chart, { sources: [ArgoCdSource.helm(undefined as any)] }),
  ],
  [
    'sources[0].valueFiles is not a prop',
    (chart) => addApp(chart, { sources: [ArgoCdSource.helm({ ...AIRFLOW, valueFiles: [] } as any)] }),
  ],
  [
    'metrics is not an object. fix: give its options, or {} for the defaults',
    (chart) => new Traefik(chart, 'edge', { metrics: true as any }),
  ],
  [
    'basic_auth_secret_name is not a prop, so it would be ignored. fix: did you mean basicAuthSecretName?',
    (chart) => addIngress(chart, { basic_auth_secret_name: 'users' }),
  ],
  [
    '[staging] unknown-prop: clusterName is not a prop',
    (chart) => new WaveEnvironment(chart.node.root, 'staging', { clusterName: 'eu' } as any),
  ],
  ['labels is not an object', (chart) => addApp(chart, { labels: new Map([['team', 'shop']]) as any })],
  ['sources[1] is not made by ArgoCdSource', (chart) => addApp(chart, { sources: [directory(), undefined as any] })],
])('synthesis stops with %s', (expected, build) => {
  expect(refusal(build)).toContain(expected);
});

const directory = (props: object = {}) => ArgoCdSource.directory({ repoUrl: GIT, path: 'shop', ...props });

test('a prop of the wrong type is one error, without those that follow from leaving it out', () => {
  const message = refusal((chart) => addApp(chart, { destinationNamespace: ['shop'] as any }));
  expect(message.split('\n').slice(1)).toEqual([expect.stringContaining('destinationNamespace is not a string')]);
});

test('Waves.of has nowhere to report what is no construct, and says so at once', () => {
  expect(() => Waves.of('shop' as any)).toThrow('invalid-value: Waves.of was given something that is not a construct');
});

test('an app with no WaveChart refuses the same props', () => {
  const chart = new Chart(new App(), 'plain');
  addApp(chart, { autoSync: 'no' as any });
  expect(failureOf(() => Testing.synth(chart))).toContain('invalid-value: autoSync is "no"');
});

describe('a chart', () => {
  class TeamChart extends WaveChart {
    constructor(app: App, props: WaveChartProps & { team?: string; label?: string }) {
      super(app, 'team', props);
    }
  }

  test('is refused a misspelt prop', () => {
    expect(refusal(() => undefined, { namspace: 'shop' })).toContain('did you mean namespace?');
  });

  test("that is a user's subclass may pass its own props on, and is only warned of one that looks like a slip", () => {
    expect(new TeamChart(new App(), { team: 'shop', cluster: { region: 'eu' } as any }).plan().warnings).toEqual([]);
    expect(new TeamChart(new App(), { label: 'shop' }).plan().warnings).toMatchObject([
      { fix: 'did you mean labels?' },
    ]);
  });

  test.each(['clusterName', 'clusters', 'clusterId', 'namespaces', 'namespaceName', 'argoCd', 'bundle'])(
    "that is a user's subclass may have a prop %s of its own",
    (name) => expect(new TeamChart(new App(), { [name]: 'shop' }).plan().warnings).toEqual([]),
  );

  test.each([
    ['clustre', 'cluster'],
    ['nameSpace', 'namespace'],
    ['namespacee', 'namespace'],
    ['argo_cd_only', 'argoCdOnly'],
  ])("that is a user's subclass is warned that %s may be %s", (name, meant) => {
    const { warnings } = new TeamChart(new App(), { [name]: 'shop' }).plan();
    expect(warnings).toMatchObject([{ id: 'unknown-prop', fix: `did you mean ${meant}?` }]);
  });
});

test("a factory's unknown prop is one warning, on the construct that is given the result", () => {
  const chart = new WaveChart(new App(), 'test');
  addApp(chart, { sources: [directory({ team: 'shop' })] });
  expect(chart.plan().warnings).toMatchObject([
    { id: 'unknown-prop', path: 'test/shop', cause: expect.stringContaining('sources[0].team') },
  ]);
});

test.each<[string, any]>([
  ['loadBalancer.internetFacing', { loadBalancer: TraefikLoadBalancer.awsNlb({ internetFacing: false } as any) }],
  ['loadBalancer.isInternal', { loadBalancer: TraefikLoadBalancer.metalLb({ isInternal: true } as any) }],
  ['services.lan.internal', { services: { lan: { serviceType: 'LoadBalancer', internal: true } } }],
  ['networkPolicy.ingressCidrs', { networkPolicy: { ingressCidrs: ['10.0.0.0/8'] } }],
  [
    'dashboard.allowedCidrs',
    {
      dashboard: {
        host: 'a.example.com',
        middlewares: [IngressMiddleware.basicAuth('users')],
        allowedCidrs: ['10.0.0.0/8'],
      },
    },
  ],
  ['entryPoints.lan.expose', { entryPoints: { lan: { port: 444, expose: false } } }],
  ['tlsOptions.clientAuth', { tlsOptions: { clientAuth: { secretNames: ['ca'] } } }],
])('%s is an error, since ignoring it could allow access', (name, props) => {
  expect(refusal((chart) => new Traefik(chart, 'edge', props))).toContain(`unknown-prop: ${name} is not a prop`);
});

test.each<[string, any]>([
  ['loadBalancerSourceRanges', { loadBalancerSourceRanges: null }],
  ['loadBalancer.isInternal', { loadBalancer: TraefikLoadBalancer.awsNlb({ isInternal: null as any }) }],
  ['entryPoints.lan.service', { entryPoints: { lan: { port: 444, service: null } } }],
  ['networkPolicy.egressCidrs', { networkPolicy: { egressCidrs: null } }],
  ['networkPolicy.metricsNamespaces', { networkPolicy: { metricsNamespaces: null } }],
])('null for %s is an error, since its default allows access', (name, props) => {
  expect(refusal((chart) => new Traefik(chart, 'edge', props))).toContain(`invalid-value: ${name} is null`);
});

test.each(['allowedCidrs', 'basicAuthSecretName', 'entryPoints', 'middlewares'])(
  "null for an Ingress's %s is an error",
  (name) => expect(refusal((chart) => addIngress(chart, { [name]: null }))).toContain(`invalid-value: ${name} is null`),
);

test("null for an ALB's internetFacing is an error", () => {
  const dialect = IngressDialect.awsAlb({ internetFacing: null as any });
  expect(refusal((chart) => addIngress(chart, { dialect }))).toContain('dialect.internetFacing is null');
});

test('any other null counts as unset', () => {
  expect(application({ retry: null, projectName: null } as any)).toEqual(application());
  const ingress = (props: object) => {
    const chart = new WaveChart(new App(), 'test');
    addIngress(chart, { dialect: IngressDialect.traefik(), ...props });
    return chart.toJson();
  };
  expect(ingress({ annotations: null })).toEqual(ingress({}));
});

test.each<[string, any]>([
  ['syncOptions is not an object', { syncOptions: false }],
  ['prune is 0', { prune: 0 }],
  ['autoSync is "true"', { autoSync: 'true' }],
  ['name is not a string', { name: 2048 }],
  ['destinationCluster is not a string', { destinationCluster: Lazy.any({ produce: () => 'eu' }) }],
  ['revision is not a prop', { revision: 'main' }],
])('no value is converted or excused: %s', (expected, props) => {
  expect(refusal((chart) => addApp(chart, props))).toContain(expected);
});

test("a module's namespace will do for an object", () => {
  const labels = Object.create(null, { [Symbol.toStringTag]: { value: 'Module' } });
  expect(application({ labels: Object.assign(labels, { team: 'shop' }) }).metadata.labels).toEqual({ team: 'shop' });
});

test('a name in snake case beside the prop that was filled from it is only a warning', () => {
  const chart = new WaveChart(new App(), 'test');
  const props = { repoUrl: 'https://git.example.com/a.git', path: 'a', revision: 'main' };
  new ArgoCdApp(chart, 'shop', {
    sources: [ArgoCdSource.directory(props)],
    destinationNamespace: 'a',
    managed_namespace_meta_data: {},
    managedNamespaceMetadata: {},
  } as any);
  expect(chart.plan().warnings).toMatchObject([{ id: 'unknown-prop' }]);
});

test.each<[string, (chart: WaveChart) => unknown]>([
  ...['allowList', 'forwardAuth', 'whitelist', 'internal'].map((name): any => [
    name,
    (chart) => addIngress(chart, { className: 'traefik', [name]: true }),
  ]),
  ['auth', (chart) => addIngress(chart, { className: 'traefik', paths: [{ path: '/admin', auth: true }] } as any)],
  ['private', (chart) => new Traefik(chart, 'edge', { private: true } as any)],
  [
    'vpcOnly',
    (chart) => addIngress(chart, { className: 'alb', dialect: IngressDialect.awsAlb({ vpcOnly: true } as any) }),
  ],
  [
    'onlyAdmins',
    (chart) => new ArgoCdProject(chart, 'team', { sourceRepos: [], destinations: [], onlyAdmins: true } as any),
  ],
])('%s is like no prop, and still stops a construct that can expose something', (name, add) => {
  const chart = new WaveChart(new App(), 'test', { namespace: 'shop' });
  add(chart);
  expect(() => chart.plan()).toThrow(new RegExp(`unknown-prop: \\S*${name} is not a prop`));
});

test('a factory may be passed to map', () => {
  const chart = new WaveChart(new App(), 'test', { namespace: 'shop' });
  const middlewares = ['users'].map(IngressMiddleware.basicAuth);
  addIngress(chart, { className: 'traefik', dialect: IngressDialect.traefik(), middlewares });
  expect(chart.toJson().filter(({ kind }) => kind === 'Middleware')).toHaveLength(1);
});

test("a WaveChart takes a Lazy wherever cdk8s's Chart does", () => {
  const chart = new WaveChart(new App(), 'test', { labels: { team: Lazy.any({ produce: () => 'shop' }) } });
  addApp(chart);
  expect(only(Testing.synth(chart), 'Application').metadata.labels).toEqual({ team: 'shop' });
});
