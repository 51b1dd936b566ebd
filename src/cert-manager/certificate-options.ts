import { Duration } from 'cdk8s';

/** The kind of a certificate's key. */
export enum KeyAlgorithm {
  /** 2048 to 8192 bits. */
  RSA = 'RSA',
  /** 256, 384 or 521 bits. */
  ECDSA = 'ECDSA',
  /** Has one size. Browsers and public authorities do not accept it. */
  ED25519 = 'Ed25519',
}

/** What a certificate says, whoever signs it. It needs at least one name, address or URI. */
export interface CertificateOptions {
  /** The Secret that cert-manager fills with `tls.crt`, `tls.key` and, for a private CA, `ca.crt`. */
  readonly secretName: string;
  /**
   * The Certificate's name.
   * @default - the Secret's name
   */
  readonly name?: string;
  /**
   * The namespace of the Certificate and its Secret.
   * @default - the issuer's if it has one, or else the chart's
   */
  readonly namespace?: string;
  /**
   * Hosts, such as `shop.example.com` or `*.example.com`.
   * @default - none
   */
  readonly dnsNames?: string[];
  /**
   * IPv4 and IPv6 addresses.
   * @default - none
   */
  readonly ipAddresses?: string[];
  /**
   * URIs, such as a SPIFFE identity.
   * @default - none
   */
  readonly uris?: string[];
  /**
   * E-mail addresses.
   * @default - none
   */
  readonly emailAddresses?: string[];
  /**
   * The subject's common name, of at most 64 bytes. TLS clients ignore it and read `dnsNames`.
   * @default - none
   */
  readonly commonName?: string;
  /**
   * Whether it may sign other certificates.
   * @default false
   */
  readonly isCa?: boolean;
  /**
   * What the key may be used for, as cert-manager spells it: `server auth`, `client auth` and so on.
   * @default - digital signature and key encipherment
   */
  readonly usages?: string[];
  /**
   * How long it is valid, from one hour up. An ACME server decides this for itself.
   * @default - 90 days
   */
  readonly duration?: Duration;
  /**
   * How long before it expires it is renewed, from five minutes up.
   * @default - a third of its lifetime
   */
  readonly renewBefore?: Duration;
  /**
   * The kind of key.
   * @default KeyAlgorithm.RSA
   */
  readonly keyAlgorithm?: KeyAlgorithm;
  /**
   * The key's size in bits.
   * @default - 2048 for RSA, 256 for ECDSA
   */
  readonly keySize?: number;
  /**
   * Keeps the key when the certificate is renewed.
   * @default false
   */
  readonly reusePrivateKey?: boolean;
  /**
   * Labels for the Secret.
   * @default - none
   */
  readonly secretLabels?: Record<string, string>;
  /**
   * Annotations for the Secret.
   * @default - none
   */
  readonly secretAnnotations?: Record<string, string>;
}
