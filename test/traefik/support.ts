import { Testing } from 'cdk8s';
import {
  Traefik,
  TraefikProps,
  TraefikWithPersistentAcme,
  TraefikWithPersistentAcmeProps,
  WaveChart,
} from 'cdk8s-waves';
import { errorIdsOf, only } from '../support/charts';

export const email = 'ops@example.com';

export function synthesise(build: (chart: WaveChart) => unknown): any[] {
  const chart = new WaveChart(Testing.app(), 'edge');
  build(chart);
  return Testing.synth(chart);
}

/** Synthesises the whole app, which is what reports errors and warnings. */
export function validate(build: (chart: WaveChart) => unknown): string {
  const app = Testing.app();
  build(new WaveChart(app, 'edge'));
  return app.synthYaml();
}

export function plain(props: TraefikProps = {}): any[] {
  return synthesise((chart) => new Traefik(chart, 'traefik', props));
}

export function withAcme(props: Partial<TraefikWithPersistentAcmeProps> = {}): any[] {
  return synthesise((chart) => new TraefikWithPersistentAcme(chart, 'traefik', { email, ...props }));
}

export function podOf(manifests: any[]): any {
  return only(manifests, 'Deployment').spec.template.spec;
}

/** Traefik's flags by name. */
export function flagsOf(manifests: any[]): Record<string, string> {
  return Object.fromEntries(
    podOf(manifests).containers[0].args.map((argument: string) => /^--([^=]+)=?(.*)/.exec(argument)!.slice(1)),
  );
}

export function warningsOf(build: (chart: WaveChart) => unknown): string[] {
  const chart = new WaveChart(Testing.app(), 'edge');
  build(chart);
  return chart.plan().warnings.map(({ id }) => id);
}

/** The ids of the errors that stop synthesis. */
export function errorsOf(build: (chart: WaveChart) => unknown): string[] {
  return errorIdsOf(() => validate(build));
}

export const containerOf = (manifests: any[]) => podOf(manifests).containers[0];
export const portsOf = (manifests: any[]) =>
  Object.fromEntries(containerOf(manifests).ports.map(({ name, containerPort }: any) => [name, containerPort]));
export const warnings = (props: TraefikProps) => warningsOf((chart) => new Traefik(chart, 'traefik', props));
