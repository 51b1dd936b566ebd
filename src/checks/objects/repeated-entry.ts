import { errorAt, Finding, warningAt } from '../../findings/finding';
import { list, Untyped } from '../../manifest/json';
import { isBuiltInGroup } from '../../manifest/kinds';
import { labelOf, Resource } from '../../manifest/resource';
import { ObjectIndex } from '../../model/object-index';
import { workloads } from '../../model/workloads';
import { Check } from '../check';
import { applyMethodOf } from '../deployer';
import { show } from '../../schema/field-report';
import { CONTAINERS } from '../../schema';
import { Shape, keyOfItem } from '../../schema/shape';

const KEYED_LISTS = Object.entries(CONTAINERS.fields!).filter(([, shape]) => shape.key);

function firstRepeated(entries: unknown, shape: Shape): string | undefined {
  if (list(entries).length < 2) return undefined;
  const seen = new Set<string | undefined>();
  return list(entries)
    .map((entry) => keyOfItem(entry, shape))
    .find((key) => seen.size === seen.add(key).size);
}

function repeated(objects: ObjectIndex, resource: Resource, container: Untyped, what: string): Finding {
  const isCertain = applyMethodOf(objects, resource) === 'server-side';
  return (isCertain ? errorAt : warningAt)(
    resource,
    'repeated-entry',
    `the container ${show(container.name)} of ${labelOf(resource)} has ${what} twice, which server-side apply rejects`,
    'keep only the last of them: cdk8s-waves apply and Flux are server-side, and so is Argo CD with ServerSideApply=true',
  );
}

const LISTS = KEYED_LISTS.map(([field]) => field);

function hasLongList(container: Untyped): boolean {
  for (let index = 0; index < LISTS.length; index++) if (container[LISTS[index]]?.length > 1) return true;
  return false;
}

/** Client-side apply lets a container repeat a variable or a port, so charts do, mostly to override a default. */
export const repeatedEntry: Check = ({ objects }) =>
  objects
    .view(workloads)
    .filter(({ containers }) => containers.some(hasLongList))
    .filter(({ resource }) => !resource.external && isBuiltInGroup(resource.group))
    .flatMap(({ resource, containers }) =>
      containers.flatMap((container) =>
        KEYED_LISTS.flatMap(([field, shape]) => {
          const key = firstRepeated(container[field], shape);
          return key ? repeated(objects, resource, container, `the entry ${show(key)} of ${field}`) : [];
        }),
      ),
    );
