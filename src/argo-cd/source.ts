import type { ApplicationSpecSources } from '../../imports/argoproj.io';
import { PropChecker } from '../common/prop-checker';
import { shaped } from '../common/prop-shape';
import { sortedEntries } from '../manifest/json';
import { anyOfGlobs } from './glob';
import { withoutOciScheme } from './repo-url';
import { DIRECTORY_SOURCE, HELM_FROM_GIT_SOURCE, HELM_SOURCE, KUSTOMIZE_SOURCE, PLUGIN_SOURCE } from './shapes';
import {
  ArgoCdDirectorySourceProps,
  ArgoCdGitSourceProps,
  ArgoCdHelmFromGitSourceProps,
  ArgoCdHelmOptions,
  ArgoCdHelmSourceProps,
  ArgoCdKustomizeSourceProps,
  ArgoCdPluginSourceProps,
} from './source-props';
import { withoutZeroValues } from './zero-values';

/** @internal */
export interface SourceDefinition {
  /** The source without its `helm` block, which depends on the Application's other sources. */
  readonly spec: ApplicationSpecSources;
  readonly inGit: boolean;
  readonly helm?: ArgoCdHelmOptions;
  readonly globs?: Pick<ArgoCdDirectorySourceProps, 'include' | 'exclude'>;
}

function gitFolder({ repoUrl, path, revision }: ArgoCdGitSourceProps): ApplicationSpecSources {
  return { repoUrl, targetRevision: revision ?? 'HEAD', path };
}

/** Where an Application's manifests come from. */
export class ArgoCdSource {
  /** A chart from a Helm repository or an OCI registry. */
  public static helm(props: ArgoCdHelmSourceProps): ArgoCdSource {
    return new ArgoCdSource((check, at) => {
      const helm = shaped(check, at, props, HELM_SOURCE);
      return {
        spec: { repoUrl: withoutOciScheme(helm.repoUrl), targetRevision: helm.version, chart: helm.chart },
        inGit: false,
        helm,
      };
    });
  }

  /** A chart in a folder of a Git repository. */
  public static helmFromGit(props: ArgoCdHelmFromGitSourceProps): ArgoCdSource {
    return new ArgoCdSource((check, at) => {
      const helm = shaped(check, at, props, HELM_FROM_GIT_SOURCE);
      return { spec: gitFolder(helm), inGit: true, helm };
    });
  }

  /** A folder with a kustomization. */
  public static kustomize(props: ArgoCdKustomizeSourceProps): ArgoCdSource {
    return new ArgoCdSource((check, at) => {
      const { namePrefix, nameSuffix, images, components, ...git } = shaped(check, at, props, KUSTOMIZE_SOURCE);
      return {
        spec: { ...gitFolder(git), kustomize: withoutZeroValues({ namePrefix, nameSuffix, images, components }) },
        inGit: true,
      };
    });
  }

  /** A folder of plain manifests. */
  public static directory(props: ArgoCdDirectorySourceProps): ArgoCdSource {
    return new ArgoCdSource((check, at) => {
      const { recurse, include, exclude, ...git } = shaped(check, at, props, DIRECTORY_SOURCE);
      const directory = withoutZeroValues({ recurse, include: anyOfGlobs(include), exclude: anyOfGlobs(exclude) });
      return { spec: { ...gitFolder(git), directory }, inGit: true, globs: { include, exclude } };
    });
  }

  /** A folder that a config management plugin renders. */
  public static plugin(props: ArgoCdPluginSourceProps): ArgoCdSource {
    return new ArgoCdSource((check, at) => {
      const plugin = shaped(check, at, props, PLUGIN_SOURCE);
      const env = sortedEntries(plugin.env ?? {}).map(([name, value]) => ({ name, value }));
      return {
        spec: { ...gitFolder(plugin), plugin: withoutZeroValues({ name: plugin.name, env }) ?? {} },
        inGit: true,
      };
    });
  }

  /**
   * Put off until there is an Application on which to report bad props.
   * @internal
   */
  public readonly _define: (check: PropChecker, at: string) => SourceDefinition;

  private constructor(define: (check: PropChecker, at: string) => SourceDefinition) {
    this._define = define;
  }
}
