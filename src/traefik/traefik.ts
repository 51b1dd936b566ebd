import { ApiObject } from 'cdk8s';
import { Construct } from 'constructs';
import { PropChecker } from '../common/prop-checker';
import type { IIngressController } from '../ingress/controller';
import type { IIngressDialect } from '../ingress/dialect';
import { checkProps } from './check-props';
import { flagNameOf, traefikFlags } from './flags';
import { dialectOf, install } from './install';
import { TRAEFIK_PROPS, wellShaped } from './prop-shapes';
import { TraefikProps } from './props';
import { settingsOf } from './settings';
import { DRAIN_FLAGS, emitDisruptionBudget } from './workload';

/** Traefik 3 with no state, so that it can have several replicas. With cert-manager, this is the highly available setup. */
export class Traefik extends Construct implements IIngressController {
  /** The name of the Deployment, the Service and the Gateway. */
  public readonly name: string;
  /** The namespace that it runs in. */
  public readonly namespace: string;
  public readonly className: string;
  public readonly classAliases: string[];
  public readonly dialect: IIngressDialect;
  /** The Deployment, for patches. */
  public readonly deployment: ApiObject;
  /** The Service, for patches. */
  public readonly service: ApiObject;
  private letChallengesPass = false;

  public constructor(scope: Construct, id: string, props: TraefikProps = {}) {
    super(scope, id);
    const check = new PropChecker(this);
    check.known('', props, TRAEFIK_PROPS);
    props = wellShaped(check, props ?? {});
    const settings = settingsOf(props, 2);
    checkProps(this, props, settings);
    if (props.extraArgs?.some((argument) => /^certificatesresolvers\.[^.]+\.acme/.test(flagNameOf(argument)))) {
      check.refuse(
        'acme-without-store',
        'extraArgs has an ACME resolver, whose certificates would be lost with each pod',
        'use TraefikWithPersistentAcme, or cert-manager',
      );
    }

    const { deployment, service } = install(this, settings, () => ({
      ...traefikFlags(settings, this.letChallengesPass),
      ...DRAIN_FLAGS,
    }));
    if (settings.replicas > 1) emitDisruptionBudget(this, settings);

    this.name = settings.name;
    this.namespace = settings.namespace;
    this.className = settings.className;
    this.classAliases = [...settings.classAliases];
    this.dialect = dialectOf(settings);
    this.deployment = deployment;
    this.service = service;
  }

  public allowHttp01Challenges(): void {
    this.letChallengesPass = true;
  }
}
