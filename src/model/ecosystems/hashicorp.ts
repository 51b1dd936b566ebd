// From hashicorp/vault-secrets-operator: api/v1beta1, and the webhooks in hashicorp/vault-helm and
// hashicorp/consul-k8s.
import { chart, each, Ecosystem, named } from './ecosystem';

const GROUP = 'secrets.hashicorp.com';
const SECRET_KINDS = 'VaultStaticSecret VaultDynamicSecret VaultPKISecret';

export const hashicorp: Ecosystem = {
  kinds: [
    ...each(GROUP, SECRET_KINDS, {
      when: ({ spec }) => spec?.destination?.create === true,
      makes: named('Secret', '$(spec.destination.name)'),
    }),
    ...each(GROUP, SECRET_KINDS, { needs: named(`${GROUP}/VaultAuth`, '$(spec.vaultAuthRef)') }),
    { kind: `${GROUP}/VaultAuth`, needs: named(`${GROUP}/VaultConnection`, '$(spec.vaultConnectionRef)') },
  ],
  charts: [chart('vault-secrets-operator', GROUP, 'secrets'), chart('consul', 'consul.hashicorp.com')],
  injectors: [
    { webhook: 'vault.hashicorp.com', optIn: ['vault.hashicorp.com/agent-inject'] },
    { webhook: 'consul.hashicorp.com', optIn: ['consul.hashicorp.com/connect-inject'], charts: ['consul'] },
  ],
};
