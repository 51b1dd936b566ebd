import { ApiObject, Chart } from 'cdk8s';
import { Construct } from 'constructs';
import * as generated from '../../imports/cert-manager.io';
import { ExactObject } from '../chart/exact-object';
import { dependOnChartOf } from '../common/emit';
import { IIssuer, TlsRequest } from '../common/issuer';
import { PropChecker } from '../common/prop-checker';
import { shaped } from '../common/prop-shape';
import { DNS_LABEL } from '../manifest/syntax';
import { Certificate, CertificateProps } from './certificate';
import { wildcardCovering } from './check-certificate';
import { GROUP } from './crds';
import { EXISTING_ISSUER, ISSUER } from './shapes';
import type { CertManagerStack } from './stack';

/** What every issuer takes. */
export interface IssuerOptions {
  /**
   * Makes it an Issuer, which serves this namespace alone and keeps its Secrets there.
   * @default - a ClusterIssuer, which serves every namespace and keeps its Secrets in cert-manager's
   */
  readonly namespace?: string;
}

/** What an issuer takes when it is not added through its stack, as in another chart. */
export interface IssuerProps extends IssuerOptions {
  /** The cert-manager that runs it. */
  readonly certManager: CertManagerStack;
  /** The issuer's name in the cluster. */
  readonly name: string;
}

/** An issuer that is defined somewhere else. */
export interface ExistingIssuerProps {
  /** The issuer's name in the cluster. */
  readonly name: string;
  /**
   * The one namespace that it serves.
   * @default - it is cluster-wide
   */
  readonly namespace?: string;
  /**
   * The kind of an external issuer, such as `AWSPCAClusterIssuer`.
   * @default - `Issuer` with a namespace, `ClusterIssuer` without
   */
  readonly kind?: string;
  /**
   * The API group of an external issuer.
   * @default "cert-manager.io"
   */
  readonly group?: string;
}

/** A cert-manager Issuer or ClusterIssuer. */
export class Issuer extends Construct implements IIssuer {
  /** Refers to an issuer that the cluster has already. It adds nothing to the chart, and what it can sign is not checked. */
  public static existing(scope: Construct, id: string, props: ExistingIssuerProps): Issuer {
    return new Issuer(scope, id, props);
  }

  /** The issuer's name in the cluster. */
  public readonly name: string;
  /** The one namespace that it serves, unless it is cluster-wide. */
  public readonly namespace?: string;
  /** `ClusterIssuer`, `Issuer`, or the kind of an external issuer. */
  public readonly kind: string;
  /** The API group of `kind`. */
  public readonly group: string;

  private readonly requested = new Set<string>();

  protected constructor(scope: Construct, id: string, props: ExistingIssuerProps) {
    super(scope, id);
    const check = new PropChecker(this);
    props = shaped(check, '', props, EXISTING_ISSUER);
    const ownKind = props.namespace === undefined ? 'ClusterIssuer' : 'Issuer';
    this.name = props.name;
    this.namespace = props.namespace;
    this.kind = props.kind ?? ownKind;
    this.group = props.group ?? GROUP;

    check.required('name', props.name);
    check.name('name', props.name);
    check.name('namespace', props.namespace, DNS_LABEL);
    check.name('group', props.group);
    if (this.group === GROUP && this.kind !== ownKind) {
      check.refuse(
        'invalid-issuer',
        `kind is ${JSON.stringify(this.kind)}, and an issuer of ${GROUP} ${props.namespace ? 'with a' : 'with no'} namespace is ${ownKind}`,
        'set group for an external issuer; otherwise leave kind out, and set namespace for an Issuer',
      );
    }
  }

  /** Adds a Certificate named after the Secret. Ingresses of one chart that ask for the same Secret and hosts share it. */
  public requestCertificate(request: TlsRequest, scope: Construct, id: string): void {
    const chart = Chart.of(scope);
    // The Secret must be beside its user, so the issuer's namespace is no default here.
    const namespace = request.namespace ?? chart.namespace ?? (this.namespace === undefined ? undefined : 'default');
    // Let's Encrypt refuses an order with both a wildcard and a host that it covers.
    const dnsNames = request.dnsNames.filter((host) => !wildcardCovering(host, request.dnsNames));
    const key = JSON.stringify([chart.node.path, namespace, request.secretName, [...dnsNames].sort()]);
    if (this.requested.has(key)) return;
    this.requested.add(key);
    new Certificate(scope, id, { issuer: this, namespace, secretName: request.secretName, dnsNames });
  }

  /**
   * Lets an issuer refuse, on the certificate, what it can never sign.
   * @internal
   */
  public _admit(certificate: Construct, { namespace }: CertificateProps): void {
    dependOnChartOf(certificate, this.node.defaultChild);
    if (this.namespace === undefined || namespace === undefined || namespace === this.namespace) return;
    new PropChecker(certificate).refuse(
      'issuer-namespace',
      `the ${this.kind} ${this.name} serves only ${this.namespace}, and the certificate is in ${namespace}`,
      "put both in one namespace, or leave out the issuer's namespace to make it cluster-wide",
    );
  }

  /** @internal */
  protected _emit(certManager: CertManagerStack, spec: generated.IssuerSpec): ApiObject {
    new PropChecker(this).required('certManager', certManager);
    dependOnChartOf(this, certManager);
    const props = { metadata: { name: this.name, namespace: this.namespace }, spec };
    return new ExactObject(
      this,
      'Resource',
      this.kind === 'Issuer' ? generated.Issuer.manifest(props) : generated.ClusterIssuer.manifest(props),
    );
  }
}

/** An issuer whose certificates sign themselves, which is how a root CA begins. */
export class SelfSignedIssuer extends Issuer {
  /** The Issuer or ClusterIssuer, for patches. */
  public readonly apiObject: ApiObject;

  public constructor(scope: Construct, id: string, props: IssuerProps) {
    super(scope, id, { name: props?.name, namespace: props?.namespace });
    this.apiObject = this._emit(shaped(new PropChecker(this), '', props, ISSUER).certManager, { selfSigned: {} });
  }
}
