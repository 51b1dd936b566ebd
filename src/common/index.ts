export * from './acme-server';
export { CloudIdentity } from './cloud-identity';
export type { IdentityOptions } from './cloud-identity';
export type { IIssuer, TlsRequest } from './issuer';
export type { MetricsOptions, ServiceMonitorOptions } from './metrics';
export type { NetworkPolicyOptions } from './network-policy';
export type { PodOptions } from './pod-options';
export * from './pod-volume';
export * from './props';
