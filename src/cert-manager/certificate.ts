import { ApiObject, Chart, Duration } from 'cdk8s';
import { Construct } from 'constructs';
import * as generated from '../../imports/cert-manager.io';
import { ExactObject } from '../chart/exact-object';
import { PropChecker } from '../common/prop-checker';
import { shaped } from '../common/prop-shape';
import { checkCertificate } from './check-certificate';
import type { Issuer } from './issuer';
import { CERTIFICATE } from './shapes';

/** The kind of a certificate's key. */
export enum KeyAlgorithm {
  /** 2048 to 8192 bits. */
  RSA = 'RSA',
  /** 256, 384 or 521 bits. */
  ECDSA = 'ECDSA',
  /** Has one size. Browsers and public authorities do not accept it. */
  ED25519 = 'Ed25519',
}

/** A certificate. It needs at least one name, address or URI. */
export interface CertificateProps {
  /** What signs it. */
  readonly issuer: Issuer;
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
   * What the key may be used for, as cert-manager spells it: `server auth`, `client auth`, `digital signature` and so on.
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

/** A certificate that cert-manager keeps in a Secret and renews. Pods that mount the Secret wait for it. */
export class Certificate extends Construct {
  /** The Certificate's name. */
  public readonly name: string;
  /** The namespace of the Certificate and its Secret, unless that is left to whoever applies them. */
  public readonly namespace?: string;
  /** The Secret that holds the certificate and its key. */
  public readonly secretName: string;
  /** Whether it may sign other certificates. */
  public readonly isCa: boolean;
  /** The Certificate, for patches. */
  public readonly apiObject: ApiObject;

  public constructor(scope: Construct, id: string, props: CertificateProps) {
    super(scope, id);
    props = shaped(new PropChecker(this), '', props, CERTIFICATE);
    const { issuer, secretName, secretLabels, secretAnnotations } = props;
    this.name = props.name ?? secretName;
    this.namespace = props.namespace ?? issuer?.namespace ?? Chart.of(this).namespace;
    this.secretName = secretName;
    this.isCa = props.isCa ?? false;
    checkCertificate(this, props);
    issuer?._admit?.(this, props);

    this.apiObject = new ExactObject(
      this,
      'Resource',
      generated.Certificate.manifest({
        metadata: { name: this.name, namespace: this.namespace },
        spec: {
          secretName,
          issuerRef: { name: issuer?.name, kind: issuer?.kind, group: issuer?.group },
          commonName: props.commonName,
          dnsNames: props.dnsNames,
          ipAddresses: props.ipAddresses,
          uris: props.uris,
          emailAddresses: props.emailAddresses,
          isCa: props.isCa || undefined,
          usages: props.usages,
          duration: goDuration(props.duration),
          renewBefore: goDuration(props.renewBefore),
          // These two defaults changed in 1.18, so they are written out.
          privateKey: {
            algorithm: props.keyAlgorithm,
            size: props.keySize,
            rotationPolicy: props.reusePrivateKey ? 'Never' : 'Always',
          },
          revisionHistoryLimit: 1,
          secretTemplate:
            secretLabels || secretAnnotations ? { labels: secretLabels, annotations: secretAnnotations } : undefined,
        },
      }),
    );
  }
}

/** As Go prints it, so that Argo CD sees no drift when a Go client writes the object back. */
function goDuration(duration: Duration | undefined): string | undefined {
  if (typeof duration?.toSeconds !== 'function') return undefined;
  const total = Math.round(duration.toSeconds({ integral: false }));
  const hours = Math.floor(total / 3600);
  return `${hours ? `${hours}h` : ''}${Math.floor(total / 60) % 60}m${total % 60}s`;
}
