import { dirname, relative, resolve } from 'node:path';
import { chartRenamer, platformIn } from '../../bundle/charts';
import { PlacedDocument } from '../../change';
import { SERVER_SIDE_APPLY } from '../../deployers/argo-cd/sync-options';
import { inOneSiteWherePossible } from '../../input/repository/assembly';
import { InputUnit } from '../../input/unit';
import { groupBy, memoize } from '../../manifest/json';
import { Origin } from '../../manifest/resource';
import { destinationOf, Unit } from '../../model/unit';

/** One side of a comparison, as it was read. */
export interface Side {
  readonly units: readonly InputUnit[];
  readonly path: string;
  /** How to show a place in a file. */
  shown(origin: Origin): Origin;
}

/** A unit, with its folder inside the input if it is plain files. */
interface Part {
  readonly unit: Unit;
  readonly folder?: string;
}

/** Plain input may hold several installs, such as `staging/` and `production/`, so each folder is read by itself. */
function partsOf(input: InputUnit, path: string): Part[] {
  if (input.name) return platformIn([input]).units.map((unit) => ({ unit }));
  const folderOf = memoize((file: string) => dirname(relative(path, file)).replace(/^\.$/, ''));
  return [...groupBy(input.documents, ({ origin }) => folderOf(origin.file ?? ''))].flatMap(([folder, documents]) =>
    platformIn([{ ...input, documents }]).units.map((unit) => ({ unit, folder })),
  );
}

function documentsOf({ unit, folder }: Part, name: string, { shown }: Side): PlacedDocument[] {
  const { application, cluster, source, deployer } = unit;
  // An Application that was not read may well have this option, under which more updates are rejected.
  const { syncOptions = [SERVER_SIDE_APPLY] } = unit;
  const owner = source ?? (unit.name || undefined);
  const place = (destinationOf(unit) && application?.cluster) || cluster || owner || folder;
  return unit.documents.map(({ body, origin, order }) => ({
    body,
    order,
    origin: shown(origin),
    unit: name,
    owner,
    deployer,
    application: application && { name: unit.name, application: application.name },
    syncOptions,
    place,
  }));
}

/** The units of a side, under names that are the same on the other side wherever that lies. */
export function unitsOf(side: Side): Unit[] {
  const parts = side.units.flatMap((unit) => partsOf(unit, side.path));
  const isChart = ({ name, source }: Unit): boolean => name !== (source ?? '');
  const charts = parts.map(({ unit }) => unit).filter(isChart);
  // Two output folders may each have a chart of one name. That comes first, since names pick among clusters.
  const rename = chartRenamer(charts, ({ name, source, site }) => `${name}-/${source ?? relative(side.path, site)}`);
  const units = parts.map((part): Unit => {
    const unit = isChart(part.unit) ? rename(part.unit) : { ...part.unit, name: part.folder ?? part.unit.name };
    return { ...unit, documents: documentsOf(part, unit.name, side) };
  });
  return inOneSiteWherePossible(units, resolve(side.path), new Set(charts.map(({ site }) => site)));
}
