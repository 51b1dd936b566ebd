import { ApiObject, Chart, JsonPatch, Testing } from 'cdk8s';
import {
  ConfigurableIngress,
  ConfigurableIngressProps,
  IngressDialect,
  IngressPathType,
  IngressTls,
  WaveChart,
} from 'cdk8s-waves';
import { originalOf } from '../../src/model/routes/claims';
import { only, waveOf } from '../support/charts';
import { isPromised, isServedOn, objectsOf, partsOf, randomSets, winnerOf } from './random-routes';
import { addService, annotationsOf, errorsOf, newChart, render, SHOP } from './support';

const PREFIX = 'traefik.ingress.kubernetes.io/router.';
const traefik = { className: 'traefik', dialect: IngressDialect.traefik({ strictPrefixMatching: true }) };
const guarded = { ...traefik, basicAuthSecretName: 'users' };
const exact = (path: string) => ({ path, pathType: IngressPathType.EXACT });

/** The probes are in lower case, so a group that ignores case needs no equivalent. */
const regexOf = (pattern: string, flags?: string) => new RegExp(pattern.replaceAll('(?i:', '(?:'), flags);

/** The backends of the best routers for a request, ranked as a Traefik with strictPrefixMatching ranks them. */
function backendsFor(objects: any[], url: string, broken = false): string[] {
  const { scheme, host, path } = partsOf(url);
  const entryPoint = scheme === 'http' ? 'web' : 'websecure';
  const ofIngress = ({ metadata: { annotations = {} }, spec }: any) => {
    if (!(annotations[`${PREFIX}entrypoints`] ?? entryPoint).split(',').includes(entryPoint)) return [];
    if (broken && /basic-auth|allow-list/.test(annotations[`${PREFIX}middlewares`])) return [];
    return spec.rules
      .filter((rule: any) => [undefined, host, host.replace(/^[^.]+/, '*')].includes(rule.host))
      .flatMap((rule: any) =>
        rule.http.paths.flatMap(({ path: own, pathType, backend }: any) => {
          const isExact = pathType === 'Exact';
          if (annotations[`${PREFIX}pathmatcher`]) {
            const name = backend.service.name.replace(/^closed-.*/, 'closed');
            return regexOf(own).test(path) ? [[Number(annotations[`${PREFIX}priority`]), name]] : [];
          }
          if (own !== path && (isExact || !path.startsWith(own.replace(/\/?$/, '/')))) return [];
          const matcher = isExact
            ? `Path("${own}")`
            : own === '/'
              ? 'PathPrefix("/")'
              : `(Path("${own}") || PathPrefix("${own}/"))`;
          const text = (rule.host ? `Host("${rule.host}") && ` : '') + matcher;
          return [[Number(annotations[`${PREFIX}priority`] ?? text.length), backend.service.name]];
        }),
      );
  };
  const holds = (call: string) => {
    const [, matcher, flag, pattern] = /^(\w+)\(`(\(\?i\))?(.*)`\)$/.exec(call)!;
    return regexOf(pattern, flag && 'i').test(matcher === 'HostRegexp' ? host : path);
  };
  // Of equal priorities, an IngressRoute's wins.
  const ofRoute = ({ spec }: any) =>
    spec.routes
      .filter(
        ({ match }: any) => (spec.entryPoints ?? [entryPoint]).includes(entryPoint) && match.split(' && ').every(holds),
      )
      .map(({ priority }: any) => [priority + 0.5, 'closed']);
  const routers = objects.flatMap(
    (each) => ({ Ingress: ofIngress, IngressRoute: ofRoute })[each.kind as string]?.(each) ?? [],
  );
  const best = Math.max(...routers.map(([priority]) => priority));
  return [...new Set(routers.filter(([priority]) => priority === best).map(([, backend]) => backend))];
}

function byHand(chart: Chart, name: string, host: string, path: string, pathType = 'Prefix', annotations = {}) {
  const paths = [{ path, pathType, backend: { service: { name, port: { number: 80 } } } }];
  const spec = { ingressClassName: 'traefik', rules: [{ host, http: { paths } }] };
  return new ApiObject(chart, name, {
    apiVersion: 'networking.k8s.io/v1',
    kind: 'Ingress',
    metadata: { name, annotations },
    spec,
  });
}

const apart = (...args: [string, string, string, string?]) => byHand(Testing.chart(), ...args).toJson();

test('random routes are ranked as the specification says, and close when their guards are gone', () => {
  const wrong = randomSets(3, 16).flatMap((set) => {
    const objects = objectsOf(set);
    return set.urls.filter((url) => {
      const winner = winnerOf(set, url);
      if (!winner || !isPromised(set, winner)) return false;
      const wanted = isServedOn(winner, partsOf(url).scheme) ? winner.backend : 'closed';
      return (
        backendsFor(objects, url).join() !== wanted ||
        (winner.guard && backendsFor(objects, url, true).join() !== 'closed')
      );
    });
  });

  expect(wrong).toEqual([]);
});

describe('beside routes of another app', () => {
  const url = 'http://shop.example.com';

  test.each([
    [undefined, 'shop'],
    [false, 'api'],
  ])(
    'with exclusive: %s, a guard yields to a challenge, and a longer path of its host goes to %s',
    (exclusive, backend) => {
      const challenge = `/.well-known/acme-challenge/${'t'.repeat(43)}`;
      const objects = [
        ...render({ ...guarded, exclusive }),
        apart('api', SHOP.host!, '/a'),
        apart('solver', SHOP.host!, challenge, 'Exact'),
      ];

      expect(['/', '/a', challenge].map((path) => backendsFor(objects, url + path))).toEqual([
        ['shop'],
        [backend],
        ['solver'],
      ]);
    },
  );

  test('a guard beats a wildcard with a longer path, and closes its path when it is broken', () => {
    const objects = [...render(guarded), apart('wide', '*.example.com', '/api/users')];

    expect([false, true].map((broken) => backendsFor(objects, `${url}/api/users`, broken))).toEqual([
      ['shop'],
      ['closed'],
    ]);
  });

  test('a guard beats an open route for the same path, a wider prefix, and a wildcard of ours', () => {
    const wildcard = render({
      ...traefik,
      name: 'wide',
      serviceName: 'wide',
      host: '*.example.com',
      path: '/api/users',
    });

    expect(backendsFor([...render(guarded), apart('old', SHOP.host!, '/'), ...wildcard], `${url}/api/users`)).toEqual([
      'shop',
    ]);
    expect(
      backendsFor([...render({ ...guarded, paths: [exact('/a')] }), apart('wide', SHOP.host!, '/a')], `${url}/a`),
    ).toEqual(['shop']);
  });

  test('an open plain-HTTP Ingress that an earlier version left behind gets no request', () => {
    const tls = IngressTls.fromController();
    const leftover = only(render({ ...traefik, tls, httpsRedirect: false }), 'Ingress', 'shop-http');

    expect(backendsFor([...render({ ...guarded, tls, entryPoints: ['websecure'] }), leftover], `${url}/`)).toEqual([
      'closed',
    ]);
  });

  test.each<[string, ConfigurableIngressProps]>([
    ['a guard', guarded],
    ['a guard with plain HTTP', { ...guarded, tls: IngressTls.fromController(), httpsRedirect: false }],
    ['a private entry point', { ...traefik, entryPoints: ['inner'], dialect: IngressDialect.traefik() }],
  ])('what %s leaves behind is known by the route that it was made from', (_, props) => {
    const open = render({ ...traefik, ...props, path: '/a', basicAuthSecretName: undefined, entryPoints: undefined });
    const names = new Set(open.map(({ metadata }) => metadata.name));
    const left = render({ ...props, path: '/a' }).filter(({ metadata }) => !names.has(metadata.name));

    expect(left.length).toBeGreaterThan(2);
    expect(backendsFor([...open, ...left.filter((each) => !names.has(originalOf(each)))], `${url}/a`, true)).toEqual([
      'shop',
    ]);
  });
});

test('a guard leaves the longer paths that the app has on its host, whoever made them', () => {
  const match = 'Host(`shop.example.com`) && PathPrefix(`/hook`) && Method(`POST`)';
  const objects = render(guarded, (chart) => {
    byHand(chart, 'api', SHOP.host!, '/a.b');
    byHand(chart, 'ping', SHOP.host!, '/ping', 'Exact', { [`${PREFIX}priority`]: '500' });
    const spec = { routes: [{ kind: 'Rule', match, services: [{ name: 'hook', port: 80 }] }] };
    new ApiObject(chart, 'hook', { apiVersion: 'traefik.io/v1alpha1', kind: 'IngressRoute', spec });
  });
  const pattern = regexOf(only(objects, 'Ingress', 'shop-exclusive').spec.rules[0].http.paths[0].path);

  expect(['/a.b', '/a.b/c', '/ping', '/hook/x'].filter((path) => pattern.test(path))).toEqual([]);
  expect(
    ['/', '/a', '/aXb', '/a.bc', '/ping/x', '/pin', '/.well-known/x'].filter((path) => !pattern.test(path)),
  ).toEqual([]);
});

describe('a guarded HTTPRoute', () => {
  const dialect = IngressDialect.gateway({ name: 'edge', servedByTraefik: true });
  const paths = (count: number) => Array.from({ length: count }, (_, index) => ({ path: `/${index}` }));

  test('has room for the rule that stands in', () => {
    const objects = render({ dialect, basicAuthSecretName: 'users', paths: paths(16) });
    const routes = objects.filter(({ kind }) => kind === 'HTTPRoute');

    expect(routes.map(({ spec }) => spec.rules.length).sort()).toEqual([16, 16, 2, 2]);
  });

  test('stops synthesis if its pattern cannot leave out the routes below it', () => {
    const addOpen = (chart: WaveChart) =>
      new ConfigurableIngress(chart, 'open', { ...SHOP, dialect, path: `/${'a'.repeat(90)}` });

    expect(errorsOf({ dialect, basicAuthSecretName: 'users' }, addOpen)).toEqual(['unsupported-feature']);
    expect(errorsOf({ dialect, basicAuthSecretName: 'users', exclusive: false }, addOpen)).toEqual([]);
  });
});

test('an open route gives way to a guarded exact path that was made by hand', () => {
  const objects = render(traefik, (chart) =>
    byHand(chart, 'admin', SHOP.host!, '/a', 'Exact', { [`${PREFIX}middlewares`]: 'sso@file' }),
  );

  expect(['/a', '/b'].map((path) => backendsFor(objects, `http://shop.example.com${path}`))).toEqual([
    ['admin'],
    ['shop'],
  ]);
});

test('open routes that Traefik ranks rightly get no priority and no further object', () => {
  const objects = render({
    ...traefik,
    dialect: IngressDialect.traefik(),
    paths: ['/', '/api', '/api/v1'].map((path) => ({ path })),
  });

  expect(objects).toHaveLength(1);
  expect(annotationsOf(objects, PREFIX)).toEqual({ entrypoints: 'web' });
});

test("a priority of the user's own stays, with the deny route just below it", () => {
  const objects = render({ ...guarded, additionalAnnotations: { [`${PREFIX}priority`]: '500' } });

  expect(annotationsOf(objects, PREFIX).priority).toBe('500');
  expect(only(objects, 'IngressRoute', 'shop-closed-http').spec.routes[0].priority).toBe(499);
});

test.each([
  ['WaveChart', newChart],
  ['Chart', () => new Chart(Testing.app(), 'apps', { namespace: 'store' })],
])(
  'in a %s, a guard that is patched in reaches the copies and gets a deny route, and a certificate is ordered once',
  (_, make) => {
    const chart = make();
    const additionalAnnotations = { 'cert-manager.io/issuer': 'ca' };
    const ingress = new ConfigurableIngress(chart, 'shop', {
      ...SHOP,
      ...traefik,
      paths: [{ path: '/' }, exact('/a')],
      additionalAnnotations,
    });
    ingress.apiObject.addJsonPatch(
      JsonPatch.add(`/metadata/annotations/${PREFIX.replace('/', '~1')}middlewares`, 'sso@file'),
    );

    const objects = Testing.synth(chart);

    expect(annotationsOf(objects, PREFIX, 'Ingress', 'shop-rank-1').middlewares).toBe('sso@file');
    expect(objects.filter(({ metadata }) => metadata.annotations?.['cert-manager.io/issuer'])).toHaveLength(1);
    expect(objects.filter(({ kind }) => kind === 'IngressRoute')).toHaveLength(2);
  },
);

describe.each([
  ['WaveChart', newChart],
  ['Chart', () => new Chart(Testing.app(), 'apps', { namespace: 'store' })],
])('in a %s, an earlier synthesis leaves no trace', (_, make) => {
  const MIDDLEWARES = `${PREFIX}middlewares`;
  const pointer = `/metadata/annotations/${MIDDLEWARES.replace('/', '~1')}`;
  const changes: Record<string, (chart: Chart, ingress: ConfigurableIngress) => unknown> = {
    'a guard is patched out': (_chart, { apiObject }) => apiObject.addJsonPatch(JsonPatch.remove(pointer)),
    'a Middleware becomes a guard': (chart) =>
      ApiObject.of(chart.node.findChild('own')).addJsonPatch(
        JsonPatch.replace('/spec', { basicAuth: { secret: 'a' } }),
      ),
    'a rival route is removed': (chart) => chart.node.tryRemoveChild('wide'),
    'the Ingress that annotates a Service is removed': (chart) => chart.node.tryRemoveChild('shop'),
  };

  test.each(Object.entries(changes))('when %s', (_name, change) => {
    const build = () => {
      const chart = make();
      addService(chart);
      byHand(chart as WaveChart, 'wide', '*.example.com', '/api/users/a-long-path');
      const own = { metadata: { name: 'own' }, spec: { compress: {} } };
      new ApiObject(chart, 'own', { apiVersion: 'traefik.io/v1alpha1', kind: 'Middleware', ...own });
      const ingress = new ConfigurableIngress(chart, 'shop', {
        ...SHOP,
        ...guarded,
        path: '/api',
        stripPrefix: true,
        stickySessions: true,
        additionalAnnotations: { [MIDDLEWARES]: 'store-own@kubernetescrd' },
      });
      return [chart, ingress] as const;
    };
    const [again, fresh] = [build(), build()];
    const before = Testing.synth(again[0]);

    change(...again);
    change(...fresh);

    expect(Testing.synth(again[0])).toEqual(Testing.synth(fresh[0]));
    expect(Testing.synth(again[0])).not.toEqual(before);
  });
});

test('a neighbour that is added after an early plan is seen, and a second synthesis changes nothing', () => {
  const chart = newChart();
  new ConfigurableIngress(chart, 'shop', { ...SHOP, ...guarded });
  chart.plan();
  const other = new WaveChart(chart.node.root, 'other');
  byHand(other, 'wide', '*.example.com', '/api/users');

  const objects = Testing.synth(chart);

  expect(backendsFor([...objects, ...Testing.synth(other)], 'http://shop.example.com/api/users')).toEqual(['shop']);
  expect(Testing.synth(chart)).toEqual(objects);
});

describe('the deny route', () => {
  test('is not applied before its Ingress, which it could outrank', () => {
    const objects = render(guarded);
    expect(waveOf(objects, 'IngressRoute', 'shop-closed')).toBeGreaterThanOrEqual(waveOf(objects, 'Ingress', 'shop'));
  });

  test.each([
    [undefined, [undefined, 'edge']],
    ['', [undefined]],
    ['routes', ['routes']],
  ])('with crdIngressClass %j has the classes %j', (crdIngressClass, classes) => {
    const objects = render({ ...guarded, className: 'edge', dialect: IngressDialect.traefik({ crdIngressClass }) });
    const secure = objects.filter(({ kind, spec }) => kind === 'IngressRoute' && spec.tls);

    expect(secure.map(({ metadata }) => metadata.annotations['kubernetes.io/ingress.class'])).toEqual(classes);
  });

  test('is left out when the only Middleware is seen to be no guard', () => {
    const compress = {
      apiVersion: 'traefik.io/v1alpha1',
      kind: 'Middleware',
      metadata: { name: 'zip' },
      spec: { compress: {} },
    };
    const additionalAnnotations = { [`${PREFIX}middlewares`]: 'store-zip@kubernetescrd' };

    const objects = render({ ...traefik, additionalAnnotations }, (chart) => new ApiObject(chart, 'zip', compress));

    expect(objects.map(({ kind }) => kind)).toEqual(['Middleware', 'Ingress']);
  });
});
