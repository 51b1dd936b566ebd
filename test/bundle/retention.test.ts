import { App, Testing } from 'cdk8s';
import { Waves } from 'cdk8s-waves';
import { loadAll } from 'js-yaml';
import { fileOf } from '../checks/support';
import { contentsOf, scratch } from '../support/charts';
import { command } from '../support/cli';
import { chartOf, configMap } from '../support/objects';

const OPTIONS = 'argocd.argoproj.io/sync-options';
const MAY_GO = 'waive.cdk8s-waves/data-removed';

const object = (apiVersion: string, kind: string, fields = {}, annotations?: object) => ({
  apiVersion,
  kind,
  metadata: { name: 'a', namespace: kind === 'Namespace' ? undefined : 'ns', annotations },
  ...fields,
});
const claim = (annotations?: object) =>
  object(
    'v1',
    'PersistentVolumeClaim',
    { spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } } },
    annotations,
  );
const marksOf = (body: any) =>
  body.metadata.annotations[OPTIONS]?.split(',').filter((option) => /^(Prune|Delete)=/.test(option)) ?? [];
const KEPT = ['Prune=false', 'Delete=false'];

test.each([
  ['a claim', claim(), KEPT],
  ['a Namespace', object('v1', 'Namespace'), KEPT],
  ['a topic', object('kafka.strimzi.io/v1', 'KafkaTopic'), KEPT],
  ['a resource of an unknown kind', object('s3.services.k8s.aws/v1alpha1', 'Bucket'), KEPT],
  ['a monitor', object('monitoring.coreos.com/v1', 'PodMonitor'), []],
  ['a ConfigMap', configMap('a'), []],
  ['a claim with an option of its own', claim({ [OPTIONS]: 'Prune=confirm' }), ['Prune=confirm', 'Delete=false']],
  ['a claim whose data may go', claim({ [MAY_GO]: 'a cache' }), []],
])('synthesis and split mark %s alike', async (_, body, marks) => {
  expect(marksOf(Testing.synth(chartOf([body]))[0])).toEqual(marks);

  const out = scratch();
  await command(['split', fileOf([body]), '--out', out]);
  expect(marksOf(loadAll(Object.values(contentsOf(out))[0])[0])).toEqual(marks);
});

test("the user's facts overrule ours, both ways", () => {
  const kinds = [
    { kind: 'example.com/Dashboard', holdsData: false },
    { kind: 'monitoring.coreos.com/PodMonitor', holdsData: true },
  ];
  const bodies = [object('example.com/v1', 'Dashboard'), object('monitoring.coreos.com/v1', 'PodMonitor')];
  const chart = chartOf(bodies);
  chart.addFacts({ kinds });
  const written = Testing.synth(chart);
  expect(Object.fromEntries(written.map((body) => [body.kind, marksOf(body)]))).toEqual({
    Dashboard: [],
    PodMonitor: KEPT,
  });
});

describe('a claim that leaves a chart', () => {
  function synth(objects: object[], reason?: string): string {
    const app = new App({ outdir: scratch() });
    const chart = chartOf([configMap('stays'), ...objects], {}, app);
    if (reason) Waves.of(chart).waive('data-removed', reason);
    app.synth();
    return app.outdir;
  }

  test('is left behind', async () => {
    expect(await command(['diff', synth([claim()]), synth([])])).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(/warning .*data-left-behind.*it is marked Prune=false/),
    });
  });

  test('is deleted if its data may go, and diff shows the reason', async () => {
    const old = synth([claim()], 'only a cache');
    expect(Object.values(contentsOf(old)).join()).not.toContain('Prune=false');
    expect(await command(['diff', old, synth([], 'only a cache')])).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(/accepted data-removed: .* only a cache/),
    });
  });
});
