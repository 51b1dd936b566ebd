import { posix } from 'node:path';
import { InputError } from '../../findings/finding';
import { parseManifests } from '../files';
import { decodeLoosely } from '../files/decode';
import { EXCLUDED, manifestKeysIn } from '../files/paths';
import { unlessRefused } from '../files/refusal';
import { skippedAsAbsent } from './absent';
import { clusterIn, ClusterSecret } from './application-set/clusters';
import { isUnder } from './checkout';
import {
  CHART_FILE,
  isExample,
  isPassedOver,
  KUSTOMIZATION_FILES,
  MANIFEST_FILE,
  mentionsApplication,
  mentionsFluxStart,
} from './file-names';
import { Repository } from './repository';
import { isNamedAsSettings } from './settings';
import { Skipped } from '../unit';
import { applicationHealthIn, bestOf } from '../../model/application-health';
import { SECRET_TYPE_LABEL } from '../../model/ecosystems/argo-cd';
import { ApplicationHealth } from '../../model/platform';

/** Files that have the form of an object, and that no cluster takes. */
const TOOL_GROUPS =
  /(\w+\.)+config\.k8s\.io|kubeadm\.k8s\.io|(backstage|eksctl|k3d|k0sctl\.k0sproject|kubeone\.k8c)\.io|score\.dev|skaffold/
    .source;
const TOOL_SETTINGS = new RegExp(`^apiVersion: *["']?(${TOOL_GROUPS})/|^kind: *ConfigManagementPlugin\\b`, 'm');
const NOT_AT_TOP = "settings are read only at the repository's top, or from --settings";
/** A chart that a helmfile or an Ansible task installs. */
const INSTALLED_CHART = /^[ -]*chart(?:_ref)?: *["']?(?:[^\s"']*\/)?([\w.-]+)/gm;
/** A release of a helmfile, whose chart a template may give. */
const INSTALLED_RELEASE = /^ {0,2}- name: *["']?([\w.-]+)/gm;
const HELMFILE_TEMPLATE = /helmfile.*\.gotmpl$/;
export const CHART_PARTS = ['templates', 'charts', 'crds'];

export function looksLikeManifest(file: string, text: string): boolean {
  // The settings of kind, kubeadm and the like have a kind and no metadata.
  const keys = manifestKeysIn(file, text);
  const isManifest = keys.length >= 2 && (keys.includes('metadata') || /\bkind"?: *"?\w*List\b/.test(text));
  return isManifest && !TOOL_SETTINGS.test(text);
}

/** What lies in some folders of a repository, going by file names and text alone. */
export class RepositoryScan {
  public readonly kustomizations = new Set<string>();
  public readonly charts = new Set<string>();
  /** Files that look like manifests, or that could not be read, outside the templates of charts. */
  public readonly manifests: string[] = [];
  /** The files that mention an Application, and the charts whose templates do. */
  public readonly withApplications = new Set<string>();
  /** The files that may say where Flux starts: those that mention a Kustomization, or the `sync` of an instance. */
  public readonly withFluxStart: string[] = [];
  /** The links to folders that the scan does not reach. It enters no link. */
  public readonly links: string[] = [];
  public readonly clusters: ClusterSecret[] = [];
  /** The charts that a tool installs outside GitOps, as when a cluster is made. */
  public readonly bootstrapCharts: string[] = [];
  public readonly skipped: Skipped[] = [];
  public readonly argoCd = {
    applicationHealth: 'none' as ApplicationHealth,
    setsExclusions: false,
    setsComparison: false,
  };

  /** @param except a folder that is no input */
  public constructor(
    private readonly repository: Repository,
    private readonly except?: string,
  ) {
    const { checkout, isExcluded, reading } = repository;
    const absent = checkout.absent.filter(({ path }) => repository.isScanned(path) && !isExcluded(path));
    this.skipped.push(...absent.flatMap((each) => skippedAsAbsent(each, checkout.shown(each.path))));
    const distinct = [...new Set(reading.scanned)];
    for (const folder of distinct) {
      if (!distinct.some((other) => other !== folder && isUnder(other, folder)))
        this.attempt(folder, () => this.visit(folder));
    }
  }

  /** @param mayBeManifest nothing else will read it, so if it cannot be read, that is a fault of its own */
  private attempt(path: string, step: () => void, mayBeManifest = false): void {
    try {
      step();
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      const [{ id, cause: reason }] = error.findings;
      const isLeftOut = id === 'outside-repository';
      if (mayBeManifest && !isLeftOut) this.manifests.push(path);
      else this.skipped.push({ file: this.repository.checkout.shown(path), reason, isLeftOut });
    }
  }

  /** @param chart the chart whose templates these are */
  private visit(folder: string, chart?: string): void {
    const { checkout, isExcluded } = this.repository;
    const entries = checkout.entries(folder);
    const has = (name: string): boolean => entries.some((entry) => entry.name === name && !entry.isDirectory());
    const isChart = chart === undefined && has(CHART_FILE);
    if (chart === undefined && KUSTOMIZATION_FILES.some(has)) this.kustomizations.add(folder);
    else if (isChart) this.charts.add(folder);
    for (const entry of entries) {
      const path = posix.join(folder, entry.name);
      const isFile = !entry.isDirectory();
      if (entry.isSymbolicLink() && chart === undefined && !MANIFEST_FILE.test(path)) this.noteLink(path);
      if (isFile && HELMFILE_TEMPLATE.test(path) && !isExcluded(path))
        this.noteInstalls(path, unlessRefused(() => decodeLoosely(checkout.read(path))) ?? '');
      if (isFile ? !/\.(ya?ml|json|tpl)$/i.test(path) : isPassedOver(entry.name) || path === this.except) continue;
      const step = (): void => {
        if (isExcluded(path)) this.skipped.push({ file: checkout.shown(path), ...EXCLUDED });
        else if (folder !== '.' && isNamedAsSettings(entry.name))
          this.skipped.push({ file: checkout.shown(path), reason: NOT_AT_TOP });
        else if (!isFile) this.visit(path, isChart && CHART_PARTS.includes(entry.name) ? folder : chart);
        else if (checkout.isFile(path)) this.scanFile(path, chart);
      };
      this.attempt(path, step, chart === undefined && (!isFile || MANIFEST_FILE.test(path)));
    }
  }

  private noteLink(path: string): void {
    const { checkout, isExcluded } = this.repository;
    if (isPassedOver(posix.basename(path)) || isExcluded(path)) return;
    this.attempt(path, () => {
      if (checkout.isFolder(path) && !this.repository.isScanned(checkout.real(path)!)) this.links.push(path);
    });
  }

  private noteInstalls(file: string, text: string): void {
    if (!/^releases:|^ *chart_ref:/m.test(text) || isExample(this.repository.belowStart(file))) return;
    const [, releases = ''] = text.split(/^releases:/m);
    const namesIn = (part: string, pattern: RegExp): string[] => [...part.matchAll(pattern)].map(([, name]) => name);
    this.bootstrapCharts.push(...namesIn(text, INSTALLED_CHART), ...namesIn(releases, INSTALLED_RELEASE));
  }

  private scanFile(file: string, chart: string | undefined): void {
    const text = decodeLoosely(this.repository.checkout.read(file));
    this.argoCd.applicationHealth = bestOf([this.argoCd.applicationHealth, applicationHealthIn(text)]);
    this.argoCd.setsComparison ||=
      /diff\.server\.side|ServerSideDiff=true|customizations\.ignoreDifferences\.(all|apiext|gateway)/.test(text);
    this.argoCd.setsExclusions ||= text.includes('xclusions') && /^[^#\n]*resource\.?exclusions"?:/im.test(text);
    if (mentionsApplication(text)) this.withApplications.add(chart ?? file);
    if (chart !== undefined || !MANIFEST_FILE.test(file) || KUSTOMIZATION_FILES.includes(posix.basename(file))) return;
    if (mentionsFluxStart(text)) this.withFluxStart.push(file);
    if (!looksLikeManifest(file, text)) return this.noteInstalls(file, text);
    this.manifests.push(file);
    if (text.includes(SECRET_TYPE_LABEL) && !isExample(this.repository.belowStart(file)))
      this.clusters.push(
        ...(unlessRefused(() => parseManifests(text, this.repository.checkout.shown(file), () => {})) ?? []).flatMap(
          clusterIn,
        ),
      );
  }
}
