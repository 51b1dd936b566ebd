import { ApiObject, Lazy } from 'cdk8s';
import { Construct } from 'constructs';
import { emitNamespace } from '../common/emit';
import type { IIngressDialect } from '../ingress/dialect';
import { IngressDialect } from '../ingress/ingress-dialect';
import { TraefikCrds } from './crd-source';
import { emitGateway, emitIngressClasses, emitService } from './exposure';
import { Flags, toArguments } from './flags';
import { emitRbac } from './rbac';
import { Settings } from './settings';
import { emitDeployment, StorePod } from './workload';

/** Adds the objects that both constructs have. `flags` is read at synthesis, because an issuer may still change them. */
export function install(
  scope: Construct,
  settings: Settings,
  flags: () => Flags,
  store?: StorePod,
): { deployment: ApiObject; service: ApiObject } {
  emitNamespace(scope, settings.namespace);
  (settings.crds ?? TraefikCrds.compact())._emit(scope);
  emitRbac(scope, settings);
  emitIngressClasses(scope, settings);
  const deployment = emitDeployment(
    scope,
    settings,
    Lazy.any({ produce: () => toArguments(flags(), settings.extraArgs) }),
    store,
  );
  const service = emitService(scope, settings);
  if (settings.gateway) emitGateway(scope, settings, deployment);
  return { deployment, service };
}

export function dialectOf({ httpsRedirect, preserveClientAddress, trustedProxyCidrs = [] }: Settings): IIngressDialect {
  // An allow-list sees a trusted proxy's own address unless it speaks the PROXY protocol, and we cannot know that it does.
  const seesClientAddress = preserveClientAddress && trustedProxyCidrs.length === 0;
  return IngressDialect.traefik({ controllerRedirects: httpsRedirect, seesClientAddress });
}
