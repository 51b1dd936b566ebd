import { checkFactories } from '../props/factories';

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
   * The objects' namespace. Leave it out for a cluster-scoped kind, which it would never match.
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

  /**
   * The terms that AKS adds to the `namespaceSelector` of every webhook. AKS puts them back after each sync, so this
   * does not turn on `respectIgnoreDifferences`.
   */
  public static aksNamespaceSelectors(): ArgoCdIgnoredFields {
    const terms = '.webhooks[]?.namespaceSelector.matchExpressions';
    const isAdded = '.key == "kubernetes.azure.com/managedby" or .key == "control-plane"';
    const jqPathExpressions = [`${terms}[]? | select(${isAdded})`, `${terms} | select(. == [])`];
    const kinds = ['MutatingWebhookConfiguration', 'ValidatingWebhookConfiguration'];
    const rules = kinds.map((kind) => ({ group: 'admissionregistration.k8s.io', kind, jqPathExpressions }));
    return new ArgoCdIgnoredFields(rules, false);
  }

  /** Any other fields. */
  public static custom(props: ArgoCdIgnoredFieldsProps): ArgoCdIgnoredFields {
    return new ArgoCdIgnoredFields([props]);
  }

  /** @internal */
  public readonly _rules: readonly ArgoCdIgnoredFieldsProps[];
  /**
   * Whether a sync that overwrote the fields would do harm.
   * @internal
   */
  public readonly _mustBeKept: boolean;

  private constructor(rules: ArgoCdIgnoredFieldsProps[], mustBeKept = true) {
    this._mustBeKept = mustBeKept;
    this._rules = rules;
  }
}

checkFactories('ArgoCdIgnoredFields', ArgoCdIgnoredFields);
