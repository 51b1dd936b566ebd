import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { NEWEST_MINOR } from '../../../src/manifest/api-table';
import { apiSchemaOf } from '../../../src/schema/built-in/api-schema';
import { RULE_TABLES, rulesOf } from '../../../src/schema/built-in/rules';
import { OTHER_TABLES } from '../../../src/schema/built-in/rules/of-other-groups';
import { scratch } from '../../support/charts';
import { command } from '../../support/cli';
import { claim, crd, deployment, object } from '../objects';
import { Case, testCases, yamlOf } from '../support';
import { mutantsOf, VALID_OBJECTS } from './mutations';
import { REPEATS, RULE_CASES } from './rule-cases';
import { errorsOf, findingsOf } from './support';

const SERVER_SIDE = 'ServerSideApply=true';
const syncOptions = (body: any, options: string) => ({
  ...body,
  metadata: { ...body.metadata, annotations: { 'argocd.argoproj.io/sync-options': options } },
});

describe("the API server's rules", () => testCases(RULE_CASES));

test('every rule names a type and fields that the table has', () => {
  const strays = [...RULE_TABLES, ...OTHER_TABLES].flatMap(Object.keys).flatMap((type) => {
    const { required, oneOf, atMostOneOf, pointers, unchecked, fields = {}, ids = {} } = rulesOf(type)!;
    const { names } = apiSchemaOf(type, undefined).struct!;
    const named = [required, oneOf, atMostOneOf, pointers, unchecked, ...Object.keys(fields), ...Object.values(ids)];
    const unknown = named.flatMap((list: any) => list?.split(' ') ?? []).filter((name) => !names.includes(name));
    return names.length === 0 ? [type] : unknown.map((name) => `${type}.${name}`);
  });
  // Types that share their rules: only some of them have these fields.
  const shared = /\.(revisionHistoryLimit|replicas|reinvocationPolicy|resourceNames|targetCPU\w+|name)$/;
  expect(strays.filter((stray) => !shared.test(stray))).toEqual([]);
});

test('no mutant of a valid object makes check fail in any way but a finding', async () => {
  const mutants = mutantsOf(VALID_OBJECTS, 7, 0.4);
  const verdicts: string[][] = [];
  for (const { body } of mutants) verdicts.push(await errorsOf(body));
  expect(verdicts.filter((errors) => errors.length > 0).length).toBeGreaterThan(mutants.length / 2);
});

describe('what may be meant', () => {
  const resized = claim('2Gi', { accessModes: undefined });
  const part = (spec: object) => ({ ...deployment(), spec });
  const mounting = {
    replicas: 2,
    template: { spec: { containers: [{ name: 'a', volumeMounts: [{ name: 'config', mountPath: '/a' }] }] } },
  };
  const sops = { mac: 'ENC[AES256_GCM,data:a]', version: '3.9.0' };
  testCases([
    ...REPEATS.flatMap(([title, body]): Case[] => [
      [`${title} twice, client-side`, body, 'warning repeated-entry', 'twice'],
      [`${title} twice, server-side`, syncOptions(body, 'ServerSideApply=true'), 'error repeated-entry'],
    ]),
    [
      'only metadata',
      object('storage.k8s.io/v1', 'StorageClass'),
      'warning invalid-field',
      'adds to an object that exists',
    ],
    [
      'a part that Argo CD does not validate',
      syncOptions(resized, 'ServerSideApply=true,Validate=false'),
      'info invalid-field',
    ],
    ['a fragment that is applied server-side', syncOptions(part({ replicas: 3 }), SERVER_SIDE), 'info invalid-field'],
    ['one that mounts a volume of the whole', syncOptions(part(mounting), SERVER_SIDE), 'info invalid-field'],
    ['a claim that lacks a field, with nothing to say that it is a part', resized, 'error invalid-field'],
    [
      'a whole object that lacks a field, server-side',
      syncOptions(part({ template: deployment().spec.template }), SERVER_SIDE),
      'error invalid-field',
    ],
    ['a strategic merge patch', deployment({ image: undefined }, { volumes: [{ name: 'a', $patch: 'delete' }] })],
    ['a Secret that SOPS has encrypted', object('v1', 'Secret', {}, { data: { a: 'ENC[AES256_GCM,data:a]' }, sops })],
    [
      'a field that a newer Kubernetes may have',
      deployment({}, { workloadRef: {} }),
      'warning unknown-field',
      `up to 1.${NEWEST_MINOR}`,
    ],
    ['a probe whose action may be newer', deployment({ livenessProbe: { quic: {} } }), 'warning unknown-field'],
    ['a toleration that compares numbers', deployment({}, { tolerations: [{ key: 'a', operator: 'Gt', value: '1' }] })],
  ]);

  test('in a repository, a spec that sets one thing may add to an object that something else made', async () => {
    const folder = scratch();
    const source = { repoURL: 'https://git.example.com/a.git', path: 'shop' };
    const spec = { project: 'default', source, destination: { name: 'in-cluster', namespace: 'default' } };
    mkdirSync(join(folder, 'shop'));
    writeFileSync(join(folder, 'shop/claim.yaml'), yamlOf([resized]));
    writeFileSync(join(folder, 'app.yaml'), yamlOf([object('argoproj.io/v1alpha1', 'Application', {}, { spec })]));
    const { status, stdout } = await command(['check', folder, '--repo-url', source.repoURL]);
    expect([status, stdout]).toEqual([0, expect.stringMatching(/^info .*has no spec.accessModes/)]);
  });

  test.each([
    ['a Service with no ports', object('v1', 'Service', {}, { spec: { selector: { a: 'b' } } })],
    [
      'a custom resource',
      object('source.toolkit.fluxcd.io/v1', 'GitRepository', {}, { spec: { url: 'https://example.com/a' } }),
    ],
  ])('%s is no fragment for setting one thing under an Application that is server-side', async (_, body) => {
    const { stdout } = await command(['check', '-', '--server-side'], { input: JSON.stringify(body) });
    expect(stdout).toMatch(/^error .* is missing/m);
  });

  test('an Application that applies client-side takes a repeated entry', async () => {
    const folder = scratch();
    const source = { repoURL: 'https://git.example.com/a.git', path: 'shop' };
    const spec = { project: 'default', source, destination: { name: 'in-cluster', namespace: 'default' } };
    mkdirSync(join(folder, 'shop'));
    writeFileSync(join(folder, 'shop/web.yaml'), yamlOf([deployment({ env: [{ name: 'A' }, { name: 'A' }] })]));
    writeFileSync(join(folder, 'app.yaml'), yamlOf([object('argoproj.io/v1alpha1', 'Application', {}, { spec })]));
    const { stdout } = await command(['check', folder, '--repo-url', source.repoURL]);
    expect(stdout).toMatch(/^info .*repeated-entry/m);
  });

  test('the values of a fragment are still judged', async () => {
    const errors = await errorsOf(syncOptions(part({ replicas: -1 }), SERVER_SIDE));
    expect(errors).toEqual([expect.stringContaining('spec.replicas')]);
  });
});

describe('a kind with no schema', () => {
  const widget = (metadata: object, rest: object = { spec: {} }) => object('example.com/v1', 'Widget', metadata, rest);
  const rollout = (container: object) => ({
    ...deployment(container),
    apiVersion: 'apps.openshift.io/v1',
    kind: 'DeploymentConfig',
  });
  testCases([
    ['a slip in metadata', widget({ namepsace: 'a' }), 'error unknown-field', 'did you mean namespace?'],
    [
      'a slip in metadata, with a CRD',
      [crd('Widget', { type: 'object' }), widget({ lables: {} })],
      'error unknown-field',
    ],
    ['a label that is a number', widget({ labels: { a: 1 } }), 'error invalid-label', 'put it in quotes'],
    ['finalizers that are no list', widget({ finalizers: 'a' }), 'error schema-violation'],
    [
      'a namespace outside metadata',
      widget({}, { namespace: 'a', spec: {} }),
      'warning unknown-field',
      'belongs under metadata',
    ],
    ['a misspelt spec', widget({}, { Spec: {} }), 'warning unknown-field', 'did you mean spec?'],
    ['fields of its own at the top', widget({}, { labels: { a: 'b' }, specs: {}, driver: 'a' })],
    ['a bad port in its pods', rollout({ ports: [{ containerPort: 70000 }] }), 'error invalid-port'],
    ['pods that its controller completes', rollout({ image: undefined, more: 1 })],
  ]);
});

test.each([
  { data: { a: 'hunter2!' } },
  { stringData: { a: 4711471147 } },
  { stringData: 'hunter2!' },
  { stringData: ['hunter2!'] },
])("a Secret's value is not shown: %j", async (content) => {
  const findings = await findingsOf(object('v1', 'Secret', {}, content));
  expect(findings).toEqual([expect.stringMatching(/^error schema-violation/)]);
  expect(findings[0]).not.toMatch(/hunter2|4711/);
});

test.each([
  { stringData: { 'password:hunter2': null } },
  { stringData: { 'password=hunter2': '' } },
  { stringData: { 'password=hunter2': 1 } },
  { stringData: { password: 'a', 'hunter2!': null } },
  { 'password:hunter2': null },
  { metadata: { name: 'a', annotations: { stringData: { a: 'hunter2' } } } },
])('nor is one that has slipped into a key: %j', async (content) => {
  const errors = await errorsOf({ ...object('v1', 'Secret'), ...content });
  expect(errors).toEqual([expect.not.stringContaining('hunter2')]);
});
