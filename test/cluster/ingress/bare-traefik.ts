// Traefik as a process beside a control plane, with the flags that the construct gives it, and backends in this
// process.
import { Agent, createServer, IncomingHttpHeaders, request, RequestListener, Server } from 'node:http';
import { Agent as TlsAgent } from 'node:https';
import { text } from 'node:stream/consumers';
import { Testing } from 'cdk8s';
import { Traefik, WaveChart } from 'cdk8s-waves';
import { only } from '../../support/charts';
import { NODE_IP, startProcess } from '../harness';

export const BACKENDS = Array.from({ length: 16 }, (_, index) => `backend-${index}`);
export const PASSWORD = { authorization: `Basic ${btoa('ada:right')}` };
/** What is added to the ports of the Traefik that compares prefixes character by character, as that of k3s does. */
export const LOOSE = 1000;
/** The same for a Traefik that is as all are for a moment after they start: it has read none of its own kinds. */
export const STARTING = 2000;
/** The same for one that redirects all plain HTTP but ACME challenges, and for that one while it starts. */
export const [REDIRECTING, REDIRECTING_STARTING] = [3000, 4000];
/** The same for one that gives an address to the Ingresses with the label `published`, as `apply` waits for. */
export const PUBLISHING = 500;
/** A Gateway's listeners fix the ports, so these have an address of their own. The first has read all but its own kinds. */
export const [GATEWAY_STARTING, RESTARTED] = [-1, -2];
const addressOf = (offset: number) => `127.0.0.${offset < 0 ? 1 - offset : 1}`;
const PORTS: Record<string, number> = { http: 8000, https: 8443, internal: 8444 };

const servers: Server[] = [];
const agents = { plain: new Agent({ keepAlive: true }), tls: new TlsAgent({ keepAlive: true }) };
afterAll(() => {
  servers.forEach((server) => server.close().closeAllConnections());
  Object.values(agents).forEach((agent) => agent.destroy());
});

export function listen(port: number, listener: RequestListener): string {
  servers.push(createServer(listener).listen(port, NODE_IP));
  return `http://${NODE_IP}:${port}`;
}

/** Starts the backends, which answer `{ backend, path, headers }`, and returns their Services. */
export function backends(): object[] {
  return BACKENDS.flatMap((name, index) => {
    const port = 7000 + index;
    listen(port, ({ url: path, headers }, response) => {
      response.setHeader('x-powered-by', 'echo').end(JSON.stringify({ backend: name, path, headers }));
    });
    const metadata = { name, namespace: 'default', labels: { 'kubernetes.io/service-name': name } };
    return [
      { apiVersion: 'v1', kind: 'Service', metadata, spec: { ports: [{ name: 'http', port: 80 }] } },
      {
        apiVersion: 'discovery.k8s.io/v1',
        kind: 'EndpointSlice',
        metadata,
        addressType: 'IPv4',
        ports: [{ name: 'http', port }],
        endpoints: [{ addresses: [NODE_IP], conditions: { ready: true } }],
      },
    ];
  });
}

function construct(redirects = false): any[] {
  const chart = new WaveChart(Testing.app(), 'edge');
  const traefik = new Traefik(chart, 'traefik', {
    httpsRedirect: redirects,
    defaultClass: false,
    installCrds: false,
    gateway: redirects ? undefined : {},
  });
  if (redirects) traefik.allowHttp01Challenges();
  return Testing.synth(chart);
}

/** The construct's objects that Traefik reads. */
export function traefikObjects(): object[] {
  return construct().filter(({ kind }) => ['Namespace', 'IngressClass', 'GatewayClass', 'Gateway'].includes(kind));
}

export function startTraefik(offset = 0) {
  const own: string[] = only(construct(offset >= REDIRECTING), 'Deployment').spec.template.spec.containers[0].args;
  const added = [`--entrypoints.internal.address=:${PORTS.internal}`, '--entrypoints.internal.http.tls=true'];
  if (offset === GATEWAY_STARTING) added.push('--providers.kubernetescrd.labelselector=read=later');
  const unwanted =
    {
      [LOOSE]: /ingressendpoint|strictprefix|kubernetesgateway/,
      [STARTING]: /ingressendpoint|kubernetescrd|kubernetesgateway/,
      [REDIRECTING_STARTING]: /ingressendpoint|kubernetescrd/,
    }[offset] ?? /ingressendpoint|statusaddress/;
  const moved = (_: string, port: string) => `address=${addressOf(offset)}:${Number(port) + Math.max(offset, 0)}`;
  const args = [...own, ...added]
    .filter((argument) => !unwanted.test(argument))
    .map((argument) => argument.replace(/address=:(\d+)/, moved));
  if (offset === PUBLISHING)
    args.push(
      ...['labelselector=published', `ingressendpoint.ip=${NODE_IP}`].map(
        (each) => `--providers.kubernetesingress.${each}`,
      ),
    );
  return startProcess(process.env.TRAEFIK_BIN || 'traefik', [...args, '--log.level=ERROR']);
}

export interface Answer {
  readonly status: number;
  readonly headers: IncomingHttpHeaders;
  /** What the backend saw, if the request got there. */
  readonly seen?: { backend: string; path: string; headers: IncomingHttpHeaders };
}

/** Sends the path as it is written. The scheme `internal` stands for that entry point. */
export function send(url: string, headers: Record<string, string> = {}, offset = 0): Promise<Answer> {
  const [, scheme, host, path] = /^(\w+):\/\/([^/]+)(.*)$/.exec(url)!;
  const transport =
    scheme === 'http'
      ? { agent: agents.plain }
      : { agent: agents.tls, protocol: 'https:', rejectUnauthorized: false, servername: '' };
  const options = {
    host: addressOf(offset),
    port: PORTS[scheme] + Math.max(offset, 0),
    path,
    headers: { host, ...headers },
    ...transport,
  };
  return new Promise((resolve, reject) => {
    request(options, async (response) => {
      const body = await text(response);
      const seen = body.startsWith('{"backend"') ? JSON.parse(body) : undefined;
      resolve({ status: response.statusCode!, headers: response.headers, seen });
    })
      .on('error', reject)
      .end();
  });
}
