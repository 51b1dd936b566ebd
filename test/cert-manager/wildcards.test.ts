import { AcmeSolver, Certificate, CertManagerStack, ConfigurableIngress, IngressTls } from 'cdk8s-waves';
import { only } from '../support/charts';
import { refusal, synthStack } from './support';

const acme = (certManager: CertManagerStack) =>
  certManager.addAcmeIssuer('public', { solvers: [AcmeSolver.route53()] });
const COVERED = { secretName: 'shop', dnsNames: ['*.example.com', 'www.example.com'] };

test('an Ingress orders no host that its wildcard covers, and still serves it', () => {
  const hosts = ['www.example.com', '*.example.com', 'example.com', 'a.b.example.com', '*.c.example.com'];
  const objects = synthStack(
    {},
    (certManager, chart) =>
      new ConfigurableIngress(chart, 'shop', {
        hosts,
        serviceName: 'shop',
        servicePort: 80,
        tls: IngressTls.fromIssuer(acme(certManager)),
      }),
  );

  expect(only(objects, 'Certificate').spec.dnsNames).toEqual(hosts.slice(1));
  expect(only(objects, 'Ingress').spec.tls[0].hosts).toEqual(hosts);
});

test('a Certificate with such a host is refused for an ACME issuer alone', () => {
  expect(
    refusal({}, (certManager, chart) => new Certificate(chart, 'shop', { ...COVERED, issuer: acme(certManager) })),
  ).toContain('invalid-certificate: dnsNames has www.example.com and *.example.com');

  const objects = synthStack(
    {},
    (certManager, chart) =>
      new Certificate(chart, 'shop', { ...COVERED, issuer: certManager.addSelfSignedIssuer('self') }),
  );
  expect(only(objects, 'Certificate').spec.dnsNames).toEqual(COVERED.dnsNames);
});
