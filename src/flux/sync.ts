import { ApiObject, App, Chart } from 'cdk8s';
import { Construct, IConstruct } from 'constructs';
import { checkedArguments, checkedProps } from '../chart/checked-props';
import { Problem } from '../chart/declarations';
import { ExactObject } from '../chart/exact-object';
import { handOverAtSynthesis } from '../chart/handover';
import { validateLater } from '../chart/problems';
import { Synthesis } from '../chart/synthesis';
import { WaveChart } from '../chart/wave-chart';
import { environmentOf } from '../chart/wave-environment';
import { Waves } from '../chart/waves';
import { everyRegistered, register } from '../common/neighbours';
import { PropChecker } from '../common/prop-checker';
import { isWaveChart, layoutProblems, unmanageable } from '../common/roots';
import { checkSeconds } from '../common/seconds';
import { FLUX_ROOT } from '../manifest/annotations';
import { DNS_LABEL, Syntax } from '../manifest/syntax';
import type * as Handing from './handover';
import { kustomizationOf, RootSettings } from './kustomization';
import { FluxChartOptions, FluxSourceKind, FluxSyncProps } from './props';

const FLUX_SYSTEM = 'flux-system';

const PATH_IN_SOURCE: Syntax = {
  expected: 'a folder from the top of the source, with "/" between its parts, such as dist',
  accepts: (value) => /^[^/\\][^\\\n]*$/.test(value) && !value.split('/').includes('..'),
};

function checkOptions(check: PropChecker, prefix: string, options: FluxChartOptions = {}): void {
  for (const time of ['interval', 'retryInterval', 'timeout'] as const)
    checkSeconds(check, prefix + time, options[time], 1);
  check.name(`${prefix}name`, options.name, DNS_LABEL);
  check.name(`${prefix}serviceAccountName`, options.serviceAccountName);
  check.name(`${prefix}decryption.secretName`, options.decryption?.secretName);
}

/**
 * Hands the app's charts to Flux, as Kustomizations under one root that are ordered by what the objects need.
 *
 * Put it in a chart of its own. `cdk8s-waves apply` installs that chart and leaves the others alone.
 */
export class FluxSync extends Construct {
  /** The root Kustomization. */
  public readonly apiObject: ApiObject;
  /** Its name. */
  public readonly name: string;

  private readonly options = new Map<Chart, FluxChartOptions>();

  public constructor(scope: Construct, id: string, props: FluxSyncProps) {
    super(scope, id);
    props = checkedProps(this, 'FluxSyncProps', props);
    const { path, charts, name = id.toLowerCase(), namespace = FLUX_SYSTEM, defaults = {} } = props;
    const given = props.source ?? { name: FLUX_SYSTEM, namespace: FLUX_SYSTEM };
    const source = {
      kind: given.kind ?? FluxSourceKind.GIT_REPOSITORY,
      name: given.name,
      namespace: given.namespace ?? namespace,
    };
    const check = new PropChecker(this);
    check.syntax('invalid-value', 'path', path, PATH_IN_SOURCE);
    check.name('name', name, DNS_LABEL);
    check.name('namespace', namespace, DNS_LABEL);
    check.name('source.name', source.name);
    check.name('source.namespace', given.namespace, DNS_LABEL);
    checkOptions(check, 'defaults.', defaults);

    const settings: RootSettings = { name, namespace, path, source, defaults };
    this.name = name;
    // It prunes only Kustomizations, each of which leaves its objects behind.
    const body = kustomizationOf(settings, name, environmentOf(this)?.folder ?? '', defaults, { prune: true });
    body.metadata.annotations = { [FLUX_ROOT]: 'true' };
    this.apiObject = new ExactObject(this, 'root', body);

    register(this, 'flux-sync');
    handOverAtSynthesis(this, {
      charts,
      take: (claim, tree, graph) => {
        // eslint-disable-next-line @typescript-eslint/no-require-imports
        const { FluxHandover } = require('./handover') as typeof Handing;
        return new FluxHandover(this, settings, this.options, claim, tree, graph);
      },
    });
    validateLater(this, () => [
      ...layoutProblems(this.node.root as App, 'Flux needs a folder for each Kustomization'),
      ...this.placeProblems(),
    ]);
  }

  /** Sets how one chart's Kustomizations differ from `defaults`. */
  public configure(chart: WaveChart, options: FluxChartOptions): void {
    const checked = checkedArguments(this, 'FluxSync.configure', [chart, options]);
    if (!checked) return;
    checkOptions(new PropChecker(this), '', checked[1]);
    this.options.set(chart, { ...this.options.get(chart), ...checked[1] });
  }

  /**
   * Lets Flux delete the claims, namespaces and other holders of data in this construct or chart when they leave the
   * app. It counts once Flux has applied it, so commit it before the removal.
   */
  public allowDataLoss(scope: IConstruct, reason: string): void {
    if (checkedArguments(this, 'FluxSync.allowDataLoss', [scope, reason]))
      Waves.of(scope).waive('data-removed', reason);
  }

  private placeProblems(): Problem[] {
    const home = Chart.of(this);
    if (!isWaveChart(home))
      return [unmanageable(home, 'holds a FluxSync, but is a plain Chart', 'make it a WaveChart')];
    if (!Synthesis.around(this)) {
      const cause = 'cdk8s is writing the files itself, so there would be no folders for Flux';
      return [{ id: 'needs-wave-app', cause, fix: 'use WaveApp instead of App' }];
    }
    const first = everyRegistered<FluxSync>(this, 'flux-sync').find(
      (other) => other.name === this.name && environmentOf(other) === environmentOf(this),
    );
    const cause = `${first!.node.path} has a root named ${this.name} too`;
    return first === this ? [] : [{ id: 'shared-object', cause, fix: 'set name on one of them' }];
  }
}
