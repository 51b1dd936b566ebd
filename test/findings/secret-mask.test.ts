import { SecretMask } from '../../src/findings/secret-mask';
import { configMap, handWritten, object, secret } from '../cli/apply/objects';
import { scratch } from '../support/charts';
import { command } from '../support/cli';

const maskOf = (value: string) =>
  new SecretMask([{ body: secret('shop/keys', { stringData: { value } }) }, { body: configMap('shop/postgres') }]);

test.each([
  ['4711', 'app:4711@db', 'app:(hidden)@db'],
  ['4711', 'app%3A4711%40db', 'app%3A(hidden)%40db'],
  ['hunter2', 'xhunter2x', 'x(hidden)x'],
  [' hunter2\n', '" hunter2\\n" or hunter2', '"(hidden)" or (hidden)'],
  ['hunter2\ud800', 'hunter2\ud800', '(hidden)'],
  ['abc', 'abc', 'abc'],
])('with the value %j, %j is shown as %j wherever it is printed', (value, text, shown) => {
  expect([maskOf(value).text(text), maskOf(value).serverMessage(text)]).toEqual([shown, shown]);
});

test.each([
  ['postgres', 'ConfigMap/shop/postgres'],
  ['test', 'app:latest'],
  ['true', 'write true or false'],
])('%j stays in our own %j, where hiding would give it away, but not in what a server quotes', (value, text) => {
  expect(maskOf(value).text(text)).toBe(text);
  expect(maskOf(value).serverMessage(text)).not.toContain(value);
});

test.each(['check', 'check --format=json', 'check --format=github', 'split'])(
  'a finding that quotes a copy of a value hides it: %s',
  async (line) => {
    const args = line.split(' ');
    const copy = object('v1', 'ConfigMap', 's/copy');
    copy.metadata.labels = { url: 'app:hunter2@db' };
    const input = handWritten(secret('s/keys', { stringData: { value: 'hunter2' } }), copy);

    const { stdout, stderr } = await command([...args, input, ...(args[0] === 'split' ? ['-o', scratch()] : [])]);

    expect(stdout + stderr).toContain('app:(hidden)@db');
    expect(stdout + stderr).not.toContain('hunter2');
  },
);

test('a fix that quotes a copy of a value hides it', async () => {
  const copy = object('v1', 'ConfigMap', 's/copy');
  copy.metadata.annotations = { 'argocd.argoproj.io/sync-options': 'Prune=flase' };
  const input = handWritten(secret('s/keys', { stringData: { value: 'Prune=false' } }), copy);

  const { findings } = JSON.parse((await command(['check', input, '--format=json'])).stdout);

  expect(findings).toMatchObject([{ fix: expect.stringContaining('(hidden)') }]);
});

test("a server's message keeps a longer name, and loses a credential of any object that was sent", () => {
  const database = { ...configMap('shop/postgres-primary'), data: { password: 'Tr0ub4dor' } };
  const mask = new SecretMask([
    { body: secret('shop/keys', { stringData: { user: 'postgres' } }) },
    { body: database },
  ]);

  expect(mask.serverMessage('"postgres-primary" is invalid: "postgres", "Tr0ub4dor"')).toBe(
    '"postgres-primary" is invalid: "(hidden)", "(hidden)"',
  );
});
