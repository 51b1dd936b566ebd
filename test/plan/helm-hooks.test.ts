import { Waves } from 'cdk8s-waves';
import { shop } from '../input/repository/support';
import { contentsOf, failureOf, scratch } from '../support/charts';
import { command } from '../support/cli';
import {
  account,
  annotated,
  chartOf,
  configMap,
  deployment,
  job,
  labelled,
  object,
  planned,
  secret,
  service,
  webhook,
  widget,
} from '../support/objects';

const ARGO_HOOK = 'argocd.argoproj.io/hook';
const hook = (types: string, body: any, weight = 0, policy?: string) =>
  annotated(body, {
    'helm.sh/hook': types,
    'helm.sh/hook-weight': String(weight),
    ...(policy && { 'helm.sh/hook-delete-policy': policy }),
  });
const of = (release: string, body: any) => labelled(body, { 'app.kubernetes.io/instance': release });
const running = (...args: string[]) => ({ container: { args } });
const statefulSet = (name: string) => {
  const body = deployment(name);
  return { ...body, kind: 'StatefulSet', spec: { ...body.spec, serviceName: name } };
};
const probed = (name: string, pod = {}) =>
  deployment(name, { container: { readinessProbe: { tcpSocket: { port: 80 } } }, ...pod });
const warningsOf = (bodies: any[], props = {}) => chartOf(bodies, props).plan().warnings;
const gatesOf = (bodies: any[], props = {}) =>
  chartOf(bodies, props)
    .plan()
    .objects.flatMap(({ gate, name }) => (gate ? name : []));

async function split(bodies: any[], ...flags: string[]) {
  const [out, input] = [scratch(), bodies.map((body) => JSON.stringify(body)).join('\n')];
  return { out, ...(await command(['split', '-', '--out', out, ...flags], { input })) };
}

describe('a Job that Helm runs before an upgrade', () => {
  test.each(['pre-upgrade', 'post-install,pre-upgrade', 'pre-upgrade,post-upgrade'])(
    'as %s comes after its account, and before the workloads of its release alone',
    (types) => {
      const bodies = [
        of('shop', hook(types, job('migrate', { serviceAccountName: 'a' }))),
        object('v1', 'ServiceAccount', 'a'),
        of('shop', deployment('web')),
        of('blog', deployment('blog')),
      ];
      const plan = planned(chartOf(bodies, { argoCdOnly: true }));
      expect(plan.labels.slice(0, 2)).toEqual(['ServiceAccount/a', 'Job/migrate']);
      expect(plan.inSequence('Job/migrate', 'Deployment/web')).toBe(true);
      expect(gatesOf(bodies)).toEqual(['migrate']);
      expect(plan.warnings).toEqual(['upgrade-only-hook']);
    },
  );

  test('takes its turn among those of both events, and after those of the install', () => {
    const plan = planned([
      hook('pre-upgrade', job('a'), 1),
      hook('pre-install', job('b'), 2),
      hook('pre-install,pre-upgrade', job('c'), 3),
      hook('pre-upgrade', job('d'), 4),
      deployment('web'),
    ]);
    expect(plan.inSequence('Job/b', 'Job/a', 'Job/c', 'Job/d', 'Deployment/web')).toBe(true);
  });

  test('comes before the post-upgrade Jobs of a release that has no workload', () => {
    const plan = planned([configMap('a'), hook('post-upgrade', job('a')), hook('pre-upgrade', job('b'))]);
    expect(plan.inSequence('Job/b', 'Job/a')).toBe(true);
  });

  test('has the database that it calls, and an ordinary Job that calls that too, but holds back any other', () => {
    const calls = running('--host=db:443');
    const release = [statefulSet('db'), service('db'), job('first', calls), job('other'), deployment('web', calls)];
    const plan = planned([hook('pre-upgrade', job('migrate', calls)), ...release]);
    expect(['StatefulSet/db', 'Job/first', 'Job/migrate'].map(plan.wave)).toEqual([0, 0, 0]);
    expect(['Job/other', 'Deployment/web'].map(plan.wave)).toEqual([100, 100]);
  });

  test('wins over an install hook of the same name, except on a first install', () => {
    const bodies = ['pre-install', 'pre-upgrade'].map((type) => hook(type, job('migrate', running(type))));
    const argsOf = async (...flags: string[]) => {
      const files = contentsOf((await split([...bodies, deployment('web')], ...flags)).out);
      return /args:\s+- (\S+)/.exec(Object.entries(files).find(([name]) => name.includes('wave-0'))![1])![1];
    };
    return expect(Promise.all([argsOf(), argsOf('--first-install')])).resolves.toEqual(['pre-upgrade', 'pre-install']);
  });

  const patcher = (group: string, resource: string, name: string) => [
    hook('pre-upgrade', job('migrate', { serviceAccountName: 'a', ...running('patch', name) })),
    ...account('a', group, [resource], ['patch']),
  ];

  test.each([
    [
      'calls a server of its release',
      [hook('pre-upgrade', job('migrate', running('http://web:443/drain'))), deployment('web'), service('web')],
      'Deployment/ns/web',
    ],
    [
      'patches a workload of its release',
      [...patcher('apps', 'deployments', 'web'), deployment('web')],
      'Deployment/ns/web',
    ],
    [
      'patches a webhook that would block its own backend',
      [
        ...patcher('admissionregistration.k8s.io', 'validatingwebhookconfigurations', 'web'),
        ...webhook('web', 'apps', ['deployments']),
      ],
      'ValidatingWebhookConfiguration/web',
    ],
  ])('is said to fail the first sync if it %s', (_, bodies, lacking) => {
    expect(planned(bodies).inSequence('Job/migrate', 'Deployment/web')).toBe(true);
    expect(warningsOf(bodies, { argoCdOnly: true })).toMatchObject([
      {
        id: 'upgrade-only-hook',
        cause: expect.stringContaining(`its first sync will fail: the hook comes before ${lacking}`),
        fix: expect.stringContaining('firstInstall (--first-install)'),
      },
    ]);
  });
});

describe('the switch for a first install', () => {
  const bodies = [
    hook('pre-upgrade', job('check')),
    hook('post-install,pre-upgrade', job('migrate')),
    deployment('web'),
  ];

  test('leaves out what only upgrades run, places the rest as an install does, and says that it is on', () => {
    const plan = planned(chartOf(bodies, { firstInstall: true }));
    expect(plan.labels).toEqual(['Deployment/web', 'Job/migrate']);
    expect(plan.labels.map(plan.wave)).toEqual([100, 100]);
    expect(warningsOf(bodies, { firstInstall: true })).toMatchObject([
      { id: 'first-install', cause: expect.stringContaining('Job/check, Job/migrate') },
    ]);
  });

  test('set to false leaves out the Jobs of an install, so that Argo CD runs them once', async () => {
    const once = [hook('post-install', job('seed')), deployment('web')];
    const [first, later] = [
      await split(once, '--argo-cd-only', '--first-install'),
      await split(once, '--argo-cd-only', '--no-first-install'),
    ];
    const inWaves = ({ out }: { out: string }) =>
      Object.entries(contentsOf(out)).some(([name, text]) => name.endsWith('.yaml') && text.includes('name: seed'));

    expect([first, later].map(inWaves)).toEqual([true, false]);
    expect((await command(['check', first.out])).stdout).toContain('first-install:');
    expect((await command(['check', later.out])).stdout).toContain('0 errors, 0 warnings');
  });

  test('is silent where it changes nothing', () => {
    expect(warningsOf([hook('pre-install,pre-upgrade', job('a')), deployment('web')], { firstInstall: true })).toEqual(
      [],
    );
  });

  test.each([[[]], [['--argo-cd-only']]])('with %j stays with the bundles, so check says so too', async (flags) => {
    const [{ out }, again] = [await split(bodies, '--first-install', ...flags), scratch()];
    expect(contentsOf(out)['manifests.hooks.yaml.skip']).toContain('name: check');
    expect((await command(['check', out])).stdout).toContain('first-install:');
    await command(['split', out, '--out', again]);
    expect(contentsOf(again)).toEqual(contentsOf(out));
  });
});

describe('the Jobs that Helm runs after its release', () => {
  test.each([
    ['db-check', 'snuba-db-init', 'snuba-migrate', 'db-init', 'user-create'],
    ['e', 'd', 'c', 'b', 'a'],
  ])('go by weight, whatever they are called: %s, %s, %s', (...names) => {
    const jobs = names.map((name, weight) => hook('post-install,post-upgrade', job(name), weight));
    const plan = planned([probed('web'), ...jobs]);
    expect(plan.wave(`Job/${names[0]}`)).toBe(plan.wave('Deployment/web'));
    expect(plan.inSequence(...names.map((name) => `Job/${name}`))).toBe(true);
  });

  test('keep their order if a workload waits for a later one, which it joins', () => {
    const jobs = ['a', 'b', 'c'].map((name, weight) => hook('post-install,post-upgrade', job(name), weight));
    const waiter = probed('web', {
      initContainers: [{ name: 'wait', image: 'example.com/wait:1', args: ['job', 'b'] }],
    });
    const plan = planned([waiter, deployment('cache'), ...jobs]);
    expect(plan.inSequence('Job/a', 'Job/b', 'Job/c')).toBe(true);
    expect(['Deployment/cache', 'Deployment/web'].map(plan.wave)).toEqual(['Job/a', 'Job/b'].map(plan.wave));
  });

  test('are not taken for a migration by their name', () => {
    const waiter = probed('web', {
      initContainers: [{ name: 'wait', image: 'example.com/wait:1', args: ['check-migrations'] }],
    });
    const waveOfWaiter = (name: string, pod = {}) => {
      const jobs = [job('first'), job(name, pod)].map((body, weight) => hook('post-install', body, weight));
      return planned([waiter, ...jobs]).wave('Deployment/web');
    };
    expect(waveOfWaiter('migrate')).toBe(waveOfWaiter('second'));
    expect(waveOfWaiter('second', running('db', 'migrate'))).toBeGreaterThan(waveOfWaiter('second'));
  });

  test('keep the order of an upgrade between those of upgrades alone and those of both events', () => {
    const jobs = ['post-upgrade', 'post-install,post-upgrade', 'post-upgrade'].map((types, weight) =>
      hook(types, job(`job-${weight}`), weight),
    );
    expect(planned([deployment('web'), ...jobs]).inSequence('Job/job-0', 'Job/job-1', 'Job/job-2')).toBe(true);
  });

  test("follow a pre-upgrade Job that has Argo CD's annotation too, and make no gate of it", () => {
    const up = annotated(hook('pre-upgrade', job('up')), { [ARGO_HOOK]: 'Sync' });
    const plan = planned([deployment('web'), up, hook('post-upgrade', job('finish'))]);
    expect(['Deployment/web', 'Job/up', 'Job/finish'].map(plan.wave)).toEqual([100, 100, 101]);
  });

  test('make no gate if they are for upgrades alone', () => {
    const jobs = ['a', 'b'].map((name) => hook('post-upgrade', job(name)));
    expect(['Deployment/web', 'Job/a', 'Job/b'].map(planned([deployment('web'), ...jobs]).wave)).toEqual([
      100, 100, 101,
    ]);
  });
});

describe('under Argo CD, which runs every hook at every sync', () => {
  const annotationsOf = (body: any) =>
    planned([body, deployment('web')]).manifest(`${body.kind}/${body.metadata.name}`).metadata.annotations;

  test.each([
    hook('pre-install,pre-upgrade', statefulSet('db'), 0, 'before-hook-creation'),
    hook('post-install,post-upgrade', deployment('worker')),
    hook('pre-install', secret('key')),
    hook('pre-install,pre-upgrade', object('v1', 'ServiceAccount', 'a')),
    hook('post-install', widget('a')),
  ])('a hooked $kind that Helm leaves in place is an ordinary object', (body) => {
    expect(Object.keys(annotationsOf(body))).not.toEqual(expect.arrayContaining([expect.stringMatching(/\/hook$/)]));
    expect(annotationsOf(body)['cdk8s-waves/helm-hook']).toBe(body.metadata.annotations['helm.sh/hook']);
  });

  test.each([
    hook('pre-install,pre-upgrade', secret('script'), 0, 'before-hook-creation,hook-succeeded'),
    hook('pre-install,pre-upgrade', { ...configMap('fixed'), immutable: true }),
    hook('post-install,post-upgrade', widget('a')),
  ])('a $kind that must go or be made anew stays a hook', (body) => {
    expect(annotationsOf(body)[ARGO_HOOK]).toBe('Sync');
  });

  test("such an object keeps its place in Helm's order", () => {
    const plan = planned([
      hook('pre-install,pre-upgrade', job('a'), 1),
      hook('pre-install,pre-upgrade', statefulSet('db'), 2),
      hook('pre-install,pre-upgrade', job('b'), 3),
      deployment('web'),
    ]);
    expect(plan.inSequence('Job/a', 'StatefulSet/db', 'Deployment/web')).toBe(true);
    expect(plan.wave('StatefulSet/db')).toBe(plan.wave('Job/b'));
  });

  test.each([job('seed'), secret('key')])('an install-only $kind is an error until it is waived', (body) => {
    const bodies = [hook('pre-install', body), deployment('web')];
    const chart = chartOf(bodies, { argoCdOnly: true });
    expect(failureOf(() => chart.plan())).toContain('install-only-hook');
    Waves.of(chart).waive('install-only-hook', 'it does nothing the second time');
    expect(chart.plan().warnings).toEqual([]);
    expect(planned(bodies).warnings).toEqual(['install-only-hook']);
  });

  test("check refuses them, and a hooked server, in an Application's own source", async () => {
    const hooks = [hook('pre-install', job('seed')), hook('pre-install,pre-upgrade', statefulSet('db'))];
    const { findings } = await shop('shop', { 'shop/all.yaml': [...hooks, deployment('web')] });
    expect(findings.map(({ severity, id }) => `${severity} ${id}`).sort()).toEqual([
      'error hook-made-anew',
      'error install-only-hook',
    ]);
  });
});

test('the test and delete hooks of a chart are mentioned once, as information', async () => {
  const hooks = ['test', 'test', 'pre-delete', 'post-delete'].map((type, index) => hook(type, job(`job-${index}`)));
  const { status, stderr } = await split([...hooks, deployment('web')]);
  expect(status).toBe(0);
  expect(stderr.trim().split('\n')).toEqual([expect.stringMatching(/^info .* hook-set-aside: no wave holds 4 hooks/)]);
});
