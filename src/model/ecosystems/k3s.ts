// From k3s-io/helm-controller: pkg/apis/helm.cattle.io/v1.
import { chart, Ecosystem, KnownKind, named } from './ecosystem';

const helmChart: KnownKind = { kind: 'helm.cattle.io/HelmChart', installsInto: '$(spec.targetNamespace)' };

export const k3s: Ecosystem = {
  kinds: [
    { ...helmChart, installs: '$(spec.chart|metadata.name)', needs: named('Secret', '$(spec.valuesSecrets.name)') },
    {
      ...helmChart,
      when: ({ spec }) => spec?.createNamespace === true,
      makes: named('Namespace', '$(spec.targetNamespace)'),
    },
  ],
  charts: [chart('helm-controller', 'helm.cattle.io')],
};
