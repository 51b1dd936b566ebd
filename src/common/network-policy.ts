import type { k8s } from 'cdk8s-plus-28';
import { Construct } from 'constructs';
import { DNS_LABEL } from '../manifest/syntax';
import { emit, Metadata, Plain, unlessEmpty } from './emit';
import { PropChecker } from './prop-checker';
import { CIDR } from '../manifest/value-syntax';

/** A NetworkPolicy that lets a workload do its job, also in a namespace that denies everything else. */
export interface NetworkPolicyOptions {
  /**
   * The namespaces whose pods may read the metrics.
   * @default - every namespace
   */
  readonly metricsNamespaces?: string[];
  /**
   * The only ranges that it may call, besides pods and DNS. They must cover the API server's own addresses, and any
   * certificate authority or DNS provider that it uses.
   * @default - it may call anything
   */
  readonly egressCidrs?: string[];
}

/** The pods that a policy is for, and their ports. */
export interface PolicyTarget {
  readonly metadata: Metadata;
  readonly podSelector: k8s.LabelSelector;
  /** Open to everyone, since clients and the API server come from addresses that are not known here. */
  readonly open: readonly { port: number | string; protocol: string }[];
  readonly metricsPort?: number | string;
}

export function checkNetworkPolicy(check: PropChecker, options: NetworkPolicyOptions | undefined): void {
  check.names('networkPolicy.metricsNamespaces', options?.metricsNamespaces, DNS_LABEL);
  check.each('invalid-cidr', 'networkPolicy.egressCidrs', options?.egressCidrs, CIDR);
  if (options?.egressCidrs?.length === 0) {
    check.refuse(
      'invalid-cidr',
      'networkPolicy.egressCidrs is empty, so the API server could not be reached',
      'add the addresses that `kubectl get endpointslice kubernetes` shows',
    );
  }
}

export function emitNetworkPolicy(scope: Construct, options: NetworkPolicyOptions, target: PolicyTarget): void {
  const { metadata, podSelector, open, metricsPort } = target;
  const { metricsNamespaces: values, egressCidrs } = options;
  // A rule with no port or no peer allows all of them, so an empty list must give no rule.
  const ingress: Plain<k8s.NetworkPolicyIngressRule>[] = open.length > 0 ? [{ ports: [...open] }] : [];
  if (metricsPort !== undefined && values?.length !== 0) {
    const matchExpressions = values && [{ key: 'kubernetes.io/metadata.name', operator: 'In', values }];
    ingress.push({
      from: [{ namespaceSelector: { matchExpressions } }],
      ports: [{ port: metricsPort, protocol: 'TCP' }],
    });
  }
  const egress: Plain<k8s.NetworkPolicyEgressRule>[] = egressCidrs
    ? [
        { to: [{ namespaceSelector: {} }, ...egressCidrs.map((cidr) => ({ ipBlock: { cidr } }))] },
        // A node-local DNS cache is neither a pod nor in those ranges.
        { ports: ['UDP', 'TCP'].map((protocol) => ({ port: 53, protocol })) },
      ]
    : [{}];
  emit(scope, `${metadata.name}-network-policy`, 'NetworkPolicy', {
    metadata,
    spec: {
      podSelector,
      policyTypes: ['Ingress', 'Egress'],
      ingress: unlessEmpty(ingress),
      egress,
    },
  });
}
