export * from './argo-cd';
export * from './cert-manager';
export * from './chart';
export * from './common';
export * from './flux';
export * from './ingress';
export * from './traefik';
