import { inRegistry } from '../chart/manifests/images';
import { Metadata } from '../common/emit';
import { ComputeResources } from '../common/props';
import { Listeners, listenersOf } from './entry-points';
import { TraefikProps } from './props';
import { Service, servicesOf, TraefikServiceType } from './services';

/** The first release of its line with every security fix that we know of. */
export const DEFAULT_VERSION = 'v3.7.13';

const DEFAULT_RESOURCES = { requests: { cpu: '100m', memory: '128Mi' }, limits: { memory: '1Gi' } };

/** The props, with the defaults that several objects share filled in. */
export interface Settings extends TraefikProps {
  readonly name: string;
  readonly namespace: string;
  readonly className: string;
  readonly classAliases: string[];
  /** With its registry and its tag or digest. */
  readonly imageReference: string;
  readonly httpsRedirect: boolean;
  readonly resources: ComputeResources;
  readonly extraArgs: string[];
  readonly listeners: Listeners;
  /** The main Service is the first. */
  readonly allServices: Service[];
  /** The entry points on which a route has an allow-list. It grows as routes are added. */
  readonly allowListed: Set<string>;
  /** Tells this Traefik from others in the cluster. */
  readonly instance: string;
  /** The selector of upstream's chart, so that a Helm release can be taken over in place. */
  readonly labels: Record<string, string>;
  /** The metadata of an object in Traefik's namespace. */
  readonly metadata: Metadata;
}

export function hasTagOrDigest(image: string): boolean {
  return /[:@][^/]*$/.test(image);
}

function imageOf(props: TraefikProps): string {
  const { image = 'docker.io/library/traefik', version = DEFAULT_VERSION, imageRegistry } = props;
  const tagged = hasTagOrDigest(image) ? image : `${image}:${version.replace(/^v?/, 'v')}`;
  return imageRegistry ? inRegistry(tagged, imageRegistry) : tagged;
}

export function settingsOf(props: TraefikProps): Settings {
  const { name = 'traefik', namespace = 'traefik', className = name, extraArgs = [] } = props;
  const instance = `${name}-${namespace}`;
  const labels = { 'app.kubernetes.io/name': 'traefik', 'app.kubernetes.io/instance': instance };
  const listeners = listenersOf(props.entryPoints ?? {}, extraArgs);
  return {
    ...props,
    name,
    namespace,
    className,
    classAliases: [...new Set(props.classAliases)].filter((alias) => alias !== className),
    imageReference: imageOf(props),
    httpsRedirect: props.httpsRedirect ?? true,
    resources: props.resources ?? DEFAULT_RESOURCES,
    extraArgs,
    listeners,
    allServices: servicesOf(name, props, listeners.entryPoints),
    allowListed: new Set(),
    instance,
    labels,
    metadata: { name, namespace, labels },
  };
}

/** The address to report in status, or undefined where Traefik reads it from its Service. */
export function publishedAddressOf({ publishedAddress, allServices, name, namespace }: Settings): string | undefined {
  // A ClusterIP Service has none that Traefik would take.
  const isClusterIp = allServices[0].serviceType === TraefikServiceType.CLUSTER_IP;
  return publishedAddress ?? (isClusterIp ? `${name}.${namespace}.svc` : undefined);
}
