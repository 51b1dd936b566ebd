import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { JsonPatch, Yaml } from 'cdk8s';
import {
  ConfigurableIngress,
  IngressTls,
  ManifestSource,
  NodePool,
  Traefik,
  TraefikCrds,
  TraefikServiceType,
} from 'cdk8s-waves';
import { Construct } from 'constructs';
import { failureOf, only, scratch, waveOf } from '../support/charts';
import { flagsOf, plain, podOf, synthesise, validate } from './support';

const crdsOf = (manifests: any[]) => manifests.filter((m) => m.kind === 'CustomResourceDefinition');
const classesOf = (manifests: any[]) =>
  Object.fromEntries(
    manifests
      .filter((m) => m.kind === 'IngressClass')
      .map(({ metadata }) => [
        metadata.name,
        metadata.annotations['ingressclass.kubernetes.io/is-default-class'] === 'true',
      ]),
  );

test('it redirects to the public port and does not call home', () => {
  expect(flagsOf(plain())).toMatchObject({
    'entrypoints.web.http.redirections.entrypoint.to': ':443',
    'global.checknewversion': 'false',
    'global.sendanonymoususage': 'false',
  });
  expect(Object.keys(flagsOf(plain({ httpsRedirect: false }))).join()).not.toContain('redirections');
});

test('it writes nothing but status, and reads the Gateway API only on request', () => {
  const rules = (manifests: any[]) => only(manifests, 'ClusterRole').rules;
  const written = rules(plain({ gateway: { tlsSecretNames: ['tls'] } }))
    .filter((rule: any) => rule.verbs.some((verb: string) => !['get', 'list', 'watch'].includes(verb)))
    .flatMap((rule: any) => rule.resources);

  expect(written).toContain('ingresses/status');
  expect(written.filter((resource: string) => !resource.endsWith('/status'))).toEqual([]);
  expect(JSON.stringify(rules(plain()))).not.toMatch(/gateway|\*/);
});

test('the pod asks for its token, whatever its ServiceAccount says', () => {
  expect(podOf(plain()).automountServiceAccountToken).toBe(true);
});

test('moving the construct changes no object', () => {
  const moved = synthesise((chart) => new Traefik(new Construct(chart, 'edge'), 'proxy'));

  expect(moved).toEqual(plain());
});

test('two replicas get a disruption budget, and one does not', () => {
  const manifests = plain();

  expect(only(manifests, 'Deployment').spec).toMatchObject({
    replicas: 2,
    strategy: { rollingUpdate: { maxUnavailable: 0 } },
  });
  expect(only(manifests, 'PodDisruptionBudget').spec).toEqual({
    maxUnavailable: 1,
    selector: only(manifests, 'Deployment').spec.selector,
  });
  expect(plain({ replicas: 1 }).map((m) => m.kind)).not.toContain('PodDisruptionBudget');
});

test.each([
  [{}, 'publishedservice', 'traefik/traefik'],
  [{ serviceType: TraefikServiceType.CLUSTER_IP }, 'hostname', 'traefik.traefik.svc'],
  [{ serviceType: TraefikServiceType.NODE_PORT, publishedAddress: '2001:db8::1' }, 'ip', '2001:db8::1'],
  [{ publishedAddress: 'edge.example.com' }, 'hostname', 'edge.example.com'],
])('with %j, Ingress status comes from %s alone', (props, source, value) => {
  const published = Object.entries(flagsOf(plain(props))).filter(([name]) => name.includes('ingressendpoint'));

  expect(published).toEqual([[`providers.kubernetesingress.ingressendpoint.${source}`, value]]);
});

test.each([
  [{ version: '3.8.2' }, 'docker.io/library/traefik:v3.8.2'],
  [{ image: 'mirror.example.com:5000/traefik', version: 'v3.8.2' }, 'mirror.example.com:5000/traefik:v3.8.2'],
  [{ image: 'traefik@sha256:abc123' }, 'traefik@sha256:abc123'],
])('%j is the image %s', (props, image) => {
  expect(podOf(plain(props)).containers[0].image).toBe(image);
});

test('a placement keeps the OS selector', () => {
  expect(podOf(plain({ placement: NodePool.dedicated('pool', 'edge') }))).toMatchObject({
    nodeSelector: { 'kubernetes.io/os': 'linux', pool: 'edge' },
    tolerations: [{ key: 'pool', value: 'edge' }],
  });
});

test('an extra flag replaces ours, whatever its case', () => {
  const { args } = podOf(plain({ extraArgs: ['--Log.Level=DEBUG'] })).containers[0];

  expect(args.filter((argument: string) => /^--log\.level/i.test(argument))).toEqual(['--Log.Level=DEBUG']);
});

test('patches land on the flags and on the Service', () => {
  const manifests = synthesise((chart) => {
    const traefik = new Traefik(chart, 'traefik');
    traefik.deployment.addJsonPatch(JsonPatch.add('/spec/template/spec/containers/0/args/-', '--accesslog=true'));
    traefik.service.addJsonPatch(JsonPatch.add('/spec/loadBalancerIP', '192.0.2.7'));
  });

  expect(flagsOf(manifests).accesslog).toBe('true');
  expect(only(manifests, 'Service').spec.loadBalancerIP).toBe('192.0.2.7');
});

test('challenges pass the redirect once an issuer asks', () => {
  expect(flagsOf(plain())).not.toHaveProperty(['entrypoints.web.allowacmebypass']);
  expect(
    flagsOf(synthesise((chart) => new Traefik(chart, 'traefik').allowHttp01Challenges()))[
      'entrypoints.web.allowacmebypass'
    ],
  ).toBe('true');
});

test('an Ingress takes its class and waits for it', () => {
  const manifests = synthesise((chart) => {
    const controller = new Traefik(chart, 'traefik', { className: 'public' });
    new ConfigurableIngress(chart, 'shop', {
      host: 'shop.example.com',
      serviceName: 'shop',
      servicePort: 80,
      controller,
      tls: IngressTls.fromSecret('tls'),
    });
  });

  expect(only(manifests, 'Ingress').spec.ingressClassName).toBe('public');
  expect(waveOf(manifests, 'Ingress')).toBeGreaterThan(waveOf(manifests, 'Deployment'));
  expect(waveOf(manifests, 'Deployment')).toBeGreaterThan(
    waveOf(manifests, 'CustomResourceDefinition', 'middlewares.traefik.io'),
  );
});

test('the Gateway follows the Deployment, and has an HTTPS listener only with certificates', () => {
  const manifests = plain({ gateway: { tlsSecretNames: ['wildcard'] } });

  expect(only(manifests, 'Gateway').spec.listeners).toMatchObject([
    { name: 'web', port: 8000 },
    { name: 'websecure', port: 8443, tls: { certificateRefs: [{ name: 'wildcard' }] } },
  ]);
  expect(waveOf(manifests, 'Gateway')).toBeGreaterThan(waveOf(manifests, 'Deployment'));
  expect(only(plain({ gateway: {}, httpsRedirect: false }), 'Gateway').spec.listeners).toHaveLength(1);
});

test('the GatewayClass does not wait in vain for a Service that comes later', () => {
  const manifests = plain({ gateway: { tlsSecretNames: ['wildcard'] } });

  expect(waveOf(manifests, 'Service')).toBeLessThanOrEqual(waveOf(manifests, 'GatewayClass'));
});

describe('classes', () => {
  test('only the class traefik is the default unasked', () => {
    expect(classesOf(plain({ classAliases: ['nginx', 'nginx', 'traefik'] }))).toEqual({ traefik: true, nginx: false });
    expect(classesOf(plain({ name: 'internal' }))).toEqual({ internal: false });
    expect(classesOf(plain({ name: 'internal', defaultClass: true }))).toEqual({ internal: true });
  });

  test('two in one namespace share CRDs and the Namespace, and nothing else', () => {
    const manifests = synthesise((chart) => ['traefik', 'internal'].map((name) => new Traefik(chart, name, { name })));
    const selectors = manifests.filter((m) => m.kind === 'Service').map((service) => service.spec.selector);

    expect(crdsOf(manifests)).toHaveLength(10);
    expect(only(manifests, 'Namespace').metadata.name).toBe('traefik');
    expect(selectors[0]).not.toEqual(selectors[1]);
    expect(flagsOf(plain({ name: 'internal' }))).toMatchObject({
      'providers.kubernetesingress.ingressclass': 'internal',
      'providers.kubernetescrd.ingressclass': 'internal',
    });
  });
});

describe('CRDs', () => {
  function upstream(count: number): TraefikCrds {
    const crds = crdsOf(plain())
      .slice(0, count)
      .map((crd) => ({ ...crd, metadata: { name: crd.metadata.name, labels: { from: 'upstream' } } }));
    const file = join(scratch(), 'release.yaml');
    writeFileSync(
      file,
      Yaml.stringify(...crds, { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'not-a-crd' } }),
    );
    return TraefikCrds.fromManifests(ManifestSource.fromPath(file));
  }

  test("upstream's replace ours, are never pruned, and bring nothing else along", () => {
    const manifests = plain({ crds: upstream(10) });

    expect(crdsOf(manifests).map((crd) => crd.metadata.labels)).toEqual(Array(10).fill({ from: 'upstream' }));
    for (const crd of crdsOf(manifests))
      expect(crd.metadata.annotations['argocd.argoproj.io/sync-options']).toContain('Prune=false,Delete=false');
    expect(manifests.map((m) => m.kind)).not.toContain('ConfigMap');
  });

  test('a source that lacks one is refused', () => {
    expect(failureOf(() => validate((chart) => new Traefik(chart, 'traefik', { crds: upstream(9) })))).toMatch(
      /incomplete-crds: crds lacks \w+\.traefik\.io,/,
    );
  });

  test("the cluster's are left alone", () => {
    expect(crdsOf(plain({ installCrds: false }))).toEqual([]);
  });
});
