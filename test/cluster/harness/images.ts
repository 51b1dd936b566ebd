import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import './cluster';

/** On every node from the start. */
export const BUSYBOX_IMAGE = 'docker.io/library/busybox:1.37';

export interface Image {
  readonly entrypoint?: string[];
  /** Path in the image to file on this machine, or to the name of a program on PATH. Libraries come along. */
  readonly files?: Record<string, string>;
  readonly user?: string;
}

const tagOfContent = new Map<string, string>();
const contentOfTag = new Map<string, string>();

function locate(program: string): string {
  if (program.includes('/')) return program;
  const found = process.env
    .PATH!.split(delimiter)
    .map((folder) => join(folder, program))
    .find(existsSync);
  if (!found) throw new Error(`${program} is not on PATH`);
  return found;
}

/** containerd knows images by their full names only. */
function qualified(tag: string): string {
  if (!tag.includes('/')) return `docker.io/library/${tag}`;
  return /^[^/]*[.:][^/]*\//.test(tag) ? tag : `docker.io/${tag}`;
}

/**
 * Puts BusyBox plus some files on the node under a tag, and returns the tag. Nothing can be pulled, so avoid `latest`
 * and `imagePullPolicy: Always`.
 */
export function importImage(tag: string, image: Image = {}): string {
  const [name, content] = [qualified(tag), JSON.stringify(image)];
  if (contentOfTag.get(name) === content) return tag;
  const twin = tagOfContent.get(content);
  if (twin && contentOfTag.get(twin) === content) {
    execFileSync('ctr', ['--namespace=k8s.io', 'images', 'tag', '--force', twin, name]);
  } else {
    const config = { Env: ['PATH=/usr/local/bin:/usr/bin:/bin'], Entrypoint: image.entrypoint, User: image.user };
    const files = Object.entries(image.files ?? {}).map(([path, file]) => `${path}=${locate(file)}`);
    execFileSync('bash', [join(__dirname, 'import-image.sh'), name, JSON.stringify(config), ...files]);
    tagOfContent.set(content, name);
  }
  contentOfTag.set(name, content);
  return tag;
}

/** The real Traefik, laid out as in its official image. `install` calls this for every Traefik tag in the bundles. */
export function importTraefik(tag: string): string {
  return importImage(tag, {
    entrypoint: ['traefik'],
    files: { '/usr/local/bin/traefik': process.env.TRAEFIK_BIN || 'traefik' },
  });
}

/** An image whose entry point is Node.js, for pods that a test writes as `args: ['-e', script]`. */
export function nodeImage(): string {
  return importImage('test.invalid/node:1', {
    entrypoint: ['node'],
    files: { '/usr/local/bin/node': process.execPath },
  });
}
