import { appendTo, record, text } from '../../manifest/json';
import { annotationOf, Resource } from '../../manifest/resource';
import { ObjectIndex } from '../../model/object-index';
import { classNameOf, NETWORKING } from '../../model/references/routes';
import { targetBy } from '../../model/resolve';
import { classOf } from '../../model/routes/ingress-controllers';

export const ALB = 'alb.ingress.kubernetes.io/';

/** The IngressClassParams of an Ingress's class, which overrule its annotations. */
export function classParamsOf(objects: ObjectIndex, ingress: Resource): Resource | undefined {
  const ingressClass = classOf(objects, ingress);
  return ingressClass && targetBy(objects, ingressClass, 'class-parameters');
}

function isOfAlb(objects: ObjectIndex, ingress: Resource): boolean {
  const className = classNameOf(ingress);
  const controller = classOf(objects, ingress)?.body.spec?.controller;
  if (controller !== undefined) return /\/alb$/.test(text(controller));
  if (className === 'alb') return true;
  const annotated = (): boolean =>
    Object.keys(record(ingress.body.metadata?.annotations)).some((key) => key.startsWith(ALB));
  return className !== 'nginx' && className !== 'traefik' && annotated();
}

/** The Ingresses of each load balancer, in the order in which it tries their rules. */
export function albGroups(objects: ObjectIndex): Resource[][] {
  const groups = new Map<unknown, Resource[]>();
  for (const ingress of objects.ofKind(NETWORKING, 'Ingress').filter((each) => isOfAlb(objects, each))) {
    const ofClass = classParamsOf(objects, ingress)?.body.spec?.group?.name;
    appendTo(groups, ofClass ?? annotationOf(ingress.body, `${ALB}group.name`) ?? ingress, ingress);
  }
  const orderOf = ({ body }: Resource): number => Number(annotationOf(body, `${ALB}group.order`)) || 0;
  return [...groups.values()].map((members) =>
    members.sort((a, b) => orderOf(a) - orderOf(b) || (a.key < b.key ? -1 : 1)),
  );
}
