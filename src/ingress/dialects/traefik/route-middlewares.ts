import { Construct } from 'constructs';
import { PropChecker } from '../../../common/prop-checker';
import { ClientAddressOptions } from '../../dialect-options';
import { warnOfHiddenClients } from '../shared';
import { IngressMiddleware } from '../../middleware';
import { isGuard, stepsOf } from '../../steps';
import { addSteps, idOf, Owner } from './objects';

export interface RouteMiddlewares {
  /** As an IngressRoute lists them. */
  readonly references: { name: string; namespace?: string }[];
  readonly guarded: boolean;
}

/** Checks middlewares and adds their objects, for a construct that writes an IngressRoute of its own. */
export function addRouteMiddlewares(
  scope: Construct,
  owner: Owner,
  middlewares: IngressMiddleware[],
  options: ClientAddressOptions = {},
): RouteMiddlewares {
  const steps = stepsOf(new PropChecker(scope), { middlewares });
  warnOfHiddenClients(scope, steps, options);
  const references = addSteps(scope, owner, steps).map((each) =>
    each.provider === undefined ? { name: each.name, namespace: each.namespace } : { name: idOf(each) },
  );
  return { references, guarded: steps.some(isGuard) };
}
