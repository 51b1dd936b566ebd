// EKS with the AWS Load Balancer Controller, metrics-server and the Prometheus Operator, and a mirror for images.
import { App, Duration } from 'cdk8s';
import {
  AcmeSolver,
  CertManagerStack,
  CloudIdentity,
  ConfigurableIngress,
  IngressMiddleware,
  IngressTls,
  TlsVersion,
  Traefik,
  TraefikLoadBalancer,
  WaveChart,
} from 'cdk8s-waves';

const app = new App();
const chart = new WaveChart(app, 'cloud', { namespace: 'default' });

const monitored = {
  metrics: { serviceMonitor: { labels: { release: 'prometheus' }, interval: Duration.seconds(30) } },
  networkPolicy: { metricsNamespaces: ['monitoring'] },
};

const traefik = new Traefik(chart, 'traefik', {
  ...monitored,
  imageRegistry: 'registry.example.com/docker-hub',
  imagePullSecrets: ['registry'],
  loadBalancer: TraefikLoadBalancer.awsNlb({ proxyProtocol: true }),
  trustedProxyCidrs: ['10.0.0.0/22'], // the load balancer's subnets
  autoscaling: { minReplicas: 3, maxReplicas: 12 },
  // The load balancer goes on sending to a stopping pod for a while, and keeps idle connections for 350 seconds.
  timeouts: { drain: Duration.seconds(60), shutdown: Duration.seconds(30), idle: Duration.minutes(6) },
  tlsOptions: { minVersion: TlsVersion.TLS_1_3 },
  logs: { json: true, access: { headers: ['User-Agent'] } },
});

const certManager = new CertManagerStack(chart, 'cert-manager', {
  ...monitored,
  imageRegistry: 'registry.example.com/quay',
  imagePullSecrets: ['registry'],
  controller: { identity: CloudIdentity.aws('arn:aws:iam::123456789012:role/cert-manager') },
  webhook: { replicas: 2 },
});
const issuer = certManager.addAcmeIssuer('letsencrypt', {
  email: 'ops@example.com',
  solvers: [AcmeSolver.route53({ region: 'eu-west-1' })],
});

const served = { controller: traefik, tls: IngressTls.fromIssuer(issuer), servicePort: 80 };

new ConfigurableIngress(chart, 'shop', {
  ...served,
  host: 'shop.example.com',
  serviceName: 'shop',
  middlewares: [IngressMiddleware.headers({ response: { 'Strict-Transport-Security': 'max-age=31536000' } })],
});
new ConfigurableIngress(chart, 'back-office', {
  ...served,
  host: 'office.example.com',
  serviceName: 'back-office',
  allowedCidrs: ['203.0.113.0/24'],
});

app.synth();
