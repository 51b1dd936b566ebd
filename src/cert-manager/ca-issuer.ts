import { ApiObject, Duration } from 'cdk8s';
import { Construct } from 'constructs';
import { dependOnChartOf } from '../common/emit';
import { PropChecker } from '../common/prop-checker';
import { shaped } from '../common/prop-shape';
import { Certificate, KeyAlgorithm } from './certificate';
import { Issuer, IssuerOptions, IssuerProps, SelfSignedIssuer } from './issuer';
import { CA_ISSUER } from './shapes';

/** Where a private certificate authority gets its key pair. */
export interface CaIssuerOptions extends IssuerOptions {
  /**
   * A certificate with `isCa`, such as an intermediate, in the namespace where the issuer keeps its Secrets.
   * @default - `secretName`, or else a new self-signed root
   */
  readonly certificate?: Certificate;
  /**
   * A Secret with `tls.crt` and `tls.key` that is made somewhere else.
   * @default - `certificate`, or else a new self-signed root that lasts ten years, in the Secret `<name>-root`
   */
  readonly secretName?: string;
}

/** A private certificate authority, in any chart. */
export interface CaIssuerProps extends CaIssuerOptions, IssuerProps {}

/** A private certificate authority whose key pair is in a Secret. */
export class CaIssuer extends Issuer {
  /** The Secret that holds the authority's certificate and key. */
  public readonly secretName: string;
  /** The Issuer or ClusterIssuer, for patches. */
  public readonly apiObject: ApiObject;

  public constructor(scope: Construct, id: string, props: CaIssuerProps) {
    super(scope, id, { name: props?.name, namespace: props?.namespace });
    const check = new PropChecker(this);
    props = shaped(check, '', props, CA_ISSUER);
    const { certManager, certificate } = props;
    const home = props.namespace ?? certManager?.clusterResourceNamespace;
    check.name('secretName', props.secretName);
    if (certificate && props.secretName !== undefined)
      check.refuse('conflicting-props', 'both certificate and secretName are set', 'keep one');
    if (certificate && !certificate.isCa)
      check.refuse('invalid-issuer', `the certificate ${certificate.name} is not a CA`, 'set isCa on it');
    if (certificate && (certificate.namespace ?? 'default') !== home) {
      check.refuse(
        'issuer-namespace',
        `the certificate ${certificate.name} is not in ${home}, where this ${this.kind} reads its Secret`,
        `set its namespace to ${home}`,
      );
    }
    dependOnChartOf(this, certificate);

    this.secretName = props.secretName ?? (certificate ?? this.addRoot(props, home)).secretName;
    this.apiObject = this._emit(certManager, { ca: { secretName: this.secretName } });
  }

  private addRoot({ certManager, name }: CaIssuerProps, namespace: string): Certificate {
    const secretName = `${name}-root`;
    return new Certificate(this, 'root', {
      issuer: new SelfSignedIssuer(this, 'root-signer', { certManager, name: secretName, namespace }),
      secretName,
      isCa: true,
      commonName: String(name).slice(0, 64),
      duration: Duration.days(3650),
      keyAlgorithm: KeyAlgorithm.ECDSA,
      // cert-manager does not reissue certificates when their CA is renewed. With the same key they still verify.
      reusePrivateKey: true,
    });
  }
}
