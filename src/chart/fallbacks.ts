import { syncOptionsOf, withSyncOptions } from '../deployers/argo-cd/sync-options';
import { appendTo, KubeObject, record } from '../manifest/json';
import { Document, identityOf, nameOf } from '../manifest/resource';
import { accompanies } from '../model/clusters';
import { Platform } from '../model/platform';
import { objectOf } from './collect';
import { declarationsOn } from './declarations';
import { ChartUnit } from './handover';
import { settingsOf } from './wave-settings';

/** A document that gives way, or takes the place of another. */
export type Replacements = Map<Document, Document | undefined>;

function isFallback(document: Document): boolean {
  const object = objectOf(document);
  return object !== undefined && declarationsOn(object)?.fallback === true;
}

function withDefaultsFrom(fallback: KubeObject, body: KubeObject): KubeObject {
  const { labels, annotations } = record(fallback.metadata);
  return {
    ...body,
    metadata: {
      ...body.metadata,
      ...(labels ? { labels: { ...labels, ...body.metadata?.labels } } : {}),
      annotations: { ...annotations, ...body.metadata?.annotations },
    },
  };
}

/**
 * A fallback gives way to any object of its identity in its own chart or a prerequisite, and to one of the user's in a
 * WaveChart that is installed with it. Otherwise each chart keeps its own, so that it can be installed alone, but of
 * Argo CD's Applications only one may have a Namespace.
 */
export function supersededFallbacks(platform: Platform<ChartUnit>): Replacements {
  const replacements: Replacements = new Map();
  const fallbacks = platform.units.flatMap(({ documents }) => documents.filter(isFallback));
  const kinds = new Set(fallbacks.map(({ body }) => body.kind));
  const byIdentity = new Map<string, Document[]>();
  for (const { documents } of kinds.size > 0 ? platform.units : [])
    for (const document of documents)
      if (kinds.has(document.body.kind)) appendTo(byIdentity, identityOf(document.body), document);

  const isWith = accompanies(platform);
  for (const fallback of fallbacks.toReversed()) {
    const unit = platform.unitOf(fallback)!;
    const alongside = byIdentity.get(identityOf(fallback.body))!.filter((other) => {
      const hasGivenWay = replacements.has(other) && !replacements.get(other);
      return other !== fallback && !hasGivenWay && isWith(platform.unitOf(other)!, unit);
    });
    const rivals = alongside.filter((other) => {
      const holder = platform.unitOf(other)!;
      if (holder === unit || platform.prerequisitesOf(unit).has(holder)) return true;
      // Where cdk8s itself writes a plain chart, its Namespace does not get the protection that ours has.
      if (!settingsOf(holder.chart)) return false;
      return !isFallback(other) || (other.body.kind === 'Namespace' && unit.sync !== undefined);
    });
    const winner = rivals.find((other) => !isFallback(other)) ?? rivals[0];
    const { body } = replacements.get(fallback) ?? fallback;
    if (winner) replacements.set(fallback, undefined);
    if (body.kind !== 'Namespace') continue;
    // Any of them may be the one in the cluster, and would take the claim with it.
    for (const other of alongside.filter((each) => each === winner || !isFallback(each))) {
      const [holder, kept] = [platform.unitOf(other)!, replacements.get(other) ?? other];
      const inherits = other === winner && holder.site === unit.site && settingsOf(holder.chart);
      const retained = withSyncOptions(kept.body, syncOptionsOf(body));
      const completed = inherits ? withDefaultsFrom(body, retained) : retained;
      if (completed !== kept.body) replacements.set(other, { ...kept, body: completed, roughLength: undefined });
    }
  }
  return replacements;
}

/** A plain chart's objects as cdk8s gives them, and on its Namespaces the sync options that they have taken over. */
export function plainChartObjects({ chart, documents }: ChartUnit): KubeObject[] {
  return chart.toJson().map((body: KubeObject) => {
    if (body.kind !== 'Namespace') return body;
    const planned = documents.find((each) => each.body.kind === 'Namespace' && nameOf(each.body) === nameOf(body));
    return planned ? withSyncOptions(body, syncOptionsOf(planned.body)) : body;
  });
}
