import { resourcesDefinedBy } from '../../model/provides';
import { allReferences } from '../../model/references';
import { targetBy, targetsOf } from '../../model/resolve';
import { selectedBy, resourcesOf } from '../../model/workloads';
import { CATCHES_UP, Edge, HANGS_WITHOUT, present, ready, Rule } from '../edge';
import { REJECTED } from './connect';

/** An APIService is Available only while its backend answers, and until then its API does not exist. */
export const apiServiceOrder: Rule = (objects) =>
  objects.ofKind('apiregistration.k8s.io', 'APIService').flatMap((api): Edge[] => {
    const service = targetBy(objects, api, 'server');
    const backends = service ? [service, ...resourcesOf(selectedBy(objects, service))] : [];
    const served = resourcesDefinedBy(objects, api);
    return [
      ...backends.map((backend) => present(backend, api, 'that serves it', HANGS_WITHOUT)),
      ...served.map((user) => ready(api, user, 'that serves its API', { hazard: REJECTED })),
    ];
  });

export const metricsBeforeAutoscaler: Rule = (objects) =>
  allReferences(objects, 'metrics-api').flatMap((reference) =>
    targetsOf(objects, reference).map((api) => ready(api, reference.from, 'that serves its metrics', CATCHES_UP)),
  );
