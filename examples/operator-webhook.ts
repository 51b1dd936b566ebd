// An operator whose admission webhook gets its certificate from a cert-manager that runs on dedicated nodes.
import { App } from 'cdk8s';
import { k8s } from 'cdk8s-plus-28';
import { CertManagerStack, NodePool, WaveChart, WebhookCertificate } from 'cdk8s-waves';

const app = new App();
const chart = new WaveChart(app, 'operator');

const certManager = new CertManagerStack(chart, 'cert-manager', {
  placement: NodePool.dedicated('node-restriction.kubernetes.io/reserved-for', 'platform'),
  controller: { replicas: 2 },
  webhook: { replicas: 3 },
  cainjector: { replicas: 2 },
});

const [name, namespace] = ['quota-operator', 'quota-system'];
const labels = { app: name };
const tls = new WebhookCertificate(chart, 'tls', { certManager, serviceName: name, namespace });

new k8s.KubeNamespace(chart, 'namespace', { metadata: { name: namespace } });

new k8s.KubeDeployment(chart, 'deployment', {
  metadata: { name, namespace },
  spec: {
    selector: { matchLabels: labels },
    template: {
      metadata: { labels },
      spec: {
        containers: [
          {
            name: 'operator',
            image: 'registry.example.com/quota-operator:1.4.0',
            readinessProbe: { tcpSocket: { port: k8s.IntOrString.fromNumber(9443) } },
            volumeMounts: [{ name: 'tls', mountPath: '/tmp/k8s-webhook-server/serving-certs', readOnly: true }],
          },
        ],
        volumes: [{ name: 'tls', secret: { secretName: tls.secretName } }],
      },
    },
  },
});

new k8s.KubeService(chart, 'service', {
  metadata: { name, namespace },
  spec: { selector: labels, ports: [{ port: 443, targetPort: k8s.IntOrString.fromNumber(9443) }] },
});

tls.injectInto(
  new k8s.KubeValidatingWebhookConfiguration(chart, 'webhook', {
    metadata: { name },
    webhooks: [
      {
        name: 'quotas.example.com',
        clientConfig: { service: { name, namespace, path: '/validate' } },
        rules: [
          { apiGroups: [''], apiVersions: ['v1'], operations: ['CREATE', 'UPDATE'], resources: ['resourcequotas'] },
        ],
        admissionReviewVersions: ['v1'],
        failurePolicy: 'Fail',
        sideEffects: 'None',
      },
    ],
  }),
);

// The webhook intercepts this, so the chart puts it after the operator.
new k8s.KubeResourceQuota(chart, 'quota', {
  metadata: { name: 'pods', namespace: 'default' },
  spec: { hard: { pods: k8s.Quantity.fromNumber(50) } },
});

app.synth();
