import { Construct, IConstruct } from 'constructs';
import { KUBE_VERSION } from '../manifest/kube-version';
import { DNS_LABEL, Syntax } from '../manifest/syntax';
import { chartOf } from './app-tree';
import { checkedProps } from './checked-props';
import { reportError, validateLater } from './problems';
import { settingsOf } from './wave-settings';

const ENVIRONMENT = Symbol.for('cdk8s-waves.WaveEnvironment');

const CLUSTER: Syntax = {
  expected: "a kubeconfig context's name, the URL of the API server, or the uid of the Namespace kube-system",
  accepts: (value) => /^[^\p{C}\s]([^\p{C}\u2028\u2029]{0,251}[^\p{C}\s])?$/u.test(value) && !/:\/\/[^/]*@/.test(value),
};

/** Where an environment's charts go. */
export interface WaveEnvironmentProps {
  /**
   * The subfolder of the app's output folder that its charts are written to.
   * @default - the construct's id, in lower case
   */
  readonly folder?: string;
  /**
   * The `cluster` of each of its charts that names none.
   * @default - any cluster
   */
  readonly cluster?: string;
  /**
   * The `kubeVersion` of each of its charts that gives none.
   * @default - any version
   */
  readonly kubeVersion?: string;
}

/**
 * A group of charts, such as staging or production, that is written to a folder of its own.
 *
 * An `ArgoCdAppOfApps` or a `FluxSync` in it deploys the charts of this environment and no others.
 */
export class WaveEnvironment extends Construct {
  /** The subfolder of the app's output folder that its charts are written to. */
  public readonly folder: string;
  /** The `cluster` of each of its charts that names none. */
  public readonly cluster?: string;
  /** The `kubeVersion` of each of its charts that gives none. */
  public readonly kubeVersion?: string;

  public constructor(scope: Construct, id: string, props: WaveEnvironmentProps = {}) {
    super(scope, id);
    props = checkedProps(this, 'WaveEnvironmentProps', props);
    this.folder = props.folder ?? id.toLowerCase();
    this.cluster = props.cluster;
    this.kubeVersion = props.kubeVersion;
    Object.defineProperty(this, ENVIRONMENT, { value: true });

    checkCluster(this, props.cluster);
    checkKubeVersion(this, props.kubeVersion);
    if (!DNS_LABEL.accepts(this.folder)) {
      const cause = `the folder would be named ${JSON.stringify(this.folder)}`;
      reportError(this, { id: 'invalid-name', cause, fix: `set folder to ${DNS_LABEL.expected}` });
    }
    const outer = environmentOf(scope) ?? chartOf(scope);
    if (outer) {
      const cause = `an environment cannot be inside ${outer.node.path}`;
      reportError(this, { id: 'invalid-environment', cause, fix: 'create it in the app' });
    }
    validateLater(this, () => {
      const namesake = scope.node.children.find((other) => environmentOf(other)?.folder === this.folder);
      const cause = `its folder would be ${this.folder}, as is that of ${namesake?.node.path}`;
      return outer || namesake === this ? [] : [{ id: 'invalid-environment', cause, fix: 'set folder on one of them' }];
    });
  }
}

export function environmentOf(construct: IConstruct | undefined): WaveEnvironment | undefined {
  return (
    construct &&
    (ENVIRONMENT in construct ? (construct as unknown as WaveEnvironment) : environmentOf(construct.node.scope))
  );
}

/** The value is not printed, since a URL may hold a password. */
export function checkCluster(construct: IConstruct, cluster: string | undefined): void {
  if (cluster === undefined || CLUSTER.accepts(cluster)) return;
  reportError(construct, { id: 'invalid-name', cause: 'cluster names no cluster', fix: `use ${CLUSTER.expected}` });
}

export function checkKubeVersion(construct: IConstruct, version: string | undefined): void {
  if (version === undefined || KUBE_VERSION.accepts(version)) return;
  const cause = `kubeVersion is ${JSON.stringify(version)}`;
  reportError(construct, { id: 'invalid-value', cause, fix: `use ${KUBE_VERSION.expected}` });
}

/** The version of Kubernetes that a chart, or else its environment, says it is for. */
export function statedKubeVersion(chart: IConstruct): string | undefined {
  return settingsOf(chart)?.kubeVersion ?? environmentOf(chart)?.kubeVersion;
}
