// The Certificates that cert-manager makes for an annotated Ingress or Gateway. From cert-manager/cert-manager:
// pkg/controller/certificate-shim.
import { listAnnotation } from '../manifest/annotations';
import { appendTo, list, record, text, Untyped } from '../manifest/json';
import { annotationOf, Resource } from '../manifest/resource';
import { CERT_MANAGER } from './ecosystems/cert-manager';
import { ObjectIndex } from './object-index';
import { references } from './references';

export interface ShimCertificate {
  /** Of the Certificate and of its Secret, which are in the route's namespace. */
  readonly name: string;
  readonly hosts: readonly string[];
}

/** One for each entry. Two entries for one Secret are a fault, which a check finds by the repeat. */
function hostsOfIngress({ body }: Resource): [string, string[]][] {
  const entries = list(body.spec?.tls).filter((tls) => list(tls?.hosts).length > 0);
  return entries.map(({ secretName, hosts }) => [text(secretName), hosts.map(text)]);
}

/** The listeners of one Secret share a Certificate. One reference that cert-manager cannot fill rules a listener out. */
function hostsOfGateway({ body, namespace: home }: Resource): Map<string, string[]> {
  const ignored = listAnnotation(body, 'cert-manager.io/ignore-tls-listeners');
  const isOwnSecret = ({ group, kind, namespace }: Untyped): boolean =>
    (!group || group === 'core') && (!kind || kind === 'Secret') && (!namespace || !home || namespace === home);
  const hosts = new Map<string, string[]>();
  for (const { name, hostname, protocol, tls } of list(body.spec?.listeners).map(record)) {
    const secrets = list(tls?.certificateRefs).map(record);
    // A flag can add protocols of a Gateway's own to HTTPS and TLS.
    const endsTls = !['HTTP', 'TCP', 'UDP'].includes(protocol) && tls?.mode !== 'Passthrough';
    if (!endsTls || !hostname || ignored.includes(name) || !secrets.every(isOwnSecret)) continue;
    for (const secret of secrets) appendTo(hosts, text(secret.name), text(hostname));
  }
  return hosts;
}

export function shimCertificatesOf(objects: ObjectIndex, route: Resource): ShimCertificate[] {
  const asks =
    references(objects, route, 'issuer').length > 0 || annotationOf(route.body, 'kubernetes.io/tls-acme') === 'true';
  if (!asks) return [];
  const hosts = route.kind === 'Gateway' ? hostsOfGateway(route) : hostsOfIngress(route);
  // It leaves alone a Certificate of that name which it did not make.
  return [...hosts]
    .filter(([name]) => name && !objects.find(CERT_MANAGER, 'Certificate', route.namespace, name))
    .map(([name, all]) => ({ name, hosts: [...new Set(all)].filter(Boolean) }));
}
