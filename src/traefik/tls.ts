import { Construct } from 'constructs';
import { ExactObject } from '../chart/exact-object';
import { Metadata, unlessEmpty } from '../common/emit';
import { IIssuer, mayUseHttp01 } from '../common/issuer';
import { PropChecker } from '../common/prop-checker';
import { IIngressController, resolverOf } from '../ingress/controller';
import { TRAEFIK_API } from '../ingress/dialects/traefik/objects';
import { HOST, Syntax } from '../manifest/syntax';
import { checkFactories } from '../props/factories';

/** A version of TLS. */
export enum TlsVersion {
  /** TLS 1.2. */
  TLS_1_2 = 'VersionTLS12',
  /** TLS 1.3. */
  TLS_1_3 = 'VersionTLS13',
}

/** The TLS settings of every route that names none of its own. */
export interface TraefikTlsOptions {
  /**
   * The oldest version that a client may use.
   * @default TlsVersion.TLS_1_2
   */
  readonly minVersion?: TlsVersion;
  /**
   * The cipher suites of TLS 1.2, by names such as `TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256`.
   * @default - Go's secure ones
   */
  readonly cipherSuites?: string[];
  /**
   * Refuses a client that asks for a host which no certificate names.
   * @default false - it gets the default certificate
   */
  readonly sniStrict?: boolean;
}

type Source =
  | { readonly type: 'secret'; readonly secretName: string }
  | { readonly type: 'issuer'; readonly issuer: IIssuer; readonly dnsNames: string[] }
  | { readonly type: 'resolver'; readonly dnsNames: string[] };

/** A certificate that Traefik itself presents. */
export class TraefikCertificate {
  /** A TLS Secret in Traefik's namespace. */
  public static fromSecret(secretName: string): TraefikCertificate {
    return new TraefikCertificate({ type: 'secret', secretName });
  }

  /** One that an issuer signs for these hosts, such as `['example.com', '*.example.com']`. */
  public static fromIssuer(issuer: IIssuer, dnsNames: string[]): TraefikCertificate {
    return new TraefikCertificate({ type: 'issuer', issuer, dnsNames });
  }

  /** One that `TraefikWithPersistentAcme` orders for these hosts. */
  public static fromResolver(dnsNames: string[]): TraefikCertificate {
    return new TraefikCertificate({ type: 'resolver', dnsNames });
  }

  /** @internal */
  public readonly _source: Source;

  private constructor(source: Source) {
    this._source = source;
  }
}
checkFactories('TraefikCertificate', TraefikCertificate);

/** A Traefik construct, and the metadata of its objects. */
export interface TlsOwner {
  readonly controller: IIngressController;
  readonly metadata: Metadata;
}

/** A certificate as Traefik's kinds refer to it. */
export type BoundCertificate = { secretName: string } | { resolver: string; domain: { main: string; sans?: string[] } };

/** With a name that it does not know, Traefik drops every route that uses these options. */
const CIPHER_SUITE: Syntax = {
  expected: 'a name of Go, such as TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256',
  accepts: (value) =>
    /^TLS_((ECDHE_ECDSA|ECDHE_RSA|RSA)_WITH_)?AES_(128_GCM_SHA256|256_GCM_SHA384)$/.test(value) ||
    /^TLS_(ECDHE_ECDSA|ECDHE_RSA|RSA)_WITH_AES_(128_CBC_SHA(256)?|256_CBC_SHA)$/.test(value) ||
    /^TLS_(ECDHE_(ECDSA|RSA)_WITH_CHACHA20_POLY1305(_SHA256)?|CHACHA20_POLY1305_SHA256)$/.test(value),
};

/** Checks a certificate, and adds whatever fills its Secret. `purpose` completes the Secret's name. */
export function bindCertificate(
  scope: Construct,
  { _source: source }: TraefikCertificate,
  { controller, metadata, prop, purpose }: TlsOwner & { prop: string; purpose: string },
): BoundCertificate {
  const check = new PropChecker(scope);
  if (source.type === 'secret') {
    check.name(prop, source.secretName);
    return { secretName: source.secretName };
  }
  const { dnsNames } = source;
  if (dnsNames.length === 0) check.refuse('invalid-certificate', `${prop} names no host`, 'list its hosts');
  if (source.type === 'issuer') {
    const secretName = `${metadata.name}-${purpose}-tls`;
    source.issuer?.requestCertificate({ secretName, dnsNames, namespace: metadata.namespace }, scope, secretName);
    // The issuer is made before this Traefik, and so cannot have it as its `controller`.
    if (mayUseHttp01(source.issuer)) controller.allowHttp01Challenges();
    return { secretName };
  }

  check.each('invalid-host', prop, dnsNames, HOST);
  const resolver = resolverOf(controller);
  const wildcard = dnsNames.find((host) => host.startsWith('*.'));
  if (!resolver) {
    check.refuse('acme-without-store', `${prop} needs a resolver`, 'use fromIssuer, or TraefikWithPersistentAcme');
  } else if (wildcard && !resolver.supportsWildcards) {
    check.refuse('wildcard-needs-dns01', `${prop} has the wildcard ${wildcard}`, 'use TraefikChallenge.dns01()');
  }
  const [main, ...sans] = dnsNames;
  return { resolver: resolver?.resolverName ?? '', domain: { main, sans: unlessEmpty(sans) } };
}

function emitDefault(scope: Construct, kind: string, { metadata }: TlsOwner, spec: object): void {
  const body = { apiVersion: TRAEFIK_API, kind, metadata: { ...metadata, name: 'default' }, spec };
  new ExactObject(scope, `default-${kind}`, body);
}

export function emitDefaultCertificate(scope: Construct, certificate: TraefikCertificate, owner: TlsOwner): void {
  const bound = bindCertificate(scope, certificate, { ...owner, prop: 'defaultCertificate', purpose: 'default' });
  // With sniStrict, Traefik looks only among `certificates`.
  const spec =
    'secretName' in bound ? { defaultCertificate: bound, certificates: [bound] } : { defaultGeneratedCert: bound };
  emitDefault(scope, 'TLSStore', owner, spec);
}

export function emitTlsOptions(scope: Construct, options: TraefikTlsOptions, owner: TlsOwner): void {
  const check = new PropChecker(scope);
  const { minVersion = TlsVersion.TLS_1_2, cipherSuites, sniStrict } = options;
  check.each('invalid-value', 'tlsOptions.cipherSuites', cipherSuites, CIPHER_SUITE);
  if (cipherSuites && minVersion === TlsVersion.TLS_1_3) {
    check.refuse('conflicting-props', 'tlsOptions.cipherSuites is set, but those of TLS 1.3 are fixed', 'remove it');
  }
  emitDefault(scope, 'TLSOption', owner, { minVersion, cipherSuites, sniStrict });
}
