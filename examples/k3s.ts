// k3s comes with Traefik and its CRDs, so this installs no controller: it names the class and the dialect.
import { App, Size } from 'cdk8s';
import { Deployment } from 'cdk8s-plus-28';
import { CertManagerStack, ConfigurableIngress, IngressDialect, IngressTls, WaveChart } from 'cdk8s-waves';

const app = new App();
const chart = new WaveChart(app, 'k3s', { namespace: 'default' });

const issuer = new CertManagerStack(chart, 'cert-manager').addAcmeIssuer('letsencrypt', {
  email: 'ops@example.com',
  className: 'traefik',
});

const service = new Deployment(chart, 'whoami', {
  containers: [
    {
      image: 'docker.io/traefik/whoami:v1.11.0',
      args: ['--port=8080'],
      portNumber: 8080,
      resources: {},
      securityContext: { user: 65532 },
    },
  ],
}).exposeViaService({ name: 'whoami' });

// This Traefik redirects nothing itself, so the Ingress brings its own redirect.
// The challenge gets past it and past the password.
new ConfigurableIngress(chart, 'web', {
  host: 'whoami.example.com',
  service,
  className: 'traefik',
  dialect: IngressDialect.traefik(),
  tls: IngressTls.fromIssuer(issuer),
  // htpasswd -cB auth admin && kubectl create secret generic whoami-users --from-file=auth
  basicAuthSecretName: 'whoami-users',
  maxBodySize: Size.mebibytes(8),
  stickySessions: true,
});

app.synth();
