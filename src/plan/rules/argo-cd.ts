import { appendTo, list, text } from '../../manifest/json';
import { labelsOf, Resource } from '../../manifest/resource';
import { deploysToOwnCluster, SECRET_TYPE_LABEL } from '../../model/ecosystems/argo-cd';
import { applicationsIn, applicationSpecOf } from '../../model/references/others';
import { resourcesOf, Workload, workloads } from '../../model/workloads';
import { Edge, Hazard, MAY_HANG, Preference, present, ready, Rule, Vertex } from '../edge';
import { afterAll, alongReferences, SILENT } from './connect';

function plainUrl(url: string): string {
  return url.toLowerCase().replace(/(\.git)?\/?$/, '');
}

/** Argo CD tries an Application again until all is in place, so pins may put both into one wave. */
function beforeApplication(reason: string, hazard?: Hazard): (before: Vertex, application: Resource) => Edge[] {
  return (before, application) => [
    ready(before, application, reason, SILENT),
    present(before, application, reason, { preference: Preference.STRONG, hazard }),
  ];
}

/** Argo CD accepts any Application, and only later reports that its project is unknown. */
export const projectBeforeApplication = alongReferences(['project'], (project, { from }) =>
  beforeApplication('it belongs to that project', MAY_HANG)(project, from),
);

/** What a repository or cluster Secret is for: every other cluster, one URL, or every URL with a start. */
function audienceOf({ body }: Resource): string {
  const type = labelsOf(body)[SECRET_TYPE_LABEL];
  if (type === 'cluster') return 'clusters';
  const url = plainUrl(text(body.stringData?.url) || Buffer.from(text(body.data?.url), 'base64').toString());
  // One whose URL we cannot see may be for any.
  return type === 'repo-creds' || url === '' ? `^${url}` : `=${url}`;
}

/** The same goes for its repository and its cluster. */
export const secretBeforeApplication: Rule = (objects) => {
  const applications = applicationsIn(objects);
  if (applications.length === 0) return [];
  const [secrets, users] = [new Map<string, Resource[]>(), new Map<string, Resource[]>()];
  for (const secret of objects.ofKind('', 'Secret'))
    if (SECRET_TYPE_LABEL in labelsOf(secret.body)) appendTo(secrets, audienceOf(secret), secret);
  const lengths = [...new Set([...secrets.keys()].filter((key) => key[0] === '^').map(({ length }) => length))];
  for (const application of secrets.size > 0 ? applications : []) {
    const spec = applicationSpecOf(application);
    const urls = [spec?.source, ...list(spec?.sources)].map((source) => plainUrl(text(source?.repoURL)));
    const audiences = urls
      .filter(Boolean)
      .flatMap((url) => [`=${url}`, ...lengths.map((length) => `^${url}`.slice(0, length))]);
    if (!deploysToOwnCluster({ ...application.body, spec })) audiences.push('clusters');
    for (const audience of new Set(audiences)) appendTo(users, audience, application);
  }
  const connect = beforeApplication('Argo CD needs that Secret to sync it');
  return [...secrets].flatMap(([key, needed]) => afterAll(`Secrets for ${key}`, needed, users.get(key) ?? [], connect));
};

export const argoCdBeforeApplication: Rule = (objects) => {
  const applications = applicationsIn(objects);
  if (applications.length === 0) return [];
  const isOfArgoCd = ({ resource, life }: Workload): boolean =>
    life === 'service' && labelsOf(resource.body)['app.kubernetes.io/part-of'] === 'argocd';
  const argoCd = resourcesOf(objects.view(workloads).filter(isOfArgoCd));
  return afterAll('Argo CD', argoCd, applications, beforeApplication('Argo CD must be running to sync it'));
};
