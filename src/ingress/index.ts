export * from './configurable-ingress';
export type { ICertificateResolver, IIngressController } from './controller';
export * from './dialect';
export * from './dialect-options';
export * from './ingress-dialect';
export * from './middleware';
export * from './props';
export * from './tls';
