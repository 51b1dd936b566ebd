import { nodeImage } from './images';
import { applyObjects, createNamespace, waitHealthy } from './kubectl';

const ECHO = `
require('node:http').createServer((request, response) => {
  let bodyBytes = 0;
  request.on('data', (chunk) => { bodyBytes += chunk.length; }).on('end', () => {
    const { method, url: path, headers } = request;
    response.setHeader('content-type', 'application/json');
    response.end(JSON.stringify({ backend: process.env.BACKEND, method, path, headers, bodyBytes }));
  });
}).listen(8080);`;

/**
 * A Deployment and a Service (port 80, named `http`) that answer with JSON: `{ backend: name, method, path, headers,
 * bodyBytes }`.
 */
export async function startBackend(name: string, namespace = 'default'): Promise<void> {
  const metadata = { name, namespace };
  const labels = { app: name };
  const container = {
    name: 'echo',
    image: nodeImage(),
    args: ['-e', ECHO],
    env: [{ name: 'BACKEND', value: name }],
    readinessProbe: { tcpSocket: { port: 8080 }, periodSeconds: 1 },
  };
  const template = { metadata: { labels }, spec: { terminationGracePeriodSeconds: 0, containers: [container] } };
  createNamespace(namespace);
  applyObjects(
    { apiVersion: 'apps/v1', kind: 'Deployment', metadata, spec: { selector: { matchLabels: labels }, template } },
    {
      apiVersion: 'v1',
      kind: 'Service',
      metadata,
      spec: { selector: labels, ports: [{ name: 'http', port: 80, targetPort: 8080 }] },
    },
  );
  await waitHealthy('deployment', name, namespace);
}
