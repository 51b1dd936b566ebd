import { ApiObject } from 'cdk8s';
import { PropChecker } from '../common/prop-checker';
import { HOST, PORT_NAME, SERVICE_NAME, Syntax, URL_PATH } from '../manifest/syntax';
import { IngressPathType, IngressRule } from './dialect';
import { ConfigurableIngressProps, IngressBackendOptions, IngressPath } from './props';
import { specOf, serviceObjectOf } from './services';
import { servesPort } from '../model/resolve';

type Backend = Pick<IngressRule, 'serviceName' | 'servicePort' | 'servicePortName'>;

const CONTROLLER_PATH: Syntax = {
  expected: 'a path that starts with "/"',
  accepts: (value) => value.startsWith('/'),
};
const LITERAL_PATH: Syntax = {
  expected: `${URL_PATH.expected}, and no "?" or "#"`,
  accepts: (value) => URL_PATH.accepts(value) && !/[?#]/.test(value),
};

export function hostsOf(rules: readonly IngressRule[]): string[] {
  return [...new Set(rules.flatMap(({ host }) => host ?? []))];
}

/** The Services that were given as constructs, by name. */
export function givenServices(props: ConfigurableIngressProps): Map<string, ApiObject> {
  const backends = [props, ...(props.paths ?? [])];
  return new Map(
    backends.flatMap((backend) => serviceObjectOf(backend.service) ?? []).map((service) => [service.name, service]),
  );
}

/** One rule for each host and path. What is invalid is reported and left out. */
export function rulesOf(check: PropChecker, props: ConfigurableIngressProps): IngressRule[] {
  const hosts = checkedHosts(check, props);
  const rules = new Map<string, IngressRule>();
  for (const [prefix, entry] of pathsOf(check, props)) {
    const { path, host, pathType = IngressPathType.PREFIX } = entry;
    const syntax = pathType === IngressPathType.IMPLEMENTATION_SPECIFIC ? CONTROLLER_PATH : LITERAL_PATH;
    check.syntax('invalid-path', `${prefix}path`, path, syntax);
    check.syntax('invalid-host', `${prefix}host`, host, HOST);
    const backend = backendOf(check, prefix, withFallback(entry, props));
    if (!backend || !syntax.accepts(path) || (host !== undefined && !HOST.accepts(host))) continue;
    for (const each of host !== undefined ? [host] : hosts.length > 0 ? hosts : [undefined]) {
      const key = `${each} ${pathType} ${pathType === IngressPathType.PREFIX ? path.replace(/\/$/, '') : path}`;
      if (rules.has(key))
        check.refuse('duplicate-path', `${each ?? ''}${path} is routed twice`, 'remove one of the two from paths');
      else rules.set(key, { host: each, path, pathType, ...backend });
    }
  }
  const { paths = [] } = props;
  if (props.path === undefined && paths.length > 0) {
    for (const host of hosts.filter((name) =>
      paths.every((entry) => entry.host !== undefined && entry.host !== name),
    )) {
      check.refuse(
        'host-without-path',
        `no entry of paths applies to ${host}`,
        'add a path for it, or remove the host',
      );
    }
  }
  return [...rules.values()];
}

function checkedHosts(check: PropChecker, { host, hosts }: ConfigurableIngressProps): string[] {
  const more = hosts ?? [];
  check.syntax('invalid-host', 'host', host, HOST);
  more.forEach((name, index) => check.syntax('invalid-host', `hosts[${index}]`, name, HOST));
  if (host === undefined && hosts?.length === 0)
    check.refuse('invalid-host', 'hosts is empty', 'name a host, or leave hosts out to answer for every host');
  return [...new Set([host as string, ...more])].filter(HOST.accepts);
}

/** Each path with the prefix by which errors name its props. */
function pathsOf(check: PropChecker, props: ConfigurableIngressProps): [string, IngressPath][] {
  const paths = (props.paths ?? []).map((entry, index): [string, IngressPath] => [`paths[${index}].`, entry]);
  if (props.path === undefined && props.paths?.length === 0)
    check.refuse('invalid-path', 'paths is empty', 'name a path, or leave paths out to serve them all');
  return props.path !== undefined || paths.length === 0 ? [['', { path: props.path ?? '/' }], ...paths] : paths;
}

function withFallback(own: IngressBackendOptions, shared: IngressBackendOptions): IngressBackendOptions {
  if (own.service !== undefined) return own;
  const { service, serviceName } = own.serviceName !== undefined ? own : shared;
  const { servicePort, servicePortName } =
    own.servicePort !== undefined || own.servicePortName !== undefined ? own : shared;
  return { service, serviceName, servicePort, servicePortName };
}

function backendOf(check: PropChecker, prefix: string, options: IngressBackendOptions): Backend | undefined {
  const { service, servicePort, servicePortName } = options;
  const refuse = (cause: string, fix: string): undefined => void check.refuse('invalid-backend', cause, fix);
  check.name(`${prefix}serviceName`, options.serviceName, SERVICE_NAME);
  check.port(`${prefix}servicePort`, servicePort);
  check.syntax('invalid-port', `${prefix}servicePortName`, servicePortName, PORT_NAME);
  if (service !== undefined && options.serviceName !== undefined)
    return refuse(`${prefix}service and serviceName are both set`, 'keep one');
  if (servicePort !== undefined && servicePortName !== undefined)
    return refuse(`${prefix}servicePort and servicePortName are both set`, 'keep one');
  const serviceName = options.serviceName ?? serviceObjectOf(service)?.name;
  if (serviceName === undefined) {
    if (service === undefined)
      return refuse(`neither ${prefix}service nor serviceName is set`, 'name the Service that answers the requests');
    return refuse(
      `${prefix}service is not a Service`,
      'give a cdk8s-plus Service or an ApiObject of kind Service, or use serviceName',
    );
  }

  const spec = service ? specOf(service) : { ports: [] };
  const { ports } = spec;
  if (servicePort === undefined && servicePortName === undefined) {
    if (ports.length === 1) return { serviceName, servicePort: ports[0].port };
    const cause = service
      ? `Service ${serviceName} has ${ports.length} ports`
      : `the port of Service ${serviceName} is not known`;
    return refuse(cause, `set ${prefix}servicePort or servicePortName`);
  }
  if (!servesPort({ body: { spec } }, servicePortName ?? servicePort)) {
    const choices = ports.map(({ port, name }) => (name ? `${port} (${name})` : port)).join(', ');
    return refuse(
      `Service ${serviceName} has no port ${servicePort ?? servicePortName}`,
      `use one of the Service's own ports, not the container's: ${choices}`,
    );
  }
  return {
    serviceName,
    servicePort: servicePort ?? ports.find(({ name }) => name === servicePortName)?.port,
    servicePortName,
  };
}
