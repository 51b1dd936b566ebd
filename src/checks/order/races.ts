// Two objects of one wave race. In a repository, that is worth a warning only where losing the race has a cost.
import { FLUX } from '../../deployers/flux';
import { text } from '../../manifest/json';
import { Resource } from '../../manifest/resource';
import { ObjectIndex } from '../../model/object-index';
import { Unit } from '../../model/unit';

/** The unit of an object that people wrote in a repository, as opposed to plain input and what we synthesise. */
export function repositoryUnitOf({ platform }: ObjectIndex, resource: Resource): Unit | undefined {
  const unit = platform.unitOf(resource);
  return unit?.source !== undefined && unit.bundleName === undefined ? unit : undefined;
}

/** Argo CD tries an automated sync five times more, unless it is told otherwise. */
function retries({ application }: Unit): boolean {
  const { automated, retry } = application?.document.body.spec?.syncPolicy ?? {};
  return retry ? !!retry.limit : !!automated && automated.enabled !== false;
}

/** Flux's layers are not followed, so one that is named for CRDs may bring any. */
function hasUnreadCrds({ platform }: ObjectIndex): boolean {
  return platform.units.some(
    ({ name, complete, documents }) =>
      /(^|[^a-z])crds?([^a-z]|$)/.test(name) &&
      (!complete || documents.some(({ body }) => body.kind === 'Kustomization')),
  );
}

/** Whether the cluster starts out with the chart of this release, or with one of its project's CRDs. */
function isBootstrapped({ bootstrapCharts = [] }: Unit, { name, body }: Resource): boolean {
  const names = [name, text(body.spec?.chart?.spec?.chart), text(body.spec?.chartRef?.name)];
  const words = names.flatMap((each) => each.split('-'));
  return bootstrapCharts.some(
    (chart) => names.includes(chart) || (/-crds?$/.test(chart) && words.includes(chart.split('-')[0])),
  );
}

/**
 * Whether an object that is sent together with the source of its kind may never get in. A second try applies it. But
 * Flux applies nothing of a layer whose dry run fails.
 */
export function mayLoseRace(objects: ObjectIndex, resource: Resource, source: Resource): boolean {
  const unit = repositoryUnitOf(objects, resource);
  if (!unit) return true;
  if (unit.deployer === FLUX) return !objects.view(hasUnreadCrds) && !isBootstrapped(unit, source);
  return !!unit.application && !retries(unit);
}
