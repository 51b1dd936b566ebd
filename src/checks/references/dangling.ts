import { about, Finding, warningAt } from '../../findings/finding';
import { getOrInsert, text } from '../../manifest/json';
import { isBuiltInNamespace } from '../../manifest/kinds';
import { labelOf, Resource } from '../../manifest/resource';
import { isApplied } from '../../model/applied';
import { isKnownFromStart, unitOfFlux } from '../../model/child-units';
import {
  hasUnknownMaker,
  heldElsewhere,
  isMadeUnseen,
  mayBeMadeUnseen,
  mentioners,
} from '../../model/guesses/unseen-makers';
import { ObjectIndex } from '../../model/object-index';
import { allReferences } from '../../model/references';
import { Reference, Relation } from '../../model/references/reference';
import { isMet, Resolution, resolve, targetOf } from '../../model/resolve';
import { show } from '../../schema/field-report';
import { Check } from '../check';
import { evidenceAgainst, hasAnyOf } from './evidence';
import { isLiteral, isStopped, reportOfDetached } from './judged';

const NO_POD = 'its pods do not start';

/** What follows if the target is missing. A relation that is not here is another check's, or may well go unmet. */
const WITHOUT: Partial<Record<Relation, string>> = {
  settings: NO_POD,
  claim: NO_POD,
  account: NO_POD,
  'pod-class': NO_POD,
  attachment: NO_POD,
  'pull-secret': 'no private image is pulled',
  volume: 'the claim is never bound',
  'storage-class': 'the claim is never bound',
  backend: 'its requests fail',
  'tls-secret': 'it has no certificate',
  gateway: 'it is not served',
  'route-class': 'it is not served',
  'route-setting': 'it is not served',
  'auth-secret': 'nobody can log in',
  issuer: 'no certificate is issued',
  'issuer-secret': 'no certificate is issued',
  'challenge-secret': 'no certificate is issued',
  'solver-gateway': 'no certificate is issued',
  ca: 'no CA is injected',
  server: 'the API server cannot call it',
  role: 'it grants nothing',
  subject: 'the account gets none of these rights',
  policy: 'it enforces nothing',
  'policy-target': 'it has no effect',
  'scale-target': 'it scales nothing',
  project: 'Argo CD does not sync it',
  need: 'it does not work',
};
const RELATIONS = Object.keys(WITHOUT) as Relation[];

/** Where a repository deploys a namespace, these are hardly ever made by hand, as Secrets and classes are. */
const KEPT_IN_GIT = /^(ConfigMap|PersistentVolumeClaim|ServiceAccount|Service|Role|Deployment|StatefulSet|Issuer)$/;
/** A repository that has one of these has them all. */
const KEPT_TOGETHER = /^(ClusterIssuer|ClusterSecretStore|Gateway|AppProject)$/;

function isJudged({ from, relation, kind, name, optional }: Reference): boolean {
  if (from.external || !isLiteral(name) || !WITHOUT[relation]) return false;
  if (relation === 'subject') return kind === 'ServiceAccount';
  // The checks of Traefik's routes and of Ingress classes know more about those.
  if (relation === 'route-setting') return from.kind !== 'Ingress' && from.kind !== 'IngressRoute';
  return kind !== 'IngressClass' && (!optional || relation === 'policy-target');
}

/** Traefik's objects go by an id, and people write the name. */
function asWritten(reference: Reference): Reference {
  const { relation, holder, from } = reference;
  if (relation !== 'route-setting') return reference;
  return { ...reference, name: text(holder?.name), namespace: text(holder?.namespace) || from.namespace };
}

/** Whether the repository that was read is all that deploys such an object, so that its absence is evidence itself. */
function isAllRead(objects: ObjectIndex, reference: Reference, { status, unread }: Resolution): boolean {
  const { from, relation, kind, namespace, name } = reference;
  const unit = objects.platform.unitOf(from);
  if (unit?.source === undefined || unit.spare || !unit.complete || relation === 'subject') return false;
  if ((unit.application || unit.flux) && objects.view(heldElsewhere).has(`${kind}/${name}`)) return false;
  if (KEPT_TOGETHER.test(kind)) {
    // A chart makes one of these only where its values ask for it.
    const isAsked = objects
      .view(mentioners)
      .get(name)
      ?.some((each) => /Application|Release|Chart/.test(each.kind) && each !== from);
    const mayBring = kind === 'Gateway' ? status === 'unknown' : unread.some((each) => !each.unreadCharts?.length);
    return hasAnyOf(objects, reference) && !isAsked && !mayBring;
  }
  if (!KEPT_IN_GIT.test(kind) || status !== 'missing' || namespace !== from.namespace) return false;
  if (isBuiltInNamespace(namespace) || namespace.startsWith('openshift')) return false;
  if (!unit.application && objects.view(heldElsewhere).has(`anything in ${namespace}`)) return false;
  const isDeployed =
    unit.application ||
    (unit.flux && isKnownFromStart(unit)) ||
    objects.find('', 'Namespace', '', namespace)?.unit === unit.name;
  return (
    Boolean(isDeployed) && !mayBeMadeUnseen(objects, reference, from) && !hasUnknownMaker(objects, reference, from)
  );
}

/** @param edited the fix, where an edit has put this name in the place of one that the input has */
export function danglingFinding(objects: ObjectIndex, original: Reference, edited?: string): Finding | undefined {
  if (!isJudged(original)) return undefined;
  const resolution = resolve(objects, original);
  if (isMet(resolution) || !isApplied(objects, original.from) || isStopped(original.from)) return undefined;
  const reference = asWritten(original);
  const { from, relation, group, kind, namespace, name } = reference;
  if (name.includes('@')) return undefined;
  const evidence = evidenceAgainst(objects, reference, resolution);
  const isBroken = edited && resolution.status === 'missing' && !mayBeMadeUnseen(objects, reference, from);
  if (!(evidence || isBroken || isAllRead(objects, reference, resolution)) || isMadeUnseen(objects, reference))
    return undefined;

  const home = objects.isClusterScoped(group, kind) ? '' : namespace;
  const where = home && (home !== from.namespace || evidence?.strength === 'likely') ? ` in ${home}` : '';
  const cause = `${labelOf(from)} names the ${kind} ${show(name)}${where}, which the input does not define, so ${WITHOUT[relation]}`;
  const fix = evidence?.fix ?? edited ?? 'add it, or waive this if it is made outside the repository';
  const isSlip = evidence?.strength === 'slip';
  const report = (evidence || edited) && relation === 'policy-target' ? reportOfDetached(from) : warningAt;
  const id = isSlip && relation === 'issuer' ? 'misspelt-issuer' : 'dangling-reference';
  return { ...about(report(from, id, cause, fix), kind, home, name), sameCause: `${kind}/${home}/${name} ${fix}` };
}

/** A name that points at nothing. The cluster may have what the input lacks, so it takes evidence to say so. */
export const danglingReferences: Check = ({ objects }) => {
  const findings: Finding[] = [];
  const judged = new Map<Resource, Set<string>>();
  allReferences(objects, ...RELATIONS).forEach((reference) => {
    if (targetOf(objects, reference) || !isJudged(reference)) return;
    const { from, kind, namespace, name } = reference;
    // The checks of Flux know more about those.
    if (unitOfFlux(objects, from)) return;
    const seen = getOrInsert(judged, from, () => new Set());
    const finding = seen.size < seen.add(`${kind}/${namespace}/${name}`).size && danglingFinding(objects, reference);
    if (finding) findings.push(finding);
  });
  return findings;
};
