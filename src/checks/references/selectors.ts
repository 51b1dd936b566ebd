import { about, Finding } from '../../findings/finding';
import { groupBy, list, record } from '../../manifest/json';
import { NearNames, withoutKindWord } from '../../manifest/near-names';
import { labelOf, Resource } from '../../manifest/resource';
import { mayBeMadeUnseen } from '../../model/guesses/unseen-makers';
import { keyedView, ObjectIndex } from '../../model/object-index';
import { whoCanAtAll } from '../../model/rbac';
import { resolve } from '../../model/resolve';
import { Labelled, labelled, PODS, selected, Selection, selections, SERVICES } from '../../model/selection';
import { matchesSelector } from '../../model/selectors';
import { selectedBy, workloadOf } from '../../model/workloads';
import { show } from '../../schema/field-report';
import { Check } from '../check';
import { isLiteral, reportOfDetached } from './judged';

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

/** The labels that a selector asks for outright, by `matchLabels` or by a choice of one. */
function wantedBy({ selector }: Selection): Readonly<Record<string, unknown>> {
  const single = list(selector.matchExpressions).filter(
    (term) => term?.operator === 'In' && list(term.values).length === 1,
  );
  return { ...Object.fromEntries(single.map(({ key, values }) => [key, values[0]])), ...record(selector.matchLabels) };
}

/** What the objects of one kind pick. It has what it needs, so it is not what another of that kind was meant for. */
const takenBy = keyedView((objects, kind: string) => {
  const own = objects
    .view(selections)
    .filter((each) => each.from.kind === kind && !each.isPeer && Object.keys(wantedBy(each)).length > 0);
  const distinct = new Map(own.map((each) => [JSON.stringify([each.of, each.namespaces, each.selector]), each]));
  return new Set([...distinct.values()].flatMap((each) => selected(objects, each)).map(({ resource }) => resource));
});

const neighbours = keyedView((objects, of: string) => {
  const all = labelled(objects, of);
  // A monitor is often given the labels of the pods in place of the Service's.
  const labelsOf = ({ labels, resource }: Labelled): unknown[] =>
    Object.values({ ...labels, ...(of === SERVICES && record(resource.body.spec?.selector)) });
  const values = all.flatMap((item) => labelsOf(item).map((value) => ({ name: String(value), item })));
  return {
    byName: groupBy(all, ({ resource }) => withoutKindWord(resource.name)),
    byValue: groupBy(values, ({ name, item }) => `${item.resource.namespace}/${name}`),
    values: new NearNames([...new Map(values.map((each) => [each.name, each])).values()]),
  };
});

function differences(wanted: Readonly<Record<string, unknown>>, { labels }: Labelled): string[] {
  return Object.keys(wanted).filter((key) => labels[key] !== wanted[key]);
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

/** An operator or an unread chart may run pods with just these labels. */
function mayPickUnseen(objects: ObjectIndex, selection: Selection): boolean {
  const { from } = selection;
  const address = { group: '', kind: 'Pod', namespace: from.namespace, name: from.name };
  const names = [from.name, ...Object.values(wantedBy(selection)).map(String)];
  return (
    resolve(objects, address).status === 'unknown' ||
    names.some((name) => mayBeMadeUnseen(objects, { ...address, name }, from))
  );
}

/** What the selection was probably written for. */
function meantBy(objects: ObjectIndex, selection: Selection): Labelled | undefined {
  const { from, of, selector, namespaces, isPeer } = selection;
  const { byName, byValue, values } = neighbours(objects, of);
  const wanted = Object.values(wantedBy(selection)).map(String);
  const isFree = ({ resource }: Labelled): boolean =>
    resource.unit === from.unit && !takenBy(objects, from.kind).has(resource);
  const isWithin = ({ resource }: Labelled): boolean =>
    namespaces.includes(resource.namespace) || namespaces.includes('*');
  const withValue = (value?: string): Labelled[] =>
    (byValue.get(`${from.namespace}/${value}`) ?? []).slice(0, MAX_COMPARED).map(({ item }) => item);
  const isOneOff = (item: Labelled): boolean => differences(wantedBy(selection), item).length === 1;

  const slips = wanted.flatMap((value) => (withValue(value).length > 0 ? [] : withValue(values.slipFor(value)?.name)));
  if (isPeer) return slips.find(isOneOff);
  const isOpen = mayPickUnseen(objects, selection);
  const namesakes = (byName.get(withoutKindWord(from.name)) ?? []).slice(0, MAX_COMPARED);
  const sharing = isOpen ? [] : wanted.flatMap(withValue);
  const fits = (item: Labelled): boolean =>
    of === SERVICES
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

function nounOf({ of }: Selection): string {
  return of === PODS ? 'pods' : `${of.split('/')[1]}s`;
}

/** How to make the selection pick this one. Undefined if it may yet do so. */
function fixFor(objects: ObjectIndex, selection: Selection, meant: Labelled): string | undefined {
  const { from, of, namespaces } = selection;
  const wanted = wantedBy(selection);
  const keys = differences(wanted, meant);
  // One with no namespace may land in that of the other.
  const isElsewhere =
    from.namespace !== '' && !namespaces.some((each) => each === '*' || each === meant.resource.namespace);
  const mayRelabel = keys.length < Object.keys(wanted).length && objects.view(podsThatRelabel).has(meant.resource);
  if (mayRelabel || !Object.values(meant.labels).every((value) => value === '' || isLiteral(value))) return undefined;
  const holder = of === PODS ? `the pods of ${labelOf(meant.resource)} have` : `${labelOf(meant.resource)} has`;
  if (isElsewhere) return `${holder} those labels, in another namespace`;
  const has = keys.map((key) => (key in meant.labels ? `${key}=${meant.labels[key]}` : `no label ${key}`));
  return keys.length > 0 ? `${holder} ${has.join(' and ')}: make them agree` : undefined;
}

/** @param former what it picked before an edit, which is evidence enough */
export function emptySelectionFinding(objects: ObjectIndex, selection: Selection, former?: Labelled): Finding[] {
  const { from, selector, isPeer } = selection;
  if (from.external || (from.kind === 'Service' && selectedBy(objects, from).length > 0)) return [];
  const pairs = Object.entries(wantedBy(selection));
  const isPlain = pairs.length > 0 && pairs.every(([key, value]) => isLiteral(value) && !NOT_IN_TEMPLATES.test(key));
  if (!isPlain || selected(objects, selection).length > 0) return [];
  const meant = meantBy(objects, selection) ?? (former && !mayPickUnseen(objects, selection) ? former : undefined);
  const fix = meant && fixFor(objects, selection, meant);
  if (!fix) return [];
  const outcome = isPeer ? 'that rule lets nothing through' : (OUTCOMES[from.kind] ?? 'it guards nothing');
  const cause = `${labelOf(from)} selects ${show(wantedBy(selection))}, which no ${nounOf(selection)} of the input match, so ${outcome}`;
  return [
    { ...about(reportOfDetached(from)(from, 'selects-nothing', cause, fix), selector), restsOn: [meant.resource] },
  ];
}

/** A selector that picks nothing, beside something that it was plainly written for. */
export const emptySelections: Check = ({ objects }) =>
  objects.view(selections).flatMap((selection) => emptySelectionFinding(objects, selection));
