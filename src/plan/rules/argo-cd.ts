import { labelsOf, Resource } from '../../manifest/resource';
import { credentialsOfApplications } from '../../model/guesses/credentials';
import { applicationsIn } from '../../model/references/others';
import { resourcesOf, Workload, workloads } from '../../model/workloads';
import { Edge, Hazard, MAY_HANG, Preference, present, ready, Rule, Vertex } from '../edge';
import { afterAll, alongReferences, SILENT } from './connect';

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

/** The same goes for its repository and its cluster. */
export const secretBeforeApplication: Rule = (objects) => {
  const connect = beforeApplication('Argo CD needs that Secret to sync it');
  return credentialsOfApplications(objects).flatMap(({ audience, secrets, applications }) =>
    afterAll(`Secrets for ${audience}`, secrets, applications, connect),
  );
};

export const argoCdBeforeApplication: Rule = (objects) => {
  const applications = applicationsIn(objects);
  if (applications.length === 0) return [];
  const isOfArgoCd = ({ resource, life }: Workload): boolean =>
    life === 'service' && labelsOf(resource.body)['app.kubernetes.io/part-of'] === 'argocd';
  const argoCd = resourcesOf(objects.view(workloads).filter(isOfArgoCd));
  return afterAll('Argo CD', argoCd, applications, beforeApplication('Argo CD must be running to sync it'));
};
