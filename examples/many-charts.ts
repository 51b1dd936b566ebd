// A platform with a chart for each service, and no order written anywhere. The charts refer to each other by construct
// or by name alone, and the library works out the rest. Install dist/ with `cdk8s-waves apply dist`, point one Argo CD
// Application at it, or add an ArgoCdAppOfApps or a FluxSync.
import { ApiObject, App } from 'cdk8s';
import { k8s } from 'cdk8s-plus-28';
import {
  AcmeIssuer,
  AcmeServer,
  CaIssuer,
  CertManagerStack,
  ConfigurableIngress,
  IngressTls,
  Traefik,
  WaveChart,
  WebhookCertificate,
} from 'cdk8s-waves';

const app = new App();

/** A Deployment of one container, and the Service in front of it. */
function addServer(
  chart: WaveChart,
  name: string,
  port: number,
  container: Omit<k8s.Container, 'name'>,
  volumes?: k8s.Volume[],
) {
  const labels = { app: name };
  const readinessProbe = { tcpSocket: { port: k8s.IntOrString.fromNumber(port) }, periodSeconds: 2 };
  new k8s.KubeDeployment(chart, 'deployment', {
    metadata: { name },
    spec: {
      selector: { matchLabels: labels },
      template: { metadata: { labels }, spec: { containers: [{ name, readinessProbe, ...container }], volumes } },
    },
  });
  new k8s.KubeService(chart, 'service', { metadata: { name }, spec: { selector: labels, ports: [{ port }] } });
}

// What the platform team runs.

const namespaces = new WaveChart(app, 'namespaces');
for (const name of ['backup-system', 'blog', 'shop']) new k8s.KubeNamespace(namespaces, name, { metadata: { name } });

const traefik = new Traefik(new WaveChart(app, 'traefik'), 'traefik');
const certManager = new CertManagerStack(new WaveChart(app, 'cert-manager'), 'cert-manager');

// For an ACME server other than Let's Encrypt, set ACME_URL, and ACME_CA to the PEM that it is trusted by.
const { ACME_URL, ACME_CA } = process.env;
const issuers = new WaveChart(app, 'issuers');
new CaIssuer(issuers, 'internal', { certManager, name: 'internal' });
const publicIssuer = new AcmeIssuer(issuers, 'public', {
  certManager,
  name: 'public',
  email: 'ops@example.com',
  server: ACME_URL ? AcmeServer.custom(ACME_URL, { caBundle: ACME_CA }) : AcmeServer.letsEncrypt(),
  controller: traefik,
});

// An operator. No Backup can be created until its webhook answers, and the webhook needs a certificate.

const operator = new WaveChart(app, 'backup-operator', { namespace: 'backup-system' });
const backupSpec = { type: 'object', properties: { service: { type: 'string' }, keepDays: { type: 'integer' } } };
new ApiObject(operator, 'crd', {
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: { name: 'backups.example.com' },
  spec: {
    group: 'example.com',
    names: { kind: 'Backup', plural: 'backups' },
    scope: 'Namespaced',
    versions: [
      {
        name: 'v1',
        served: true,
        storage: true,
        schema: { openAPIV3Schema: { type: 'object', properties: { spec: backupSpec } } },
      },
    ],
  },
});
const webhook = { name: 'backup-operator', namespace: 'backup-system', port: 9443 };
const webhookTls = new WebhookCertificate(operator, 'tls', {
  certManager,
  serviceName: webhook.name,
  namespace: webhook.namespace,
});
addServer(
  operator,
  webhook.name,
  webhook.port,
  { image: 'registry.example.com/backup-operator:1.4.0', volumeMounts: [{ name: 'tls', mountPath: '/tls' }] },
  [{ name: 'tls', secret: { secretName: webhookTls.secretName } }],
);
webhookTls.injectInto(
  new k8s.KubeMutatingWebhookConfiguration(operator, 'webhook', {
    metadata: { name: webhook.name },
    webhooks: [
      {
        name: 'backups.example.com',
        clientConfig: { service: webhook },
        rules: [
          { apiGroups: ['example.com'], apiVersions: ['v1'], operations: ['CREATE', 'UPDATE'], resources: ['backups'] },
        ],
        admissionReviewVersions: ['v1'],
        failurePolicy: 'Fail',
        sideEffects: 'None',
      },
    ],
  }),
);

function addBackup(chart: WaveChart, service: string) {
  new ApiObject(chart, 'backup', {
    apiVersion: 'example.com/v1',
    kind: 'Backup',
    metadata: { name: service },
    spec: { service },
  });
}

// The shop's database. It knows its namespace, its issuer and the kind Backup by name alone.

const database = new WaveChart(app, 'database', { namespace: 'shop' });
new ApiObject(database, 'certificate', {
  apiVersion: 'cert-manager.io/v1',
  kind: 'Certificate',
  metadata: { name: 'database' },
  spec: {
    issuerRef: { kind: 'ClusterIssuer', name: 'internal' },
    dnsNames: ['database.shop.svc'],
    secretName: 'database-tls',
  },
});
addServer(
  database,
  'database',
  6379,
  {
    image: 'docker.io/library/redis:7.4.2',
    args: [
      ...['--port', '0', '--tls-port', '6379', '--tls-auth-clients', 'no'],
      ...['--tls-cert-file', '/tls/tls.crt', '--tls-key-file', '/tls/tls.key'],
    ],
    volumeMounts: [{ name: 'tls', mountPath: '/tls' }],
  },
  [{ name: 'tls', secret: { secretName: 'database-tls' } }],
);
const connection = new k8s.KubeConfigMap(database, 'connection', {
  metadata: { name: 'database' },
  data: { DATABASE_URL: 'rediss://database.shop.svc:6379' },
});
addBackup(database, 'database');

// The shop is given constructs, and reads the database's CA from the Secret that cert-manager will write.

const shop = new WaveChart(app, 'shop', { namespace: 'shop' });
addServer(
  shop,
  'shop',
  8080,
  {
    image: 'registry.example.com/shop:2.1.0',
    envFrom: [{ configMapRef: { name: connection.name } }],
    volumeMounts: [{ name: 'database-ca', mountPath: '/database' }],
  },
  [{ name: 'database-ca', secret: { secretName: 'database-tls', items: [{ key: 'ca.crt', path: 'ca.crt' }] } }],
);
new ConfigurableIngress(shop, 'ingress', {
  host: 'shop.example.com',
  serviceName: 'shop',
  servicePort: 8080,
  controller: traefik,
  tls: IngressTls.fromIssuer(publicIssuer),
});

// The blog is plain Kubernetes objects, as another team might bring them.

const blog = new WaveChart(app, 'blog', { namespace: 'blog' });
addServer(blog, 'blog', 8080, { image: 'registry.example.com/blog:5.0.3' });
const backend = { service: { name: 'blog', port: { number: 8080 } } };
new k8s.KubeIngress(blog, 'ingress', {
  metadata: { name: 'blog', annotations: { 'cert-manager.io/cluster-issuer': 'public' } },
  spec: {
    ingressClassName: 'traefik',
    tls: [{ hosts: ['blog.example.com'], secretName: 'blog-tls' }],
    rules: [{ host: 'blog.example.com', http: { paths: [{ path: '/', pathType: 'Prefix', backend }] } }],
  },
});
addBackup(blog, 'blog');

app.synth();
