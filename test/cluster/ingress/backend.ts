import { ApiObject } from 'cdk8s';
import { Construct } from 'constructs';
import { nodeImage, selfSignedCertificate } from '../harness';

const SERVERS = `
const { cert, key } = process.env;
const echo = (request, response) => {
  let bodyBytes = 0;
  request.on('data', (chunk) => { bodyBytes += chunk.length; }).on('end', () => {
    const { url: path, headers, httpVersion, socket } = request;
    const answer = JSON.stringify({ pod: require('node:os').hostname(), path, headers, httpVersion, tls: !!socket.encrypted, bodyBytes });
    setTimeout(() => response.end(answer), path === '/slow' ? 2000 : 0);
  });
};
require('node:https').createServer({ cert, key }, echo).listen(8443);
require('node:http2').createServer(echo).listen(8081);
require('node:http2').createSecureServer({ cert, key }, echo).listen(8444);
require('node:http').createServer(echo).listen(8080);`;

export const PORTS = { http: 8080, https: 8443, h2c: 8081, h2: 8444 };
const labels = { app: 'echo' };

/** Two pods that describe each request as JSON, on one port per protocol. They answer /slow after two seconds. */
export function addEchoPods(scope: Construct): void {
  const { cert, key } = selfSignedCertificate('DNS:echo');
  const container = {
    name: 'echo',
    image: nodeImage(),
    args: ['-e', SERVERS],
    env: [
      { name: 'cert', value: cert },
      { name: 'key', value: key },
    ],
    readinessProbe: { tcpSocket: { port: PORTS.http }, periodSeconds: 1 },
  };
  const template = { metadata: { labels }, spec: { terminationGracePeriodSeconds: 0, containers: [container] } };
  const spec = { replicas: 2, selector: { matchLabels: labels }, template };
  new ApiObject(scope, 'echo-pods', { apiVersion: 'apps/v1', kind: 'Deployment', metadata: { name: 'echo' }, spec });
}

/** Always port 80, so that Traefik cannot guess the protocol. */
export function addEchoService(scope: Construct, name: string, targetPort = PORTS.http): ApiObject {
  const spec = { selector: labels, ports: [{ name: 'main', port: 80, targetPort }] };
  return new ApiObject(scope, `${name}-service`, { apiVersion: 'v1', kind: 'Service', metadata: { name }, spec });
}
