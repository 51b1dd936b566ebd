// Random sets of routes, and a model of the Ingress specification that shares no code with the library.
import { ApiObject, Testing } from 'cdk8s';
import * as current from 'cdk8s-waves';

export interface Rule {
  readonly host?: string;
  readonly path: string;
  readonly exact: boolean;
  readonly backend: string;
  readonly guard?: 'password' | 'allow-list';
  readonly strips: boolean;
  readonly schemes: 'http' | 'https' | 'both' | 'redirect';
  /** A ConfigurableIngress or a plain Ingress in the app, or either of them applied apart from it. */
  readonly maker: 'library' | 'hand' | 'library-apart' | 'hand-apart';
}

export interface RouteSet {
  readonly domain: string;
  /** The rules of each Ingress. */
  readonly ingresses: Rule[][];
  readonly urls: string[];
  /** Whether the dialect is told that Traefik has `strictPrefixMatching`. */
  readonly knowsTraefik: boolean;
}

function generator(seed: number) {
  const next = () => (seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32;
  return <T>(...choices: T[]): T => choices[Math.floor(next() * choices.length)];
}

export function randomSets(seed: number, count: number): RouteSet[] {
  const pick = generator(seed);
  return Array.from({ length: count }, (_, index) => {
    const id = `s${seed}x${index}z`;
    const domain = `${id}.example.com`;
    const apart = index % 4 === 3;
    // A rule with no host reaches every set, so it keeps below a path that only this set has.
    const ownPaths = [`/${id}`, `/${id}/v1`];
    const paths = ['/', '/', '/admin', '/admin/x', '/admin/x/a-rather-long-segment', '/api', '/api/v1', ...ownPaths];
    const taken = new Set<string>();
    const ingresses = Array.from({ length: pick(3, 4, 5) }, () => {
      const maker = pick<Rule['maker']>(
        'library',
        'library',
        'library',
        ...(apart ? (['hand-apart', 'library-apart'] as const) : (['hand'] as const)),
      );
      const byHand = maker.startsWith('hand');
      const shared = {
        maker,
        guard: maker === 'library' ? pick(undefined, undefined, 'password', 'password', 'allow-list') : undefined,
        strips: !byHand && pick(true, false, false, false),
        schemes: byHand ? 'both' : pick('redirect', 'both', 'both', 'http', 'https'),
      } as Omit<Rule, 'path' | 'exact' | 'backend'>;
      const anyHost = () =>
        pick(`staff.${domain}`, `staff.${domain}`, `a.${domain}`, `*.${domain}`, `*.${domain}`, undefined);
      const first = anyHost();
      return Array.from({ length: pick(1, 1, 2, 3) }).flatMap((): Rule[] => {
        const host = shared.strips ? first : pick(first, first, anyHost());
        const path = pick(...(host ? paths : ownPaths));
        const exact = !shared.strips && pick(true, false, false);
        const key = `${host} ${path} ${exact}`;
        if (taken.has(key)) return [];
        return [{ ...shared, host, path, exact, backend: `backend-${taken.add(key).size - 1}` }];
      });
    }).filter((rules) => rules.length > 0);

    const used = [...new Set(['/', ...ingresses.flat().map(({ path }) => path)])];
    const probes = used.flatMap((path) =>
      path === '/' ? [path, '/other'] : [path, `${path}/`, `${path}/y`, `${path}-docs`],
    );
    const urls = ['staff', 'a', 'other', 'deep.other'].flatMap((label) =>
      probes.map((path) => `${pick('http', 'https')}://${label}.${domain}${path}`),
    );
    return { domain, ingresses, urls, knowsTraefik: index % 2 === 0 };
  });
}

function addByHand(chart: current.WaveChart, name: string, rules: Rule[]): void {
  const spec = {
    ingressClassName: 'traefik',
    rules: rules.map(({ host, path, exact, backend }) => ({
      host,
      http: {
        paths: [
          { path, pathType: exact ? 'Exact' : 'Prefix', backend: { service: { name: backend, port: { number: 80 } } } },
        ],
      },
    })),
  };
  new ApiObject(chart, name, { apiVersion: 'networking.k8s.io/v1', kind: 'Ingress', metadata: { name }, spec });
}

/** The objects of a set, as one version of the library writes them. Its Ingresses are spread over unrelated charts. */
export function objectsOf({ domain, ingresses, knowsTraefik }: RouteSet, library = current): any[] {
  const { ConfigurableIngress, IngressDialect, IngressPathType, IngressTls, WaveChart } = library;
  const [app, otherApp] = [Testing.app(), Testing.app()];
  const charts = [app, app, otherApp].map((each, index) => new WaveChart(each, `c${index}`, { namespace: 'default' }));
  const hasUnseen = ingresses.some(([{ maker }]) => maker.endsWith('apart'));
  ingresses.forEach((rules, index) => {
    const [{ maker, guard, strips, schemes }] = rules;
    const chart = charts[maker.endsWith('apart') ? 2 : index % 2];
    const name = `${domain.split('.')[0]}-${index}`;
    if (maker.startsWith('hand')) return addByHand(chart, name, rules);
    new ConfigurableIngress(chart, name, {
      className: 'traefik',
      dialect: IngressDialect.traefik({ seesClientAddress: true, ...(knowsTraefik && { strictPrefixMatching: true }) }),
      paths: rules.map(({ host, path, exact, backend }) => ({
        host,
        path,
        pathType: exact ? IngressPathType.EXACT : IngressPathType.PREFIX,
        serviceName: backend,
        servicePort: 80,
      })),
      tls: schemes === 'http' ? IngressTls.none() : IngressTls.fromController(),
      httpsRedirect: schemes === 'both' ? false : undefined,
      annotations:
        schemes === 'https' ? { 'traefik.ingress.kubernetes.io/router.entrypoints': 'websecure' } : undefined,
      stripPrefix: strips,
      basicAuthSecretName: guard === 'password' ? 'users' : undefined,
      allowedCidrs: guard === 'allow-list' ? ['10.0.0.0/8'] : undefined,
      // By default only a guard on plain hosts outranks the routes of other apps.
      ...(guard && hasUnseen && rules.some(({ host }) => !host || host.startsWith('*')) && { exclusive: true }),
    });
  });
  return charts.flatMap((chart) => Testing.synth(chart));
}

export function partsOf(url: string) {
  const [, scheme, host, path] = /^(\w+):\/\/([^/]+)(.*)$/.exec(url)!;
  return { scheme, host, path };
}

export function isServedOn({ schemes }: Rule, scheme: string): boolean {
  return schemes === scheme || schemes === 'both' || schemes === 'redirect';
}

/**
 * The rule that the specification gives a request to. A guarded rule keeps its place on a scheme that it does not
 * serve.
 */
export function winnerOf({ ingresses }: RouteSet, url: string): Rule | undefined {
  const { scheme, host, path } = partsOf(url);
  const segments = (text: string) => text.split('/').filter(Boolean);
  const matches = (rule: Rule) =>
    rule.exact ? rule.path === path : segments(rule.path).every((segment, index) => segments(path)[index] === segment);
  for (const wanted of [host, host.replace(/^[^.]+/, '*'), undefined]) {
    const found = ingresses
      .flat()
      .filter((rule) => rule.host === wanted && matches(rule) && (rule.guard || isServedOn(rule, scheme)))
      .sort((a, b) => Number(b.exact) - Number(a.exact) || b.path.length - a.path.length);
    if (found.length > 0) return found[0];
  }
  return undefined;
}

/** Whether the library answers for the outcome: it cannot move a route made by hand, nor know of one made apart. */
export function isPromised({ ingresses }: RouteSet, winner: Rule | undefined): boolean {
  if (ingresses.some(([{ maker }]) => maker.endsWith('apart'))) return winner?.guard !== undefined;
  return winner?.maker !== 'hand';
}
