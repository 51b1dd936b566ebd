import { Testing } from 'cdk8s';
import { Manifests, ManifestSource, WaveChart } from 'cdk8s-waves';
import { failureOf } from '../support/charts';
import { fileWith, workload } from './support';

const file = () => ManifestSource.fromPath(fileWith([workload('Deployment', 'web')]));
const helm = (options: object) =>
  ManifestSource.fromHelmChart({ chart: 'shop', helmExecutable: 'no-such-helm', ...options });

test.each<[string, () => any]>([
  ['missing-prop: source', () => undefined],
  ['unknown-prop: namspace', () => ({ source: file(), namspace: 'shop' })],
  ['unknown-prop: placement.toleration ', () => ({ source: file(), placement: { toleration: [] } })],
  ['unknown-prop: source.valueFiles', () => ({ source: helm({ valueFiles: ['a.yaml'] }) })],
  ['invalid-value: source.valuesFiles is not a list', () => ({ source: helm({ valuesFiles: 'a.yaml' }) })],
  [
    'invalid-value: placement.tolerations is not a list',
    () => ({ source: file(), placement: { tolerations: { key: 'pool' } } }),
  ],
])('synthesis, and not the constructor, stops with %s', (expected, props) => {
  const chart = new WaveChart(Testing.app(), 'shop');
  new Manifests(chart, 'it', props());
  expect(failureOf(() => Testing.synth(chart))).toContain(expected);
});
