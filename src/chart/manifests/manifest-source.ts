import { KubeObject, Untyped } from '../../manifest/json';
import type { FileContents } from '../../input/files';
import { checkFactories } from '../../props/factories';
import { readers } from './load-readers';

/** A Helm chart and how to render it. */
export interface HelmChartOptions {
  /** A chart's name in `repoUrl`, an `oci://` reference, or the path of a chart's folder or archive. */
  readonly chart: string;
  /**
   * The chart repository, such as `https://charts.jetstack.io`.
   * @default - `chart` alone says where the chart is
   */
  readonly repoUrl?: string;
  /**
   * The chart's version. Set it for a remote chart, or the output changes whenever upstream publishes.
   * @default - the newest
   */
  readonly version?: string;
  /**
   * The release's name, which most charts put in the names of their objects.
   * @default - the last part of `chart`
   */
  readonly releaseName?: string;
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
   * The Kubernetes version that templates see, such as `1.33.0`.
   * @default - the chart's `kubeVersion`, otherwise the one that helm was built for
   */
  readonly kubeVersion?: string;
  /**
   * Further APIs that templates see as served, such as `monitoring.coreos.com/v1`.
   * @default - only Kubernetes' own
   */
  readonly apiVersions?: string[];
  /**
   * The program that renders the chart.
   * @default - `helm`, from PATH
   */
  readonly helmExecutable?: string;
  /**
   * Whether to keep the rendering of a remote chart with an exact `version`, in a folder that only you can read, so
   * that the next synthesis needs no network. One that holds anything secret or generated is never kept.
   * @default - true, unless the variable `CDK8S_WAVES_HELM_CACHE` is `off`
   */
  readonly cache?: boolean;
}

/** Where a `Manifests` gets its objects. */
export class ManifestSource {
  /**
   * A YAML or JSON file, a folder of them with its subfolders, or `-` for standard input.
   *
   * @param path relative to the working directory
   */
  public static fromPath(path: string): ManifestSource {
    return new ManifestSource(path, () => {
      const { documents, skipped } = readers().readPaths([path]);
      return { documents: readers().withIgnoredSecrets(documents), skipped };
    });
  }

  /**
   * A file that is downloaded once, verified, and then read from a cache with no network.
   *
   * @param url an `https://` or `http://` URL whose content never changes
   * @param sha256 the content's SHA-256, as 64 hex digits
   */
  public static fromUrl(url: string, sha256: string): ManifestSource {
    return new ManifestSource('the download', () => ({ documents: readers().readUrl(url, sha256), skipped: [] }));
  }

  /** A chart rendered by your own `helm template`, with its CRDs and hooks. No cluster is contacted. */
  public static fromHelmChart(options: HelmChartOptions): ManifestSource {
    const { cache, ...release } = options;
    return new ManifestSource('the rendered chart', (namespace, kubeVersion) => ({
      documents: readers().readCachedHelmChart(
        { ...release, namespace, kubeVersion: release.kubeVersion ?? kubeVersion },
        cache,
      ),
      skipped: [],
    }));
  }

  /** @internal */
  public readonly _label: string;
  /** @internal */
  public readonly _read: (namespace: string | undefined, kubeVersion?: string) => FileContents;
  /** @internal */
  public readonly _keeps: (body: KubeObject) => boolean;

  private constructor(label: string, read: ManifestSource['_read'], keeps: ManifestSource['_keeps'] = () => true) {
    this._label = label;
    this._read = read;
    this._keeps = keeps;
  }

  /**
   * The same source, of which only these objects are used.
   * @internal
   */
  public _only(keeps: (body: KubeObject) => boolean): ManifestSource {
    return new ManifestSource(this._label, this._read, keeps);
  }
}

checkFactories('ManifestSource', ManifestSource);
