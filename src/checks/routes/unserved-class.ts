import { warningAt } from '../../findings/finding';
import { labelOf } from '../../manifest/resource';
import { allReferences } from '../../model/references';
import { NETWORKING } from '../../model/references/routes';
import { isUnserved, isServed } from '../../model/routes/ingress-controllers';
import { show } from '../../schema/field-report';
import { Check } from '../check';
import { meantClass } from './misspelt-class';

/** An input that installs no controller leaves that to the cluster. */
export const unservedClass: Check = ({ objects }) => {
  const classes = objects.ofKind(NETWORKING, 'IngressClass').map(({ name }) => name);
  if (classes.length === 0) return [];
  const unknown = allReferences(objects, 'route-class').filter(
    ({ from, kind, name }) => kind === 'IngressClass' && !from.external && isUnserved(objects, name),
  );
  const served = unknown.length > 0 ? classes.filter((name) => isServed(objects, name)) : [];
  if (served.length === 0) return [];
  const fix = `use ${served.slice(0, 5).join(' or ')}, or waive this if the cluster has such a controller`;
  return unknown.flatMap(({ from, name }) => {
    if (objects.view(meantClass)(name)) return [];
    const cause = `${labelOf(from)} has the class ${show(name)}, which no controller in the input serves`;
    return warningAt(from, 'ingress-class-unserved', cause, fix);
  });
};
