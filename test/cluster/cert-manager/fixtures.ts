import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { ApiObject, Chart } from 'cdk8s';
import { CertManagerStack, Placement, WebhookCertificate } from 'cdk8s-waves';
import { importImage, MOCK_DNS_API, NODE_IP, nodeImage, request } from '../harness';

/** The real programs, under the tags that the library writes. */
export function importCertManager(folder: string): void {
  for (const program of ['controller', 'webhook', 'cainjector', 'startupapicheck', 'acmesolver']) {
    importImage(`quay.io/jetstack/cert-manager-${program}:v1.21.1`, {
      entrypoint: [`/${program}`],
      files: { [`/${program}`]: join(folder, program) },
      user: '1000',
    });
  }
}

export const WEBHOOK = `
const read = (name) => require('node:fs').readFileSync('/tls/' + name);
require('node:https').createServer({ cert: read('tls.crt'), key: read('tls.key') }, async (request, response) => {
  const { apiVersion, kind, request: { uid, name } } = await require('node:stream/consumers').json(request);
  response.setHeader('content-type', 'application/json');
  response.end(JSON.stringify({ apiVersion, kind, response: { uid, allowed: name !== 'forbidden', status: { message: 'the operator says no' } } }));
}).listen(9443);`;

/** A user's fail-closed webhook for ResourceQuotas, and one quota that must pass it. */
export function addOperator(chart: Chart, certManager: CertManagerStack, placement: Placement): void {
  const add = (apiVersion: string, kind: string, body: object) =>
    new ApiObject(chart, `operator-${kind}`, { apiVersion, kind, ...body });
  const [metadata, labels] = [{ name: 'operator', namespace: 'operator' }, { app: 'operator' }];
  const tls = new WebhookCertificate(chart, 'operator-tls', {
    certManager,
    serviceName: 'operator',
    namespace: 'operator',
  });
  const container = {
    name: 'operator',
    image: nodeImage(),
    args: ['-e', WEBHOOK],
    readinessProbe: { tcpSocket: { port: 9443 }, periodSeconds: 1 },
    volumeMounts: [{ name: 'tls', mountPath: '/tls' }],
  };
  const pod = {
    ...placement,
    containers: [container],
    volumes: [{ name: 'tls', secret: { secretName: tls.secretName } }],
  };

  add('v1', 'Namespace', { metadata: { name: 'operator' } });
  add('apps/v1', 'Deployment', {
    metadata,
    spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: pod } },
  });
  add('v1', 'Service', { metadata, spec: { selector: labels, ports: [{ port: 443, targetPort: 9443 }] } });
  tls.injectInto(
    add('admissionregistration.k8s.io/v1', 'ValidatingWebhookConfiguration', {
      metadata: { name: 'operator' },
      webhooks: [
        {
          name: 'quotas.example.com',
          clientConfig: { service: metadata },
          rules: [{ apiGroups: [''], apiVersions: ['v1'], operations: ['CREATE'], resources: ['resourcequotas'] }],
          admissionReviewVersions: ['v1'],
          sideEffects: 'None',
        },
      ],
    }),
  );
  add('v1', 'ResourceQuota', { metadata, spec: { hard: { pods: '50' } } });
}

export const ACME_DNS_URL = `http://${NODE_IP}:8060`;

/** A DNS provider that speaks acme-dns's one call, and writes the record into the mock DNS server. */
export function startAcmeDns(domain: string) {
  const server = createServer(async (incoming, response) => {
    const body = await text(incoming);
    await request(`${MOCK_DNS_API}/set-txt`, {
      method: 'POST',
      body: JSON.stringify({ host: `_acme-challenge.${domain}.`, value: JSON.parse(body).txt }),
    });
    response.end(body);
  })
    .listen(Number(new URL(ACME_DNS_URL).port), NODE_IP)
    .unref();
  return {
    server,
    accounts: JSON.stringify({
      [domain]: { username: 'test', password: 'test', subdomain: 'test', fulldomain: `test.${domain}` },
    }),
  };
}
