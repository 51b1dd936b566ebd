import { PropChecker } from '../common/prop-checker';
import { sortedEntries } from '../manifest/json';
import { isPort, PORT_NAME } from '../manifest/syntax';
import { flagNameOf, valueAmong } from './arguments';

/** What an entry point speaks. */
export enum TraefikProtocol {
  /** Plain HTTP, for Ingresses and IngressRoutes. */
  HTTP = 'HTTP',
  /** HTTP over TLS, for Ingresses and IngressRoutes. */
  HTTPS = 'HTTPS',
  /** Any stream, for an IngressRouteTCP. */
  TCP = 'TCP',
  /** Datagrams, for an IngressRouteUDP. */
  UDP = 'UDP',
}

/** A port on which Traefik takes traffic. A route uses `web` and `websecure` unless it names another. */
export interface TraefikEntryPoint {
  /**
   * What it speaks. That of `web` and `websecure` cannot be changed.
   * @default TraefikProtocol.HTTPS
   */
  readonly protocol?: TraefikProtocol;
  /**
   * The Service's port.
   * @default - 80 for `web` and 443 for `websecure`. Any other entry point needs one
   */
  readonly port?: number;
  /**
   * The port in the pod.
   * @default - a free one that needs no privilege
   */
  readonly containerPort?: number;
  /**
   * Also opens this port on each node that runs Traefik, which the baseline Pod Security level forbids.
   * @default - none
   */
  readonly hostPort?: number;
  /**
   * The Service's port on every node.
   * @default - one that Kubernetes picks
   */
  readonly nodePort?: number;
  /**
   * Puts it on one of `services` and not on the main Service, which is how an entry point stays private.
   * @default - the main Service
   */
  readonly service?: string;
  /**
   * For plain HTTP: the HTTPS entry point to which every request is redirected. For `web`, see `httpsRedirect`.
   * @default - no redirect
   */
  readonly redirectTo?: string;
  /**
   * For HTTPS: also serves HTTP/3, on the same port over UDP.
   * @default false
   */
  readonly http3?: boolean;
}

export interface EntryPoint extends TraefikEntryPoint {
  readonly name: string;
  readonly protocol: TraefikProtocol;
  readonly port: number;
  readonly containerPort: number;
}

/** One socket of an entry point. With HTTP/3 it has two. */
export interface Socket extends Omit<EntryPoint, 'protocol'> {
  readonly protocol: 'TCP' | 'UDP';
}

/** Where Traefik listens, once `extraArgs` are applied. */
export interface Listeners {
  readonly entryPoints: readonly EntryPoint[];
  /** Those that only `extraArgs` define. They are on no Service, but a route may name them. */
  readonly undeclared: readonly { name: string; tls: boolean; socket?: { port: number; protocol: string } }[];
  /** The entry point `traefik`, which is on no Service. */
  readonly adminPort: number;
  readonly metricsPort: number;
  readonly ping: { port: string | number; scheme?: 'HTTPS' };
}

const { HTTP, HTTPS, UDP } = TraefikProtocol;
const STANDARD: Readonly<Record<string, Omit<EntryPoint, 'name'>>> = {
  web: { protocol: HTTP, port: 80, containerPort: 8000 },
  websecure: { protocol: HTTPS, port: 443, containerPort: 8443 },
};
const OWN_PORTS = { traefik: 8080, metrics: 9100 };
const ADDRESS = /^(.*):(\d+)(?:\/(tcp|udp))?$/i;

export function isStandard(name: string): boolean {
  return Object.hasOwn(STANDARD, name);
}

export function speaksHttp({ protocol }: EntryPoint): boolean {
  return protocol === HTTP || protocol === HTTPS;
}

export function socketsOf(entryPoint: EntryPoint): Socket[] {
  const own: Socket = { ...entryPoint, protocol: entryPoint.protocol === UDP ? 'UDP' : 'TCP' };
  if (!entryPoint.http3) return [own];
  return [own, { ...own, name: `${own.name.slice(0, 12).replace(/-$/, '')}-h3`, protocol: 'UDP' }];
}

export function listenersOf(given: Record<string, TraefikEntryPoint>, extraArgs: string[]): Listeners {
  const movedPort = (name: string): number | undefined => {
    const port = Number(ADDRESS.exec(valueAmong(extraArgs, `entrypoints.${name}.address`) ?? '')?.[2]);
    return isPort(port) ? port : undefined;
  };
  const [adminPort, metricsPort] = Object.entries(OWN_PORTS).map(([name, port]) => movedPort(name) ?? port);
  const names = [...Object.keys(STANDARD), ...sortedEntries(given).map(([name]) => name)];
  const declared = [...new Set(names)].map((name) => {
    const entryPoint = { ...(isStandard(name) && STANDARD[name]), ...given[name] };
    return { ...entryPoint, name, containerPort: movedPort(name) ?? entryPoint.containerPort };
  });

  const undeclared = definedBy(extraArgs, names);
  const taken = new Set([
    adminPort,
    metricsPort,
    ...declared.map(({ containerPort }) => containerPort),
    ...undeclared.map(({ socket }) => socket?.port),
  ]);
  const freePortFor = (port: number): number => {
    let candidate = port < 1024 ? port + 8000 : port;
    while (taken.has(candidate)) candidate = candidate < 64_000 ? candidate + 1000 : 1024 + (candidate % 1000);
    taken.add(candidate);
    return candidate;
  };
  const entryPoints = declared.map(({ protocol = HTTPS, port = 0, containerPort, ...rest }) => ({
    ...rest,
    protocol,
    port,
    containerPort: containerPort ?? freePortFor(port),
  }));

  const pinged = valueAmong(extraArgs, 'ping.entrypoint')?.toLowerCase() ?? 'traefik';
  const known = entryPoints.find(({ name }) => name === pinged);
  const port = known || pinged === 'traefik' ? pinged : (movedPort(pinged) ?? metricsPort);
  const ping: Listeners['ping'] = known?.protocol === HTTPS ? { port, scheme: 'HTTPS' } : { port };
  return { entryPoints, undeclared, adminPort, metricsPort, ping };
}

function definedBy(extraArgs: string[], declared: string[]): Listeners['undeclared'] {
  return extraArgs.flatMap((argument) => {
    const [, name, address] = /^--entrypoints\.([^.=]+)\.address=(.*)/i.exec(argument) ?? [];
    if (!name || [...declared, ...Object.keys(OWN_PORTS)].includes(name.toLowerCase())) return [];
    const [, , port, protocol = 'tcp'] = ADDRESS.exec(address) ?? [];
    const tls = extraArgs.some((other) => flagNameOf(other).startsWith(`entrypoints.${name.toLowerCase()}.http.tls`));
    return { name, tls, socket: port ? { port: Number(port), protocol: protocol.toUpperCase() } : undefined };
  });
}

export function checkEntryPoints(
  check: PropChecker,
  given: Record<string, TraefikEntryPoint>,
  all: Listeners,
  hasMetrics: boolean,
): void {
  for (const [name, entryPoint] of Object.entries(given)) {
    const prop = `entryPoints.${name}`;
    const refuse = (cause: string, fix: string): void => check.refuse('invalid-entry-point', `${prop}${cause}`, fix);
    const { protocol, redirectTo, http3 } = all.entryPoints.find((other) => other.name === name)!;
    check.name('entryPoints', name, PORT_NAME);
    for (const port of ['port', 'containerPort', 'hostPort', 'nodePort'] as const) {
      check.port(`${prop}.${port}`, entryPoint[port]);
    }
    if (Object.hasOwn(OWN_PORTS, name)) refuse(" is the construct's own", 'use another name');
    if (!isStandard(name) && entryPoint.port === undefined) refuse(' has no port', "set the Service's port");
    if (isStandard(name) && protocol !== STANDARD[name].protocol) {
      refuse(`.protocol is ${protocol}`, 'leave it out, or add an entry point of another name');
    }
    if (isStandard(name) && entryPoint.service !== undefined) {
      refuse('.service is set, but it belongs on the main Service', 'set that up with serviceType and loadBalancer');
    }
    if (http3 && protocol !== HTTPS) refuse(`.http3 is set, but it speaks ${protocol}`, 'remove http3');
    if (redirectTo === undefined) continue;
    if (protocol !== HTTP || name === 'web') {
      refuse('.redirectTo is only for added HTTP entry points', 'remove it; httpsRedirect is the setting for web');
    } else if (!all.entryPoints.some((other) => other.name === redirectTo && other.protocol === HTTPS)) {
      refuse(`.redirectTo is ${JSON.stringify(redirectTo)}`, 'name an HTTPS entry point');
    }
  }
  checkClashes(check, all, hasMetrics);
}

function checkClashes(
  check: PropChecker,
  { entryPoints, adminPort, metricsPort }: Listeners,
  hasMetrics: boolean,
): void {
  const holders = new Map([[`containerPort ${adminPort}/TCP`, 'traefik']]);
  if (hasMetrics) holders.set(`containerPort ${metricsPort}/TCP`, 'metrics');
  for (const socket of entryPoints.flatMap(socketsOf)) {
    const claims = (['containerPort', 'hostPort', 'nodePort'] as const)
      .filter((field) => socket[field] !== undefined)
      .map((field) => `${field} ${socket[field]}/${socket.protocol}`);
    const service = socket.service === undefined ? 'the main Service' : `the Service ${socket.service}`;
    for (const claim of [
      ...claims,
      `port ${socket.port}/${socket.protocol} of ${service}`,
      `a port named ${socket.name}`,
    ]) {
      const holder = holders.get(claim);
      holders.set(claim, socket.name);
      if (holder === undefined) continue;
      const cause = `the entry points ${holder} and ${socket.name} both have ${claim}`;
      check.refuse('invalid-entry-point', cause, 'give one of them another');
    }
  }
}

/** Ports and probes follow an entry point that `extraArgs` move. This reports those that may not be reached. */
export function checkReachable(check: PropChecker, extraArgs: string[], { entryPoints }: Listeners): void {
  const warn = (cause: string, fix: string): void => check.warn('unreachable-entry-point', cause, fix);
  const protocols = new Map(entryPoints.map(({ name, protocol }) => [name, protocol === UDP ? 'udp' : 'tcp']));
  for (const [name, expected] of protocols.set('traefik', 'tcp')) {
    const address = valueAmong(extraArgs, `entrypoints.${name}.address`);
    if (address === undefined) continue;
    const [, host, port, protocol = 'tcp'] = ADDRESS.exec(address) ?? [];
    if (isPort(Number(port)) && ['', '0.0.0.0', '[::]'].includes(host) && protocol.toLowerCase() === expected) continue;
    warn(
      `extraArgs move the entry point ${name} to ${JSON.stringify(address)}, where its port and probes cannot follow`,
      'give a bare port, such as :9000',
    );
  }
  for (const { name, containerPort } of entryPoints.filter((each) => each.port > 0 && each.containerPort < 1024)) {
    warn(
      `the entry point ${name} listens on ${containerPort} in the pod, which many nodes let only root open`,
      'leave the port in the pod unset; clients use port or hostPort',
    );
  }
  if (valueAmong(extraArgs, 'ping') === 'false' || valueAmong(extraArgs, 'ping.manualrouting') === 'true') {
    warn('extraArgs take away /ping, which the probes call', 'remove that flag, or patch the probes');
  }
}
