// What a gate takes along into its wave, though no field says that it needs it.
import { appendTo, getOrInsert, list, record, text } from '../../manifest/json';
import { isBuiltInGroup } from '../../manifest/kinds';
import { isKind, Resource } from '../../manifest/resource';
import { isAcmeCertificate } from '../certificates';
import { CERT_MANAGER } from '../ecosystems/cert-manager';
import { Supply } from '../ecosystems/ecosystem';
import { stageOf } from '../helm-hooks';
import { knowledge } from '../knowledge';
import { makersOf } from '../made-objects';
import { ObjectIndex } from '../object-index';
import { operated } from '../operators';
import { holders, secretCreators, whoCan } from '../rbac';
import { references } from '../references';
import { workloadsAround } from '../hooked-releases';
import { targetOf } from '../resolve';
import { selectedBy, resourcesOf, Workload, workloadOf, workloads } from '../workloads';
import { mayNeedPerson } from './attended';
import { callsOfWorkloads, settingsOfWorkloads, valuesOf, wordsOf } from './calls';
import { devicePlugins, suppliersOf } from './infrastructure';
import { readsUnseenSettings, storesByNamespace } from './job-stores';
import { Siblings } from './siblings';

/** Objects that a gate might need though no rule says so. Gates with the same needs get the same object. */
export interface PossibleNeeds {
  readonly members: readonly Resource[];
  /** Completes "the gate may need it, as a guess: ...". */
  readonly why: string;
}

const OF_ONE_RELEASE = 'they are of one release';
const HOST_LIKE = /[a-z0-9][-a-z0-9.]*/g;
const COPIES_SECRETS = /reflector$|replicator|kubed|config-syncer/;
const API_SERVICE = ['apiregistration.k8s.io', 'APIService'] as const;
const SUPPLIED: Partial<Record<Supply, string>> = {
  network: 'the pod network or DNS',
  nodes: 'nodes',
  storage: 'storage',
};

/** Such an object is a whole release of its own, and a broken one must not hold back the others. */
function installsRelease(objects: ObjectIndex, { group, kind, body }: Resource): boolean {
  if (isBuiltInGroup(group)) return false;
  if (group === 'argoproj.io' && (kind === 'Application' || kind === 'ApplicationSet')) return true;
  const known = objects.view(knowledge).about(body);
  return known.some(({ installs }) => installs);
}

/** What its pods cannot be scheduled or pulled without: the pods that they must run beside, and their registries. */
function placementWordsOf({ pod, containers }: Workload): string[] {
  const terms = list(pod.affinity?.podAffinity?.requiredDuringSchedulingIgnoredDuringExecution);
  return [
    ...terms.map((term) => JSON.stringify(term?.labelSelector ?? {})),
    ...containers.flatMap(({ image }) => /^[^/]+\.svc\b/.exec(text(image))?.[0] ?? []),
  ];
}

/** An extended resource, such as `nvidia.com/gpu`, has a domain. */
function asksForDevice({ containers }: Workload): boolean {
  return containers.some(({ resources }) => Object.keys(record(resources?.limits)).some((name) => name.includes('/')));
}

function withKnownOperator(objects: ObjectIndex): Set<Resource> {
  return new Set(objects.view(operated).flatMap(({ resources }) => resources));
}

/** What each gate takes along. */
export class HiddenNeeds {
  private readonly byName = new Map<string, Resource[]>();
  private readonly groups = new Map<unknown, PossibleNeeds>();
  private readonly ownStores = new Map<readonly Resource[], PossibleNeeds>();
  private readonly siblings: Siblings;

  public constructor(private readonly objects: ObjectIndex) {
    const works = (resource: Resource): unknown =>
      workloadOf(objects, resource) ?? (!isBuiltInGroup(resource.group) || isKind(resource, ...API_SERVICE));
    const candidates = objects.own.filter((resource) => works(resource) && !installsRelease(objects, resource));
    this.siblings = new Siblings(candidates);
    // What cert-manager makes is found by the Secret's name, and a Certificate is often named like its application.
    for (const resource of candidates.filter(({ group }) => group !== CERT_MANAGER))
      appendTo(this.byName, `${resource.namespace}/${resource.name}`, resource);
  }

  /** @param isTakenAlong it is a gate only because another needs it, and so brings its own needs but not its release */
  public of(gate: Resource, isTakenAlong: boolean): PossibleNeeds[] {
    const workload = workloadOf(this.objects, gate);
    if (workload) {
      // Helm runs such a hook before its release changes, so that a failed one leaves all of it as it was.
      const isBeforeRelease = stageOf(this.objects, gate)?.startsWith('pre-');
      const own = isTakenAlong ? this.storesOf(workload) : isBeforeRelease ? [] : this.releaseOf(gate, true);
      return [...own, ...this.ofWorkload(workload)];
    }
    if (installsRelease(this.objects, gate)) return this.supplies('network', 'nodes', 'storage');
    // The rules know what a claim, a Service or an Ingress needs, and it is their controllers that run pods.
    if (isBuiltInGroup(gate.group))
      return isKind(gate, ...API_SERVICE) && !isTakenAlong ? this.releaseOf(gate, false) : [];
    if (isAcmeCertificate(this.objects, gate)) return [this.solvers()];
    if (isKind(gate, CERT_MANAGER, 'Certificate')) return [];
    const named = this.namedIn([JSON.stringify(gate.body.spec ?? {})], gate.namespace);
    if (gate.group === CERT_MANAGER) return named;
    return [
      ...(isTakenAlong ? [] : this.releaseOf(gate, false)),
      ...this.supplies('network', 'nodes', 'storage'),
      ...named,
      ...this.unknownOperatorsOf([gate]),
    ];
  }

  private ofWorkload(gate: Workload): PossibleNeeds[] {
    const { objects } = this;
    const { resource, life } = gate;
    const settings = objects.view(settingsOfWorkloads).get(gate) ?? [];
    const secrets = references(objects, resource, 'settings')
      .filter((each) => each.kind === 'Secret' && !targetOf(objects, each))
      .map(({ name }) => makersOf(objects, 'Secret', resource.namespace, name));
    const services = (objects.view(callsOfWorkloads).get(gate) ?? [])
      .filter(({ service }) => !service)
      .map(({ namespace, name }) => makersOf(objects, 'Service', namespace, name));
    return [
      // A rule finds the storage of its own claims, but a Job may install something that has more.
      ...(life === 'task' ? this.supplies('network', 'nodes', 'storage') : this.supplies('network', 'nodes')),
      ...(asksForDevice(gate) ? [this.group('devices', 'it may provide a device', () => devicePlugins(objects))] : []),
      ...this.namedIn([...wordsOf(gate), ...placementWordsOf(gate)], resource.namespace),
      ...settings.map((each) => this.namedInSettings(each)),
      ...(secrets.some(({ length }) => length === 0) ? [this.copiers()] : []),
      // A resource with no health check is no gate, and so takes nothing along. Whoever needs what it makes does.
      ...this.unknownOperatorsOf([...secrets, ...services].flat()),
    ];
  }

  private group(key: unknown, why: string, members: () => readonly Resource[]): PossibleNeeds {
    return getOrInsert(this.groups, key, () => ({
      why,
      members: members().filter((member) => !mayNeedPerson(member)),
    }));
  }

  private releaseOf(gate: Resource, isProgram: boolean): PossibleNeeds[] {
    const members = this.siblings.of(gate, isProgram);
    const around = stageOf(this.objects, gate) && workloadsAround(this.objects, gate);
    return [
      ...(members ? [this.group(members, OF_ONE_RELEASE, () => members)] : []),
      ...(around ? [this.group(around, OF_ONE_RELEASE, () => resourcesOf(around.members))] : []),
    ];
  }

  /** A server that is given its database's address from elsewhere still has that database in its own release. */
  private storesOf(server: Workload): PossibleNeeds[] {
    const { objects } = this;
    const members = readsUnseenSettings(objects, server) && this.siblings.of(server.resource, true);
    if (!members) return [];
    if (!this.ownStores.has(members)) {
      const stores = new Set(objects.view(storesByNamespace).get(server.resource.namespace));
      const why = 'that is a database of its release';
      this.ownStores.set(members, { why, members: members.filter((member) => stores.has(member)) });
    }
    return [this.ownStores.get(members)!];
  }

  private supplies(...supplies: Supply[]): PossibleNeeds[] {
    return supplies.map((supply) =>
      this.group(supply, `it may provide ${SUPPLIED[supply]}`, () => suppliersOf(this.objects, supply)),
    );
  }

  /** An operator that may do anything names no kind, so no rule finds it. */
  private unknownOperatorsOf(resources: readonly Resource[]): PossibleNeeds[] {
    const { objects } = this;
    if (resources.every((resource) => objects.view(withKnownOperator).has(resource))) return [];
    const admins = (): Resource[] => resourcesOf(holders(whoCan(objects, ['update', 'patch'], '*', '*'), 'service'));
    return [this.group('administrators', 'its permissions let it operate any kind', admins)];
  }

  private copiers(): PossibleNeeds {
    return this.group('copiers', 'it may copy a Secret into its namespace', () =>
      resourcesOf(secretCreators(this.objects, 'service')).filter(({ name }) => COPIES_SECRETS.test(name)),
    );
  }

  /** A DNS-01 solver of another maker, and what publishes the name that an HTTP-01 challenge is fetched from. */
  private solvers(): PossibleNeeds {
    const publishesNames = ({ containers }: Workload): boolean =>
      containers.some(({ image }) => text(image).includes('external-dns'));
    return this.group('solvers', 'it may solve its challenge', () => [
      ...this.objects.ofKind(...API_SERVICE).filter(({ name }) => /acme|dns/.test(name)),
      ...resourcesOf(this.objects.view(workloads).filter(publishesNames)),
    ]);
  }

  private namedInSettings(settings: Resource): PossibleNeeds {
    return this.group(settings, `a ${settings.kind} that the gate reads names it`, () =>
      this.namedIn(valuesOf(settings), settings.namespace).flatMap(({ members }) => members),
    );
  }

  /** Any word counts, alone or before its namespace, since a name that is missed would hang the install. */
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
    const key = `${namespace}/${name}`;
    const service = this.serviceBehind(this.objects.find('', 'Service', namespace, name));
    if (!service && !this.byName.has(key)) return undefined;
    return this.group(key, 'the gate names it', () => [
      ...(this.byName.get(key) ?? []),
      ...(service ? resourcesOf(selectedBy(this.objects, service)) : []),
    ]);
  }
}
