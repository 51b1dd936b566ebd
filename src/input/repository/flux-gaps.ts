// Flux's Kustomizations and HelmReleases are not rendered, so in a comparison each is a gap.
import { posix } from 'node:path';
import { groupBy, isRecord, list, record, text, Untyped } from '../../manifest/json';
import { Document, groupOf, nameOf } from '../../manifest/resource';
import { unlessRefused } from '../files/refusal';
import { InputUnit, Skipped } from '../unit';
import { CHART_FILE, isPassedOver, MANIFEST_FILE } from './file-names';
import { Fingerprint } from './fingerprint';
import { isOfFlux } from './flux-paths';
import { Repository } from './repository';
import { kustomizationIn } from './sources/kustomization';
import { KustomizeBuild } from './sources/kustomize-build';
import { addChart } from './sources/source-inputs';
import { SourceReader } from './sources/source-reader';

/** These say when and how the objects are applied, and not what they are. Any other field counts. */
const OPERATION = new Set(
  `interval retryInterval timeout suspend dependsOn wait healthChecks healthCheckExprs prune force deletionPolicy
  serviceAccountName decryption secretRef certSecretRef proxySecretRef verify provider maxHistory persistentClient
  driftDetection test rollback uninstall remediation disableWait disableWaitForJobs cleanupOnFail`.split(/\s+/),
);
const NESTED = ['chart', 'spec', 'install', 'upgrade'];

function withoutOperation(spec: unknown): Record<string, Untyped> {
  const entries = Object.entries(record(spec))
    .filter(([key]) => !OPERATION.has(key))
    .map(([key, value]) => [key, NESTED.includes(key) && isRecord(value) ? withoutOperation(value) : value]);
  return Object.fromEntries(entries.filter(([, value]) => !isRecord(value) || Object.keys(value).length > 0));
}

export function deploysByFlux(document: Document): boolean {
  return ['Kustomization', 'HelmRelease'].includes(document.body.kind) && isOfFlux(document);
}

function sharedDepth(a: Document, b: Document): number {
  const [one, other] = [a, b].map(({ origin }) => (origin.file ?? '').split(/[\\/]/).slice(0, -1));
  return [...one, undefined].findIndex((folder, at) => folder === undefined || folder !== other[at]);
}

interface Held {
  readonly document: Document;
  readonly unit: InputUnit;
}

export class FluxGaps {
  private readonly byName: Map<string, Held[]>;

  /** @param isRead whether the files of a folder are among the units */
  public constructor(
    private readonly repository: Repository,
    units: readonly InputUnit[],
    private readonly isRead: (folder: string) => boolean,
  ) {
    const all = units.flatMap((unit) => unit.documents.map((document) => ({ document, unit })));
    this.byName = groupBy(all, ({ document: { body } }) => `${body.kind}/${nameOf(body)}`);
  }

  public of(unit: InputUnit): Promise<Skipped[]> {
    return Promise.all(unit.documents.filter(deploysByFlux).map((document) => this.gapOf({ document, unit })));
  }

  private async gapOf(held: Held): Promise<Skipped> {
    const { body, origin } = held.document;
    const spec = withoutOperation(body.spec);
    const inputs = new Fingerprint();
    inputs.addValue('its name', [body.kind, body.metadata?.namespace, nameOf(body)]);
    for (const [key, value] of Object.entries(spec)) {
      inputs.addValue(`spec.${key}`, key === 'path' ? posix.join('.', text(value), './') : value);
    }
    for (const reference of [...list(spec.valuesFrom), ...list(spec.postBuild?.substituteFrom)]) {
      this.addReferred(inputs, held, reference);
    }
    const isRelease = body.kind === 'HelmRelease';
    let isReadAsItLies = false;
    if (isRelease) this.addRelease(inputs, held, spec);
    else isReadAsItLies = await this.addKustomization(inputs, held, spec);
    const fix = isRelease
      ? 'compare the output of "helm template" with the values of each side'
      : 'compare the output of "flux build kustomization" for both sides';
    return {
      file: origin.file!,
      reason: `${body.kind} ${nameOf(body)}: what Flux makes of it is not rendered`,
      gap: { inputs: inputs.inputs, fix, definition: held.document, isReadAsItLies },
    };
  }

  /** Clusters often use the same names, so those in its own unit count, or else those whose files lie nearest. */
  private addReferred(inputs: Fingerprint, { document, unit }: Held, reference: Untyped): Untyped[] {
    const label = `${text(reference?.kind)}/${text(reference?.name)}`;
    const namespace = reference?.namespace ?? document.body.metadata?.namespace;
    const named = (this.byName.get(label) ?? []).filter(
      (each) => !namespace || (each.document.body.metadata?.namespace ?? namespace) === namespace,
    );
    const nearness = (each: Held): number => (each.unit === unit ? Infinity : sharedDepth(each.document, document));
    const nearest = Math.max(...named.map(nearness));
    return named
      .filter((each) => nearness(each) === nearest)
      .map(({ document: { body } }) => {
        const spec = groupOf(body.apiVersion) === 'source.toolkit.fluxcd.io' ? withoutOperation(body.spec) : {};
        inputs.addValue(label, [spec, body.data, body.stringData, body.binaryData]);
        return spec;
      });
  }

  /** Undefined unless it is a folder here. It counts whatever the source's URL, since this may be a fork. */
  private folderAt(from: string, path: unknown): string | undefined {
    const { checkout } = this.repository;
    const folder = posix.join(from, text(path), '.').replace(/\/$/, '');
    return !folder.startsWith('..') && unlessRefused(() => checkout.isFolder(folder)) ? folder : undefined;
  }

  private addRelease(inputs: Fingerprint, held: Held, spec: Untyped): void {
    const { checkout } = this.repository;
    for (const chart of [spec.chart?.spec, ...this.addReferred(inputs, held, spec.chartRef)].map(record)) {
      this.addReferred(inputs, held, chart.sourceRef);
      const path = chart.sourceRef?.kind === 'GitRepository' ? this.folderAt('.', chart.chart) : undefined;
      if (path === undefined || !unlessRefused(() => checkout.isFile(posix.join(path, CHART_FILE)))) continue;
      addChart(inputs, { checkout, path }, true);
      for (const file of [...list(chart.valuesFiles), chart.valuesFile].map(text).filter(Boolean)) {
        const named = posix.join('.', file);
        if (unlessRefused(() => checkout.isFile(named))) inputs.addData(checkout, named);
      }
    }
  }

  /** @returns whether it only applies a folder that is compared anyway */
  private async addKustomization(inputs: Fingerprint, held: Held, spec: Untyped): Promise<boolean> {
    const { repository } = this;
    const isOurs = this.addReferred(inputs, held, spec.sourceRef).every(({ url }) => repository.isAt(text(url)));
    const isGit = (spec.sourceRef?.kind ?? 'GitRepository') === 'GitRepository';
    const path = this.folderAt('.', spec.path);
    // Every repository has a top, so that is no sign of a fork.
    if (path === undefined || (path === '.' && !isOurs)) return false;
    const isRead = this.isRead(path);
    const components = list(spec.components).flatMap((each) => this.folderAt(path, each) ?? []);
    for (const folder of isRead ? components : [path, ...components]) await this.addBuild(inputs, folder);
    return isRead && isGit && isOurs && Object.keys(spec).every((key) => key === 'path' || key === 'sourceRef');
  }

  /** Where a folder has no kustomization, Flux takes its manifests and its subfolders. */
  private async addBuild(inputs: Fingerprint, path: string): Promise<void> {
    const { repository } = this;
    const { checkout } = repository;
    if (repository.isExcluded(path)) return;
    if (unlessRefused(() => kustomizationIn(checkout, path))) {
      const reader = new SourceReader(repository, { file: checkout.shown(path) });
      return (await KustomizeBuild.at(reader, { checkout, path }, {})).addTo(inputs);
    }
    for (const entry of unlessRefused(() => checkout.entries(path)) ?? []) {
      const inner = posix.join(path, entry.name);
      if (entry.isDirectory()) {
        if (!isPassedOver(entry.name) && !this.isRead(inner)) await this.addBuild(inputs, inner);
      } else if (MANIFEST_FILE.test(inner) && !repository.isExcluded(inner)) inputs.addData(checkout, inner);
    }
  }
}
