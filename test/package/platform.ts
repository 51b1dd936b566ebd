// The program that is also written in Python, Java and Go under test/languages. It is plain JavaScript too.
import { App } from 'cdk8s';
import {
  ArgoCdApp,
  ArgoCdSource,
  CertManagerStack,
  ConfigurableIngress,
  IngressTls,
  TraefikWithPersistentAcme,
  WaveApp,
  WaveChart,
} from 'cdk8s-waves';

const app = process.env.STOCK_APP ? new App() : new WaveApp();
const chart = new WaveChart(app, 'platform');

const traefik = new TraefikWithPersistentAcme(chart, 'traefik', { email: 'ops@example.com' });

const certManager = new CertManagerStack(chart, 'cert-manager', {
  placement: { nodeSelector: { pool: 'platform' }, tolerations: [{ key: 'pool', value: 'platform' }] },
});
const issuer = certManager.addAcmeIssuer('letsencrypt', { email: 'ops@example.com', controller: traefik });

new ConfigurableIngress(chart, 'shop', {
  host: 'shop.example.com',
  serviceName: 'shop',
  servicePort: 80,
  controller: traefik,
  tls: IngressTls.fromIssuer(issuer),
});

new ArgoCdApp(chart, 'airflow', {
  sources: [
    ArgoCdSource.helm({
      repoUrl: 'https://airflow.apache.org',
      chart: 'airflow',
      version: '1.15.0',
      values: { executor: 'KubernetesExecutor' },
    }),
  ],
  destinationNamespace: 'airflow',
  autoSync: true,
});

app.synth();
