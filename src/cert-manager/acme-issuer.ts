import { X509Certificate } from 'node:crypto';
import { ApiObject } from 'cdk8s';
import { Construct } from 'constructs';
import { reportWarning } from '../chart/declarations';
import { AcmeServer } from '../common/acme-server';
import { dependOnChartOf } from '../common/emit';
import { PropChecker } from '../common/prop-checker';
import { shaped } from '../common/prop-shape';
import { IIngressController } from '../ingress/controller';
import { isRecord, record, Untyped } from '../manifest/json';
import { EMAIL } from '../manifest/syntax';
import { AcmeSolver } from './acme-solver';
import { CertificateProps } from './certificate';
import { wildcardCovering } from './check-certificate';
import { SolverChecker, solves, usesControllerIdentity } from './check-solver';
import { Issuer, IssuerOptions, IssuerProps } from './issuer';
import { flagOf, solverPodSpec } from './settings';
import { ACME_ISSUER } from './shapes';

const PEM_START = '-----BEGIN CERTIFICATE-----';

/** An account with an ACME server, and how it proves control of hosts. */
export interface AcmeIssuerOptions extends IssuerOptions {
  /**
   * Contact address registered with the certificate authority.
   * @default - none
   */
  readonly email?: string;
  /**
   * The certificate authority.
   * @default AcmeServer.letsEncrypt()
   */
  readonly server?: AcmeServer;
  /**
   * Solves HTTP-01 through this controller, which is told to let challenges past its redirect and its own resolver.
   * @default - none
   */
  readonly controller?: IIngressController;
  /**
   * Solves HTTP-01 through this Ingress class.
   * @default - the controller's
   */
  readonly className?: string;
  /**
   * Ways to prove control of a host, after the one that `controller` or `className` adds.
   * @default - with neither, HTTP-01 through the cluster's default Ingress class
   */
  readonly solvers?: AcmeSolver[];
  /**
   * The Secret in which cert-manager keeps the account's key. Name one that exists to keep an account.
   * @default - `<name>-account-key`
   */
  readonly accountKeySecretName?: string;
}

/** An ACME issuer, in any chart. */
export interface AcmeIssuerProps extends AcmeIssuerOptions, IssuerProps {}

/** An issuer that orders from Let's Encrypt or another ACME server. */
export class AcmeIssuer extends Issuer {
  /** The Issuer or ClusterIssuer, for patches. */
  public readonly apiObject: ApiObject;

  private readonly solvers: AcmeSolver[];

  public constructor(scope: Construct, id: string, props: AcmeIssuerProps) {
    super(scope, id, { name: props?.name, namespace: props?.namespace });
    const check = new PropChecker(this);
    props = shaped(check, '', props, ACME_ISSUER);
    const {
      certManager,
      controller,
      className,
      email,
      server = AcmeServer.letsEncrypt(),
      accountKeySecretName = `${props.name}-account-key`,
    } = props;
    const given = props.solvers ?? [];
    this.solvers =
      controller || className || !props.solvers ? [AcmeSolver.http01({ controller, className }), ...given] : given;
    for (const solver of this.solvers) solver._controller?.allowHttp01Challenges?.();

    check.syntax('invalid-email', 'email', email, EMAIL);
    check.name('className', className);
    check.acmeServer('server', server);
    check.known('server', server._options, { caBundle: true, externalAccountBinding: true });
    check.name('accountKeySecretName', props.accountKeySecretName);
    if (this.solvers.length === 0)
      check.refuse('invalid-solver', 'solvers is empty', 'add an AcmeSolver, or set controller');
    given.forEach((solver, index) => {
      solver._checkOptions(check, `solvers[${index}]`);
      new SolverChecker(check).solver(`solvers[${index}]`, record(solver._json));
    });
    this.warnOfControllerIdentity(props);

    const { caBundle, externalAccountBinding: binding } = server._options;
    if (caBundle?.includes(PEM_START) && !holdsCertificate(caBundle)) {
      check.refuse(
        'invalid-ca-bundle',
        'server has a caBundle in which no certificate can be read',
        'give the whole PEM, with its line breaks',
      );
    }
    const pod = certManager && solverPodSpec(certManager._settings);
    this.apiObject = this._emit(certManager, {
      acme: {
        server: server.directoryUrl,
        email,
        caBundle: caBundle && Buffer.from(caBundle).toString('base64'),
        privateKeySecretRef: { name: accountKeySecretName },
        externalAccountBinding: binding && { keyId: binding.keyId, keySecretRef: binding.hmacKey },
        solvers: this.solvers.map((solver) => withSolverPod(record(solver._json), pod)),
      },
    });
  }

  /** @internal */
  public override _admit(certificate: Construct, props: CertificateProps): void {
    super._admit(certificate, props);
    const check = new PropChecker(certificate);
    const { commonName, dnsNames = [], ipAddresses = [] } = props;
    for (const host of dnsNames.map(String)) {
      const wildcard = wildcardCovering(host, dnsNames);
      if (wildcard) {
        check.refuse(
          'invalid-certificate',
          `dnsNames has ${host} and ${wildcard}, which covers it, and Let's Encrypt refuses such an order`,
          `remove ${host}`,
        );
        continue;
      }
      const matching = this.solvers.filter((solver) => solves(record(solver._json), host));
      // The issuer only registers an account. It is the certificate that needs the controller running.
      for (const solver of matching) dependOnChartOf(certificate, solver._controller);
      if (matching.length > 0) continue;
      if (host.startsWith('*.')) {
        check.refuse(
          'wildcard-needs-dns01',
          `${host} is a wildcard, and the issuer ${this.name} has no DNS-01 solver for it`,
          'give the issuer one, such as AcmeSolver.cloudflare(), or list the hosts one by one',
        );
      } else {
        check.refuse(
          'no-matching-solver',
          `no solver of the issuer ${this.name} answers for ${host}`,
          'add it to the dnsZones or dnsNames of one',
        );
      }
    }
    if (props.isCa || props.uris?.length || props.emailAddresses?.length) {
      check.refuse(
        'invalid-certificate',
        `the ACME issuer ${this.name} cannot sign a CA, a URI or an e-mail address`,
        'use a CA issuer',
      );
    }
    if (commonName && ![...dnsNames, ...ipAddresses].includes(commonName)) {
      check.refuse(
        'invalid-certificate',
        `commonName is ${JSON.stringify(commonName)}, and an ACME server signs only names that it has validated`,
        'add it to dnsNames',
      );
    }
  }

  private warnOfControllerIdentity({ certManager, namespace }: AcmeIssuerProps): void {
    const args = certManager?._settings.controller?.extraArgs ?? [];
    const allowed =
      args.includes('--issuer-ambient-credentials') || flagOf(args, 'issuer-ambient-credentials') === 'true';
    if (
      namespace === undefined ||
      allowed ||
      !this.solvers.some((solver) => usesControllerIdentity(record(solver._json)))
    )
      return;
    reportWarning(this, {
      id: 'issuer-without-credentials',
      cause: 'a DNS-01 solver has no credentials, and cert-manager lends its own identity only to cluster-wide issuers',
      fix: "give the solver a Secret, or leave out the issuer's namespace",
    });
  }
}

function holdsCertificate(pem: string): boolean {
  return pem
    .split(PEM_START)
    .slice(1)
    .some((rest) => {
      try {
        return Boolean(new X509Certificate(PEM_START + rest));
      } catch {
        return false;
      }
    });
}

/** An HTTP-01 solver with the stack's pod settings under any of its own. */
function withSolverPod(solver: Readonly<Record<string, Untyped>>, pod: Record<string, Untyped> | undefined): Untyped {
  if (!pod || !isRecord(solver.http01)) return solver;
  const routes = Object.entries(solver.http01).map(([type, route]) => [
    type,
    route && { ...route, podTemplate: { ...route.podTemplate, spec: { ...pod, ...route.podTemplate?.spec } } },
  ]);
  return { ...solver, http01: Object.fromEntries(routes) };
}
