import { warningAt } from '../../findings/finding';
import { labelOf } from '../../manifest/resource';
import { ObjectIndex } from '../../model/object-index';
import { allReferences } from '../../model/references';
import { NETWORKING } from '../../model/references/routes';
import { resolve } from '../../model/resolve';
import { controllersFor } from '../../model/routes/ingress-controllers';
import { show } from '../../schema/field-report';
import { Check } from '../check';
import { meantClass } from './misspelt-class';

/** The classes that platforms bring themselves, and placeholders that some tool fills in. */
const NOT_OURS_TO_JUDGE = /^(|gce|gce-internal|openshift-default|webapprouting\..*)$|[^\w.-]/;

function isServed(objects: ObjectIndex, className: string): boolean {
  return controllersFor(objects, className).some(({ workloads }) => workloads.length > 0);
}

/** An input that installs no controller leaves that to the cluster. */
export const unservedClass: Check = ({ objects }) => {
  const classes = objects.ofKind(NETWORKING, 'IngressClass').map(({ name }) => name);
  if (classes.length === 0) return [];
  const unknown = allReferences(objects, 'route-class').filter((reference) => {
    const { from, kind, name } = reference;
    const isJudged = kind === 'IngressClass' && !from.external && !NOT_OURS_TO_JUDGE.test(name);
    return isJudged && resolve(objects, reference).status === 'missing';
  });
  const served = unknown.length > 0 ? classes.filter((name) => isServed(objects, name)) : [];
  if (served.length === 0) return [];
  const fix = `use ${served.slice(0, 5).join(' or ')}, or waive this if the cluster has such a controller`;
  return unknown.flatMap(({ from, name }) => {
    if (isServed(objects, name) || objects.view(meantClass)(name)) return [];
    const cause = `${labelOf(from)} has the class ${show(name)}, which no controller in the input serves`;
    return warningAt(from, 'ingress-class-unserved', cause, fix);
  });
};
