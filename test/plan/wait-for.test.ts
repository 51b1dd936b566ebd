import { contentsOf, scratch } from '../support/charts';
import { command } from '../support/cli';
import { annotated, at, clusterObject, configMap, deployment, job, object, planned, service } from '../support/objects';

const waiting = (value: string) => annotated(deployment('api'), { 'cdk8s-waves/wait-for': value });
const far = { ...deployment('far'), metadata: { name: 'far', namespace: 'away' } };
const pool = clusterObject('karpenter.sh/v1', 'NodePool', 'apps');
const asText = (bodies: any[]) => bodies.map((body) => JSON.stringify(body)).join('\n');

async function check(...bodies: any[]): Promise<any[]> {
  const { stdout } = await command(['check', '-', '--format', 'json'], { input: asText(bodies) });
  return JSON.parse(stdout).findings;
}

test.each([
  ['Job/seed', ['Job/seed']],
  ['job/seed', ['Job/seed']],
  ['Job.batch/ns/seed=ready', ['Job/seed']],
  [' Deployment/away/far,\n Job/seed, ', ['Deployment/far', 'Job/seed']],
  ['deploy/away/far=Ready\njobs/seed\n', ['Deployment/far', 'Job/seed']],
  ['NodePool/apps', ['NodePool/apps']],
])('%j is healthy first', (value, labels) => {
  const plan = planned([waiting(value), job('seed'), far, ...(value.includes('Pool') ? [pool] : [])]);
  const earlier = plan.labels.filter((label) => plan.inSequence(label, 'Deployment/api'));
  expect(earlier.sort()).toEqual(labels);
  expect(plan.reason('Deployment/api')).toContain('cdk8s-waves/wait-for');
});

test('what need only be present comes no later, and is no gate for it', () => {
  expect(planned([waiting('Job/seed=present'), job('seed')]).labels).toEqual(['Job/seed', 'Deployment/api']);
  expect(planned([waiting('Job/seed=present'), job('seed')]).wave('Job/seed')).toBe(100);
  expect(planned([waiting('Job/seed=present'), at(500, job('seed'))]).wave('Deployment/api')).toBeGreaterThanOrEqual(
    500,
  );
});

test('what an operator makes is waited for through the resource that asks for it', () => {
  const maker = object('external-secrets.io/v1', 'ExternalSecret', 'token');
  expect(planned([waiting('Secret/token'), maker]).inSequence('ExternalSecret/token', 'Deployment/api')).toBe(true);
});

test.each([
  ['seed', /does not name an object/, /write Kind\/name/],
  ['Job/seed Deployment/away/far', /does not name an object/, /with commas/],
  ['Job/seed=healthy', /does not name an object/, /=present/],
  ['Job/sead', /no such object/, /did you mean Job\/ns\/seed\?/],
  ['Jbo/seed', /no such object/, /did you mean Job\/ns\/seed\?/],
  ['Deployment/far', /no such object/, /did you mean Deployment\/away\/far\?/],
  ['Deployment/api', /that object itself/, /remove/],
])('%j is an error', async (value, cause, fix) => {
  expect(await check(waiting(value), job('seed'), far)).toMatchObject([
    { id: 'invalid-wait', severity: 'error', cause: expect.stringMatching(cause), fix: expect.stringMatching(fix) },
  ]);
});

test('a Service stands for what answers there', () => {
  const plan = planned([waiting('Service/db'), service('db'), deployment('db')]);
  expect(plan.inSequence('Deployment/db', 'Deployment/api')).toBe(true);
});

test('in a pod template it is an error', async () => {
  const api = deployment('api');
  api.spec.template.metadata.annotations = { 'cdk8s-waves/wait-for': 'Job/seed' };
  expect(await check(api, job('seed'))).toMatchObject([{ id: 'invalid-wait', fix: expect.stringMatching(/^move it/) }]);
});

test('a misspelt key is an error', async () => {
  const [finding] = await check(annotated(deployment('api'), { 'cdk8s-waves/waitfor': 'Job/seed' }), job('seed'));
  expect(finding).toMatchObject({ id: 'misspelt-annotation', fix: 'did you mean cdk8s-waves/wait-for?' });
});

test('a loop is refused, and so are written waves that break a wait', async () => {
  const seed = annotated(job('seed'), { 'cdk8s-waves/wait-for': 'Deployment/api' });
  expect(() => planned([waiting('Job/seed'), seed])).toThrow('cycle');
  const findings = await check(waiting('Job/seed'), at(1, job('seed')), at(2, configMap('last')));
  expect(findings.map(({ id }) => id)).toEqual(['needs-later-object']);
});

test('the annotation is all that a bundle holds of it, so removing that ends the wait', async () => {
  const out = scratch();
  await command(['split', '-', '--out', out], { input: asText([waiting('Job/seed'), job('seed')]) });
  const text = Object.values(contentsOf(out)).join('');
  expect(text).toContain('cdk8s-waves/wait-for: Job/seed');
  expect(text).not.toContain('"edges"');
});
