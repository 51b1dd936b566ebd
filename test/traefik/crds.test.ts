import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ApiObject, App } from 'cdk8s';
import { CertManagerStack, Traefik, WaveChart } from 'cdk8s-waves';
import { failureOf, scratch } from '../support/charts';
import { command } from '../support/cli';
import { installedCrds } from '../support/crds';

const resource = (apiVersion: string, kind: string, spec: object) => {
  return { apiVersion, kind, metadata: { name: 'mine', namespace: 'default' }, spec };
};
const middleware = (spec: object) => resource('traefik.io/v1alpha1', 'Middleware', spec);
const certificate = (spec: object) =>
  resource('cert-manager.io/v1', 'Certificate', { secretName: 'tls', issuerRef: { name: 'ca' }, ...spec });

const BROKEN: [string, ReturnType<typeof resource>][] = [
  ['schema-violation: spec.rateLimit.average', middleware({ rateLimit: { average: '100' } })],
  ['schema-violation: spec.retry.initialInterval', middleware({ retry: { initialInterval: '1 s' } })],
  ['unknown-field: spec.ipAllowList.sourceRanges', middleware({ ipAllowList: { sourceRanges: ['10.0.0.0/8'] } })],
  ['schema-violation: spec.routes[0].match', resource('traefik.io/v1alpha1', 'IngressRoute', { routes: [{}] })],
  ['schema-violation: spec.privateKey.algorithm', certificate({ privateKey: { algorithm: 'rsa' } })],
  ['unknown-field: spec.dnsName', certificate({ dnsName: 'example.com' })],
];

function platform(...objects: ReturnType<typeof resource>[]): App {
  const app = new App({ outdir: scratch() });
  const chart = new WaveChart(app, 'platform');
  new Traefik(chart, 'traefik');
  new CertManagerStack(chart, 'cert-manager');
  objects.forEach((object, index) => new ApiObject(chart, `mine-${index}`, object));
  return app;
}

describe.each(BROKEN)('%s', (finding, object) => {
  test('stops a synthesis that installs our CRDs', () => {
    expect(failureOf(() => platform(object).synth())).toContain(finding);
  });

  test('fails a check of files that hold them', async () => {
    const file = join(scratch(), 'all.json');
    writeFileSync(file, JSON.stringify({ apiVersion: 'v1', kind: 'List', items: [...installedCrds(), object] }));

    const { status, stdout, stderr } = await command(['check', file]);

    expect([status, stdout + stderr]).toEqual([1, expect.stringContaining(finding.split(' ')[1])]);
  });
});

test("a plugin's settings may be anything", () => {
  expect(() => platform(middleware({ plugin: { mine: { any: [1, 'thing'] } } })).synth()).not.toThrow();
});

test('each CRD has our label, and leaves most of the room that client-side apply has', () => {
  for (const crd of installedCrds()) {
    expect(crd.metadata.labels).toEqual({ 'cdk8s-waves/compact-crd': 'true' });
    expect(JSON.stringify(crd).length).toBeLessThan(64 * 1024);
  }
});
