import { isRecord, list, Untyped } from '../../manifest/json';
import { containersOf } from '../../model/pods';
import { Syntax } from '../../manifest/syntax';

export const IMAGE_REGISTRY: Syntax = {
  expected:
    'a host with an optional port and path, such as registry.example.com/mirror, with no scheme or trailing "/"',
  accepts: (value) =>
    typeof value === 'string' &&
    /^[A-Za-z0-9]([A-Za-z0-9.-]*[A-Za-z0-9])?(:\d+)?(\/[a-z0-9]([a-z0-9._-]*[a-z0-9])?)*$/.test(value),
};

const DOCKER_HUB = ['docker.io', 'index.docker.io'];

/** The image with its registry replaced. Its path, tag and digest stay. */
export function inRegistry(image: string, registry: string): string {
  if (image.startsWith(`${registry}/`)) return image;
  const parts = image.split('/');
  const host = parts.length > 1 && /[.:A-Z]|^localhost$/.test(parts[0]) ? parts.shift()! : DOCKER_HUB[0];
  // Only Docker Hub itself knows that `redis` is short for `library/redis`.
  if (DOCKER_HUB.includes(host) && parts.length === 1) parts.unshift('library');
  return [registry, ...parts].join('/');
}

/** Points a pod's containers and image volumes at another registry, in place. */
export function moveImages(podSpec: Record<string, Untyped>, registry: string): void {
  const move = (holder: unknown, field: string): void => {
    if (isRecord(holder) && holder[field] && typeof holder[field] === 'string')
      holder[field] = inRegistry(holder[field], registry);
  };
  for (const container of containersOf(podSpec)) move(container, 'image');
  for (const volume of list(podSpec.volumes)) move(volume?.image, 'reference');
}
