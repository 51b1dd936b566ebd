import { Testing } from 'cdk8s';
import { AcmeSolver, CertManagerInstall, CertManagerStack, CertManagerStackProps, WaveChart } from 'cdk8s-waves';
import { Build } from './support';

function warnings(props: CertManagerStackProps, build?: Build): string[] {
  const chart = new WaveChart(Testing.app(), 'platform');
  const certManager = new CertManagerStack(chart, 'cert-manager', props);
  build?.(certManager, chart);
  return chart.plan().warnings.map(({ id }) => id);
}

test.each(['builtIn', 'existing', 'throughArgoCd'] as const)(
  '%s with an issuer of each kind draws no warning',
  (choice) => {
    expect(
      warnings({ install: CertManagerInstall[choice]() }, (certManager) => {
        certManager.addAcmeIssuer('public', { solvers: [AcmeSolver.route53()] });
        certManager.addCaIssuer('private');
        certManager.addSelfSignedIssuer('self');
      }),
    ).toEqual([]);
  },
);

test('a newer minor release than the built-in install knows draws a warning, and a patch release does not', () => {
  expect(warnings({ version: 'v1.22.0' })).toEqual(['untested-version']);
  expect(warnings({ version: 'v1.21.9' })).toEqual([]);
});

test("a namespaced issuer that relies on the controller's identity draws a warning, unless the controller lends it", () => {
  const build: Build = (certManager) =>
    certManager.addAcmeIssuer('dns', { namespace: 'default', solvers: [AcmeSolver.cloudDns({ project: 'shop' })] });

  expect(warnings({}, build)).toEqual(['issuer-without-credentials']);
  expect(warnings({ controller: { extraArgs: ['--issuer-ambient-credentials'] } }, build)).toEqual([]);
});
