// Projects of which we know only the kinds. Each is from the CRDs in that project's own chart or install manifests.
import { chart, Ecosystem } from './ecosystem';

export const otherCharts: Ecosystem = {
  charts: [
    chart('altinity-clickhouse-operator clickhouse-operator', 'clickhouse.altinity.com clickhouse-keeper.altinity.com'),
    chart('argo-events', 'argoproj.io/EventBus argoproj.io/EventSource argoproj.io/Sensor'),
    chart(
      'argo-rollouts',
      'argoproj.io/Rollout argoproj.io/AnalysisTemplate argoproj.io/ClusterAnalysisTemplate argoproj.io/Experiment',
    ),
    chart(
      'argo-workflows',
      'argoproj.io/Workflow argoproj.io/WorkflowTemplate argoproj.io/ClusterWorkflowTemplate argoproj.io/CronWorkflow',
    ),
    chart('external-dns', 'externaldns.k8s.io'),
    chart('longhorn', 'longhorn.io', 'storage'),
    chart('multus multus-cni', 'k8s.cni.cncf.io', 'network'),
    chart('node-feature-discovery', 'nfd.k8s-sigs.io'),
    chart('redis-operator', 'redis.redis.opstreelabs.in'),
    chart('trivy-operator', 'aquasecurity.github.io'),
    chart('velero', 'velero.io'),
    chart('vertical-pod-autoscaler vpa', 'autoscaling.k8s.io'),
  ],
};
