import { appendTo, getOrInsert, list, text } from '../../manifest/json';
import { isBuiltInGroup } from '../../manifest/kinds';
import { isKind, Resource } from '../../manifest/resource';
import { isAcmeCertificate } from '../certificates';
import { CERT_MANAGER } from '../ecosystems/cert-manager';
import { mayNeedPerson } from '../holding';
import { knowledge } from '../knowledge';
import { makersOf } from '../made-objects';
import { ObjectIndex } from '../object-index';
import { holders, secretCreators, whoCan } from '../rbac';
import { references } from '../references';
import { releaseOf } from '../releases';
import { targetOf } from '../resolve';
import { selectedBy, resourcesOf, Workload, workloadOf, workloads } from '../workloads';
import { callsOfWorkloads, settingsOfWorkloads, valuesOf, wordsOf } from './calls';
import { certificateMakers } from './certificate-makers';
import { infrastructure } from './infrastructure';

/** Objects that a gate might need though no rule says so. Gates with the same needs get the same object. */
export interface PossibleNeeds {
  readonly members: readonly Resource[];
  /** Completes "the gate may need it: ...". */
  readonly why: string;
}

const HOST_LIKE = /[a-z0-9][-a-z0-9.]*/g;
const COPIES_SECRETS = /reflector$|replicator|kubed|config-syncer/;
const API_SERVICE = ['apiregistration.k8s.io', 'APIService'] as const;

/** Such an object is a whole release of its own, and a broken one must not hold back the others. */
function installsRelease(objects: ObjectIndex, { group, kind, body }: Resource): boolean {
  if (isBuiltInGroup(group)) return false;
  if (group === 'argoproj.io' && (kind === 'Application' || kind === 'ApplicationSet')) return true;
  const known = objects.view(knowledge).about(body);
  return known.some(({ installs }) => installs);
}

function runsOnSystemNodes({ resource, pod }: Workload): boolean {
  const isCritical = pod.priorityClassName === 'system-node-critical';
  return (
    resource.kind === 'DaemonSet' &&
    (isCritical ||
      pod.hostNetwork === true ||
      resource.namespace === 'kube-system' ||
      hostPathsOf(pod).some((path) => path.endsWith('/device-plugins')))
  );
}

function hostPathsOf(pod: Workload['pod']): string[] {
  return list(pod.volumes).flatMap((volume) => text(volume?.hostPath?.path).replace(/\/$/, '') || []);
}

/** What its pods cannot be scheduled or pulled without: the pods that they must run beside, and their registries. */
function placementWordsOf({ pod, containers }: Workload): string[] {
  const terms = list(pod.affinity?.podAffinity?.requiredDuringSchedulingIgnoredDuringExecution);
  return [
    ...terms.map((term) => JSON.stringify(term?.labelSelector ?? {})),
    ...containers.flatMap(({ image }) => /^[^/]+\.svc\b/.exec(text(image))?.[0] ?? []),
  ];
}

/** What each gate takes along. */
export class HiddenNeeds {
  private readonly lists = new Map<string, Resource[]>();
  private readonly groups = new Map<unknown, PossibleNeeds>();

  public constructor(private readonly objects: ObjectIndex) {
    for (const resource of objects.own) {
      const { group, namespace, name } = resource;
      const works = workloadOf(objects, resource) || !isBuiltInGroup(group) || isKind(resource, ...API_SERVICE);
      if (!works || installsRelease(objects, resource)) continue;
      const release = releaseOf(resource);
      if (release) appendTo(this.lists, `release ${release}`, resource);
      if (!resource.clusterScoped) {
        appendTo(this.lists, `namespace ${namespace}`, resource);
        if (!release) appendTo(this.lists, `unlabelled ${namespace}`, resource);
      }
      // What cert-manager makes is found by the Secret's name, and a Certificate is often named like its application.
      if (group !== CERT_MANAGER) appendTo(this.lists, `named ${namespace}/${name}`, resource);
    }
    for (const { resource, pod } of objects.view(workloads)) {
      if (resource.kind === 'DaemonSet')
        for (const path of hostPathsOf(pod)) appendTo(this.lists, `path ${path}`, resource);
    }
  }

  /** @param isTakenAlong it is a gate only because another needs it, or may */
  public of(gate: Resource, isTakenAlong: boolean): PossibleNeeds[] {
    const workload = workloadOf(this.objects, gate);
    if (this.objects.view(certificateMakers).has(gate)) return [this.platform()];
    if (workload) {
      const settings = this.objects.view(settingsOfWorkloads).get(workload) ?? [];
      return [
        ...this.neighboursOf(gate, isTakenAlong),
        this.platform(),
        ...this.namedIn([...wordsOf(workload), ...placementWordsOf(workload)], gate.namespace),
        ...hostPathsOf(workload.pod).map((path) => this.listed(`path ${path}`, 'they share a folder of the node')),
        this.copiers(),
        ...this.operatorsFor(workload),
        ...settings.map((each) => this.namedInSettings(each)),
      ];
    }
    if (installsRelease(this.objects, gate)) return [this.platform()];
    // The rules know what a claim, a Service or an Ingress needs, and it is their controllers that run pods.
    if (isBuiltInGroup(gate.group)) return [];
    if (isAcmeCertificate(this.objects, gate)) return [this.solvers()];
    if (isKind(gate, CERT_MANAGER, 'Certificate')) return [];
    const named = this.namedIn([JSON.stringify(gate.body.spec ?? {})], gate.namespace);
    if (gate.group === CERT_MANAGER) return named;
    return [...this.neighboursOf(gate, isTakenAlong), this.platform(), ...named, this.administrators()];
  }

  private group(key: unknown, why: string, members: () => readonly Resource[]): PossibleNeeds {
    return getOrInsert(this.groups, key, () => ({
      why,
      members: members().filter((member) => !mayNeedPerson(member)),
    }));
  }

  private listed(key: string, why: string): PossibleNeeds {
    return this.group(key, why, () => this.lists.get(key) ?? []);
  }

  private neighboursOf(gate: Resource, isTakenAlong: boolean): PossibleNeeds[] {
    const release = releaseOf(gate);
    // One workload with no label must not make gates of every release in its namespace.
    const scope = release || isTakenAlong ? 'unlabelled' : 'namespace';
    return [
      ...(release ? [this.listed(`release ${release}`, 'they are of one release')] : []),
      ...(gate.clusterScoped ? [] : [this.listed(`${scope} ${gate.namespace}`, 'they share a namespace')]),
    ];
  }

  private platform(): PossibleNeeds {
    return this.group('platform', 'it may provide the network, DNS, storage or nodes', () => [
      ...infrastructure(this.objects),
      ...resourcesOf(this.objects.view(workloads).filter(runsOnSystemNodes)),
    ]);
  }

  /** An operator that may do anything names no kind, so no rule finds it. */
  private administrators(): PossibleNeeds {
    return this.group('administrators', 'its permissions let it operate any kind', () =>
      resourcesOf(holders(whoCan(this.objects, ['update', 'patch'], '*', '*'), 'service')),
    );
  }

  /** A resource with no health check is no gate, and so takes nothing along. Whoever needs what it makes does. */
  private operatorsFor(gate: Workload): PossibleNeeds[] {
    const { objects } = this;
    const { namespace } = gate.resource;
    const secrets = references(objects, gate.resource, 'settings').filter(
      (each) => each.kind === 'Secret' && !targetOf(objects, each),
    );
    const services = (objects.view(callsOfWorkloads).get(gate) ?? []).filter(({ service }) => !service);
    const makers = [
      ...secrets.flatMap(({ name }) => makersOf(objects, 'Secret', namespace, name)),
      ...services.flatMap((address) => makersOf(objects, 'Service', address.namespace, address.name)),
    ];
    return makers.flatMap((maker) => [...this.neighboursOf(maker, true), this.administrators()]);
  }

  private copiers(): PossibleNeeds {
    return this.group('copiers', 'it may copy a Secret into its namespace', () =>
      resourcesOf(secretCreators(this.objects, 'service')).filter(({ name }) => COPIES_SECRETS.test(name)),
    );
  }

  private solvers(): PossibleNeeds {
    return this.group('solvers', 'it may solve its challenge', () =>
      this.objects.ofKind(...API_SERVICE).filter(({ name }) => /acme|dns/.test(name)),
    );
  }

  private namedInSettings(settings: Resource): PossibleNeeds {
    return this.group(settings, `a ${settings.kind} that the gate reads names it`, () =>
      this.namedIn(valuesOf(settings), settings.namespace).flatMap(({ members }) => members),
    );
  }

  /** Any word counts, alone or before its namespace, since a wrong guess only leaves an object in an earlier wave. */
  private namedIn(words: readonly string[], home: string): PossibleNeeds[] {
    const found = new Set<PossibleNeeds | undefined>();
    for (const host of new Set(words.join(' ').match(HOST_LIKE))) {
      host.split('.').forEach((name, position, parts) => {
        found.add(this.named(home, name));
        if (parts[position + 1]) found.add(this.named(parts[position + 1], name));
      });
    }
    return [...found].filter((group) => group !== undefined);
  }

  /** An ExternalName Service is often an alias of one in another namespace. */
  private serviceBehind(service: Resource | undefined): Resource | undefined {
    const [name, namespace] = text(service?.body.spec?.externalName).split('.');
    return (namespace && this.objects.find('', 'Service', namespace, name)) || service;
  }

  private named(namespace: string, name: string): PossibleNeeds | undefined {
    const key = `named ${namespace}/${name}`;
    const service = this.serviceBehind(this.objects.find('', 'Service', namespace, name));
    if (!service && !this.lists.has(key)) return undefined;
    return this.group(key, 'the gate names it', () => [
      ...(this.lists.get(key) ?? []),
      ...(service ? resourcesOf(selectedBy(this.objects, service)) : []),
    ]);
  }
}
