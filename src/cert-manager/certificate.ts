import { ApiObject, Chart, Duration } from 'cdk8s';
import { Construct } from 'constructs';
import * as generated from '../../imports/cert-manager.io';
import { checkedArguments, checkedProps } from '../chart/checked-props';
import { ExactObject } from '../chart/exact-object';
import { wildcardCovering } from '../checks/certificates/certificate-rules';
import { useChartOf } from '../common/emit';
import { IIssuer, TlsRequest } from '../common/issuer';
import { PropChecker } from '../common/prop-checker';
import { secondsOf } from '../common/seconds';
import { DNS_LABEL } from '../manifest/syntax';
import { CertificateOptions } from './certificate-options';
import { checkCertificate } from './check-certificate';
import { GROUP } from './crds';

/** A certificate, and what signs it. */
export interface CertificateProps extends CertificateOptions {
  /** What signs it. */
  readonly issuer: Issuer;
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
    props = checkedProps(this, 'CertificateProps', props);
    const { issuer, secretName, secretLabels, secretAnnotations } = props;
    this.name = props.name ?? secretName;
    this.namespace = props.namespace ?? issuer?.namespace ?? Chart.of(this).namespace;
    this.secretName = secretName;
    this.isCa = props.isCa ?? false;
    const spec = {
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
    };
    checkCertificate(this, props, spec);
    issuer?._admit(this, props);

    this.apiObject = new ExactObject(
      this,
      'Resource',
      generated.Certificate.manifest({
        metadata: { name: this.name, namespace: this.namespace },
        spec,
      }),
    );
  }
}

/** As Go prints it, so that Argo CD sees no drift when a Go client writes the object back. */
function goDuration(duration: Duration | undefined): string | undefined {
  if (!duration) return undefined;
  const total = Math.round(secondsOf(duration));
  const hours = Math.floor(total / 3600);
  return `${hours ? `${hours}h` : ''}${Math.floor(total / 60) % 60}m${total % 60}s`;
}

/** What every issuer takes. */
export interface IssuerOptions {
  /**
   * Makes it an Issuer, which serves this namespace alone and keeps its Secrets there.
   * @default - a ClusterIssuer, which serves every namespace and keeps its Secrets in cert-manager's
   */
  readonly namespace?: string;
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
  /** Refers to an issuer that the cluster has already. It adds no object, and what it can sign is not checked. */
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

  /**
   * Whether an ingress controller may have to let its challenges through.
   * @internal
   */
  public _usesHttp01 = true;

  private readonly requested = new Set<string>();

  protected constructor(scope: Construct, id: string, props: ExistingIssuerProps) {
    super(scope, id);
    const check = new PropChecker(this);
    props = checkedProps(this, 'ExistingIssuerProps', props);
    const ownKind = props.namespace === undefined ? 'ClusterIssuer' : 'Issuer';
    this.name = props.name;
    this.namespace = props.namespace;
    this.kind = props.kind ?? ownKind;
    this.group = props.group ?? GROUP;

    check.name('name', props.name);
    check.name('namespace', props.namespace, DNS_LABEL);
    check.name('group', props.group);
    if (this.group === GROUP && this.kind !== ownKind) {
      const scoped = props.namespace ? 'with a namespace' : 'with no namespace';
      check.refuse(
        'invalid-issuer',
        `kind is ${JSON.stringify(this.kind)}, and an issuer of ${GROUP} ${scoped} is ${ownKind}`,
        'set group for an external issuer; otherwise leave kind out, and set namespace for an Issuer',
      );
    }
  }

  /** Adds a Certificate named after the Secret. A chart's requests for the same Secret and hosts share it. */
  public requestCertificate(request: TlsRequest, scope: Construct, id: string): void {
    const args = checkedArguments(this, 'Issuer.requestCertificate', [request, scope, id]);
    if (!args) return;
    [request] = args;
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
  public _admit(certificate: Construct, { namespace }: CertificateOptions): void {
    useChartOf(certificate, this.node.defaultChild);
    if (this.namespace === undefined || namespace === undefined || namespace === this.namespace) return;
    new PropChecker(certificate).refuse(
      'issuer-namespace',
      `the ${this.kind} ${this.name} serves only ${this.namespace}, and the certificate is in ${namespace}`,
      "put both in one namespace, or leave out the issuer's namespace to make it cluster-wide",
    );
  }

  /** @internal */
  protected _emit(certManager: Construct, spec: generated.IssuerSpec): ApiObject {
    useChartOf(this, certManager);
    this._usesHttp01 = spec.acme?.solvers?.some((solver) => solver.http01) ?? false;
    const props = { metadata: { name: this.name, namespace: this.namespace }, spec };
    return new ExactObject(
      this,
      'Resource',
      this.kind === 'Issuer' ? generated.Issuer.manifest(props) : generated.ClusterIssuer.manifest(props),
    );
  }
}
