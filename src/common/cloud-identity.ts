import { sortedEntries } from '../manifest/json';
import { QUALIFIED_NAME, Syntax } from '../manifest/syntax';
import { checkFactories } from '../props/factories';
import { digest } from './digest';
import { unlessEmpty } from './emit';
import { PropChecker } from './prop-checker';
import { matching } from '../manifest/value-syntax';

const ROLE_ARN = matching(
  /^arn:aws[a-z-]*:iam::\d{12}:role\/\S+$/,
  'an ARN such as arn:aws:iam::123456789012:role/dns',
);
const GOOGLE_ACCOUNT = matching(/^[^\s@]+@[^\s@]+\.gserviceaccount\.com$/, "a Google service account's address");
const UUID = matching(/^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i, "the identity's client ID, which is a UUID");

/** A login to a cloud that pods get through their ServiceAccount, with no stored key. */
export class CloudIdentity {
  /** An IAM role for service accounts, on EKS. EKS Pod Identity needs no setting here. */
  public static aws(roleArn: string): CloudIdentity {
    return new CloudIdentity('eks.amazonaws.com/role-arn', roleArn, ROLE_ARN);
  }

  /** A Google service account, through GKE's Workload Identity. */
  public static gcp(serviceAccountEmail: string): CloudIdentity {
    return new CloudIdentity('iam.gke.io/gcp-service-account', serviceAccountEmail, GOOGLE_ACCOUNT);
  }

  /** A managed identity, through Microsoft Entra Workload ID. */
  public static azure(clientId: string): CloudIdentity {
    return new CloudIdentity('azure.workload.identity/client-id', clientId, UUID, {
      'azure.workload.identity/use': 'true',
    });
  }

  /** @internal */
  public readonly _annotations: Record<string, string>;
  /** @internal */
  public readonly _podLabels?: Record<string, string>;
  /** @internal */
  public readonly _check: (check: PropChecker, prop: string) => void;

  private constructor(annotation: string, value: string, syntax: Syntax, podLabels?: Record<string, string>) {
    this._annotations = { [annotation]: value };
    this._podLabels = podLabels;
    this._check = (check, prop) => check.syntax('invalid-identity', prop, value, syntax);
  }
}
checkFactories('CloudIdentity', CloudIdentity);

/** Who a workload is to its cloud. A change of either prop restarts the pods, which learn it only when they start. */
export interface IdentityOptions {
  /**
   * The cloud identity with which DNS-01 records are written.
   * @default - none
   */
  readonly identity?: CloudIdentity;
  /**
   * More annotations on the ServiceAccount.
   * @default - none
   */
  readonly serviceAccountAnnotations?: Record<string, string>;
}

export function accountAnnotationsOf(options: IdentityOptions): Record<string, string> | undefined {
  return unlessEmpty({ ...options.identity?._annotations, ...options.serviceAccountAnnotations });
}

/** The pod annotation that changes whenever the ServiceAccount's do. */
export function identityChecksum(options: IdentityOptions): Record<string, string> | undefined {
  const annotations = accountAnnotationsOf(options);
  return annotations && { 'cdk8s-waves/identity-checksum': digest(JSON.stringify(sortedEntries(annotations)), 16) };
}

/** @param prefix what comes before the props' names in a message, such as `controller.` */
export function checkIdentity(check: PropChecker, prefix: string, options: IdentityOptions): void {
  options.identity?._check(check, `${prefix}identity`);
  for (const key of Object.keys(options.serviceAccountAnnotations ?? {})) {
    check.name(`${prefix}serviceAccountAnnotations`, key, QUALIFIED_NAME);
    if (options.identity && Object.hasOwn(options.identity._annotations, key)) {
      check.refuse('conflicting-props', `${prefix}identity and serviceAccountAnnotations both set ${key}`, 'keep one');
    }
  }
}
