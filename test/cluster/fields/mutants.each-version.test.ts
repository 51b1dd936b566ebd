// `check` and a real API server judge the same mutants of valid objects. `SEED=2 PER_FIELD=10` plays others, and more.
import { NEWEST_MINOR } from '../../../src/manifest/api-table';
import { minorOf } from '../../../src/manifest/kube-version';
import { Mutant, mutantsOf, Sort, VALID_OBJECTS } from '../../checks/fields/mutations';
import { errorsOf } from '../../checks/fields/support';
import { KUBERNETES_VERSION } from '../harness';
import { connect, dryRun, ServedKind } from './server';

const SEED = Number(process.env.SEED ?? 20270102);
const PER_FIELD = Number(process.env.PER_FIELD ?? 2);
/** These say what the cluster holds, such as no namespace of that name, and nothing about the object. */
const OF_THE_CLUSTER = [403, 404, 409];

interface Trial extends Mutant {
  readonly status: number;
  readonly message: string;
  readonly errors: string[];
  /** Most users give no version. */
  readonly errorsByDefault: string[];
}

let served: ServedKind[];
const trials: Trial[] = [];

const kindOf = (body: any) =>
  served.find(({ apiVersion, kind }) => apiVersion === body.apiVersion && kind === body.kind);
const validObjects = () => VALID_OBJECTS.filter(kindOf);
const ourErrors = (body: any) => errorsOf(body, '--kube-version', KUBERNETES_VERSION);

beforeAll(async () => {
  served = await connect();
  for (const mutant of mutantsOf(validObjects(), SEED, PER_FIELD)) {
    const [answer, errors] = await Promise.all([dryRun(kindOf(mutant.original)!, mutant.body), ourErrors(mutant.body)]);
    trials.push({ ...mutant, ...answer, errors, errorsByDefault: await errorsOf(mutant.body) });
  }
}, 600_000);

test('no kind that the server stores is left out', () => {
  // A review or a Binding is a request, which is answered and not kept. One stable version stands for a beta beside it.
  const stored = served.filter(({ verbs }) => verbs.includes('create') && verbs.includes('get'));
  const covered = new Set(validObjects().map(({ apiVersion, kind }) => `${apiVersion} ${kind}`));
  const names = stored.map(({ apiVersion, kind }) => `${apiVersion.replace(/beta\d$/, '')} ${kind}`);
  expect(names.length).toBeGreaterThan(45);
  expect(names.filter((name) => !covered.has(name))).toEqual([]);
});

test('both accept the valid objects', async () => {
  for (const body of validObjects()) {
    const verdicts = { kind: body.kind, ...(await dryRun(kindOf(body)!, body)), errors: await ourErrors(body) };
    expect(verdicts).toEqual({ kind: body.kind, status: 201, message: '', errors: [] });
  }
});

test('we refuse nothing that the server accepts', () => {
  // The server makes up a name for a LimitRange that has none, but nothing can apply such a manifest.
  const accepted = trials.filter(({ status, body }) => status === 201 && body.metadata?.name);
  expect(accepted.length).toBeGreaterThan(trials.length / 5);
  expect(accepted.filter(({ errors }) => errors.length > 0).map(({ title, errors }) => [title, errors])).toEqual([]);
});

// With no version, the rules are those of the newest server.
if (minorOf(KUBERNETES_VERSION) === NEWEST_MINOR)
  test('nor do we with no version given', () => {
    const accepted = trials.filter(({ status, body }) => status === 201 && body.metadata?.name);
    expect(accepted.filter(({ errorsByDefault }) => errorsByDefault.length > 0).map(({ title }) => title)).toEqual([]);
  });

test.each<[Sort, string, 'errors' | 'errorsByDefault']>([
  ['field or type', 'its version', 'errors'],
  ['value', 'its version', 'errors'],
  ['field or type', 'no version', 'errorsByDefault'],
  ['value', 'no version', 'errorsByDefault'],
])('we refuse 95 of each 100 changes to a %s that the server refuses, given %s', (sort, given, ours) => {
  const refused = trials.filter(
    (each) => each.sort === sort && each.status !== 201 && !OF_THE_CLUSTER.includes(each.status),
  );
  const missed = refused.filter((each) => each[ours].length === 0).map(({ title, message }) => `${title}: ${message}`);
  process.stdout.write(`${sort}, ${given}: ${refused.length - missed.length} of ${refused.length}\n`);
  expect(refused.length).toBeGreaterThan(trials.length / 5);
  expect(missed.length > refused.length * 0.05 ? missed : []).toEqual([]);
});
