import { list, text, Untyped } from '../../manifest/json';
import { labelsOf, Resource } from '../../manifest/resource';
import { Edge, ready, Rule } from '../edge';
import { workloads } from '../../model/workloads';

const ARGO = 'argoproj.io';

function plainUrl(url: string): string {
  return url.toLowerCase().replace(/(\.git)?\/?$/, '');
}

/** Whether one of Argo CD's repository or cluster Secrets is for this Application. One whose URL we cannot see may be. */
function serves({ body }: Resource, spec: Untyped): boolean {
  const type = labelsOf(body)['argocd.argoproj.io/secret-type'];
  if (type === 'cluster')
    return spec?.destination?.server !== 'https://kubernetes.default.svc' && spec?.destination?.name !== 'in-cluster';
  const url = plainUrl(text(body.stringData?.url) || Buffer.from(text(body.data?.url), 'base64').toString());
  return [spec?.source, ...list(spec?.sources)]
    .map((source) => plainUrl(text(source?.repoURL)))
    .some((used) => used !== '' && (type === 'repo-creds' || url === '' ? used.startsWith(url) : used === url));
}

/** Argo CD accepts any Application, and only later reports that its project, its repository or its cluster is unknown. */
export const argoCdBeforeApplication: Rule = (objects) => {
  const applications = [...objects.ofKind(ARGO, 'Application'), ...objects.ofKind(ARGO, 'ApplicationSet')];
  if (applications.length === 0) return [];
  const argoCd = objects
    .view(workloads)
    .filter(
      ({ resource, life }) => life === 'service' && labelsOf(resource.body)['app.kubernetes.io/part-of'] === 'argocd',
    );
  const secrets = objects.ofKind('', 'Secret').filter(({ body }) => 'argocd.argoproj.io/secret-type' in labelsOf(body));

  return applications.flatMap((application): Edge[] => {
    const spec = application.kind === 'Application' ? application.body.spec : application.body.spec?.template?.spec;
    // With Applications in any namespace, the project is in Argo CD's namespace and not the Application's.
    const projects = objects.ofKind(ARGO, 'AppProject').filter(({ name }) => name === spec?.project);
    const project =
      objects.find(ARGO, 'AppProject', application.namespace, spec?.project) ??
      (projects.length === 1 ? projects[0] : undefined);
    return [
      ...argoCd.map(({ resource }) => ready(resource, application, 'Argo CD must be running to sync it')),
      ...(project ? [ready(project, application, 'it belongs to that project')] : []),
      ...secrets
        .filter((secret) => serves(secret, spec))
        .map((secret) => ready(secret, application, 'Argo CD needs that Secret to sync it')),
    ];
  });
};
