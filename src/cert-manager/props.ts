import { Placement } from '../chart/placement';
import { IdentityOptions } from '../common/cloud-identity';
import { MetricsOptions } from '../common/metrics';
import { NetworkPolicyOptions } from '../common/network-policy';
import { PodOptions } from '../common/pod-options';
import { ComputeResources } from '../common/props';
import { CertManagerInstall } from './install-choice';

/** Settings for one kind of cert-manager's pods. */
export interface CertManagerPodOptions {
  /**
   * Where these pods run. Each field that is set replaces the same field of the stack's `placement`.
   * @default - the stack's placement
   */
  readonly placement?: Placement;
  /**
   * The container's CPU and memory.
   * @default - none, but for the small ones that cert-manager gives solver pods, which can be changed from v1.19
   */
  readonly resources?: ComputeResources;
}

/** Settings for one of cert-manager's Deployments. */
export interface CertManagerDeploymentOptions extends CertManagerPodOptions, PodOptions {
  /**
   * How many pods run. More than one adds a disruption budget that lets a drain take one at a time.
   * @default 1
   */
  readonly replicas?: number;
  /**
   * More command-line flags, such as `--v=4`.
   * @default - none
   */
  readonly extraArgs?: string[];
}

/** Settings for cert-manager's controller. */
export interface CertManagerControllerOptions extends CertManagerDeploymentOptions, IdentityOptions {
  /**
   * The only name servers, as `host:port`, that are asked whether a DNS-01 record has appeared. Set public ones where
   * the cluster's DNS has its own view of your zone.
   * @default - the zone's own, found through the cluster's DNS
   */
  readonly dns01Nameservers?: string[];
}

/** Settings for cert-manager's webhook. */
export interface CertManagerWebhookOptions extends CertManagerDeploymentOptions {
  /**
   * The port that the API server calls. Private GKE clusters allow the default; EKS Fargate needs another.
   * @default 10250
   */
  readonly port?: number;
  /**
   * Listens on the node's address, for a control plane that cannot reach pods. Needs a `port` other than 10250.
   * @default false
   */
  readonly hostNetwork?: boolean;
}

/** How cert-manager is installed and where it runs. */
export interface CertManagerStackProps {
  /**
   * Where cert-manager comes from. A prop that the choice cannot honour is an error.
   * @default CertManagerInstall.builtIn()
   */
  readonly install?: CertManagerInstall;
  /**
   * Where cert-manager runs, and where it reads the Secrets of cluster-wide issuers.
   * @default "cert-manager"
   */
  readonly namespace?: string;
  /**
   * The release of cert-manager.
   * @default "v1.21.1"
   */
  readonly version?: string;
  /**
   * A mirror, with or without a path, that takes the place of `quay.io` in all five images.
   * @default - quay.io
   */
  readonly imageRegistry?: string;
  /**
   * Names of Secrets for pulling the images. Solver pods look for them in the namespace of their Certificate.
   * @default - none
   */
  readonly imagePullSecrets?: string[];
  /**
   * Whether cert-manager's CRDs are installed. Turn it off where something else looks after them.
   * @default true
   */
  readonly installCrds?: boolean;
  /**
   * Lets cert-manager solve HTTP-01 through a Gateway, and certify annotated Gateways. Its controller then does not
   * start without the Gateway API's CRDs.
   * @default false
   */
  readonly gatewayApi?: boolean;
  /**
   * How Prometheus finds the metrics that the three Deployments serve on port 9402.
   * @default - by the `prometheus.io/*` annotations on the pods
   */
  readonly metrics?: MetricsOptions;
  /**
   * Adds NetworkPolicies that open only the webhook and the metrics. `{}` turns them on.
   * @default - none
   */
  readonly networkPolicy?: NetworkPolicyOptions;
  /**
   * Where the controller, webhook, cainjector, API check and HTTP-01 solver pods run.
   * @default - any Linux node
   */
  readonly placement?: Placement;
  /**
   * Also writes `placement` on the Namespace, for OpenShift and for the admission plugins PodNodeSelector and
   * PodTolerationRestriction.
   * @default false
   */
  readonly annotateNamespace?: boolean;
  /**
   * The Deployment that issues certificates.
   * @default - one replica
   */
  readonly controller?: CertManagerControllerOptions;
  /**
   * The Deployment that validates cert-manager's resources.
   * @default - one replica, on port 10250 of the pod network
   */
  readonly webhook?: CertManagerWebhookOptions;
  /**
   * The Deployment that copies CA certificates into webhook configurations.
   * @default - one replica
   */
  readonly cainjector?: CertManagerDeploymentOptions;
  /**
   * The Job that holds issuers back until the webhook answers.
   * @default - the stack's placement
   */
  readonly apiCheck?: CertManagerPodOptions;
  /**
   * The short-lived pods that answer the HTTP-01 challenges of this stack's issuers.
   * @default - the stack's placement
   */
  readonly solver?: CertManagerPodOptions;
}
