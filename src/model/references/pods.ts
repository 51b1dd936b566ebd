import { list, text, Untyped } from '../../manifest/json';
import { Resource } from '../../manifest/resource';
import { ObjectIndex } from '../object-index';
import { argumentsOf, claimSpecs, serviceAccountOf, workloads } from '../workloads';
import { CONFIG_MAP, Kind, Refer, Relation, SECRET, SERVICE } from './reference';

const CLAIM: Kind = ['', 'PersistentVolumeClaim'];
const STORAGE_CLASS: Kind = ['storage.k8s.io', 'StorageClass'];
const ACCOUNT: Kind = ['', 'ServiceAccount'];
const PRIORITY_CLASS: Kind = ['scheduling.k8s.io', 'PriorityClass'];
const RUNTIME_CLASS: Kind = ['node.k8s.io', 'RuntimeClass'];
const SECRET_CLASS: Kind = ['secrets-store.csi.x-k8s.io', 'SecretProviderClass'];
const NETWORK: Kind = ['k8s.cni.cncf.io', 'NetworkAttachmentDefinition'];
const NETWORKS = 'k8s.v1.cni.cncf.io/networks';
const PUBLISH_SERVICE = /(?:^| )--publish-service[= ]([^\s/]+)\/(\S+)/;
const TRAEFIK_PUBLISHES = /\.ingressendpoint\.publishedservice=([^\s/]+)\/(\S+)/i;

function hasArguments({ command, args }: Untyped): unknown {
  return command ?? args;
}

/** Multus takes a list in JSON, or `namespace/name@interface` with commas between. */
function networksIn(annotation: string): readonly Untyped[] {
  if (!/[[{"]/.test(annotation))
    return annotation.split(',').map((each) => /^(?:(?<namespace>.*)\/)?(?<name>[^@]*)/.exec(each.trim())!.groups);
  try {
    return list(JSON.parse(annotation));
  } catch {
    return [];
  }
}

export function referencesOfPods(objects: ObjectIndex, refer: Refer): void {
  let from: Resource;
  const reads = (kind: Kind, source: Untyped, field: string, volume?: Untyped): void => {
    if (!source) return;
    const holder = volume && { volume: volume.name, items: source.items };
    const details = { holder, key: source.key, optional: source.optional === true };
    refer(from, 'settings', kind, field === 'volumes.secret' ? source.secretName : source.name, field, details);
  };
  const ofVolume = (volume: Untyped): void => {
    reads(CONFIG_MAP, volume?.configMap, 'volumes.configMap', volume);
    reads(SECRET, volume?.secret, 'volumes.secret', volume);
    reads(SECRET, volume?.csi?.nodePublishSecretRef, 'volumes.csi');
    refer(from, 'claim', CLAIM, volume?.persistentVolumeClaim?.claimName, 'volumes.persistentVolumeClaim', {
      holder: volume,
    });
    refer(from, 'attachment', SECRET_CLASS, volume?.csi?.volumeAttributes?.secretProviderClass, 'volumes.csi');
    for (const source of list(volume?.projected?.sources)) {
      reads(CONFIG_MAP, source?.configMap, 'volumes.projected', volume);
      reads(SECRET, source?.secret, 'volumes.projected', volume);
    }
  };
  const ofSource = (source: Untyped): void => {
    reads(CONFIG_MAP, source?.configMapRef, 'envFrom');
    reads(SECRET, source?.secretRef, 'envFrom');
  };
  const ofVariable = (variable: Untyped): void => {
    reads(CONFIG_MAP, variable?.valueFrom?.configMapKeyRef, 'env');
    reads(SECRET, variable?.valueFrom?.secretKeyRef, 'env');
  };
  const ofContainer = ({ envFrom, env }: Untyped): void => {
    list(envFrom).forEach(ofSource);
    list(env).forEach(ofVariable);
  };
  const ofPullSecret = (secret: Untyped): void => refer(from, 'pull-secret', SECRET, secret?.name, 'imagePullSecrets');
  const ofFlag = (relation: Relation, match: RegExpExecArray | null, optional: boolean): void => {
    if (match)
      refer(from, relation, SERVICE, match[2], 'args', {
        namespace: match[1].includes('$(') ? '' : match[1],
        optional,
      });
  };
  const hasAccounts = objects.ofKind(...ACCOUNT).length > 0;

  objects.view(workloads).forEach((workload) => {
    const { pod, containers, podAnnotations } = workload;
    from = workload.resource;
    list(pod.volumes).forEach(ofVolume);
    containers.forEach(ofContainer);
    list(pod.imagePullSecrets).forEach(ofPullSecret);
    const account = serviceAccountOf(workload);
    // Kubernetes makes the default one.
    if (account !== 'default') refer(from, 'account', ACCOUNT, account, 'serviceAccountName');
    else if (hasAccounts) refer(from, 'account', ACCOUNT, account, 'serviceAccountName', { optional: true });
    refer(from, 'pod-class', PRIORITY_CLASS, pod.priorityClassName, 'priorityClassName');
    refer(from, 'pod-class', RUNTIME_CLASS, pod.runtimeClassName, 'runtimeClassName');
    if (from.kind === 'StatefulSet')
      refer(from, 'governing-service', SERVICE, from.body.spec?.serviceName, 'serviceName', { optional: true });
    if (containers.some(hasArguments)) {
      const line = argumentsOf(workload).join(' ');
      ofFlag('published-service', PUBLISH_SERVICE.exec(line), false);
      ofFlag('address-service', TRAEFIK_PUBLISHES.exec(line), true);
    }
    if (!podAnnotations[NETWORKS]) return;
    for (const network of networksIn(text(podAnnotations[NETWORKS])))
      refer(from, 'attachment', NETWORK, network?.name, NETWORKS, { namespace: text(network?.namespace) || undefined });
  });
  for (const account of objects.ofKind(...ACCOUNT)) {
    from = account;
    list(account.body.imagePullSecrets).forEach(ofPullSecret);
  }
  for (const { owner, spec } of objects.view(claimSpecs)) {
    // A claim that names its volume binds to that, and one that is bound stays so.
    const details = {
      holder: spec,
      optional: text(spec?.volumeName) !== '',
      atCreation: owner.kind === 'PersistentVolumeClaim',
    };
    refer(owner, 'volume', ['', 'PersistentVolume'], spec?.volumeName, 'volumeName', { holder: spec });
    // An empty class is no class, and only an absent one means the default.
    if (spec?.storageClassName == null)
      refer(owner, 'default-class', STORAGE_CLASS, 'default', 'storageClassName', details);
    else refer(owner, 'storage-class', STORAGE_CLASS, spec.storageClassName, 'storageClassName', details);
  }
}
