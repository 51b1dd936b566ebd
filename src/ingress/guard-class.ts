// A controller ignores another's annotations in silence, and an ignored guard lets everyone in.
import { ApiObject, Chart } from 'cdk8s';
import { Construct } from 'constructs';
import { Problem } from '../chart/declarations';
import { documentOf } from '../chart/defined';
import { Derived, deriveLater } from '../chart/derived';
import { memoize, text } from '../manifest/json';
import { defaultClasses } from '../model/candidates';
import { ObjectIndex } from '../model/object-index';
import { LEGACY_CLASS, NETWORKING } from '../model/references/routes';
import { mayRead, suggestsAnother } from '../model/routes/guard-readers';
import { IngressRequest } from './dialect';

interface GuardedIngress {
  readonly dialect: string;
  readonly request: IngressRequest;
}

/** Why another controller than the dialect's may serve it, by the classes of one cluster. */
function doubtAbout({ dialect, request }: GuardedIngress, classes: ObjectIndex): string | undefined {
  const name = request.className ?? request.annotations[LEGACY_CLASS];
  // The old annotation does not go by an IngressClass. Traefik gives `nginx` there to a provider that has no Middlewares.
  const named = request.className && classes.find(NETWORKING, 'IngressClass', '', request.className);
  const defined = name === undefined ? defaultClasses(classes) : named ? [named] : [];
  const foreign = defined.find(({ body }) => !mayRead(text(body.spec?.controller), dialect));
  if (foreign) return `the class ${foreign.name} belongs to ${foreign.body.spec.controller}`;
  if (defined.length > 0) return undefined;
  if (name === undefined) return 'with no class it may be served by another controller';
  return suggestsAnother(name, dialect) ? `the class ${name} suggests another controller` : undefined;
}

function ignoredGuards(
  constructs: ReadonlyMap<Construct, GuardedIngress>,
  defined: readonly ApiObject[],
  clustersOfApp: () => readonly (readonly Chart[])[],
): Map<Construct, Derived> {
  const classes = defined.filter(({ kind, apiGroup }) => kind === 'IngressClass' && apiGroup === NETWORKING);
  const indexOf = (objects: readonly ApiObject[]): ObjectIndex =>
    new ObjectIndex(objects.map((each) => documentOf(each, each.toJson())));
  const clusters = (classes.length > 0 ? clustersOfApp() : []).map((charts) => ({
    charts: new Set(charts),
    classes: indexOf(classes.filter(({ chart }) => charts.includes(chart))),
  }));
  const classesAround = memoize((chart: Chart) =>
    classes.length > 0 ? clusters.filter(({ charts }) => charts.has(chart)).map((each) => each.classes) : [indexOf([])],
  );
  const errorsOf = (scope: Construct, ingress: GuardedIngress): Problem[] => {
    const [doubt] = classesAround(Chart.of(scope)).flatMap((index) => doubtAbout(ingress, index) ?? []);
    if (!doubt) return [];
    const cause = `access is restricted in the ${ingress.dialect} dialect, but ${doubt}, which would let everyone in`;
    const fix = `set controller, or set className to a class that ${ingress.dialect} serves; if this one is, waive this`;
    return [{ id: 'guard-may-be-ignored', cause, fix, isWaivable: true }];
  };
  return new Map([...constructs].map(([scope, ingress]) => [scope, { errors: errorsOf(scope, ingress) }]));
}

/** Stops synthesis unless the class of a guarded Ingress fits its dialect. The app's IngressClasses have the last word. */
export function checkGuardClass(scope: Construct, dialect: string, request: IngressRequest): void {
  deriveLater(scope, ignoredGuards, { dialect, request });
}
