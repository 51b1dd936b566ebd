import { Untyped } from '../manifest/json';
import { checkFactories } from '../props/factories';

/** What is mounted at one path of a container. */
export class PodVolume {
  /** A Secret in the pod's namespace, with one read-only file for each key. */
  public static fromSecret(name: string): PodVolume {
    return new PodVolume({ secret: { secretName: name } }, true, name);
  }

  /** A ConfigMap in the pod's namespace, with one read-only file for each key. */
  public static fromConfigMap(name: string): PodVolume {
    return new PodVolume({ configMap: { name } }, true, name);
  }

  /** A writable folder that lasts as long as the pod. */
  public static emptyDir(): PodVolume {
    return new PodVolume({ emptyDir: {} }, false);
  }

  /**
   * Any other volume.
   *
   * @param source a volume without its name, as Kubernetes spells it: `{ persistentVolumeClaim: { claimName } }`
   */
  public static fromSource(source: Record<string, Untyped>): PodVolume {
    return new PodVolume(
      source,
      Object.values(source).some((settings) => settings?.readOnly === true),
    );
  }

  /** @internal */
  public readonly _source: Record<string, Untyped>;
  /** @internal */
  public readonly _readOnly: boolean;
  /** @internal */
  public readonly _objectName?: string;

  private constructor(source: Record<string, Untyped>, readOnly: boolean, objectName?: string) {
    this._source = source;
    this._readOnly = readOnly;
    this._objectName = objectName;
  }
}
checkFactories('PodVolume', PodVolume);
