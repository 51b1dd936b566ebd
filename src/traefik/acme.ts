import { ApiObject, Duration } from 'cdk8s';
import { Construct } from 'constructs';
import { Problem } from '../chart/declarations';
import { reportError } from '../chart/problems';
import {
  ACME_FILES,
  ACME_POD_LABEL,
  CHALLENGE_ROUTER_PATH,
  STORE_SCRIPT_PATH,
  STORE_VARIABLE,
} from '../cluster/acme/layout';
import { AcmeServer } from '../common/acme-server';
import { digest } from '../common/digest';
import { emit } from '../common/emit';
import { literal, Reserved, variablesOf } from '../common/pod-options';
import { PropChecker } from '../common/prop-checker';
import { secondsOf } from '../common/seconds';
import { matching } from '../manifest/value-syntax';
import { EMAIL } from '../manifest/syntax';
import { TraefikChallenge } from './acme-challenge';
import { flagNameOf, Flags, under } from './arguments';
import { TraefikProtocol } from './entry-points';
import { Settings } from './settings';
import { STORE_SCRIPT, STORE_VALIDATOR } from './store-script';
import { StorePod } from './workload';
import { chartsAround } from '../common/neighbours';
import { KubeObject } from '../manifest/json';
import { groupOf } from '../manifest/resource';
import { ObjectIndex } from '../model/object-index';
import { allReferences } from '../model/references';
import { mayAutoscale } from '../model/references/others';
import { targetOf } from '../model/resolve';
import { documentOf } from '../chart/defined';

const DATA = '/data';
const EAB_VARIABLE = 'ACME_EAB_HMAC';
const RESOLVER_NAME = matching(/^[A-Za-z0-9][\w-]*$/, 'letters, digits, "-" and "_"');

// Traefik ranks routers by the length of their rule. Once cert-manager's challenges may pass, its own challenge router
// loses to any plain route for the host. A route for "/" scores 27 plus the host's length, and a solver at least 95.
const CHALLENGE_ROUTER = `http:
  routers:
    own-acme-challenges:
      entryPoints: [web]
      rule: PathPrefix(\`/.well-known/acme-challenge/\`)
      priority: 94
      service: acme-http@internal
`;

/** The resolver's settings, with their defaults filled in. */
export interface Acme {
  readonly email: string;
  readonly server: AcmeServer;
  readonly challenge: TraefikChallenge;
  readonly resolverName: string;
  readonly certifyAllHosts?: boolean;
  readonly certificateDuration?: Duration;
}

function hoursOf(duration: Duration): number {
  return secondsOf(duration) / 3600;
}

/** One file per authority: Traefik would go on serving the old one's certificates from a shared file. */
export function storePathOf({ directoryUrl }: AcmeServer): string {
  const host = /^https:\/\/([\w.-]{1,100})/.exec(directoryUrl)?.[1] ?? 'acme';
  return `${DATA}/${host}-${digest(directoryUrl, 8)}.json`;
}

export function reservedByStore({ challenge }: Acme): Reserved {
  const ofProvider = Object.keys({ ...challenge._dns?.credentials, ...challenge._dns?.settings });
  return {
    labels: [ACME_POD_LABEL],
    variables: [STORE_VARIABLE, EAB_VARIABLE, ...ofProvider],
    paths: [DATA, ACME_FILES],
  };
}

export function checkAcme(scope: Construct, settings: Settings, acme: Acme): void {
  const check = new PropChecker(scope);
  const { resolverName, certificateDuration } = acme;
  check.syntax('invalid-email', 'email', acme.email, EMAIL);
  check.name('resolverName', resolverName, RESOLVER_NAME);
  check.acmeServer('server', acme.server);
  check.wholeNumber('certificateDuration in hours', certificateDuration && hoursOf(certificateDuration), 1);
  acme.challenge._check(check, [STORE_VARIABLE, EAB_VARIABLE]);
  for (const prop of ['autoscaling', 'daemonSet'] as const) {
    if (settings[prop]) reportError(scope, secondWriter(`${prop} is set`));
  }

  for (const flag of settings.extraArgs.map(flagNameOf)) {
    const [, resolver, option] = /^certificatesresolvers\.([^.]+)\.acme\.?(.*)/.exec(flag) ?? [];
    if (resolver === undefined) continue;
    if (resolver !== resolverName.toLowerCase()) {
      check.refuse(
        'acme-without-store',
        `--${flag} belongs to a second resolver, whose store nothing would look after`,
        'keep to one resolver, or use cert-manager',
      );
    } else if (['storage', 'caserver', 'eab.hmacencoded'].includes(option)) {
      check.refuse('invalid-argument', `--${flag} is the construct's to set`, 'use the props server and acmeStorage');
    }
  }
}

function secondWriter(reason: string): Problem {
  return {
    id: 'acme-single-replica',
    cause: `${reason}, but pods cannot share an ACME store or each other's challenges`,
    fix: 'keep one replica with the strategy Recreate, or use Traefik with cert-manager (CertManagerStack)',
  };
}

/** The paths of the objects, in any chart of its cluster, that may give the Deployment more replicas. */
function autoscalersOf(deployment: ApiObject, body: KubeObject): string[] {
  const candidates = [...chartsAround(deployment)].flatMap((chart) =>
    chart.node
      .findAll()
      .filter(ApiObject.isApiObject)
      .filter((each) => each.chart === chart && mayAutoscale(groupOf(each.apiVersion))),
  );
  const documents = candidates.map((each) => documentOf(each, each.toJson()));
  const objects = new ObjectIndex([{ body, origin: {} }, ...documents]);
  return allReferences(objects, 'scale-target')
    .filter(
      (reference) => reference.from.kind !== 'VerticalPodAutoscaler' && targetOf(objects, reference)?.body === body,
    )
    .map(({ from }) => from.origin.path!);
}

/** Every way in which two pods could come to share one ACME store. It reads the final objects, so patches count too. */
export function secondWriterProblems(deployment: ApiObject): Problem[] {
  if (deployment.kind !== 'Deployment') return [];
  const body = deployment.toJson();
  const { spec } = body;
  return [
    ...(spec.replicas > 1 ? [`it has ${spec.replicas} replicas`] : []),
    ...(spec.strategy?.type === 'Recreate' ? [] : ['its strategy is not Recreate']),
    ...autoscalersOf(deployment, body).map((path) => `${path} scales it`),
  ].map(secondWriter);
}

export function acmeFlags({ listeners }: Settings, acme: Acme, letChallengesPass: boolean): Flags {
  const { email, server, challenge, resolverName, certificateDuration } = acme;
  const { caBundle, externalAccountBinding: binding } = server._options;
  const secure = listeners.entryPoints.filter(({ protocol }) => protocol === TraefikProtocol.HTTPS);
  const certified = acme.certifyAllHosts ? secure : [];
  const needsOwnRouter = letChallengesPass && 'httpchallenge.entrypoint' in challenge._flags;
  return {
    ...under(`certificatesresolvers.${resolverName}.acme`, {
      email: literal(email),
      caserver: literal(server.directoryUrl),
      storage: storePathOf(server),
      cacertificates: caBundle && `${ACME_FILES}/ca.pem`,
      certificatesduration: certificateDuration && hoursOf(certificateDuration),
      ...(binding && { 'eab.kid': literal(binding.keyId), 'eab.hmacencoded': `$(${EAB_VARIABLE})` }),
      ...challenge._flags,
    }),
    ...Object.fromEntries(certified.map(({ name }) => [`entrypoints.${name}.http.tls.certresolver`, resolverName])),
    'providers.file.filename': needsOwnRouter ? CHALLENGE_ROUTER_PATH : undefined,
  };
}

/** Adds the files that look after the store, and returns what the pod needs to use them. */
export function emitStoreFiles(scope: Construct, settings: Settings, acme: Acme, claimName: string): StorePod {
  const { server, challenge } = acme;
  const { caBundle, externalAccountBinding: binding } = server._options;
  const name = `${settings.name}-acme`;
  const data = {
    'store.sh': STORE_SCRIPT,
    'validate.awk': STORE_VALIDATOR,
    'challenge-router.yaml': CHALLENGE_ROUTER,
    ...(caBundle ? { 'ca.pem': caBundle } : {}),
  };
  emit(scope, 'acme-files', 'ConfigMap', { metadata: { ...settings.metadata, name }, data });

  return {
    labels: { [ACME_POD_LABEL]: settings.name },
    // The files are read at start, so a change to them has to replace the pod.
    annotations: { 'cdk8s-waves/files-checksum': digest(JSON.stringify(data), 16) },
    command: ['sh', STORE_SCRIPT_PATH, 'run'],
    env: [
      { name: STORE_VARIABLE, value: storePathOf(server) },
      ...variablesOf({ secretEnv: binding && { [EAB_VARIABLE]: binding.hmacKey } }),
      ...variablesOf({ secretEnv: challenge._dns?.credentials, env: challenge._dns?.settings }),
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
