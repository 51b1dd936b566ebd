import { isIP } from 'node:net';
import { PORTS, publishedAddressOf, Settings, STOCK_CLASS } from './settings';

/** Traefik's flags by lower-case name. One whose value is undefined is left out. */
export type Flags = Record<string, string | number | boolean | undefined>;

/** A controller that no IngressClass names. */
const NO_CONTROLLER = 'cdk8s-waves/annotation-only';

export function under(prefix: string, flags: Flags): Flags {
  return Object.fromEntries(Object.entries(flags).map(([name, value]) => [`${prefix}.${name}`, value]));
}

/** Keeps Kubernetes from expanding `$(NAME)` in an argument or a variable. */
export function literal(text: string): string {
  return String(text).replaceAll('$', () => '$$');
}

export function flagNameOf(argument: string): string {
  return String(argument).replace(/^--/, '').split('=')[0].toLowerCase();
}

export function toArguments(flags: Flags, additional: readonly string[] = []): string[] {
  const replaced = new Set(additional.map(flagNameOf));
  const own = Object.entries(flags).filter(([name, value]) => value !== undefined && !replaced.has(name.toLowerCase()));
  return [...own.map(([name, value]) => `--${name}=${value}`), ...additional];
}

/** Everything but ACME. `letChallengesPass` is for cert-manager's HTTP-01 solver. */
export function traefikFlags(settings: Settings, letChallengesPass: boolean): Flags {
  return {
    'global.checknewversion': false,
    'global.sendanonymoususage': false,
    'log.level': 'INFO',
    'log.nocolor': true,
    ping: true,
    'entrypoints.traefik.address': `:${PORTS.traefik}`,
    ...under('entrypoints.web', {
      ...publicEntryPoint(settings, PORTS.web),
      // An entry point's name here would send clients to the container's port.
      ...(settings.httpsRedirect
        ? under('http.redirections.entrypoint', { to: ':443', scheme: 'https', permanent: true })
        : {}),
      allowacmebypass: letChallengesPass || undefined,
    }),
    ...under('entrypoints.websecure', { ...publicEntryPoint(settings, PORTS.websecure), 'http.tls': true }),
    ...providerFlags(settings),
  };
}

function publicEntryPoint({ trustedProxyCidrs }: Settings, port: number): Flags {
  const trusted = trustedProxyCidrs?.join(',') || undefined;
  // Without asdefault, an entry point that the user adds for metrics would serve every route too.
  return {
    address: `:${port}`,
    asdefault: true,
    'forwardedheaders.trustedips': trusted,
    'proxyprotocol.trustedips': trusted,
  };
}

function providerFlags(settings: Settings): Flags {
  const { name, namespace, className, classAliases } = settings;
  const address = publishedAddressOf(settings);
  const fixed = address === undefined ? undefined : { [isIP(address) ? 'ip' : 'hostname']: address };
  return {
    ...provider('kubernetesingress', {
      // The filter keeps Traefiks apart, but it takes a single name.
      ingressclass: classAliases.length === 0 ? className : undefined,
      allowemptyservices: true,
      strictprefixmatching: true,
      ...under('ingressendpoint', fixed ?? { publishedservice: `${namespace}/${name}` }),
    }),
    ...provider('kubernetescrd', {
      ingressclass: className === STOCK_CLASS ? undefined : className,
      allowemptyservices: true,
    }),
    // The Ingress provider cannot match an alias in the old class annotation. This one is given those Ingresses and no others.
    ...(classAliases.includes('nginx') &&
      provider('kubernetesingressnginx', {
        controllerclass: NO_CONTROLLER,
        httpentrypoint: 'web',
        httpsentrypoint: 'websecure',
        ...(fixed ? { publishstatusaddress: address } : { publishservice: `${namespace}/${name}` }),
      })),
    ...(settings.gateway &&
      provider('kubernetesgateway', {
        labelselector: `app.kubernetes.io/instance=${settings.instance}`,
        ...under('statusaddress', fixed ?? { 'service.name': name, 'service.namespace': namespace }),
      })),
  };
}

function provider(name: string, flags: Flags): Flags {
  return { [`providers.${name}`]: true, ...under(`providers.${name}`, flags) };
}
