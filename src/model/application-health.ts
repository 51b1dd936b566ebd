import { list, record } from '../manifest/json';
import { ObjectIndex } from './object-index';
import { Resource } from '../manifest/resource';
import { APPLICATION_HEALTH_KEY, ARGO } from './ecosystems/argo-cd';
import { described } from './knowledge';

/** The key of argocd-cm, or the entry of its older `resource.customizations` map. */
function setsApplicationHealth(settings: unknown): boolean {
  const text = JSON.stringify(settings ?? {});
  return (
    text.includes(`${APPLICATION_HEALTH_KEY}"`) ||
    text.includes(`${APPLICATION_HEALTH_KEY}\\"`) ||
    text.includes(`${APPLICATION_HEALTH_KEY}:`) ||
    /argoproj\.io\/Application:\s*(\\n\s*)+health\.lua/.test(text)
  );
}

function inArgoCdResource({ body: { spec } }: Resource): boolean {
  const checks = list(spec?.resourceHealthChecks).map(record);
  return checks.some(({ group, kind }) => group === ARGO && kind === 'Application') || setsApplicationHealth(spec);
}

/** A view: whether argocd-cm, an ArgoCD resource or Helm values give Argo CD a health check for Applications. */
export function applicationsHaveHealth(objects: ObjectIndex): boolean {
  const inConfigMap = ({ name, body }: Resource): boolean => name === 'argocd-cm' && setsApplicationHealth(body.data);
  return (
    objects.ofKind('', 'ConfigMap').some(inConfigMap) ||
    objects.ofKind(ARGO, 'ArgoCD').some(inArgoCdResource) ||
    objects.view(described).some(({ resource, facts }) => facts.installs && setsApplicationHealth(resource.body.spec))
  );
}
