import { App, Chart, ChartProps } from 'cdk8s';
import { Construct } from 'constructs';
import { BUNDLE_NAME } from '../bundle/format';
import { summarise } from '../bundle/summary';
import { formatOrigin, InputError } from '../findings/finding';
import { Untyped } from '../manifest/json';
import { parseFacts } from '../model/user-facts';
import { checkedArguments, checkedProps, checkedPropsOfSubclass } from './checked-props';
import { clusterCrdsOf } from './cluster-crds';
import { Facts } from './facts';
import { IOrderingRule } from './ordering-rule';
import { reportError } from './problems';
import { takeOverSynthesis } from './stock-app';
import { Synthesis } from './synthesis';
import { verify } from './verify';
import { warn } from './warn';
import { checkCluster, checkKubeVersion, environmentOf } from './wave-environment';
import { settingsOf, WAVE_SETTINGS, WaveSettings } from './wave-settings';

/** The props of a cdk8s chart, and a few more. */
export interface WaveChartProps extends ChartProps {
  /**
   * The chart's name in file names, in `apply --chart`, and as a child Application.
   * @default - the construct's path in lower case, with "-" for anything but letters and digits
   */
  readonly bundleName?: string;
  /**
   * Promises that only Argo CD applies these bundles, which may then hold delete and test hooks. kubectl would run
   * those at once.
   * @default false - such hooks go to a file of their own that no tool applies
   */
  readonly argoCdOnly?: boolean;
  /**
   * Tells Argo CD, which cannot know, whether its next sync is the first. `true` places Helm's hooks for an install and
   * leaves out those for upgrades alone, so change it before the first upgrade. `false` leaves out the Jobs for installs
   * alone. `apply` has no need of it.
   * @default - all hooks are kept, and placed for an upgrade
   */
  readonly firstInstall?: boolean;
  /**
   * The one cluster that the commands may use these bundles on: the name of a kubeconfig context, the URL of the API
   * server, or the uid of the Namespace `kube-system`. Argo CD does not read it.
   * @default - that of the chart's `WaveEnvironment`, otherwise any cluster
   */
  readonly cluster?: string;
  /**
   * The cluster's version of Kubernetes, such as `1.34`. A field or an API that it lacks is then an error, and the
   * Helm charts in this chart are rendered for it.
   * @default - that of the chart's `WaveEnvironment`, otherwise what any version has is accepted
   */
  readonly kubeVersion?: string;
  /**
   * The CRDs that the cluster has, against which custom resources are checked: a file that `cdk8s-waves crds` wrote, or
   * manifests. They hold for every chart of the app, and are not written out.
   * @default - the CRDs in the app, and what this library knows of common operators
   */
  readonly clusterCrds?: string;
}

/** One object and its place in the order. */
export interface PlacedObject {
  /** The path of its construct. */
  readonly path: string;
  /** Such as `Deployment`. */
  readonly kind: string;
  /** Empty for a cluster-scoped object, and for one that names none, unless an app of apps gives it a destination. */
  readonly namespace: string;
  /** Its `metadata.name`. */
  readonly name: string;
  /** Its sync wave. */
  readonly wave: number;
  /**
   * The comment above it in the bundle.
   * @default - it waits for nothing
   */
  readonly reason?: string;
  /**
   * Why later waves wait for this object, if they do. A gate with a need that no manifest shows is the one place where
   * the order can hang.
   * @default - it holds up nothing
   */
  readonly gate?: string;
}

/** Something that is probably wrong, and has not been waived. */
export interface ChartWarning {
  /** Stable, for `Waves.waive`. */
  readonly id: string;
  /** The path of the construct, with the file and line if the object was read from one. */
  readonly path: string;
  /** What is wrong. */
  readonly cause: string;
  /** What to change. */
  readonly fix: string;
}

/** The order that a chart has worked out. */
export interface WavePlan {
  /** In apply order. */
  readonly objects: PlacedObject[];
  /** What synthesis prints as warnings. */
  readonly warnings: ChartWarning[];
  /** A short table with one line per wave. */
  readonly summary: string;
}

/** A chart that works out the order in which its objects must be installed, and refuses one that would hang. */
export class WaveChart extends Chart {
  /** The chart's name in file names, in `apply --chart`, and as a child Application. */
  public readonly bundleName: string;

  public constructor(scope: Construct, id: string, props: WaveChartProps = {}) {
    super(scope, id, props ?? {});
    props =
      new.target === WaveChart
        ? checkedProps(this, 'WaveChartProps', props)
        : checkedPropsOfSubclass(this, 'WaveChartProps', props);
    checkCluster(this, props.cluster);
    checkKubeVersion(this, props.kubeVersion);
    this.bundleName =
      props.bundleName ??
      this.node.path
        .toLowerCase()
        .replace(/[^a-z0-9]+/g, '-')
        .slice(0, 63)
        .replace(/^-|-$/g, '');
    if (!BUNDLE_NAME.accepts(this.bundleName)) {
      const cause = `the bundles would be named ${JSON.stringify(this.bundleName)}`;
      reportError(this, { id: 'invalid-name', cause, fix: `set bundleName to ${BUNDLE_NAME.expected}` });
    }
    const settings: WaveSettings = {
      name: this.bundleName,
      argoCdOnly: props.argoCdOnly ?? false,
      firstInstall: props.firstInstall,
      cluster: props.cluster ?? environmentOf(this)?.cluster,
      kubeVersion: props.kubeVersion,
      rules: [],
      facts: [],
      crds: props.clusterCrds === undefined ? [] : clusterCrdsOf(this, props.clusterCrds),
    };
    Object.defineProperty(this, WAVE_SETTINGS, { value: settings });
    takeOverSynthesis(this, this.node.root as App);
  }

  /** Adds a rule of your own to the built-in ones. */
  public addRule(rule: IOrderingRule): void {
    if (checkedArguments(this, 'WaveChart.addRule', [rule])) settingsOf(this)!.rules.push(rule);
  }

  /** Says what your own operators make, need and install. The facts hold for every chart of the app. */
  public addFacts(facts: Facts): void {
    const checked = checkedArguments(this, 'WaveChart.addFacts', [facts]);
    try {
      if (checked) settingsOf(this)!.facts.push(parseFacts(checked[0], { path: this.node.path }));
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      for (const finding of error.findings) reportError(this, finding);
    }
  }

  /** Works out the order without writing anything. It throws what synthesis would throw. */
  public plan(): WavePlan {
    return Synthesis.of(this, (synthesis) => {
      const warnings = verify(synthesis, [this]).filter(({ severity }) => severity !== 'info');
      const plan = synthesis.planOf(this);
      return {
        objects: plan.placed.map(({ resource: { origin, kind, namespace, name }, wave, comment, gate }) => ({
          path: origin.path!,
          kind,
          namespace,
          name,
          wave,
          reason: comment,
          gate,
        })),
        warnings: warnings.map(({ id, origin, cause, fix }) => ({ id, path: formatOrigin(origin), cause, fix })),
        summary: summarise(plan),
      };
    });
  }

  /** The objects in apply order, each with its wave. */
  public override toJson(): Untyped[] {
    return Synthesis.of(this, (synthesis) => {
      warn(this, verify(synthesis, [this]));
      return synthesis.planOf(this).placed.map(({ resource }) => resource.body);
    });
  }
}
