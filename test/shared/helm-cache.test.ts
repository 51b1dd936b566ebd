import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { Testing } from 'cdk8s';
import * as current from 'cdk8s-waves';
import { Manifests, ManifestSource, WaveChart } from 'cdk8s-waves';
import { contentsOf, failureOf, scratch } from '../support/charts';
import { releaseFolder } from '../support/release';
import { sharedFile } from '../support/shared';

const CHART = join(__dirname, '..', 'fixtures', 'argo-cd', 'greeting');

// Synthesis blocks this process, so the server needs its own.
const SERVER = `require('node:http').createServer(({ url }, response) => {
  response.end(require('node:fs').readFileSync(require('node:path').basename(url)));
}).listen(0, '127.0.0.1', function () { console.log(this.address().port); });`;

/** A Helm repository with version 1.0.0 of the chart, and an empty cache. */
async function serve(chart: string) {
  const repository = scratch();
  execFileSync('helm', ['package', chart, '--version=1.0.0', `--destination=${repository}`]);
  execFileSync('helm', ['repo', 'index', repository]);
  process.env.CDK8S_WAVES_CACHE = scratch();
  const server = spawn(process.execPath, ['-e', SERVER], { cwd: repository });
  const repoUrl = `http://127.0.0.1:${parseInt(String(await once(server.stdout, 'data')))}`;
  return { repoUrl, stop: () => server.kill() && once(server, 'exit') };
}

test('a chart from a Helm repository is synthesised a second time with the repository gone', async () => {
  const { repoUrl, stop } = await serve(CHART);
  const synthesise = (added: string) => {
    const chart = new WaveChart(Testing.app(), 'chart');
    const options = { repoUrl, chart: 'greeting', version: '1.0.0', values: { data: { added } } };
    new Manifests(chart, 'greeting', { source: ManifestSource.fromHelmChart(options) });
    return Testing.synth(chart);
  };

  let online;
  try {
    online = synthesise('first');
  } finally {
    await stop();
  }
  expect(online).toMatchObject([{ data: { added: 'first' } }]);
  expect(synthesise('first')).toEqual(online);
  expect(failureOf(() => synthesise('second'))).toContain('helm-failed');
});

test('a generated password is never shared through the cache, not even one that the last release kept', async () => {
  const { repoUrl, stop } = await serve(sharedFile('fault-cases', 'chart-random-password', 'broken', 'wiki'));
  const passwordBy = (library: typeof current): string => {
    const chart = new library.WaveChart(Testing.app(), 'chart');
    const source = library.ManifestSource.fromHelmChart({ repoUrl, chart: 'wiki', version: '1.0.0' });
    library.Waves.of(new library.Manifests(chart, 'wiki', { source })).waive('generated-secret', 'it is a test');
    return Testing.synth(chart)[0].data.password;
  };
  const cached = () => Object.values(contentsOf(process.env.CDK8S_WAVES_CACHE!));

  try {
    const kept = passwordBy(jest.requireActual(join(releaseFolder(), 'index.js')));
    expect(cached()).toEqual([expect.stringContaining(kept)]);

    expect(new Set([kept, passwordBy(current), passwordBy(current)]).size).toBe(3);
    expect(cached()).toEqual([]);
  } finally {
    await stop();
  }
});
