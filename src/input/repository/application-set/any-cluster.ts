// With no cluster known, a set is expanded for two made-up ones. What they agree in holds for any.
import { isDeepStrictEqual } from 'node:util';
import { isRecord, text, Untyped } from '../../../manifest/json';
import { Document, nameOf } from '../../../manifest/resource';
import { Application } from '../../../model/application';

/** No function of a template is likely to make the same of both. */
export const STAND_INS = ['any-cluster', 'other.one2'];

/** It may take another course for some cluster than for either of ours. */
const BRANCHES = /\{\{-?\s*(if|with|range)\b|\{\{[^}]*\b(dig|default|ternary|coalesce|hasKey|split\w*)\b|"merge":/;

export function mayBranch({ body: { spec } }: Document): boolean {
  return BRANCHES.test(JSON.stringify(spec));
}

/** The folder that both paths lie in. */
function commonFolder(a: string, b: string): string {
  const [segments, others] = [a.split('/'), b.split('/')];
  const differing = segments.findIndex((segment, at) => segment !== others[at]);
  return segments.slice(0, differing < 0 ? undefined : differing).join('/');
}

function sourceForAny(source: Untyped, other: Untyped): Untyped {
  if (isDeepStrictEqual(source, other)) return source;
  const isOneRepository = source.repoURL === other?.repoURL && source.targetRevision === other.targetRevision;
  return { ...source, variesWithin: isOneRepository ? commonFolder(text(source.path), text(other.path)) : '' };
}

/** No check may take a made-up name for a real one, so what differs is a parameter again. */
function withParameters(value: Untyped, other: Untyped): Untyped {
  if (Array.isArray(value)) return value.map((item, at) => withParameters(item, other?.[at]));
  if (!isRecord(value)) return typeof value === 'string' && value !== other ? '{{cluster}}' : value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, withParameters(item, other?.[key])]));
}

/** An Application that stands for those of all clusters. A source that differs among them has `variesWithin`. */
export function forAnyCluster(application: Application, other: Application | undefined): Application[] {
  if (!other) return [];
  const { definition, document } = application;
  let sources = application.sources.map((source, at) => sourceForAny(source, other.sources[at]));
  // The others may take their values from it.
  if (sources.some((source) => source.ref && source.variesWithin !== undefined))
    sources = sources.map((source) => ({ variesWithin: '', ...source }));
  const doubt = mayBranch(definition)
    ? { reason: 'its ApplicationSet may give a real cluster something else' }
    : undefined;
  return [
    {
      ...application,
      sources,
      // Two sets may select different clusters, and so may two generators.
      cluster:
        application.cluster === other.cluster
          ? application.cluster
          : `a cluster of ${nameOf(definition.body)} ${application.name}`,
      document: {
        body: { ...document.body, spec: withParameters(document.body.spec, other.document.body.spec) },
        origin: { ...document.origin, doubt: document.origin.doubt ?? doubt },
      },
    },
  ];
}
