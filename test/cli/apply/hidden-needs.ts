// Random installs with needs that no manifest shows, and a model of how they come up that knows nothing of our order.
import { App } from 'cdk8s';
import { WaveChart, Waves } from 'cdk8s-waves';
import fc from 'fast-check';
import { scratch } from '../../support/charts';
import { label } from '../../support/installs';
import * as make from '../../support/objects';
import { crd } from './objects';

/** `refused`: the server rejects it until the other exists. Else it is unhealthy until the other exists, or is healthy. */
type Need = [of: string, sort: 'refused' | 'exists' | 'healthy', on: string];

export interface Install {
  readonly objects: any[];
  /** What really holds, shown or not. */
  readonly needs: Need[];
  /** The objects that a fail-closed webhook really judges, with its name. */
  readonly judged: Record<string, string>;
  readonly broken: string[];
  /** How long each takes to turn healthy once it has all that it needs. */
  readonly seconds: Record<string, number>;
  readonly charts: Record<string, number>;
}

type Part = Pick<Install, 'objects' | 'needs'> & Partial<Pick<Install, 'judged'>>;

const HAS_HEALTH = ['Deployment', 'Issuer', 'Certificate', 'PersistentVolumeClaim', 'Job', 'CustomResourceDefinition'];
const bucket = (name: string) => make.object('example.com/v1', 'Bucket', name);

const certified = (name: string): Part => ({
  objects: [make.issuer(name), make.certificate(name, name), make.deployment(name, make.mountsSecret(name))],
  needs: [
    [`Certificate/${name}`, 'healthy', `Issuer/${name}`],
    [`Deployment/${name}`, 'healthy', `Certificate/${name}`],
  ],
});

/** Its condition, which we do not evaluate, exempts one of the objects that it selects. */
function webhook(name: string, annotations = {}): Part {
  // Of another release, as the planner lets a webhook's own start before it.
  const selected = (body: any) => make.labelled(body, { judge: name, 'app.kubernetes.io/instance': `${name}-users` });
  const configuration = make.webhookConfiguration(name, '*', ['configmaps', 'deployments'], {
    objectSelector: { matchLabels: { judge: name } },
    matchConditions: [{ name: 'exempt', expression: '!request.name.endsWith("-exempt")' }],
  });
  const subjects = [make.configMap(`${name}-data`), make.deployment(`${name}-user`)];
  return {
    objects: [
      make.annotated(configuration, annotations),
      make.service(name),
      ...[...subjects, make.deployment(`${name}-exempt`)].map(selected),
    ],
    needs: [],
    judged: Object.fromEntries(subjects.map((body) => [label(body), name])),
  };
}

const joined = (...parts: Part[]): Part => ({
  objects: parts.flatMap(({ objects }) => objects),
  needs: parts.flatMap(({ needs }) => needs),
  judged: Object.assign({}, ...parts.map(({ judged }) => judged)),
});

const PARTS: ((name: string) => Part)[] = [
  certified,
  (name) => joined(webhook(name), { objects: [make.deployment(name)], needs: [] }),
  (name) => joined(webhook(name, { 'cert-manager.io/inject-ca-from': `ns/${name}` }), certified(name)),
  (name) => ({
    objects: [
      ...make.account(name, 'example.com', ['buckets', 'buckets/status'], ['update']),
      make.deployment(name, { serviceAccountName: name }),
      bucket(name),
    ],
    needs: [
      [`Deployment/${name}`, 'exists', `ServiceAccount/${name}`],
      [`Bucket/${name}`, 'refused', 'CustomResourceDefinition/buckets.example.com'],
    ],
  }),
  (name) => ({
    objects: [
      make.claim(name),
      make.service(name),
      make.deployment(name, make.mountsClaim(name)),
      make.configMap(name, { url: `http://${name}.ns.svc:443` }),
      make.job(name, make.readsConfig(name)),
    ],
    needs: [
      [`PersistentVolumeClaim/${name}`, 'exists', `Deployment/${name}`],
      [`Deployment/${name}`, 'healthy', `PersistentVolumeClaim/${name}`],
      [`Job/${name}`, 'exists', `ConfigMap/${name}`],
      [`Job/${name}`, 'healthy', `Deployment/${name}`],
    ],
  }),
];

/** @param mostBroken how many of its objects may never turn healthy */
export function installs(mostBroken: number): fc.Arbitrary<Install> {
  const parts = fc.array(fc.nat(PARTS.length - 1), { minLength: 1, maxLength: 4 });
  return parts.chain((picks) => {
    const { objects, needs, judged } = joined(
      { objects: [crd('Bucket')], needs: [] },
      ...picks.map((pick, position) => PARTS[pick](`p${position}`)),
    );
    const any = fc.constantFrom(...objects.map(label));
    const withHealth = fc.constantFrom(...objects.filter(({ kind }) => HAS_HEALTH.includes(kind)).map(label));
    // Outside the promise: a webhook whose own parts cannot be stored is not put in force, nor is it bypassed.
    const judges = Object.values(judged!);
    const admitted = fc.constantFrom(...objects.filter(({ metadata }) => !judges.includes(metadata.name)).map(label));
    const hidden = fc.oneof(
      { weight: 4, arbitrary: fc.tuple(withHealth, fc.constantFrom('exists', 'healthy'), any) },
      { weight: 1, arbitrary: fc.tuple(admitted, fc.constant('refused'), any) },
    );
    const forEach = <T>(value: fc.Arbitrary<T>) =>
      fc.record(Object.fromEntries(objects.map((body) => [label(body), value])));
    return fc.record({
      objects: fc.constant(objects),
      needs: fc.array(hidden, { minLength: 1, maxLength: 5 }).map((more) => [...needs, ...more] as Need[]),
      judged: fc.constant(judged!),
      broken: fc.array(withHealth, { minLength: Math.min(1, mostBroken), maxLength: mostBroken }),
      seconds: forEach(fc.constantFrom(0, 1, 3, 15)),
      charts: fc.oneof(forEach(fc.constant(0)), forEach(fc.nat(2))),
    });
  });
}

/** What the user writes down. Objects are picked by position, around the end. */
export interface Declarations {
  readonly pins: [object: number, wave: number][];
  readonly dependencies: [source: number, target: number][];
  /** Whether each chart is declared after the one before. */
  readonly inSequence: boolean;
}

export const declarations: fc.Arbitrary<Declarations> = fc.record({
  pins: fc.array(fc.tuple(fc.nat(), fc.constantFrom(-1, 0, 2, 5, 100, 101)), { maxLength: 2 }),
  dependencies: fc.array(fc.tuple(fc.nat(), fc.nat()), { maxLength: 2 }),
  inSequence: fc.boolean(),
});

export function bundlesOf({ objects, charts }: Install, declared?: Declarations): string {
  const app = new App({ outdir: scratch() });
  const made: WaveChart[] = [];
  const added = objects.map((body) => {
    const position = charts[label(body)];
    return make.add((made[position] ??= new WaveChart(app, `chart-${position}`)), body);
  });
  const pick = (position: number) => added[position % added.length];
  declared?.pins.forEach(([object, wave]) => Waves.of(pick(object)).pin(wave));
  for (const [source, target] of declared?.dependencies.map((ends) => ends.map(pick)) ?? [])
    if (source.chart === target.chart) source.node.addDependency(target);
  if (declared?.inSequence) made.filter(Boolean).reduce((earlier, chart) => (chart.addDependency(earlier), chart));
  app.synth();
  return app.outdir;
}

/** What a cluster makes of an install's objects, given when each was stored. Times are in seconds. */
export class World {
  public readonly storedAt = new Map<string, number>();

  public constructor(private readonly install: Install) {}

  public healthyAt(name: string, path: string[] = []): number {
    const { needs, broken, seconds } = this.install;
    if (path.includes(name) || broken.includes(name)) return Infinity;
    const stored = (other: string) => this.storedAt.get(other) ?? Infinity;
    if (!HAS_HEALTH.includes(name.split('/')[0])) return stored(name);
    const met = needs
      .filter(([of, sort]) => of === name && sort !== 'refused')
      .map(([, sort, on]) => (sort === 'exists' ? stored(on) : this.healthyAt(on, [...path, name])));
    return Math.max(stored(name), ...met) + seconds[name];
  }

  /** What it lacks to be stored. A webhook counts even before it is configured, as it does in the worst order. */
  public lacks(name: string, now: number): 'object' | 'webhook' | undefined {
    const { needs, judged } = this.install;
    if (needs.some(([of, sort, on]) => of === name && sort === 'refused' && !this.storedAt.has(on))) return 'object';
    const judge = judged[name];
    const parts = judge ? ['ValidatingWebhookConfiguration', 'Service', 'Deployment'] : [];
    return parts.some((kind) => this.healthyAt(`${kind}/${judge}`) > now) ? 'webhook' : undefined;
  }

  public get healthy(): string[] {
    return this.install.objects.map(label).filter((name) => this.healthyAt(name) < Infinity);
  }
}

/** The objects that come up if all are applied, again and again, long enough apart for anything to start. */
export function appliedAgainAndAgain(install: Install): string[] {
  const world = new World(install);
  for (let pass = 0; pass <= install.objects.length; pass++) {
    for (const name of install.objects.map(label))
      if (!world.storedAt.has(name) && !world.lacks(name, pass * 3600)) world.storedAt.set(name, pass * 3600);
  }
  return world.healthy;
}
