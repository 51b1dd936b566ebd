import { TraefikProps, TraefikServiceType } from './props';

const DEFAULT_VERSION = 'v3.7.9';

/** The class that Traefik assumes for an IngressRoute, or an Ingress, that names none. */
export const STOCK_CLASS = 'traefik';

/** The entry points' ports, which need no privilege. `traefik` is the one for probes, and is not in the Service. */
export const PORTS = { web: 8000, websecure: 8443, traefik: 8080 };

/** The props, with the defaults that several objects share filled in. */
export interface Settings extends TraefikProps {
  readonly name: string;
  readonly namespace: string;
  readonly className: string;
  readonly classAliases: string[];
  readonly replicas: number;
  readonly image: string;
  readonly httpsRedirect: boolean;
  readonly serviceType: TraefikServiceType;
  /** Tells this Traefik from others in the cluster. */
  readonly instance: string;
  /** The selector of upstream's chart, so that a Helm release can be taken over in place. */
  readonly labels: Record<string, string>;
}

export function hasTagOrDigest(image: string): boolean {
  return /[:@][^/]*$/.test(image);
}

export function settingsOf(props: TraefikProps, defaultReplicas: number): Settings {
  const {
    name = 'traefik',
    namespace = 'traefik',
    image = 'docker.io/library/traefik',
    version = DEFAULT_VERSION,
  } = props;
  const className = props.className ?? name;
  const instance = `${name}-${namespace}`;
  return {
    ...props,
    name,
    namespace,
    className,
    classAliases: [...new Set(props.classAliases)].filter((alias) => alias !== className),
    replicas: props.replicas ?? defaultReplicas,
    image: hasTagOrDigest(image) ? image : `${image}:${String(version).replace(/^v?/, 'v')}`,
    httpsRedirect: props.httpsRedirect ?? true,
    serviceType: props.serviceType ?? TraefikServiceType.LOAD_BALANCER,
    instance,
    labels: { 'app.kubernetes.io/name': 'traefik', 'app.kubernetes.io/instance': instance },
  };
}

/** The metadata of an object in Traefik's namespace. */
export function metadataOf({ name, namespace, labels }: Settings): {
  name: string;
  namespace: string;
  labels: Record<string, string>;
} {
  return { name, namespace, labels };
}

/** The address to report in status, or undefined where Traefik reads it from its Service. A ClusterIP Service has none that it would take. */
export function publishedAddressOf({ publishedAddress, serviceType, name, namespace }: Settings): string | undefined {
  return publishedAddress ?? (serviceType === TraefikServiceType.CLUSTER_IP ? `${name}.${namespace}.svc` : undefined);
}
