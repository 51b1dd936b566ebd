// The objects of a chart as Flux is given them.
import { digest } from '../common/digest';
import { runsOnce } from '../deployers/apply';
import { hookOf } from '../deployers/argo-cd/hooks';
import { isForceReplaced } from '../deployers/argo-cd/sync-options';
import { FORCE, IF_NOT_PRESENT, Mark, NEVER_PRUNE } from '../deployers/flux/marks';
import { isMarkedToStay, withMarks, withoutForeignMarks } from '../deployers/flux/translate';
import { isCompactCrd } from '../manifest/annotations';
import { compareText, groupBy, KubeObject, memoize, record, withSortedKeys } from '../manifest/json';
import { isKind, isNamespace, labelsOf, placedBodyOf, Resource, withAnnotations } from '../manifest/resource';
import { holdsData } from '../model/data';
import { helmTypesOf, runsToEnd, soleEventOf } from '../model/helm-hooks';
import { ObjectIndex } from '../model/object-index';
import { releaseIdOf, releaseOf } from '../model/releases';
import { RootSettings } from './kustomization';

/** On a hook: a digest of the objects that it is run for, so that it runs again when they change. */
const RUNS_FOR = 'cdk8s-waves/runs-for';
const PART_OF = 'app.kubernetes.io/part-of';
/** A Job's name goes into a label. */
const LONGEST_JOB_NAME = 63;

/** The plan's own resource keeps its body, since the edges were found from that. */
export function withBody(resource: Resource, body: KubeObject): Resource {
  return Object.create(resource, { body: { value: body } });
}

export function contentOf(resource: Resource): string {
  return JSON.stringify(withSortedKeys(withoutForeignMarks(placedBodyOf(resource))));
}

/** Without it Flux could not even bring it back. */
function isOfFluxItself(resource: Resource, { source, namespace }: RootSettings): boolean {
  if (isNamespace(resource) && [namespace, source.namespace].includes(resource.name)) return true;
  const isSource = resource.kind === source.kind && resource.name === source.name;
  return (isSource && resource.namespace === source.namespace) || labelsOf(resource.body)[PART_OF] === 'flux';
}

function marksOf(objects: ObjectIndex, resource: Resource, root: RootSettings): Mark[] {
  const { body } = resource;
  const isRun = runsToEnd(resource) && runsOnce(body);
  const isMadeOnce = soleEventOf(objects, resource) === 'install' && (isRun || isKind(resource, '', 'Secret'));
  const isMadeAnew = isRun || ((hookOf(body) || isForceReplaced(body)) && holdsData(objects, resource) === 'no');
  // Helm's hooks get no mark for Argo CD, which never prunes one.
  const stays = isMarkedToStay(body) || (hookOf(body) && holdsData(objects, resource) === 'yes');
  return [
    ...(isMadeOnce || isCompactCrd(body) ? [IF_NOT_PRESENT] : isMadeAnew ? [FORCE] : []),
    ...(stays || isOfFluxItself(resource, root) ? [NEVER_PRUNE] : []),
  ];
}

/** Flux would create a Job that has deleted itself again at every interval. */
function withoutExpiry(body: KubeObject): KubeObject {
  const spec = { ...record(body.spec) };
  delete spec.ttlSecondsAfterFinished;
  return { ...body, spec };
}

/** A change to a Job's template cannot be applied, so Flux makes the Job anew. */
function stamped(body: KubeObject, stamp: string): KubeObject {
  if (body.kind !== 'Job') return withAnnotations(body, { [RUNS_FOR]: stamp });
  return {
    ...body,
    spec: { ...body.spec, template: withAnnotations(body.spec?.template ?? {}, { [RUNS_FOR]: stamp }) },
  };
}

/** Flux applies only what has a name. One that follows the content is created once for each version. */
function named(body: KubeObject): KubeObject {
  const { generateName, ...metadata } = body.metadata;
  if (metadata.name) return body;
  const end = digest(JSON.stringify(withSortedKeys(body)), 8);
  const start = String(generateName).slice(0, LONGEST_JOB_NAME - end.length);
  return { ...body, metadata: { ...metadata, name: start + end } };
}

/** Whether Helm or Argo CD would run it at each change, and Flux can be made to. */
export function isRepeatedByStamp(resource: Resource): boolean {
  return isKind(resource, 'batch', 'Job') || !resource.body.metadata.name;
}

/** @param resources all of one chart */
export function bodiesForFlux(objects: ObjectIndex, resources: readonly Resource[], root: RootSettings): KubeObject[] {
  const byRelease = memoize(() => groupBy(resources, releaseIdOf));
  const stampOf = memoize((release: string | undefined) => {
    const members = release === undefined ? resources : byRelease(undefined).get(release)!;
    return digest(members.map(contentOf).sort(compareText).join('\n'), 16);
  });
  return resources.map((resource) => {
    let body = withoutForeignMarks(placedBodyOf(resource));
    if (isKind(resource, 'batch', 'Job')) body = withoutExpiry(body);
    if (hookOf(resource.body) && isRepeatedByStamp(resource) && soleEventOf(objects, resource) !== 'install') {
      const isOfRelease = helmTypesOf(objects, resource).length > 0 && releaseOf(resource);
      body = stamped(body, stampOf(isOfRelease ? releaseIdOf(resource) : undefined));
    }
    return withMarks(named(body), marksOf(objects, resource, root));
  });
}
