import { CONSTRUCT, LIST, listOf, madeBy, OBJECT, PLACEMENT, Shape, struct } from '../common/prop-shape';
import type { ArgoCdAppProps, ArgoCdProjectOptions } from './app';
import type { ArgoCdAppOfAppsProps, ArgoCdChartOptions } from './app-of-apps';
import type { ArgoCdMemberProps, ArgoCdProps } from './argo-cd';
import type { ArgoCdIgnoredFieldsProps } from './ignored-fields';
import { ArgoCdInstall } from './install';
import type { ArgoCdKind, ArgoCdProjectDestination, ArgoCdProjectProps } from './project';
import type { ArgoCdRepositoryProps } from './repository';
import type {
  ArgoCdDirectorySourceProps,
  ArgoCdGitSourceProps,
  ArgoCdHelmFromGitSourceProps,
  ArgoCdHelmOptions,
  ArgoCdHelmSourceProps,
  ArgoCdKustomizeSourceProps,
  ArgoCdPluginSourceProps,
  ArgoCdValuesFrom,
} from './source-props';
import type { ArgoCdRetry, ArgoCdSyncProps } from './sync-props';

export const ARGO_CD: Shape<ArgoCdProps> = {
  install: madeBy(ArgoCdInstall),
  namespace: true,
  placement: PLACEMENT,
  imageRegistry: true,
};
export const MEMBER: Shape<ArgoCdMemberProps> = { argoCd: CONSTRUCT, namespace: true };
export const IN_PROJECT: Shape<ArgoCdProjectOptions> = { project: true, projectName: true };

export const SYNC: Shape<ArgoCdSyncProps> = {
  autoSync: true,
  prune: true,
  selfHeal: true,
  retry: struct<ArgoCdRetry>({ limit: true, backoff: true, factor: true, maxBackoff: true, refresh: true }),
  syncOptions: true,
  ignoreDifferences: LIST,
  cascadeDelete: true,
};
export const IGNORED_FIELDS: Shape<ArgoCdIgnoredFieldsProps> = {
  kind: true,
  group: true,
  name: true,
  namespace: true,
  jsonPointers: LIST,
  jqPathExpressions: LIST,
  managedFieldsManagers: LIST,
};

const GIT: Shape<ArgoCdGitSourceProps> = { repoUrl: true, path: true, revision: true };
const VALUES_FROM = struct<ArgoCdValuesFrom>({ repoUrl: true, files: LIST, revision: true });
const HELM: Shape<ArgoCdHelmOptions> = {
  releaseName: true,
  values: true,
  valuesFiles: LIST,
  valuesFrom: VALUES_FROM,
  skipCrds: true,
};
export const HELM_SOURCE: Shape<ArgoCdHelmSourceProps> = { ...HELM, repoUrl: true, chart: true, version: true };
export const HELM_FROM_GIT_SOURCE: Shape<ArgoCdHelmFromGitSourceProps> = { ...GIT, ...HELM };
export const KUSTOMIZE_SOURCE: Shape<ArgoCdKustomizeSourceProps> = {
  ...GIT,
  namePrefix: true,
  nameSuffix: true,
  images: LIST,
  components: LIST,
};
export const DIRECTORY_SOURCE: Shape<ArgoCdDirectorySourceProps> = {
  ...GIT,
  recurse: true,
  include: LIST,
  exclude: LIST,
};
export const PLUGIN_SOURCE: Shape<ArgoCdPluginSourceProps> = { ...GIT, name: true, env: OBJECT };

export const APP: Shape<ArgoCdAppProps> = {
  ...MEMBER,
  ...IN_PROJECT,
  ...SYNC,
  sources: true,
  destinationNamespace: true,
  destinationServer: true,
  destinationCluster: true,
  name: true,
};
export const APP_OF_APPS: Shape<ArgoCdAppOfAppsProps> = {
  ...GIT,
  ...MEMBER,
  ...IN_PROJECT,
  name: true,
  charts: LIST,
  defaults: struct(SYNC),
};
export const CHART_OPTIONS: Shape<ArgoCdChartOptions> = { ...SYNC, ...IN_PROJECT };

const KINDS = listOf(struct<ArgoCdKind>({ kind: true, group: true }));
export const PROJECT: Shape<ArgoCdProjectProps> = {
  ...MEMBER,
  sourceRepos: LIST,
  destinations: listOf(struct<ArgoCdProjectDestination>({ namespace: true, server: true, cluster: true })),
  name: true,
  description: true,
  allowedClusterKinds: KINDS,
  deniedClusterKinds: KINDS,
  deniedNamespacedKinds: KINDS,
  sourceNamespaces: LIST,
};
export const REPOSITORY: Shape<ArgoCdRepositoryProps> = {
  ...MEMBER,
  repoUrl: true,
  secretName: true,
  type: true,
  matchPrefix: true,
  project: CONSTRUCT,
};
