import { isIP } from 'node:net';
import { Finding } from '../../findings/finding';
import { isRecord, list, text, Untyped } from '../../manifest/json';
import { Resource } from '../../manifest/resource';
import { EMAIL, HOST } from '../../manifest/syntax';
import { shimCertificatesOf } from '../../model/certificate-shim';
import { solversOf } from '../../model/certificates';
import { CERT_MANAGER } from '../../model/ecosystems/cert-manager';
import { GATEWAY_API } from '../../model/ecosystems/gateways';
import { ObjectIndex } from '../../model/object-index';
import { issuers } from '../../model/references/certificates';
import { NETWORKING } from '../../model/references/routes';
import { targetBy } from '../../model/resolve';
import { Check } from '../check';
import { wellFormed } from '../custom/well-formed';
import { ObjectChecker } from '../object-checker';
import { checkAcmeOrder, checkCertificateSpec, checkIssuerRef } from './certificate-rules';
import { checkCredentials, SolverChecker } from './solver-rules';
import { controllerArgsIn, flagOf } from './solvers';

/** cert-manager reads an empty text, and a Secret with no name, as it reads none. Its own tools write them. */
function withoutEmpty(solver: Untyped): Untyped {
  const isEmpty = (key: string, value: Untyped): boolean =>
    value === '' || value === null || (key.endsWith('SecretRef') && isRecord(value) && !value.name);
  return JSON.parse(JSON.stringify(solver, (key, value) => (key && isEmpty(key, value) ? undefined : value)));
}

function inspectIssuer(objects: ObjectIndex, issuer: Resource, findings: Finding[]): void {
  const solvers = solversOf(issuer).map(withoutEmpty);
  solvers.forEach((solver, i) =>
    new SolverChecker(new ObjectChecker(issuer, solver, findings)).solver(`solvers[${i}]`, solver),
  );
  const email = issuer.body.spec.acme?.email || undefined;
  new ObjectChecker(issuer, email, findings).lenient.syntax('invalid-email', 'email', email, EMAIL);
  const [args, ...others] = issuer.clusterScoped ? [] : objects.view(controllerArgsIn);
  if (args && others.length === 0 && flagOf(args, 'config') === undefined)
    checkCredentials(new ObjectChecker(issuer, solvers, findings), solvers, args);
}

function inspectOrder(objects: ObjectIndex, resource: Resource, spec: Untyped, findings: Finding[]): void {
  const issuer = targetBy(objects, resource, 'issuer');
  const solvers = solversOf(issuer);
  // An authority that has validated the names beforehand needs no solver.
  if (issuer?.group !== CERT_MANAGER || solvers.length === 0) return;
  const { server, externalAccountBinding } = issuer.body.spec.acme;
  const isLetsEncrypt = /^https:\/\/[\w.-]+\.letsencrypt\.org\//.test(text(server));
  const check = new ObjectChecker(resource, [spec, solvers.map(({ selector }) => selector)], findings);
  const signer = { name: issuer.name, solvers, isLetsEncrypt, dns01Example: 'dns01.cloudflare' };
  checkAcmeOrder(externalAccountBinding ? check.lenient : check, spec, signer);
  const hosts = list(spec.dnsNames).map((host) => host.toLowerCase());
  if (isLetsEncrypt && resource.kind === 'Certificate') check.each('invalid-host', 'dnsNames', hosts, HOST);
}

/** What the constructs refuse of an issuer or a certificate, in any object. */
export const invalidCertificates: Check = ({ objects }) => {
  const findings: Finding[] = [];
  for (const certificate of wellFormed(objects, CERT_MANAGER, 'Certificate')) {
    const { spec } = certificate.body;
    const check = new ObjectChecker(certificate, { ...spec, dnsNames: undefined }, findings);
    checkCertificateSpec(check, spec);
    checkIssuerRef(check, spec.issuerRef);
    inspectOrder(objects, certificate, spec, findings);
  }
  if (issuers(objects).length === 0) return findings;
  for (const kind of ['Issuer', 'ClusterIssuer'])
    for (const issuer of wellFormed(objects, CERT_MANAGER, kind)) inspectIssuer(objects, issuer, findings);
  for (const route of [...objects.ofKind(NETWORKING, 'Ingress'), ...objects.ofKind(GATEWAY_API, 'Gateway')])
    for (const { hosts } of route.external ? [] : shimCertificatesOf(objects, route))
      inspectOrder(objects, route, { dnsNames: hosts.filter((host) => !isIP(host)) }, findings);
  return findings;
};
