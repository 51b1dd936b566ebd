import { ManifestSource } from '../chart/manifests';
import { Untyped } from '../manifest/json';
import { checkFactories } from '../props/factories';

const RELEASE_URL = 'https://raw.githubusercontent.com/argoproj/argo-cd/v3.5.1/manifests/install.yaml';
const RELEASE_SHA256 = '795a3a972224da6a7f9d32c3e946445f062b60fb46028476715affeb688236e3';

/** Which version of upstream's chart, with which values. */
export interface ArgoCdHelmInstallOptions {
  /** The chart's version, such as `10.1.1`, which is not Argo CD's. */
  readonly version: string;
  /**
   * Values, which win over `valuesFiles`. A `null` removes the chart's default.
   * @default - none
   */
  readonly values?: Record<string, Untyped>;
  /**
   * Paths of values files. Later ones win.
   * @default - none
   */
  readonly valuesFiles?: string[];
  /**
   * A mirror of the chart repository.
   * @default 'https://argoproj.github.io/argo-helm'
   */
  readonly repoUrl?: string;
}

/** Where Argo CD comes from. */
export class ArgoCdInstall {
  /** Upstream's release manifest of v3.5.1, downloaded once and verified by its SHA-256. */
  public static release(): ArgoCdInstall {
    return new ArgoCdInstall(ManifestSource.fromUrl(RELEASE_URL, RELEASE_SHA256));
  }

  /** Upstream's Helm chart, rendered by your own helm as the release `argocd`. */
  public static fromHelmChart(options: ArgoCdHelmInstallOptions): ArgoCdInstall {
    const repoUrl = options.repoUrl ?? 'https://argoproj.github.io/argo-helm';
    return new ArgoCdInstall(
      ManifestSource.fromHelmChart({ ...options, repoUrl, chart: 'argo-cd', releaseName: 'argocd' }),
    );
  }

  /** Any other release manifest, or a copy of the chart. */
  public static fromManifests(source: ManifestSource): ArgoCdInstall {
    return new ArgoCdInstall(source);
  }

  /** Installs nothing, because the cluster has Argo CD already. */
  public static existing(): ArgoCdInstall {
    return new ArgoCdInstall('existing');
  }

  /** @internal */
  public readonly _source: ManifestSource | 'existing';

  private constructor(source: ManifestSource | 'existing') {
    this._source = source;
  }
}

checkFactories('ArgoCdInstall', ArgoCdInstall);
