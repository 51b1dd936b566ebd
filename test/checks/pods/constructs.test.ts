import { App, Testing } from 'cdk8s';
import { CertManagerStack, Traefik, TraefikWithPersistentAcme, WaveChart } from 'cdk8s-waves';
import { edited } from '../../change/update-cases';
import { annotated, job, planned } from '../../support/objects';
import { findingsPerInstall } from '../support';
import { enforcing } from './objects';

const email = 'ops@example.com';
const networkPolicy = { egressCidrs: ['10.0.0.1/32'] };

test.each<[string, (chart: WaveChart) => unknown, string[]]>([
  ['Traefik', (chart) => new Traefik(chart, 'traefik', { networkPolicy }), []],
  ['an autoscaled Traefik', (chart) => new Traefik(chart, 'traefik', { autoscaling: { maxReplicas: 5 } }), []],
  ['Traefik with its store', (chart) => new TraefikWithPersistentAcme(chart, 'traefik', { email, networkPolicy }), []],
  ['cert-manager', (chart) => new CertManagerStack(chart, 'cert-manager', { networkPolicy }), []],
  [
    "cert-manager's webhook on the host's network",
    (chart) => new CertManagerStack(chart, 'cert-manager', { webhook: { hostNetwork: true, port: 10260 } }),
    ['refused-by-pod-security'],
  ],
])('%s in a namespace that enforces restricted', async (_, build, expected) => {
  const chart = new WaveChart(new App(), 'platform');
  build(chart);
  const objects = Testing.synth(chart).filter(({ kind }) => kind !== 'Namespace');
  const home = objects.find(({ kind }) => kind === 'Deployment').metadata.namespace;
  const [findings] = await findingsPerInstall([
    [edited(enforcing('restricted'), { 'metadata.name': home }), ...objects],
  ]);
  expect(findings.map(({ id }) => id)).toEqual(expected);
});

test('a delete hook that is set aside from the bundles is not judged', () => {
  const tidy = annotated(job('tidy'), { 'helm.sh/hook': 'pre-delete' });
  expect(planned([enforcing('restricted'), tidy]).warnings).not.toContain('refused-by-pod-security');
  expect(() => planned([enforcing('restricted'), job('tidy')])).toThrow('refused-by-pod-security');
});
