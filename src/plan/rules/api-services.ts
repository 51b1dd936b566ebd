import { list, text } from '../../manifest/json';
import { Resource } from '../../manifest/resource';
import { resourcesDefinedBy } from '../../model/provides';
import { targetBy } from '../../model/resolve';
import { selectedBy, resourcesOf } from '../../model/workloads';
import { Edge, HANGS_WITHOUT, present, ready, Rule } from '../edge';
import { REJECTED } from './connect';

function metricsApisOf({ body }: Resource): string[] {
  const types = list(body.spec?.metrics).map((metric) => text(metric?.type));
  return (types.length > 0 ? types : ['Resource']).map((type) =>
    type.endsWith('Resource') ? 'metrics.k8s.io' : `${type === 'External' ? 'external' : 'custom'}.metrics.k8s.io`,
  );
}

/** An APIService is Available only while its backend answers, and until then its API does not exist. */
export const apiServiceOrder: Rule = (objects) =>
  objects.ofKind('apiregistration.k8s.io', 'APIService').flatMap((api): Edge[] => {
    const service = targetBy(objects, api, 'server');
    const backends = service ? [service, ...resourcesOf(selectedBy(objects, service))] : [];
    const group = text(api.body.spec?.group);
    const served = resourcesDefinedBy(objects, api);
    const autoscalers = objects
      .ofKind('autoscaling', 'HorizontalPodAutoscaler')
      .filter((autoscaler) => metricsApisOf(autoscaler).includes(group));
    return [
      ...backends.map((backend) => present(backend, api, 'that serves it', HANGS_WITHOUT)),
      ...served.map((user) => ready(api, user, 'that serves its API', { hazard: REJECTED })),
      ...autoscalers.map((autoscaler) => ready(api, autoscaler, 'that serves its metrics', HANGS_WITHOUT)),
    ];
  });
