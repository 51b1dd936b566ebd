import { checkFactories } from '../props/factories';
import type { SecretKeyRef } from './props';

/** Ties an ACME account to an account with the certificate authority. */
export interface ExternalAccountBinding {
  /** The key's identifier, which is not secret. */
  readonly keyId: string;
  /** The HMAC key, base64url-encoded as the authority hands it out. */
  readonly hmacKey: SecretKeyRef;
}

/** What a certificate authority other than Let's Encrypt may need. */
export interface AcmeServerOptions {
  /**
   * The certificates, in PEM, that sign the server's own TLS certificate.
   * @default - the public roots
   */
  readonly caBundle?: string;
  /**
   * Credentials that the authority demands for a new account.
   * @default - none
   */
  readonly externalAccountBinding?: ExternalAccountBinding;
}

/** A certificate authority that speaks ACME, for Traefik's resolver and for cert-manager's issuers. */
export class AcmeServer {
  /** Let's Encrypt's production service. */
  public static letsEncrypt(): AcmeServer {
    return new AcmeServer('https://acme-v02.api.letsencrypt.org/directory', {});
  }

  /** Let's Encrypt's staging service: generous limits, and certificates that no browser trusts. */
  public static letsEncryptStaging(): AcmeServer {
    return new AcmeServer('https://acme-staging-v02.api.letsencrypt.org/directory', {});
  }

  /** Any other server, by the URL of its directory. */
  public static custom(directoryUrl: string, options: AcmeServerOptions = {}): AcmeServer {
    return new AcmeServer(directoryUrl, options);
  }

  /** The URL of the server's directory. */
  public readonly directoryUrl: string;
  /** @internal */
  public readonly _options: AcmeServerOptions;

  private constructor(directoryUrl: string, options: AcmeServerOptions) {
    this.directoryUrl = directoryUrl;
    this._options = options;
  }
}

checkFactories('AcmeServer', AcmeServer);
