import { healthChecksOf, Layer } from '../checks/flux/layers';
import { LayerOrder, ShownNeed } from '../checks/flux/order';
import { formatOrigin } from '../findings/finding';
import { someOf } from '../findings/wording';
import { printable } from '../manifest/printable';
import { labelOf, Resource } from '../manifest/resource';
import { fluxKeyOf } from '../model/flux';
import { Palette } from './terminal';

const VERDICTS: Record<ShownNeed['order'], string> = {
  covered: 'the order covers it',
  open: 'the order does not cover it, so Flux tries again until it is there',
  deadlock: 'on a new cluster that never comes, since it waits for this',
};

/** What a layer that depends on it can count on. */
function readinessOf(layer: Layer): string {
  const { kind, spec } = layer.flux;
  if (spec.suspend === true) return 'is suspended';
  if (kind === 'HelmRelease')
    return `is ready once ${spec.install?.disableWait === true ? 'it is installed' : 'its objects are healthy'}`;
  if (spec.wait === true) return 'is ready once all its objects are healthy';
  const checked = healthChecksOf(layer).map(labelOf);
  return checked.length > 0
    ? `is ready once it is applied, and ${someOf(checked)} ${checked.length > 1 ? 'are' : 'is'} healthy`
    : 'is ready once it is applied, healthy or not';
}

function waitsOf({ layer, parent, dependsOn }: LayerOrder): string[] {
  return [
    ...(parent ? [`is applied by ${parent.name}`] : []),
    ...dependsOn.map(
      ({ name, layer: other }) => `depends on ${other?.name ?? `${fluxKeyOf(name)}, which was not found`}`,
    ),
    readinessOf(layer),
    ...(layer.complete ? [] : [`was ${layer.documents.length > 0 ? 'read only in part' : 'not read'}`]),
  ];
}

function explanationOf(
  resource: Resource,
  own: LayerOrder,
  all: ReadonlyMap<Layer, LayerOrder>,
  { bold, dim }: Palette,
): string {
  const chain = new Set([own]);
  for (const { parent, dependsOn } of chain)
    for (const layer of [...dependsOn.map((each) => each.layer), parent]) if (layer) chain.add(all.get(layer)!);
  const subject = `${bold(printable(labelOf(resource)))} ${dim(printable(`(${formatOrigin(resource.origin)})`))}`;
  const needs = own.needs.flatMap(({ user, what, isGuess, provider, order }) => [
    `  ${what}, ${isGuess ? 'probably ' : ''}from ${provider.name}${user === own.definition ? '' : `, for ${labelOf(user)}`}`,
    `    ${VERDICTS[order]}`,
  ]);
  return [
    own.definition === resource
      ? `${subject} is reconciled by Flux`
      : `${subject} is applied by ${printable(own.layer.name)}`,
    '',
    ...[...chain].flatMap((each) => [
      `  ${bold(printable(each.layer.name))}`,
      ...waitsOf(each).map((line) => `    ${printable(line)}`),
    ]),
    ...(needs.length > 0 ? ['', `${own.layer.name} needs:`, ...needs].map(printable) : []),
  ].join('\n');
}

/** For each object that is asked about: what its layer waits for, and what it needs. A definition stands for its own layer. */
export function fluxExplanations(
  orders: readonly LayerOrder[],
  isWanted: (resource: Resource) => boolean,
  palette: Palette,
): string[] {
  const byLayer = new Map(orders.map((order) => [order.layer, order]));
  const definitions = new Set(orders.map(({ definition }) => definition));
  return orders.flatMap((order) =>
    [order.definition ?? [], order.objects.filter((each) => !definitions.has(each))]
      .flat()
      .filter(isWanted)
      .map((resource) => explanationOf(resource, order, byLayer, palette)),
  );
}
