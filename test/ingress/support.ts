import { ApiObject, Chart, Testing } from 'cdk8s';
import { ConfigurableIngress, ConfigurableIngressProps, WaveChart } from 'cdk8s-waves';
import { errorIdsOf, failureOf, only } from '../support/charts';

// Warnings are read through `warningsOf`.
beforeAll(() => void jest.spyOn(console, 'warn').mockImplementation(() => undefined));

export const SHOP: ConfigurableIngressProps = { host: 'shop.example.com', serviceName: 'shop', servicePort: 80 };

export function newChart(): WaveChart {
  return new WaveChart(Testing.app(), 'apps', { namespace: 'store' });
}

function chartWith(props: ConfigurableIngressProps): WaveChart {
  const chart = newChart();
  new ConfigurableIngress(chart, 'shop', { ...SHOP, ...props });
  return chart;
}

export function addService(chart: Chart, name = 'shop', metadata = {}): ApiObject {
  return new ApiObject(chart, `${name}-service`, {
    apiVersion: 'v1',
    kind: 'Service',
    metadata: { name, ...metadata },
    spec: { ports: [{ port: 80 }] },
  });
}

/** The objects for an Ingress `shop` in namespace `store`. */
export function render(props: ConfigurableIngressProps, addMore?: (chart: WaveChart) => unknown): any[] {
  const chart = chartWith(props);
  addMore?.(chart);
  return Testing.synth(chart);
}

/** The message with which synthesis fails. The constructor must not. */
export function refusal(props: object): string {
  const chart = chartWith(props);
  return failureOf(() => Testing.synth(chart));
}

/** The ids of the errors that stop synthesis. */
export function errorsOf(props: ConfigurableIngressProps, addMore?: (chart: WaveChart) => unknown): string[] {
  return errorIdsOf(() => render(props, addMore));
}

export function warningsOf(props: ConfigurableIngressProps): string[] {
  return chartWith(props)
    .plan()
    .warnings.map(({ id }) => id);
}

/** An object's annotations without the chart's own, and with a prefix taken off. */
export function annotationsOf(objects: any[], prefix = '', kind = 'Ingress', name = 'shop'): Record<string, string> {
  const entries = Object.entries<string>(only(objects, kind, name).metadata.annotations ?? {});
  return Object.fromEntries(
    entries
      .filter(([key]) => !key.startsWith('argocd.argoproj.io/'))
      .map(([key, value]) => [key.replace(prefix, ''), value]),
  );
}
