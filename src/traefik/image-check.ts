import { ApiObject, Lazy } from 'cdk8s';
import { Construct } from 'constructs';
import { declareOn } from '../chart/declarations';
import { pinOver } from '../chart/declared-order';
import { ExactObject } from '../chart/exact-object';
import { Waves } from '../chart/waves';
import { ACME_POD_LABEL, TRAEFIK_CONTAINER } from '../cluster/acme/layout';
import { hookAnnotations } from '../deployers/argo-cd/hooks';
import { syncWaveOf } from '../deployers/argo-cd/waves';
import { list, Untyped } from '../manifest/json';
import { Settings } from './settings';

function pinnedWaveOf(deployment: ApiObject): number | undefined {
  return syncWaveOf(deployment.toJson()) ?? pinOver(deployment)?.pin;
}

/** It reads the final Deployment, so an image, a pull secret or a placement that was patched in counts too. */
function podLike(deployment: ApiObject, { labels }: Settings): Untyped {
  const { metadata, spec: pod } = deployment.toJson().spec.template;
  const container = list(pod.containers).find(({ name }) => name === TRAEFIK_CONTAINER) ?? pod.containers[0];
  const { image, imagePullPolicy, securityContext, resources } = container;
  const { serviceAccountName, imagePullSecrets, nodeSelector, tolerations, runtimeClassName } = pod;
  // On the old pod's node, the image is then at hand for the new one.
  const besideTraefik = { labelSelector: { matchLabels: labels }, topologyKey: 'kubernetes.io/hostname' };
  return {
    metadata: {
      // Neither a Service nor the `acme` command may take it for Traefik. A mesh's sidecar would never let it finish.
      labels: {
        ...metadata.labels,
        'app.kubernetes.io/name': 'traefik-image-check',
        [ACME_POD_LABEL]: undefined,
        'sidecar.istio.io/inject': 'false',
      },
      annotations: { 'linkerd.io/inject': 'disabled' },
    },
    spec: {
      restartPolicy: 'Never',
      automountServiceAccountToken: false,
      enableServiceLinks: false,
      // It may hold pull secrets. A pin on the whole construct makes it come too late.
      serviceAccountName: pinnedWaveOf(deployment) === undefined ? serviceAccountName : undefined,
      imagePullSecrets,
      nodeSelector,
      tolerations,
      runtimeClassName,
      securityContext: pod.securityContext,
      affinity: {
        nodeAffinity: pod.affinity?.nodeAffinity,
        podAffinity: {
          preferredDuringSchedulingIgnoredDuringExecution: [{ weight: 100, podAffinityTerm: besideTraefik }],
        },
      },
      containers: [
        {
          name: 'check',
          image,
          imagePullPolicy,
          // The store's script needs the shell as well.
          command: ['sh', '-c', 'traefik version'],
          // It must fit beside the old pod, and a quota may ask for limits.
          resources: { requests: { cpu: '1m', memory: '16Mi' }, limits: resources?.limits },
          securityContext,
          terminationMessagePolicy: 'FallbackToLogsOnError',
        },
      ],
    },
  };
}

/**
 * Adds the Job that runs Traefik's image before the Deployment is touched. The one pod stops before its successor starts,
 * so with an image that cannot be pulled or run, every route would stay down.
 */
export function emitImageCheck(scope: Construct, settings: Settings, deployment: ApiObject): void {
  const job = new ExactObject(scope, 'image-check', {
    apiVersion: 'batch/v1',
    kind: 'Job',
    metadata: {
      ...settings.metadata,
      name: `${settings.name.slice(0, 51).replace(/-+$/, '')}-image-check`,
      annotations: hookAnnotations(['Sync'], 'BeforeHookCreation'),
    },
    spec: {
      // A pull is retried for ever, and Argo CD starts no other sync meanwhile, not even that of the mended tag.
      activeDeadlineSeconds: 600,
      backoffLimit: 2,
      // A Job cannot be changed, so plain kubectl can upgrade only once the last one has gone.
      ttlSecondsAfterFinished: 600,
      template: Lazy.any({ produce: () => podLike(deployment, settings) }),
    },
  });
  // A pin over both would put them into one wave.
  const declared = declareOn(job);
  declareOn(scope.node.root).preparations.push(() => {
    const pin = pinnedWaveOf(deployment);
    if (pin !== undefined) declared.pin = pin - 1;
  });
  Waves.of(deployment).waitFor(job, { reason: 'it proves the image before the old pod stops' });
}
