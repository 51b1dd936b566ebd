// From crossplane/crossplane: apis/pkg, apis/apiextensions and cluster/crds.
import { chart, Ecosystem, named } from './ecosystem';

export const crossplane: Ecosystem = {
  kinds: [
    {
      kind: 'pkg.crossplane.io/Provider',
      provides: ['*.crossplane.io/*', '*.upbound.io/*'],
      installs: '$(spec.package)',
      installsOperators: true,
      needs: named('pkg.crossplane.io/DeploymentRuntimeConfig', '$(spec.runtimeConfigRef.name)'),
    },
    { kind: 'pkg.crossplane.io/Configuration', installs: '$(spec.package)', installsOperators: true },
    {
      kind: 'apiextensions.crossplane.io/CompositeResourceDefinition',
      provides: ['$(spec.group)/$(spec.names.kind)', '$(spec.group)/$(spec.claimNames.kind)'],
    },
    {
      kind: 'apiextensions.crossplane.io/Composition',
      needs: named('pkg.crossplane.io/Function', '$(spec.pipeline.functionRef.name)'),
    },
  ],
  charts: [
    chart(
      'crossplane universal-crossplane',
      'pkg.crossplane.io apiextensions.crossplane.io ops.crossplane.io protection.crossplane.io',
    ),
  ],
};
