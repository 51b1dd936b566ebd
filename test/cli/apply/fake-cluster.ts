import { readFileSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { Io } from '../../../src/cli/io';
import { KubectlCall, KubectlResult } from '../../../src/cluster/client/host';
import { command } from '../../support/cli';
import { virtualClock } from '../../support/clock';

export interface Refusal {
  verb: string;
  name?: string;
  stderr: string;
  /** At how many different moments it happens. */
  times?: number;
  /** It happens in a dry run too. */
  foreseen?: boolean;
}

export interface Scenario {
  /** The context's namespace. Every namespace exists, except those whose name starts with `absent`. */
  namespace?: string;
  /** Every object is there from the start. */
  installed?: boolean;
  /** By object name, the status in the answer to its apply and at each later look. The last repeats. Null is gone. */
  statuses?: Record<string, (object | null)[]>;
  failures?: Refusal[];
  /** For an object with no `statuses`, whether it is healthy now. Without this, all are. */
  isHealthy?(body: any): boolean;
  /** Why the server refuses to store an object now. A dry run does not ask. */
  refuses?(body: any): string | undefined;
  /** Whether the finalizers of a deleted object are released now. Without this, they are at once. */
  releases?(body: any): boolean;
  /** Further kinds that it serves, each as `apiVersion namespaced Kind`. */
  kinds?: string[];
  /** What `kubectl get KIND` finds. */
  lists?: Record<string, object[]>;
}

const KINDS = [
  ...['ConfigMap', 'Secret', 'Service', 'ServiceAccount', 'PersistentVolumeClaim'].map((kind) => `v1 true ${kind}`),
  'v1 false Namespace',
  'project.openshift.io/v1 false Project',
  'apps/v1 true Deployment',
  'apps/v1 true StatefulSet',
  'batch/v1 true Job',
  'networking.k8s.io/v1 true NetworkPolicy',
  'bitnami.com/v1alpha1 true SealedSecret',
  'example.com/v1 true Bucket',
  'networking.k8s.io/v1 true Ingress',
  'networking.k8s.io/v1 false IngressClass',
  'policy/v1 true PodDisruptionBudget',
  'argoproj.io/v1alpha1 true Application',
  'cert-manager.io/v1 true Issuer',
  'cert-manager.io/v1 true Certificate',
  'postgresql.cnpg.io/v1 true Cluster',
  'storage.azure.com/v1 true StorageAccount',
  'helm.toolkit.fluxcd.io/v2 true HelmRelease',
  ...['IngressRoute', 'Middleware'].map((kind) => `traefik.io/v1alpha1 true ${kind}`),
  'acme.test/v1 true Tenant',
  ...['ClusterRole', 'ClusterRoleBinding'].map((kind) => `rbac.authorization.k8s.io/v1 false ${kind}`),
  'apiextensions.k8s.io/v1 false CustomResourceDefinition',
  ...['Validating', 'Mutating'].map((sort) => `admissionregistration.k8s.io/v1 false ${sort}WebhookConfiguration`),
];
const CONDITIONS = { conditions: [{ type: 'Ready', status: 'True' }] };
const READY = {
  Deployment: { observedGeneration: 2, replicas: 1, updatedReplicas: 1, availableReplicas: 1 },
  StatefulSet: { observedGeneration: 2, readyReplicas: 1, updatedReplicas: 1 },
  Job: { conditions: [{ type: 'Complete' }] },
  CustomResourceDefinition: { conditions: [{ type: 'Established', status: 'True' }] },
  SealedSecret: { conditions: [{ type: 'Synced', status: 'True' }] },
  PersistentVolumeClaim: { phase: 'Bound' },
  Issuer: CONDITIONS,
  Certificate: CONDITIONS,
};

const nameOf = ({ metadata }: any): string => metadata.name ?? `${metadata.generateName}x7k2p`;
const keyOf = (body: any) => `${body.kind}/${body.metadata.namespace ?? ''}/${nameOf(body)}`;
const isRecord = (name: string) => name.startsWith('cdk8s-waves.');
const listOf = (items: any[]) =>
  items.length === 0 ? '' : JSON.stringify(items.length === 1 ? items[0] : { kind: 'List', items });
const flagOf = (args: readonly string[], flag: string) =>
  args.find((arg) => arg.startsWith(`--${flag}=`))?.slice(flag.length + 3);

/** As `managedFields` has them, with every list taken whole. */
const fieldsOf = (value: any): object =>
  Object.fromEntries(
    Object.entries<any>(value ?? {}).map(([key, inner]) => [
      `f:${key}`,
      typeof inner === 'object' && !Array.isArray(inner) ? fieldsOf(inner) : {},
    ]),
  );

/** kubectl and a cluster behind it, in this process. What it does beyond storing objects, the cluster tests confirm. */
export class FakeCluster {
  public readonly objects = new Map<string, any>();
  public readonly patches: any[] = [];
  public readonly clock = virtualClock();
  private readonly looks = new Map<string, number>();
  private readonly deleted = new Set<string>();
  private readonly moments = new Map<Refusal, Set<number>>();
  private serial = 0;

  public constructor(public scenario: Scenario = {}) {}

  /** The names of the objects of a kind, apart from our own records. */
  public names(kind: string): string[] {
    return [...this.objects.values()]
      .filter((body) => body.kind === kind)
      .map(nameOf)
      .filter((name) => !isRecord(name))
      .sort();
  }

  /** Puts an object there as a controller would, owned by those of these keys. */
  public add(body: any, ...owners: string[]): void {
    const ownerReferences = owners
      .map((key) => this.objects.get(key))
      .map(({ apiVersion, kind, metadata: { name, uid } }) => ({ apiVersion, kind, name, uid }));
    this.store({ ...body, metadata: { ...body.metadata, ownerReferences } }, 'controller', false);
  }

  /** `changes` has the writes to the user's objects, and `trace` the looks at them too. */
  public async run(args: string[], io: Partial<Io> & { input?: string } = {}) {
    const calls: { verb: string; args: readonly string[]; names: string[]; objects: any[] }[] = [];
    const kubectl = async (call: KubectlCall) => {
      const objects = String(call.input ?? '')
        .split('\n')
        .filter(Boolean)
        .map((line) => JSON.parse(line));
      calls.push({
        verb: call.args.find((arg) => !arg.startsWith('-'))!,
        args: call.args,
        names: objects.map(nameOf),
        objects,
      });
      return (io.kubectl ?? this.kubectl)(call);
    };
    const result = await command(args, { clock: this.clock, ...io, kubectl });
    const isAside = ({ verb, args, names }: (typeof calls)[number]) =>
      names.every(isRecord) ||
      args.includes('--dry-run=server') ||
      args.includes(verb === 'get' ? '--show-managed-fields' : '--output=name');
    const shown = calls.filter((call) => !isAside(call));
    const summarise = ({ verb, names }: (typeof calls)[number]) => `${verb} ${names.join(' ')}`;
    const writes = shown.filter(({ verb }) => verb !== 'get');
    return {
      ...result,
      calls,
      sent: writes.flatMap(({ objects }) => objects),
      changes: writes.map(summarise),
      trace: shown.map(summarise),
    };
  }

  public readonly kubectl = async ({ args, input }: KubectlCall): Promise<KubectlResult> => {
    const [verb, ...operands] = args.filter((arg) => !arg.startsWith('-'));
    const bodies = String(input ?? '')
      .split('\n')
      .filter(Boolean)
      .map((line) => JSON.parse(line));
    const errors: string[] = [];
    const passes = (body?: any) => {
      const error = this.refusalOf(verb, args, body);
      if (error) errors.push(error);
      return !error;
    };
    const stdout =
      bodies.length > 0 ? this.act(verb, args, bodies.filter(passes)) : this.answer(verb, operands, args, passes());
    // kubectl apply prints no JSON if any object fails.
    const isSilent = errors.length > 0 && verb === 'apply' && args.includes('--output=json');
    return { ok: errors.length === 0, stdout: isSilent ? '' : stdout, stderr: errors.join('\n') };
  };

  private refusalOf(verb: string, args: readonly string[], body: any): string | undefined {
    const present = body && this.objects.get(keyOf(body));
    const holder = body?.kind === 'Lease' && verb === 'apply' && present?.metadata.managedFields[0].manager;
    if (holder && holder !== flagOf(args, 'field-manager') && !args.includes('--force-conflicts'))
      return `error: Apply failed with 1 conflict: conflict with "${holder}": .spec.holderIdentity`;
    const isAhead = args.includes('--dry-run=server') || (verb === 'get' && args.includes('--show-managed-fields'));
    const subject = body ? nameOf(body) : verb === 'get' ? args[args.indexOf('get') + 1] : undefined;
    const refusal = this.scenario.failures?.find((one) => {
      if (one.verb !== verb || one.name !== subject || (isAhead && !one.foreseen)) return false;
      const moments = this.moments.get(one) ?? new Set();
      if (moments.size < (one.times ?? Infinity)) this.moments.set(one, moments.add(this.clock.now()));
      return moments.has(this.clock.now());
    });
    if (refusal) return refusal.stderr;
    const objection = verb === 'apply' && !isAhead && this.scenario.refuses?.(body);
    if (objection) return objection;
    return verb === 'create' && present && body.metadata.name
      ? 'Error from server (AlreadyExists): it already exists'
      : undefined;
  }

  private answer(verb: string, [subject, ...names]: string[], args: readonly string[], passed: boolean): string {
    const kinds = [...KINDS, ...(this.scenario.kinds ?? [])];
    if (verb === 'api-resources') return kinds.map((row) => `plural  ${row}`).join('\n');
    if (!passed) return '';
    if (verb === 'api-versions') return kinds.map((row) => row.split(' ')[0]).join('\n');
    if (verb === 'config') {
      const contexts = [
        { name: flagOf(args, 'context') ?? 'current', context: { namespace: this.scenario.namespace } },
      ];
      return JSON.stringify({ contexts, clusters: [{ cluster: { server: 'https://fake.invalid' } }] });
    }
    if (subject === 'namespaces')
      return listOf(names.filter((name) => !name.startsWith('absent')).map((name) => ({ metadata: { name } })));
    if (subject === 'configmaps')
      return listOf([...this.objects.values()].filter((body) => body.kind === 'ConfigMap' && isRecord(nameOf(body))));
    if (verb === 'patch') this.patches.push(JSON.parse(readFileSync(flagOf(args, 'patch-file')!, 'utf8')));
    const where = flagOf(args, 'namespace');
    const claims = [...this.objects.values()].filter(
      ({ kind, metadata }) => kind === 'PersistentVolumeClaim' && metadata.namespace === (where ?? metadata.namespace),
    );
    return listOf(this.scenario.lists?.[subject] ?? (subject === 'persistentvolumeclaims' ? claims : []));
  }

  private act(verb: string, args: readonly string[], bodies: any[]): string {
    if (verb === 'get') return listOf(bodies.flatMap((body) => this.look(body) ?? []));
    if (verb === 'delete') {
      for (const key of bodies.map(keyOf)) {
        const body = this.objects.get(key);
        if (body && this.scenario.releases?.(body) === false) body.metadata.deletionTimestamp = '2026-01-01T00:00:00Z';
        else this.objects.delete(key);
        this.deleted.add(key);
      }
      return '';
    }
    const stored = bodies.map((body) =>
      this.store(body, flagOf(args, 'field-manager')!, args.includes('--dry-run=server')),
    );
    const printedName = (body: any) =>
      `${body.kind.toLowerCase()}${body.apiVersion.replace(/^(.*)\/.*|.*/, (_, group) => (group ? `.${group}` : ''))}/${nameOf(body)}`;
    return args.includes('--output=name') ? stored.map(printedName).join('\n') : listOf(stored);
  }

  private store(body: any, manager: string, isDryRun: boolean): any {
    const present = body.metadata.name && this.objects.get(keyOf(body));
    const uid = present?.metadata.uid ?? `uid-${++this.serial}`;
    const resourceVersion = isDeepStrictEqual(present?.spec, body.spec)
      ? present?.metadata.resourceVersion
      : `${++this.serial}`;
    const managedFields = [{ manager, operation: 'Apply', fieldsV1: fieldsOf(body) }];
    const stored = {
      ...body,
      metadata: { ...body.metadata, name: nameOf(body), uid, resourceVersion, generation: 2, managedFields },
    };
    if (isDryRun) return stored;
    this.objects.set(keyOf(body), stored);
    this.looks.delete(keyOf(body));
    return this.look(body);
  }

  private look(reference: any): any {
    const key = keyOf(reference);
    const isPreinstalled = this.scenario.installed && !this.deleted.has(key) && !isRecord(nameOf(reference));
    const body = this.objects.get(key) ?? (isPreinstalled && reference);
    if (!body) return undefined;
    const usual = this.scenario.isHealthy?.(body) === false ? {} : (READY[reference.kind] ?? {});
    const statuses = this.scenario.statuses?.[nameOf(reference)] ?? [usual];
    const looks = this.looks.get(key) ?? 0;
    this.looks.set(key, looks + 1);
    const status = statuses[Math.min(looks, statuses.length - 1)];
    return status ? { ...body, status } : undefined;
  }
}

/** Runs one command on a new fake cluster. */
export function run(args: string[], scenario: Scenario = {}, io: Parameters<FakeCluster['run']>[1] = {}) {
  return new FakeCluster(scenario).run(args, io);
}
