// The move from traefik-acme.ts to several replicas, with certificates from cert-manager.
// Install it first with CERTIFICATES_READY = false, and again with true once every Certificate is Ready.
import { App } from 'cdk8s';
import {
  CertManagerStack,
  ConfigurableIngress,
  IngressTls,
  Traefik,
  TraefikWithPersistentAcme,
  WaveChart,
} from 'cdk8s-waves';

const CERTIFICATES_READY = true;
const email = 'ops@example.com';

const app = new App();
const chart = new WaveChart(app, 'edge', { namespace: 'default' });

// Both have the same names and selectors, so the Service and its address stay.
const traefik = CERTIFICATES_READY
  ? new Traefik(chart, 'traefik', { replicas: 3 })
  : new TraefikWithPersistentAcme(chart, 'traefik', { email });

const issuer = new CertManagerStack(chart, 'cert-manager').addAcmeIssuer('letsencrypt', { email, controller: traefik });

new ConfigurableIngress(chart, 'shop', {
  host: 'shop.example.com',
  serviceName: 'shop',
  servicePort: 80,
  controller: traefik,
  tls: IngressTls.fromIssuer(issuer),
});

app.synth();
