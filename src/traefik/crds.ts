import { Construct } from 'constructs';
import { Manifests, ManifestSource } from '../chart/manifests';
import { isIncomplete, reportError } from '../chart/problems';
import { compactCrd, pluralOf } from '../common/compact-crd';
import { emitFallback, retain } from '../common/emit';
import { KubeObject } from '../manifest/json';
import { TRAEFIK_GROUP } from '../model/routes/traefik-references';
import { checkFactories } from '../props/factories';
import { SPECS } from '../schema/known/traefik';

/** All ten, because Traefik's CRD provider serves nothing until it can watch every one of them. */
export const TRAEFIK_PLURALS = Object.keys(SPECS).map(pluralOf);

export function traefikCrds(): KubeObject[] {
  const common = { group: TRAEFIK_GROUP, version: 'v1alpha1', scope: 'Namespaced' } as const;
  return Object.entries(SPECS).map(([kind, spec]) =>
    compactCrd({ ...common, kind, spec: spec(), required: ['metadata', 'spec'] }),
  );
}

/** Where Traefik's ten CRDs come from. */
export class TraefikCrds {
  /** This library's own, which accept and refuse what those of Traefik 3.7 do. They give way to upstream's in the same chart. */
  public static compact(): TraefikCrds {
    return new TraefikCrds(emitCompact);
  }

  /** Upstream's, from its CRD file or its Helm chart. Everything else in the source is left out. */
  public static fromManifests(source: ManifestSource): TraefikCrds {
    return new TraefikCrds((scope) => emitUpstream(scope, source));
  }

  /** @internal */
  public readonly _emit: (scope: Construct) => void;

  private constructor(emit: (scope: Construct) => void) {
    this._emit = emit;
  }
}
checkFactories('TraefikCrds', TraefikCrds);

function emitCompact(scope: Construct): void {
  const group = new Construct(scope, 'crds');
  for (const crd of traefikCrds()) emitFallback(group, crd.spec.names.plural, crd);
}

function isTraefikCrd({ kind, spec }: KubeObject): boolean {
  return kind === 'CustomResourceDefinition' && spec?.group === TRAEFIK_GROUP;
}

function emitUpstream(scope: Construct, source: ManifestSource): void {
  // Undefined if it was refused as a prop.
  const manifests = new Manifests(scope, 'crds', { source: source?._only(isTraefikCrd) });
  manifests.apiObjects.forEach(retain);
  const found = new Set(manifests.apiObjects.map(({ name }) => name));
  const missing = TRAEFIK_PLURALS.map((plural) => `${plural}.${TRAEFIK_GROUP}`).filter((name) => !found.has(name));
  // A source that could not be read has been reported already.
  if (missing.length > 0 && !isIncomplete(manifests)) {
    reportError(scope, {
      id: 'incomplete-crds',
      cause: `crds lacks ${missing.join(', ')}, and Traefik reads none of its kinds until it can watch them all`,
      fix: 'use the CRDs of a Traefik 3 release',
    });
  }
}
