import { IIssuer } from '../common/issuer';
import { checkFactories } from '../props/factories';
import { ICertificateResolver } from './controller';

type TlsSource =
  | { readonly type: 'none' | 'controller' }
  | { readonly type: 'secret'; readonly secretName: string }
  | { readonly type: 'issuer'; readonly issuer: IIssuer; readonly options: IssuerTlsOptions }
  | { readonly type: 'resolver'; readonly resolver: ICertificateResolver };

/** Options of `IngressTls.fromIssuer`. */
export interface IssuerTlsOptions {
  /**
   * The Secret that the certificate is written to.
   * @default - the Ingress's name followed by `-tls`
   */
  readonly secretName?: string;
}

/** Where an Ingress's certificate comes from. */
export class IngressTls {
  /** The controller orders it itself, as `TraefikWithPersistentAcme` does. */
  public static fromResolver(resolver: ICertificateResolver): IngressTls {
    return new IngressTls({ type: 'resolver', resolver });
  }

  /** An issuer signs one certificate for all of the Ingress's hosts. */
  public static fromIssuer(issuer: IIssuer, options: IssuerTlsOptions = {}): IngressTls {
    return new IngressTls({ type: 'issuer', issuer, options });
  }

  /** A TLS Secret in the Ingress's namespace, filled by someone else. */
  public static fromSecret(secretName: string): IngressTls {
    return new IngressTls({ type: 'secret', secretName });
  }

  /**
   * The controller has it already: its default certificate, one in AWS Certificate Manager, or that of a Gateway's
   * listener.
   */
  public static fromController(): IngressTls {
    return new IngressTls({ type: 'controller' });
  }

  /** Plain HTTP. */
  public static none(): IngressTls {
    return new IngressTls({ type: 'none' });
  }

  /** @internal */
  public readonly _source: TlsSource;

  private constructor(source: TlsSource) {
    this._source = source;
  }
}

checkFactories('IngressTls', IngressTls);
