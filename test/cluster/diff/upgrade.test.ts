// One platform's life: the release installs it, this version upgrades it, and then it drifts.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { ApiObject } from 'cdk8s';
import * as current from 'cdk8s-waves';
import { releaseFolder } from '../../support/release';
import { importCertManager } from '../cert-manager/fixtures';
import {
  assignLoadBalancer,
  bundleFiles,
  createStorage,
  eventually,
  getObject,
  importTraefik,
  install,
  kubectl,
  listObjects,
  Pebble,
  request,
  resolveHostsTo,
  startBackend,
  startPebble,
  startProcess,
  synth,
  waitHealthy,
  waves,
} from '../harness';

const programs = process.env.CERT_MANAGER_BIN_DIR;
const HOSTS = programs ? ['shop.example.com', 'blog.example.com'] : ['shop.example.com'];

let pebble: Pebble;
let address: string;

/** The same program, for either version of the library. */
function platform(library: typeof current, more: any[] = []): string {
  return synth((app) => {
    const chart = new library.WaveChart(app, 'platform', { namespace: 'default' });
    const acme = {
      email: 'ops@example.com',
      server: library.AcmeServer.custom(pebble.directoryUrl, { caBundle: pebble.serverCa }),
    };
    const controller = new library.TraefikWithPersistentAcme(chart, 'traefik', acme);
    const route = { serviceName: 'shop', servicePort: 80, controller };
    new library.ConfigurableIngress(chart, 'shop', {
      ...route,
      host: HOSTS[0],
      tls: library.IngressTls.fromResolver(controller),
    });
    more.forEach((body, position) => new ApiObject(chart, `more-${position}`, body));
    if (!programs) return;
    const issuer = new library.CertManagerStack(chart, 'cert-manager').addAcmeIssuer('pebble', { ...acme, controller });
    new library.ConfigurableIngress(chart, 'blog', {
      ...route,
      host: HOSTS[1],
      tls: library.IngressTls.fromIssuer(issuer),
    });
  });
}

async function diff(...args: string[]) {
  const { status, output } = await waves('diff', ...args, '--format=json');
  return { status, output, ...JSON.parse(output.slice(output.indexOf('{\n'), output.lastIndexOf('\n}') + 2)) };
}

const labelOf = ({ kind, namespace, name }: any) => `${kind}/${namespace}/${name}`;
const named = (findings: any[], ...ids: string[]) =>
  findings
    .filter(({ id }) => ids.includes(id))
    .map(({ object }) => labelOf(object))
    .sort();
const RESTARTS = ['workload-restarts', 'restart-stops-traffic'];

async function serialOf(host: string): Promise<string> {
  const { status, certificate } = await request(`https://${host}/cart`, { address, ca: pebble.root });
  if (status !== 200) throw new Error(`${host} answers ${status}`);
  return certificate!.serialNumber;
}

/** Each run of a container that belongs to a Deployment, and that Deployment. */
function runs(): Map<string, string> {
  const pods = listObjects('pods').filter(({ metadata }) => metadata.ownerReferences?.[0].kind === 'ReplicaSet');
  return new Map(
    pods.map(({ metadata: { uid, namespace, ownerReferences, deletionTimestamp }, status }) => [
      `${uid} ${deletionTimestamp} ${status.containerStatuses?.map(({ restartCount }: any) => restartCount)}`,
      labelOf({ kind: 'Deployment', namespace, name: ownerReferences[0].name.replace(/-[^-]+$/, '') }),
    ]),
  );
}

const claims = () => listObjects('persistentvolumeclaims').map(({ metadata, spec }) => [metadata.uid, spec.volumeName]);

let released: string;

beforeAll(async () => {
  if (programs) importCertManager(programs);
  createStorage();
  pebble = await startPebble();
  await startBackend('shop');
  // eslint-disable-next-line @typescript-eslint/no-require-imports
  released = platform(require(join(releaseFolder(), 'index.js')));
  importTraefik(
    /image: "?(\S*traefik:[^\s"]+)/.exec(
      bundleFiles(released)
        .map((file) => readFileSync(file))
        .join(),
    )![1],
  );
  const apply = startProcess(process.execPath, [join(releaseFolder(), 'cli.js'), 'apply', released, '--timeout=60s']);
  await resolveHostsTo((address = await assignLoadBalancer('traefik', 'traefik')));
  expect({ status: await apply.exited, log: apply.log() }).toMatchObject({ status: 0 });
}, 300_000);

test('an upgrade orders no certificate, loses no claim, and restarts only what diff named', async () => {
  const serials = await eventually(() => Promise.all(HOSTS.map(serialOf)), { seconds: 60 });
  const before = { orders: pebble.orderCount(), claims: claims(), runs: runs() };
  const upgraded = platform(current);
  const [offline, live] = [await diff(released, upgraded), await diff(upgraded, '--live')];
  expect([offline.status, live.status]).toEqual([0, 0]);
  expect(named(offline.findings, 'data-removed', 'data-left-behind', 'acme-store-changed', 'route-removed')).toEqual(
    [],
  );
  expect(named(live.findings, ...RESTARTS)).toEqual(named(offline.findings, ...RESTARTS));

  const answers: { at: number; serial?: string }[] = [];
  let asking = true;
  const steady = HOSTS.map(async (host) => {
    for (; asking; await sleep(100))
      answers.push({ serial: await serialOf(host).catch(() => undefined), at: Date.now() });
  });
  try {
    await install(upgraded, '--prune', '--timeout=45s');
    await waitHealthy('deployment', 'traefik', 'traefik');
    expect(await eventually(() => Promise.all(HOSTS.map(serialOf)))).toEqual(serials);
    await sleep(3000);
  } finally {
    asking = false;
    await Promise.all(steady);
  }

  const now = runs();
  const restarted = [...new Set([...before.runs].filter(([run]) => !now.has(run)).map(([, owner]) => owner))].sort();
  const failed = answers.filter(({ serial }) => !serial);
  const gap = failed.length > 0 ? failed.at(-1)!.at - failed[0].at : 0;
  process.stdout.write(
    `restarted: [${restarted}]; ${failed.length} of ${answers.length} requests failed, over ${gap} ms\n`,
  );
  expect(restarted).toEqual(named(offline.findings, ...RESTARTS));
  expect([pebble.orderCount(), claims()]).toEqual([before.orders, before.claims]);
  expect(new Set(answers.flatMap(({ serial }) => serial ?? []))).toEqual(new Set(serials));
  if (named(offline.findings, 'restart-stops-traffic').length === 0) expect(failed).toEqual([]);
  expect((await diff(upgraded, '--live')).changes).toEqual([]);
}, 300_000);

test('diff --live shows drift, a rejection and what would be pruned, with no Secret and no write', async () => {
  const object = (kind: string, name: string, rest: object) => ({
    apiVersion: 'v1',
    kind,
    metadata: { name },
    ...rest,
  });
  const settings = object('ConfigMap', 'settings', { data: { colour: 'red' } });
  const sealed = (password: string) => object('Secret', 'sealed', { immutable: true, stringData: { password } });
  await install(platform(current, [settings, sealed('first-password'), object('ConfigMap', 'retired', {})]));
  kubectl(['patch', 'configmap', 'settings', '--patch={"data":{"colour":"blue","size":"9"}}']);

  const { status, output, changes, findings } = await diff(
    platform(current, [settings, sealed('second-password')]),
    '--live',
  );

  expect(status).toBe(1);
  expect(changes.map(({ action, object: { name }, fields }: any) => [action, name, fields]).sort()).toEqual([
    ['changed', 'sealed', [{ path: 'data.password', before: '(hidden)', after: '(hidden)' }]],
    ['changed', 'settings', [{ path: 'data.colour', before: 'blue', after: 'red' }]],
    ['removed', 'retired', []],
  ]);
  expect(named(findings, 'rejected-update')).toEqual(['Secret/default/sealed']);
  expect(findings.filter(({ id }: any) => id === 'drift').map(({ cause }: any) => cause)).toEqual([
    expect.stringContaining('kubectl-patch has set data.colour otherwise'),
    expect.stringContaining('kubectl-patch has set data.size, which the manifest lacks'),
  ]);
  expect(output).not.toMatch(/-password|Zmlyc3Q|c2Vjb25k/);
  expect(getObject('configmap', 'settings').data.colour).toBe('blue');
}, 200_000);
