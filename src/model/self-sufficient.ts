// What turns healthy on the API server alone. Anything else may call a database or a vault that no manifest names.
import { isCrd, isKind, isNamespace, Resource } from '../manifest/resource';
import { text } from '../manifest/json';
import { CERT_MANAGER } from './ecosystems/cert-manager';
import { hasValuesElsewhere } from './guesses/release-values';
import { knowledge } from './knowledge';
import { certificateBehind } from './made-objects';
import { ObjectIndex } from './object-index';
import { chartsInstalledBy } from './provided-kinds';
import { references } from './references';
import { targetBy, targetOf } from './resolve';
import { workloadOf } from './workloads';

/** By the name of its chart, where a controller's images are published. A mirror may itself run in the cluster. */
const CONTROLLERS: Readonly<Record<string, string>> = {
  'cert-manager': 'quay.io/jetstack/cert-manager-',
  'cloudnative-pg': 'ghcr.io/cloudnative-pg/cloudnative-pg',
  'external-secrets': 'ghcr.io/external-secrets/external-secrets',
  'ingress-nginx': 'registry.k8s.io/ingress-nginx/',
  keda: 'ghcr.io/kedacore/keda',
  metallb: 'quay.io/metallb/',
};

const SETS_IMAGE = /"(image)?(registry|repository)":/i;

function isSignedInCluster(objects: ObjectIndex, certificate: Resource): boolean {
  const issuer = targetBy(objects, certificate, 'issuer');
  if (!issuer?.body.spec?.ca) return Boolean(issuer?.body.spec?.selfSigned);
  return references(objects, issuer, 'issuer-secret').every(
    (secret) => targetOf(objects, secret) ?? certificateBehind(objects, secret.namespace, secret.name),
  );
}

function runsController(objects: ObjectIndex, resource: Resource): boolean {
  const isPublished = (image: string): boolean => Object.values(CONTROLLERS).some((start) => image.startsWith(start));
  return workloadOf(objects, resource)?.containers.every(({ image }) => isPublished(text(image))) ?? false;
}

function installsController(objects: ObjectIndex, release: Resource, manifest: string): boolean {
  const charts = objects
    .view(knowledge)
    .about(release.body)
    .flatMap((facts) => chartsInstalledBy(release.body, facts));
  const isAsPublished = !hasValuesElsewhere(release) && !SETS_IMAGE.test(manifest);
  return charts.length > 0 && charts.every((chart) => Object.hasOwn(CONTROLLERS, chart)) && isAsPublished;
}

/**
 * What an object may need to turn healthy, beyond its references and what every pod needs.
 * @returns undefined if that may be anything
 */
export function unseenNeedsOf(objects: ObjectIndex, resource: Resource): ((other: Resource) => boolean) | undefined {
  if (isKind(resource, CERT_MANAGER, 'Certificate'))
    return isSignedInCluster(objects, resource) ? () => false : undefined;
  const manifest = JSON.stringify(resource.body);
  const isRelease = installsController(objects, resource, manifest);
  if (!isRelease && !runsController(objects, resource)) return undefined;
  // A flag or a value can point into another namespace, and a chart can hold resources of any kind or class.
  const words = new Set([resource.namespace, ...manifest.split(/[^a-z0-9-]+/)]);
  return (other) =>
    other.clusterScoped && !isNamespace(other)
      ? isRelease && (isCrd(other) || other.kind.endsWith('Class'))
      : words.has(other.namespace || other.name);
}
