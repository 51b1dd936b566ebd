// From operator-framework/operator-lifecycle-manager: deploy/chart and doc/design. Argo CD holds a Subscription
// Progressing until its first install plan is approved.
import { ANY_NAME, chart, Ecosystem, named } from './ecosystem';

export const olm: Ecosystem = {
  kinds: [
    {
      kind: 'operators.coreos.com/Subscription',
      installs: '$(spec.name)',
      installsOperators: true,
      waitsForPerson: ({ spec }) => spec?.installPlanApproval === 'Manual',
      needs: [
        ...named('operators.coreos.com/OperatorGroup', ANY_NAME),
        { kind: 'operators.coreos.com/CatalogSource', name: '$(spec.source)', namespace: '$(spec.sourceNamespace)' },
      ],
    },
    // From operator-framework/operator-controller: api/v1.
    {
      kind: 'olm.operatorframework.io/ClusterExtension',
      installs: '$(spec.source.catalog.packageName)',
      installsOperators: true,
    },
  ],
  charts: [chart('olm operator-lifecycle-manager', 'operators.coreos.com')],
};
