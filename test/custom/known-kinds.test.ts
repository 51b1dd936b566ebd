import { crd } from '../checks/objects';
import { fileOf, testCases } from '../checks/support';
import { command } from '../support/cli';
import { annotated } from '../support/objects';
import { application, resource, SOURCE } from './objects';

const ENDPOINTS = { selector: {}, endpoints: [{ port: 'metrics' }] };
const monitor = (spec: object, version = 'v1', kind = 'ServiceMonitor') =>
  resource(`monitoring.coreos.com/${version}`, kind, { ...ENDPOINTS, ...spec });
const route = (rule: object) => resource('gateway.networking.k8s.io/v1', 'HTTPRoute', { rules: [rule] });
const sourceRef = { kind: 'GitRepository', name: 'apps' };
const flux = (spec: object) =>
  resource('kustomize.toolkit.fluxcd.io/v1', 'Kustomization', { interval: '1h', prune: true, sourceRef, ...spec });
const middleware = (spec: object) => resource('traefik.io/v1alpha1', 'Middleware', spec);

describe('a known kind whose CRD is not at hand', () => {
  testCases([
    ['a sound resource', [monitor({}), application(), flux({}), middleware({ rateLimit: { average: 1 } })]],
    ['a slip', monitor({ endpoints: [{ intervall: '1m' }] }), 'error unknown-field', 'did you mean interval?'],
    ['a slip of case', application({ source: { repoUrl: 'a', path: 'b' } }), 'error unknown-field', 'repoURL?'],
    ['a slip in a required field', flux({ prune: undefined, prun: true }), 'error unknown-field', 'prune?'],
    [
      'a block at another level',
      application({ automated: { prune: true } }),
      'error unknown-field',
      'move it to spec.syncPolicy.automated',
    ],
    ['a field beside the spec', { ...application(), syncPolicy: {} }, 'error unknown-field', 'to spec.syncPolicy'],
    ['a value at another level', application({ targetRevision: 'v1' }), 'warning unknown-field', 'spec.source.target'],
    ['a field that may be newer', flux({ rollout: 'slow' }), 'warning unknown-field', 'cdk8s-waves crds'],
    ['a plural that may be newer', flux({ paths: ['a'] }), 'warning unknown-field'],
    ['a map for a list', monitor({ endpoints: { port: 'metrics' } }), 'error schema-violation', 'use a list'],
    ['a quoted number', middleware({ rateLimit: { average: '1' } }), 'error schema-violation', 'whole number'],
    ['a slip in a value', route({ matches: [{ path: { type: 'Pathprefix' } }] }), 'error schema-violation'],
    ['a value that may be newer', route({ matches: [{ path: { type: 'Glob' } }] }), 'warning schema-violation'],
    ['a missing field', flux({ interval: undefined }), 'error schema-violation', 'spec.interval'],
    ['no destination', application({ destination: undefined }), 'error schema-violation', 'spec.destination'],
    ['a backend with no name', route({ backendRefs: [{ port: 80 }] }), 'error schema-violation', 'name'],
    ['a field that another release may not need', monitor({ endpoints: undefined }), 'warning schema-violation'],
    [
      'a field that a patch of Flux gives',
      [
        flux({ patches: [{ target: { kind: 'HelmRelease' }, patch: '[{op: add, path: /spec/interval, value: 1h}]' }] }),
        resource('helm.toolkit.fluxcd.io/v2', 'HelmRelease', { chartRef: { kind: 'HelmChart', name: 'a' } }),
      ],
    ],
    [
      'a fragment that is applied server-side',
      annotated(resource('cert-manager.io/v1', 'Certificate', { secretName: 'a' }), {
        'argocd.argoproj.io/sync-options': 'ServerSideApply=true',
      }),
      'info schema-violation',
    ],
    [
      'a URL for a host',
      resource('gateway.networking.k8s.io/v1', 'HTTPRoute', { hostnames: ['https://example.com'] }),
      'error schema-violation',
    ],
    ['a value less a word', route({ matches: [{ path: { type: 'Prefix' } }] }), 'error schema-violation'],
    ['a value outside its pattern', flux({ interval: '1d' }), 'error schema-violation'],
    ['a limit that may be wider', route({ matches: Array(65).fill({}) }), 'warning schema-violation'],
    ['a required field that has a default', resource('postgresql.cnpg.io/v1', 'Cluster', { description: 'a' })],
    ["a chart's free values", application({ source: { ...SOURCE, helm: { valuesObject: { a: { b: 1 } } } } })],
    ['an older version', resource('external-secrets.io/v1alpha1', 'ExternalSecret', { any: 1 })],
    ['a version that may be newer', monitor({}, 'v2'), 'warning unserved-version', 'monitoring.coreos.com/v1'],
    ['a malformed version', monitor({}, 'v1aplha1'), 'error unserved-version'],
    ['a slip in the kind', monitor({}, 'v1', 'Servicemonitor'), 'error misspelt-kind', 'ServiceMonitor?'],
    ['a slip in the group', resource('cert-manger.io/v1', 'Issuer', {}), 'error misspelt-kind', 'cert-manager.io?'],
    ['another kind of a known group', resource('argoproj.io/v1alpha1', 'Sensor', { any: 1 })],
    ['a retired kind near a known one', resource('gateway.networking.k8s.io/v1alpha2', 'BackendLBPolicy', { any: 1 })],
  ]);
});

test("what may be newer hides no rule of the operator's", async () => {
  const spec = { secretName: 'a', dnsNames: ['a.com'], issuerRef: { name: 'a' }, duration: '90d', usages: ['newer'] };
  const { stdout } = await command(['check', fileOf([resource('cert-manager.io/v1', 'Certificate', spec)])]);
  expect(stdout).toMatch(/^error .*invalid-certificate: .*90d/m);
});

test('a list of the wrong type is not quoted', async () => {
  const spec = { target: { template: { data: ['hunter2-pass'] } } };
  const { stdout } = await command(['check', fileOf([resource('external-secrets.io/v1', 'ExternalSecret', spec)])]);
  expect(stdout).toMatch(/template.data of \S+ is a list\./);
});

test('a CRD that is given wins', async () => {
  const own = crd('ServiceMonitor', { type: 'object', properties: { endpoints: { type: 'string' } } });
  own.spec.group = 'monitoring.coreos.com';
  own.metadata.name = 'servicemonitors.monitoring.coreos.com';
  const statusOf = async (spec: object) =>
    (await command(['check', fileOf([monitor({ selector: undefined, ...spec })]), '--crds', fileOf([own])])).status;
  expect([await statusOf({ endpoints: 'a' }), await statusOf({})]).toEqual([0, 1]);
});

test('diff takes no defaults from a known schema', async () => {
  const observed = (observability: object) =>
    fileOf([resource('traefik.io/v1alpha1', 'IngressRoute', { routes: [{ match: 'Path(`/`)', observability }] })]);
  const { stdout } = await command(['diff', observed({}), observed({ traceVerbosity: 'minimal' })]);
  expect(stdout).toContain('traceVerbosity');
});
