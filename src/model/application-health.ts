import { AWAITED } from '../manifest/annotations';
import { KubeObject, list, record } from '../manifest/json';
import { annotationOf } from '../manifest/resource';
import { ARGO } from './ecosystems/argo-cd';
import { described } from './knowledge';
import { ObjectIndex } from './object-index';

/** Argo CD has no health check for Applications unless it is given one. Only `ours` knows how much a parent awaits. */
export type ApplicationHealth = 'none' | 'some' | 'ours';

const BY_KEY = /^[^#\n]*health\.argoproj\.io_Application\b/m;
const IN_OLDER_MAP = /^( *)argoproj\.io\/Application: *\r?\n(?:\1 .*\r?\n)*?\1 +health\.lua/m;

/** Whether YAML sets one: argocd-cm, Helm values, a patch of either, or OpenShift's ArgoCD resource. */
export function setsApplicationHealth(text: string): boolean {
  if (!text.includes(ARGO)) return false;
  return (
    BY_KEY.test(text) ||
    IN_OLDER_MAP.test(text) ||
    (text.includes('resourceHealthChecks') && /^\s*(- )?kind: Application\s*$/m.test(text))
  );
}

/** Keys and the lines of texts, a line each. */
function asLines(value: unknown): string {
  return JSON.stringify(value ?? {}, null, 1).replace(/": "|\\n/g, '\n');
}

/** A view: what the objects give Argo CD, or else the files of their repository that were not rendered. */
export function applicationHealth(objects: ObjectIndex): ApplicationHealth {
  const resources = objects.ofKind(ARGO, 'ArgoCD').map(({ body }) => body.spec);
  const listed = resources
    .flatMap((spec) => list(spec?.resourceHealthChecks).map(record))
    .filter(({ group, kind }) => group === ARGO && kind === 'Application');
  const settings = [
    ...objects.ofKind('', 'ConfigMap').flatMap(({ name, body }) => (name === 'argocd-cm' ? [body.data] : [])),
    ...resources,
    ...objects.view(described).flatMap(({ resource, facts }) => (facts.installs ? [resource.body.spec] : [])),
  ];
  const found = [...listed.map(asLines), ...settings.map(asLines).filter(setsApplicationHealth)];
  if (found.some((text) => text.includes(AWAITED))) return 'ours';
  return found.length > 0 || objects.platform.argoCd.awaitsApplications ? 'some' : 'none';
}

/** Whether a sync waits for an Application to be healthy. */
export function awaitsApplications(objects: ObjectIndex): boolean {
  return objects.view(applicationHealth) !== 'none';
}

/** The same for one Application. Our health check passes over one that is marked so, which then tries until it works. */
export function isApplicationAwaited(objects: ObjectIndex, application: KubeObject): boolean {
  const health = objects.view(applicationHealth);
  return health === 'some' || (health === 'ours' && annotationOf(application, AWAITED) !== 'nothing');
}
