import { readsKey, secretWith } from '../checks/references/objects';
import { fileOf } from '../checks/support';
import { command } from '../support/cli';
import { configMap, deployment, labelled, mountsSecret, object, secret, service } from '../support/objects';

async function diff(before: object[], after: object[]) {
  const { stdout, status } = await command(['diff', fileOf(before), fileOf(after), '--format', 'json']);
  const findings = JSON.parse(stdout).findings.filter(({ severity }) => severity !== 'info');
  return { status, ids: findings.map(({ id }) => id) };
}

const reading = (key: string, image = 'web:1') => {
  const { container } = readsKey('db', key);
  return deployment('web', { container: { ...container, image } });
};
const db = secretWith('db', 'password');

test('a fault that the change brings fails it', async () => {
  expect(await diff([db, reading('password')], [db, reading('pasword')])).toEqual({ status: 1, ids: ['missing-key'] });
  expect(await diff([db], [db, labelled(configMap('a'), { a: 'b c' })])).toEqual({ status: 1, ids: ['invalid-label'] });
});

test('one that was there before does not, though its object changes', async () => {
  expect(await diff([db, reading('pass')], [db, reading('pass', 'web:2')])).toEqual({ status: 0, ids: [] });
});

test('another fault in its place does', async () => {
  expect((await diff([db, reading('pass')], [db, reading('word')])).ids).toEqual(['missing-key']);
});

test('what follows from a removal is told once', async () => {
  const web = deployment('web', mountsSecret('token'));
  expect((await diff([web, secret('token')], [web, secret('tokens')])).ids).toEqual(['removed-but-used']);
  const astray = service('web', { selector: { app: 'www' } });
  expect((await diff([web, service('web')], [web, astray])).ids).toEqual(['service-selects-nothing']);
});

test('a name or a selector that worked is evidence against its replacement', async () => {
  const mounting = (name: string) => [secret('token'), deployment('web', mountsSecret(name))];
  expect((await diff(mounting('token'), mounting('keys'))).ids).toEqual(['dangling-reference']);
  expect((await diff(mounting('other'), mounting('keys'))).ids).toEqual([]);

  const budget = (app: string) => [
    deployment('web'),
    object('policy/v1', 'PodDisruptionBudget', 'one', {
      spec: { maxUnavailable: 1, selector: { matchLabels: { app } } },
    }),
  ];
  expect((await diff(budget('web'), budget('shop'))).ids).toEqual(['selects-nothing']);
});
