import { ApiObject, Chart } from 'cdk8s';
import { Problem } from '../chart/declarations';

const AUTOSCALERS = ['HorizontalPodAutoscaler', 'ScaledObject'];

/** Every way in which two pods could come to share one ACME store. It reads the final objects, so patches count too. */
export function secondWriterProblems(deployment: ApiObject): Problem[] {
  const { metadata, spec } = deployment.toJson();
  const autoscalers = Chart.of(deployment)
    .node.findAll()
    .filter((construct) => {
      if (!ApiObject.isApiObject(construct) || !AUTOSCALERS.includes(construct.kind)) return false;
      const scaler = construct.toJson();
      const { kind = 'Deployment', name } = scaler.spec?.scaleTargetRef ?? {};
      return kind === 'Deployment' && name === metadata.name && scaler.metadata.namespace === metadata.namespace;
    });
  return [
    ...(spec.replicas > 1 ? [`it has ${spec.replicas} replicas`] : []),
    ...(spec.strategy?.type === 'Recreate' ? [] : ['its strategy is not Recreate']),
    ...autoscalers.map((scaler) => `${scaler.node.path} scales it`),
  ].map((reason) => ({
    id: 'acme-single-replica',
    cause: `${reason}, but pods cannot share an ACME store or each other's challenges`,
    fix: 'keep one replica with the strategy Recreate, or use Traefik with cert-manager (CertManagerStack) for high availability',
  }));
}
