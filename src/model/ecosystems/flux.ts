// From fluxcd/helm-controller: api/v2, and fluxcd/source-watcher. The groups are those of the flux2 chart in fluxcd-community/helm-charts.
import { RelatedObject } from '../facts';
import { chart, Ecosystem, KnownKind, named, referenced } from './ecosystem';

const KUSTOMIZATION = 'kustomize.toolkit.fluxcd.io/Kustomization';

const release: KnownKind = {
  kind: 'helm.toolkit.fluxcd.io/HelmRelease',
  // One with a kubeConfig installs into another cluster.
  when: ({ spec }) => !spec?.kubeConfig,
  installsInto: '$(spec.targetNamespace)',
  waitsForPerson: ({ spec }) => spec?.suspend === true,
};

function source(field: string): RelatedObject {
  return referenced(`source.toolkit.fluxcd.io/$(${field}.kind)`, field);
}

export const flux: Ecosystem = {
  kinds: [
    {
      ...release,
      installs: '$(spec.chart.spec.chart|spec.chartRef.name)',
      needs: [
        source('spec.chart.spec.sourceRef'),
        source('spec.chartRef'),
        referenced(release.kind, 'spec.dependsOn'),
        { kind: '$(spec.valuesFrom.kind)', name: '$(spec.valuesFrom.name)' },
      ],
    },
    {
      ...release,
      when: ({ spec }) => !spec?.kubeConfig && spec?.install?.createNamespace === true,
      makes: named('Namespace', '$(spec.targetNamespace)'),
    },
    {
      ...release,
      kind: KUSTOMIZATION,
      installs: "$(spec.path|'.')",
      needs: [source('spec.sourceRef'), referenced(KUSTOMIZATION, 'spec.dependsOn')],
    },
    {
      kind: 'source.extensions.fluxcd.io/ArtifactGenerator',
      makes: named('source.toolkit.fluxcd.io/ExternalArtifact', '$(spec.artifacts.name)'),
    },
  ],
  charts: [
    chart(
      'flux2 flux flux-instance',
      ['source', 'helm', 'kustomize', 'image', 'notification'].map((name) => `${name}.toolkit.fluxcd.io`).join(' '),
    ),
  ],
};
