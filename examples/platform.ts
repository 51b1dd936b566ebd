import { App, Size } from 'cdk8s';
import * as kplus from 'cdk8s-plus-28';
import {
  ArgoCdApp,
  ArgoCdSource,
  CertManagerStack,
  ConfigurableIngress,
  IngressTls,
  NodePool,
  TraefikWithPersistentAcme,
  WaveChart,
} from 'cdk8s-waves';

const app = new App();
const chart = new WaveChart(app, 'platform', { namespace: 'shop' });

const traefik = new TraefikWithPersistentAcme(chart, 'traefik', { email: 'ops@example.com' });

const certManager = new CertManagerStack(chart, 'cert-manager', { placement: NodePool.dedicated('pool', 'platform') });
const issuer = certManager.addAcmeIssuer('letsencrypt', { email: 'ops@example.com', controller: traefik });

new kplus.Namespace(chart, 'shop-namespace', { metadata: { name: 'shop' } });
const shop = new kplus.Deployment(chart, 'shop', {
  metadata: { name: 'shop' },
  containers: [
    {
      image: 'docker.io/traefik/whoami:v1.11.0',
      args: ['--port=8080'],
      portNumber: 8080,
      securityContext: { user: 65532, group: 65532 },
      resources: {
        cpu: { request: kplus.Cpu.millis(10) },
        memory: { request: Size.mebibytes(16), limit: Size.mebibytes(64) },
      },
    },
  ],
});

new ConfigurableIngress(chart, 'storefront', {
  host: 'shop.example.com',
  service: shop.exposeViaService({ name: 'shop', ports: [{ port: 80, targetPort: 8080 }] }),
  controller: traefik,
  tls: IngressTls.fromIssuer(issuer),
});

new ArgoCdApp(chart, 'airflow', {
  sources: [
    ArgoCdSource.helm({
      repoUrl: 'https://airflow.apache.org',
      chart: 'airflow',
      version: '1.15.0',
      valuesFrom: { repoUrl: 'https://git.example.com/platform.git', revision: 'main', files: ['airflow/values.yaml'] },
    }),
  ],
  destinationNamespace: 'airflow',
  autoSync: true,
});

app.synth();
// Standard error, because cdk8s-cli keeps standard output for manifests.
console.error(chart.plan().summary);
