// The props of a home cluster and of a cloud platform on the real programs, and the takeover of a Helm release.
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { ApiObject, Duration } from 'cdk8s';
import {
  AcmeSolver,
  Certificate,
  CertManagerStack,
  CloudIdentity,
  ConfigurableIngress,
  IngressMiddleware,
  IngressTls,
  PodVolume,
  TlsVersion,
  Traefik,
  TraefikCertificate,
  TraefikLoadBalancer,
  TraefikLogLevel,
  TraefikProtocol,
  TraefikServiceType,
  TraefikWithPersistentAcme,
  WaveChart,
} from 'cdk8s-waves';
import { sharedFile } from '../../support/shared';
import { importCertManager } from '../cert-manager/fixtures';
import { helm, installAndTakeOver, whatRuns } from '../cert-manager/helm-takeover';
import {
  addTlsSecret,
  applyObjects,
  assignLoadBalancer,
  createNamespace,
  createStorage,
  eventually,
  exists,
  getObject,
  install,
  kubectl,
  kubectlJson,
  listObjects,
  MOCK_DNS,
  NODE_IP,
  onceRouted,
  Pebble,
  request,
  resolveHostsTo,
  startPebble,
  waitHealthy,
} from '../harness';
import { datagram, handshake, requestHead, sendSlowly, startApp, viaProxy } from './clients';
import { bundles, logOf, podOf, serverOf } from './support';

const ADMIN = { authorization: `Basic ${btoa('admin:open sesame')}` };
const CLIENT = '198.18.0.7';
const role = (name: string) => CloudIdentity.aws(`arn:aws:iam::123456789012:role/${name}`);
const address: Record<string, string> = {};
let wildcard: string;
let pebble: Pebble;
let takeover: ReturnType<typeof installAndTakeOver>;

const { CERT_MANAGER_BIN_DIR: programs, CERT_MANAGER_CHART: upstreamChart } = process.env;
const hasCertManager = Boolean(programs && upstreamChart);

function route(chart: WaveChart, controller: Traefik, name: string, props: object = {}): void {
  const tls = IngressTls.fromController();
  const backend = { serviceName: 'app', servicePort: 80 };
  new ConfigurableIngress(chart, name, { host: `${name}.example.com`, ...backend, controller, tls, ...props });
}

function addHome(chart: WaveChart): void {
  const traefik = new Traefik(chart, 'home', {
    namespace: 'home',
    daemonSet: true,
    serviceType: TraefikServiceType.CLUSTER_IP,
    entryPoints: {
      web: { hostPort: 80 },
      websecure: { hostPort: 443 },
      lan: { port: 443, service: 'lan', http3: true },
      'lan-http': { protocol: TraefikProtocol.HTTP, port: 80, service: 'lan', redirectTo: 'lan' },
      stream: { protocol: TraefikProtocol.TCP, port: 22, service: 'lan' },
      dns: { protocol: TraefikProtocol.UDP, port: 53, service: 'lan' },
    },
    services: { lan: { loadBalancer: TraefikLoadBalancer.metalLb({ pool: 'lan' }), dualStack: true } },
    defaultCertificate: TraefikCertificate.fromSecret('wildcard'),
    tlsOptions: { minVersion: TlsVersion.TLS_1_3, sniStrict: true },
    timeouts: { read: Duration.seconds(2), drain: Duration.seconds(0), shutdown: Duration.seconds(70) },
    logs: { json: true, access: { statusCodes: ['400-499'], headers: ['X-Trace'] } },
    dashboard: {
      host: 'dashboard.example.com',
      entryPoint: 'lan',
      middlewares: [IngressMiddleware.basicAuth('users')],
    },
    allowExternalNames: true,
    env: { GREETING: 'costs $(5)' },
    secretEnv: { USERS: { name: 'users', key: 'users' } },
    volumes: { '/etc/users': PodVolume.fromSecret('users'), '/scratch': PodVolume.emptyDir() },
  });
  const login = IngressMiddleware.forwardAuth({ url: 'http://app.default.svc/login' });
  route(chart, traefik, 'photos');
  route(chart, traefik, 'wiki', { middlewares: [login] });
  route(chart, traefik, 'files', { entryPoints: ['lan'] });
  route(chart, traefik, 'nas', { serviceName: 'nas' });
  const add = (kind: string, name: string, spec: object) =>
    new ApiObject(chart, kind, {
      apiVersion: kind === 'Service' ? 'v1' : 'traefik.io/v1alpha1',
      kind,
      metadata: { name },
      spec,
    });
  add('Service', 'nas', { type: 'ExternalName', externalName: 'app.default.svc.cluster.local', ports: [{ port: 80 }] });
  add('IngressRouteTCP', 'stream', {
    entryPoints: ['stream'],
    routes: [{ match: 'HostSNI(`*`)', services: [{ name: 'app', port: 80 }] }],
  });
  add('IngressRouteUDP', 'dns', { entryPoints: ['dns'], routes: [{ services: [{ name: 'app', port: 53 }] }] });
}

function addCloud(chart: WaveChart, identity: CloudIdentity): void {
  const traefik = new Traefik(chart, 'cloud', {
    name: 'cloud',
    namespace: 'cloud',
    loadBalancer: TraefikLoadBalancer.awsNlb({ proxyProtocol: true }),
    trustedProxyCidrs: ['192.0.2.0/24', '203.0.113.0/24'],
    autoscaling: { maxReplicas: 4 },
    timeouts: { drain: Duration.seconds(0) },
    metrics: {},
    networkPolicy: { metricsNamespaces: ['monitoring'], egressCidrs: [`${NODE_IP}/32`] },
    imageRegistry: 'mirror.example.com/hub',
    identity,
    gateway: { tlsSecretNames: ['gateway'] },
    extraArgs: ['--entryPoints.web.address=:7000', '--entrypoints.traefik.address=:7080'],
  });
  traefik.allowHttp01Challenges();
  route(chart, traefik, 'office', { allowedCidrs: [`${CLIENT}/32`] });
}

const edge = (identity = role('first')) =>
  bundles('edge', (chart) => {
    addHome(chart);
    addCloud(chart, identity);
  });

const statusOf = async (url: string, at: string, headers = {}) =>
  (await request(url, { address: at, ca: wildcard, headers })).status;
const expectStatus = (status: number, ...args: Parameters<typeof statusOf>) =>
  eventually(async () => expect(await statusOf(...args)).toBe(status), { seconds: 20 });
const podNames = (namespace: string, selector?: string) =>
  listObjects('pods', namespace, selector).map(({ metadata }) => metadata.name);

beforeAll(async () => {
  if (hasCertManager) {
    importCertManager(programs!);
    // It goes on beside Traefik's tests, and its own test reports a failure.
    (takeover = installAndTakeOver(upstreamChart!)).catch(() => undefined);
  }
  ['home', 'cloud'].forEach(createNamespace);
  wildcard = addTlsSecret('wildcard', 'home', '*.example.com');
  addTlsSecret('gateway', 'cloud', 'gateway.example.org');
  const users = `admin:{SHA}${createHash('sha1').update('open sesame').digest('base64')}`;
  applyObjects({
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { name: 'users', namespace: 'home' },
    stringData: { users },
  });
  kubectl(
    ['apply', '--server-side', '--filename=-'],
    readFileSync(sharedFile('crds', 'gateway-api-standard.yaml'), 'utf8'),
  );
  [pebble] = await Promise.all([startPebble(), startApp()]);
  [address.lan, address.cloud] = await Promise.all([
    assignLoadBalancer('traefik-lan', 'home'),
    assignLoadBalancer('cloud', 'cloud'),
    install(edge()),
  ]);
}, 240_000);

describe('a home cluster', () => {
  test("a DaemonSet serves on the node's ports, with the default certificate", async () => {
    await expectStatus(200, 'https://photos.example.com/', NODE_IP);

    const { headers } = await request('http://photos.example.com/a', { address: NODE_IP });
    expect(headers.location).toBe('https://photos.example.com/a');
    expect(podOf('home').metadata.ownerReferences[0].kind).toBe('DaemonSet');
  });

  test('the TLS options refuse an old version and an unknown host', async () => {
    const attempt = (options: object) =>
      handshake(NODE_IP, options).then((socket) => socket.destroy() && 'accepted', String);

    await eventually(async () =>
      expect(await attempt({ servername: 'photos.example.com', maxVersion: 'TLSv1.2' })).toMatch(/protocol version/),
    );
    expect(await attempt({ servername: 'photos.example.com' })).toBe('accepted');
    expect(await attempt({ servername: 'other.example.net' })).toMatch(/unrecognized name/);
  });

  test('an internal entry point and the public ones serve only their own routes', async () => {
    await expectStatus(200, 'https://files.example.com/', address.lan);

    expect(await statusOf('https://files.example.com/', NODE_IP)).toBe(404);
    expect(await statusOf('https://photos.example.com/', address.lan)).toBe(404);
    const { headers } = await request('http://files.example.com/a', { address: address.lan });
    expect(headers.location).toBe('https://files.example.com/a');
  });

  test('TCP, UDP and QUIC pass', async () => {
    // A QUIC server answers a full-size packet of a version that it lacks with version 0 and a list of its own.
    const greeting = Buffer.concat([Buffer.from('c01a2a3a4a08', 'hex'), Buffer.alloc(1200)]);

    await eventually(async () => expect((await request(`http://${address.lan}:22/raw`)).body).toBe('{"path":"/raw"}'));
    expect(String(await eventually(() => datagram(address.lan, 53, 'hello')))).toBe('echo hello');
    expect((await eventually(() => datagram(address.lan, 443, greeting))).readUInt32BE(1)).toBe(0);
    expect((await request('https://files.example.com/', { address: address.lan })).headers['alt-svc']).toMatch(
      /h3=":443"/,
    );
  });

  test('forward auth guards a route, and an ExternalName Service is a backend', async () => {
    await expectStatus(401, 'https://wiki.example.com/', NODE_IP);
    await expectStatus(200, 'https://wiki.example.com/', NODE_IP, { cookie: 'session=good' });
    await expectStatus(200, 'https://nas.example.com/', NODE_IP);
  });

  test('the access log is JSON, with the chosen statuses and headers', async () => {
    await statusOf('https://photos.example.com/found', NODE_IP);
    await statusOf('https://nothing.example.com/lost', NODE_IP, { 'x-trace': 'abc', cookie: 'private' });

    await eventually(() => expect(logOf('home')).toContain('/lost'), { seconds: 10 });
    const lines = logOf('home')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    expect(lines).toContainEqual(expect.objectContaining({ RequestPath: '/lost', 'request_X-Trace': 'abc' }));
    expect(JSON.stringify(lines)).not.toMatch(/\/found|private/);
  });

  test('variables and volumes reach the container', () => {
    const script =
      'echo "$GREETING"; [ "$USERS" = "$(cat /etc/users/users)" ] && touch /scratch/a && echo "${USERS%%:*}"';

    expect(kubectl(['exec', '--namespace=home', 'daemonset/traefik', '--', 'sh', '-c', script])).toBe(
      'costs $(5)\nadmin\n',
    );
  });

  test('the read time-out decides how slow an upload may be', async () => {
    const parts = [requestHead('PUT', 'photos.example.com', '/', 1), 'x'];
    const [quick, slow] = await Promise.all(
      [0, 4].map((pause) => sendSlowly(NODE_IP, 'photos.example.com', parts, pause)),
    );

    expect([quick, slow].map((reply) => reply.includes('200 OK'))).toEqual([true, false]);
  });

  test("a request outlasts Traefik's usual 10 s at shutdown, and the next pod gets the host ports", async () => {
    const { metadata, spec } = podOf('home');
    const reply = sendSlowly(NODE_IP, 'photos.example.com', [requestHead('GET', 'photos.example.com', '/?seconds=14')]);
    await sleep(500);

    kubectl(['rollout', 'restart', 'daemonset/traefik', '--namespace=home']);

    expect(await reply).toContain('200 OK');
    expect(spec.terminationGracePeriodSeconds).toBe(75);
    await eventually(() => expect(podOf('home').metadata.name).not.toBe(metadata.name));
    await expectStatus(200, 'https://photos.example.com/', NODE_IP);
  });

  test('the dashboard needs its password, is on no other port, and is shut without its Secret', async () => {
    const url = 'https://dashboard.example.com/api/overview';
    await expectStatus(200, url, address.lan, ADMIN);

    expect(await statusOf(url, address.lan)).toBe(401);
    expect(await statusOf(url, NODE_IP, ADMIN)).toBe(404);
    expect((await request(`http://${podOf('home').status.podIP}:8080/api/overview`)).status).toBe(404);

    const { data, metadata } = getObject('secret', 'users', 'home');
    kubectl(['delete', 'secret', 'users', '--namespace=home']);
    await expectStatus(404, url, address.lan);
    applyObjects({ apiVersion: 'v1', kind: 'Secret', metadata: { name: metadata.name, namespace: 'home' }, data });
  });
});

describe('a cloud platform', () => {
  test('an allow-list sees the address that the PROXY protocol gives', async () => {
    const allowed = () => viaProxy(address.cloud, CLIENT, 'office.example.com');
    await eventually(async () => expect(await allowed()).toContain(`"client":"${CLIENT}"`), { seconds: 20 });

    // The other pod may get its routes later.
    const stranger = () => viaProxy(address.cloud, '198.18.0.8', 'office.example.com');
    expect(await onceRouted(async () => Number((await stranger()).split(' ')[1]))).toBe(403);
  });

  test('the Service and the probes follow entry points that extraArgs move', async () => {
    expect(await onceRouted(() => statusOf('http://office.example.com/', address.cloud))).toBe(301);
  });

  test('the autoscaler brings up its fewest pods, from the mirror', async () => {
    await eventually(() => expect(getObject('deployment', 'cloud', 'cloud').status.readyReplicas).toBe(2));

    expect(listObjects('pods', 'cloud')[0].spec.containers[0].image).toMatch(
      /^mirror\.example\.com\/hub\/library\/traefik:/,
    );
  });

  test('metrics are on their own Service, which serves no route', async () => {
    const at = `http://${getObject('service', 'cloud-metrics', 'cloud').spec.clusterIP}:9100`;

    await eventually(async () =>
      expect((await request(`${at}/metrics`)).body).toContain('traefik_config_reloads_total'),
    );
    expect((await request(at, { headers: { host: 'office.example.com' } })).status).toBe(404);
    const office = () => request('https://office.example.com/metrics', { address: address.cloud });
    expect(await onceRouted(async () => (await office()).status)).toBe(403);
  });

  test('a new identity replaces its pods and no others', async () => {
    const before = { cloud: podNames('cloud'), home: podNames('home') };

    await install(edge(role('second')));

    await eventually(() => expect(podNames('cloud').filter((name) => before.cloud.includes(name))).toEqual([]));
    expect(podNames('home')).toEqual(before.home);
  });
});

(hasCertManager ? test : test.skip)(
  "a cloud platform's Helm release of cert-manager is taken over unchanged",
  async () => {
    const before = await takeover;

    expect(whatRuns()).toEqual(before);
    expect(await helm('list', '--short')).toBe('');
    const { managedFields } = kubectlJson([
      'get',
      'deployment/cert-manager',
      '--namespace=cert-manager',
      '--show-managed-fields',
    ]).metadata;
    expect(managedFields.map(({ manager }: any) => manager)).not.toContain('helm');
  },
);

describe('at the same time on a cloud platform', () => {
  test.concurrent("Traefik's resolver orders the default certificate, and renews by certificateDuration", async () => {
    createStorage();
    kubectl(['delete', 'tlsstore,tlsoption', 'default', '--namespace=home']);
    const own = bundles('own', (chart) => {
      new TraefikWithPersistentAcme(chart, 'traefik', {
        name: 'own',
        namespace: 'own',
        installCrds: false,
        email: 'ops@example.com',
        server: serverOf(pebble),
        certificateDuration: Duration.days(6),
        defaultCertificate: TraefikCertificate.fromResolver(['own.example.net']),
        logs: { level: TraefikLogLevel.DEBUG },
      });
    });
    const exposed = assignLoadBalancer('own', 'own').then((ip) =>
      resolveHostsTo((address.own = ip), 'own.example.net'),
    );
    await Promise.all([install(own), exposed]);

    await eventually(async () => {
      const { certificate } = await request('https://unknown.example.net/', { address: address.own });
      expect(certificate!.subjectaltname).toBe('DNS:own.example.net');
    });
    expect(logOf('own')).toMatch(/"48h0m0s\\?" before expiry and check every \\?"2h0m0s/);
  });

  (hasCertManager ? test.concurrent : test.concurrent.skip)(
    'the built-in cert-manager follows, and solves through a Gateway',
    async () => {
      const { certificate } = await takeover;
      await resolveHostsTo(address.cloud, 'api.example.org');
      const folder = bundles('pki', (chart) => {
        const certManager = new CertManagerStack(chart, 'cert-manager', {
          installCrds: false,
          gatewayApi: true,
          networkPolicy: {},
          controller: {
            identity: role('dns'),
            dns01Nameservers: [MOCK_DNS],
            env: { GREETING: 'hello' },
            volumes: { '/scratch': PodVolume.emptyDir() },
          },
        });
        const solvers = [AcmeSolver.gateway({ name: 'cloud', namespace: 'cloud', httpListener: 'web' })];
        const issuer = certManager.addAcmeIssuer('pebble', { server: serverOf(pebble), solvers });
        new Certificate(chart, 'api', { issuer, secretName: 'api', dnsNames: ['api.example.org'] });
      });

      await install(folder, '--prune');

      await waitHealthy('certificate', 'api', 'default', 45);
      expect(whatRuns().certificate).toEqual(certificate);
      expect(exists('role', 'cert-manager:leaderelection', 'kube-system')).toBe(false);
      const script = 'touch /scratch/a && echo $GREETING';
      expect(kubectl(['exec', '--namespace=cert-manager', 'deployment/cert-manager', '--', 'sh', '-c', script])).toBe(
        'hello\n',
      );
      const { clusterIP } = getObject('service', 'cert-manager', 'cert-manager').spec;
      expect((await request(`http://${clusterIP}:9402/metrics`)).body).toContain(
        'certmanager_certificate_ready_status',
      );
    },
  );
});
