// Which of an app's routes and Middlewares bear on each other, where its charts go to several clusters.
import { ApiObject, Chart } from 'cdk8s';
import { documentOf } from '../../../chart/defined';
import { appendTo, groupBy, memoize } from '../../../manifest/json';
import { groupOf } from '../../../manifest/resource';
import { ObjectIndex } from '../../../model/object-index';
import { ROUTE_KINDS } from '../../../model/routes/routes';
import {
  isTraefikSetting,
  OLD_TRAEFIK_GROUP,
  TraefikObjects,
  traefikObjects,
} from '../../../model/routes/traefik-references';
import { isDeepStrictEqual } from 'node:util';

type Clusters = readonly (readonly Chart[])[];

/**
 * The Middlewares and TLS options that a chart's routes may name. One that differs between the chart's clusters is left
 * out, and so counts as a guard, as any does that cannot be seen into.
 */
export function settingsAround(defined: readonly ApiObject[], clusters: Clusters): (chart: Chart) => TraefikObjects {
  const settings = defined.filter(({ apiVersion, kind }) => isTraefikSetting(groupOf(apiVersion), kind));
  const byChart = groupBy(settings, ({ chart }) => chart);
  const positions = new Map<Chart, number[]>();
  clusters.forEach((charts, position) => charts.forEach((chart) => appendTo(positions, chart, position)));
  const settingsIn = memoize((key: string) => {
    const charts = new Set(key.split(',').flatMap((position) => clusters[Number(position)]));
    const objects = [...charts].flatMap((chart) => byChart.get(chart) ?? []);
    const { own, duplicates } = new ObjectIndex(objects.map((each) => documentOf(each, each.toJson())));
    const differing = duplicates.filter(([a, b]) => !isDeepStrictEqual(a.body.spec, b.body.spec));
    const unclear = new Set(differing.map(([{ key }]) => key));
    return traefikObjects(new ObjectIndex(own.filter((each) => !unclear.has(each.key))));
  });
  return (chart) => settingsIn(positions.get(chart)!.join(','));
}

const GROUP_OF_ROUTE = new Map(
  ROUTE_KINDS.filter(([group]) => group !== OLD_TRAEFIK_GROUP).map(([group, kind]) => [kind, group]),
);

export function isRoute({ apiGroup, kind }: ApiObject): boolean {
  return GROUP_OF_ROUTE.get(kind) === apiGroup;
}

/** The routes that are ranked together: those of a cluster, and of any other that shares a chart of routes with it. */
export function rivalRoutes(routes: readonly ApiObject[], clusters: Clusters): ApiObject[][] {
  const rivals = new Map(routes.map(({ chart }) => [chart, new Set([chart])]));
  for (const charts of clusters) {
    const joined = new Set([...new Set(charts.map((chart) => rivals.get(chart)))].flatMap((each) => [...(each ?? [])]));
    for (const chart of joined) rivals.set(chart, joined);
  }
  return [...groupBy(routes, ({ chart }) => rivals.get(chart)).values()];
}
