import { appendTo, list, record, text } from '../../manifest/json';
import { ObjectIndex } from '../object-index';
import { Resource } from '../../manifest/resource';
import { allReferences } from '../references';
import { targetOf } from '../resolve';
import { argumentsOf, Workload, workloadOf, workloads } from '../workloads';

/** A host name that may be a Service's. */
export interface Host {
  readonly name: string;
  readonly namespace: string;
  /** Undefined if no manifest declares it. */
  readonly service?: Resource;
  /** It has a port or a scheme, or is given as a host, so it is called and not merely named, as in a certificate. */
  readonly dialled: boolean;
  /** It is written as `name.namespace.svc`, so it is no other kind of host. */
  readonly isFull: boolean;
  readonly port?: number;
}

const NAME = String.raw`([a-z][-a-z0-9]*)(?:\.([a-z0-9][-a-z0-9]*))?`;
const SERVICE_DOMAIN = String.raw`(?:\.svc\b[.a-z]*)?`;
const HOST_KEY = String.raw`(?:[Hh]ost|HOST|addr|ADDR|Server|SERVER|ENDPOINT)\w{0,20}["']?[ ]?[:=][ ]?["']?`;
const HOST_OPTION = String.raw`\s(?:-h|--host(?:name)?)[ ]|\b(?:nc|ncat|telnet)(?:[ ](?:-\w+|\d+)){0,6}[ ]|/dev/tcp/`;
/** `db:5432` and `db.shop.svc`, then `http://db/`, then `host: db`, `DB_HOST=db`, `psql -h db` and `nc -z db`. */
const ADDRESS = new RegExp(
  [
    String.raw`(?:^|[\s=,@"'([]|//)${NAME}(?:(?:\.[-a-z0-9]+)?\.svc\b[.a-z]*(:\d+)?|(:\d+))`,
    String.raw`://(?:[^\s/@]{1,200}@)?${NAME}(?=[/\s"']|$)`,
    String.raw`(?:${HOST_KEY}|${HOST_OPTION})${NAME}${SERVICE_DOMAIN}(?=[\s"';/]|$)`,
  ].join('|'),
  'g',
);
const ADDRESS_MARK = /[:=]|\.svc| -[-hz]|\/dev\/tcp/;
const HOST_VARIABLE = /HOST|ADDR|SERVER|ENDPOINT|BROKER|(DB|DATABASE)_SERVICE$/i;

/** A bare word counts as an address only as the value of a variable that is named for a host. */
function asText(variable: string, value: string): string {
  return HOST_VARIABLE.test(variable) ? `${value}:0` : value;
}

/** A chart may give only some of its objects their namespace, so a caller with none may mean a Service in any. */
function servicesByUniqueName(objects: ObjectIndex): Map<string, Resource | undefined> {
  const byName = new Map<string, Resource | undefined>();
  for (const service of objects.ofKind('', 'Service'))
    byName.set(service.name, byName.has(service.name) ? undefined : service);
  return byName;
}

function addressesIn(objects: ObjectIndex, words: readonly string[], home: string): Host[] {
  const found: Host[] = [];
  for (const match of ` ${words.join(' ')}`.matchAll(ADDRESS)) {
    const [name, domain] = [match[1] ?? match[5] ?? match[7], match[2] ?? match[6] ?? match[8]];
    const namespace = domain ?? home;
    // In `db-0.db`, the first part is a pod of a StatefulSet.
    const service =
      objects.find('', 'Service', namespace, name) ??
      (namespace ? undefined : objects.view(servicesByUniqueName).get(name)) ??
      (/-\d+$/.test(name) ? objects.find('', 'Service', home, domain) : undefined);
    const dialled = !match[1] || match[0].startsWith('//') || Boolean(match[3] ?? match[4]);
    const isFull =
      domain !== undefined && match[0].includes(`${name}.${domain}.svc`) && !match[0].includes('.clusterset.');
    const port = Number((match[3] ?? match[4])?.slice(1)) || undefined;
    found.push({ name: service?.name ?? name, namespace, service, dialled, isFull, port });
  }
  return found;
}

/** The words of a workload's command lines, and the values of its variables. */
export function wordsOf(workload: Workload): string[] {
  const words = argumentsOf(workload);
  for (const { env } of workload.containers) {
    for (const variable of list(env)) {
      if (typeof variable?.value === 'string') words.push(asText(text(variable.name), variable.value));
    }
  }
  return words;
}

/** The values of a ConfigMap or Secret. */
export function valuesOf({ kind, body }: Resource): string[] {
  const decoded = (value: unknown): string =>
    kind === 'Secret' ? Buffer.from(text(value), 'base64').toString() : text(value);
  return [
    ...Object.entries(record(body.data)).map(([key, value]) => asText(key, decoded(value))),
    ...Object.entries(record(body.stringData)).map(([key, value]) => asText(key, text(value))),
  ];
}

/** The addresses in each workload's own arguments and variables. */
export function callsOfWorkloads(objects: ObjectIndex): Map<Workload, Host[]> {
  const calls = new Map<Workload, Host[]>();
  for (const workload of objects.view(workloads)) {
    if (!workload.containers.some(({ command, args, env }) => command ?? args ?? env)) continue;
    const addresses = addressesIn(objects, wordsOf(workload), workload.resource.namespace);
    if (addresses.length > 0) calls.set(workload, addresses);
  }
  return calls;
}

/** The addresses that its init containers hold. A pod does not start until those have ended. */
export function callsAtStart(objects: ObjectIndex, workload: Workload): Host[] {
  const containers = list(workload.pod.initContainers).map(record);
  return containers.length > 0
    ? addressesIn(objects, wordsOf({ ...workload, containers }), workload.resource.namespace)
    : [];
}

/** The ConfigMaps and Secrets in the input that each workload reads. */
export function settingsOfWorkloads(objects: ObjectIndex): Map<Workload, Resource[]> {
  const read = new Map<Workload, Resource[]>();
  for (const reference of allReferences(objects, 'settings')) {
    const settings = targetOf(objects, reference);
    const workload = settings && workloadOf(objects, reference.from)!;
    if (workload && read.get(workload)?.at(-1) !== settings) appendTo(read, workload, settings);
  }
  return read;
}

/** A cheap test that spares most settings the search. */
function mayHoldAddress({ kind, body }: Resource): boolean {
  if (kind === 'Secret') return true;
  const data = record(body.data);
  for (const key in data) if (ADDRESS_MARK.test(text(data[key])) || HOST_VARIABLE.test(key)) return true;
  return false;
}

/** The addresses in each ConfigMap and Secret that holds any. */
export function callsInSettings(objects: ObjectIndex): Map<Resource, Host[]> {
  const calls = new Map<Resource, Host[]>();
  if (objects.view(workloads).length === 0) return calls;
  for (const settings of [...objects.ofKind('', 'ConfigMap'), ...objects.ofKind('', 'Secret')]) {
    if (!mayHoldAddress(settings)) continue;
    const addresses = addressesIn(objects, valuesOf(settings), settings.namespace);
    if (addresses.length > 0) calls.set(settings, addresses);
  }
  return calls;
}

/** The addresses that a workload holds itself or reads. */
export function callsOf(objects: ObjectIndex, workload: Workload): Host[] {
  const read = objects.view(settingsOfWorkloads).get(workload) ?? [];
  const own = objects.view(callsOfWorkloads).get(workload) ?? [];
  return own.concat(read.flatMap((settings) => objects.view(callsInSettings).get(settings) ?? []));
}
