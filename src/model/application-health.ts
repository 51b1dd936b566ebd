import { AWAITED } from '../manifest/annotations';
import { KubeObject, list, record } from '../manifest/json';
import { annotationOf } from '../manifest/resource';
import { ARGO } from './ecosystems/argo-cd';
import { described } from './knowledge';
import { ObjectIndex } from './object-index';
import { ApplicationHealth } from './platform';

const BY_KEY = /^[^#\n]*health\.argoproj\.io_Application\b/m;
const IN_OLDER_MAP = /^( *)argoproj\.io\/Application: *\r?\n(?:\1 .*\r?\n)*?\1 +health\.lua/m;

/** Whether YAML sets one: argocd-cm, Helm values, a patch of either, or OpenShift's ArgoCD resource. */
function setsApplicationHealth(text: string): boolean {
  if (!text.includes(ARGO)) return false;
  return (
    BY_KEY.test(text) ||
    IN_OLDER_MAP.test(text) ||
    (text.includes('resourceHealthChecks') && /^\s*(- )?kind: Application\s*$/m.test(text))
  );
}

/** What a file's text gives Argo CD. */
export function applicationHealthIn(text: string): ApplicationHealth {
  return !setsApplicationHealth(text) ? 'none' : text.includes(AWAITED) ? 'ours' : 'some';
}

/** Of several settings, one that reads our mark is taken to be in force. */
export function bestOf(found: readonly (ApplicationHealth | undefined)[]): ApplicationHealth {
  return (['ours', 'some'] as const).find((health) => found.includes(health)) ?? 'none';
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
  const found = bestOf([
    ...listed.map((check) => (asLines(check).includes(AWAITED) ? 'ours' : 'some')),
    ...settings.map(asLines).map(applicationHealthIn),
  ]);
  return found === 'none' ? bestOf([objects.platform.argoCd.applicationHealth]) : found;
}

/** Whether a sync waits for an Application to be healthy. */
export function awaitsApplications(objects: ObjectIndex): boolean {
  return objects.view(applicationHealth) !== 'none';
}

/** Our health check passes over an Application that is marked so, which then tries until it works. */
export function isAwaitedUnder(health: ApplicationHealth, mark: string | undefined): boolean {
  return health === 'some' || (health === 'ours' && mark !== 'nothing');
}

export function isApplicationAwaited(objects: ObjectIndex, application: KubeObject): boolean {
  return isAwaitedUnder(objects.view(applicationHealth), annotationOf(application, AWAITED));
}
