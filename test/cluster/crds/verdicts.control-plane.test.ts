import { existsSync, readFileSync } from 'node:fs';
import { ApiObject } from 'cdk8s';
import * as current from 'cdk8s-waves';
import fc from 'fast-check';
import { loadAll } from 'js-yaml';
import { installedCrds } from '../../support/crds';
import { sharedFile } from '../../support/shared';
import {
  applyObjects,
  eventually,
  getObject,
  install,
  installWithRelease,
  kubectl,
  OTHER_CLI,
  releasedLibrary,
  startProcess,
  synth,
  tryKubectl,
} from '../harness';
import { fitting, fittingOrBroken } from './resources';

const SEED = 20270102;
const PER_KIND = 120;
const PROXY = 'http://127.0.0.1:18001';
const FILES = ['traefik', 'cert-manager'].map((name) => sharedFile('crds', `${name}.yaml`));
const hasShared = FILES.every((file) => existsSync(file));

const library = OTHER_CLI ? releasedLibrary() : current;
const OURS = installedCrds(library);

function upstreamOf({ metadata }: any): any {
  upstream ??= FILES.flatMap((file) => loadAll(readFileSync(file, 'utf8')) as any[]);
  return upstream.find((crd) => crd?.metadata.name === metadata.name);
}
let upstream: any[] | undefined;

function removeCrds(): void {
  kubectl(['delete', 'crd', '--all']);
}

function bundlesOf(crds: any[], { WaveChart } = library): string {
  return synth((app) => {
    const chart = new WaveChart(app, 'crds');
    for (const crd of crds) new ApiObject(chart, crd.metadata.name, crd);
  });
}

const limit = (average: unknown) => ({
  apiVersion: 'traefik.io/v1alpha1',
  kind: 'Middleware',
  metadata: { name: 'limit', namespace: 'default' },
  spec: { rateLimit: { average } },
});

describe('an upgrade from the open CRDs of the last release', () => {
  const NAME = 'middlewares.traefik.io';
  const specOf = (crd: any) => crd.spec.versions[0].schema.openAPIV3Schema.properties.spec;
  const tryQuoted = () => tryKubectl(['apply', '--dry-run=server', '--filename=-'], limit('100'));
  afterAll(removeCrds);

  test('keeps the resources, and a quoted number is refused from then on', async () => {
    await installWithRelease(bundlesOf(installedCrds(releasedLibrary()), releasedLibrary()));
    applyObjects(limit(100));
    const stored = getObject('middleware', 'limit');
    expect(tryQuoted().status).toBe(0);

    await install(bundlesOf(OURS));

    await eventually(() => expect(tryQuoted().stderr).toMatch(/average.*must be of type integer/), { seconds: 10 });
    expect(getObject('middleware', 'limit')).toEqual(stored);
  });

  test('leaves CRDs that a later release can update in turn', async () => {
    const later = structuredClone(OURS);
    specOf(later.find(({ metadata }) => metadata.name === NAME)).properties.added = { type: 'string' };

    await install(bundlesOf(later));

    expect(specOf(getObject('crd', NAME)).properties.added).toEqual({ type: 'string' });
  });

  test('is one kubectl command where an app of apps leaves CRDs alone', () => {
    const selector = '--selector=cdk8s-waves/compact-crd';
    const folder = synth((app) => new library.Traefik(new library.WaveChart(app, 'edge'), 'traefik'));

    const applied = kubectl(['apply', '--server-side', '--force-conflicts', selector, `--filename=${folder}`]);

    expect(applied.trim().split('\n')).toEqual(Array(10).fill(expect.stringMatching(/^customresourcedefinition/)));
    expect(specOf(getObject('crd', NAME)).properties).not.toHaveProperty('added');
  });

  (hasShared ? test : test.skip)("and that give way to upstream's, though the label stays behind", async () => {
    applyObjects(upstreamOf({ metadata: { name: NAME } }));
    const { spec, metadata } = getObject('crd', NAME);
    expect(metadata.labels).toHaveProperty(['cdk8s-waves/compact-crd']);

    await install(bundlesOf(OURS));

    expect(getObject('crd', NAME).spec).toEqual(spec);
  });
});

/** What would be stored, or else that it is refused. */
type Verdict = { stored: unknown } | 'refused';

async function send(method: string, path: string, body: object): Promise<Verdict> {
  const headers = { 'content-type': method === 'PATCH' ? 'application/merge-patch+json' : 'application/json' };
  const reply = await fetch(PROXY + path, { method, headers, body: JSON.stringify(body) });
  const { spec, status, message }: any = await reply.json();
  if (reply.ok) return { stored: { spec, status } };
  if (reply.status !== 400 && reply.status !== 422) throw new Error(`${method} ${path}: ${message}`);
  return 'refused';
}

/** The same resources at each call, drawn from upstream's schema, and what the server says of each. */
async function verdictsOn(crd: any): Promise<{ sent: object; verdict: Verdict }[]> {
  const { group, names, scope, versions } = upstreamOf(crd).spec;
  const [{ name: version, schema }] = versions;
  const { spec, status } = schema.openAPIV3Schema.properties;
  const path = `/apis/${group}/${version}/${scope === 'Cluster' ? '' : 'namespaces/default/'}${names.plural}`;
  const head = { apiVersion: `${group}/${version}`, kind: names.kind, metadata: { name: 'sample' } };
  const draw = <T>(values: fc.Arbitrary<T>, numRuns: number) =>
    fc.sample(values, { seed: SEED, numRuns, unbiased: true });
  const tried = '?dryRun=All&fieldValidation=Strict';
  await eventually(async () => expect((await fetch(PROXY + path)).status).toBe(200));

  const verdicts = [];
  for (const sent of draw(fittingOrBroken('spec', spec), PER_KIND))
    verdicts.push({ sent, verdict: await send('POST', path + tried, { ...head, ...sent }) });
  if (!status) return verdicts;
  // Only a resource that exists can be given a status.
  for (const valid of draw(fitting(spec), 20))
    if ((await send('POST', path, { ...head, spec: valid })) !== 'refused') break;
  for (const sent of draw(fittingOrBroken('status', status), PER_KIND / 3))
    verdicts.push({ sent, verdict: await send('PATCH', `${path}/sample/status${tried}`, sent) });
  return verdicts;
}

(hasShared ? describe : describe.skip)("random resources, under our CRDs and upstream's in ../shared/crds", () => {
  const under = async (crds: any[], ...flags: string[]) => {
    kubectl(['apply', ...flags, '--filename=-'], crds);
    const verdicts = await Promise.all(OURS.map(verdictsOn));
    removeCrds();
    return verdicts;
  };
  let [ours, theirs]: Awaited<ReturnType<typeof under>>[] = [];

  beforeAll(async () => {
    startProcess('kubectl', ['proxy', `--port=${new URL(PROXY).port}`]);
    // Client-side, which has room only for a small CRD.
    ours = await under(OURS);
    theirs = await under(OURS.map(upstreamOf), '--server-side');
  }, 240_000);

  test.each(OURS.map((crd, index) => [crd.spec.names.kind, index]))('get the same verdicts: %s', (_, index) => {
    expect(ours[index]).toEqual(theirs[index]);
    const refused = theirs[index].filter(({ verdict }) => verdict === 'refused').length;
    expect(Math.min(refused, theirs[index].length - refused)).toBeGreaterThan(PER_KIND / 10);
  });
});
