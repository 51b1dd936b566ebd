import { checkFactories } from '../props/factories';
import { IIngressDialect } from './dialect';
import {
  AwsAlbDialectOptions,
  ClientAddressOptions,
  GatewayDialectOptions,
  TraefikDialectOptions,
} from './dialect-options';
import { AwsAlbDialect } from './dialects/aws-alb';
import { GatewayDialect } from './dialects/gateway';
import { GenericDialect } from './dialects/generic';
import { NginxDialect } from './dialects/nginx';
import { TraefikDialect } from './dialects/traefik/dialect';

/** The built-in dialects. */
export class IngressDialect {
  /** Traefik v3, with its Ingress and CRD providers on. */
  public static traefik(options: TraefikDialectOptions = {}): IIngressDialect {
    return new TraefikDialect(options);
  }

  /** The Kubernetes project's ingress-nginx, not F5's NGINX Ingress Controller. */
  public static nginx(options: ClientAddressOptions = {}): IIngressDialect {
    return new NginxDialect(options);
  }

  /** The AWS Load Balancer Controller. */
  public static awsAlb(options: AwsAlbDialectOptions = {}): IIngressDialect {
    return new AwsAlbDialect(options);
  }

  /** Any controller: hosts, paths and a certificate, with no annotations and no other feature. */
  public static generic(): IIngressDialect {
    return new GenericDialect();
  }

  /** HTTPRoutes for a Gateway, in place of an Ingress. The class name plays no part. */
  public static gateway(options: GatewayDialectOptions): IIngressDialect {
    return new GatewayDialect({ ...options });
  }

  private constructor() {}
}

checkFactories('IngressDialect', IngressDialect);
