// What explain and graph show is what split writes.
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { App } from 'cdk8s';
import { WaveChart, WaveEnvironment } from 'cdk8s-waves';
import { fileOf } from '../checks/support';
import { scratch } from '../support/charts';
import { command } from '../support/cli';
import { add, certificate, configMap, deployment, issuer } from '../support/objects';

async function split(...args: string[]): Promise<string> {
  const out = scratch();
  const { status, stderr } = await command(['split', ...args, '--out', out]);
  expect({ status, stderr: status === 0 ? '' : stderr }).toEqual({ status: 0, stderr: '' });
  return out;
}

async function wavesOf(object: string, ...paths: string[]): Promise<string[]> {
  return (await command(['explain', ...paths, object])).stdout.match(/(?<=is in wave )-?\d+/g)!;
}

test('a loose file joins the bundles beside it', async () => {
  const input = [await split(fileOf([issuer('ca')])), fileOf([certificate('tls', 'ca')])];
  expect((await command(['explain', ...input, 'Certificate/tls'])).stdout).toContain('waits for Issuer/ns/ca');
  expect(await wavesOf('Certificate/tls', ...input)).toEqual(await wavesOf('Certificate/tls', await split(...input)));
});

test('charts of one name that repeat an object stay in folders of their own', async () => {
  const folders = [await split(fileOf([deployment('web')])), await split(fileOf([deployment('web'), configMap('a')]))];
  expect(await wavesOf('Deployment/web', ...folders)).toHaveLength(2);
  expect(readdirSync(await split(...folders))).toHaveLength(2);
});

test('environments keep the waves that they have from the charts outside them', async () => {
  const app = new App({ outdir: scratch() });
  add(new WaveChart(app, 'base'), issuer('ca'));
  for (const name of ['staging', 'production'])
    add(new WaveChart(new WaveEnvironment(app, name), 'shop'), certificate('tls', 'ca'));
  app.synth();
  // This makes it a repository, whose folders are read one by one.
  writeFileSync(join(app.outdir, '.git'), '');
  const waves = await wavesOf('Certificate/tls', app.outdir);
  expect((await command(['explain', app.outdir, 'Certificate/tls'])).stdout).toContain('Issuer/ns/ca');
  expect(await wavesOf('Certificate/tls', await split(app.outdir))).toEqual(waves);
});
