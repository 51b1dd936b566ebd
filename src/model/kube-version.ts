import { ObjectIndex } from './object-index';

/**
 * The minor version of Kubernetes that the objects go to, such as 31 for 1.31. Undefined where nobody said, or where
 * the charts of the cluster disagree.
 */
export function kubeVersionOf({ platform, units }: ObjectIndex): number | undefined {
  if (platform.kubeVersion !== undefined) return platform.kubeVersion;
  const stated = new Set(units.flatMap(({ kubeVersion }) => kubeVersion ?? []));
  return stated.size === 1 ? [...stated][0] : undefined;
}
