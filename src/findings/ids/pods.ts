/** Whether pods are let in, can be replaced and can be reached. */
export const POD_IDS = [
  'budget-blocks-eviction',
  'host-port-taken',
  'policy-cuts-dns',
  'policy-cuts-webhook',
  'policy-opens-service-port',
  'refused-by-limit-range',
  'refused-by-pod-security',
  'refused-by-quota',
  'replicas-cannot-run',
  'replicas-fight-autoscaler',
  'rollout-cannot-finish',
  'rollout-stops-traffic',
] as const;
