export const HELM_HOOK = 'helm.sh/hook';
export const HELM_HOOK_WEIGHT = 'helm.sh/hook-weight';
export const HELM_HOOK_DELETE_POLICY = 'helm.sh/hook-delete-policy';
export const HELM_RESOURCE_POLICY = 'helm.sh/resource-policy';

/** Ours. It holds the types of a Helm hook that Argo CD must not run as one, and that `apply` still does. */
export const KEPT_HELM_HOOK = 'cdk8s-waves/helm-hook';
