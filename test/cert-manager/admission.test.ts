import {
  AcmeSolver,
  Certificate,
  CertManagerInstall,
  CertManagerStack,
  ConfigurableIngress,
  IngressTls,
} from 'cdk8s-waves';
import { only } from '../support/charts';
import { ACCEPTED, REFUSED } from './admission-cases';
import { refusal, synthStack } from './support';

const existing = { install: CertManagerInstall.existing() };

test.each(Object.entries(ACCEPTED))('synthesis accepts %s', (_, subject) => {
  expect(synthStack(existing, subject).map(({ apiVersion }) => apiVersion)).toEqual(['cert-manager.io/v1']);
});

test.each(Object.entries(REFUSED))('synthesis refuses %s', (_, [subject, message]) => {
  expect(refusal(existing, subject)).toContain(message);
});

const acme = (certManager: CertManagerStack) =>
  certManager.addAcmeIssuer('public', { solvers: [AcmeSolver.route53()] });
const COVERED = { secretName: 'shop', dnsNames: ['*.example.com', 'www.example.com'] };

test('an Ingress orders no host that its wildcard covers, and still serves it', () => {
  const hosts = ['www.example.com', '*.example.com', 'example.com', 'a.b.example.com', '*.c.example.com'];
  const objects = synthStack(
    existing,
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
    refusal(
      existing,
      (certManager, chart) => new Certificate(chart, 'shop', { ...COVERED, issuer: acme(certManager) }),
    ),
  ).toContain('invalid-certificate: dnsNames has www.example.com and *.example.com');

  const objects = synthStack(
    existing,
    (certManager, chart) =>
      new Certificate(chart, 'shop', { ...COVERED, issuer: certManager.addSelfSignedIssuer('self') }),
  );
  expect(only(objects, 'Certificate').spec.dnsNames).toEqual(COVERED.dnsNames);
});
