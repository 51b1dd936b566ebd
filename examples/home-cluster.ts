// A few machines at home. The router forwards ports 80 and 443 to any node, and MetalLB gives the LAN an address.
import { App, Duration } from 'cdk8s';
import {
  AcmeSolver,
  CertManagerStack,
  ConfigurableIngress,
  IngressMiddleware,
  IngressTls,
  Traefik,
  TraefikCertificate,
  TraefikLoadBalancer,
  TraefikProtocol,
  TraefikServiceType,
  WaveChart,
} from 'cdk8s-waves';

const app = new App();
const chart = new WaveChart(app, 'home', { namespace: 'default' });

// The home's DNS answers for example.com itself, so cert-manager must ask a public server about its records.
const certManager = new CertManagerStack(chart, 'cert-manager', { controller: { dns01Nameservers: ['1.1.1.1:53'] } });
// kubectl -n cert-manager create secret generic cloudflare --from-file=token
const issuer = certManager.addAcmeIssuer('letsencrypt', {
  email: 'ops@example.com',
  solvers: [AcmeSolver.cloudflare({ apiToken: { name: 'cloudflare', key: 'token' } })],
});

const singleSignOn = IngressMiddleware.forwardAuth({
  url: 'http://authelia.default.svc/api/authz/forward-auth',
  responseHeaders: ['Remote-User', 'Remote-Groups'],
});

const traefik = new Traefik(chart, 'traefik', {
  daemonSet: true,
  serviceType: TraefikServiceType.CLUSTER_IP,
  publishedAddress: 'home.example.com',
  entryPoints: {
    web: { hostPort: 80 },
    websecure: { hostPort: 443 },
    lan: { port: 443, service: 'lan' },
    'lan-http': { protocol: TraefikProtocol.HTTP, port: 80, service: 'lan', redirectTo: 'lan' },
  },
  services: {
    lan: { loadBalancer: TraefikLoadBalancer.metalLb({ addresses: ['192.168.1.240'] }), preserveClientAddress: true },
  },
  defaultCertificate: TraefikCertificate.fromIssuer(issuer, ['example.com', '*.example.com']),
  timeouts: { read: Duration.minutes(30) }, // videos take long to upload
  logs: { access: {} },
  dashboard: { host: 'traefik.example.com', entryPoint: 'lan', middlewares: [singleSignOn] },
});

const served = { controller: traefik, tls: IngressTls.fromController(), servicePort: 80 };

new ConfigurableIngress(chart, 'login', { ...served, host: 'login.example.com', serviceName: 'authelia' });
new ConfigurableIngress(chart, 'photos', {
  ...served,
  host: 'photos.example.com',
  serviceName: 'photos',
  middlewares: [singleSignOn],
});
new ConfigurableIngress(chart, 'printer', {
  ...served,
  host: 'printer.example.com',
  serviceName: 'printer',
  entryPoints: ['lan'],
});

app.synth();
