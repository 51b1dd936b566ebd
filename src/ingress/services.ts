import { ApiObject, Chart } from 'cdk8s';
import { Construct, IConstruct } from 'constructs';
import { Problem } from '../chart/declarations';
import { Derived, deriveLater } from '../chart/derived';
import { groupBy, list, memoize, record, Untyped } from '../manifest/json';
import { documentOf } from '../chart/defined';
import { ObjectIndex } from '../model/object-index';
import { targetOf } from '../model/resolve';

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

/** The type and the ports that a Service construct has so far. */
export function specOf(service: IConstruct): { readonly type?: string; readonly ports: readonly ServicePort[] } {
  // A cdk8s-plus Service cannot be rendered until it has a port, so it is asked instead.
  const { type, ports } = Array.isArray((service as Untyped).ports)
    ? (service as Untyped)
    : record(serviceObjectOf(service)?.toJson().spec);
  return { type, ports: list(ports) };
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
export function annotateServices(ingress: Construct, needs: ServiceNeeds): void {
  if (wantedBy(needs).length > 0) deriveLater(ingress, serviceAnnotations, needs);
}

function wantedBy({ annotations }: ServiceNeeds): [string, Record<string, string>][] {
  return Object.entries(annotations).filter(([, wanted]) => Object.keys(wanted).length > 0);
}

/** A Service's own annotation wins, and then that of the first Ingress. Any other value is a conflict. */
function serviceAnnotations(
  ingresses: ReadonlyMap<Construct, ServiceNeeds>,
  defined: readonly ApiObject[],
): Map<Construct, Derived> {
  const byChart = groupBy(defined.filter(isService), ({ chart }) => chart);
  const indexOf = memoize(
    (chart: Chart) => new ObjectIndex((byChart.get(chart) ?? []).map((each) => documentOf(each))),
  );
  const byPath = new Map([...byChart.values()].flat().map((each) => [each.node.path, each]));
  const serviceOf = (chart: Chart, namespace = '', name: string): ApiObject | undefined =>
    byPath.get(targetOf(indexOf(chart), { group: '', kind: 'Service', namespace, name })?.origin.path ?? '');
  const settled = new Map<ApiObject, Record<string, string>>();
  const results = new Map<Construct, Derived>();
  for (const [ingress, needs] of ingresses) {
    const annotations = new Map<ApiObject, Record<string, string>>();
    const errors = wantedBy(needs).flatMap(([name, wanted]) => {
      const service = needs.given.get(name) ?? serviceOf(Chart.of(ingress), needs.namespace, name);
      if (!service) return needs.annotatedElsewhere ? [] : [outOfReach(name, wanted)];
      const present = settled.get(service) ?? record(service.metadata.toJson()?.annotations);
      settled.set(service, { ...wanted, ...present });
      annotations.set(
        service,
        Object.fromEntries(Object.entries(wanted).filter(([key]) => present[key] === undefined)),
      );
      return conflicts(service, wanted, present);
    });
    results.set(ingress, { annotations, errors });
  }
  return results;
}

function conflicts(service: ApiObject, wanted: Record<string, string>, present: Record<string, string>): Problem[] {
  return Object.entries(wanted)
    .filter(([key, value]) => (present[key] ?? value) !== value)
    .map(([key, value]) => ({
      id: 'service-annotation-conflict',
      cause:
        `Service ${service.name} needs ${key}: ${JSON.stringify(value)}, ` +
        `but has ${JSON.stringify(present[key])} from its own metadata or another Ingress`,
      fix:
        'give every Ingress of this Service the same timeout, backendProtocol and stickySessions, ' +
        'or give each a Service of its own',
    }));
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
