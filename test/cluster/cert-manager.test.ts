import { X509Certificate } from 'node:crypto';
import { ApiObject, Chart, Testing } from 'cdk8s';
import {
  AcmeServer,
  AcmeSolver,
  Certificate,
  CertManagerInstall,
  CertManagerStack,
  CertManagerStackProps,
  ConfigurableIngress,
  IngressTls,
  ManifestSource,
  NodePool,
  TraefikWithPersistentAcme,
  WaveChart,
} from 'cdk8s-waves';
import { ACCEPTED, REFUSED, Subject } from '../cert-manager/admission-cases';
import { sharedFile } from '../support/shared';
import { ACME_DNS_URL, addOperator, importCertManager, startAcmeDns } from './cert-manager/fixtures';
import {
  assignLoadBalancer,
  createStorage,
  eventually,
  getObject,
  install,
  kubectl,
  listObjects,
  MOCK_DNS,
  NODE_NAME,
  Pebble,
  request,
  resolveHostsTo,
  startBackend,
  startPebble,
  synth,
  tryKubectl,
  waitHealthy,
} from './harness';

const programs = process.env.CERT_MANAGER_BIN_DIR;
const placement = NodePool.dedicated('pool', 'platform');
const HMAC_KEY = Buffer.alloc(32, 'a test key').toString('base64url');

(programs ? describe : describe.skip)('the built-in install on the real cert-manager', () => {
  let pebble: Pebble;
  let traefiksPebble: Pebble;
  let acmeDns: ReturnType<typeof startAcmeDns>;
  let address: string;
  let printed: string;

  const platform = (props: CertManagerStackProps = {}) =>
    synth((app) => {
      const chart = new WaveChart(app, 'platform');
      const extraArgs = ['--dns01-recursive-nameservers-only', `--dns01-recursive-nameservers=${MOCK_DNS}`];
      const certManager = new CertManagerStack(chart, 'cert-manager', {
        placement,
        controller: { extraArgs },
        ...props,
      });
      const controller = new TraefikWithPersistentAcme(chart, 'traefik', {
        email: 'ops@example.com',
        server: AcmeServer.custom(traefiksPebble.directoryUrl, { caBundle: traefiksPebble.serverCa }),
        placement,
      });
      const metadata = { name: 'credentials', namespace: 'cert-manager' };
      new ApiObject(chart, 'credentials', {
        apiVersion: 'v1',
        kind: 'Secret',
        metadata,
        stringData: { hmac: HMAC_KEY, dns: acmeDns.accounts },
      });

      const externalAccountBinding = { keyId: 'shop', hmacKey: { name: 'credentials', key: 'hmac' } };
      const issuer = certManager.addAcmeIssuer('pebble', {
        email: 'ops@example.com',
        server: AcmeServer.custom(pebble.directoryUrl, { caBundle: pebble.serverCa, externalAccountBinding }),
        controller,
        solvers: [
          AcmeSolver.dns01(
            { acmeDNS: { host: ACME_DNS_URL, accountSecretRef: { name: 'credentials', key: 'dns' } } },
            { dnsZones: ['example.org'] },
          ),
        ],
      });
      const tls = IngressTls.fromIssuer(issuer);
      new ConfigurableIngress(chart, 'shop', {
        namespace: 'default',
        host: 'shop.example.com',
        serviceName: 'shop',
        servicePort: 80,
        controller,
        tls,
      });
      new Certificate(chart, 'wildcard', {
        issuer,
        namespace: 'default',
        secretName: 'wildcard',
        dnsNames: ['*.example.org'],
      });
      new Certificate(chart, 'db', {
        issuer: certManager.addCaIssuer('private'),
        namespace: 'default',
        secretName: 'db',
        dnsNames: ['db.internal'],
      });
      addOperator(chart, certManager, placement);
    });

  const pem = (secret: string, namespace: string, key = 'tls.crt') =>
    Buffer.from(getObject('secret', secret, namespace).data[key], 'base64').toString();
  const check = () => getObject('job', 'cert-manager-startupapicheck', 'cert-manager');

  /** Sends every case to the API server as a dry run, and returns the names of those that it would store. */
  function admitted(cases: [string, Subject][]): string[] {
    return cases.flatMap(([name, subject]) => {
      const chart = new Chart(Testing.app(), 'case');
      const body = subject(
        new CertManagerStack(chart, 'cert-manager', { install: CertManagerInstall.existing() }),
        chart,
      ).toJson();
      const { status, stderr } = tryKubectl(['create', '--dry-run=server', '--validate=strict', '--filename=-'], {
        ...body,
        metadata: { ...body.metadata, name: 'case' },
      });
      if (status === 0) return [name];
      // Otherwise a webhook that is down would pass for one that refuses.
      expect(stderr).toMatch(/admission webhook "webhook.cert-manager.io" denied|"case" is invalid|unknown field/);
      return [];
    });
  }

  beforeAll(async () => {
    importCertManager(programs!);
    createStorage();
    [pebble, traefiksPebble] = [await startPebble({ externalAccounts: { shop: HMAC_KEY } }), await startPebble()];
    acmeDns = startAcmeDns('example.org');
    await startBackend('shop');
    // From here on only pods with the placement can start, solver pods included.
    kubectl(['label', 'node', NODE_NAME, 'pool=platform']);
    kubectl(['taint', 'node', NODE_NAME, 'pool=platform:NoSchedule']);

    const cloud = assignLoadBalancer('traefik', 'traefik').then((ip) => resolveHostsTo((address = ip)));
    [printed] = await Promise.all([install(platform()), cloud]);
  }, 240_000);

  afterAll(() => acmeDns?.server.close());

  test("the check passes before any issuer is made, so cert-manager's webhook never fails a call", () => {
    const { status } = check();

    expect(status.succeeded).toBe(1);
    for (const { metadata } of listObjects('issuers,clusterissuers'))
      expect(metadata.creationTimestamp >= status.completionTime).toBe(true);
    expect(printed).not.toContain('webhook.cert-manager.io');
  });

  test('a private CA signs a certificate that leads to its root', async () => {
    await waitHealthy('certificate', 'db');
    const [leaf, root] = [pem('db', 'default'), pem('private-root', 'cert-manager')].map(
      (text) => new X509Certificate(text),
    );

    expect([root.ca, leaf.checkHost('db.internal'), leaf.verify(root.publicKey)]).toEqual([true, 'db.internal', true]);
  });

  test("the CA is injected into the user's webhook configuration, and the API server trusts that webhook", () => {
    const { caBundle } = getObject('validatingwebhookconfiguration', 'operator').webhooks[0].clientConfig;

    expect(Buffer.from(caBundle, 'base64').toString()).toBe(pem('operator-ca-root', 'operator'));
    expect(getObject('resourcequota', 'operator', 'operator').spec.hard.pods).toBe('50');
    expect(tryKubectl(['create', 'quota', 'forbidden']).stderr).toContain('the operator says no');
  });

  test("an HTTP-01 certificate is issued past Traefik's redirect and resolver, and served", async () => {
    const reply = await eventually(() => request('https://shop.example.com/cart', { address, ca: pebble.root }), {
      seconds: 90,
    });

    expect(JSON.parse(reply.body)).toMatchObject({ backend: 'shop', path: '/cart' });
    expect((await request('http://shop.example.com/cart', { address })).headers.location).toBe(
      'https://shop.example.com/cart',
    );
    await waitHealthy('certificate', getObject('ingress', 'shop').spec.tls[0].secretName);
    expect(traefiksPebble.orderCount()).toBe(0);
  });

  test('the CRDs and the webhook refuse what synthesis refuses, and accept what it accepts', () => {
    expect(admitted(Object.entries(REFUSED).map(([name, [subject]]) => [name, subject]))).toEqual([]);
    expect(admitted(Object.entries(ACCEPTED))).toEqual(Object.keys(ACCEPTED));
  });

  test('a wildcard is issued through DNS-01', async () => {
    await waitHealthy('certificate', 'wildcard');

    expect(new X509Certificate(pem('wildcard', 'default')).checkHost('any.example.org')).toBe('*.example.org');
  });

  test('no log has an RBAC denial, and no container has restarted', () => {
    const pods = listObjects('pods', 'cert-manager');

    expect(pods).toHaveLength(4);
    for (const { metadata, status } of pods) {
      const log = kubectl(['logs', metadata.name, '--namespace=cert-manager']);
      expect(log).not.toBe('');
      expect(log.split('\n').filter((line) => /forbidden: User|cannot \w+ resource/i.test(line))).toEqual([]);
      expect(status.containerStatuses[0].restartCount).toBe(0);
    }
  });

  test("an upgrade that changes the check and the webhook's port runs the check again, and orders nothing", async () => {
    const [before, orders] = [check(), pebble.orderCount()];

    await install(
      platform({ apiCheck: { resources: { requests: { cpu: '10m' } } }, webhook: { port: 10260, hostNetwork: true } }),
    );

    expect(check().metadata.uid).not.toBe(before.metadata.uid);
    expect(check().status.succeeded).toBe(1);
    expect(pebble.orderCount()).toBe(orders);
  });

  test("upstream's manifests take over from it, and their CRDs accept what we write", async () => {
    const before = [pem('db', 'default'), pem('wildcard', 'default')];

    await install(
      platform({
        install: CertManagerInstall.fromManifests(ManifestSource.fromPath(sharedFile('corpus', 'cert-manager.yaml'))),
      }),
    );

    expect(getObject('crd', 'certificates.cert-manager.io').metadata.labels).not.toHaveProperty([
      'cdk8s-waves/compact-crd',
    ]);
    expect(admitted(Object.entries(ACCEPTED))).toEqual(Object.keys(ACCEPTED));
    expect([pem('db', 'default'), pem('wildcard', 'default')]).toEqual(before);
  });
});
