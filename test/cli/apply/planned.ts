import { App } from 'cdk8s';
import { WaveChart } from 'cdk8s-waves';
import { scratch } from '../../support/charts';
import { label } from '../../support/installs';
import { add } from '../../support/objects';
import { FakeCluster, Scenario } from './fake-cluster';

/** The bundles that the planner makes of these charts. Each pair is a declared dependency, by `Kind/name`. */
export function planned(charts: Record<string, any[]>, ...dependencies: [string, string][]): string {
  const app = new App({ outdir: scratch() });
  const made = new Map();
  for (const [name, bodies] of Object.entries(charts)) {
    const chart = new WaveChart(app, name);
    for (const body of bodies.flat()) made.set(label(body), add(chart, body));
  }
  for (const [source, target] of dependencies) made.get(source).node.addDependency(made.get(target));
  app.synth();
  return app.outdir;
}

/** A cluster in which these never turn healthy. */
export const broken = (...labels: string[]): Scenario => ({ isHealthy: (body) => !labels.includes(label(body)) });

/** Applies a folder. `at` has the second at which the server first took each object. */
export async function applied(folder: string, cluster: FakeCluster | Scenario, ...flags: string[]) {
  const fake = cluster instanceof FakeCluster ? cluster : new FakeCluster(cluster);
  const [at, start, { scenario }] = [{} as Record<string, number>, fake.clock.now(), fake];
  const seconds = () => Math.floor((fake.clock.now() - start) / 1000);
  const refuses = (body: any) => scenario.refuses?.(body) ?? void (at[label(body)] ??= seconds());
  fake.scenario = { ...scenario, refuses };
  const result = await fake.run(['apply', folder, '--timeout=50s', ...flags]);
  fake.scenario = scenario;
  return { ...result, at, seconds: seconds() };
}
