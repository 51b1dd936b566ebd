// What may bring an object that no manifest and no fact shows. A check says nothing of a reference that these may meet.
import { appendTo, getOrInsert, groupBy, leavesOf, list, record, text } from '../../manifest/json';
import { isBuiltInGroup } from '../../manifest/kinds';
import { nameOf, Resource } from '../../manifest/resource';
import { isKnownFromStart, isReadWhole, unitOfFlux } from '../child-units';
import { ARGO } from '../ecosystems/argo-cd';
import { GATEWAY_API } from '../ecosystems/gateways';
import { customKinds, described, knowledge } from '../knowledge';
import { ObjectIndex } from '../object-index';
import { targetNamespaceOf } from '../provided-kinds';
import { Address } from '../references/reference';
import { Unit } from '../unit';
import { namesIn, namesUsedBy, workloads } from '../workloads';
import { creatorsByName } from './secret-creators';

/** What Kubernetes, its distributions and meshes put into a cluster, or into each namespace. */
const ALWAYS_THERE: Readonly<Record<string, RegExp>> = {
  ConfigMap: /^(kube-root-ca\.crt|openshift-service-ca\.crt|istio-ca-root-cert|linkerd-identity-trust-roots)$/,
  ServiceAccount: /^(default|builder|deployer|pipeline)$/,
  Service: /^(kubernetes|kube-dns)$/,
  Role: /^(system:|extension-apiserver-authentication-reader$)/,
  ClusterRole: /^(system:|(cluster-admin|admin|edit|view)$)/,
  PriorityClass: /^system-/,
};

/** The groups whose kinds make nothing that a manifest would name, beyond what their facts say. */
const MAKE_NOTHING_MORE =
  /^(traefik\.|(source|image|notification)\.toolkit\.fluxcd\.io$|(external-secrets|cert-manager|cilium|networking\.istio)\.io$|bitnami\.com$|route\.openshift\.io$)/;
const ONLY_DESCRIBES =
  /(Route|Policy|Monitor|Rule|Grant|Dashboard|Autoscaler|Application|ApplicationSet|AppProject|Rollout|AnalysisTemplate)$/;
const ASKS_FOR_COPIES = /"[^"]*(reflect|replicat|kubed|\/sync")[^"]*"?:/;

export type Mentioner = Pick<Resource, 'group' | 'kind' | 'namespace' | 'name' | 'position'>;

function mayMake({ group, kind }: Mentioner): boolean {
  if (group === 'kyverno.io') return true;
  return !MAKE_NOTHING_MORE.test(group) && !ONLY_DESCRIBES.test(kind) && (group !== GATEWAY_API || kind === 'Gateway');
}

/** By each whole word, the objects that hold it in a text whose meaning we do not know. */
export function mentioners(objects: ObjectIndex): Map<string, Mentioner[]> {
  const byWord = new Map<string, Mentioner[]>();
  const add = (resource: Mentioner, words: readonly string[]): void => {
    for (const word of new Set(words)) appendTo(byWord, word, resource);
  };
  for (const resource of objects.view(customKinds).flat())
    if (!unitOfFlux(objects, resource)?.complete) add(resource, namesIn(leavesOf(resource.body.spec)));
  for (const workload of objects.view(workloads)) add(workload.resource, namesUsedBy(workload));
  // The Application that installs a chart may lie in another cluster, or come from a set.
  for (const { name, sources, namespace = '' } of objects.units.flatMap(({ application }) => application ?? [])) {
    const values = leavesOf(sources.map(({ helm }) => helm));
    add({ group: ARGO, kind: 'Application', namespace, name, position: -1 }, namesIn(values));
  }
  return byWord;
}

interface Makers {
  /** Something installs a chart or a package there that was not read. */
  installs: boolean;
  /** It has a custom resource of which no fact says what it makes. */
  hasUnknown?: boolean;
  /** The names and kinds of its custom resources, after which operators name what they make. */
  readonly words: Set<string>;
  /** The starts of the names of its StatefulSets' claims. */
  readonly claims: Set<string>;
}

function makersByNamespace(objects: ObjectIndex): Map<string, Makers> {
  const byNamespace = new Map<string, Makers>();
  const of = (namespace: string): Makers =>
    getOrInsert(byNamespace, namespace, () => ({ installs: false, words: new Set(), claims: new Set() }));
  // `resolve` knows how much was read of an Application, and of what Flux's reader followed.
  const isOpen = (resource: Resource): boolean =>
    resource.group !== ARGO && !unitOfFlux(objects, resource) && !isReadWhole(objects, resource);
  for (const release of objects.view(described))
    if (release.facts.installs && isOpen(release.resource)) of(targetNamespaceOf(release)).installs = true;
  const makers = objects
    .view(customKinds)
    .flat()
    .filter((each) => mayMake(each) && !unitOfFlux(objects, each));
  for (const { group, kind, namespace, name } of makers) {
    of(namespace).words.add(name).add(kind.toLowerCase());
    of(namespace).hasUnknown ||= objects.view(knowledge).ofKind(group, kind).length === 0;
  }
  for (const { name, namespace, body } of objects.ofKind('apps', 'StatefulSet'))
    for (const template of list(body.spec?.volumeClaimTemplates))
      of(namespace).claims.add(`${text(record(template?.metadata).name)}-${name}`);
  return byNamespace;
}

/** Each run of a name's words: `a`, `b` and `a-b` for `a-b`. */
function runsOf(name: string): string[] {
  const words = name.split('-').slice(0, 16);
  return words.flatMap((_, start) =>
    words.slice(start).map((__, more) => words.slice(start, start + more + 1).join('-')),
  );
}

function copiedNames(objects: ObjectIndex): Map<string, Resource[]> {
  const sources = [
    ...objects.ofKind('', 'Secret'),
    ...objects.ofKind('', 'ConfigMap'),
    ...objects.view(customKinds).flat(),
  ];
  const asking = sources.filter(({ body: { metadata, spec } }) =>
    ASKS_FOR_COPIES.test(
      JSON.stringify([
        metadata?.annotations,
        spec?.template?.metadata,
        spec?.secretTemplate,
        spec?.target?.template?.metadata,
        spec?.inheritedMetadata,
      ]),
    ),
  );
  return groupBy(asking, ({ name, body }) => text(body.spec?.secretName) || text(body.spec?.target?.name) || name);
}

/** Whether an object of this very name comes into being unseen, so that not even a near name says anything. */
export function isMadeUnseen(objects: ObjectIndex, { kind, namespace, name }: Address): boolean {
  if (Object.hasOwn(ALWAYS_THERE, kind) && ALWAYS_THERE[kind].test(name)) return true;
  if (kind === 'PersistentVolumeClaim')
    return objects.view(makersByNamespace).get(namespace)?.claims.has(name.replace(/-\d+$/, '')) ?? false;
  if (kind !== 'Secret' && kind !== 'ConfigMap') return false;
  return objects.view(copiedNames).has(name) || objects.view(creatorsByName).has(`${kind}/${namespace}/${name}`);
}

/** Whether an operator or an installer may make it. @param user the object that names it, which is no maker */
export function mayBeMadeUnseen(objects: ObjectIndex, { namespace, name }: Address, user: Resource): boolean {
  const makers = objects.view(makersByNamespace).get(namespace);
  if (makers && (makers.installs || runsOf(name).some((run) => makers.words.has(run)))) return true;
  const isMaker = (each: Mentioner): boolean =>
    each !== user && !isBuiltInGroup(each.group) && mayMake(each) && [namespace, ''].includes(each.namespace);
  return objects.view(mentioners).get(name)?.some(isMaker) ?? false;
}

/** Whether anything at all may make it: an operator that we do not know, or a program that is told its name. */
export function hasUnknownMaker(objects: ObjectIndex, { namespace, name }: Address, user: Resource): boolean {
  const isTold = (each: Mentioner): boolean =>
    each !== user && each.namespace === namespace && isBuiltInGroup(each.group);
  const makers = objects.view(makersByNamespace).get(namespace);
  return Boolean(makers?.hasUnknown || objects.view(mentioners).get(name)?.some(isTold));
}

/**
 * What the repository holds outside this cluster's Applications and Flux's units, as `Kind/name` and `Kind in namespace`. It may be
 * applied by hand, or by another root to the same cluster. A Flux that is known from its start has a cluster to itself.
 * A HelmRelease that was not read gives `anything in namespace`.
 */
export function heldElsewhere({ platform, units }: ObjectIndex): Set<string> {
  const own = new Set(units.flatMap(({ application, flux, name }) => (application || flux ? name : [])));
  const keysOf = ({ documents, sync, flux, complete }: Unit): string[] => [
    ...documents.flatMap(({ body }) => [
      `${body.kind}/${nameOf(body)}`,
      `${body.kind} in ${body.metadata?.namespace ?? sync?.namespace}`,
    ]),
    ...(flux && !complete ? [`anything in ${sync?.namespace}`] : []),
  ];
  return new Set(
    platform.units.filter((unit) => !own.has(unit.name) && !(unit.flux && isKnownFromStart(unit))).flatMap(keysOf),
  );
}
