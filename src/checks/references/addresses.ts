// Names in free text and in fields that we only guess at.
import { about, Finding, warningAt } from '../../findings/finding';
import { someOf } from '../../findings/wording';
import { list } from '../../manifest/json';
import { labelOf, Resource } from '../../manifest/resource';
import { callsInSettings, callsOfWorkloads, Host } from '../../model/guesses/calls';
import { isMadeUnseen, mayBeMadeUnseen } from '../../model/guesses/unseen-makers';
import { ObjectIndex } from '../../model/object-index';
import { isMet, resolve, servesPort } from '../../model/resolve';
import { MENTIONED_CORE_KINDS, mentionsByResources } from '../../model/guesses/mentions';
import { show } from '../../schema/field-report';
import { Check } from '../check';
import { slipFor, soleNamesakeOf, unusedSlipFor } from './evidence';

function judge(objects: ObjectIndex, from: Resource, { name, namespace, service, port }: Host): Finding[] {
  const address = `${name}.${namespace}.svc`;
  if (service) {
    // The name of a headless Service leads to the pods, and so to any of their ports.
    if (!port || service.body.spec?.clusterIP === 'None' || servesPort(service, port)) return [];
    const ports = list(service.body.spec.ports).map((each) => String(each?.port));
    const cause = `${labelOf(from)} calls ${address}:${port}, but ${labelOf(service)} has no such port`;
    return [about(warningAt(from, 'missing-service-port', cause, `use ${someOf(ports, 6)}`), address, port)];
  }
  const target = { group: '', kind: 'Service', namespace, name };
  const resolution = resolve(objects, target);
  if (isMet(resolution) || resolution.status === 'unknown') return [];
  // In a namespace of which the input has nothing, anything may be.
  const { application, flux } = objects.platform.unitOf(from) ?? {};
  const isAtHand = objects.find('', 'Namespace', '', namespace) ?? application ?? flux;
  const meant = slipFor(objects, target) ?? (isAtHand && soleNamesakeOf(objects, target));
  if (!meant || isMadeUnseen(objects, target) || mayBeMadeUnseen(objects, target, from)) return [];
  const cause = `${labelOf(from)} calls ${address}, and the input defines no such Service`;
  const fix = `did you mean ${meant.name}.${meant.namespace || namespace}.svc?`;
  return [about(warningAt(from, 'dangling-reference', cause, fix), address)];
}

/** The full name of a Service in a variable, an argument or a ConfigMap. A Secret's text is not quoted, so not read. */
export const danglingAddresses: Check = ({ objects }) => {
  if (objects.ofKind('', 'Service').length === 0) return [];
  const callers = [
    ...[...objects.view(callsOfWorkloads)].map(([{ resource }, hosts]) => [resource, hosts] as const),
    ...[...objects.view(callsInSettings)].filter(([{ kind }]) => kind === 'ConfigMap'),
  ];
  return callers.flatMap(([from, hosts]) => {
    const full = from.external ? [] : hosts.filter(({ isFull, dialled }) => isFull && dialled);
    const findings = full.flatMap((host) => judge(objects, from, host));
    return [...new Map(findings.map((finding) => [finding.cause, finding])).values()];
  });
};

/** A field of a custom resource that is named for a Secret or the like. It may be an output, so only a slip counts. */
export const misspeltMentions: Check = ({ objects }) =>
  objects.view(mentionsByResources).flatMap(({ resource, kind, namespace, name }) => {
    const target = { group: '', kind, namespace, name };
    if (resource.external || !MENTIONED_CORE_KINDS.includes(kind) || isMet(resolve(objects, target))) return [];
    const meant = unusedSlipFor(objects, target);
    if (!meant || isMadeUnseen(objects, target)) return [];
    const cause = `${labelOf(resource)} names the ${kind} ${show(name)}, which the input does not define`;
    return about(
      warningAt(resource, 'dangling-reference', cause, `did you mean ${meant.name}?`),
      kind,
      namespace,
      name,
    );
  });
