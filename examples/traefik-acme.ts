// One Traefik that orders its own certificates and keeps them on a volume. traefik-ha.ts is where to go from here.
import { App } from 'cdk8s';
import { AcmeServer, ConfigurableIngress, IngressTls, TraefikWithPersistentAcme, WaveChart } from 'cdk8s-waves';

const app = new App();
const chart = new WaveChart(app, 'edge', { namespace: 'default' });

const traefik = new TraefikWithPersistentAcme(chart, 'traefik', {
  email: 'ops@example.com',
  // Remove this line once a staging certificate is served. Production has a store of its own.
  server: AcmeServer.letsEncryptStaging(),
});

new ConfigurableIngress(chart, 'shop', {
  host: 'shop.example.com',
  serviceName: 'shop',
  servicePort: 80,
  controller: traefik,
  tls: IngressTls.fromResolver(traefik),
});

app.synth();
