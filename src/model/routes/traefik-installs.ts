import { list, text } from '../../manifest/json';
import { annotationOf, Resource } from '../../manifest/resource';
import { defaultClasses } from '../candidates';
import { TRAEFIK_CONTROLLER } from '../ecosystems/traefik';
import { ObjectIndex } from '../object-index';
import { classNameOf, LEGACY_CLASS, NETWORKING } from '../references/routes';

/** The class that Traefik assumes for an IngressRoute, or an Ingress, that names none. */
export const STOCK_CLASS = 'traefik';

const PROVIDER_FLAG = /^--providers\.kubernetes(ingress|crd)\b/i;

/** A Traefik whose configuration is in its arguments. */
export class TraefikInstall {
  /** By lower-case name. A flag with no value is `true`. */
  private readonly flags = new Map<string, string>();
  /** Every flag's name, and each start of one that ends before a dot. */
  private readonly sections = new Set<string>();
  /** Undefined if the image's tag does not say. */
  public readonly majorVersion?: number;

  public constructor(
    public readonly resource: Resource,
    args: readonly string[],
    image: string,
  ) {
    args.forEach((argument, index) => {
      const [, name, value] = /^--([^=]+)(?:=(.*))?$/s.exec(argument) ?? [];
      if (!name) return;
      const next = args[index + 1]?.startsWith('-') ? undefined : args[index + 1];
      this.flags.set(name.toLowerCase(), value ?? next ?? 'true');
      const parts = name.toLowerCase().split('.');
      parts.forEach((_, last) => this.sections.add(parts.slice(0, last + 1).join('.')));
    });
    this.majorVersion = Number(/:v?(\d+)\.\d[^/]*$/.exec(image.split('@')[0])?.[1]) || undefined;
  }

  /** Whether a flag, or any below it, is set and not turned off. */
  public has(name: string): boolean {
    const key = name.toLowerCase();
    return this.sections.has(key) && this.flags.get(key) !== 'false';
  }

  public valueAt(name: string): string | undefined {
    return this.flags.get(name);
  }

  /** The names below a section, such as those of its entry points. */
  public namesIn(section: string): string[] {
    return [...this.sections].flatMap((name) => {
      const rest = name.startsWith(`${section}.`) ? name.slice(section.length + 1) : '.';
      return rest.includes('.') ? [] : [rest];
    });
  }
}

export function traefikInstalls(objects: ObjectIndex): TraefikInstall[] {
  const installs: TraefikInstall[] = [];
  for (const kind of ['Deployment', 'DaemonSet']) {
    for (const resource of objects.ofKind('apps', kind)) {
      for (const container of list(resource.body.spec?.template?.spec?.containers)) {
        if (!list(container?.args).some((argument) => PROVIDER_FLAG.test(text(argument)))) continue;
        const install = new TraefikInstall(resource, container.args.map(text), text(container.image));
        // A file silences every flag.
        if (!install.has('configfile')) installs.push(install);
      }
    }
  }
  return installs;
}

/** The class names that Traefik serves. The empty one stands for an Ingress that names none. */
export function traefikClasses(objects: ObjectIndex): Set<string> {
  const isTraefiks = ({ body }: Resource): boolean => body.spec?.controller === TRAEFIK_CONTROLLER;
  const classes = objects.ofKind(NETWORKING, 'IngressClass').filter(isTraefiks);
  const names = new Set(classes.map(({ name }) => name));
  const defaults = defaultClasses(objects);
  // With no filter, as with aliases, Traefik also takes the Ingresses that have no class.
  const isUnfiltered = (install: TraefikInstall): boolean =>
    install.has('providers.kubernetesingress') &&
    !['ingressclass', 'labelselector', 'namespaces'].some((key) => install.has(`providers.kubernetesingress.${key}`));
  const takesClassless = (): boolean => names.size > 0 && objects.view(traefikInstalls).some(isUnfiltered);
  if (defaults.length > 0 ? defaults.some(isTraefiks) : takesClassless()) names.add('');
  if (!objects.find(NETWORKING, 'IngressClass', '', STOCK_CLASS)) names.add(STOCK_CLASS);
  return names;
}

/** The class by which Traefik would pick an Ingress or an IngressRoute, with the defaults filled in. */
export function routeClassOf(objects: ObjectIndex, route: Resource): string {
  if (route.kind === 'Ingress') return classNameOf(route) || (objects.view(defaultClasses)[0]?.name ?? '');
  return text(route.body.spec?.ingressClassName) || (annotationOf(route.body, LEGACY_CLASS) ?? STOCK_CLASS);
}

/** The name of the provider that reads a route. */
export function providerOf(route: Resource): string {
  return route.kind === 'Ingress' ? 'providers.kubernetesingress' : 'providers.kubernetescrd';
}

/** The Traefiks in the input that may serve an Ingress or an IngressRoute. */
export function installsServing(objects: ObjectIndex, route: Resource): TraefikInstall[] {
  const isIngress = route.kind === 'Ingress';
  if (isIngress && !objects.view(traefikClasses).has(classNameOf(route))) return [];
  const [provider, className] = [providerOf(route), routeClassOf(objects, route)];
  return objects.view(traefikInstalls).filter((install) => {
    const filter = install.valueAt(`${provider}.ingressclass`);
    const namespaces = install.valueAt(`${provider}.namespaces`)?.split(',');
    const takesClass = filter ? filter === className : isIngress || className === STOCK_CLASS;
    return install.has(provider) && takesClass && (!route.namespace || (namespaces?.includes(route.namespace) ?? true));
  });
}
