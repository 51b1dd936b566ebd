// From external-secrets/external-secrets: apis/externalsecrets.
import { KubeObject, list, record, text } from '../../manifest/json';
import { RelatedObject } from '../facts';
import { chart, Ecosystem, named } from './ecosystem';

const GROUP = 'external-secrets.io';

function store(field: string): RelatedObject {
  return { kind: `${GROUP}/$(${field}.kind|'SecretStore')`, name: `$(${field}.name)` };
}

/** A template takes the place of the fetched keys, unless it is merged with them or has none of its own. */
function keys({ spec }: KubeObject): string[] | undefined {
  const { data, templateFrom, mergePolicy } = record(spec?.target?.template);
  const templated = Object.keys(record(data));
  if (templateFrom) return undefined;
  if (templated.length > 0 && mergePolicy !== 'Merge') return templated;
  return spec?.dataFrom ? undefined : [...templated, ...list(spec?.data).map((each) => text(each?.secretKey))];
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
      keys,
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
