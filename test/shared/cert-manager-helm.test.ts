import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { loadAll } from 'js-yaml';
import { CertManagerInstall } from 'cdk8s-waves';
import { EVERY_SETTING, expectEverySetting, podSpecs, refusal, synthStack } from '../cert-manager/support';
import { only, waveOf } from '../support/charts';

/** Set the variable to an archive of upstream's chart to run the same tests on it. */
const chart = process.env.CERT_MANAGER_CHART ?? join(__dirname, '..', 'fixtures', 'cert-manager-chart');

test('every setting reaches the rendered chart', () => {
  expectEverySetting(synthStack({ install: CertManagerInstall.fromHelmChart({ chart }), ...EVERY_SETTING }));
});

test('every setting reaches the chart that Argo CD would render from our values', () => {
  const ours = synthStack({ install: CertManagerInstall.throughArgoCd(), ...EVERY_SETTING });
  const { source, destination } = only(ours, 'Application').spec;
  const args = ['template', source.helm.releaseName, chart, `--namespace=${destination.namespace}`, '--values=-'];
  const rendered = execFileSync('helm', args, {
    input: JSON.stringify(source.helm.valuesObject),
    encoding: 'utf8',
    maxBuffer: 1 << 26,
  });
  const manifests = loadAll(rendered).filter(Boolean);

  expectEverySetting([...manifests, ...ours.filter(({ kind }) => ['ServiceMonitor', 'NetworkPolicy'].includes(kind))]);
  expect(only(manifests, 'CustomResourceDefinition', 'clusterissuers.cert-manager.io')).toBeDefined();
  expect(podSpecs(manifests).controller.containers[0].args).toContain('--leader-election-namespace=cert-manager');
});

test.each([true, false])(
  "with the chart's own check enabled: %s, one Sync hook stands between the webhook and the issuers",
  (enabled) => {
    const install = CertManagerInstall.fromHelmChart({ chart, values: { startupapicheck: { enabled } } });
    const manifests = synthStack({ install, namespace: 'pki' }, (certManager) =>
      certManager.addAcmeIssuer('letsencrypt'),
    );

    expect(only(manifests, 'Job').metadata).toMatchObject({
      namespace: 'pki',
      annotations: { 'argocd.argoproj.io/hook': 'Sync' },
    });
    expect(waveOf(manifests, 'Job')).toBeGreaterThan(waveOf(manifests, 'Deployment', 'cert-manager-webhook'));
    expect(waveOf(manifests, 'ClusterIssuer')).toBeGreaterThan(waveOf(manifests, 'Job'));
    expect(waveOf(manifests, 'CustomResourceDefinition', 'clusterissuers.cert-manager.io')).toBeLessThan(0);
    expect(podSpecs(manifests).controller.containers[0].args).toContain('--leader-election-namespace=pki');
  },
);

test('a chart on disk must be of the version that is asked for', () => {
  expect(refusal({ install: CertManagerInstall.fromHelmChart({ chart }), version: 'v1.20.0' })).toContain(
    'the source holds cert-manager v1.21.1',
  );
});

test('a component that has a budget from the chart gets no second one', () => {
  const install = CertManagerInstall.fromHelmChart({
    chart,
    values: { webhook: { podDisruptionBudget: { enabled: true, maxUnavailable: 2 } } },
  });

  expect(only(synthStack({ install, webhook: { replicas: 5 } }), 'PodDisruptionBudget').spec.maxUnavailable).toBe(2);
});

test('installCrds wins over either spelling in the values', () => {
  const install = CertManagerInstall.fromHelmChart({ chart, values: { installCRDs: true } });
  const kinds = synthStack({ install, installCrds: false }).map(({ kind }) => kind);

  expect(kinds).toContain('Deployment');
  expect(kinds).not.toContain('CustomResourceDefinition');
});
