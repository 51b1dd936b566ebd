import { PropNames } from '../chart/prop-names';
import { PropChecker } from '../common/prop-checker';
import { TraefikCrds } from './crd-source';
import { TraefikProps } from './props';

export const TRAEFIK_PROPS: PropNames<TraefikProps> = {
  name: true,
  namespace: true,
  className: true,
  defaultClass: true,
  classAliases: true,
  replicas: true,
  version: true,
  image: true,
  imagePullSecrets: true,
  crds: true,
  httpsRedirect: true,
  gateway: true,
  serviceType: true,
  serviceAnnotations: true,
  publishedAddress: true,
  preserveClientAddress: true,
  trustedProxyCidrs: true,
  placement: true,
  resources: true,
  runAsUser: true,
  runAsGroup: true,
  omitUserAndGroup: true,
  serviceAccountAnnotations: true,
  extraArgs: true,
};

/** The props without those of the wrong shape, which are reported. */
export function wellShaped<Props extends TraefikProps>(check: PropChecker, props: Props): Props {
  const { gateway, placement } = props;
  check.known('gateway', gateway, { tlsSecretNames: true });
  check.known('resources', props.resources, { requests: true, limits: true });
  check.known('placement', placement, {
    nodeSelector: true,
    tolerations: true,
    affinity: true,
    priorityClassName: true,
  });
  for (const prop of ['defaultClass', 'httpsRedirect', 'preserveClientAddress', 'omitUserAndGroup'] as const) {
    if (!['undefined', 'boolean'].includes(typeof props[prop]))
      check.refuse('invalid-value', `${prop} is ${JSON.stringify(props[prop])}`, 'use true or false');
  }
  return {
    ...props,
    classAliases: check.list('classAliases', props.classAliases),
    imagePullSecrets: check.list('imagePullSecrets', props.imagePullSecrets),
    trustedProxyCidrs: check.list('trustedProxyCidrs', props.trustedProxyCidrs),
    extraArgs: check.list('extraArgs', props.extraArgs),
    crds: check.made('crds', props.crds, TraefikCrds),
    gateway: gateway && { tlsSecretNames: check.list('gateway.tlsSecretNames', gateway.tlsSecretNames) },
    placement: placement && { ...placement, tolerations: check.list('placement.tolerations', placement.tolerations) },
  };
}
