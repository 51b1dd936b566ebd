import { about, asWarning, errorAt, Finding } from '../../findings/finding';
import { someOf } from '../../findings/wording';
import { memoize } from '../../manifest/json';
import { labelOf, labelsOf, Resource } from '../../manifest/resource';
import { kubeVersionOf } from '../../model/kube-version';
import { isFilledIn } from '../../model/mutators';
import { ObjectIndex } from '../../model/object-index';
import { LEVELS, pinnedVersion, POD_SECURITY, Standard, Violation, violationsOf } from '../../model/pod-security';
import { namespaceLabels } from '../../model/selectors';
import { lateHooks, Workload, workloads } from '../../model/workloads';
import { show } from '../../schema/field-report';
import { admitted, refusalBy, unlessFilledIn } from './admission';

/** The first Kubernetes in which Pod Security is always on. */
const OLDEST = 25;
/** The last that made it stricter. */
const STRICTEST = 34;

interface Enforced {
  readonly level: string;
  /** On every cluster that the input may be for. */
  readonly surely: Standard;
  /** On one of today, where nobody said which it is. */
  readonly probably?: Standard;
}

function enforcedIn(objects: ObjectIndex, namespace: string): Enforced | undefined {
  const own = namespaceLabels(objects, namespace);
  // Of copies that differ, any may be applied last.
  const copies = objects.appliedCopiesOf(objects.find('', 'Namespace', '', namespace));
  const labels = [own, ...(copies.length > 1 ? copies.map(({ body }) => labelsOf(body)) : [])];
  const rank = Math.min(...labels.map((each) => LEVELS.indexOf(each[`${POD_SECURITY}enforce`])));
  const pinned = pinnedVersion(own[`${POD_SECURITY}enforce-version`]);
  if (rank < 1 || pinned === undefined) return undefined;
  const on = (server: number, newest: number): Standard => ({
    isRestricted: rank === 2,
    oldest: Math.min(pinned, server),
    newest: Math.min(pinned, newest),
    server,
  });
  const [level, version] = [String(LEVELS[rank]), kubeVersionOf(objects)];
  if (version !== undefined) return { level, surely: on(version, version) };
  return { level, surely: on(OLDEST, Infinity), probably: on(STRICTEST, Infinity) };
}

function findingOf(resource: Resource, level: string, violations: readonly Violation[], when = ''): Finding {
  const faults = violations.map(({ field, value, wanted }) =>
    wanted ? `${field} is not ${wanted}` : `${field} is ${show(value)}`,
  );
  const cause = `${when}Pod Security refuses the pods of ${labelOf(resource)}, since the namespace enforces ${level}: ${someOf(faults, 4)}`;
  const fix = violations.every(({ wanted }) => wanted)
    ? "set those in each container's securityContext. runAsNonRoot and seccompProfile may go in the pod's"
    : `do without it, or use a namespace with a lower ${POD_SECURITY}enforce`;
  const subject = violations.map(({ field, value }) => [field, value]);
  return about(errorAt(resource, 'refused-by-pod-security', cause, fix), subject);
}

function judge(objects: ObjectIndex, workload: Workload, { level, surely, probably }: Enforced): Finding[] {
  const under = (standard: Standard): Violation[] =>
    violationsOf(workload, standard).filter(({ wanted }) => !wanted || !isFilledIn(objects, 'securityContext'));
  const violations = under(surely);
  if (violations.length > 0) {
    const finding = findingOf(workload.resource, level, violations);
    const isSure = violations.some(({ wanted }) => !wanted);
    return isSure ? [finding] : unlessFilledIn(objects, workload, 'securityContext', finding);
  }
  const newer = probably ? under(probably) : [];
  return newer.length > 0
    ? [asWarning(findingOf(workload.resource, level, newer, `on Kubernetes 1.${STRICTEST}, `))]
    : [];
}

/** The server takes the workload, and then refuses each pod that its controller makes. */
export function podSecurity(objects: ObjectIndex): Finding[] {
  const enforced = memoize((namespace: string) => enforcedIn(objects, namespace));
  const isJudged = ({ resource }: Workload): unknown => enforced(resource.namespace);
  if (!objects.view(workloads).some(isJudged) && !objects.view(lateHooks).some(isJudged)) return [];
  return objects.view(admitted).flatMap((workload) => {
    const standard = enforced(workload.resource.namespace);
    const namespace = objects.find('', 'Namespace', '', workload.resource.namespace);
    return (standard ? judge(objects, workload, standard) : []).map((each) => refusalBy(objects, namespace, each));
  });
}

/** The server refuses a Namespace with a level or a version that it cannot read. */
export function podSecurityLabels(objects: ObjectIndex): Finding[] {
  return objects.ofKind('', 'Namespace').flatMap((namespace) =>
    Object.entries(labelsOf(namespace.body)).flatMap(([key, value]) => {
      const match = /^pod-security\.kubernetes\.io\/(?:enforce|audit|warn)(-version)?$/.exec(key);
      // What is no label at all is reported as such.
      if (!match || typeof value !== 'string' || /[^-\w.]/.test(value)) return [];
      if (match[1] ? pinnedVersion(value) !== undefined : LEVELS.includes(value)) return [];
      const cause = `the label ${key} of ${labelOf(namespace)} is ${show(value)}, which Pod Security refuses`;
      const fix = match[1] ? 'use latest, or a version such as v1.34' : `use one of ${LEVELS.join(', ')}`;
      return about(errorAt(namespace, 'invalid-label', cause, fix), key, value);
    }),
  );
}
