import { isDeepStrictEqual } from 'node:util';
import { NAMESPACE, SURROUNDINGS, UPDATE_CASES } from '../../change/update-cases';
import { offlineVerdict } from '../../change/verdict';
import { applyObjects, eventually, kubectl, kubectlJson, tryKubectl, waitHealthy } from '../harness';

const minor = Number(process.env.KUBERNETES_VERSION!.split('.')[1]);
const cases = UPDATE_CASES.filter(({ since = 0 }) => since <= minor);
const nameOf = (body: any) => body.metadata.name;
const byName = (items: any[]) => new Map(items.map((item) => [nameOf(item), item]));

/** Only a bound claim can grow. */
function volumeFor({ metadata: { name }, spec }: any) {
  const source = { hostPath: { path: '/unused' }, claimRef: { namespace: NAMESPACE, name } };
  const { accessModes, storageClassName } = spec;
  const rest = { accessModes, storageClassName, capacity: spec.resources.requests, ...source };
  return { apiVersion: 'v1', kind: 'PersistentVolume', metadata: { name: `for-${name}` }, spec: rest };
}

function content({ metadata: { labels }, ...body }: any) {
  return { ...body, labels, status: undefined };
}

let stored: Map<string, any>;
let updated: Map<string, any>;
let errors: string;

beforeAll(async () => {
  applyObjects(...SURROUNDINGS);
  await waitHealthy('crd', 'widgets.example.com');
  const befores = cases.map(({ before }) => before);
  const claims = befores.filter(({ kind }) => kind === 'PersistentVolumeClaim');
  applyObjects(...claims.map(volumeFor), ...befores);
  await eventually(() => {
    const phases = kubectlJson(['get', '--filename=-'], claims).items.map(({ status }: any) => status.phase);
    expect(new Set(phases)).toEqual(new Set(['Bound']));
  });
  kubectl(['wait', '--for=condition=Established', 'crd', '--all']);

  const afters = cases.map(({ after }) => after);
  stored = byName(kubectlJson(['get', '--filename=-'], afters).items);
  const dryRun = ['apply', '--server-side', '--field-manager=test', '--dry-run=server', '--output=json'];
  const { stdout, stderr } = tryKubectl([...dryRun, '--filename=-'], afters);
  updated = byName(JSON.parse(stdout).items);
  errors = stderr;
});

test.each(cases)('diff agrees with the server on $title', (update) => {
  const name = nameOf(update.after);
  const [old, now] = [stored.get(name), updated.get(name)];
  const rolls = ['Deployment', 'DaemonSet'].includes(old.kind);
  let verdict = 'accepted';
  if (!now) verdict = errors.match(`"${name}" is (invalid|forbidden)`) ? 'rejected' : `failed: ${errors}`;
  else if (rolls && !isDeepStrictEqual(old.spec.template, now.spec.template)) verdict = 'restarts';
  else if (isDeepStrictEqual(content(old), content(now))) verdict = 'same';
  // Where the server keeps a value that the manifest stops naming, diff shows a change that is accepted.
  const offline = offlineVerdict(update);
  const agreed = offline === 'accepted' && verdict === 'same' && /left out/.test(update.title) ? 'accepted' : verdict;
  expect(agreed).toBe(offline);
});
