// From prometheus-community/helm-charts and VictoriaMetrics/helm-charts.
import { chart, Ecosystem } from './ecosystem';

export const prometheus: Ecosystem = {
  charts: [
    chart('kube-prometheus-stack prometheus-operator prometheus-operator-crds', 'monitoring.coreos.com'),
    chart(
      'victoria-metrics-operator victoria-metrics-operator-crds victoria-metrics-k8s-stack',
      'operator.victoriametrics.com',
    ),
  ],
};
