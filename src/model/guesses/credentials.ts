// The Secrets that Argo CD may need for an Application. None is a reference: an Application names no Secret, its
// repository may be public, and a Secret's URL may be hidden.
import { normalizeRepoUrl } from '../../deployers/argo-cd/repo-url';
import { appendTo, list, text } from '../../manifest/json';
import { labelsOf, Resource } from '../../manifest/resource';
import { deploysToOwnCluster, SECRET_TYPE_LABEL } from '../ecosystems/argo-cd';
import { ObjectIndex } from '../object-index';
import { applicationsIn, applicationSpecOf } from '../references/others';

export interface Credentials {
  readonly audience: string;
  readonly secrets: readonly Resource[];
  readonly applications: readonly Resource[];
}

/** What a repository or cluster Secret is for: every other cluster, one URL, or every URL with a start. */
function audienceOf({ body }: Resource): string {
  const type = labelsOf(body)[SECRET_TYPE_LABEL];
  if (type === 'cluster') return 'clusters';
  const url = normalizeRepoUrl(text(body.stringData?.url) || Buffer.from(text(body.data?.url), 'base64').toString());
  // One whose URL we cannot see may be for any.
  return type === 'repo-creds' || url === '' ? `^${url}` : `=${url}`;
}

export function credentialsOfApplications(objects: ObjectIndex): Credentials[] {
  const applications = applicationsIn(objects);
  if (applications.length === 0) return [];
  const [secrets, users] = [new Map<string, Resource[]>(), new Map<string, Resource[]>()];
  for (const secret of objects.ofKind('', 'Secret'))
    if (SECRET_TYPE_LABEL in labelsOf(secret.body)) appendTo(secrets, audienceOf(secret), secret);
  const lengths = [...new Set([...secrets.keys()].filter((key) => key[0] === '^').map(({ length }) => length))];
  for (const application of secrets.size > 0 ? applications : []) {
    const spec = applicationSpecOf(application);
    const urls = [spec?.source, ...list(spec?.sources)].map((source) => normalizeRepoUrl(text(source?.repoURL)));
    const audiences = urls
      .filter(Boolean)
      .flatMap((url) => [`=${url}`, ...lengths.map((length) => `^${url}`.slice(0, length))]);
    if (!deploysToOwnCluster({ ...application.body, spec })) audiences.push('clusters');
    for (const audience of new Set(audiences)) appendTo(users, audience, application);
  }
  return [...secrets].map(([audience, found]) => ({
    audience,
    secrets: found,
    applications: users.get(audience) ?? [],
  }));
}
