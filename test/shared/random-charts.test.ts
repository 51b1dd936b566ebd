import { change, committed, diff } from '../input/repository/history';
import { application, chart, Files } from '../input/repository/support';

const job = (name: string, stamp: string) => `apiVersion: batch/v1
kind: Job
metadata: {name: "${name}"}
spec:
  template:
    metadata: {annotations: {stamp: "${stamp}"}}
    spec: {restartPolicy: Never, containers: [{name: a, image: "{{ .Values.image }}"}]}
`;
const SETTINGS = `{{ $ca := genCA "a" 1 }}
apiVersion: v1
kind: Secret
metadata: {name: a}
data:
  password: {{ randAlphaNum 20 | b64enc }}
  bytes: {{ randBytes 32 | b64enc }}
  key: {{ $ca.Key | b64enc }}
  url: {{ printf "db://a:%s@%s/a" (randAlphaNum 20) .Values.host | b64enc }}
`;
const values = (more: object = {}) => ({
  'db/values.yaml': JSON.stringify({ image: 'a:1', host: 'east', ...more }),
});
const repository = (templates: Files) =>
  committed({ 'apps/db.yaml': [application('db', 'db')], ...chart('db', templates), ...values() });
const QUIET = { status: 0, findings: [], changes: [] };

test('an untouched chart has not changed, even where two renderings often agree', async () => {
  const coins = Array.from({ length: 24 }, (_, at) => [`templates/${at}.yaml`, job(`a${at}`, '{{ randInt 0 2 }}')]);
  expect(await diff('HEAD', repository(Object.fromEntries(coins)), '--strict')).toMatchObject(QUIET);
});

test('what a changed chart makes up is no change', async () => {
  const root = repository({
    'templates/a.yaml': job('a', '{{ randAlphaNum 5 }}'),
    'templates/b.yaml': job('b-{{ randAlpha 8 | lower }}', '{{ uuidv4 }}'),
    'templates/c.yaml': job('c', '{{ now | unixEpoch }} {{ now }}'),
    'templates/d.yaml': SETTINGS,
  });
  expect(await diff('HEAD', change(root, values({ unused: 1 })), '--strict')).toMatchObject(QUIET);
});

test('a real change beside a made-up value, or in the same field, is seen', async () => {
  const root = repository({ 'templates/a.yaml': job('a', '{{ randAlphaNum 5 }}'), 'templates/b.yaml': SETTINGS });
  expect(await diff('HEAD', change(root, values({ image: 'a:2' })))).toMatchObject({ errors: ['rejected-update'] });
  expect((await diff('HEAD', change(root, values({ host: 'west' })))).changed).toEqual(['changed a']);
});

test('so is a fixed value that becomes random', async () => {
  const root = repository({ 'templates/a.yaml': job('a', 'fixed') });
  change(root, { 'db/templates/a.yaml': job('a', '{{ randAlphaNum 5 }}') });
  expect((await diff('HEAD', root)).errors).toEqual(['rejected-update']);
});

test('a Job with a random name is made anew, so its image may change', async () => {
  const root = repository({ 'templates/a.yaml': job('a-{{ randAlpha 8 | lower }}', 'fixed') });
  const { status, changes } = await diff('HEAD', change(root, values({ image: 'a:2' })));
  expect([status, changes.map(({ action }) => action).sort()]).toEqual([0, ['added', 'removed']]);
});
