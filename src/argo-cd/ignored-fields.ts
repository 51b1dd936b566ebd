/** Some fields of the objects of one kind. Give at least one of the three ways to select fields. */
export interface ArgoCdIgnoredFieldsProps {
  /** The kind, or `*` for all. */
  readonly kind: string;
  /**
   * The API group, or `*` for all.
   * @default - the core group
   */
  readonly group?: string;
  /**
   * One object's name.
   * @default - every name
   */
  readonly name?: string;
  /**
   * The objects' namespace.
   * @default - every namespace
   */
  readonly namespace?: string;
  /**
   * Fields by JSON pointer, such as `/spec/replicas`.
   * @default - none
   */
  readonly jsonPointers?: string[];
  /**
   * Fields by jq path, such as `.webhooks[]?.clientConfig.caBundle`.
   * @default - none
   */
  readonly jqPathExpressions?: string[];
  /**
   * All fields that these managers own, such as `kube-controller-manager`.
   * @default - none
   */
  readonly managedFieldsManagers?: string[];
}

/** Fields that something in the cluster writes, which Argo CD should neither report as drift nor overwrite. */
export class ArgoCdIgnoredFields {
  /** The CA bundles that cert-manager or an operator writes into webhook configurations, CRDs and APIServices. */
  public static injectedCaBundles(): ArgoCdIgnoredFields {
    const webhooks = {
      group: 'admissionregistration.k8s.io',
      jqPathExpressions: ['.webhooks[]?.clientConfig.caBundle'],
    };
    return new ArgoCdIgnoredFields([
      { ...webhooks, kind: 'MutatingWebhookConfiguration' },
      { ...webhooks, kind: 'ValidatingWebhookConfiguration' },
      {
        group: 'apiextensions.k8s.io',
        kind: 'CustomResourceDefinition',
        jsonPointers: ['/spec/conversion/webhook/clientConfig/caBundle'],
      },
      { group: 'apiregistration.k8s.io', kind: 'APIService', jsonPointers: ['/spec/caBundle'] },
    ]);
  }

  /**
   * The replica count of Deployments and StatefulSets, which an autoscaler sets.
   *
   * @param name the one workload that is autoscaled. Without it, no workload's count follows Git after its first sync.
   */
  public static autoscaledReplicas(name?: string): ArgoCdIgnoredFields {
    return new ArgoCdIgnoredFields(
      ['Deployment', 'StatefulSet'].map((kind) => ({ group: 'apps', kind, name, jsonPointers: ['/spec/replicas'] })),
    );
  }

  /** The annotation `field.cattle.io/publicEndpoints`, which Rancher writes on Ingresses, Services and workloads. */
  public static rancherPublicEndpoints(): ArgoCdIgnoredFields {
    const jsonPointers = ['/metadata/annotations/field.cattle.io~1publicEndpoints'];
    return new ArgoCdIgnoredFields([
      { group: 'networking.k8s.io', kind: 'Ingress', jsonPointers },
      { kind: 'Service', jsonPointers },
      ...['Deployment', 'StatefulSet', 'DaemonSet'].map((kind) => ({ group: 'apps', kind, jsonPointers })),
    ]);
  }

  /** Any other fields. */
  public static custom(props: ArgoCdIgnoredFieldsProps): ArgoCdIgnoredFields {
    return new ArgoCdIgnoredFields([{ ...props }]);
  }

  /** @internal */
  public readonly _rules: readonly ArgoCdIgnoredFieldsProps[];

  private constructor(rules: ArgoCdIgnoredFieldsProps[]) {
    this._rules = rules;
  }
}
