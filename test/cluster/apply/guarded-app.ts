import { ApiObject } from 'cdk8s';
import { WaveChart } from 'cdk8s-waves';
import { configMap, deployment, namespace, object } from '../../cli/apply/objects';
import { nodeImage, selfSignedCertificate, synth } from '../harness';

export const REFUSED_HANDSHAKE = 'the API server does not trust us yet';

// Listens after 2 s. Like many operators it publishes its own CA, and does so only a second after a caller has failed
// for lack of it.
const WEBHOOK = `
const read = (file) => require('node:fs').readFileSync(file);
const publishCa = () => fetch('https://kubernetes.default.svc/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations/' + process.env.NAME, {
  method: 'PATCH',
  headers: { authorization: 'Bearer ' + read('/var/run/secrets/kubernetes.io/serviceaccount/token'), 'content-type': 'application/json-patch+json' },
  body: JSON.stringify([{ op: 'add', path: '/webhooks/0/clientConfig/caBundle', value: read('/tls/crt').toString('base64') }]),
});
const server = require('node:https').createServer({ cert: read('/tls/crt'), key: read('/tls/key') }, async (request, response) => {
  const review = await require('node:stream/consumers').json(request);
  const patch = btoa(JSON.stringify([{ op: 'add', path: '/data/admitted', value: 'yes' }]));
  response.setHeader('content-type', 'application/json');
  response.end(JSON.stringify({ ...review, request: undefined, response: { uid: review.request.uid, allowed: true, patchType: 'JSONPatch', patch } }));
});
server.on('tlsClientError', (error) => {
  // The readiness probe hangs up without a word.
  if (error.code === 'ECONNRESET') return;
  console.log(${JSON.stringify(REFUSED_HANDSHAKE)});
  setTimeout(publishCa, 1000);
});
setTimeout(() => server.listen(8443), 2000);`;

function webhookDeployment(name: string): object {
  return deployment(`${name}/webhook`, {
    pod: { serviceAccountName: 'webhook', volumes: [{ name: 'tls', secret: { secretName: 'tls' } }] },
    container: {
      image: nodeImage(),
      command: ['node', '-e', WEBHOOK],
      env: [
        { name: 'NAME', value: name },
        { name: 'NODE_EXTRA_CA_CERTS', value: '/var/run/secrets/kubernetes.io/serviceaccount/ca.crt' },
      ],
      volumeMounts: [{ name: 'tls', mountPath: '/tls' }],
      readinessProbe: { tcpSocket: { port: 8443 }, periodSeconds: 1 },
    },
  });
}

/** A fail-closed webhook and the ConfigMap `settings` that it must admit. All in a namespace of this name. */
export function guardedObjects(name: string): any[] {
  const { cert, key } = selfSignedCertificate(`DNS:webhook.${name}.svc`);
  const [rbac, admission] = ['rbac.authorization.k8s.io', 'admissionregistration.k8s.io'];
  const settings = configMap(`${name}/settings`, { colour: 'blue' });
  settings.metadata.labels = { 'guarded-by': name };
  const webhook = {
    name: 'guard.example.com',
    failurePolicy: 'Fail',
    sideEffects: 'None',
    admissionReviewVersions: ['v1'],
    objectSelector: { matchLabels: settings.metadata.labels },
    rules: [{ apiGroups: [''], apiVersions: ['v1'], resources: ['configmaps'], operations: ['CREATE', 'UPDATE'] }],
    clientConfig: { service: { namespace: name, name: 'webhook' } },
  };
  return [
    settings,
    webhookDeployment(name),
    namespace(name),
    object('v1', 'Secret', `${name}/tls`, { data: { crt: btoa(cert), key: btoa(key) } }),
    object('v1', 'Service', `${name}/webhook`, {
      spec: { selector: { app: 'webhook' }, ports: [{ port: 443, targetPort: 8443 }] },
    }),
    object('v1', 'ServiceAccount', `${name}/webhook`),
    object(`${admission}/v1`, 'MutatingWebhookConfiguration', name, { webhooks: [webhook] }),
    object(`${rbac}/v1`, 'ClusterRole', name, {
      rules: [
        {
          apiGroups: [admission],
          resources: ['mutatingwebhookconfigurations'],
          resourceNames: [name],
          verbs: ['patch'],
        },
      ],
    }),
    object(`${rbac}/v1`, 'ClusterRoleBinding', name, {
      roleRef: { apiGroup: rbac, kind: 'ClusterRole', name },
      subjects: [{ kind: 'ServiceAccount', namespace: name, name: 'webhook' }],
    }),
  ];
}

/** Bundles of those, or of others, with no wave set by hand. */
export function guardedApp(name: string, objects = guardedObjects(name)): string {
  return synth((app) => {
    const chart = new WaveChart(app, 'guarded');
    for (const body of objects) new ApiObject(chart, `${body.kind}-${body.metadata.name}`, body);
  });
}
