import { Construct } from 'constructs';
import { X509Certificate } from 'node:crypto';
import * as generated from '../../imports/cert-manager.io';
import { reportWarning } from '../chart/problems';
import { checkAcmeOrder } from '../checks/certificates/certificate-rules';
import { GATEWAY_API_OFF, mayServeGateways } from '../checks/certificates/solvers';
import { AcmeServer } from '../common/acme-server';
import { useChartOf } from '../common/emit';
import { PropChecker } from '../common/prop-checker';
import { IIngressController } from '../ingress/controller';
import { isRecord, Untyped } from '../manifest/json';
import { EMAIL } from '../manifest/syntax';
import { solves } from '../model/certificates';
import { AcmeSolver } from './acme-solver';
import { IssuerOptions } from './certificate';
import { CertificateOptions } from './certificate-options';
import { checkCredentials, SolverChecker } from '../checks/certificates/solver-rules';
import { Installed, solverPodSpec } from './settings';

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

/** The `acme` part of an issuer: its checks, its spec, and what it can sign. */
export class AcmeAccount {
  private readonly solvers: AcmeSolver[];
  private readonly server: AcmeServer;

  public constructor(private readonly props: AcmeIssuerOptions & { name: string }) {
    const { controller, className, solvers, server = AcmeServer.letsEncrypt() } = props;
    const first = controller || className || !solvers ? [AcmeSolver.http01({ controller, className })] : [];
    this.solvers = [...first, ...(solvers ?? [])];
    this.server = server;
    for (const solver of this.solvers) solver._controller?.allowHttp01Challenges?.();
  }

  public check(issuer: Construct, installed: Installed | undefined): void {
    const check = new PropChecker(issuer);
    const { email, className, accountKeySecretName, solvers = [] } = this.props;
    check.syntax('invalid-email', 'email', email, EMAIL);
    check.name('className', className);
    check.acmeServer('server', this.server);
    check.name('accountKeySecretName', accountKeySecretName);
    if (this.solvers.length === 0) {
      check.refuse('invalid-solver', 'solvers is empty', 'add an AcmeSolver, or set controller');
    }
    solvers.forEach((solver, index) => new SolverChecker(check).solver(`solvers[${index}]`, solver._json));
    const { caBundle } = this.server._options;
    if (caBundle?.includes(PEM_START) && !holdsCertificate(caBundle)) {
      const cause = 'server has a caBundle in which no certificate can be read';
      check.refuse('invalid-ca-bundle', cause, 'give the whole PEM, with its line breaks');
    }
    if (installed) this.warnOfController(issuer, installed);
  }

  public spec(installed: Installed | undefined): generated.IssuerSpec {
    const { email, name, accountKeySecretName = `${name}-account-key` } = this.props;
    const { caBundle, externalAccountBinding: binding } = this.server._options;
    const pod = installed && solverPodSpec(installed.settings);
    return {
      acme: {
        server: this.server.directoryUrl,
        email,
        caBundle: caBundle && Buffer.from(caBundle).toString('base64'),
        privateKeySecretRef: { name: accountKeySecretName },
        externalAccountBinding: binding && { keyId: binding.keyId, keySecretRef: binding.hmacKey },
        solvers: this.solvers.map((solver) => withSolverPod(solver._json, pod)),
      },
    };
  }

  /** Refuses, on the certificate, what this account can never get. */
  public admit(certificate: Construct, options: CertificateOptions): void {
    checkAcmeOrder(
      new PropChecker(certificate),
      { ...options, isCA: options.isCa },
      {
        name: this.props.name,
        solvers: this.solvers.map(({ _json }) => _json),
        isLetsEncrypt: true,
        dns01Example: 'AcmeSolver.cloudflare()',
      },
    );
    // The issuer only registers an account. It is the certificate that needs the controller running.
    for (const { _json, _controller } of this.solvers)
      if (options.dnsNames?.some((host) => solves(_json, host))) useChartOf(certificate, _controller);
  }

  private warnOfController(issuer: Construct, { controllerArgs, settings }: Installed): void {
    const solvers = this.solvers.map(({ _json }) => _json);
    if (this.props.namespace !== undefined) checkCredentials(new PropChecker(issuer), solvers, controllerArgs);
    // If the controller's Deployment is in the app, the object checks report this instead, and see patches too.
    const usesGateway = this.solvers.some(({ _json }) => _json.http01?.gatewayHTTPRoute);
    const isInstalledByArgoCd = settings.choice.type === 'throughArgoCd';
    if (usesGateway && isInstalledByArgoCd && !mayServeGateways(controllerArgs)) reportWarning(issuer, GATEWAY_API_OFF);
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
