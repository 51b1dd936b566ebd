import { Untyped } from '../manifest/json';

/** A folder in a Git repository. */
export interface ArgoCdGitSourceProps {
  /** The repository, over HTTPS or SSH, with no credentials in the URL. */
  readonly repoUrl: string;
  /** The folder, from the repository's root, which is `.`. */
  readonly path: string;
  /**
   * A branch, tag or commit.
   * @default 'HEAD'
   */
  readonly revision?: string;
}

/** Helm values files in a Git repository. */
export interface ArgoCdValuesFrom {
  /** The repository, over HTTPS or SSH, with no credentials in the URL. */
  readonly repoUrl: string;
  /** The files, from the repository's root. Later ones win. */
  readonly files: string[];
  /**
   * A branch, tag or commit.
   * @default 'HEAD'
   */
  readonly revision?: string;
}

/** How Argo CD renders a Helm chart. */
export interface ArgoCdHelmOptions {
  /**
   * The release's name, of at most 53 characters.
   * @default - the Application's name
   */
  readonly releaseName?: string;
  /**
   * Values that win over all files. A `null` removes one of the chart's defaults.
   * @default - none
   */
  readonly values?: Record<string, Untyped>;
  /**
   * Values files that come with the chart, from the chart's folder or, after a `/`, from the repository's root. Later
   * ones win.
   * @default - none
   */
  readonly valuesFiles?: string[];
  /**
   * Values files in Git, which win over `valuesFiles`.
   * @default - none
   */
  readonly valuesFrom?: ArgoCdValuesFrom;
  /**
   * Whether to leave out the chart's `crds` folder.
   * @default false
   */
  readonly skipCrds?: boolean;
}

/** A chart in a Helm repository or an OCI registry. */
export interface ArgoCdHelmSourceProps extends ArgoCdHelmOptions {
  /** The repository, or a registry path without the chart's name, such as `oci://ghcr.io/example/charts`. */
  readonly repoUrl: string;
  /** The chart's name. */
  readonly chart: string;
  /** The chart's version, or a range such as `1.15.*`. */
  readonly version: string;
}

/** A chart in a Git repository. */
export interface ArgoCdHelmFromGitSourceProps extends ArgoCdGitSourceProps, ArgoCdHelmOptions {}

/** A folder with a kustomization. */
export interface ArgoCdKustomizeSourceProps extends ArgoCdGitSourceProps {
  /**
   * Put before each object's name.
   * @default - nothing
   */
  readonly namePrefix?: string;
  /**
   * Put after each object's name.
   * @default - nothing
   */
  readonly nameSuffix?: string;
  /**
   * Image overrides, such as `shop=registry.example.com/shop:1.2`.
   * @default - none
   */
  readonly images?: string[];
  /**
   * Kustomize components to add, from `path`.
   * @default - none
   */
  readonly components?: string[];
}

/** A folder of plain manifests. */
export interface ArgoCdDirectorySourceProps extends ArgoCdGitSourceProps {
  /**
   * Whether to read subfolders too.
   * @default false
   */
  readonly recurse?: boolean;
  /**
   * Globs for the files to read, from `path`. Here `*` also matches `/`.
   * @default - every YAML, JSON and Jsonnet file
   */
  readonly include?: string[];
  /**
   * Globs for the files to skip, which win over `include`.
   * @default - none
   */
  readonly exclude?: string[];
}

/** A folder that a config management plugin renders. */
export interface ArgoCdPluginSourceProps extends ArgoCdGitSourceProps {
  /**
   * The plugin's name, followed by `-` and its version if it has one.
   * @default - the plugin whose discovery rule matches
   */
  readonly name?: string;
  /**
   * Variables for the plugin, which sees each with the prefix `ARGOCD_ENV_`. Argo CD expands `$NAME` in a value, so
   * write `$$` for a `$`.
   * @default - none
   */
  readonly env?: Record<string, string>;
}
