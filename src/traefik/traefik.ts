import { ApiObject, Duration } from 'cdk8s';
import { Construct } from 'constructs';
import { checkedProps } from '../chart/checked-props';
import { findObject } from '../chart/find-object';
import { reportError } from '../chart/problems';
import { IIngressController } from '../ingress/controller';
import { IIngressDialect } from '../ingress/dialect';
import { flagNameOf } from './arguments';
import { checkProps } from './check-props';
import { traefikFlags } from './flags';
import { dialectOf, install } from './install';
import { TraefikProps } from './props';
import { settingsOf } from './settings';

/** Keeps a stopping pod accepting connections until every node has dropped it from the Service. */
const DRAIN_SECONDS = 5;

/** Traefik 3 with no state, so that it can have several pods. With cert-manager, it is the highly available setup. */
export class Traefik extends Construct implements IIngressController {
  /** The name of the Deployment, the Service and the Gateway. */
  public readonly name: string;
  /** The namespace that it runs in. */
  public readonly namespace: string;
  public readonly className: string;
  public readonly classAliases: string[];
  public readonly dialect: IIngressDialect;
  /** The Deployment or the DaemonSet, for patches. */
  public readonly deployment: ApiObject;
  /** The main Service, for patches. */
  public readonly service: ApiObject;
  private letChallengesPass = false;

  public constructor(scope: Construct, id: string, props: TraefikProps = {}) {
    super(scope, id);
    props = checkedProps(this, 'TraefikProps', props);
    const settings = settingsOf({ ...props, timeouts: { drain: Duration.seconds(DRAIN_SECONDS), ...props.timeouts } });
    this.name = settings.name;
    this.namespace = settings.namespace;
    this.className = settings.className;
    this.classAliases = [...settings.classAliases];
    this.dialect = dialectOf(settings);

    checkProps(this, settings);
    if (settings.extraArgs.some((argument) => /^certificatesresolvers\.[^.]+\.acme/.test(flagNameOf(argument)))) {
      reportError(this, {
        id: 'acme-without-store',
        cause: 'extraArgs has an ACME resolver, whose certificates would be lost with each pod',
        fix: 'use TraefikWithPersistentAcme, or cert-manager',
      });
    }

    const { workload, service } = install(this, settings, () => traefikFlags(settings, this.letChallengesPass));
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
