import { hookOf } from '../../deployers/argo-cd/hooks';
import { list, record } from '../../manifest/json';
import { Resource } from '../../manifest/resource';
import { ObjectIndex } from '../object-index';
import { grantsOf, secretCreators } from '../rbac';
import { stageOf } from '../helm-hooks';
import { resourcesOf, Workload } from '../workloads';
import { callsOf } from './calls';

function touchesOnlySecrets(objects: ObjectIndex, job: Workload): boolean {
  const rules = grantsOf(objects, job).flatMap(({ roles }) => roles.flatMap(({ body }) => list(body.rules)));
  return rules.every((rule) => list(record(rule).resources).every((resource) => resource === 'secrets'));
}

/** The Sync hooks that put a certificate into a Secret, and show no need of anything but the API server. */
export function certificateMakers(objects: ObjectIndex): Set<Resource> {
  const makers = secretCreators(objects, 'task').filter((job) => {
    const { name, body } = job.resource;
    return (
      /cert|tls/.test(name) &&
      hookOf(body)?.phases[0] === 'Sync' &&
      !stageOf(objects, job.resource) &&
      touchesOnlySecrets(objects, job) &&
      !callsOf(objects, job).some(({ dialled }) => dialled)
    );
  });
  return new Set(resourcesOf(makers));
}
