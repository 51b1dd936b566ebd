// Finds the chart of a HelmRelease as source-controller does. See internal/helm/chart in fluxcd/source-controller.
import { join, posix } from 'node:path';
import { list, record, text, Untyped } from '../../../manifest/json';
import { Document } from '../../../manifest/resource';
import { FluxObject } from '../../../model/flux';
import { refusal, unlessRefused } from '../../files/refusal';
import { NotRead } from '../../unit';
import { Checkout } from '../checkout';
import { CHART_FILE } from '../file-names';
import { Fingerprint } from '../fingerprint';
import { RenderError } from '../render-sandbox';
import { repositoryKey } from '../repository';
import { pullChart, RemoteChart } from '../sources/chart';
import { Installation, renderLocalChart, renderPulledChart, useLocalChart } from '../sources/helm';
import { addChart } from '../sources/source-inputs';
import { readMap, SourceReader } from '../sources/source-reader';
import { HeldObjects } from './held';
import { mergedMaps } from './release-values';

type Render = (installation: Installation) => Promise<void>;

/** Whether it holds a variable whose value is not known, or is encrypted. */
export function isUnfilled(value: string): boolean {
  return /\$\{[^}]*\}|^ENC\[/.test(value);
}

/** Flux takes every path from the top of the source, and none leads out of it. */
function fromTop(path: unknown): string {
  return posix.join('/', text(path)).replace(/^\/|\/$/g, '') || '.';
}

/** A digest goes before a range, and that before a tag. */
function chartOfArtifact({ url, ref, insecure }: Untyped): RemoteChart {
  const [, repository = '', name = ''] = /^(.*)\/([^/]+)\/?$/.exec(text(url)) ?? [];
  const { digest, semver, semverFilter, tag = 'latest' } = record(ref);
  const place = { repository, isPlainHttp: insecure === true };
  if (digest) return { ...place, name: `${name}@${digest}`, version: '' };
  if (semver && semverFilter) throw new NotRead('its source has a semverFilter, which helm cannot apply');
  if (semver) return { ...place, name, version: String(semver) };
  // A tag cannot hold "+", so Helm writes "_" for it.
  if (/^v?\d+\.\d+\.\d+[\w.-]*$/.test(tag)) return { ...place, name, version: tag.replace('_', '+') };
  return { ...place, name: `${name}:${tag}`, version: '' };
}

export class ReleaseChart {
  /** Of its HelmChart, whether that is an object or a template. Empty where the source is the chart itself. */
  private readonly spec: Untyped;
  private readonly reference: Untyped;
  /** The object that has that reference. */
  private readonly holder: Document;
  private readonly source?: Document;
  private checkout?: Checkout;

  public constructor(
    private readonly reader: SourceReader,
    { spec: { chart, chartRef }, document }: FluxObject,
    private readonly cluster: HeldObjects,
  ) {
    const helmChart = chartRef?.kind === 'HelmChart' ? this.find(chartRef, document) : undefined;
    this.holder = helmChart ?? document;
    this.spec = record(helmChart ? helmChart.body.spec : chartRef ? undefined : chart?.spec);
    this.reference = record(this.spec.sourceRef ?? chartRef);
    this.source = this.find(this.reference, this.holder);
  }

  /** A name, a path or a URL, by which facts may know it. */
  public get name(): string {
    return text(this.spec.chart) || text(this.source?.body.spec?.url) || text(this.reference.name);
  }

  /** Throws `NotRead` if it is not at hand. */
  public async locate(): Promise<Render> {
    const { kind, name } = this.reference;
    if (!text(kind) || !text(name)) throw new NotRead('it names no chart');
    if (isUnfilled(JSON.stringify([this.name, this.spec.version, this.valuesFiles])))
      throw new NotRead('its chart has a variable whose value is not known');
    if (this.isInFiles) return this.inFiles(await this.cluster.open(this.reference, this.holder));
    if (!this.source) throw new NotRead(`its source, the ${kind} ${name}, is not among what was read`);
    if (kind !== 'HelmRepository' && kind !== 'OCIRepository') throw new NotRead(`its source is of the kind ${kind}`);
    return this.inRegistry(record(this.source.body.spec));
  }

  /** Neither the name of its source counts nor how that is reached, but only what it gives. */
  public addTo(inputs: Fingerprint): void {
    const { url, ref, endpoint, bucketName, prefix, layerSelector, include, ignore } = record(this.source?.body.spec);
    const { kind, name } = this.reference;
    const source = this.source
      ? [repositoryKey(text(url)), ref, endpoint, bucketName, prefix, layerSelector?.mediaType, include, ignore]
      : name;
    const version = this.isInFiles ? undefined : (this.spec.version ?? '*');
    inputs.addValue('its chart', [
      fromTop(this.spec.chart),
      version,
      this.valuesFiles,
      kind,
      this.checkout ? '' : source,
    ]);
    // A folder at its path counts whatever the source's URL, since this may be a fork.
    const [checkout, path] = [this.checkout ?? this.reader.repository.checkout, fromTop(this.spec.chart)];
    if (!this.isInFiles) return;
    try {
      if (checkout.isFile(path)) inputs.addFile(checkout, path);
      else if (checkout.isFile(posix.join(checkout.locate('.', path), CHART_FILE)))
        addChart(inputs, { checkout, path }, true);
      else return;
      for (const file of this.valuesFiles.filter((each) => checkout.isFile(each))) inputs.addValues(checkout, file);
    } catch (error) {
      inputs.addObstacle(error);
    }
  }

  private get isInFiles(): boolean {
    return ['GitRepository', 'Bucket'].includes(this.reference.kind);
  }

  /** Before v2 there was `valuesFile` too. */
  private get valuesFiles(): string[] {
    const { valuesFile, valuesFiles } = this.spec;
    return [...(valuesFile ? [valuesFile] : []), ...list(valuesFiles)].map(fromTop);
  }

  private find(reference: Untyped, { body }: Document): Document | undefined {
    const namespace = text(reference.namespace) || text(body.metadata?.namespace);
    return this.cluster.find(text(reference.kind), namespace, text(reference.name));
  }

  private async inFiles(checkout: Checkout): Promise<Render> {
    const { reader } = this;
    this.checkout = checkout;
    const path = checkout.locate('.', fromTop(this.spec.chart));
    if (reader.repository.excludes(checkout, path)) return async () => reader.exclude(checkout.shown(path));
    reader.use(checkout, [path]);
    if (checkout.isFile(path) && path.endsWith('.tgz')) return this.inArchive(checkout, path);
    if (!checkout.isFile(posix.join(path, CHART_FILE))) {
      const cause = `the chart ${JSON.stringify(text(this.spec.chart))} is no folder with a ${CHART_FILE} in the ${this.reference.kind} ${this.reference.name}`;
      const fix = 'give its path from the top of the repository, or name the HelmRepository that has it';
      throw refusal(this.holder.origin, { id: 'missing-source', cause, fix });
    }
    const chart = await useLocalChart(reader, { checkout, path: checkout.real(path)! });
    const defaults = this.defaultsIn(checkout, 'the repository');
    return (installation) => renderLocalChart(reader, checkout, chart, { ...installation, defaults });
  }

  private inArchive(checkout: Checkout, path: string): Render {
    if (this.valuesFiles.length > 0) throw new NotRead('its chart is an archive, and valuesFiles would change that');
    const copy = join(this.reader.repository.sandbox.newFolder(), 'chart.tgz');
    checkout.copy(path, copy);
    return (installation) => renderPulledChart(this.reader, copy, installation);
  }

  private async inRegistry(source: Untyped): Promise<Render> {
    const { reader, spec } = this;
    const remote =
      this.reference.kind === 'OCIRepository'
        ? chartOfArtifact(source)
        : {
            name: this.name,
            repository: text(source.url),
            version: String(spec.version ?? '*'),
            isPlainHttp: source.insecure === true,
          };
    if (isUnfilled(JSON.stringify(remote))) throw new NotRead('its source has a variable whose value is not known');
    const isPrivate =
      source.secretRef ||
      source.certSecretRef ||
      source.serviceAccountName ||
      (source.provider ?? 'generic') !== 'generic';
    const isInCluster = /^\w+:\/\/[^/]*\.svc(\.cluster\.local)?\.?(:\d+)?(\/|$)/.test(remote.repository);
    if (isInCluster) throw new NotRead('its chart is served inside the cluster');
    const path = await pullChart(reader.repository.sandbox, remote, reader.origin).catch((error) => {
      if (!isPrivate || !(error instanceof RenderError)) throw error;
      throw new NotRead(
        'its chart could not be pulled without the credentials that the cluster has',
        'log helm in to its registry',
      );
    });
    const defaults = this.defaultsIn(new Checkout(path, (file) => `<${remote.name}>/${file}`), 'the chart');
    return (installation) => renderPulledChart(reader, path, { ...installation, defaults });
  }

  /** `valuesFiles` replace the chart's defaults, and do not add to them. */
  private defaultsIn(checkout: Checkout, top: string): object | undefined {
    if (this.valuesFiles.length === 0) return undefined;
    return this.valuesFiles.reduce((merged, named) => {
      const file = checkout.locate('.', named);
      if (unlessRefused(() => checkout.isFile(file)) !== false) {
        this.reader.use(checkout, [file]);
        return mergedMaps(merged, readMap(checkout, file));
      }
      if (this.spec.ignoreMissingValuesFiles) return merged;
      const fix = `give its path from the top of ${top}, or set ignoreMissingValuesFiles`;
      throw refusal(this.holder.origin, {
        id: 'missing-source',
        cause: `there is no values file ${checkout.shown(file)}`,
        fix,
      });
    }, {});
  }
}
