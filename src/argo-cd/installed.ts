import { ApiObject, JsonPatch } from 'cdk8s';
import { Manifests } from '../chart/manifests';
import { list, record } from '../manifest/json';
import { labelsOf } from '../manifest/resource';

/** The namespace that upstream's release manifest assumes. */
export const DEFAULT_NAMESPACE = 'argocd';

/** A JSON patch that sets one key of a map, which may be absent or null. */
function setKey(path: string, map: unknown, key: string, value: string): JsonPatch {
  return map ? JsonPatch.add(`${path}/${key.replace(/\//g, '~1')}`, value) : JsonPatch.add(path, { [key]: value });
}

/** The objects of an install of Argo CD, from a release manifest or the Helm chart under any release name. */
export class InstalledObjects {
  public constructor(private readonly manifests: Manifests) {}

  public configMap(name: string): ApiObject | undefined {
    return this.ofKind('ConfigMap').find((object) => object.name === name);
  }

  public setting(configMap: string, key: string): unknown {
    return record(this.configMap(configMap)?.toJson().data)[key];
  }

  public set(configMap: string, key: string, value: string): void {
    const object = this.configMap(configMap);
    object?.addJsonPatch(setKey('/data', object.toJson().data, key, value));
  }

  /** The Service in front of the API server and UI, as opposed to the one for its metrics. */
  public serverService(): ApiObject | undefined {
    return this.ofServer('Service').find((service) =>
      list(service.toJson().spec?.ports).some((port) => port?.name === 'http'),
    );
  }

  /** The server reads its parameters only at start, so a changed one must change its pods too. */
  public restartServerFor(key: string, value: string): void {
    for (const deployment of this.ofServer('Deployment')) {
      const annotations = deployment.toJson().spec?.template?.metadata?.annotations;
      deployment.addJsonPatch(setKey('/spec/template/metadata/annotations', annotations, `cdk8s-waves/${key}`, value));
    }
  }

  /** The release manifest binds its cluster roles to service accounts in `argocd`, wherever it is installed. */
  public rebindTo(namespace: string): void {
    const accounts = this.ofKind('ServiceAccount').map(({ name }) => name);
    for (const binding of this.ofKind('ClusterRoleBinding')) {
      list(binding.toJson().subjects).forEach((subject, index) => {
        if (
          subject?.kind !== 'ServiceAccount' ||
          subject.namespace !== DEFAULT_NAMESPACE ||
          !accounts.includes(subject.name)
        )
          return;
        binding.addJsonPatch(JsonPatch.replace(`/subjects/${index}/namespace`, namespace));
      });
    }
  }

  public ofKind(kind: string): ApiObject[] {
    return this.manifests.apiObjects.filter((object) => object.kind === kind);
  }

  private ofServer(kind: string): ApiObject[] {
    return this.ofKind(kind).filter((object) => labelsOf(object.toJson())['app.kubernetes.io/component'] === 'server');
  }
}
