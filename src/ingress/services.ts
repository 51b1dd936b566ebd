import { ApiObject, Chart } from 'cdk8s';
import { IConstruct } from 'constructs';
import { beforeSynthesis, Problem } from '../chart/declarations';
import { validateLater } from '../chart/problems';
import { list, record, Untyped } from '../manifest/json';

export interface ServicePort {
  readonly port: number;
  readonly name?: string;
}

function isService(construct: unknown): construct is ApiObject {
  return ApiObject.isApiObject(construct) && construct.kind === 'Service' && construct.apiVersion === 'v1';
}

/** The object behind a Service construct. Every cdk8s-plus version makes it the default child. */
export function serviceObjectOf(construct: IConstruct | undefined): ApiObject | undefined {
  if (isService(construct)) return construct;
  const child = construct?.node?.defaultChild;
  return child && serviceObjectOf(child);
}

/** The ports that a Service construct has so far. */
export function portsOf(service: IConstruct): readonly ServicePort[] {
  // A cdk8s-plus Service cannot be rendered until it has a port, so it is asked instead.
  const { ports } = service as Untyped;
  return Array.isArray(ports) ? ports : list(serviceObjectOf(service)?.toJson().spec?.ports);
}

const indexes = new WeakMap<Chart, Map<string, ApiObject>>();

function findService(chart: Chart, namespace: string | undefined, name: string): ApiObject | undefined {
  const keyOf = (space: string | undefined, service: string): string => `${space ?? 'default'}/${service}`;
  const key = keyOf(namespace, name);
  if (!indexes.get(chart)?.has(key)) {
    const services = chart.node
      .findAll()
      .filter(isService)
      .filter((service) => service.chart === chart);
    indexes.set(chart, new Map(services.map((service) => [keyOf(service.metadata.namespace, service.name), service])));
  }
  return indexes.get(chart)?.get(key);
}

export interface ServiceNeeds {
  readonly namespace?: string;
  /** By the Service's name. */
  readonly annotations: Record<string, Record<string, string>>;
  /** The Services that were given as constructs, by name. */
  readonly given: ReadonlyMap<string, ApiObject>;
  readonly annotatedElsewhere: boolean;
}

/** Annotates the backend Services at synthesis, so that one known only by name may be defined after the Ingress. */
export function annotateServices(ingress: IConstruct, needs: ServiceNeeds): void {
  const wanted = Object.entries(needs.annotations).filter(([, annotations]) => Object.keys(annotations).length > 0);
  if (wanted.length === 0) return;
  const annotateAll = (): Problem[] =>
    wanted.flatMap(([name, annotations]) => {
      const service = needs.given.get(name) ?? findService(Chart.of(ingress), needs.namespace, name);
      if (service) return annotate(service, annotations);
      return needs.annotatedElsewhere ? [] : [outOfReach(name, annotations)];
    });
  // A plain Chart runs validations alone. Annotating twice changes nothing.
  beforeSynthesis(ingress, annotateAll);
  validateLater(ingress, annotateAll);
}

function annotate(service: ApiObject, annotations: Record<string, string>): Problem[] {
  const present = record(service.metadata.toJson()?.annotations);
  return Object.entries(annotations).flatMap(([key, value]) => {
    if (present[key] === undefined) service.metadata.addAnnotation(key, value);
    if (present[key] === undefined || present[key] === value) return [];
    return [
      {
        id: 'service-annotation-conflict',
        cause:
          `Service ${service.name} needs ${key}: ${JSON.stringify(value)}, ` +
          `but has ${JSON.stringify(present[key])} from its own metadata or another Ingress`,
        fix:
          'give every Ingress of this Service the same timeout, backendProtocol and stickySessions, ' +
          'or give each a Service of its own',
      },
    ];
  });
}

function outOfReach(name: string, annotations: Record<string, string>): Problem {
  const lines = Object.entries(annotations)
    .map(([key, value]) => `\n${key}: ${JSON.stringify(value)}`)
    .join('');
  return {
    id: 'service-not-annotated',
    cause:
      `the controller reads timeout, backendProtocol and stickySessions from Service ${name}, ` +
      `which is not in this chart and needs${lines}`,
    fix:
      'pass the Service as `service`, or add these annotations where it is defined and set ' +
      'servicesAnnotatedElsewhere',
  };
}
