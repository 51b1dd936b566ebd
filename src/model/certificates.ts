import { list, record, text, Untyped } from '../manifest/json';
import { ObjectIndex } from './object-index';
import { isKind, Resource } from '../manifest/resource';
import { CERT_MANAGER } from './ecosystems/cert-manager';
import { references } from './references';
import { targetBy } from './resolve';

/**
 * Whether a public authority must validate it. For an issuer installed elsewhere, public host names are taken to mean
 * so.
 */
export function isAcmeCertificate(objects: ObjectIndex, resource: Resource): boolean {
  if (!isKind(resource, CERT_MANAGER, 'Certificate')) return false;
  const issuer = targetBy(objects, resource, 'issuer');
  if (issuer) return Boolean(issuer.body.spec?.acme);
  const { isCA, dnsNames } = record(resource.body.spec);
  const names = list(dnsNames).map(text);
  return (
    !isCA && names.length > 0 && names.every((name) => name.includes('.') && !/\.(svc|local|internal)(\.|$)/.test(name))
  );
}

export function solversOf(issuer: Resource | undefined): Untyped[] {
  return list(issuer?.body.spec?.acme?.solvers).map(record);
}

/** The `http01` solvers that could take a Certificate's challenges. */
export function http01Solvers(issuer: Resource | undefined, certificate: Resource): Untyped[] {
  const solvers = solversOf(issuer);
  const specificity = (solver: Untyped, name: string): number => {
    const { dnsNames, dnsZones } = record(solver.selector);
    if (list(dnsNames).includes(name)) return 2;
    if (list(dnsZones).some((zone) => name === zone || name.endsWith(`.${zone}`))) return 1;
    return dnsNames || dnsZones ? -1 : 0;
  };
  const names = [...list(certificate.body.spec?.dnsNames), certificate.body.spec?.commonName]
    .map(text)
    .filter((name) => name && !name.startsWith('*'));
  const chosen = names.flatMap((name) => {
    const best = Math.max(0, ...solvers.map((solver) => specificity(solver, name)));
    return solvers.filter((solver) => solver.http01 && specificity(solver, name) === best);
  });
  return [...new Set(chosen)].map((solver) => solver.http01);
}

/** The class of the Ingress that a solver makes, which is empty for the cluster's default. Undefined if it makes none. */
export function solverClassOf(objects: ObjectIndex, issuer: Resource, http01: Untyped): string | undefined {
  if (!http01?.ingress || http01.ingress.name) return undefined;
  return references(objects, issuer, 'solver-class').find(({ holder }) => holder === http01)?.name ?? '';
}
