import { about, Finding, warningAt } from '../../findings/finding';
import { groupBy, list, record } from '../../manifest/json';
import { NearNames } from '../../manifest/near-names';
import { labelOf, Resource } from '../../manifest/resource';
import { mayBeMadeUnseen } from '../../model/guesses/unseen-makers';
import { keyedView, ObjectIndex } from '../../model/object-index';
import { whoCanAtAll } from '../../model/rbac';
import { resolve } from '../../model/resolve';
import { Labelled, labelled, selected, Selection, selections } from '../../model/selection';
import { matchesSelector } from '../../model/selectors';
import { selectedBy, workloadOf } from '../../model/workloads';
import { show } from '../../schema/field-report';
import { Check } from '../check';
import { isLiteral } from './judged';

/** Controllers put these on pods, and Cilium reads a key with a colon as one of its own. */
const NOT_IN_TEMPLATES = /pod-name$|pod-index$|-hash$|job-name$|controller-uid$|^io\.|:/;
/** The neighbours that are looked at. More than this share nothing that tells them apart. */
const MAX_COMPARED = 20;

const OUTCOMES: Readonly<Record<string, string>> = {
  Service: 'it has no endpoints',
  PodDisruptionBudget: 'it protects nothing',
  PodMonitor: 'nothing is scraped',
  ServiceMonitor: 'nothing is scraped',
};

/** What the objects of one kind pick. It has what it needs, so it is not what another of that kind was meant for. */
const takenBy = keyedView((objects, kind: string) => {
  const own = objects
    .view(selections)
    .filter(({ from, selector }) => from.kind === kind && Object.keys(record(selector.matchLabels)).length > 0);
  return new Set(own.flatMap((each) => selected(objects, each)).map(({ resource }) => resource));
});

const neighbours = keyedView((objects, of: Selection['of']) => {
  const all = labelled(objects, of);
  // A monitor is often given the labels of the pods in place of the Service's.
  const labelsOf = ({ labels, resource }: Labelled): unknown[] =>
    Object.values({ ...labels, ...(of === 'Services' && record(resource.body.spec?.selector)) });
  const values = all.flatMap((item) => labelsOf(item).map((value) => ({ name: String(value), item })));
  return {
    byName: groupBy(all, ({ resource }) => resource.name),
    byValue: groupBy(values, ({ name, item }) => `${item.resource.namespace}/${name}`),
    values: new NearNames([...new Map(values.map((each) => [each.name, each])).values()]),
  };
});

function differences({ selector }: Selection, { labels }: Labelled): string[] {
  return Object.keys(selector.matchLabels).filter((key) => labels[key] !== selector.matchLabels[key]);
}

/** Such pods say themselves which of them leads. */
function podsThatRelabel(objects: ObjectIndex): Set<Resource> {
  return new Set(whoCanAtAll(objects, ['patch', 'update'], '', 'pods').map(({ workload }) => workload.resource));
}

function servesPortOf(objects: ObjectIndex, service: Resource, { resource }: Labelled): boolean {
  const ports = workloadOf(objects, resource)!.containers.flatMap((container) => list(container.ports));
  return list(service.body.spec.ports).some((each) =>
    ports.some((port) => [port?.name, port?.containerPort].includes(each?.targetPort ?? each?.port)),
  );
}

/** What the selection was probably written for. */
function meantBy(objects: ObjectIndex, selection: Selection): Labelled | undefined {
  const { from, of, selector, namespaces } = selection;
  const { byName, byValue, values } = neighbours(objects, of);
  const address = { group: '', kind: 'Pod', namespace: from.namespace, name: from.name };
  const wanted = Object.values(selector.matchLabels).map(String);
  // An operator or an unread chart may run pods with just these labels.
  const isOpen =
    resolve(objects, address).status === 'unknown' ||
    [from.name, ...wanted].some((name) => mayBeMadeUnseen(objects, { ...address, name }, from));
  const isFree = ({ resource }: Labelled): boolean =>
    resource.unit === from.unit && !takenBy(objects, from.kind).has(resource);
  const isWithin = ({ resource }: Labelled): boolean =>
    namespaces.includes(resource.namespace) || namespaces.includes('*');
  const withValue = (value?: string): Labelled[] =>
    (byValue.get(`${from.namespace}/${value}`) ?? []).slice(0, MAX_COMPARED).map(({ item }) => item);
  const isOneOff = (item: Labelled): boolean => differences(selection, item).length === 1;

  const namesakes = (byName.get(from.name) ?? []).slice(0, MAX_COMPARED);
  const slips = wanted.flatMap((value) => (withValue(value).length > 0 ? [] : withValue(values.slipFor(value)?.name)));
  const sharing = isOpen ? [] : wanted.flatMap(withValue);
  const fits = (item: Labelled): boolean =>
    of === 'Services'
      ? matchesSelector(selector, record(item.resource.body.spec?.selector))
      : from.kind === 'Service' && isOneOff(item) && servesPortOf(objects, from, item);
  return [
    ...namesakes.filter((item) =>
      isWithin(item) ? !isOpen || from.kind === 'Service' : matchesSelector(selector, item.labels),
    ),
    ...slips.filter(isOneOff),
    ...sharing.filter(fits),
  ].find(isFree);
}

function judge(objects: ObjectIndex, selection: Selection): Finding[] {
  const { from, of, selector } = selection;
  const pairs = Object.entries(record(selector.matchLabels));
  const isPlain = pairs.every(([key, value]) => isLiteral(value) && !NOT_IN_TEMPLATES.test(key));
  const meant = pairs.length > 0 && isPlain && meantBy(objects, selection);
  if (!meant || !Object.values(meant.labels).every((value) => value === '' || isLiteral(value))) return [];
  const keys = differences(selection, meant);
  // One with no namespace may land in that of the other.
  const isElsewhere =
    from.namespace !== '' && !selection.namespaces.some((each) => each === '*' || each === meant.resource.namespace);
  const mayRelabel = keys.length < pairs.length && objects.view(podsThatRelabel).has(meant.resource);
  if (mayRelabel || (keys.length === 0 && !isElsewhere)) return [];
  const holder = of === 'pods' ? `the pods of ${labelOf(meant.resource)} have` : `${labelOf(meant.resource)} has`;
  const has = keys.map((key) => (key in meant.labels ? `${key}=${meant.labels[key]}` : `no label ${key}`));
  const fix = isElsewhere
    ? `${holder} those labels, in another namespace`
    : `${holder} ${has.join(' and ')}: make them agree`;
  const outcome = OUTCOMES[from.kind] ?? 'it guards nothing';
  const cause = `${labelOf(from)} selects ${show(selector.matchLabels)}, which no ${of} of the input match, so ${outcome}`;
  return [about(warningAt(from, 'selects-nothing', cause, fix), selector)];
}

function picksNothing(objects: ObjectIndex, selection: Selection): boolean {
  const { from, selector } = selection;
  if (from.kind === 'Service' && selectedBy(objects, from).length > 0) return false;
  return Object.keys(record(selector.matchLabels)).length > 0 && selected(objects, selection).length === 0;
}

/** A selector that picks nothing, beside something that it was plainly written for. */
export const emptySelections: Check = ({ objects }) =>
  objects
    .view(selections)
    .filter((each) => !each.from.external && picksNothing(objects, each))
    .flatMap((each) => judge(objects, each));
