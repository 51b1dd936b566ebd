import { ApiObject, JsonPatch } from 'cdk8s';
import { Construct } from 'constructs';
import { validateLater } from '../chart/declarations';
import { CHALLENGE_ROUTER_PATH } from '../cluster/acme/layout';
import { AcmeServer } from '../common/acme-server';
import { PropChecker } from '../common/prop-checker';
import type { ICertificateResolver, IIngressController } from '../ingress/controller';
import type { IIngressDialect } from '../ingress/dialect';
import { EMAIL, Syntax } from '../manifest/syntax';
import { TraefikChallenge } from './acme-challenge';
import { Acme, emitStoreFiles, RESERVED_VARIABLES, resolverFlags, storePathOf } from './acme-pod';
import { AcmeStorage } from './acme-storage';
import { checkProps } from './check-props';
import { flagNameOf, Flags, traefikFlags, under } from './flags';
import { dialectOf, install } from './install';
import { TRAEFIK_PROPS, wellShaped } from './prop-shapes';
import { TraefikProps } from './props';
import { settingsOf } from './settings';
import { secondWriterProblems } from './single-writer';

const RESOLVER_NAME: Syntax = {
  expected: 'letters, digits, "-" and "_"',
  accepts: (value) => typeof value === 'string' && /^[A-Za-z0-9][\w-]*$/.test(value),
};

/** How Traefik is installed, and how it gets and keeps certificates. */
export interface TraefikWithPersistentAcmeProps extends TraefikProps {
  /** Contact address registered with the certificate authority. */
  readonly email: string;
  /**
   * The certificate authority. Each has a store of its own on the volume.
   * @default AcmeServer.letsEncrypt()
   */
  readonly server?: AcmeServer;
  /**
   * How Traefik proves that it controls a host.
   * @default TraefikChallenge.http01()
   */
  readonly challenge?: TraefikChallenge;
  /**
   * Where issued certificates are kept, so that a restart does not order them again.
   * @default - a new 1 GiB claim in the cluster's default storage class
   */
  readonly acmeStorage?: AcmeStorage;
  /**
   * The name by which routes ask for a certificate. The store is keyed by it, so a change orders every certificate again.
   * @default 'acme'
   */
  readonly resolverName?: string;
  /**
   * Also orders certificates for routes that have no Traefik TLS settings, such as the Ingresses of other people's charts.
   * @default false
   */
  readonly certifyAllHosts?: boolean;
}

/** A single Traefik 3 that orders its own certificates and keeps them on a volume. */
export class TraefikWithPersistentAcme extends Construct implements IIngressController, ICertificateResolver {
  /** The name of the Deployment, the Service and the Gateway. */
  public readonly name: string;
  /** The namespace that it runs in. */
  public readonly namespace: string;
  public readonly className: string;
  public readonly classAliases: string[];
  public readonly dialect: IIngressDialect;
  public readonly resolverName: string;
  public readonly supportsWildcards: boolean;
  /** The store's path in the container. */
  public readonly storePath: string;
  /** The Deployment, for patches. */
  public readonly deployment: ApiObject;
  /** The Service, for patches. */
  public readonly service: ApiObject;
  private letChallengesPass = false;

  public constructor(scope: Construct, id: string, props: TraefikWithPersistentAcmeProps) {
    super(scope, id);
    const check = new PropChecker(this);
    props = wellShapedWithAcme(check, props ?? {});
    const {
      email,
      server = AcmeServer.letsEncrypt(),
      challenge = TraefikChallenge.http01(),
      resolverName = 'acme',
    } = props;
    const settings = settingsOf(props, 1);
    const acme: Acme = {
      email,
      server,
      challenge,
      claimName: (props.acmeStorage ?? AcmeStorage.newClaim())._bind(this, settings),
    };
    checkProps(this, props, settings);
    checkAcmeProps(check, props, resolverName);

    const flags = (): Flags => ({
      ...traefikFlags(settings, this.letChallengesPass),
      ...under(`certificatesresolvers.${resolverName}.acme`, resolverFlags(acme)),
      'entrypoints.websecure.http.tls.certresolver': props.certifyAllHosts ? resolverName : undefined,
      'providers.file.filename':
        this.letChallengesPass && 'httpchallenge.entrypoint' in challenge._flags ? CHALLENGE_ROUTER_PATH : undefined,
    });
    const { deployment, service } = install(this, settings, flags, emitStoreFiles(this, settings, acme));
    // With one pod there is nowhere else to send traffic, and the authority must reach a new pod as early as it can.
    service.addJsonPatch(JsonPatch.add('/spec/publishNotReadyAddresses', true));
    validateLater(this, () => secondWriterProblems(deployment));

    this.name = settings.name;
    this.namespace = settings.namespace;
    this.className = settings.className;
    this.classAliases = [...settings.classAliases];
    this.dialect = dialectOf(settings);
    this.resolverName = resolverName;
    this.supportsWildcards = challenge._dns !== undefined;
    this.storePath = storePathOf(server);
    this.deployment = deployment;
    this.service = service;
  }

  public allowHttp01Challenges(): void {
    this.letChallengesPass = true;
  }
}

function wellShapedWithAcme(check: PropChecker, props: TraefikWithPersistentAcmeProps): TraefikWithPersistentAcmeProps {
  check.known('', props, {
    ...TRAEFIK_PROPS,
    email: true,
    server: true,
    challenge: true,
    acmeStorage: true,
    resolverName: true,
    certifyAllHosts: true,
  });
  return {
    ...wellShaped(check, props),
    server: check.made('server', props.server, AcmeServer),
    challenge: check.made('challenge', props.challenge, TraefikChallenge),
    acmeStorage: check.made('acmeStorage', props.acmeStorage, AcmeStorage),
  };
}

function checkAcmeProps(check: PropChecker, props: TraefikWithPersistentAcmeProps, resolverName: string): void {
  check.required('email', props.email);
  check.syntax('invalid-email', 'email', props.email, EMAIL);
  check.name('resolverName', resolverName, RESOLVER_NAME);
  check.acmeServer('server', props.server);
  props.challenge?._check(check, RESERVED_VARIABLES);

  for (const flag of (props.extraArgs ?? []).map(flagNameOf)) {
    const [, resolver, option] = /^certificatesresolvers\.([^.]+)\.acme\.?(.*)/.exec(flag) ?? [];
    if (resolver === undefined) continue;
    if (resolver !== String(resolverName).toLowerCase()) {
      check.refuse(
        'acme-without-store',
        `--${flag} belongs to a second resolver, whose store nothing would look after`,
        'keep to one resolver, or use cert-manager',
      );
    } else if (['storage', 'caserver', 'eab.hmacencoded'].includes(option)) {
      check.refuse('invalid-argument', `--${flag} is the construct's to set`, 'use the props server and acmeStorage');
    }
  }
}
