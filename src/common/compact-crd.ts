import { RETAIN, syncOptionAnnotations } from '../deployers/argo-cd/sync-options';
import { COMPACT_CRD, COMPACT_SCHEMA } from '../manifest/annotations';
import { KubeObject } from '../manifest/json';
import { Schema, STRING } from '../schema/known/words';

export interface CompactCrd {
  readonly group: string;
  readonly version: string;
  readonly kind: string;
  readonly scope: 'Namespaced' | 'Cluster';
  readonly shortNames?: string[];
  readonly categories?: string[];
  readonly spec: Schema;
  /** With it, the status is a subresource. */
  readonly status?: Schema;
  /** The fields of the top level that a resource must have. */
  readonly required?: string[];
  readonly printerColumns?: Record<string, unknown>[];
}

export function pluralOf(kind: string): string {
  return `${kind.toLowerCase()}s`;
}

/** A CRD with upstream's names and none of its prose. Its label keeps it from ever replacing upstream's. */
export function compactCrd(crd: CompactCrd): KubeObject {
  const { group, kind, shortNames, categories, spec, status, required } = crd;
  const plural = pluralOf(kind);
  const properties = {
    apiVersion: STRING,
    kind: STRING,
    metadata: { type: 'object' },
    spec,
    ...(status && { status }),
  };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: {
      name: `${plural}.${group}`,
      labels: { [COMPACT_CRD]: 'true' },
      annotations: syncOptionAnnotations(RETAIN),
    },
    spec: {
      group,
      names: { kind, listKind: `${kind}List`, plural, singular: kind.toLowerCase(), shortNames, categories },
      scope: crd.scope,
      versions: [
        {
          name: crd.version,
          served: true,
          storage: true,
          subresources: status ? { status: {} } : undefined,
          additionalPrinterColumns: crd.printerColumns,
          schema: { openAPIV3Schema: { description: COMPACT_SCHEMA, properties, required, type: 'object' } },
        },
      ],
    },
  };
}
