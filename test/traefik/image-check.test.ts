import { App, JsonPatch, Testing } from 'cdk8s';
import { TraefikWithPersistentAcme, TraefikWithPersistentAcmeProps, WaveChart, Waves } from 'cdk8s-waves';
import { only, waveOf } from '../support/charts';

function synth(
  props: Partial<TraefikWithPersistentAcmeProps> = {},
  change: (traefik: TraefikWithPersistentAcme) => unknown = () => 0,
) {
  const chart = new WaveChart(new App(), 'edge');
  change(new TraefikWithPersistentAcme(chart, 'traefik', { email: 'ops@example.com', ...props }));
  const manifests = Testing.synth(chart);
  return { manifests, job: only(manifests, 'Job').spec.template, pod: only(manifests, 'Deployment').spec.template };
}

test('the image runs in an earlier wave, where and as the pod will', () => {
  const placement = { nodeSelector: { pool: 'edge' }, tolerations: [{ key: 'edge' }] };
  const { manifests, job, pod } = synth({ imagePullSecrets: ['registry'], placement }, ({ deployment }) =>
    deployment.addJsonPatch(
      JsonPatch.replace('/spec/template/spec/containers/0/image', 'mirror.example.com/traefik:v3'),
    ),
  );

  expect(waveOf(manifests, 'Job')).toBeLessThan(waveOf(manifests, 'Deployment'));
  const { imagePullSecrets, nodeSelector, tolerations, serviceAccountName, securityContext } = pod.spec;
  expect(job.spec).toMatchObject({ imagePullSecrets, nodeSelector, tolerations, serviceAccountName, securityContext });
  expect(job.spec.containers).toMatchObject([{ image: 'mirror.example.com/traefik:v3' }]);
});

test('it gets no traffic, and leaves the store alone', () => {
  const { manifests, job } = synth();
  expect(job.metadata.labels).not.toMatchObject(only(manifests, 'Service').spec.selector);
  expect(Object.keys(job.metadata.labels)).not.toContain('cdk8s-waves/acme-store');
  expect(job.spec.volumes).toBeUndefined();
});

test.each<[string, (traefik: TraefikWithPersistentAcme) => unknown]>([
  ['the construct', (traefik) => Waves.of(traefik).pin(3)],
  ['its chart', (traefik) => Waves.of(traefik.node.scope!).pin(3)],
  ['the Deployment', (traefik) => Waves.of(traefik.deployment).pin(3)],
])('a pin on %s still holds', (_, pin) => {
  const { manifests } = synth({}, pin);
  expect([waveOf(manifests, 'Job'), waveOf(manifests, 'Deployment')]).toEqual([2, 3]);
});
