import { ChildProcess, spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { App, Testing } from 'cdk8s';
import { Manifests, ManifestSource, WaveChart } from 'cdk8s-waves';
import { failureOf, scratch } from '../../support/charts';
import { command } from '../../support/cli';
import { configMap, filesIn, yamlOf } from './support';

const CONTENT = yamlOf([configMap('remote')]);
const SHA256 = createHash('sha256').update(CONTENT).digest('hex');

// Synthesis blocks this process, so the server needs its own.
const SERVER = `require('node:http').createServer(({ url }, response) => {
  if (url === '/moved') response.writeHead(302, { location: '/install.yaml' }).end();
  else if (url === '/huge') response.end(Buffer.alloc(65 << 20));
  else if (url === '/install.yaml') response.end(process.argv[1]);
  else response.writeHead(404).end();
}).listen(0, '127.0.0.1', function () { console.log(this.address().port); });`;

let server: ChildProcess;
let base: string;
let cache: string;

beforeEach(async () => {
  Object.assign(process.env, { CDK8S_WAVES_CACHE: (cache = scratch()), NO_PROXY: '127.0.0.1' });
  if (server && !server.killed) return;
  server = spawn(process.execPath, ['-e', SERVER, '--', CONTENT]);
  base = `http://127.0.0.1:${parseInt(String(await once(server.stdout!, 'data')))}`;
});
afterAll(() => server.kill());

function namesAt(url: string, sha256 = SHA256): string[] {
  const chart = new WaveChart(Testing.app(), 'chart');
  new Manifests(chart, 'remote', { source: ManifestSource.fromUrl(url, sha256) });
  return Testing.synth(chart).map(({ metadata }) => metadata.name);
}

test('a URL is downloaded through redirects once, and then read with no server', async () => {
  expect(namesAt(`${base}/moved`)).toEqual(['remote']);
  server.kill();
  await once(server, 'exit');

  expect(namesAt(`${base}/moved`, SHA256.toUpperCase())).toEqual(['remote']);
  expect(failureOf(() => namesAt(`${base}/moved`, '0'.repeat(64)))).toContain('the download failed (ECONNREFUSED)');
});

test('other content is refused with its digest, and not cached', () => {
  expect(failureOf(() => namesAt(`${base}/install.yaml`, '0'.repeat(64)))).toMatch(
    new RegExp(`checksum-mismatch: .* has SHA-256 ${SHA256}`),
  );
  expect(readdirSync(cache)).toEqual([]);
});

test('a damaged cache entry is replaced, and a cache that cannot be written is done without', () => {
  writeFileSync(join(cache, SHA256), yamlOf([configMap('damaged')]));
  expect(namesAt(`${base}/install.yaml`)).toEqual(['remote']);
  expect(filesIn(cache)).toEqual({ [SHA256]: CONTENT });

  process.env.CDK8S_WAVES_CACHE = join(cache, SHA256, 'under-a-file');
  expect(namesAt(`${base}/install.yaml`)).toEqual(['remote']);
});

test('failures name their cause, and never a token', () => {
  const failures = [
    [`${base}/missing?token=hunter2`],
    [base.replace('//', '//me:hunter2@')],
    [`${base}/huge`],
    [base, 'abc'],
    ['install.yaml'],
  ].map(([url, sha256]) => failureOf(() => namesAt(url, sha256)));

  expect(failures).toEqual(
    ['HTTP 404', 'invalid-url', 'larger than 64 MiB', 'invalid-checksum', 'invalid-url'].map((part) =>
      expect.stringContaining(part),
    ),
  );
  expect(failures.join()).not.toContain('hunter2');
});

test('split takes a URL with its digest, and writes what the chart writes', async () => {
  const [app, out] = [new App({ outdir: scratch() }), scratch()];

  const url = `${base}/install.yaml#sha256=${SHA256}`;
  expect(await command(['split', url, '--name', 'chart', '--out', out])).toMatchObject({ status: 0 });
  expect(await command(['split', `${base}/install.yaml`, '--out', out])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('URL#sha256='),
  });

  new Manifests(new WaveChart(app, 'chart'), 'remote', {
    source: ManifestSource.fromUrl(`${base}/install.yaml`, SHA256),
  });
  app.synth();
  // A folder outside any project belongs to no app.
  expect(JSON.stringify(filesIn(out))).toBe(
    JSON.stringify(filesIn(app.outdir)).replace(',\\"app\\":\\"cdk8s-waves\\"', ''),
  );
});
