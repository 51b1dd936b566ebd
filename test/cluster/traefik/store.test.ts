// One Traefik's life, so each test starts where the one before ended.
import { chmodSync, copyFileSync, cpSync, mkdirSync, readdirSync, readFileSync, truncateSync } from 'node:fs';
import { basename, join } from 'node:path';
import { JsonPatch } from 'cdk8s';
import {
  ConfigurableIngress,
  IngressTls,
  TraefikWithPersistentAcme,
  TraefikWithPersistentAcmeProps,
} from 'cdk8s-waves';
import { scratch } from '../../support/charts';
import { blocksOf, commandsFor, typeLine } from '../../support/manual';
import {
  applyObjects,
  assignLoadBalancer,
  BUSYBOX_IMAGE,
  claimFolder,
  createStorage,
  eventually,
  getObject,
  install,
  kubectl,
  onceRouted,
  Pebble,
  request,
  resolveHostsTo,
  startBackend,
  startPebble,
  tryKubectl,
  waitHealthy,
  waves,
} from '../harness';
import {
  addRestrictedNamespace,
  bundles,
  expectNoDenial,
  expectRedirect,
  logOf,
  plainIngress,
  podOf,
  replacePod,
  served,
  serverOf,
} from './support';

let pebble: Pebble;
let address: string;
let storePath: string;
let serial: string;
let installed: string;
let props: Partial<TraefikWithPersistentAcmeProps> = { classAliases: ['nginx'] };

async function deploy(
  hosts: Record<string, string>,
  changes: Partial<TraefikWithPersistentAcmeProps> = {},
): Promise<void> {
  props = { ...props, ...changes };
  await install(
    (installed = bundles('platform', (chart) => {
      addRestrictedNamespace(chart, 'traefik');
      const traefik = new TraefikWithPersistentAcme(chart, 'traefik', {
        email: 'ops@example.com',
        server: serverOf(pebble),
        ...props,
      });
      storePath = traefik.storePath;
      for (const [id, host] of Object.entries(hosts)) {
        new ConfigurableIngress(chart, id, {
          host,
          serviceName: 'shop',
          servicePort: 80,
          controller: traefik,
          tls: IngressTls.fromResolver(traefik),
        });
      }
    })),
  );
  await waitHealthy('deployment', 'traefik', 'traefik');
}

const onVolume = (path = storePath) => join(claimFolder('traefik-acme', 'traefik'), basename(path));
const stored = (path = storePath) => JSON.parse(readFileSync(onVolume(path), 'utf8')).acme;
const storedHosts = (path = storePath) =>
  stored(path)
    .Certificates.map((entry: any) => entry.domain.main)
    .sort();

async function expectFirstCertificate(): Promise<void> {
  expect(await served('shop.example.com', address, pebble.root)).toBe(serial);
  expect(pebble.orderCount()).toBe(1);
}

beforeAll(async () => {
  createStorage();
  [pebble] = await Promise.all([startPebble(), startBackend('shop')]);
  const exposed = assignLoadBalancer('traefik', 'traefik').then((ip) => resolveHostsTo((address = ip)));
  await Promise.all([deploy({ shop: 'shop.example.com' }), exposed]);
}, 180_000);

test('HTTP-01 gives a chain that verifies, HTTP redirects to port 443, and the Ingress gets its address', async () => {
  serial = await served('shop.example.com', address, pebble.root);

  await expectRedirect('shop.example.com', address);
  expect((await waitHealthy('ingress', 'shop')).status.loadBalancer.ingress).toMatchObject([{ ip: address }]);
  expectNoDenial('traefik');
});

test('a store that is truncated in the very first pod is set aside and restored', async () => {
  await eventually(() => expect(storedHosts(storePath)).toEqual(['shop.example.com']));
  await eventually(() => expect(storedHosts(`${storePath}.last-good`)).toEqual(['shop.example.com']), { seconds: 5 });
  truncateSync(onVolume(), 5000);
  expect(await waves('acme', 'list')).toMatchObject({ status: 1, output: expect.stringContaining('is damaged') });

  await replacePod('traefik');

  await expectFirstCertificate();
  expect(logOf('traefik')).toMatch(/is damaged, and has been set aside[^]*restored the last good copy/);
  expect(readdirSync(claimFolder('traefik-acme', 'traefik')).filter((name) => name.includes('.damaged-'))).toHaveLength(
    1,
  );
});

test('so is one that Traefik leaves empty by dying, when only the container restarts', async () => {
  truncateSync(onVolume(), 0);
  kubectl(['exec', '--namespace=traefik', 'deployment/traefik', '--', 'sh', '-c', 'kill -KILL "$(pidof traefik)"']);

  await eventually(() =>
    expect(podOf('traefik').status.containerStatuses[0]).toMatchObject({ restartCount: 1, ready: true }),
  );

  await expectFirstCertificate();
});

test("six pod deletions, one more than Let's Encrypt would allow orders for, and an upgrade cause no second order", async () => {
  for (let deletion = 0; deletion < 6; deletion++) {
    // What a storage driver that ignores fsGroupChangePolicy does on every mount.
    if (deletion % 2) chmodSync(onVolume(), 0o660);
    await replacePod('traefik');
    await expectFirstCertificate();
  }

  await deploy({ shop: 'shop.example.com' }, { version: 'v3.7.14', extraArgs: ['--accesslog=true'] });

  expect(podOf('traefik').spec.containers[0].image).toMatch(/:v3\.7\.14$/);
  await expectFirstCertificate();
}, 240_000);

test('an image that cannot be pulled stops the upgrade while the old pod still serves', async () => {
  const { uid } = podOf('traefik').metadata;
  const broken = bundles('platform', (chart) => {
    addRestrictedNamespace(chart, 'traefik');
    const traefik = new TraefikWithPersistentAcme(chart, 'traefik', {
      email: 'ops@example.com',
      server: serverOf(pebble),
      ...props,
    });
    traefik.deployment.addJsonPatch(
      JsonPatch.replace('/spec/template/spec/containers/0/image', 'registry.invalid/traefik:v3'),
    );
  });

  const { status, output } = await waves('apply', broken, '--timeout=10s');

  expect(podOf('traefik').metadata.uid).toBe(uid);
  await expectFirstCertificate();
  expect([status, output]).toEqual([1, expect.stringContaining('Job/traefik/traefik-image-check')]);
  await install(installed);
}, 120_000);

test('the namespace really enforces the restricted level that those pods passed', () => {
  const { stderr } = tryKubectl(['run', 'root', '--namespace=traefik', `--image=${BUSYBOX_IMAGE}`, '--dry-run=server']);

  expect(stderr).toContain('violates PodSecurity "restricted');
});

test('the alias serves the class nginx, by field and by the old annotation, and no foreign class', async () => {
  const legacy = (className: string) => ({ 'kubernetes.io/ingress.class': className });
  applyObjects(
    {
      apiVersion: 'networking.k8s.io/v1',
      kind: 'IngressClass',
      metadata: { name: 'haproxy' },
      spec: { controller: 'haproxy.org/ingress-controller' },
    },
    plainIngress('foreign', 'haproxy'),
    plainIngress('foreign-legacy', undefined, legacy('haproxy')),
    plainIngress('guarded', undefined, {
      ...legacy('nginx'),
      'nginx.ingress.kubernetes.io/whitelist-source-range': '10.0.0.0/8',
    }),
    plainIngress('aliased', 'nginx'),
    plainIngress('legacy', undefined, legacy('nginx')),
  );

  for (const name of ['aliased', 'legacy']) {
    await served(`${name}.example.com`, address);
    await expectRedirect(`${name}.example.com`, address);
    await waitHealthy('ingress', name);
  }
  const statusOf = async (name: string) => (await request(`https://${name}.example.com/`, { address })).status;
  expect(await onceRouted(() => statusOf('guarded'))).toBe(403);
  expect([await statusOf('foreign'), await statusOf('foreign-legacy')]).toEqual([404, 404]);
  expect(getObject('ingress', 'foreign').status.loadBalancer).toEqual({});
  expectNoDenial('traefik');
});

test('after a domain change the new host is served, and prune removes only the old one', async () => {
  await deploy({ shop: 'store.example.com', blog: 'blog.example.com' });
  const current = () =>
    Promise.all(['store', 'blog'].map((name) => served(`${name}.example.com`, address, pebble.root)));
  const serials = await current();
  const before = stored();

  const listed = await waves('acme', 'list');
  const refused = await waves('acme', 'prune', 'blog.example.com');
  const dryRun = await waves('acme', 'prune', '--dry-run');
  expect(stored()).toEqual(before);
  const pruned = await waves('acme', 'prune');

  expect(listed.output).toMatch(/^shop\.example\.com +\d{4}-.* unused$/m);
  expect(listed.output).toMatch(/^store\.example\.com .* used +Ingress\/default\/shop$/m);
  expect(refused).toMatchObject({ status: 1, output: expect.stringContaining('is used by Ingress/default/blog') });
  expect(dryRun.output).toContain('Would remove shop.example.com');
  expect(pruned).toMatchObject({ status: 0, output: expect.stringContaining('Removed shop.example.com') });
  expect(listed.output + dryRun.output + pruned.output).not.toMatch(/[A-Za-z0-9+/]{40}/);
  expect(await current()).toEqual(serials);
  expect((await request('https://shop.example.com/', { address })).certificate!.subject.CN).toBe(
    'TRAEFIK DEFAULT CERT',
  );
  expect(stored()).toEqual({ ...before, Certificates: before.Certificates.slice(1) });
  expect(stored(/as it was is (\S+)/.exec(pruned.output)![1])).toEqual(before);
  expect(storedHosts(`${storePath}.last-good`)).toEqual(['blog.example.com', 'store.example.com']);
  expect(podOf('traefik').status.containerStatuses[0].restartCount).toBe(0);
  expect(pebble.orderCount()).toBe(3);
});

test('the commands of docs/operations.md work as typed', async () => {
  const page = 'docs/operations.md';
  const folder = scratch();
  mkdirSync(join(folder, 'dist'));
  cpSync(installed, join(folder, 'dist'), { recursive: true });
  // Where the Helm chart keeps its store.
  copyFileSync(onVolume(), onVolume('acme.json'));
  chmodSync(onVolume('acme.json'), 0o644);
  const serialBefore = await served('store.example.com', address, pebble.root);

  const single = commandsFor('traefik', page).filter(({ line }) => line.startsWith('cdk8s-waves acme'));
  const scripts = [...single.map(({ line }) => line), ...blocksOf(page, 'sh').map(({ code }) => code)];
  expect(scripts).toHaveLength(4);
  for (const script of scripts) expect({ script, ...typeLine(script, folder) }).toMatchObject({ status: 0 });

  // The page's last script has made the Service's Deployment anew.
  expect(await served('store.example.com', address, pebble.root)).toBe(serialBefore);
  expect(pebble.orderCount()).toBe(3);
});

test("after a change of CA, the new CA's certificate is served", async () => {
  const oldStore = storePath;
  pebble = await startPebble();

  await deploy({ shop: 'store.example.com', blog: 'blog.example.com' });

  serial = await served('store.example.com', address, pebble.root);
  await served('blog.example.com', address, pebble.root);
  expect(pebble.orderCount()).toBe(2);
  expect(storedHosts(oldStore)).toEqual(['blog.example.com', 'store.example.com']);
});

test('control: with a volume and fsGroup alone, the next pod is Ready and serves the default certificate', async () => {
  await install(
    bundles('platform', (chart) => {
      addRestrictedNamespace(chart, 'traefik');
      new TraefikWithPersistentAcme(chart, 'traefik', {
        email: 'ops@example.com',
        server: serverOf(pebble),
        ...props,
      }).deployment.addJsonPatch(
        JsonPatch.remove('/spec/template/spec/containers/0/command'),
        JsonPatch.remove('/spec/template/spec/securityContext/fsGroupChangePolicy'),
      );
    }),
  );
  await waitHealthy('deployment', 'traefik', 'traefik');

  expect(await served('store.example.com', address)).not.toBe(serial);
  expect((await request('https://store.example.com/', { address })).certificate!.subject.CN).toBe(
    'TRAEFIK DEFAULT CERT',
  );
  expect(logOf('traefik')).toContain('too open');
});
