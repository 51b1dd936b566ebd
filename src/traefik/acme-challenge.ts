import { LOOKS_SECRET, VARIABLE } from '../common/pod-options';
import { PropChecker } from '../common/prop-checker';
import { SecretKeyRef } from '../common/props';
import { matching } from '../manifest/value-syntax';
import { checkFactories } from '../props/factories';
import { Flags, under } from './arguments';

/** How Traefik writes DNS records. Each provider documents its own environment variables. */
export interface TraefikDns01Options {
  /** Traefik's code for the DNS provider, such as `cloudflare` or `route53`. */
  readonly provider: string;
  /**
   * The provider's secret variables, such as `CF_DNS_API_TOKEN`, from Secrets in Traefik's namespace.
   * @default - none, as with a cloud identity
   */
  readonly credentials?: Record<string, SecretKeyRef>;
  /**
   * The provider's other variables, such as `AWS_REGION`. They are written into the bundle.
   * @default - none
   */
  readonly settings?: Record<string, string>;
  /**
   * The name servers, as `host:port`, that are asked whether the record has appeared.
   * @default - the pod's
   */
  readonly nameservers?: string[];
}

/** A new pod orders at once, before its Service leads to it, and does not repeat an order that failed. */
const STARTUP_DELAY = '10s';
const NAMESERVER = matching(/^[\w.:[\]-]+$/, 'host:port, such as 1.1.1.1:53');

/** How Traefik's own resolver proves that it controls a host. */
export class TraefikChallenge {
  /** Over public port 80. */
  public static http01(): TraefikChallenge {
    return new TraefikChallenge({ 'httpchallenge.entrypoint': 'web', 'httpchallenge.delay': STARTUP_DELAY });
  }

  /** Over public port 443, where nothing in front of Traefik may terminate TLS. */
  public static tlsAlpn01(): TraefikChallenge {
    return new TraefikChallenge({ tlschallenge: true, 'tlschallenge.delay': STARTUP_DELAY });
  }

  /** Through a DNS record. The only way to wildcards, and to hosts that the authority cannot reach. */
  public static dns01(options: TraefikDns01Options): TraefikChallenge {
    const { provider, nameservers } = options;
    return new TraefikChallenge(
      under('dnschallenge', { provider, resolvers: nameservers?.join(',') || undefined }),
      options,
    );
  }

  /** @internal */
  public readonly _flags: Flags;
  /** @internal */
  public readonly _dns?: TraefikDns01Options;

  private constructor(flags: Flags, dns?: TraefikDns01Options) {
    this._flags = flags;
    this._dns = dns;
  }

  /** @internal */
  public _check(check: PropChecker, reserved: readonly string[]): void {
    if (!this._dns) return;
    const { provider, credentials = {}, settings = {}, nameservers } = this._dns;
    check.name('challenge.provider', provider);
    check.each('invalid-host', 'challenge.nameservers', nameservers, NAMESERVER);
    const taken = new Set(reserved);
    for (const name of [...Object.keys(credentials), ...Object.keys(settings)]) {
      if (!VARIABLE.accepts(name) || taken.has(name)) {
        check.refuse(
          'invalid-name',
          `challenge has the variable ${JSON.stringify(name)}, which is malformed or set twice`,
          'use the name that the provider documents, once',
        );
      }
      taken.add(name);
    }
    for (const [name, ref] of Object.entries(credentials)) check.secretKey(`challenge.credentials.${name}`, ref);
    for (const name of Object.keys(settings).filter((key) => LOOKS_SECRET.test(key))) {
      check.refuse(
        'inline-credential',
        `challenge.settings.${name} looks like a credential, and would be written into the bundle`,
        'put it in a Secret, and name that in challenge.credentials',
      );
    }
  }
}
checkFactories('TraefikChallenge', TraefikChallenge);
