import { hasHealthCheck } from '../../model/health';
import { Edge, HANGS_WITHOUT, Preference, present, ready, Rule } from '../edge';
import { operated } from '../../model/operators';

/** Deletion runs in reverse, so an operator that comes first is still there to release its resources' finalizers. */
export const operatorBeforeResources: Rule = (objects) =>
  objects.view(operated).flatMap(({ resource, operators, reporters }): Edge[] => {
    const edges = operators.map((operator) =>
      ready(operator.resource, resource, `that operates ${resource.kind} objects`, {
        // One that only makes such objects, as many make Certificates, has a weaker claim than the one that reports on them.
        preference: reporters.length > 0 && !reporters.includes(operator) ? Preference.SILENT : Preference.WEAK,
      }),
    );
    if (reporters.length === 1 && hasHealthCheck(resource.group, resource.kind)) {
      edges.push(
        present(reporters[0].resource, resource, 'only that makes it healthy', {
          preference: Preference.STRONG,
          hazard: HANGS_WITHOUT.hazard,
        }),
      );
    }
    return edges;
  });
