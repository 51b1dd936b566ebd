import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { WaveApp, WaveChart, WaveEnvironment } from 'cdk8s-waves';
import { scratch } from '../../support/charts';
import { command } from '../../support/cli';
import { add } from '../../support/objects';
import { deployment, object, service } from '../objects';
import { fileOf } from '../support';
import { findingsOf } from './support';

/** A pod's own resources came in 1.32. */
const young = deployment({}, { resources: { limits: { cpu: 1 } } });
const TOO_NEW = /unknown-field: spec.template.spec.resources .* is not a field in Kubernetes 1.31: it came in 1.32/;
const NONE = undefined;
const [UNKNOWN, INVALID, DOUBTFUL] = ['error unknown-field', 'error invalid-field', 'warning invalid-field'];
const statefulSet = (spec: object) => ({
  ...deployment(),
  kind: 'StatefulSet',
  spec: { ...deployment().spec, ...spec },
});

const OBJECTS = {
  'a young field': young,
  'a field that went': deployment({}, { resourceClaims: [{ name: 'a', source: {} }] }),
  'a field of no version': deployment({}, { workloadRef: {} }),
  'a field that came after the table': deployment({ livenessProbe: { httpGet: { port: 80, protocol: 'HTTP2' } } }),
  'a simple value at another level': deployment({ hostname: 'a' }),
  'a block at another level': deployment({ affinity: { nodeAffinity: {} } }),
  'a choice that came after the table': statefulSet({ updateStrategy: { type: 'Recreate' } }),
  'an exclusion that was lifted': deployment({}, { hostNetwork: true, hostUsers: false }),
  'an exclusion that may be lifted': deployment({}, { hostPID: true, hostUsers: false }),
  'a second source behind a gate': deployment({
    env: [{ name: 'A', valueFrom: { fieldRef: { fieldPath: 'metadata.name' }, fileKeyRef: {} } }],
  }),
  'a bad value that the server drops': deployment({ lifecycle: { stopSignal: 'TERM' } }),
  'a slip': deployment({}, { nodeSelecter: {} }),
  'a choice of no version': deployment({}, { dnsPolicy: 'Mesh' }),
  'a young API': object('networking.k8s.io/v1', 'ServiceCIDR', {}, { spec: { cidrs: ['10.0.0.0/8'] } }),
  'an API that went': object('flowcontrol.apiserver.k8s.io/v1beta3', 'FlowSchema'),
  'an API that went long ago': { ...deployment(), apiVersion: 'extensions/v1beta1' },
  'a kind of no version': object('scheduling.k8s.io/v1alpha2', 'PodGroup'),
  'a StatefulSet with no image': { ...deployment({ image: '' }), kind: 'StatefulSet' },
  'a Service that starts with a digit': service({ clusterIP: 'None' }, { name: '2048' }),
};

test.each<[keyof typeof OBJECTS, ...(string | undefined)[]]>([
  ['a young field', NONE, 'error unknown-field', NONE, NONE],
  ['a field that went', NONE, NONE, 'error unknown-field', 'error unknown-field'],
  [
    'a field of no version',
    'warning unknown-field',
    'error unknown-field',
    'error unknown-field',
    'warning unknown-field',
  ],
  ['a field that came after the table', NONE, UNKNOWN, UNKNOWN, NONE],
  ['a simple value at another level', UNKNOWN, UNKNOWN, UNKNOWN, 'warning unknown-field'],
  ['a block at another level', UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN],
  ['a choice that came after the table', DOUBTFUL, INVALID, INVALID, NONE],
  ['an exclusion that was lifted', DOUBTFUL, NONE, INVALID, NONE],
  ['an exclusion that may be lifted', INVALID, NONE, INVALID, DOUBTFUL],
  ['a second source behind a gate', NONE, UNKNOWN, NONE, NONE],
  ['a bad value that the server drops', DOUBTFUL, UNKNOWN, DOUBTFUL, DOUBTFUL],
  ['a slip', 'error unknown-field', 'error unknown-field', 'error unknown-field', 'error unknown-field'],
  [
    'a choice of no version',
    'error invalid-field',
    'error invalid-field',
    'error invalid-field',
    'warning invalid-field',
  ],
  ['a young API', NONE, 'error unserved-version', NONE, NONE],
  ['an API that went', 'warning removed-api', NONE, 'error removed-api', 'error removed-api'],
  ['an API that went long ago', 'warning removed-api', 'error removed-api', 'error removed-api', 'error removed-api'],
  ['a kind of no version', NONE, 'error unserved-version', 'error unserved-version', NONE],
  [
    'a StatefulSet with no image',
    'error invalid-field',
    'warning invalid-field',
    'error invalid-field',
    'error invalid-field',
  ],
  ['a Service that starts with a digit', 'warning invalid-name', 'error invalid-name', 'error invalid-name', NONE],
])('%s, with no version, 1.30, 1.34 and one beyond the table', async (title, ...expected) => {
  const found: (string | undefined)[] = [];
  for (const options of [[], ...['1.30', 'v1.34.3+k3s1', '1.99'].map((version) => ['--kube-version', version])])
    found.push((await findingsOf(OBJECTS[title], ...options)).map((each) => each.split(':')[0]).join() || NONE);
  expect(found).toEqual(expected);
});

function settingsWith(kubeVersion: string): string {
  const file = join(scratch(), 'settings.yaml');
  writeFileSync(file, `kubeVersion: ${kubeVersion}\n`);
  return file;
}

test('the settings give it to check, diff and split, and the flag wins', async () => {
  const [old, now] = [fileOf([deployment()]), fileOf([young])];
  for (const args of [
    ['check', now],
    ['diff', old, now],
    ['split', now, '--out', scratch()],
  ]) {
    const settings = ['--settings', settingsWith("'1.31'")];
    const { status, stdout, stderr } = await command([...args, ...settings]);
    expect([status, stdout + stderr]).toEqual([1, expect.stringMatching(TOO_NEW)]);
    expect((await command([...args, ...settings, '--kube-version', '1.32'])).status).toBe(0);
  }
});

test.each(['1.31+', '1.31-gke.1', 'v1.31.x', '1.31.2-eks-1'])('the settings may spell it %s', async (version) => {
  const { stdout } = await command(['check', fileOf([young]), '--settings', settingsWith(`'${version}'`)]);
  expect(stdout).toMatch(TOO_NEW);
});

test('an API that went before the table begins is given no date', async () => {
  expect(await findingsOf(OBJECTS['an API that went long ago'])).toEqual([expect.stringContaining('no longer serves')]);
  expect(await findingsOf(OBJECTS['an API that went'])).toEqual([expect.stringContaining('since 1.32')]);
});

test('a version that is none is refused', async () => {
  const file = fileOf([young]);
  expect(await command(['check', file, '--kube-version', '34'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('such as 1.34'),
  });
  const { stdout, stderr } = await command(['check', file, '--settings', settingsWith('latest')]);
  expect(stdout + stderr).toMatch(/invalid-settings: .*kubeVersion.*such as 1.34/);
  const chart = new WaveChart(new WaveApp(), 'shop', { kubeVersion: 'latest' });
  expect(() => chart.plan()).toThrow(/kubeVersion is "latest"/);
});

test('the flag that only Helm saw says what to write', async () => {
  const { status, stderr } = await command(['split', '--helm-chart', 'a', '--helm-kube-version', '1.31']);
  expect([status, stderr]).toEqual([2, expect.stringContaining('is now --kube-version')]);
});

describe('in a synthesis', () => {
  function environments(versions: Record<string, string>, ofChart?: string) {
    const app = new WaveApp({ outdir: scratch() });
    for (const [name, kubeVersion] of Object.entries(versions))
      add(new WaveChart(new WaveEnvironment(app, name, { kubeVersion }), 'shop', { kubeVersion: ofChart }), young);
    return app;
  }

  test('each environment has its own, unless its chart says another', () => {
    expect(() => environments({ staging: '1.32', production: '1.31' }).synth()).toThrow(
      /^(?!.*staging).*production.*1\.31/s,
    );
    expect(() => environments({ production: '1.31' }, '1.32').synth()).not.toThrow();
  });

  test('the bundles record it for later commands', async () => {
    const app = environments({ staging: '1.32' });
    app.synth();
    const folder = join(app.outdir, 'staging');
    expect((await command(['check', folder])).status).toBe(0);
    for (const file of readdirSync(folder).map((name) => join(folder, name)))
      writeFileSync(file, readFileSync(file, 'utf8').replace('"kubeVersion":"1.32"', '"kubeVersion":"1.31"'));
    expect((await command(['check', folder])).stdout).toMatch(TOO_NEW);
  });
});

test('split records it too, and keeps it when it splits those bundles again', async () => {
  const [first, second] = [scratch(), scratch()];
  await command(['split', fileOf([young]), '--out', first, '--kube-version', '1.33.1']);
  await command(['split', first, '--out', second]);
  expect(readFileSync(join(second, readdirSync(second)[0]), 'utf8')).toContain('"kubeVersion":"1.33"');
});
