import { isCrd, Resource } from '../../manifest/resource';
import { ObjectIndex } from '../../model/object-index';
import { allReferences } from '../../model/references';
import { resolve } from '../../model/resolve';
import { admissionWebhooks, conversionWebhookOf, Webhook } from '../../model/webhooks';
import { resourcesOf, selectedBy } from '../../model/workloads';

/** The webhooks among the files that the error may be about. */
function webhooksIn(objects: ObjectIndex, error: string): Webhook[] {
  const name = /failed calling webhook "([^"]+)"/.exec(error)?.[1];
  if (name) return objects.view(admissionWebhooks).filter(({ entries }) => entries.some((each) => each.name === name));
  const [, group, kind] = /conversion webhook for ([^/\s]+)\/\S+ Kind=(\w+)/.exec(error) ?? [];
  const isOfKind = ({ body }: Resource): boolean => body.spec?.group === group && body.spec.names?.kind === kind;
  return objects.own
    .filter((each) => kind && isCrd(each) && isOfKind(each))
    .flatMap((crd) => conversionWebhookOf(objects, crd) ?? []);
}

/**
 * Whether this run changes what the error says is down: a webhook's configuration, its Service, its pods or their
 * certificate, or what those refer to. Then the run must go on, or it could never be mended.
 */
export function mayEndOutage(objects: ObjectIndex, error: string, changes: readonly { resource: Resource }[]): boolean {
  const parts = new Set<Resource | undefined>(
    webhooksIn(objects, error).flatMap((each) => [
      each.configuration,
      each.service,
      ...each.backends,
      ...each.injectors,
    ]),
  );
  // An operator may register its webhook by itself, and then only the address tells.
  const [, name, namespace] = /https:\/\/([-\w]+)\.([-\w]+)\.svc/.exec(error) ?? [];
  const service = name && objects.find('', 'Service', namespace, name);
  if (service) for (const part of [service, ...resourcesOf(selectedBy(objects, service))]) parts.add(part);
  for (const reference of allReferences(objects).filter(({ from }) => parts.has(from))) {
    const { object, makers } = resolve(objects, reference);
    for (const part of [object, ...makers]) parts.add(part);
  }
  const keys = new Set([...parts].map((part) => part?.key));
  return changes.some(({ resource }) => keys.has(resource.key));
}
