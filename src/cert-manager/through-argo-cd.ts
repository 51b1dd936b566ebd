import { Construct } from 'constructs';
import { ArgoCdApp } from '../argo-cd/app';
import { ArgoCdSource } from '../argo-cd/source';
import { Waves } from '../chart/waves';
import { PropChecker } from '../common/prop-checker';
import { list } from '../manifest/json';
import { emitApiCheck } from './api-check';
import { ACME_GROUP, GROUP } from './crds';
import { withDefaultValues, withPropValues } from './helm-values';
import { CertManagerArgoCdOptions } from './install';
import { DEPLOYMENTS, Settings } from './settings';

/** Returns the controller's arguments, as far as the values tell them. */
export function installThroughArgoCd(
  scope: Construct,
  settings: Settings,
  options: CertManagerArgoCdOptions,
): readonly unknown[] {
  const {
    name = 'cert-manager',
    repoUrl = 'https://charts.jetstack.io',
    values: given,
    valuesFrom,
    ...application
  } = options;
  const values = withPropValues(withDefaultValues(given, settings), settings);
  refuseWhatTheChartLacks(new PropChecker(scope), settings, given?.namespace);

  const app = new ArgoCdApp(scope, 'application', {
    ...application,
    name,
    autoSync: application.autoSync ?? true,
    destinationNamespace: settings.namespace,
    sources: [
      ArgoCdSource.helm({
        repoUrl,
        chart: 'cert-manager',
        version: settings.version,
        releaseName: 'cert-manager',
        values,
        valuesFrom,
      }),
    ],
  });

  // An Application is healthy before its own check has run, and at once where Argo CD has no health rule for Applications.
  // So a second check runs out here, long enough for a whole install.
  const gate = emitApiCheck(scope, settings, { name: 'cert-manager-gate', wait: '5m' });
  Waves.of(gate).waitFor(app, { reason: 'it checks the cert-manager that this Application installs' });
  Waves.of(app).waive('application-not-awaited', 'the Job cert-manager-gate waits for what it installs');
  for (const provider of [app, gate]) Waves.of(provider).provides(GROUP, '*').provides(ACME_GROUP, '*');

  return [
    `--cluster-resource-namespace=${values.clusterResourceNamespace || settings.namespace}`,
    ...list(values.extraArgs),
  ];
}

function refuseWhatTheChartLacks(check: PropChecker, settings: Settings, namespaceValue: unknown): void {
  for (const prop of [...DEPLOYMENTS, 'apiCheck'] as const) {
    const own = settings[prop]?.placement?.priorityClassName;
    if (own === undefined || own === settings.placement?.priorityClassName) continue;
    check.refuse(
      'unsupported-prop',
      `${prop}.placement.priorityClassName is set, but upstream's chart has one priority class for all its pods`,
      "move it to the stack's placement",
    );
  }
  if (namespaceValue && namespaceValue !== settings.namespace) {
    check.refuse(
      'conflicting-props',
      `the value namespace is ${JSON.stringify(namespaceValue)}, and the stack's is ${settings.namespace}`,
      'set it on the stack alone',
    );
  }
}
