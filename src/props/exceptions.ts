import { FindingId } from '../findings/ids';

/**
 * The members by which an object is known, where that is not all of its type's. Types of other libraries are known in
 * this way so that any version of them will do.
 */
export const KNOWN_BY: Readonly<Record<string, readonly string[] | undefined>> = {
  ApiObject: ['node', 'addJsonPatch'],
  Chart: ['node', 'generateObjectName'],
  Construct: ['node'],
  Duration: ['toMilliseconds'],
  ICertificateResolver: ['resolverName'],
  IConstruct: ['node'],
  IIngressController: ['className'],
  IIngressDialect: ['translate'],
  Size: ['toKibibytes'],
};

export interface Refusal {
  readonly id?: FindingId;
  /** Completes "... is not". */
  readonly expected: string;
  readonly fix: string;
}

const CONSTRUCT: Refusal = { expected: 'a construct', fix: 'pass the construct itself, not its name' };

/** What to say of a value that is not of a type, where the type's name alone would not help. */
export const REFUSALS: Readonly<Record<string, Refusal | undefined>> = {
  ArgoCdProject: {
    id: 'invalid-project',
    expected: 'an ArgoCdProject',
    fix: 'pass the construct itself, not its name',
  },
  ArgoCdSyncOptions: {
    id: 'unknown-sync-option',
    expected: 'an object',
    fix: "use an object such as { serverSideApply: true }, not Argo CD's list",
  },
  Construct: CONSTRUCT,
  Duration: { expected: 'a Duration', fix: "use cdk8s's Duration, such as Duration.seconds(30)" },
  IConstruct: CONSTRUCT,
  IIngressController: {
    expected: 'an ingress controller',
    fix: 'give a construct such as Traefik, or put the name in className',
  },
  IIngressDialect: { expected: 'a dialect', fix: 'use a factory of IngressDialect, such as IngressDialect.traefik()' },
  ManifestSource: { expected: 'a ManifestSource', fix: 'use ManifestSource.fromPath, fromUrl or fromHelmChart' },
  SecretKeyRef: {
    id: 'invalid-secret-ref',
    expected: 'a reference to a Secret',
    fix: 'give { name, key } of a Secret that exists in the cluster',
  },
  Size: { expected: 'a Size', fix: "use cdk8s's Size, such as Size.mebibytes(64)" },
};

/**
 * The props and calls that can expose something. In them, and in every struct that they hold, any unknown name is an
 * error: another tool's word, such as `allowList`, `internal` or `clientAuth`, would leave open what it was to close.
 */
export const EXPOSING =
  /^(ConfigurableIngress|Traefik|Ingress|LoadBalancer|NetworkPolicy|ArgoCd(Props|Project|\.)|CertManagerStackProps|AcmeSolver|Flux)/;

/** The other structs in which any unknown name is an error, since nothing else could have been meant. With its id. */
export const CLOSED: Readonly<Record<string, FindingId | undefined>> = { ArgoCdSyncOptions: 'unknown-sync-option' };

/** The props whose default may allow access. A null, as from a setting that nobody filled in, is an error for them. */
export const GUARDS: readonly string[] = [
  'AwsAlbDialectOptions.internetFacing',
  'ConfigurableIngressProps.allowedCidrs',
  'ConfigurableIngressProps.basicAuthSecretName',
  'ConfigurableIngressProps.entryPoints',
  'ConfigurableIngressProps.middlewares',
  'FluxSyncOptions.serviceAccountName',
  'LoadBalancerOptions.isInternal',
  'NetworkPolicyOptions.egressCidrs',
  'NetworkPolicyOptions.metricsNamespaces',
  'TraefikEntryPoint.service',
  'TraefikServiceOptions.loadBalancerSourceRanges',
];
