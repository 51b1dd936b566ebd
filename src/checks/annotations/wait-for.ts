import { about, errorAt, Finding } from '../../findings/finding';
import { WAIT_FOR } from '../../manifest/annotations';
import { groupBy } from '../../manifest/json';
import { annotationOf, labelOf, Resource } from '../../manifest/resource';
import { closestWord } from '../../manifest/spelling';
import { ObjectIndex } from '../../model/object-index';
import { Wait, writtenWaits } from '../../model/references/waits';
import { resolve } from '../../model/resolve';
import { workloads } from '../../model/workloads';
import { show } from '../../schema/field-report';
import { Check } from '../check';

const FORM = 'write Kind/name or Kind/namespace/name, with commas between several, and =present if it need only exist';

const MAX_COMPARED = 200;

function byName({ all }: ObjectIndex): Map<string, Resource[]> {
  return groupBy(all, ({ name }) => name);
}

function problemOf(objects: ObjectIndex, { from, target, kinds }: Wait): [cause: string, fix: string] | undefined {
  if (!target) return ['which does not name an object', FORM];
  const { namespace = from.namespace, name } = target;
  const resolutions = kinds.map(([group, kind]) => resolve(objects, { group, kind, namespace, name }));
  if (resolutions.some(({ object }) => object === from)) return ['which is that object itself', 'remove it'];
  if (resolutions.some(({ status }) => status !== 'missing')) return undefined;
  const alike = kinds.flatMap((kind) => objects.ofKind(...kind).slice(0, MAX_COMPARED));
  const spelt = closestWord(
    name,
    alike.map((each) => each.name),
  );
  const meant = alike.find((each) => each.name === spelt) ?? objects.view(byName).get(name)?.[0];
  const fix = meant ? `did you mean ${labelOf(meant)}?` : 'add that object to the input, or remove the item';
  return ['but the input has no such object', fix];
}

function inPodTemplates(objects: ObjectIndex): Finding[] {
  return objects
    .view(workloads)
    .filter(
      ({ resource, podAnnotations }) =>
        WAIT_FOR in podAnnotations && !resource.external && !annotationOf(resource.body, WAIT_FOR),
    )
    .map(({ resource }) => {
      const cause = `${WAIT_FOR} is in the pod template of ${labelOf(resource)}, where nothing reads it`;
      return errorAt(resource, 'invalid-wait', cause, "move it to the object's own metadata.annotations");
    });
}

/** A wait that leads nowhere would be dropped, and the install would run without it. */
export const invalidWait: Check = ({ objects }) => [
  ...inPodTemplates(objects),
  ...objects.view(writtenWaits).flatMap((wait): Finding[] => {
    const problem = problemOf(objects, wait);
    if (!problem) return [];
    const cause = `${WAIT_FOR} of ${labelOf(wait.from)} has ${show(wait.item)}, ${problem[0]}`;
    return [about(errorAt(wait.from, 'invalid-wait', cause, problem[1]), wait.item)];
  }),
];
