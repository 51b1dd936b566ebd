import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { readPaths } from '../../src/manifest/read';
import { contentsOf, scratch, waveOf } from '../support/charts';
import { cli } from '../support/cli';
import { sharedFile } from '../support/shared';

const INSTALLS = readdirSync(sharedFile('corpus'))
  .filter((name) => name.endsWith('.yaml'))
  .map((name) => name.replace('.yaml', ''));
const ORDERING = ['sync-wave', 'sync-options', 'hook'].map((name) => `argocd.argoproj.io/${name}`);
const filesOf = (installs: string[]) => installs.map((name) => sharedFile('corpus', `${name}.yaml`));
const read = (paths: string[]) => readPaths(paths).documents.map(({ body }) => body);

function split(installs: string[]) {
  const out = scratch();
  expect(cli(['split', ...filesOf(installs), '--out', out]).status).toBe(0);
  const names = readdirSync(out).sort();
  return {
    out,
    names,
    applied: read(names.filter((name) => name.endsWith('.k8s.yaml')).map((name) => join(out, name))),
  };
}

function withoutOrdering(bodies: any[]) {
  return Object.fromEntries(
    bodies.map((body) => {
      const annotations = Object.entries(body.metadata.annotations ?? {}).filter(([key]) => !ORDERING.includes(key));
      return [
        [body.apiVersion, body.kind, body.metadata.namespace, body.metadata.name].join(),
        { ...body, metadata: { ...body.metadata, annotations } },
      ];
    }),
  );
}

test.each([...INSTALLS.map((name) => [name, [name]]), ['all of them together', INSTALLS]] as [string, string[]][])(
  '%s splits with nothing lost or changed, passes check, and splits again to the same bytes',
  (_, installs) => {
    const { out, names } = split(installs);
    const [given, written] = [read(filesOf(installs)), read(names.map((name) => join(out, name)))];
    expect(written).toHaveLength(given.length);
    expect(withoutOrdering(written)).toEqual(withoutOrdering(given));
    expect(cli(['check', out]).status).toBe(0);

    const again = scratch();
    expect(cli(['split', out, '--out', again]).status).toBe(0);
    expect(contentsOf(again)).toEqual(contentsOf(out));
  },
);

test.each([
  [
    'cluster-api-core',
    [
      ['Issuer', 'capi-selfsigned-issuer'],
      ['Certificate', 'capi-serving-cert'],
      ['Deployment', 'capi-controller-manager'],
    ],
  ],
  [
    'keda',
    [
      ['Issuer', 'keda-operator-selfsigned-issuer'],
      ['Certificate', 'keda-operator-ca'],
      ['Issuer', 'keda-operator-issuer'],
      ['Certificate', 'keda-operator-tls-certificates'],
      ['Deployment', 'keda-operator'],
    ],
  ],
])('cert-manager with %s takes as many waves as its longest chain', (install, rest) => {
  const { names, applied } = split([install, 'cert-manager']);
  const chain = [
    ['CustomResourceDefinition', 'issuers.cert-manager.io'],
    ['Deployment', 'cert-manager-webhook'],
    ['Job', 'cert-manager-startupapicheck'],
    ...rest,
  ];
  const waves = chain.map(([kind, name]) => waveOf(applied, kind, name));
  expect(waves).toEqual([...new Set(waves)].sort((a, b) => a - b));
  expect(names).toHaveLength(chain.length);
});

test("Longhorn's uninstaller is in no bundle", () => {
  const { applied } = split(['longhorn']);
  expect(applied.filter(({ kind }) => kind === 'Job').map(({ metadata }) => metadata.name)).toEqual([
    'longhorn-pre-upgrade',
    'longhorn-post-upgrade',
  ]);
});

test('an ordinary application takes two waves', () => {
  expect(split(['microservices-demo']).names).toHaveLength(2);
});
