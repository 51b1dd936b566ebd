import { list, record, text, Untyped } from '../manifest/json';
import { ObjectIndex } from '../manifest/object-index';
import { annotationOf, isKind, Resource } from '../manifest/resource';
import { CERT_MANAGER, ISSUER_ANNOTATIONS, RESOURCE_NAMESPACE_FLAG } from './ecosystems/cert-manager';
import { argumentsOf, workloads } from './workloads';

export function issuers(objects: ObjectIndex): Resource[] {
  return [...objects.ofKind(CERT_MANAGER, 'Issuer'), ...objects.ofKind(CERT_MANAGER, 'ClusterIssuer')];
}

/** A Certificate, or an Ingress for which cert-manager makes one. */
export interface CertificateSource {
  readonly resource: Resource;
  /** Undefined when it is installed elsewhere. */
  readonly issuer?: Resource;
  readonly secretNames: readonly string[];
}

function findIssuer(objects: ObjectIndex, namespace: string, reference: Untyped): Resource | undefined {
  const [group, kind] = [text(reference?.group) || CERT_MANAGER, text(reference?.kind) || 'Issuer'];
  return objects.find(group, kind, namespace, reference?.name);
}

export function issuerOf(objects: ObjectIndex, certificate: Resource): Resource | undefined {
  return findIssuer(objects, certificate.namespace, certificate.body.spec?.issuerRef);
}

export function certificateSources(objects: ObjectIndex): CertificateSource[] {
  const sources: CertificateSource[] = objects.ofKind(CERT_MANAGER, 'Certificate').map((resource) => ({
    resource,
    issuer: issuerOf(objects, resource),
    secretNames: [text(resource.body.spec?.secretName)],
  }));
  for (const resource of objects.ofKind('networking.k8s.io', 'Ingress')) {
    const clusterIssuer = annotationOf(resource.body, ISSUER_ANNOTATIONS.clusterIssuer);
    const name = clusterIssuer ?? annotationOf(resource.body, ISSUER_ANNOTATIONS.issuer);
    if (name === undefined) continue;
    const kind = clusterIssuer ? 'ClusterIssuer' : annotationOf(resource.body, ISSUER_ANNOTATIONS.kind);
    const issuer = findIssuer(objects, resource.namespace, {
      name,
      kind,
      group: annotationOf(resource.body, ISSUER_ANNOTATIONS.group),
    });
    sources.push({ resource, issuer, secretNames: list(resource.body.spec?.tls).map((tls) => text(tls?.secretName)) });
  }
  return sources;
}

function sourcesBySecret(objects: ObjectIndex): Map<string, Resource> {
  const bySecret = new Map<string, Resource>();
  for (const { resource, secretNames } of objects.view(certificateSources)) {
    for (const key of secretNames.map((name) => `${resource.namespace}/${name}`)) {
      // Two on one Secret is a mistake that a check reports. The choice only has to be independent of input order.
      if ((bySecret.get(key)?.key ?? resource.key) >= resource.key) bySecret.set(key, resource);
    }
  }
  return bySecret;
}

/** The Certificate or Ingress that makes a Secret. */
export function certificateBehind(objects: ObjectIndex, namespace: string, secretName: string): Resource | undefined {
  const bySecret = objects.view(sourcesBySecret);
  return secretName ? (bySecret.get(`${namespace}/${secretName}`) ?? bySecret.get(`/${secretName}`)) : undefined;
}

/** Where ClusterIssuers look for their Secrets. */
export function clusterResourceNamespace(objects: ObjectIndex): string {
  const flag = RESOURCE_NAMESPACE_FLAG;
  const namespaces = objects.view(workloads).flatMap((workload) =>
    argumentsOf(workload)
      .filter((argument) => argument.startsWith(flag))
      .map((argument) => (argument.includes('$(') ? workload.resource.namespace : argument.slice(flag.length))),
  );
  return namespaces.includes('cert-manager') ? 'cert-manager' : (namespaces.sort()[0] ?? 'cert-manager');
}

/**
 * Whether a public authority must validate it. For an issuer installed elsewhere, public host names are taken to mean
 * so.
 */
export function isAcmeCertificate(objects: ObjectIndex, resource: Resource): boolean {
  if (!isKind(resource, CERT_MANAGER, 'Certificate')) return false;
  const issuer = issuerOf(objects, resource);
  if (issuer) return Boolean(issuer.body.spec?.acme);
  const { isCA, dnsNames } = record(resource.body.spec);
  const names = list(dnsNames).map(text);
  return (
    !isCA && names.length > 0 && names.every((name) => name.includes('.') && !/\.(svc|local|internal)(\.|$)/.test(name))
  );
}

/** The `http01` solvers that could take a Certificate's challenges. */
export function http01Solvers(issuer: Resource | undefined, certificate: Resource): Untyped[] {
  const solvers = list(issuer?.body.spec?.acme?.solvers).map(record);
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
