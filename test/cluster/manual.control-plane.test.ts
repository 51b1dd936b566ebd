// The manual's commands that need a cluster. They run on small bundles, since no pod starts here.
import { execFileSync } from 'node:child_process';
import { cpSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ApiObject } from 'cdk8s';
import { WaveChart } from 'cdk8s-waves';
import { ROOT } from '../support/cli';
import { commandsFor, folderFor, PAGES, typeLine } from '../support/manual';
import { applyObjects, exists, listObjects, synth } from './harness';

beforeAll(() => {
  const chart = join(ROOT, 'test', 'fixtures', 'argo-cd', 'greeting');
  execFileSync('helm', ['install', 'cert-manager', chart, '--namespace=cert-manager', '--create-namespace']);
  applyObjects({
    apiVersion: 'networking.k8s.io/v1',
    kind: 'Ingress',
    metadata: { name: 'guarded', annotations: { 'nginx.ingress.kubernetes.io/auth-type': 'basic' } },
    spec: { defaultBackend: { service: { name: 'shop', port: { number: 80 } } } },
  });
});

test.each(PAGES.filter((page) => commandsFor('cluster', page).length > 0))('the commands of %s succeed', (page) => {
  const folder = folderFor(page);
  const settings = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'settings', namespace: 'default' } };
  const dist = synth((app) => new ApiObject(new WaveChart(app, 'shop'), 'settings', settings));
  rmSync(join(folder, 'dist'), { recursive: true });
  cpSync(dist, join(folder, 'dist'), { recursive: true });
  writeFileSync(join(folder, 'deploy-key'), 'not a key');

  for (const { line, fails } of commandsFor('cluster', page)) {
    expect({ line, ...typeLine(line, folder) }).toMatchObject({ status: fails ? 1 : 0 });
  }
});

test('and they did what the pages say', () => {
  expect(exists('secret', 'platform-git', 'argocd')).toBe(true);
  expect(exists('configmap', 'settings', 'default')).toBe(true);
  expect(listObjects('secrets', 'cert-manager', 'owner=helm')).toEqual([]);
});
