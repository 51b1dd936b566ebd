import { Terms } from '../findings/value-checker';

/** The props that stand for the fields of an AppProject, and for the options of an Application that it limits. */
export const PROJECT_PROPS: Terms = {
  clusterResourceWhitelist: 'allowedClusterKinds',
  clusterResourceBlacklist: 'deniedClusterKinds',
  namespaceResourceBlacklist: 'deniedNamespacedKinds',
  'CreateNamespace=true': 'syncOptions.createNamespace',
};
