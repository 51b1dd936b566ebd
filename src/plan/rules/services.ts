import { list, text } from '../../manifest/json';
import { Edge, HANGS_WITHOUT, Preference, present, Rule } from '../edge';
import { customResourcesBehind } from '../../model/operators';
import { argumentsOf, backendsOf, workloads } from '../../model/workloads';

/** Ingress controllers that take `--publish-service` exit when that Service is missing. Traefik's flag differs, and so does its behaviour. */
export const serviceBeforeWorkload: Rule = (objects) =>
  objects.view(workloads).flatMap((workload): Edge[] => {
    const { resource } = workload;
    const edges: Edge[] = [];
    const published = /(?:^| )--publish-service[= ]([^\s/]+)\/(\S+)/.exec(argumentsOf(workload).join(' '));
    const service =
      published &&
      objects.find('', 'Service', published[1].includes('$(') ? resource.namespace : published[1], published[2]);
    if (service)
      edges.push(present(service, resource, 'it exits without the Service that it publishes', HANGS_WITHOUT));
    const governing =
      resource.kind === 'StatefulSet' &&
      objects.find('', 'Service', resource.namespace, resource.body.spec?.serviceName);
    if (governing && governing.body.spec?.clusterIP === 'None')
      edges.push(present(governing, resource, 'its pods find each other through that Service'));
    return edges;
  });

/** `db:5432`, `http://db/` and `db.shop.svc`. A bare word counts only as the value of a variable that is named for a host. */
const ADDRESS =
  /(?:^|[\s=,@]|\/\/)([a-z][-a-z0-9]*)(?:\.([a-z0-9][-a-z0-9]*))?(?:\.svc\b|:\d)|:\/\/([a-z][-a-z0-9]*)(?:\.([a-z0-9][-a-z0-9]*))?(?=\/|\s|$)/g;
const HOST_VARIABLE = /HOST|ADDR|SERVER|ENDPOINT/i;

/** A pod is often not ready until what it calls answers, so the callee must not come in a later wave. */
export const calleeBeforeCaller: Rule = (objects) => {
  const edges: Edge[] = [];
  for (const workload of objects.view(workloads)) {
    const { resource, containers } = workload;
    const words = argumentsOf(workload);
    for (const { env } of containers) {
      for (const variable of list(env))
        words.push(HOST_VARIABLE.test(text(variable?.name)) ? `${text(variable.value)}:0` : text(variable?.value));
    }
    if (words.length === 0) continue;
    for (const match of words.join(' ').matchAll(ADDRESS)) {
      const [name, namespace] = [match[1] ?? match[3], match[2] ?? match[4] ?? resource.namespace];
      const service = objects.find('', 'Service', namespace, name);
      const backends = service ? backendsOf(objects, service) : [];
      // A workload is often told its own address, and must not follow its LoadBalancer into the last wave for that.
      if (backends.includes(workload)) continue;
      for (const needed of service
        ? [service, ...backends.map((backend) => backend.resource)]
        : customResourcesBehind(objects, namespace, name)) {
        edges.push(present(needed, resource, `it calls Service ${name}`, { preference: Preference.SILENT }));
      }
    }
  }
  return edges;
};
