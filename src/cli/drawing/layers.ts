import { Layer } from '../../checks/flux/layers';
import { LayerOrder, ShownNeed } from '../../checks/flux/order';
import { count } from '../../findings/wording';
import { groupBy } from '../../manifest/json';
import { fluxKeyOf } from '../../model/flux';
import { lineageOf, Unit } from '../../model/unit';
import { escapeText, reasonLabel } from './labels';

const ARROWS: Record<ShownNeed['order'], [line: string, verdict: string]> = {
  deadlock: ['==>', 'never met'],
  open: ['-.->', 'not ordered'],
  covered: ['-.->', 'ordered'],
};

function boxOf({ flux: { kind, namespace, name, spec }, complete, documents }: Layer): string {
  const read = complete ? count(documents.length, 'object') : documents.length > 0 ? 'read in part' : 'not read';
  const notes = [read, ...(spec.wait === true ? ['wait'] : []), ...(spec.suspend === true ? ['suspended'] : [])];
  const label = `"<b>${kind}</b><br/>${escapeText(`${namespace}/${name}`)}<br/><i>${notes.join(', ')}</i>"`;
  return kind === 'HelmRelease' ? `([${label}])` : `[${label}]`;
}

function arrowsInto({ layer, parent, dependsOn, needs }: LayerOrder, ids: ReadonlyMap<Layer, string>): string[] {
  const id = ids.get(layer);
  // That its parents bring its namespace and its source would only fill the picture.
  const above = new Set<Unit['name']>(lineageOf<Unit>(layer).map(({ name }) => name));
  const shown = needs.filter(({ provider, order }) => order !== 'covered' || !above.has(provider.name));
  return [
    ...(parent ? [`  ${ids.get(parent)} ---|"applies"| ${id}`] : []),
    ...dependsOn.map(({ name, layer: other }, at) => {
      const from = other ? ids.get(other) : `${id}m${at}["${escapeText(fluxKeyOf(name))}<br/><i>not found</i>"]`;
      return `  ${from} -->|"dependsOn"| ${id}`;
    }),
    ...[...groupBy(shown, ({ provider, order }) => `${order} ${provider.name}`).values()].map((alike) => {
      const [line, verdict] = ARROWS[alike[0].order];
      return `  ${ids.get(alike[0].provider)} ${line}|"<b>${verdict}</b><br/>${reasonLabel(alike.map(({ what }) => what))}"| ${id}`;
    }),
  ];
}

/** A box for each Kustomization and HelmRelease, and an arrow from what it waits for or needs. */
export function layersAsMermaid(orders: readonly LayerOrder[]): string[] {
  const ids = new Map(orders.map(({ layer }, at) => [layer, `f${at}`]));
  const roots = [...groupBy(orders, ({ layer }) => layer.root ?? '')];
  const boxes = roots.flatMap(([root, some], at) => {
    const lines = some.map(({ layer }) => `  ${ids.get(layer)}${boxOf(layer)}`);
    return roots.length > 1
      ? [`  subgraph r${at}["${escapeText(root)}"]`, ...lines.map((line) => `  ${line}`), '  end']
      : lines;
  });
  return [...boxes, ...orders.flatMap((order) => arrowsInto(order, ids))];
}
