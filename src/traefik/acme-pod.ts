import { createHash } from 'node:crypto';
import type { k8s } from 'cdk8s-plus-28';
import { Construct } from 'constructs';
import { ACME_FILES, ACME_POD_LABEL, STORE_SCRIPT_PATH, STORE_VARIABLE } from '../cluster/acme/layout';
import { AcmeServer } from '../common/acme-server';
import { emit, Plain } from '../common/emit';
import { SecretKeyRef } from '../common/props';
import { sortedEntries } from '../manifest/json';
import { TraefikChallenge } from './acme-challenge';
import { Flags, literal } from './flags';
import { metadataOf, Settings } from './settings';
import { STORE_SCRIPT } from './store-script';
import { STORE_VALIDATOR } from './store-validator';
import { StorePod } from './workload';

const DATA = '/data';
const EAB_VARIABLE = 'ACME_EAB_HMAC';
export const RESERVED_VARIABLES = [STORE_VARIABLE, EAB_VARIABLE];

// Traefik ranks routers by the length of their rule. Once cert-manager's challenges may pass, its own challenge router loses
// to any plain route for the host. A route for "/" scores 27 plus the host's length, and cert-manager's solver at least 95.
const CHALLENGE_ROUTER = `http:
  routers:
    own-acme-challenges:
      entryPoints: [web]
      rule: PathPrefix(\`/.well-known/acme-challenge/\`)
      priority: 94
      service: acme-http@internal
`;

export interface Acme {
  readonly email: string;
  readonly server: AcmeServer;
  readonly challenge: TraefikChallenge;
  readonly claimName: string;
}

function sha256(text: string): string {
  return createHash('sha256').update(text).digest('hex');
}

/** One file per authority: Traefik would go on serving the old one's certificates from a shared file. */
export function storePathOf({ directoryUrl }: AcmeServer): string {
  const host = /^https:\/\/([\w.-]{1,100})/.exec(directoryUrl)?.[1] ?? 'acme';
  return `${DATA}/${host}-${sha256(String(directoryUrl)).slice(0, 8)}.json`;
}

/** The flags under `certificatesresolvers.<name>.acme`. */
export function resolverFlags({ email, server, challenge }: Acme): Flags {
  const { caBundle, externalAccountBinding: binding } = server._options;
  return {
    email: literal(email),
    caserver: literal(server.directoryUrl),
    storage: storePathOf(server),
    cacertificates: caBundle && `${ACME_FILES}/ca.pem`,
    ...(binding && { 'eab.kid': literal(binding.keyId), 'eab.hmacencoded': `$(${EAB_VARIABLE})` }),
    ...challenge._flags,
  };
}

function fromSecret(name: string, ref: SecretKeyRef): Plain<k8s.EnvVar> {
  return { name, valueFrom: { secretKeyRef: { name: ref?.name, key: ref?.key } } };
}

/** Adds the files that look after the store, and returns what the pod needs to use them. */
export function emitStoreFiles(scope: Construct, settings: Settings, { server, challenge, claimName }: Acme): StorePod {
  const { caBundle, externalAccountBinding: binding } = server._options;
  const name = `${settings.name}-acme`;
  const data = {
    'store.sh': STORE_SCRIPT,
    'validate.awk': STORE_VALIDATOR,
    'challenge-router.yaml': CHALLENGE_ROUTER,
    ...(caBundle ? { 'ca.pem': caBundle } : {}),
  };
  emit<k8s.KubeConfigMapProps>(scope, 'acme-files', {
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { ...metadataOf(settings), name },
    data,
  });

  return {
    labels: { [ACME_POD_LABEL]: settings.name },
    // The files are read at start, so a change to them has to replace the pod.
    annotations: { 'cdk8s-waves/files-checksum': sha256(JSON.stringify(data)).slice(0, 16) },
    command: ['sh', STORE_SCRIPT_PATH, 'run'],
    env: [
      { name: STORE_VARIABLE, value: storePathOf(server) },
      ...(binding ? [fromSecret(EAB_VARIABLE, binding.hmacKey)] : []),
      ...sortedEntries(challenge._dns?.credentials ?? {}).map(([variable, ref]) => fromSecret(variable, ref)),
      ...sortedEntries(challenge._dns?.settings ?? {}).map(([variable, value]) => ({
        name: variable,
        value: literal(value),
      })),
    ],
    volumes: [
      { name: 'data', persistentVolumeClaim: { claimName } },
      { name: 'acme-files', configMap: { name } },
    ],
    volumeMounts: [
      { name: 'data', mountPath: DATA },
      { name: 'acme-files', mountPath: ACME_FILES, readOnly: true },
    ],
  };
}
