// The move from Traefik's resolver to cert-manager that docs/operations.md describes, under steady requests.
import { setTimeout as sleep } from 'node:timers/promises';
import * as current from 'cdk8s-waves';
import { FIRST_RELEASE, releaseFolder } from '../../support/release';
import { importCertManager } from '../cert-manager/fixtures';
import {
  assignLoadBalancer,
  eventually,
  getObject,
  install,
  listObjects,
  Pebble,
  request,
  resolveHostsTo,
  startPebble,
  synth,
  waitHealthy,
} from '../harness';

const { AcmeServer, CertManagerStack, IngressTls, Traefik, TraefikWithPersistentAcme, WaveChart } = current;
const HOST = 'moving.example.com';
const email = 'ops@example.com';
const NAMES = { name: 'moving', namespace: 'moving', installCrds: false };

function addRoutes(library: typeof current, chart: current.WaveChart, props: current.ConfigurableIngressProps): void {
  const shared = { host: HOST, serviceName: 'echo', servicePort: 80, ...props };
  new library.ConfigurableIngress(chart, 'moving', shared);
  const tls = library.IngressTls.fromController();
  new library.ConfigurableIngress(chart, 'moving-admin', {
    ...shared,
    tls,
    path: '/admin',
    basicAuthSecretName: 'users',
  });
}

export function moveTests(): void {
  let address: string;
  let [first, second]: Pebble[] = [];
  const serverOf = (pebble: Pebble) => AcmeServer.custom(pebble.directoryUrl, { caBundle: pebble.serverCa });
  const get = (path: string, ca?: string) => request(`https://${HOST}${path}`, { address, ca });
  const podNames = () =>
    listObjects('pods', 'moving')
      .map(({ metadata }) => metadata.name)
      .filter((name) => !name.includes('image-check'));

  const bundles = (stage: 'no routes' | 'resolver' | 'both' | 'cert-manager') =>
    synth((app) => {
      const edge = new WaveChart(app, 'moving-edge');
      const controller =
        stage === 'cert-manager'
          ? new Traefik(edge, 'traefik', NAMES)
          : new TraefikWithPersistentAcme(edge, 'traefik', { ...NAMES, email, server: serverOf(first) });
      if (stage === 'no routes') return;
      const issuer =
        stage !== 'resolver' &&
        new CertManagerStack(edge, 'cert-manager').addAcmeIssuer('pebble', {
          email,
          server: serverOf(second),
          controller,
        });
      const tls = issuer ? IngressTls.fromIssuer(issuer) : undefined;
      addRoutes(current, new WaveChart(app, 'moving', { namespace: 'team-a' }), { controller, tls });
    });

  /** What strangers got from both paths meanwhile, and for how many seconds a trusted answer was missing. */
  async function underRequests(change: () => Promise<unknown>) {
    let [done, gap] = [false, 0];
    const statuses = new Set<string>();
    const changed = change().finally(() => (done = true));
    for (let last = Date.now(); !done; last = Date.now()) {
      const ask = (path: string) =>
        get(path, first.root + second.root).then(
          ({ status }) => `${path} ${status}`,
          () => undefined,
        );
      const answers = await Promise.all([ask('/'), ask('/admin'), sleep(50)]);
      answers.forEach((answer) => answer && statuses.add(answer));
      if (answers[0] !== '/ 200') gap += (Date.now() - last) / 1000;
    }
    await changed;
    process.stdout.write(`${expect.getState().currentTestName}: no answer for ${gap.toFixed(1)} s\n`);
    return { statuses: [...statuses].sort(), gap };
  }

  beforeAll(async () => {
    importCertManager(process.env.CERT_MANAGER_BIN_DIR!);
    [first, second] = await Promise.all([startPebble(), startPebble()]);
    const exposed = assignLoadBalancer('moving', 'moving').then((ip) => resolveHostsTo((address = ip), HOST));
    await Promise.all([install(bundles('no routes')), exposed]);
    const release: typeof current = jest.requireActual(`${releaseFolder(FIRST_RELEASE)}/index.js`);
    const tls = release.IngressTls.fromResolver({ resolverName: 'acme', supportsWildcards: false });
    const props = { className: 'moving', dialect: release.IngressDialect.traefik({ controllerRedirects: true }), tls };
    await install(
      synth((app) => addRoutes(release, new release.WaveChart(app, 'moving', { namespace: 'team-a' }), props)),
    );
    await eventually(async () => expect((await get('/admin', first.root)).status).toBe(401), { seconds: 30 });
  }, 180_000);

  test("the first release's routes are upgraded with no failed request", async () => {
    const pods = podNames();

    const seen = await underRequests(() => install(bundles('resolver')).then(() => sleep(2500)));

    expect(seen).toEqual({ statuses: ['/ 200', '/admin 401'], gap: 0 });
    expect(podNames()).toEqual(pods);
  }, 120_000);

  test('the first step leaves no resolver on the Ingress, and orders nothing from the first authority', async () => {
    const { statuses } = await underRequests(async () => {
      await install(bundles('both'), '--timeout=60s');
      await waitHealthy('certificate', 'moving-tls', 'team-a', 40);
    });

    expect(statuses).not.toContain('/admin 200');
    expect(Object.keys(getObject('ingress', 'moving', 'team-a').metadata.annotations).join()).not.toContain('resolver');
    expect([first.orderCount(), second.orderCount()]).toEqual([1, 1]);
  }, 240_000);

  test("the second step serves cert-manager's certificate", async () => {
    const [old] = podNames();

    const { statuses } = await underRequests(async () => {
      await install(bundles('cert-manager'));
      await eventually(() => expect(podNames()).not.toContain(old), { seconds: 30 });
    });

    expect(statuses).toEqual(expect.arrayContaining(['/ 200', '/admin 401']));
    expect(statuses).not.toContain('/admin 200');
    expect((await get('/', second.root)).status).toBe(200);
  }, 120_000);
}
