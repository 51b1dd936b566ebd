import { labelsOf, Resource } from '../../manifest/resource';
import { credentialsOfApplications } from '../../model/guesses/credentials';
import { applicationsIn } from '../../model/references/others';
import { ObjectIndex } from '../../model/object-index';
import { resourcesOf, Workload, workloads } from '../../model/workloads';
import { MAY_HANG, Preference, present, ready, Rule } from '../edge';
import { afterAll, alongReferences, SILENT } from './connect';

// Argo CD tries an Application again until all is in place, so nothing is made a gate for one.

const FIRST = { preference: Preference.STRONG };

function workloadsOfArgoCd(objects: ObjectIndex): Resource[] {
  const isOfArgoCd = ({ resource, life }: Workload): boolean =>
    life === 'service' && labelsOf(resource.body)['app.kubernetes.io/part-of'] === 'argocd';
  return resourcesOf(objects.view(workloads).filter(isOfArgoCd));
}

/**
 * Argo CD accepts any Application, and only later reports that its project is unknown. It cannot delete one whose
 * project has gone, so that gets a wave of its own, unless it follows Argo CD itself and would make a gate of it.
 */
export const projectBeforeApplication = alongReferences(['project'], (project, { from }, objects) => {
  const reason = 'it belongs to that project';
  const beside = present(project, from, reason, { ...FIRST, hazard: MAY_HANG });
  return objects.view(workloadsOfArgoCd).length > 0 ? beside : [ready(project, from, reason, SILENT), beside];
});

export const secretBeforeApplication: Rule = (objects) =>
  credentialsOfApplications(objects).flatMap(({ audience, secrets, applications }) =>
    afterAll(`Secrets for ${audience}`, secrets, applications, (before, application) =>
      present(before, application, 'Argo CD may need that Secret to sync it', { ...FIRST, guess: true }),
    ),
  );

export const argoCdBeforeApplication: Rule = (objects) => {
  const applications = applicationsIn(objects);
  const argoCd = applications.length > 0 ? objects.view(workloadsOfArgoCd) : [];
  return afterAll('Argo CD', argoCd, applications, (before, application) =>
    present(before, application, 'Argo CD must be running to sync it', FIRST),
  );
};
