import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { selfSignedCertificate } from './certificate';
import { CLUSTER_STATE, NODE_IP } from './cluster';
import { eventually } from './eventually';
import { request } from './network';
import { Background, startProcess } from './processes';

/** The mock DNS server behind Pebble, and behind the cluster's DNS for every name outside the cluster. */
export const MOCK_DNS = `${NODE_IP}:8053`;
/** Its management API: `/set-txt`, `/clear-txt`, `/add-a` and so on. */
export const MOCK_DNS_API = `http://${NODE_IP}:8055`;

let mockDns: Background | undefined;
let pebbleCount = 0;

function startMockDns(): void {
  const servers = [
    '-dns01',
    MOCK_DNS,
    '-management',
    new URL(MOCK_DNS_API).host,
    '-http01',
    '',
    '-https01',
    '',
    '-tlsalpn01',
    '',
  ];
  mockDns ??= startProcess('pebble-challtestsrv', [...servers, '-defaultIPv4', '', '-defaultIPv6', '']);
}

/**
 * Makes the given hosts, or else every name outside the cluster, resolve to an address: for Pebble, pods and the test.
 */
export async function resolveHostsTo(address: string, ...hosts: string[]): Promise<void> {
  startMockDns();
  const post = (path: string, body: object) =>
    eventually(async () => {
      expect((await request(MOCK_DNS_API + path, { method: 'POST', body: JSON.stringify(body) })).status).toBe(200);
    });
  if (hosts.length === 0) await post('/set-default-ipv4', { ip: address });
  for (const host of hosts) {
    await post('/clear-a', { host });
    await post('/add-a', { host, addresses: [address] });
  }
}

export interface Pebble extends Background {
  readonly directoryUrl: string;
  /** PEM that an ACME client must trust to talk to this server. */
  readonly serverCa: string;
  /** PEM of the root that issued certificates lead to. Each instance has its own. */
  readonly root: string;
  orderCount(): number;
}

/**
 * Starts an instance of Let's Encrypt's test CA, which validates for real on ports 80 and 443 of what `resolveHostsTo`
 * set.
 * @param externalAccounts key id to base64url MAC key. With any, external account binding is required.
 */
export async function startPebble({
  externalAccounts,
}: { externalAccounts?: Record<string, string> } = {}): Promise<Pebble> {
  startMockDns();
  const instance = pebbleCount++;
  const [listenAddress, managementListenAddress] = [14000, 15000].map((port) => `${NODE_IP}:${port + instance}`);
  const { cert, certFile, keyFile } = selfSignedCertificate(`IP:${NODE_IP}`);
  const binding = {
    externalAccountBindingRequired: externalAccounts !== undefined,
    externalAccountMACKeys: externalAccounts,
  };
  const pebble = {
    listenAddress,
    managementListenAddress,
    certificate: certFile,
    privateKey: keyFile,
    httpPort: 80,
    tlsPort: 443,
    ...binding,
  };
  const config = join(CLUSTER_STATE, `pebble-${instance}.json`);
  writeFileSync(config, JSON.stringify({ pebble }));
  const predictable = { PEBBLE_VA_NOSLEEP: '1', PEBBLE_WFE_NONCEREJECT: '0', PEBBLE_AUTHZREUSE: '0' };
  const background = startProcess('pebble', ['-config', config, '-dnsserver', MOCK_DNS], predictable);
  const directoryUrl = `https://${listenAddress}/dir`;
  await eventually(() => request(directoryUrl, { ca: cert }));
  const { body: root } = await eventually(() => request(`https://${managementListenAddress}/roots/0`, { ca: cert }));
  return {
    ...background,
    directoryUrl,
    serverCa: cert,
    root,
    orderCount: () => background.log().split('Added order').length - 1,
  };
}
