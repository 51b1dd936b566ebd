import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { spawnKubectl } from '../../../src/cluster/client/host';
import { scratch } from '../../support/charts';
import { cli } from '../../support/cli';
import { run } from './fake-cluster';
import { claim, configMap, deployment, handWritten, ingress, inWave, job, object } from './objects';

const WEBHOOK =
  'Error from server (InternalError): Internal error occurred: failed calling webhook "w.example.com": failed to call webhook: ';
const twoWaves = (...first: any[]) => handWritten(...first, inWave(1, configMap('next')));

describe('an error from the server', () => {
  test.each([
    `${WEBHOOK}no endpoints available for service "w"`,
    `a login plugin's chatter\n${WEBHOOK}tls: failed to verify certificate: x509: certificate signed by unknown authority`,
    'Error from server (NotFound): the server could not find the requested resource (patch widgets.example.com b)',
    'Error from server (ServiceUnavailable): the server is currently unable to handle the request',
    'Error from server: etcdserver: leader changed',
  ])('is retried, for the object that failed alone: %s', async (stderr) => {
    const { status, changes } = await run(['apply', twoWaves(configMap('a'), configMap('b'))], {
      failures: [{ verb: 'apply', name: 'b', stderr, times: 1 }],
    });

    expect(changes).toEqual(['apply a b', 'apply a', 'apply b', 'apply next']);
    expect(status).toBe(0);
  });

  test.each([
    'Error from server (Forbidden): configmaps "b" is forbidden: User "dev" cannot patch resource "configmaps"',
    'Error from server: admission webhook "w.example.com" denied the request: the registry says connection refused',
    'Error from server (NotFound): namespaces "default" not found',
  ])('is not tried again while nothing else moves: %s', async (stderr) => {
    const failures = [
      { verb: 'apply', name: 'a', stderr: `${WEBHOOK}EOF` },
      { verb: 'apply', name: 'b', stderr },
    ];

    const result = await run(['apply', twoWaves(configMap('a'), configMap('b'))], { failures });

    expect(result.stderr).toContain(`wave 0 was rejected:\n  ConfigMap/default/b: ${stderr}\nfix: `);
    expect(result.stderr).toContain(
      'Still to change: ConfigMap/default/a, ConfigMap/default/b, ConfigMap/default/next',
    );
    expect([result.status, ...new Set(result.changes)]).toEqual([1, 'apply a b', 'apply a']);
  });

  test('that never passes is shown at the time-out, with no control characters', async () => {
    const failures = [{ verb: 'apply', name: 'a', stderr: `${WEBHOOK}\u001b[2Jno endpoints` }];

    const { status, stderr, changes } = await run(['apply', twoWaves(configMap('a')), '--timeout=1s'], { failures });

    expect(stderr).toMatch(/could not be applied in 1s:\n {2}ConfigMap\/default\/a: .*no endpoints/);
    expect(stderr).not.toContain('\u001b');
    expect(changes).not.toContain('apply next');
    expect(status).toBe(1);
  });

  test("never shows a Secret's value, encoded or not", async () => {
    const secret = object('v1', 'Secret', 'token', { data: { token: btoa('hunter2!') } });
    const failures = [
      {
        verb: 'apply',
        name: 'token',
        stderr: `Error from server: denied the request: hunter2! (${btoa('hunter2!')}) is weak`,
      },
    ];

    expect((await run(['apply', handWritten(secret)], { failures })).stderr).toContain('(hidden) ((hidden)) is weak');
  });

  test('during a wait is ridden out if it is a lost connection', async () => {
    const failures = [
      {
        verb: 'get',
        name: 'web',
        times: 1,
        stderr: 'Unable to connect to the server: net/http: TLS handshake timeout',
      },
    ];

    expect(
      (
        await run(['apply', twoWaves(deployment('web'))], {
          failures,
          statuses: { web: [{}, { observedGeneration: 2, updatedReplicas: 1, availableReplicas: 1 }] },
        })
      ).trace,
    ).toEqual(['apply web', 'get web', 'get web', 'apply next']);
  });
});

describe('a Job', () => {
  const event = (uid: string, reason: string, second: number) => ({
    metadata: { name: `e${second}` },
    involvedObject: { uid },
    reason,
    message: reason,
    lastTimestamp: `2026-01-01T00:00:0${second}Z`,
  });

  test('that failed ends the run without waiting for the time-out', async () => {
    const statuses = {
      migrate: [{}, { conditions: [{ type: 'Failed', status: 'True', message: 'backoff limit reached' }] }],
    };

    const { status, stderr, trace } = await run(['apply', twoWaves(job('migrate'))], { statuses });

    expect(stderr).toContain('wave 0 failed:\n  Job/default/migrate: Degraded: backoff limit reached');
    expect([status, trace]).toEqual([1, ['apply migrate', 'get migrate']]);
  });

  test.each([
    ['with no events', [], 0],
    ['after a failure', [event('new', 'BackoffLimitExceeded', 1)], 1],
    ['or rather was deleted, as it has no time to live', [event('new', 'SuccessfulCreate', 1)], 1],
    ["after a predecessor's failure", [event('old', 'BackoffLimitExceeded', 1), event('new', 'Completed', 2)], 0],
  ])('that deleted itself %s', async (_, events, status) => {
    expect(
      (await run(['apply', twoWaves(job('once'))], { statuses: { once: [{}, null] }, lists: { events } })).status,
    ).toBe(status);
  });
});

describe('before any change', () => {
  test('the cluster is named, and every later call stays on it', async () => {
    const { stdout, calls } = await run(['apply', handWritten(configMap('a')), '--kubeconfig', 'my file; $(x)']);

    expect(stdout).toMatch(/^Cluster: current \(https:\/\/fake\.invalid\)\n/);
    for (const { args } of calls.slice(1))
      expect(args.slice(0, 2)).toEqual(['--context=current', '--kubeconfig=my file; $(x)']);
  });

  test("an object with no namespace gets the context's, or the one given", async () => {
    const sentWith = (...flags: string[]) =>
      run(['apply', handWritten(configMap('a')), ...flags], { namespace: 'team' });

    const results = [await sentWith(), await sentWith('-n', 'other')];

    expect(results.map(({ sent }) => sent[0].metadata.namespace)).toEqual(['team', 'other']);
  });

  test.each([
    ['config', 'error: current-context must exist in order to minify', 'no cluster is selected'],
    [
      'api-versions',
      'error: You must be logged in to the server',
      'cannot reach current (https://fake.invalid): You must be logged in',
    ],
  ])('a failure of kubectl %s stops it', async (verb, stderr, message) => {
    expect(await run(['apply', handWritten(configMap('a'))], { failures: [{ verb, stderr }] })).toMatchObject({
      status: 1,
      changes: [],
      stderr: expect.stringContaining(message),
    });
  });

  test('a broken aggregated API and unreadable namespaces do not stop it', async () => {
    const failures = [
      { verb: 'api-resources', stderr: 'error: unable to retrieve the complete list' },
      { verb: 'get', name: 'namespaces', stderr: 'Error from server (Forbidden)' },
    ];
    const settings = { ...configMap('a'), metadata: { name: 'a', namespace: 'shop' } };

    expect(await run(['apply', handWritten(settings)], { failures })).toMatchObject({
      status: 0,
      stderr: expect.stringContaining('unchecked-namespace'),
    });
  });

  test('a version that is no longer served stops it, and the served one is named', async () => {
    expect(
      await run(['apply', twoWaves(configMap('a'), object('policy/v1beta1', 'PodDisruptionBudget', 'b'))]),
    ).toMatchObject({
      status: 1,
      changes: [],
      stderr: expect.stringContaining('use policy/v1, which the cluster serves'),
    });
  });

  test('a class is missed only if neither the cluster nor the bundles have it', async () => {
    const standard = {
      apiVersion: 'storage.k8s.io/v1',
      kind: 'StorageClass',
      metadata: { name: 'standard', annotations: { 'storageclass.kubernetes.io/is-default-class': 'true' } },
    };
    const folder = handWritten(
      claim('a'),
      claim('b', { storageClassName: 'fast' }),
      ingress('c', { ingressClassName: 'nginx' }),
    );
    const lists = {
      'StorageClass.storage.k8s.io': [standard],
      'IngressClass.networking.k8s.io': [object('networking.k8s.io/v1', 'IngressClass', 'traefik')],
    };

    const { status, stderr } = await run(['apply', folder], { lists });

    expect(stderr.match(/has no [^,]+/g)).toEqual(['has no StorageClass fast', 'has no IngressClass nginx']);
    expect(status).toBe(0);
  });

  test.each([['--timeout=5'], ['--timeout=0s'], ['--timeout=soon'], ['--context='], ['--namespace=A b']])(
    '%s is wrong usage',
    async (flag) => {
      expect(await run(['apply', handWritten(configMap('a')), flag])).toMatchObject({ status: 2, calls: [] });
    },
  );

  test('an empty folder and a missing kubectl are plain errors', async () => {
    expect(await run(['apply', scratch()])).toMatchObject({
      status: 1,
      calls: [],
      stderr: expect.stringContaining('no-objects'),
    });
    expect(cli(['apply', handWritten(configMap('a'))], { env: { PATH: scratch() } }).stderr).toMatch(
      /^error kubectl is not on PATH[^\n]*\n$/,
    );
  });
});

test('a kubectl that never answers is ended', async () => {
  const folder = scratch();
  writeFileSync(join(folder, 'kubectl'), `#!${process.execPath}\nsetInterval(() => {}, 1000);\n`, { mode: 0o755 });

  const result = await spawnKubectl({ args: ['get'], input: '', limitMs: 20 }, { PATH: folder });

  expect(result).toMatchObject({
    ok: false,
    timedOut: true,
    stderr: expect.stringContaining('kubectl gave no answer in time'),
  });
});

test('the executable runs the kubectl on PATH, with no kuberc', () => {
  const folder = scratch();
  writeFileSync(join(folder, 'kubectl'), '#!/bin/sh\necho "error: $1 with KUBERC=$KUBERC" >&2; exit 1\n', {
    mode: 0o755,
  });
  const env = { PATH: folder, KUBERC: '/home/me/.kube/kuberc', KUBERNETES_SERVICE_HOST: '' };

  expect(cli(['apply', handWritten(configMap('a'))], { env })).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('config with KUBERC=off'),
  });
});

test("placeholders for a controller's CA are not claimed, and a real CA is", async () => {
  const webhooks = ['Cg==', 'cmVhbA=='].map((caBundle) => ({ clientConfig: { caBundle } }));

  const { sent } = await run([
    'apply',
    handWritten(object('admissionregistration.k8s.io/v1', 'ValidatingWebhookConfiguration', 'w', { webhooks })),
  ]);

  expect(sent[0].webhooks).toEqual([{ clientConfig: {} }, webhooks[1]]);
});

test.each(['--context', '--kubeconfig', '--namespace', '--name'])(
  'acme refuses an empty %s before it calls kubectl',
  async (option) => {
    for (const command of ['list', 'prune']) {
      expect(await run(['acme', command, option, ''])).toMatchObject({
        status: 2,
        calls: [],
        stderr: expect.stringContaining('It is empty'),
      });
    }
  },
);

test('a pod that cannot be scheduled is traced to its unbound claim', async () => {
  const pod = object('v1', 'Pod', 'default/web-1', {
    spec: { volumes: [{ name: 'data', persistentVolumeClaim: { claimName: 'data' } }] },
    status: { conditions: [{ type: 'PodScheduled', status: 'False', message: 'no node fits' }] },
  });
  const lists = { pods: [pod], persistentvolumeclaims: [claim('default/data', { storageClassName: 'fast' })] };

  const { stderr, calls } = await run(['apply', twoWaves(deployment('web')), '--timeout=1s'], {
    statuses: { web: [{}] },
    lists,
  });

  expect(stderr).toContain('pod web-1: claim data is unbound (StorageClass fast)');
  expect(calls.find(({ args }) => args.includes('persistentvolumeclaims'))!.args).toContain('data');
});
