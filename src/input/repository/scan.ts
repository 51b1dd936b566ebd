import { posix } from 'node:path';
import { InputError } from '../../findings/finding';
import { decodeLoosely } from '../files/decode';
import { EXCLUDED, manifestKeysIn } from '../files/paths';
import { ABSENT_SUBMODULE, isUnder } from './checkout';
import { CHART_FILE, isPassedOver, KUSTOMIZATION_FILES, MANIFEST_FILE, mentionsApplication } from './file-names';
import { Repository } from './repository';
import { Skipped } from '../unit';
import { applicationHealthIn, bestOf } from '../../model/application-health';
import { ApplicationHealth } from '../../model/platform';

/** Files that have the form of an object, and that no cluster takes. */
const TOOL_GROUPS = /(\w+\.)+config\.k8s\.io|kubeadm\.k8s\.io|(backstage|eksctl|k3d)\.io|score\.dev|skaffold/.source;
const TOOL_SETTINGS = new RegExp(`^apiVersion: *["']?(${TOOL_GROUPS})/|^kind: *ConfigManagementPlugin\\b`, 'm');
const CHART_PARTS = ['templates', 'charts', 'crds'];

/** What lies in some folders of a repository, going by file names and text alone. */
export class RepositoryScan {
  public readonly kustomizations = new Set<string>();
  public readonly charts = new Set<string>();
  /** Files that look like manifests, outside the templates of charts. */
  public readonly manifests: string[] = [];
  /** The files that mention an Application, and the charts whose templates do. */
  public readonly withApplications = new Set<string>();
  /** The links to folders that the scan does not reach. It enters no link. */
  public readonly links: string[] = [];
  public readonly skipped: Skipped[] = [];
  public readonly argoCd = { applicationHealth: 'none' as ApplicationHealth, setsExclusions: false };

  /** @param except a folder that is no input */
  public constructor(
    private readonly repository: Repository,
    private readonly folders: readonly string[],
    private readonly except?: string,
  ) {
    const distinct = [...new Set(folders)];
    for (const folder of distinct) {
      if (!distinct.some((other) => other !== folder && isUnder(other, folder)))
        this.attempt(folder, () => this.visit(folder));
    }
  }

  private attempt(path: string, step: () => void): void {
    try {
      step();
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      const [{ id, cause: reason }] = error.findings;
      this.skipped.push({ file: this.repository.checkout.shown(path), reason, isLeftOut: id === 'outside-repository' });
    }
  }

  /** @param chart the chart whose templates these are */
  private visit(folder: string, chart?: string): void {
    const { checkout, isExcluded } = this.repository;
    if (checkout.absent.includes(folder)) {
      this.skipped.push({ file: checkout.shown(folder), reason: `it is ${ABSENT_SUBMODULE}` });
    }
    const entries = checkout.entries(folder);
    const has = (name: string): boolean => entries.some((entry) => entry.name === name && !entry.isDirectory());
    const isChart = chart === undefined && has(CHART_FILE);
    if (chart === undefined && KUSTOMIZATION_FILES.some(has)) this.kustomizations.add(folder);
    else if (isChart) this.charts.add(folder);
    for (const entry of entries) {
      const path = posix.join(folder, entry.name);
      const isFile = !entry.isDirectory();
      if (entry.isSymbolicLink() && chart === undefined && !MANIFEST_FILE.test(path)) this.noteLink(path);
      if (isFile ? !/\.(ya?ml|json|tpl)$/i.test(path) : isPassedOver(entry.name) || path === this.except) continue;
      this.attempt(path, () => {
        if (isExcluded(path)) this.skipped.push({ file: checkout.shown(path), ...EXCLUDED });
        else if (!isFile) this.visit(path, isChart && CHART_PARTS.includes(entry.name) ? folder : chart);
        else if (checkout.isFile(path)) this.scanFile(path, chart);
      });
    }
  }

  private noteLink(path: string): void {
    const { checkout, isExcluded } = this.repository;
    if (isPassedOver(posix.basename(path)) || isExcluded(path)) return;
    this.attempt(path, () => {
      const isReached = (folder: string): boolean => isUnder(folder, checkout.real(path)!);
      if (checkout.isFolder(path) && !this.folders.some(isReached)) this.links.push(path);
    });
  }

  private scanFile(file: string, chart: string | undefined): void {
    const text = decodeLoosely(this.repository.checkout.read(file));
    this.argoCd.applicationHealth = bestOf([this.argoCd.applicationHealth, applicationHealthIn(text)]);
    this.argoCd.setsExclusions ||= text.includes('xclusions') && /^[^#\n]*resource\.?exclusions"?:/im.test(text);
    if (mentionsApplication(text)) this.withApplications.add(chart ?? file);
    if (chart !== undefined || !MANIFEST_FILE.test(file) || KUSTOMIZATION_FILES.includes(posix.basename(file))) return;
    // The settings of kind, kubeadm and the like have a kind and no metadata.
    const keys = manifestKeysIn(file, text);
    const isManifest = keys.length >= 2 && (keys.includes('metadata') || /\bkind"?: *"?\w*List\b/.test(text));
    if (isManifest && !TOOL_SETTINGS.test(text)) this.manifests.push(file);
  }
}
