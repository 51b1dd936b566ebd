// What the API server stores and a Gateway's controller then passes over, with a word in the status alone.
import { about, errorAt, Finding, warningAt } from '../../findings/finding';
import { someOf } from '../../findings/wording';
import { list, text, Untyped } from '../../manifest/json';
import { labelOf, Resource } from '../../manifest/resource';
import { suggest } from '../../manifest/spelling';
import { isApplied } from '../../model/applied';
import { GATEWAY_API } from '../../model/ecosystems/gateways';
import { isKnownFromStart } from '../../model/child-units';
import { heldElsewhere } from '../../model/guesses/unseen-makers';
import { ObjectIndex } from '../../model/object-index';
import { allReferences } from '../../model/references';
import { Reference } from '../../model/references/reference';
import { isMet, resolve, targetOf } from '../../model/resolve';
import { Attachment, attachmentsOf, hostnamesOf, isGranted, listenersServing } from '../../model/routes/attachment';
import { show } from '../../schema/field-report';
import { Check } from '../check';
import { isLiteral, reportOfDetached } from './judged';

function valuesIn(listeners: readonly Untyped[], field: string): string[] {
  return [...new Set(listeners.map((listener) => String(listener[field])))];
}

/** What completes "the Gateway ...", and the fix. */
function explain({ parent: { from, holder }, listeners, refusal }: Attachment): [string, string] {
  switch (refusal!) {
    case 'section':
      return [
        `has no listener ${show(holder.sectionName)}`,
        suggest(text(holder.sectionName), valuesIn(listeners, 'name')),
      ];
    case 'port':
      return [`has no such listener on port ${show(holder.port)}`, `use ${valuesIn(listeners, 'port').join(' or ')}`];
    case 'kind':
      return [
        `takes no ${from.kind} on ${someOf(valuesIn(listeners, 'name'))}`,
        'name a listener whose protocol and allowedRoutes.kinds fit',
      ];
    case 'namespace':
      return listeners.some(({ allowedRoutes }) => allowedRoutes?.namespaces?.from === 'Selector')
        ? [
            `selects no namespace with the labels of ${from.namespace}`,
            "label the namespace as the listener's allowedRoutes asks",
          ]
        : [
            'takes routes of its own namespace alone',
            'set allowedRoutes.namespaces.from on the listener, or move the route',
          ];
    case 'hostname':
      return [
        `listens for ${someOf(valuesIn(listeners, 'hostname'))}, and not for ${someOf(hostnamesOf(from))}`,
        HOST_FIX,
      ];
  }
}

const HOST_FIX = 'correct the host name, or add a listener for it. A wildcard does not match its bare domain';

/** A value that some tool fills in may turn out to fit. */
function isPlain({ parent: { from, holder }, gateway, listeners }: Attachment): boolean {
  const names = [
    from.namespace,
    gateway!.namespace,
    holder.sectionName,
    ...hostnamesOf(from),
    ...listeners.flatMap(({ name, hostname }) => [name, hostname]),
  ];
  return names.every((name) => !name || isLiteral(text(name).replace('*', 'x')));
}

function ofRoute(objects: ObjectIndex, route: Resource): Finding[] {
  const attachments = attachmentsOf(objects, route);
  const refused = attachments.filter((each) => each.refusal && isPlain(each));
  const isUnserved = refused.length === attachments.length;
  const findings = refused.map((attachment) => {
    const { gateway, parent, refusal, listeners } = attachment;
    const [why, fix] = explain(attachment);
    // Someone may label the namespace by hand, and another unit may hold the Gateway that counts.
    const isBySelector =
      refusal === 'namespace' && listeners.some(({ allowedRoutes }) => allowedRoutes?.namespaces?.selector);
    const isCertain = isUnserved && !isBySelector && objects.holdersOf(gateway!).length === 1;
    const cause = `${labelOf(route)} is not served by ${labelOf(gateway!)}, which ${why}`;
    const report = isCertain ? errorAt : warningAt;
    const finding = report(route, 'route-not-attached', cause, fix);
    return { ...about(finding, parent.name, parent.holder.sectionName, refusal), restsOn: [gateway!] };
  });
  if (refused.length > 0 || !attachments.every((each) => each.listeners.length > 0 && isPlain(each))) return findings;
  const deaf = hostnamesOf(route).filter((host) =>
    attachments.every((each) => listenersServing(each, host).length === 0),
  );
  if (deaf.length === 0) return [];
  const cause = `${labelOf(route)} is not served for ${someOf(deaf)}: no listener that takes it has such a host name`;
  const restsOn = attachments.map(({ gateway }) => gateway!);
  return [{ ...about(warningAt(route, 'route-not-attached', cause, HOST_FIX), ...deaf), restsOn }];
}

function withoutGrant(objects: ObjectIndex, reference: Reference): Finding[] {
  const { from, kind, namespace, name } = reference;
  if (from.group !== GATEWAY_API || from.external || isGranted(objects, reference)) return [];
  // A route as a backend is an implementation's own kind of delegation.
  if (kind.endsWith('Route')) return [];
  // The grant lies beside the target, so it may be wherever that is.
  const grant = { group: GATEWAY_API, kind: 'ReferenceGrant', namespace, name: '' };
  const unit = objects.platform.unitOf(from);
  const isRead = isMet(resolve(objects, reference)) || unit?.application || (unit?.flux && isKnownFromStart(unit));
  const isHidden =
    ((unit?.application || unit?.flux) && objects.view(heldElsewhere).has(`${grant.kind} in ${namespace}`)) ||
    resolve(objects, grant).unread.some(({ unreadCharts }) => !unreadCharts?.length);
  if (!isRead || isHidden || ![namespace, from.namespace].every(isLiteral)) return [];
  const cause = `${labelOf(from)} may not use ${labelOf(reference)}, since no ReferenceGrant in ${namespace} allows it`;
  const fix = `add one there, from ${from.kind} in ${from.namespace} to ${kind}`;
  return [about(warningAt(from, 'reference-not-granted', cause, fix), kind, namespace, name)];
}

const SECTIONS: Readonly<Record<string, string>> = {
  Gateway: 'listeners',
  HTTPRoute: 'rules',
  GRPCRoute: 'rules',
  Service: 'ports',
};

function withoutSection(objects: ObjectIndex, reference: Reference): Finding[] {
  const {
    from,
    kind,
    holder: { sectionName },
  } = reference;
  const target =
    !from.external && Object.hasOwn(SECTIONS, kind) && isLiteral(sectionName) && targetOf(objects, reference);
  const names = target ? list(target.body.spec?.[SECTIONS[kind]]).flatMap((each) => text(each?.name) || []) : [];
  if (!target || names.includes(sectionName) || !names.every(isLiteral)) return [];
  const cause = `${labelOf(from)} has no effect: none of the ${SECTIONS[kind]} of ${labelOf(target)} is named ${show(sectionName)}`;
  const fix = names.length > 0 ? suggest(sectionName, names) : 'remove sectionName, or give one that name';
  return [about(reportOfDetached(from)(from, 'dangling-reference', cause, fix), kind, target.name, sectionName)];
}

export const gatewayAttachment: Check = ({ objects }) => {
  const routes = new Set(allReferences(objects, 'gateway').map(({ from }) => from));
  const ungranted = allReferences(objects, 'backend', 'tls-secret').flatMap((each) => withoutGrant(objects, each));
  return [
    ...[...routes].flatMap((route) => (route.external || !isApplied(objects, route) ? [] : ofRoute(objects, route))),
    ...new Map(ungranted.map((finding) => [finding.cause, finding])).values(),
    ...allReferences(objects, 'policy-target').flatMap((each) => withoutSection(objects, each)),
  ];
};
