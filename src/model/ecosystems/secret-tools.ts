// From the API types of bitnami-labs/sealed-secrets, isindir/sops-secrets-operator and 1Password/onepassword-operator,
// the chart of kubernetes-sigs/secrets-store-csi-driver, and the webhook of bank-vaults/vault-secrets-webhook.
import { record } from '../../manifest/json';
import { chart, Ecosystem, NAME, named } from './ecosystem';

export const secretTools: Ecosystem = {
  kinds: [
    {
      kind: 'bitnami.com/SealedSecret',
      makes: named('Secret', NAME),
      keys: ({ spec }) => Object.keys({ ...record(spec?.encryptedData), ...record(spec?.template?.data) }),
    },
    { kind: 'isindir.github.com/SopsSecret', makes: named('Secret', '$(spec.secretTemplates.name)') },
    { kind: 'onepassword.com/OnePasswordItem', makes: named('Secret', NAME) },
    {
      kind: 'secrets-store.csi.x-k8s.io/SecretProviderClass',
      makes: named('Secret', '$(spec.secretObjects.secretName)'),
    },
  ],
  charts: [
    chart('sealed-secrets', 'bitnami.com/SealedSecret', 'secrets'),
    chart('connect onepassword-connect', 'onepassword.com', 'secrets'),
    chart('sops-secrets-operator', 'isindir.github.com', 'secrets'),
    chart('secrets-store-csi-driver', 'secrets-store.csi.x-k8s.io', 'secrets'),
  ],
  injectors: [
    // From aws/amazon-eks-pod-identity-webhook: deploy/. It is the pod's account that asks.
    { webhook: 'pod-identity-webhook.amazonaws.com', optIn: ['eks.amazonaws.com/role-arn'] },
    {
      webhook: 'admission.banzaicloud.com',
      charts: ['vault-secrets-webhook'],
      optIn: ['vault.security.banzaicloud.io/vault-addr', 'vault.security.banzaicloud.io/vault-role'],
    },
  ],
};
