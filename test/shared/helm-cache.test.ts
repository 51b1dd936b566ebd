import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { Testing } from 'cdk8s';
import { Manifests, ManifestSource, WaveChart } from 'cdk8s-waves';
import { failureOf, scratch } from '../support/charts';

const CHART = join(__dirname, '..', 'fixtures', 'argo-cd', 'greeting');

// Synthesis blocks this process, so the server needs its own.
const SERVER = `require('node:http').createServer(({ url }, response) => {
  response.end(require('node:fs').readFileSync(require('node:path').basename(url)));
}).listen(0, '127.0.0.1', function () { console.log(this.address().port); });`;

test('a chart from a Helm repository is synthesised a second time with the repository gone', async () => {
  const repository = scratch();
  execFileSync('helm', ['package', CHART, '--version=1.0.0', `--destination=${repository}`]);
  execFileSync('helm', ['repo', 'index', repository]);
  process.env.CDK8S_WAVES_CACHE = scratch();
  const server = spawn(process.execPath, ['-e', SERVER], { cwd: repository });
  const repoUrl = `http://127.0.0.1:${parseInt(String(await once(server.stdout, 'data')))}`;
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
    server.kill();
    await once(server, 'exit');
  }
  expect(online).toMatchObject([{ data: { added: 'first' } }]);
  expect(synthesise('first')).toEqual(online);
  expect(failureOf(() => synthesise('second'))).toContain('helm-failed');
});
