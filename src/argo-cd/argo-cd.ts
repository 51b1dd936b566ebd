import { ApiObject } from 'cdk8s';
import { Construct } from 'constructs';
import { checkedProps } from '../chart/checked-props';
import { findObject } from '../chart/find-object';
import { Manifests } from '../chart/manifests';
import { Placement } from '../chart/placement';
import { reportWarning } from '../chart/problems';
import { emitNamespace, retain, useChartOf } from '../common/emit';
import { register } from '../common/neighbours';
import { PropChecker } from '../common/prop-checker';
import { ConfigurableIngress, ConfigurableIngressProps } from '../ingress';
import { resolverOf } from '../ingress/controller';
import { isRecord } from '../manifest/json';
import { DNS_LABEL } from '../manifest/syntax';
import { APPLICATION_HEALTH_KEY } from '../model/ecosystems/argo-cd';
import { HEALTH_CHECK } from './health-check';
import { ArgoCdInstall } from './install';
import { DEFAULT_NAMESPACE, InstalledObjects } from './installed';

const SET_BY_EXPOSE = [
  'namespace',
  'service',
  'serviceName',
  'servicePort',
  'servicePortName',
  'path',
  'paths',
  'stripPrefix',
  'backendProtocol',
] as const;
/** What upstream's chart puts in `url` when nobody has named a host. */
const PLACEHOLDER_URL = 'https://argocd.example.com';

/** Which Argo CD, and where. */
export interface ArgoCdProps {
  /** Upstream's release manifest, its Helm chart, or an Argo CD that the cluster has already. */
  readonly install: ArgoCdInstall;
  /**
   * Where Argo CD runs and looks for Applications.
   * @default 'argocd'
   */
  readonly namespace?: string;
  /**
   * Where all of its pods run.
   * @default - any Linux node
   */
  readonly placement?: Placement;
  /**
   * Replaces the registry of its images, such as `registry.example.com/mirror`.
   * @default - upstream's registries
   */
  readonly imageRegistry?: string;
  /**
   * Secrets in its namespace with which all of its pods pull their images.
   * @default - none
   */
  readonly imagePullSecrets?: string[];
  /**
   * Whether to install its CRDs. Turn it off where the cluster has them already.
   * @default true
   */
  readonly installCrds?: boolean;
}

/** Which Argo CD an object is for. */
export interface ArgoCdMemberProps {
  /**
   * The Argo CD that reads the object. If it is in another chart, that chart comes first.
   * @default - the one in `namespace`
   */
  readonly argoCd?: ArgoCd;
  /**
   * The object's own namespace. Only an Application, and only if its project allows it, may be outside Argo CD's.
   * @default - that of `argoCd` or of the project, otherwise `argocd`
   */
  readonly namespace?: string;
}

/** An Argo CD, installed here or already in the cluster. */
export class ArgoCd extends Construct {
  /**
   * The Lua that makes a wave of Applications wait until they are synced and healthy. An install here has it.
   * For an existing Argo CD, put it in `argocd-cm` as `resource.customizations.health.argoproj.io_Application`.
   */
  public static readonly APPLICATION_HEALTH_CHECK: string = HEALTH_CHECK;

  /** Where Argo CD runs and looks for Applications. */
  public readonly namespace: string;
  /** The installed objects, for patches. Undefined for an existing Argo CD. */
  public readonly manifests?: Manifests;

  private readonly installed?: InstalledObjects;

  public constructor(scope: Construct, id: string, props: ArgoCdProps) {
    super(scope, id);
    const check = new PropChecker(this);
    props = checkedProps(this, 'ArgoCdProps', props);
    const { install, namespace = DEFAULT_NAMESPACE, ...adjustments } = props;
    this.namespace = namespace;
    register(this, 'argo-cd');
    const source = install?._source;
    if (source === 'existing') {
      check.name('namespace', namespace, DNS_LABEL);
      const { placement, imageRegistry, imagePullSecrets, installCrds } = adjustments;
      if (placement || imageRegistry) {
        check.refuse('conflicting-props', 'an existing Argo CD takes no placement or imageRegistry', 'remove them');
      }
      if (imagePullSecrets?.length) check.ignores('imagePullSecrets', 'an existing Argo CD is not changed');
      if (installCrds) check.ignores('installCrds', 'an existing Argo CD is not changed');
    } else if (source) {
      emitNamespace(this, namespace);
      this.manifests = new Manifests(this, 'install', { source, namespace, ...adjustments });
      this.installed = new InstalledObjects(this.manifests);
      if (this.manifests.apiObjects.length > 0) this.complete(this.installed, check);
    }
  }

  /**
   * One of the installed objects, for patches. Throws if there is none, or several.
   *
   * @param kind such as `Deployment`
   * @param name such as `argocd-server`
   * @param namespace needed only when the name is in several namespaces
   */
  public find(kind: string, name: string, namespace?: string): ApiObject {
    return findObject(this, kind, name, namespace);
  }

  /**
   * Serves the UI and the API through an Ingress. The Ingress ends TLS, so Argo CD is told to stop redirecting to
   * HTTPS, which would loop.
   *
   * @param scope where the Ingress goes. In an app of apps, use a chart that Argo CD applies.
   * @param props the host, controller, TLS and access rules. The namespace, backend and path are Argo CD's. Plain HTTP
   * needs `IngressTls.none()`.
   */
  public expose(scope: Construct, id: string, props: ConfigurableIngressProps): ConfigurableIngress {
    props ??= {};
    const service = this.installed?.serverService();
    const backend = service ? { service } : { serviceName: 'argocd-server' };
    const ingress = new ConfigurableIngress(scope, id, {
      ...props,
      ...backend,
      namespace: this.namespace,
      servicePortName: 'http',
    });
    useChartOf(ingress, this);
    // Checks what the spread above hid from the Ingress: the props that were replaced, or a value that is no object.
    const replaced = Object.fromEntries(SET_BY_EXPOSE.map((name) => [name, props[name]]));
    checkedProps(ingress, 'ConfigurableIngressProps', isRecord(props) ? replaced : props);
    const check = new PropChecker(ingress);
    for (const prop of SET_BY_EXPOSE.filter((name) => props[name] != null)) {
      check.refuse(
        'conflicting-props',
        `${prop} is set, but Argo CD is served from its own Service, at "/"`,
        `remove ${prop}`,
      );
    }
    const https = props.tls ? props.tls._source?.type !== 'none' : resolverOf(props.controller) !== undefined;
    if (!https && !props.tls) {
      check.refuse(
        'argo-cd-without-tls',
        'the Ingress has no certificate, so passwords and tokens for Argo CD would travel over plain HTTP',
        'set tls, such as IngressTls.fromIssuer(issuer), or IngressTls.none() if plain HTTP is meant',
      );
    }
    if (!this.installed) {
      const cause =
        'an existing Argo CD redirects every request from this Ingress to HTTPS, in a loop, unless it is told not to';
      reportWarning(ingress, {
        id: 'argo-cd-redirect-loop',
        cause,
        fix: 'set server.insecure to "true" in its argocd-cmd-params-cm, then waive this warning',
      });
    } else if (service && this.installed.configMap('argocd-cmd-params-cm')) {
      this.serveBehindIngress(
        this.installed,
        ingress.hosts.find((host) => !host.startsWith('*')),
        https,
      );
    } else if (this.manifests?.apiObjects.length) {
      check.refuse(
        'not-argo-cd',
        'the install has no server or no argocd-cmd-params-cm',
        "use upstream's install.yaml or Helm chart, not its core install",
      );
    }
    return ingress;
  }

  private serveBehindIngress(installed: InstalledObjects, host: string | undefined, https: boolean): void {
    installed.set('argocd-cmd-params-cm', 'server.insecure', 'true');
    installed.restartServerFor('server.insecure', 'true');
    const url = installed.setting('argocd-cm', 'url') || PLACEHOLDER_URL;
    if (host && url === PLACEHOLDER_URL) installed.set('argocd-cm', 'url', `${https ? 'https' : 'http'}://${host}`);
  }

  private complete(installed: InstalledObjects, check: PropChecker): void {
    if (!installed.configMap('argocd-cm')) {
      check.refuse(
        'not-argo-cd',
        'the install has no ConfigMap argocd-cm',
        "use upstream's install.yaml or Helm chart, with configs.cm.create left on",
      );
    }
    if (installed.setting('argocd-cm', APPLICATION_HEALTH_KEY) === undefined)
      installed.set('argocd-cm', APPLICATION_HEALTH_KEY, HEALTH_CHECK);
    if (this.namespace !== DEFAULT_NAMESPACE) installed.rebindTo(this.namespace);
    // Deleting the CRD would delete every Application, and with some of them their objects.
    installed.ofKind('CustomResourceDefinition').forEach(retain);
  }
}
