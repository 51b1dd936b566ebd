import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { loadAll } from 'js-yaml';
import { crd, object } from '../../checks/objects';
import { fileOf } from '../../checks/support';
import { scratch } from '../../support/charts';
import { sharedFile } from '../../support/shared';
import { applyObjects, eventually, kubectl, startProcess, tryKubectl, waves } from '../harness';
import { changed, SPECS } from './gateway-objects';

const SEED = 20270102;
const PER_SPEC = 250;
const PROXY = 'http://127.0.0.1:18002';
const GATEWAY_API = sharedFile('crds', 'gateway-api-standard.yaml');

async function save(file = join(scratch(), 'crds.yaml')): Promise<string> {
  expect(await waves('crds', file)).toMatchObject({ status: 0, output: expect.stringContaining('Saved') });
  return file;
}

/** For each object, what `check` says of its fields as an error. */
async function refusals(objects: object[], ...flags: string[]): Promise<string[][]> {
  const { output } = await waves('check', fileOf(objects), '--format=json', ...flags);
  const errors = JSON.parse(output).findings.filter(
    ({ id, severity }: any) => severity === 'error' && ['schema-violation', 'unknown-field'].includes(id),
  );
  return objects.map((_, i) => errors.filter(({ line }: any) => line === 2 * i + 2).map(({ cause }: any) => cause));
}

test('the saved CRDs are the same each time, cannot be applied, and refuse what the server does', async () => {
  const rule = { rule: 'self.min <= self.max', message: 'min is above max' };
  const properties = { min: { type: 'integer', description: 'Prose.' }, max: { type: 'integer', default: 3 } };
  applyObjects(crd('Range', { type: 'object', properties, 'x-kubernetes-validations': [rule] }));
  kubectl(['wait', '--for=condition=Established', 'crd/ranges.example.com']);
  const file = await save();
  const saved = readFileSync(file, 'utf8');
  kubectl(['annotate', 'crd/ranges.example.com', 'a=b']);

  expect(readFileSync(await save(file), 'utf8')).toBe(saved);
  expect(saved).not.toMatch(/Prose|resourceVersion|acceptedNames/);
  expect(tryKubectl(['apply', '--dry-run=server', `--filename=${file}`]).status).toBe(1);

  const ranges = [3, 4].map((min) => object('example.com/v1', 'Range', { name: `r${min}` }, { spec: { min } }));
  const accepts = (range: object) => tryKubectl(['create', '--dry-run=server', '--filename=-'], range).status === 0;
  await eventually(() => expect(ranges.map(accepts)).toEqual([true, false]));
  expect(await refusals(ranges, '--crds', file)).toEqual([[], [expect.stringContaining('min is above max')]]);
});

(existsSync(GATEWAY_API) ? test : test.skip)(
  'of random objects of the Gateway API, we refuse none that the server accepts, and nearly all others',
  async () => {
    const crds = loadAll(readFileSync(GATEWAY_API, 'utf8')).filter(Boolean) as any[];
    kubectl(['apply', '--server-side', `--filename=${GATEWAY_API}`]);
    kubectl(['wait', '--for=condition=Established', 'crd', '--all']);
    startProcess('kubectl', ['proxy', `--port=${new URL(PROXY).port}`]);
    const sent: { body: object; refusal?: string }[] = [];
    for (const [kind, valid] of SPECS) {
      const { group, names, versions } = crds.find(({ spec }) => spec.names.kind === kind).spec;
      const schema = versions.find(({ name }: any) => name === 'v1').schema.openAPIV3Schema.properties.spec;
      const url = `${PROXY}/apis/${group}/v1/namespaces/default/${names.plural}`;
      await eventually(async () => expect((await fetch(url)).status).toBe(200));
      const specs = fc.sample(changed(valid, schema), { seed: SEED, numRuns: PER_SPEC, unbiased: true });
      for (const spec of [valid, ...specs]) {
        const body = object(`${group}/v1`, kind, { name: `o${sent.length}`, namespace: 'default' }, { spec });
        const request = { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) };
        const reply = await fetch(`${url}?dryRun=All&fieldValidation=Strict`, request);
        const { message }: any = await reply.json();
        expect(spec === valid ? [201] : [201, 400, 422]).toContain(reply.status);
        sent.push({ body, refusal: reply.ok ? undefined : message });
      }
    }
    const bodies = sent.map(({ body }) => body);
    const [given, known] = [await refusals(bodies, '--crds', await save()), await refusals(bodies)];

    expect(sent.flatMap(({ refusal }, i) => (refusal ? [] : [...given[i], ...known[i]]))).toEqual([]);
    const refused = sent.flatMap(({ refusal }, i) => (refusal ? [{ refusal, ours: given[i], known: known[i] }] : []));
    const missed = refused.filter(({ ours }) => ours.length === 0).map(({ refusal }) => refusal);
    const byRule = refused.filter(({ ours }) => ours.some((cause) => cause.includes('breaks a rule')));
    console.log(
      `The server refused ${refused.length} of ${sent.length}. With its CRDs we missed ${missed.length}, and caught ` +
        `${byRule.length} by a rule. Without, ${refused.filter(({ known }) => known.length > 0).length} were errors.`,
      missed,
    );
    expect(byRule.length).toBeGreaterThan(100);
    expect(sent.length - refused.length).toBeGreaterThan(300);
    expect(missed.length / refused.length).toBeLessThan(0.02);
  },
  240_000,
);
