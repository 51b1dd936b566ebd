// The stack adds issuers, and each issuer takes its stack, so the four classes share a file.
import { ApiObject, Duration } from 'cdk8s';
import { Construct } from 'constructs';
import { checkedArguments, checkedProps } from '../chart/checked-props';
import { findObject } from '../chart/find-object';
import { flagOf } from '../checks/certificates/solvers';
import { useChartOf } from '../common/emit';
import { PropChecker } from '../common/prop-checker';
import { isRecord, record, text } from '../manifest/json';
import { AcmeAccount, AcmeIssuerOptions } from './acme-account';
import { Certificate, ExistingIssuerProps, Issuer, IssuerOptions } from './certificate';
import { CertificateOptions, KeyAlgorithm } from './certificate-options';
import { checkProps } from './check-props';
import { install } from './install';
import { CertManagerStackProps } from './props';
import { Installed, settingsOf } from './settings';
import { namespaceOrDefault } from '../manifest/resource';

/** cert-manager, and the issuers that wait until it answers. */
export class CertManagerStack extends Construct {
  /** Where cert-manager runs. */
  public readonly namespace: string;
  /** Where cluster-wide issuers keep their Secrets: `namespace`, unless the controller's flags say otherwise. */
  public readonly clusterResourceNamespace: string;
  /** @internal */
  public readonly _installed: Installed;

  public constructor(scope: Construct, id: string, props: CertManagerStackProps = {}) {
    super(scope, id);
    props = checkedProps(this, 'CertManagerStackProps', props);
    const settings = settingsOf(props);
    checkProps(this, props, settings);

    this._installed = { settings, controllerArgs: install(this, settings) };
    const flagged = flagOf(this._installed.controllerArgs, 'cluster-resource-namespace');
    this.namespace = settings.namespace;
    this.clusterResourceNamespace = flagged?.replace('$(POD_NAMESPACE)', this.namespace) ?? this.namespace;
  }

  /** Adds an issuer that orders from Let's Encrypt or another ACME server. */
  public addAcmeIssuer(name: string, options: AcmeIssuerOptions = {}): AcmeIssuer {
    return new AcmeIssuer(this, ...this.issuerArguments('addAcmeIssuer', name, options));
  }

  /** Adds a private certificate authority. */
  public addCaIssuer(name: string, options: CaIssuerOptions = {}): CaIssuer {
    return new CaIssuer(this, ...this.issuerArguments('addCaIssuer', name, options));
  }

  /** Adds an issuer whose certificates sign themselves. */
  public addSelfSignedIssuer(name: string, options: IssuerOptions = {}): SelfSignedIssuer {
    return new SelfSignedIssuer(this, ...this.issuerArguments('addSelfSignedIssuer', name, options));
  }

  /**
   * One of the stack's objects, for patches. Throws if there is none.
   *
   * @param kind such as `Deployment`
   * @param name such as `cert-manager-webhook`
   */
  public find(kind: string, name: string, namespace?: string): ApiObject {
    return findObject(this, kind, name, namespace);
  }

  private issuerArguments<Options extends IssuerOptions>(
    method: 'addAcmeIssuer' | 'addCaIssuer' | 'addSelfSignedIssuer',
    name: string,
    options: Options,
  ): [string, Options & IssuerProps] {
    // Options that are an object are checked by the issuer, which then reports under its own path.
    if (!isRecord(options)) checkedArguments(this, `CertManagerStack.${method}`, [name, options]);
    const given = record(options) as Options;
    // A name used twice gets an id of its own, so that synthesis reports the duplicate with every other problem.
    let id = ['issuer', text(given.namespace), text(name)].filter(Boolean).join('-');
    while (this.node.tryFindChild(id)) id += '-again';
    return [id, { ...given, name, certManager: this }];
  }
}

/** What an issuer takes when it is not added through its stack, as in another chart. */
export interface IssuerProps extends IssuerOptions {
  /** The cert-manager that runs it. */
  readonly certManager: CertManagerStack;
  /** The issuer's name in the cluster. */
  readonly name: string;
}

/** What the base class needs. A value of the wrong type is left for the subclass to report, with its other props. */
function identityOf(props: IssuerProps): ExistingIssuerProps {
  const { name, namespace } = record(props);
  return { name: text(name), namespace: typeof namespace === 'string' ? namespace : undefined };
}

/** An issuer whose certificates sign themselves, which is how a root CA begins. */
export class SelfSignedIssuer extends Issuer {
  /** The Issuer or ClusterIssuer, for patches. */
  public readonly apiObject: ApiObject;

  public constructor(scope: Construct, id: string, props: IssuerProps) {
    super(scope, id, identityOf(props));
    props = checkedProps(this, 'IssuerProps', props);
    this.apiObject = this._emit(props.certManager, { selfSigned: {} });
  }
}

/** An ACME issuer, in any chart. */
export interface AcmeIssuerProps extends AcmeIssuerOptions, IssuerProps {}

/** An issuer that orders from Let's Encrypt or another ACME server. */
export class AcmeIssuer extends Issuer {
  /** The Issuer or ClusterIssuer, for patches. */
  public readonly apiObject: ApiObject;

  private readonly account: AcmeAccount;

  public constructor(scope: Construct, id: string, props: AcmeIssuerProps) {
    super(scope, id, identityOf(props));
    props = checkedProps(this, 'AcmeIssuerProps', props);
    const installed = props.certManager?._installed;
    this.account = new AcmeAccount(props);
    this.account.check(this, installed);
    this.apiObject = this._emit(props.certManager, this.account.spec(installed));
  }

  /** @internal */
  public override _admit(certificate: Construct, options: CertificateOptions): void {
    super._admit(certificate, options);
    this.account.admit(certificate, options);
  }
}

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
    super(scope, id, identityOf(props));
    props = checkedProps(this, 'CaIssuerProps', props);
    const check = new PropChecker(this);
    const { certManager, certificate } = props;
    const home = props.namespace ?? certManager?.clusterResourceNamespace;
    check.name('secretName', props.secretName);
    if (certificate && props.secretName !== undefined)
      check.refuse('conflicting-props', 'both certificate and secretName are set', 'keep one');
    if (certificate && !certificate.isCa)
      check.refuse('invalid-issuer', `the certificate ${certificate.name} is not a CA`, 'set isCa on it');
    if (certificate && namespaceOrDefault(certificate.namespace) !== home) {
      check.refuse(
        'issuer-namespace',
        `the certificate ${certificate.name} is not in ${home}, where this ${this.kind} reads its Secret`,
        `set its namespace to ${home}`,
      );
    }
    useChartOf(this, certificate);

    this.secretName = props.secretName ?? (certificate ?? this.addRoot(props, home)).secretName;
    this.apiObject = this._emit(certManager, { ca: { secretName: this.secretName } });
  }

  private addRoot({ certManager, name }: CaIssuerProps, namespace: string): Certificate {
    const secretName = `${name}-root`;
    return new Certificate(this, 'root', {
      issuer: new SelfSignedIssuer(this, 'root-signer', { certManager, name: secretName, namespace }),
      secretName,
      isCa: true,
      commonName: name.slice(0, 64),
      duration: Duration.days(3650),
      keyAlgorithm: KeyAlgorithm.ECDSA,
      // cert-manager does not reissue certificates when their CA is renewed. With the same key they still verify.
      reusePrivateKey: true,
    });
  }
}
