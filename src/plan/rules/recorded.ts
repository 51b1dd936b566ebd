import { appendTo } from '../../manifest/json';
import { ObjectIndex } from '../../manifest/object-index';
import { labelOf, Resource } from '../../manifest/resource';
import { edge, Edge, Preference, Rule } from '../edge';
import { parseWaitComment } from '../link';

function byLabel(objects: ObjectIndex): Map<string, Resource[]> {
  const labelled = new Map<string, Resource[]>();
  for (const resource of objects.own) appendTo(labelled, labelOf(resource), resource);
  return labelled;
}

/** A bundle's comments are the only trace of dependencies that were declared in code. The waves may have been edited since, so these give way. */
export const recordedWaits: Rule = (objects) => {
  const edges: Edge[] = [];
  for (const resource of objects.own) {
    const wait = parseWaitComment(resource.comments);
    for (const before of wait ? (objects.view(byLabel).get(wait.label) ?? []) : []) {
      edges.push(
        edge(before, resource, wait!.strength, wait!.reason, { preference: Preference.SILENT, waveOnly: true }),
      );
    }
  }
  return edges;
};
