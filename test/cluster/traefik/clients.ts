// Clients and a backend for what `request` and `startBackend` cannot do: slow traffic, raw streams and datagrams.
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { connect as connectTls, ConnectionOptions, TLSSocket } from 'node:tls';
import { applyObjects, nodeImage, waitHealthy } from '../harness';

const SERVER = `
require('node:http').createServer((request, response) => {
  const { pathname, searchParams } = new URL(request.url, 'http://any');
  if (pathname === '/login') response.statusCode = request.headers.cookie === 'session=good' ? 200 : 401;
  const reply = () => response.end(JSON.stringify({ path: pathname, client: request.headers['x-real-ip'] }));
  request.resume().on('end', () => setTimeout(reply, searchParams.get('seconds') * 1000));
}).listen(8080);
const udp = require('node:dgram').createSocket('udp4');
udp.on('message', (message, { port, address }) => udp.send('echo ' + message, port, address)).bind(5353);`;

/** The Service `app`: HTTP on 80, with `?seconds=` to be slow and `/login` to judge a cookie, and a UDP echo on 53. */
export async function startApp(): Promise<void> {
  const [metadata, labels] = [{ name: 'app', namespace: 'default' }, { app: 'app' }];
  const readinessProbe = { tcpSocket: { port: 8080 }, periodSeconds: 1 };
  const containers = [{ name: 'app', image: nodeImage(), args: ['-e', SERVER], readinessProbe }];
  const template = { metadata: { labels }, spec: { containers } };
  const ports = [
    { name: 'http', port: 80, targetPort: 8080 },
    { name: 'echo', port: 53, targetPort: 5353, protocol: 'UDP' },
  ];
  applyObjects(
    { apiVersion: 'apps/v1', kind: 'Deployment', metadata, spec: { selector: { matchLabels: labels }, template } },
    { apiVersion: 'v1', kind: 'Service', metadata, spec: { selector: labels, ports } },
  );
  await waitHealthy('deployment', 'app');
}

export async function handshake(host: string, options: ConnectionOptions): Promise<TLSSocket> {
  const socket = connectTls({ host, port: 443, rejectUnauthorized: false, ...options });
  await once(socket, 'secureConnect');
  return socket;
}

export function requestHead(method: string, host: string, path: string, length = 0): string {
  return `${method} ${path} HTTP/1.1\r\nHost: ${host}\r\nContent-Length: ${length}\r\nConnection: close\r\n\r\n`;
}

/** Sends the parts over TLS with a pause between them, and returns all that comes back. */
export async function sendSlowly(address: string, servername: string, parts: string[], seconds = 0): Promise<string> {
  const socket = await handshake(address, { servername });
  const reply = text(socket).catch(String);
  for (const [index, part] of parts.entries()) {
    if (index > 0) await sleep(seconds * 1000);
    if (socket.writable) socket.write(part);
  }
  return reply;
}

/** A request as a load balancer would pass it on for a client, by the PROXY protocol. */
export async function viaProxy(address: string, client: string, host: string): Promise<string> {
  const socket = connect(443, address);
  await once(socket, 'connect');
  await new Promise((done) => socket.write(`PROXY TCP4 ${client} ${address} 40000 443\r\n`, done));
  const secure = await handshake(address, { socket, servername: host });
  secure.write(requestHead('GET', host, '/'));
  return text(secure);
}

export async function datagram(address: string, port: number, message: string | Buffer): Promise<Buffer> {
  const socket = createSocket('udp4');
  socket.send(message, port, address);
  try {
    return (await once(socket, 'message', { signal: AbortSignal.timeout(1000) }))[0];
  } finally {
    socket.close();
  }
}
