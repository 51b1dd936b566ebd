import type { ApplicationSpecSources } from '../../imports/argoproj.io';
import { sortedEntries } from '../manifest/json';
import { checkFactories } from '../props/factories';
import { anyOfGlobs } from '../manifest/glob';
import { withoutOciScheme } from './repo-url';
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
    const spec = { repoUrl: withoutOciScheme(props.repoUrl), targetRevision: props.version, chart: props.chart };
    return new ArgoCdSource({ spec, inGit: false, helm: props });
  }

  /** A chart in a folder of a Git repository. */
  public static helmFromGit(props: ArgoCdHelmFromGitSourceProps): ArgoCdSource {
    return new ArgoCdSource({ spec: gitFolder(props), inGit: true, helm: props });
  }

  /** A folder with a kustomization. */
  public static kustomize(props: ArgoCdKustomizeSourceProps): ArgoCdSource {
    const { namePrefix, nameSuffix, images, components } = props;
    const kustomize = withoutZeroValues({ namePrefix, nameSuffix, images, components });
    return new ArgoCdSource({ spec: { ...gitFolder(props), kustomize }, inGit: true });
  }

  /** A folder of plain manifests. */
  public static directory(props: ArgoCdDirectorySourceProps): ArgoCdSource {
    const { recurse, include, exclude } = props;
    const directory = withoutZeroValues({ recurse, include: anyOfGlobs(include), exclude: anyOfGlobs(exclude) });
    return new ArgoCdSource({ spec: { ...gitFolder(props), directory }, inGit: true, globs: { include, exclude } });
  }

  /** A folder that a config management plugin renders. */
  public static plugin(props: ArgoCdPluginSourceProps): ArgoCdSource {
    const env = sortedEntries(props.env).map(([name, value]) => ({ name, value }));
    const plugin = withoutZeroValues({ name: props.name, env }) ?? {};
    return new ArgoCdSource({ spec: { ...gitFolder(props), plugin }, inGit: true });
  }

  /** @internal */
  public readonly _definition: SourceDefinition;

  private constructor(definition: SourceDefinition) {
    this._definition = definition;
  }
}

checkFactories('ArgoCdSource', ArgoCdSource);
