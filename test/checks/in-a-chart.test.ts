import { ApiObject, Testing } from 'cdk8s';
import { ConfigurableIngress, WaveChart, Waves } from 'cdk8s-waves';
import { failureOf } from '../support/charts';
import { claim, ingress, service } from './objects';
import { widget, WIDGET_CRD } from './schema-cases';

function chartOf(objects: Record<string, any>): WaveChart {
  const chart = new WaveChart(Testing.app(), 'shop');
  for (const [id, body] of Object.entries(objects)) new ApiObject(chart, id, body);
  return chart;
}

test('a chart stops on every error at once, each with its construct path', () => {
  const chart = chartOf({
    data: claim('10GB'),
    web: service({ ports: [{ port: 70000 }] }),
    route: ingress({ rules: [{ host: 'Shop' }] }),
    crd: WIDGET_CRD,
    widget: widget({ szie: 1 }),
  });
  const message = failureOf(() => Testing.synth(chart));
  for (const finding of [
    '[shop/data] invalid-size',
    '[shop/web] invalid-port',
    '[shop/route] invalid-host',
    '[shop/widget] unknown-field',
  ]) {
    expect(message).toContain(finding);
  }
});

test('a chart warns, unless the finding is waived on a construct', () => {
  const [plain, waived] = [0, 1].map(() => chartOf({ route: ingress({ ingressClassName: 'treafik' }) }));
  Waves.of(waived).waive('misspelt-ingress-class', 'the cluster really calls it that');
  expect(JSON.stringify(plain.plan().warnings)).toContain('misspelt-ingress-class');
  expect(waived.plan().warnings).toEqual([]);
});

test('a waiver of invalid-name covers an object, and not the prop of a construct', () => {
  const chart = chartOf({ web: { ...service({ ports: [{ port: 80 }] }), metadata: { name: '1st' } } });
  Waves.of(chart).waive('invalid-name', 'the cluster accepts it');
  expect(Testing.synth(chart)).toHaveLength(1);

  const withProp = () => {
    new ConfigurableIngress(chart, 'route', {
      host: 'a.example.com',
      serviceName: '1st',
      servicePort: 80,
      className: 'a',
    });
    Testing.synth(chart);
  };
  expect(failureOf(withProp)).toContain('invalid-name');
});
