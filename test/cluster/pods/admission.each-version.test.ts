import { readFileSync } from 'node:fs';
import { Agent, request } from 'node:https';
import { command } from '../../support/cli';
import { AMOUNT_SETTINGS, amountTrials, SECURITY_SETTINGS, securityTrials, Trial } from '../../checks/pods/random-pods';
import { fileOf } from '../../checks/support';
import { eventually, KUBERNETES_VERSION, kubectlJson } from '../harness';

const SEED = Number(process.env.SEED ?? 1);
const PODS = Number(process.env.PODS ?? 1000);

const { clusters, users } = kubectlJson(['config', 'view', '--raw']);
const { server, 'certificate-authority': authority } = clusters[0].cluster;
const agent = new Agent({ keepAlive: true, maxSockets: 4, ca: readFileSync(authority) });
afterAll(() => agent.destroy());

/** The server's reason for refusing the object, or nothing. A process for each pod would take minutes. */
function create(body: any, query = ''): Promise<string> {
  const { namespace } = body.metadata;
  const path = `/api/v1/${namespace ? `namespaces/${namespace}/` : ''}${body.kind.toLowerCase()}s${query}`;
  const headers = { authorization: `Bearer ${users[0].user.token}`, 'content-type': 'application/json' };
  return new Promise((resolve, reject) => {
    request(server + path, { method: 'POST', agent, headers }, async (response) => {
      const reply = JSON.parse(Buffer.concat(await response.toArray()).toString());
      resolve(response.statusCode === 201 ? '' : reply.message);
    })
      .on('error', reject)
      .end(JSON.stringify(body));
  });
}

async function setUp(settings: any[][]): Promise<void> {
  for (const body of settings.flat()) expect(await create(body)).toBe('');
  // Pods wait for the default account, and for each quota's first count.
  await eventually(() => {
    const { items } = kubectlJson(['get', 'serviceaccounts,resourcequotas', '--all-namespaces']);
    const ready = items.filter(({ kind, status }: any) => kind === 'ServiceAccount' || status?.used);
    for (const setting of settings) {
      const there = ready.filter(({ metadata }: any) => metadata.namespace === setting[0].metadata.name);
      expect(there).toHaveLength(setting.filter(({ kind }) => kind !== 'LimitRange').length);
    }
  });
}

async function errorsFor(objects: object[], ...options: string[]): Promise<any[]> {
  const { stdout } = await command(['check', fileOf(objects), '--format=json', ...options]);
  return JSON.parse(stdout).findings.filter(({ severity }: any) => severity === 'error');
}

/** @param isRefusal tells the refusals that are under test from those of a pod that is invalid anyway */
async function compare(settings: any[][], trials: Trial[], isRefusal: RegExp, ...options: string[]) {
  const answers = await Promise.all(trials.map(({ pod }) => create(pod, '?dryRun=All')));
  const errors = await errorsFor([...settings.flat(), ...trials.map(({ pod }) => pod)], ...options);
  const ours = new Map(
    errors.filter(({ id }) => id.startsWith('refused-by-')).map((one) => [one.object.name, one.cause]),
  );
  const results = trials.map(({ pod, setting }, i) => ({
    server: answers[i],
    ours: ours.get(pod.metadata.name),
    input: JSON.stringify([setting, pod]),
  }));
  const admitted = results.filter(({ server }) => !server);
  const refused = results.filter(({ server }) => isRefusal.test(server));
  const missed = refused.filter(({ ours }) => !ours);
  process.stderr.write(
    `${trials.length} pods: ${admitted.length} admitted, ${refused.length} refused, ${missed.length} of those missed\n`,
  );
  expect(admitted.filter(({ ours }) => ours).slice(0, 3)).toEqual([]);
  expect(Math.min(admitted.length, refused.length)).toBeGreaterThan(trials.length / 5);
  expect(missed.length > refused.length * 0.05 ? missed.slice(0, 3) : []).toEqual([]);
}

describe('Pod Security', () => {
  beforeAll(() => setUp(SECURITY_SETTINGS));
  const trials = securityTrials(SEED, PODS);

  test('refuses no pod that the server admits, and 95 in 100 of those that it refuses', () =>
    compare(SECURITY_SETTINGS, trials, /violates PodSecurity/, `--kube-version=${KUBERNETES_VERSION}`));

  test('refuses none that the server admits when it is not told the version', async () => {
    const errors = await errorsFor([...SECURITY_SETTINGS.flat(), ...trials.map(({ pod }) => pod)]);
    const names = new Set(errors.filter(({ id }) => id === 'refused-by-pod-security').map(({ object }) => object.name));
    const refused = trials.filter(({ pod }) => names.has(pod.metadata.name));
    const answers = await Promise.all(refused.map(({ pod }) => create(pod, '?dryRun=All')));
    expect(refused.length).toBeGreaterThan(PODS / 5);
    expect(
      refused
        .filter((_, i) => !answers[i])
        .map((trial) => JSON.stringify(trial))
        .slice(0, 3),
    ).toEqual([]);
  });

  test.each([
    ['enforce', 'Restricted', true],
    ['warn', '', true],
    ['enforce-version', '1.29', true],
    ['audit-version', 'v1.29.1', true],
    ['enforce-version', 'v1.99', false],
  ])('the label %s=%s is refused: %s', async (key, value, isRefused) => {
    const labels = { [`pod-security.kubernetes.io/${key}`]: value };
    const body = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'labelled', labels } };
    const [answer, errors] = [await create(body, '?dryRun=All'), await errorsFor([body])];
    expect([answer !== '', errors.length > 0]).toEqual([isRefused, isRefused]);
  });
});

test('quotas and LimitRanges refuse no pod that the server admits, and 95 in 100 of those that it refuses', async () => {
  await setUp(AMOUNT_SETTINGS);
  // A request above a limit that the pod itself sets is invalid in any namespace.
  const trials = amountTrials(SEED, PODS);
  const invalid = await errorsFor(trials.map(({ pod }) => pod));
  const names = new Set(invalid.map(({ object }) => object.name));
  const valid = trials.filter(({ pod }) => !names.has(pod.metadata.name));
  await compare(AMOUNT_SETTINGS, valid, /is forbidden|less than or equal to/);
});
