import { bundles, configMap, handWritten, object, secret } from '../cli/apply/objects';
import { clusterWith } from '../cli/apply/shop';
import { command } from '../support/cli';

const diff = async (side: (age: string) => any[], ...flags: string[]) =>
  (await command(['diff', handWritten(...side('old')), handWritten(...side('new')), '--full', ...flags])).stdout;

test.each<[string, string, (value: string) => string]>([
  ['indented', 'BEGIN\nhunter2hunter2hunter2\nEND', (value) => `key: |\n  ${value.replaceAll('\n', '\n  ')}`],
  ['in JSON', 'hunter2"\\', (value) => JSON.stringify({ value })],
  ["in Helm's JSON", 'hunter2&', (value) => JSON.stringify({ value }).replace('&', '\\u0026')],
  ['in single quotes', "hunter2's", (value) => `key: '${value.replaceAll("'", "''")}'`],
  ['in a query', 'hunter2 !', (value) => `https://db?${new URLSearchParams({ value })}`],
])('a copy of a value is hidden %s', async (_, value, copy) => {
  const side = (age: string) => [
    secret('s/keys', { stringData: { value } }),
    configMap('s/copy', age === 'new' ? { file: copy(value) } : {}),
  ];

  const output = await diff(side);

  expect(output).toContain('(hidden)');
  expect(output).not.toContain('hunter2');
});

test('so is one that is a key, or whose Secret lies inside another object', async () => {
  const side = (age: string) => [
    object('example.com/v1', 'Template', 's/holder', {
      objects: [secret('inner', { stringData: { token: `${age}-hunter2` } })],
      [age]: { [`${age}-hunter2`]: 'admin' },
    }),
  ];

  const output = await diff(side);

  expect(output).toContain('{"(hidden)":"admin"}');
  expect(output).not.toContain('hunter2');
});

test('--live hides the values of a Secret that it does not compare', async () => {
  const folder = (data: object) =>
    bundles(
      { chart: 'base', wave: 0, objects: [secret('s/keys', { stringData: { value: 'hunter2' } })] },
      { chart: 'shop', wave: 0, objects: [configMap('s/copy', data)] },
    );
  const cluster = await clusterWith(folder({}));

  const { stdout } = await cluster.run(['diff', folder({ url: 'app:hunter2@db' }), '--live', '--chart=shop']);

  expect(stdout).toContain('"app:(hidden)@db"');
});

test("--live hides the cluster's password and the new one, where no Secret has them", async () => {
  const folder = (password: string) =>
    bundles({ chart: 'shop', wave: 0, objects: [configMap('s/login', { password })] });
  const cluster = await clusterWith(folder('old-hunter2'));

  const { stdout } = await cluster.run(['diff', folder('new-hunter2'), '--live']);

  expect(stdout).toContain('data.password: (hidden) -> (hidden)');
  expect(stdout).not.toContain('hunter2');
});

test('a file that changes only in a hidden value is not called reordered', async () => {
  const side = (age: string) => [
    secret('s/keys', { stringData: { value: `${age}-hunter2` } }),
    configMap('s/copy', { file: `user=app\npassword=${age}-hunter2` }),
  ];

  expect(await diff(side)).toContain('+ password=(hidden, changed)');
});

test('a map in the place of a value is compared, and hidden', async () => {
  const side = (age: string) => [
    secret('s/keys', { stringData: { file: { toString: `${age}-hunter2` } } }),
    configMap('s/copy', { password: `${age}-hunter2` }),
  ];

  const output = await diff(side);

  expect(output).toContain('2 changed');
  expect(output).not.toContain('hunter2');
});
