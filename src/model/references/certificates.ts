import { isRecord, list, record, text, Untyped } from '../../manifest/json';
import { ObjectIndex } from '../object-index';
import { annotationOf, Resource } from '../../manifest/resource';
import { ARGO } from '../ecosystems/argo-cd';
import { CERT_MANAGER, ISSUER_ANNOTATIONS, RESOURCE_NAMESPACE_FLAG } from '../ecosystems/cert-manager';
import { GATEWAY_API } from '../ecosystems/gateways';
import { argumentsOf, Workload, workloads } from '../workloads';
import { Refer, SECRET } from './reference';
import { gatewaysIn, INGRESS_CLASS, NETWORKING } from './routes';

export function issuers(objects: ObjectIndex): Resource[] {
  return [...objects.ofKind(CERT_MANAGER, 'Issuer'), ...objects.ofKind(CERT_MANAGER, 'ClusterIssuer')];
}

/** Issuers outside cert-manager have the same flag, for their own kinds. */
function isController({ containers }: Workload): boolean {
  return containers.some(({ name, image }) => /(^|[ /])cert-manager(-controller)?([ :@]|$)/.test(`${name} ${image}`));
}

/** The same for upstream's chart where it was not rendered: by its values, or else where it is installed. */
function namespacesOfReleases(objects: ObjectIndex): string[] {
  const releases = [...objects.ofKind(ARGO, 'Application'), ...objects.ofKind('helm.toolkit.fluxcd.io', 'HelmRelease')];
  return releases.flatMap(({ body: { spec }, namespace }) => {
    const written = JSON.stringify(spec ?? {});
    if (!written.includes('"chart":"cert-manager"')) return [];
    // Values may be a map, a block of YAML or a list of parameters. An argument overrules them.
    const [, set] =
      new RegExp(`.*${RESOURCE_NAMESPACE_FLAG}([-a-z\\d]+)`).exec(written) ??
      /clusterResourceNamespace(?:":"|: (?:\\"|')?|","value":")([-a-z\d]+)/.exec(written) ??
      [];
    return (
      (set ?? (spec.destination ? text(spec.destination.namespace) : text(spec.targetNamespace) || namespace)) || []
    );
  });
}

/** Where ClusterIssuers look for their Secrets. */
function clusterResourceNamespace(objects: ObjectIndex): string {
  const flag = RESOURCE_NAMESPACE_FLAG;
  const namespaces = objects
    .view(workloads)
    .filter(isController)
    .flatMap((workload) =>
      argumentsOf(workload)
        .filter((argument) => argument.startsWith(flag))
        // Of a flag that is given twice, the last counts.
        .slice(-1)
        .map((argument) => (argument.includes('$(') ? workload.resource.namespace : argument.slice(flag.length))),
    );
  if (namespaces.length === 0) namespaces.push(...namespacesOfReleases(objects));
  return namespaces.includes('cert-manager') ? 'cert-manager' : (namespaces.sort()[0] ?? 'cert-manager');
}

function ofIssuer(objects: ObjectIndex, issuer: Resource, refer: Refer): void {
  const visit = (value: Untyped, field: string, isOfSolver: boolean): void => {
    // It makes the account's key itself.
    if (field === 'privateKeySecretRef') return;
    if (field === 'secretName' || /secretRef$/i.test(field)) {
      const namespace = issuer.clusterScoped ? objects.view(clusterResourceNamespace) : undefined;
      const [name, key] = field === 'secretName' ? [value] : [value?.name, value?.key];
      // A solver's credentials are read only when a challenge is presented.
      refer(issuer, isOfSolver ? 'challenge-secret' : 'issuer-secret', SECRET, name, field, { namespace, key });
    } else if (isRecord(value) || Array.isArray(value)) {
      for (const [key, item] of Object.entries(value)) visit(item, key, isOfSolver || key === 'solvers');
    }
  };
  visit(issuer.body.spec, 'spec', false);
  for (const solver of list(issuer.body.spec?.acme?.solvers)) {
    const holder = solver?.http01;
    const { name, ingressClassName, class: legacyClass } = record(holder?.ingress);
    const field = text(ingressClassName) ? 'ingressClassName' : 'class';
    // A solver that names an Ingress edits that one, whatever its class.
    if (name) refer(issuer, 'solver-ingress', [NETWORKING, 'Ingress'], name, 'name', { holder });
    else refer(issuer, 'solver-class', INGRESS_CLASS, text(ingressClassName) || legacyClass, field, { holder });
    for (const { type, name: gateway, namespace } of gatewaysIn(holder?.gatewayHTTPRoute?.parentRefs))
      refer(issuer, 'solver-gateway', type, gateway, 'parentRefs', { namespace, holder });
  }
}

function referToIssuer(from: Resource, { group, kind, name }: Untyped, field: string, refer: Refer): void {
  refer(from, 'issuer', [text(group) || CERT_MANAGER, text(kind) || 'Issuer'], name, field);
}

function ofAnnotated(resource: Resource, refer: Refer): void {
  const { clusterIssuer, issuer, kind, group } = ISSUER_ANNOTATIONS;
  const read = (key: string): string | undefined => annotationOf(resource.body, key);
  if (read(clusterIssuer))
    referToIssuer(resource, { kind: 'ClusterIssuer', name: read(clusterIssuer) }, clusterIssuer, refer);
  else if (read(issuer))
    referToIssuer(resource, { group: read(group), kind: read(kind), name: read(issuer) }, issuer, refer);
}

/** For a webhook configuration or an APIService, whose CA cert-manager may inject. */
export function referToCa(target: Resource, refer: Refer): void {
  for (const [field, kind] of [
    ['cert-manager.io/inject-ca-from', [CERT_MANAGER, 'Certificate']],
    ['cert-manager.io/inject-ca-from-secret', SECRET],
  ] as const) {
    const [namespace, name] = annotationOf(target.body, field)?.split('/') ?? [];
    refer(target, 'ca', kind, name, field, { namespace });
  }
}

export function referencesOfCertificates(objects: ObjectIndex, refer: Refer): void {
  for (const certificate of objects.ofKind(CERT_MANAGER, 'Certificate'))
    referToIssuer(certificate, certificate.body.spec?.issuerRef ?? {}, 'issuerRef', refer);
  for (const users of [objects.ofKind(NETWORKING, 'Ingress'), objects.ofKind(GATEWAY_API, 'Gateway')])
    users.forEach((user) => user.body.metadata?.annotations && ofAnnotated(user, refer));
  for (const issuer of issuers(objects)) ofIssuer(objects, issuer, refer);
}
