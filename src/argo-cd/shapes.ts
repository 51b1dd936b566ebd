import { CONSTRUCT, LIST, Shape, struct } from '../common/prop-shape';
import type { ArgoCdProjectOptions } from './app';
import type { ArgoCdMemberProps } from './argo-cd';
import type { ArgoCdRetry, ArgoCdSyncProps } from './sync-props';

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
  labels: true,
  annotations: true,
  managedNamespaceMetadata: true,
  revisionHistoryLimit: true,
};
