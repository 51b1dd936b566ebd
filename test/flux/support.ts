import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { App } from 'cdk8s';
import { FluxSync, FluxSyncProps, WaveChart } from 'cdk8s-waves';
import { loadAll } from 'js-yaml';
import { contentsOf, scratch } from '../support/charts';
import { label } from '../support/installs';
import { add } from '../support/objects';

export const MARK = 'kustomize.toolkit.fluxcd.io/';
export type Charts = Record<string, any[]>;

export function appOf(charts: Charts, props: Partial<FluxSyncProps> = {}, outdir = join(scratch(), 'dist')) {
  const app = new App({ outdir });
  const made = Object.fromEntries(
    Object.entries(charts).map(([name, bodies]) => {
      const chart = new WaveChart(app, name);
      for (const body of bodies.flat()) add(chart, body);
      return [name, chart];
    }),
  );
  const bootstrap = made.bootstrap ?? new WaveChart(app, 'bootstrap');
  return { app, charts: made, flux: new FluxSync(bootstrap, 'root', { path: 'dist', ...props }) };
}

const read = (file: string): any[] => (loadAll(readFileSync(file, 'utf8')) as any[]).filter(Boolean);

/** What Flux finds by following a root in an output folder named `dist`. */
export class Written {
  public readonly root: any;
  public readonly children: any[];

  public constructor(
    public readonly dist: string,
    folder = '',
  ) {
    [this.root] = Object.keys(contentsOf(dist))
      .filter((name) => name.includes('.wave-') && name.startsWith(folder))
      .flatMap((name) => read(join(dist, name)))
      .filter(({ kind }) => kind === 'Kustomization');
    this.children = this.objectsOf(this.root);
  }

  public get names(): string[] {
    return this.children.map(({ metadata }) => metadata.name);
  }

  public get appliers(): any[] {
    return this.children.filter(({ spec }) => !spec.prune);
  }

  public get pruners(): any[] {
    return this.children.filter(({ spec }) => spec.prune);
  }

  public get applied(): any[] {
    return this.appliers.flatMap((each) => this.objectsOf(each));
  }

  public named(name: string): any {
    return this.children.find(({ metadata }) => metadata.name === name);
  }

  public objectsOf({ spec }: any): any[] {
    const folder = join(this.dist, '..', spec.path);
    return read(join(folder, 'kustomization.yaml'))[0].resources.flatMap((file: string) => read(join(folder, file)));
  }

  public object(wanted: string): any {
    return this.applied.find((body) => label(body) === wanted);
  }

  public applierOf(wanted: string): any {
    const found = this.appliers.filter((each) => this.objectsOf(each).map(label).includes(wanted));
    expect([wanted, found.length]).toEqual([wanted, 1]);
    return found[0];
  }

  /** The children that must be ready before this one starts. */
  public before(kustomization: any): Set<any> {
    const earlier = ({ spec }: any) => spec.dependsOn.flatMap(({ name }: any) => this.named(name) ?? []);
    const found = new Set<any>(earlier(kustomization));
    for (const each of found) for (const further of earlier(each)) found.add(further);
    return found;
  }

  /** What must be healthy before the object is applied. */
  public awaitedBy(wanted: string): string[] {
    const checks = [...this.before(this.applierOf(wanted))].flatMap(({ spec }) => spec.healthChecks ?? []);
    return checks.map(({ kind, name }) => `${kind}/${name}`).sort();
  }

  public isAfter(later: string, earlier: string): boolean {
    return this.before(this.applierOf(later)).has(this.applierOf(earlier));
  }

  public isNotBefore(later: string, earlier: string): boolean {
    return this.applierOf(later) === this.applierOf(earlier) || this.isAfter(later, earlier);
  }

  /** What Flux deletes when this output follows that one, in whichever order the Kustomizations run. */
  public deletesOf(old: Written): string[] {
    return old.appliers.flatMap((applier) => {
      const owner = applier.spec.commonMetadata?.labels[`${MARK}name`];
      const [was, is] = [old.named(owner), this.named(owner)];
      const listed = (by: Written, pruner: any) => new Set(by.objectsOf(pruner).map(label));
      return (was && is ? old.objectsOf(applier) : [])
        .filter(({ metadata }) => metadata.annotations?.[`${MARK}prune`] !== 'disabled')
        .map(label)
        .filter((each) => listed(old, was).has(each) && !listed(this, is).has(each));
    });
  }
}

export function written(app: App, folder?: string): Written {
  app.synth();
  return new Written(app.outdir, folder);
}

export const synth = (charts: Charts, props?: Partial<FluxSyncProps>) => written(appOf(charts, props).app);
export const printed = () => jest.mocked(console.warn).mock.calls.flat().join('\n');
