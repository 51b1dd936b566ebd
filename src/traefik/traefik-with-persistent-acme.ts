import { ApiObject, Duration, JsonPatch } from 'cdk8s';
import { Construct } from 'constructs';
import { checkedProps } from '../chart/checked-props';
import { findObject } from '../chart/find-object';
import { validateLater } from '../chart/problems';
import { AcmeServer } from '../common/acme-server';
import { ICertificateResolver, IIngressController } from '../ingress/controller';
import { IIngressDialect } from '../ingress/dialect';
import { Acme, acmeFlags, checkAcme, emitStoreFiles, reservedByStore, secondWriterProblems, storePathOf } from './acme';
import { TraefikChallenge } from './acme-challenge';
import { AcmeStorage } from './acme-storage';
import { Flags } from './arguments';
import { checkProps } from './check-props';
import { traefikFlags } from './flags';
import { emitImageCheck } from './image-check';
import { dialectOf, install } from './install';
import { TraefikProps } from './props';
import { settingsOf } from './settings';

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
   * The name by which routes ask for a certificate. The store is keyed by it, so a change orders them all again.
   * @default 'acme'
   */
  readonly resolverName?: string;
  /**
   * Also orders certificates for routes with no Traefik TLS settings, such as the Ingresses of other people's charts.
   * @default false
   */
  readonly certifyAllHosts?: boolean;
  /**
   * How long the authority's certificates last, from which Traefik works out when to renew them.
   * @default Duration.days(90)
   */
  readonly certificateDuration?: Duration;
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
    props = checkedProps(this, 'TraefikWithPersistentAcmeProps', props);
    const { server = AcmeServer.letsEncrypt(), challenge = TraefikChallenge.http01(), resolverName = 'acme' } = props;
    const settings = settingsOf(props);
    const acme: Acme = { ...props, server, challenge, resolverName };
    this.name = settings.name;
    this.namespace = settings.namespace;
    this.className = settings.className;
    this.classAliases = [...settings.classAliases];
    this.dialect = dialectOf(settings);
    this.resolverName = resolverName;
    this.supportsWildcards = challenge._dns !== undefined;
    this.storePath = storePathOf(server);

    checkProps(this, settings, reservedByStore(acme));
    checkAcme(this, settings, acme);
    validateLater(this, () => secondWriterProblems(this.deployment));

    const claimName = (props.acmeStorage ?? AcmeStorage.newClaim())._bind(this, settings);
    const flags = (): Flags => ({
      ...traefikFlags(settings, this.letChallengesPass),
      ...acmeFlags(settings, acme, this.letChallengesPass),
    });
    const store = emitStoreFiles(this, settings, acme, claimName);
    const { workload, service } = install(this, settings, flags, store);
    // With one pod there is nowhere else to send traffic, and the authority must reach a new pod as early as it can.
    service.addJsonPatch(JsonPatch.add('/spec/publishNotReadyAddresses', true));
    emitImageCheck(this, settings, workload);
    this.deployment = workload;
    this.service = service;
  }

  public allowHttp01Challenges(): void {
    this.letChallengesPass = true;
  }

  /** One of its objects, for patches. Throws if there is none. */
  public find(kind: string, name: string, namespace?: string): ApiObject {
    return findObject(this, kind, name, namespace);
  }
}
