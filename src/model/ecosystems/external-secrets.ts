// From external-secrets/external-secrets: apis/externalsecrets.
import { RelatedObject } from '../facts';
import { chart, Ecosystem, named } from './ecosystem';

const GROUP = 'external-secrets.io';

function store(field: string): RelatedObject {
  return { kind: `${GROUP}/$(${field}.kind|'SecretStore')`, name: `$(${field}.name)` };
}

export const externalSecrets: Ecosystem = {
  kinds: [
    {
      kind: `${GROUP}/ExternalSecret`,
      needs: ['spec.secretStoreRef', 'spec.data.sourceRef.storeRef', 'spec.dataFrom.sourceRef.storeRef'].map(store),
    },
    {
      kind: `${GROUP}/ExternalSecret`,
      when: ({ spec }) => !['Merge', 'None'].includes(spec?.target?.creationPolicy),
      makes: named('Secret', '$(spec.target.name|metadata.name)'),
    },
    {
      kind: `${GROUP}/ClusterExternalSecret`,
      makes: named('Secret', '$(spec.externalSecretSpec.target.name|spec.externalSecretName|metadata.name)'),
      needs: [store('spec.externalSecretSpec.secretStoreRef')],
    },
    {
      kind: `${GROUP}/PushSecret`,
      needs: [store('spec.secretStoreRefs'), ...named('Secret', '$(spec.selector.secret.name)')],
    },
    { kind: `${GROUP}/ClusterSecretStore`, supplies: 'secrets' },
  ],
  charts: [chart('external-secrets', `${GROUP} generators.${GROUP}`, 'secrets')],
};
