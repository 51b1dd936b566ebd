import { isDeepStrictEqual } from 'node:util';
import { NAMESPACE, SURROUNDINGS, UPDATE_CASES } from '../../change/update-cases';
import { offlineVerdict } from '../../change/verdict';
import { applyObjects, kubectl, kubectlJson, tryKubectl, waitHealthy } from '../harness';

const APPLY = ['apply', '--server-side', '--force-conflicts', '--field-manager=test', '--filename=-'];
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
let errors = '';

/** Those that the server accepts. kubectl prints no JSON at all once it has refused one, but it does print names. */
function send(bodies: any[], ...flags: string[]): any[] {
  const { stdout, stderr } = tryKubectl([...APPLY, ...flags, '--output=name'], bodies);
  errors += stderr;
  const accepted = new Set(stdout.split('\n').map((line) => line.split('/')[1]));
  return bodies.filter((body) => accepted.has(nameOf(body)));
}

beforeAll(async () => {
  applyObjects(...SURROUNDINGS);
  await waitHealthy('crd', 'widgets.example.com');
  const befores = cases.map(({ before }) => before);
  const claims = befores.filter(({ kind }) => kind === 'PersistentVolumeClaim');
  const installed = new Set(send([...claims.map(volumeFor), ...befores]).map(nameOf));
  const bound = '--for=jsonpath={.status.phase}=Bound';
  errors += tryKubectl(['wait', bound, '--timeout=30s', '--filename=-'], claims).stderr;
  kubectl(['wait', '--for=condition=Established', 'crd', '--all']);

  const afters = cases.map(({ after }) => after).filter((after) => installed.has(nameOf(after)));
  stored = byName(kubectlJson(['get', '--filename=-', '--ignore-not-found'], afters).items);
  updated = byName(kubectlJson([...APPLY, '--dry-run=server'], send(afters, '--dry-run=server')).items);
}, 120_000);

test.each(cases)('diff agrees with the server on $title', (update) => {
  const name = nameOf(update.after);
  const [old, now] = [stored.get(name), updated.get(name)];
  const error = errors.split('\n').find((line) => line.includes(`"${name}"`));
  if (!old) throw new Error(`the old object was not installed: ${error}`);
  const rolls = ['Deployment', 'DaemonSet'].includes(old.kind);
  let verdict = 'accepted';
  if (!now) verdict = error?.match(/ is (invalid|forbidden)/) ? 'rejected' : 'failed';
  else if (rolls && !isDeepStrictEqual(old.spec.template, now.spec.template)) verdict = 'restarts';
  else if (isDeepStrictEqual(content(old), content(now))) verdict = 'same';
  // The server keeps an address that the manifest stops naming, and diff shows that as a change which is accepted.
  if (verdict === 'same' && update.title === 'Service: its address left out') verdict = 'accepted';
  expect({ verdict, error }).toEqual({ verdict: offlineVerdict(update), error });
});
