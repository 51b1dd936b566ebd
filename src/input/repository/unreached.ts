// Files that bear on what is deployed, and that no reading comes to: something that we do not see uses them.
import { posix } from 'node:path';
import { groupBy } from '../../manifest/json';
import { decodeLoosely } from '../files/decode';
import { unlessRefused } from '../files/refusal';
import { Gap, Skipped } from '../unit';
import { isUnder } from './checkout';
import { CHART_FILE, isPassedOver, KUSTOMIZATION_FILES, MANIFEST_FILE } from './file-names';
import { Fingerprint } from './fingerprint';
import { foldersAbove } from './folders';
import { Repository } from './repository';
import { holdsOtherData } from './roots';
import { CHART_PARTS, looksLikeManifest } from './scan';
import { KustomizeBuild } from './sources/kustomize-build';
import { addChart, addJsonnet } from './sources/source-inputs';
import { readMap, SourceReader } from './sources/source-reader';

const YAML = /\.ya?ml(\.gotmpl)?$/i;
const NAMED_AS_VALUES = /(^|[/._-])(values|helmfile)[/._-]/i;
/** What lies there shows or tests a chart, or runs a workflow. */
const NOT_INSTALLED = /(^|\/)(docs?|examples?|tests?|testdata|ci|\.github)\//;

export interface Reach {
  /** The folders that were given. */
  readonly starts: readonly string[];
  /** A folder that is no input. */
  readonly except?: string;
  /** Whether a unit was rendered from this file or chart, or has a gap that watches it. */
  isUsed(path: string): boolean;
  /** Whether an Application or a HelmRelease names this chart. */
  isInstalled(chart: string): boolean;
}

export class UnreachedFiles {
  private readonly files: string[];
  private readonly charts: Set<string>;

  public constructor(
    private readonly repository: Repository,
    private readonly reach: Reach,
  ) {
    const { checkout, isExcluded } = repository;
    const enters = (folder: string): boolean =>
      posix.basename(folder) !== 'node_modules' && folder !== reach.except && !isExcluded(folder);
    const filesIn = (folder: string): string[] =>
      (unlessRefused(() => checkout.entries(folder)) ?? []).flatMap((entry) => {
        const path = posix.join(folder, entry.name);
        return !entry.isDirectory() ? path : enters(path) ? filesIn(path) : [];
      });
    this.files = reach.starts.flatMap(filesIn).filter((file) => !isExcluded(file));
    this.charts = new Set(this.files.filter((file) => posix.basename(file) === CHART_FILE).map(posix.dirname));
  }

  public async gaps(): Promise<Skipped[]> {
    const files = this.files.filter((file) => !this.isPartOfChart(file));
    const gaps = files.flatMap((file) => this.ofValues(file) ?? this.ofJsonnet(file) ?? []);
    for (const [folder, own] of groupBy(files, (file) => this.hiddenFolderOf(file))) {
      if (folder !== undefined) gaps.push(...(await this.ofHiddenFolder(folder, own)));
    }
    return gaps;
  }

  private hiddenFolderOf(file: string): string | undefined {
    const isGiven = (folder: string): boolean => this.reach.starts.some((start) => isUnder(folder, start));
    return foldersAbove(file).findLast((folder) => !isGiven(folder) && isPassedOver(posix.basename(folder)));
  }

  private isPartOfChart(file: string): boolean {
    return foldersAbove(file).some(
      (folder) =>
        this.charts.has(folder) && ['values.yaml', ...CHART_PARTS].includes(posix.relative(folder, file).split('/')[0]),
    );
  }

  private textOf(file: string): string {
    const { checkout } = this.repository;
    return unlessRefused(() => (checkout.isFile(file) ? decodeLoosely(checkout.read(file)) : '')) ?? '';
  }

  private isManifest(file: string): boolean {
    if (!MANIFEST_FILE.test(file)) return false;
    const text = this.textOf(file);
    return looksLikeManifest(file, text) && !holdsOtherData(Buffer.from(text));
  }

  private skipped(path: string, reason: string, inputs: Fingerprint, more: Omit<Gap, 'inputs'>): Skipped {
    // Two folders of one repository may be the sides.
    const start = this.reach.starts.find((each) => isUnder(each, path))!;
    const named = [...inputs.inputs].map(([file, digest]) => [posix.relative(start, file), digest] as const);
    const fix = `${more.fix}. If nothing deploys it, exclude it`;
    return { file: this.repository.checkout.shown(path), reason, gap: { ...more, inputs: new Map(named), fix } };
  }

  private async ofHiddenFolder(folder: string, files: readonly string[]): Promise<Skipped[]> {
    const { repository, reach } = this;
    const { checkout } = repository;
    const inputs = new Fingerprint();
    for (const file of files.filter((each) => !reach.isUsed(each))) {
      const [name, path] = [posix.basename(file), posix.dirname(file)];
      if (KUSTOMIZATION_FILES.includes(name)) {
        const reader = new SourceReader(repository, { file: checkout.shown(file) });
        (await KustomizeBuild.at(reader, { checkout, path }, {})).addTo(inputs);
      } else if (name === CHART_FILE && !reach.isUsed(path)) addChart(inputs, { checkout, path }, true);
      else if (this.isManifest(file)) inputs.addData(checkout, file);
    }
    if (inputs.inputs.size === 0) return [];
    const fix = 'have an Application name it, or exclude it and give it a diff of its own';
    return [this.skipped(folder, 'it is a hidden folder with manifests that nothing names', inputs, { fix })];
  }

  /** With no telling name, a file is taken for values if it sets a key that the chart's own have. */
  private setsValuesOf(chart: string, file: string): boolean {
    const { checkout } = this.repository;
    const [own, defaults] = [file, posix.join(chart, 'values.yaml')].map(
      (path) => unlessRefused(() => readMap(checkout, path)) ?? {},
    );
    const isOfChart = [CHART_FILE, 'requirements.yaml', ...KUSTOMIZATION_FILES].includes(posix.basename(file));
    return !isOfChart && Object.keys(own).some((key) => Object.hasOwn(defaults, key));
  }

  private ofValues(file: string): Skipped | undefined {
    if (!YAML.test(file)) return undefined;
    const { checkout } = this.repository;
    const chart = foldersAbove(file).find((folder) => this.charts.has(folder));
    const name = posix.relative(chart ?? this.reach.starts.find((start) => isUnder(start, file))!, file);
    if (NOT_INSTALLED.test(name)) return undefined;
    const isValues = NAMED_AS_VALUES.test(name) || (chart !== undefined && this.setsValuesOf(chart, file));
    if (!isValues || this.isManifest(file) || KUSTOMIZATION_FILES.includes(posix.basename(file))) return undefined;
    const inputs = new Fingerprint();
    inputs.addData(checkout, file);
    // The chart was rendered with its defaults alone, which may leave out the very template that changes.
    if (chart !== undefined && !this.reach.isInstalled(chart)) addChart(inputs, { checkout, path: chart }, true);
    return this.skipped(file, 'it holds Helm values that no Application names', inputs, {
      fix: 'name it in the valueFiles of an Application, or compare the output of "helm template" with it for both sides',
      isRead: this.reach.isUsed(file),
    });
  }

  /** Dashboards and pipelines are written in Jsonnet too. */
  private ofJsonnet(file: string): Skipped | undefined {
    if (!file.endsWith('.jsonnet') || NOT_INSTALLED.test(file)) return undefined;
    const inputs = new Fingerprint();
    addJsonnet(inputs, this.repository.checkout, file, undefined);
    if (![...inputs.inputs.keys()].some((each) => this.textOf(each).includes('apiVersion'))) return undefined;
    return this.skipped(file, 'it is Jsonnet that no Application names', inputs, {
      fix: 'evaluate it for both sides and compare the output',
      isRead: this.reach.isUsed(file),
    });
  }
}
