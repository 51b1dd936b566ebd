import { posix } from 'node:path';
import type { k8s } from 'cdk8s-plus-28';
import { placed, Placement } from '../chart/placement';
import { list, sortedEntries, Untyped } from '../manifest/json';
import { Syntax } from '../manifest/syntax';
import { identityChecksum, IdentityOptions } from './cloud-identity';
import { digest } from './digest';
import { Plain } from './emit';
import { PodVolume } from './pod-volume';
import { PropChecker } from './prop-checker';
import { SecretKeyRef } from './props';
import { matching } from '../manifest/value-syntax';

/** What can be added to the pods of Traefik and of cert-manager. */
export interface PodOptions {
  /**
   * More labels on the pods.
   * @default - none
   */
  readonly podLabels?: Record<string, string>;
  /**
   * More annotations on the pods.
   * @default - none
   */
  readonly podAnnotations?: Record<string, string>;
  /**
   * More environment variables, such as `HTTPS_PROXY`. They are written into the bundle.
   * @default - none
   */
  readonly env?: Record<string, string>;
  /**
   * More environment variables, from Secrets in the pods' namespace. An argument can use one as `$(NAME)`.
   * @default - none
   */
  readonly secretEnv?: Record<string, SecretKeyRef>;
  /**
   * More volumes, by the path at which each is mounted.
   * @default - none
   */
  readonly volumes?: Record<string, PodVolume>;
}

/** `PodOptions` as Kubernetes spells them. */
export interface PodAdditions {
  readonly labels: Record<string, string>;
  readonly annotations: Record<string, string>;
  readonly env: Plain<k8s.EnvVar>[];
  readonly volumes: Plain<k8s.Volume>[];
  readonly volumeMounts: k8s.VolumeMount[];
}

/** What a pod has of its own, and users cannot set again. */
export interface Reserved {
  readonly labels: readonly string[];
  readonly variables: readonly string[];
  readonly paths: readonly string[];
}

export const VARIABLE = matching(/^[A-Za-z_]\w*$/, 'letters, digits and "_", not starting with a digit');
export const LOOKS_SECRET = /(TOKEN|SECRET|PASSWORD|PASSPHRASE|KEY|^GCE_SERVICE_ACCOUNT)$/i;
export const URL_WITH_PASSWORD = /:\/\/[^/@:]*:[^/@]+@/;
const MOUNT_PATH: Syntax = {
  expected: 'an absolute path such as /etc/ssl/corporate, with no trailing "/"',
  accepts: (path) => /^\/[^:]*[^/:]$/.test(path) && posix.normalize(path) === path,
};

/** Together they pass the restricted Pod Security level. */
export const RESTRICTED_POD = { runAsNonRoot: true, seccompProfile: { type: 'RuntimeDefault' } };
export const RESTRICTED_CONTAINER = {
  allowPrivilegeEscalation: false,
  readOnlyRootFilesystem: true,
  capabilities: { drop: ['ALL'] },
};

export function onLinux(placement: Placement | undefined): Placement {
  return placed({ nodeSelector: { 'kubernetes.io/os': 'linux' } }, placement);
}

/** Keeps Kubernetes from expanding `$(NAME)` in an argument or a variable. */
export function literal(text: string): string {
  return text.replaceAll('$', () => '$$');
}

export function variablesOf({ env = {}, secretEnv = {} }: PodOptions): Plain<k8s.EnvVar>[] {
  return [
    ...sortedEntries(secretEnv).map(([name, ref]) => ({
      name,
      valueFrom: { secretKeyRef: { name: ref.name, key: ref.key } },
    })),
    ...sortedEntries(env).map(([name, value]) => ({ name, value: literal(value) })),
  ];
}

export function additionsOf(options: PodOptions & IdentityOptions): PodAdditions {
  const mounted = sortedEntries(options.volumes ?? {}).map(([mountPath, volume]) => ({
    name: `extra-${digest(mountPath, 8)}`,
    mountPath,
    volume,
  }));
  return {
    labels: { ...options.identity?._podLabels, ...options.podLabels },
    annotations: { ...options.podAnnotations, ...identityChecksum(options) },
    env: variablesOf(options),
    volumes: mounted.map(({ name, volume }) => ({ ...volume._source, name })),
    volumeMounts: mounted.map(({ name, mountPath, volume }) => ({
      name,
      mountPath,
      ...(volume._readOnly && { readOnly: true }),
    })),
  };
}

/** The items of `base` that `added` does not replace, and then `added`. */
export function replacing<Item>(base: unknown, added: readonly Item[], key: keyof Item): Item[] {
  return [...list(base).filter((item) => !added.some((other) => other[key] === item?.[key])), ...added];
}

/** Adds to a pod template and its first container, in place. */
export function addToPod(template: Untyped, additions: PodAdditions): void {
  const { labels, annotations, env, volumes, volumeMounts } = additions;
  const { metadata, spec } = template;
  const [container] = spec.containers;
  if (Object.keys(labels).length > 0) metadata.labels = { ...metadata.labels, ...labels };
  if (Object.keys(annotations).length > 0) metadata.annotations = { ...metadata.annotations, ...annotations };
  if (env.length > 0) container.env = replacing(container.env, env, 'name');
  if (volumes.length === 0) return;
  spec.volumes = replacing(spec.volumes, volumes, 'name');
  container.volumeMounts = replacing(container.volumeMounts, volumeMounts, 'mountPath');
}

/** @param prefix what comes before the props' names in a message, such as `controller.` */
export function checkPodOptions(check: PropChecker, prefix: string, options: PodOptions, reserved: Reserved): void {
  const refuseTaken = (prop: string, name: string, taken: readonly string[]): void => {
    if (!taken.includes(name)) return;
    check.refuse('conflicting-props', `${prefix}${prop} sets ${name}, which the pod has already`, 'use another');
  };
  const { podLabels = {}, podAnnotations, env = {}, secretEnv = {}, volumes = {} } = options;

  check.labels(`${prefix}podLabels`, podLabels);
  for (const key of Object.keys(podLabels)) refuseTaken('podLabels', key, reserved.labels);
  check.annotations(`${prefix}podAnnotations`, podAnnotations);
  for (const [name, ref] of Object.entries(secretEnv)) {
    check.name(`${prefix}secretEnv`, name, VARIABLE);
    check.secretKey(`${prefix}secretEnv.${name}`, ref);
    refuseTaken('secretEnv', name, reserved.variables);
  }
  for (const [name, value] of Object.entries(env)) {
    check.name(`${prefix}env`, name, VARIABLE);
    refuseTaken('env', name, [...reserved.variables, ...Object.keys(secretEnv)]);
    if (!LOOKS_SECRET.test(name) && !URL_WITH_PASSWORD.test(value)) continue;
    check.refuseUnlessWaived(
      'inline-credential',
      `${prefix}env.${name} looks like a credential, and would be written into the bundle`,
      `put it in a Secret, and name that in ${prefix}secretEnv`,
    );
  }
  for (const [path, volume] of Object.entries(volumes)) {
    check.syntax('invalid-value', `a path in ${prefix}volumes`, path, MOUNT_PATH);
    check.name(`${prefix}volumes.${path}`, volume._objectName);
    refuseTaken('volumes', path, reserved.paths);
    if (Object.keys(volume._source).filter((key) => key !== 'name').length === 1) continue;
    check.refuse('invalid-value', `${prefix}volumes.${path} does not have exactly one source`, 'give one, such as nfs');
  }
}
