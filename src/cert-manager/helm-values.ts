import { isRecord, list, record, Untyped } from '../manifest/json';
import { HOST_NETWORK_STRATEGY } from './configure';
import { Component, mirrored, onLinux, optionsOf, pullSecretsOf, Settings, upstreamRepository } from './settings';

export type Values = Record<string, Untyped>;

/** The user's values over the two in which we differ from upstream's chart. */
export function withDefaultValues(values: Values | undefined, { namespace }: Settings): Values {
  // The chart refuses the old and the new spelling together.
  const crds = values?.installCRDs === undefined ? { enabled: true } : undefined;
  return merged({ crds, global: { leaderElection: { namespace } } }, values ?? {});
}

/** The stack's props as values of upstream's chart, over the user's. Its top level reaches the controller alone, so each component gets its own. */
export function withPropValues(values: Values, settings: Settings): Values {
  const image = (component: Component | 'acmesolver'): Values | undefined =>
    settings.imageRegistry ? { repository: mirrored(upstreamRepository(component), settings) } : undefined;

  const of = (component: Component): Values => {
    const { placement, resources, replicas, extraArgs, podLabels, serviceAccountAnnotations, port, hostNetwork } =
      optionsOf(settings, component);
    const { nodeSelector, tolerations, affinity } = onLinux(placement);
    const own = record(component === 'controller' ? values : values[component]);
    return {
      nodeSelector,
      tolerations: tolerations && [...list(own.tolerations), ...tolerations],
      affinity,
      image: image(component),
      resources,
      replicaCount: replicas,
      podDisruptionBudget:
        replicas !== undefined && replicas > 1 && !own.podDisruptionBudget
          ? { enabled: true, maxUnavailable: 1 }
          : undefined,
      extraArgs: extraArgs && [...list(own.extraArgs), ...extraArgs],
      podLabels,
      serviceAccount: serviceAccountAnnotations && { annotations: serviceAccountAnnotations },
      securePort: port,
      hostNetwork,
      strategy: hostNetwork ? HOST_NETWORK_STRATEGY : undefined,
    };
  };

  const pullSecrets = pullSecretsOf(settings);
  return merged(values, {
    global: {
      priorityClassName: settings.placement?.priorityClassName,
      imagePullSecrets: pullSecrets && [...list(values.global?.imagePullSecrets), ...pullSecrets],
    },
    ...of('controller'),
    webhook: of('webhook'),
    cainjector: of('cainjector'),
    startupapicheck: of('startupapicheck'),
    acmesolver: settings.imageRegistry ? { image: image('acmesolver') } : undefined,
  });
}

/** Merges as Helm does: maps field by field, anything else replaced, `null` kept. */
function merged(under: Values, over: Values): Values {
  const fields = new Map(Object.entries(under));
  for (const [key, value] of Object.entries(over)) {
    if (value !== undefined)
      fields.set(key, isRecord(value) && isRecord(fields.get(key)) ? merged(fields.get(key), value) : value);
  }
  return Object.fromEntries([...fields].filter(([, value]) => value !== undefined));
}
