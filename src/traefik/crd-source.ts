import { Construct } from 'constructs';
import { reportError } from '../chart/declarations';
import { Manifests, ManifestSource } from '../chart/manifests';
import { emitFallback } from '../common/emit';
import { listAnnotation, RETAINED, SYNC_OPTIONS } from '../manifest/annotations';
import { TRAEFIK_CRDS } from './crds';

/** Where Traefik's ten CRDs come from. */
export class TraefikCrds {
  /** This library's own, which validate few fields. They give way to upstream's in the same chart. */
  public static compact(): TraefikCrds {
    return new TraefikCrds(emitCompact);
  }

  /** Upstream's, from its CRD file or its Helm chart. Everything else in the source is left out. */
  public static fromManifests(source: ManifestSource): TraefikCrds {
    return new TraefikCrds((scope) => emitUpstream(scope, source));
  }

  /** None: the cluster has them already, as k3s does. */
  public static existing(): TraefikCrds {
    return new TraefikCrds(() => undefined);
  }

  /** @internal */
  public readonly _emit: (scope: Construct) => void;

  private constructor(emit: (scope: Construct) => void) {
    this._emit = emit;
  }
}

function emitCompact(scope: Construct): void {
  const group = new Construct(scope, 'crds');
  for (const crd of TRAEFIK_CRDS) emitFallback(group, crd.spec.names.plural, crd);
}

function emitUpstream(scope: Construct, source: ManifestSource): void {
  const manifests = new Manifests(scope, 'crds', { source });
  const missing = new Set<string>(TRAEFIK_CRDS.map((crd) => crd.metadata.name));
  for (const object of manifests.apiObjects) {
    if (
      object.kind === 'CustomResourceDefinition' &&
      object.name.endsWith('.traefik.io') &&
      object.toJson().spec?.group === 'traefik.io'
    ) {
      missing.delete(object.name);
      const options = listAnnotation(object.toJson(), SYNC_OPTIONS).filter(
        (option) => !/^(Prune|Delete)=/.test(option),
      );
      object.metadata.addAnnotation(SYNC_OPTIONS, [...options, RETAINED[SYNC_OPTIONS]].join(','));
    } else {
      manifests.node.tryRemoveChild(object.node.id);
    }
  }
  // A source that could not be read has been reported already.
  if (missing.size > 0 && manifests.apiObjects.length > 0) {
    reportError(scope, {
      id: 'incomplete-crds',
      cause: `crds lacks ${[...missing].join(', ')}, and Traefik reads none of its kinds until it can watch them all`,
      fix: 'use the CRDs of a Traefik 3 release',
    });
  }
}
