// Valid objects of the Gateway API, and random changes to them that follow their schemas.
import fc from 'fast-check';
import { fitting } from './resources';

const backendRefs = [{ name: 'web', port: 80 }];
const parentRefs = [
  { name: 'edge', sectionName: 'web' },
  { name: 'edge', namespace: 'other', sectionName: 'web' },
];
const tls = { mode: 'Terminate', certificateRefs: [{ name: 'tls' }] };
const setHeader = { type: 'RequestHeaderModifier', requestHeaderModifier: { set: [{ name: 'a', value: 'b' }] } };
const mirror = { type: 'RequestMirror', requestMirror: { backendRef: backendRefs[0], fraction: { numerator: 5 } } };
const rewrite = { type: 'URLRewrite', urlRewrite: { path: { type: 'ReplacePrefixMatch', replacePrefixMatch: '/' } } };

export const SPECS: [kind: string, spec: object][] = [
  [
    'HTTPRoute',
    {
      parentRefs,
      hostnames: ['shop.example.com'],
      rules: [
        { matches: [{ path: { type: 'PathPrefix', value: '/api' } }], filters: [rewrite, setHeader], backendRefs },
        { timeouts: { request: '10s', backendRequest: '5s' }, filters: [mirror], backendRefs },
      ],
    },
  ],
  ['HTTPRoute', { rules: [{ filters: [{ type: 'RequestRedirect', requestRedirect: { scheme: 'https' } }] }] }],
  [
    'Gateway',
    {
      gatewayClassName: 'edge',
      addresses: [{ value: '192.0.2.1' }, { type: 'Hostname', value: 'edge.example.com' }],
      infrastructure: { labels: { 'example.com/team': 'web' } },
      listeners: [
        { name: 'web', protocol: 'HTTP', port: 80 },
        { name: 'secure', protocol: 'HTTPS', port: 443, hostname: '*.example.com', tls },
        { name: 'raw', protocol: 'TCP', port: 5432 },
      ],
    },
  ],
  ['GRPCRoute', { parentRefs, rules: [{ matches: [{ method: { service: 'a.B', method: 'Get' } }], backendRefs }] }],
  ['TLSRoute', { parentRefs, hostnames: ['db.example.com'], rules: [{ backendRefs }] }],
  [
    'BackendTLSPolicy',
    {
      targetRefs: [{ group: '', kind: 'Service', name: 'web' }],
      validation: { hostname: 'web.example.com', wellKnownCACertificates: 'System' },
    },
  ],
];

const TEXTS = ['', 'web', 'api', '/a//b', '/a/../b', '/a#b', '/%2f', '/a b', 'HTTP', 'HTTPS', 'TLS', 'UDP', '0s', '1h'];
const HOSTS = ['192.0.2.1', '192.0.2.300', '2001:db8::1', '010.0.0.1', '*.example.com', 'Shop.example.com'];
const VALUES = [...TEXTS, ...HOSTS, 'IPAddress', 0, 80, 443, 500, 70000, true, null, [], {}];

type Place = { holder: any; key: string; schema: any };

function placesIn(holder: any, schema: any): Place[] {
  if (typeof holder !== 'object' || holder === null) return [];
  const keys = new Set([...Object.keys(holder), ...Object.keys((!Array.isArray(holder) && schema.properties) || {})]);
  return [...keys].flatMap((key) => {
    const inner = schema.items ?? schema.properties?.[key] ?? schema.additionalProperties ?? {};
    return [{ holder, key, schema: inner }, ...placesIn(holder[key], inner)];
  });
}

function drawn(schema: any, seed: number): unknown {
  try {
    return JSON.parse(JSON.stringify(fc.sample(fitting(schema), { seed, numRuns: 1 })[0]));
  } catch {
    // None of the sample texts fits one of its patterns.
    return 'web';
  }
}

const CHANGES: ((place: Place, n: number) => unknown)[] = [
  ({ holder, key, schema }, n) => (holder[key] = drawn(schema, n)),
  ({ holder, key, schema }, n) => (holder[key] = drawn(schema, n)),
  ({ holder, key }, n) => (holder[key] = structuredClone(VALUES[n % VALUES.length])),
  ({ holder, key }) => (Array.isArray(holder) ? holder.splice(Number(key), 1) : delete holder[key]),
  ({ holder, key }) =>
    Array.isArray(holder) ? holder.push(structuredClone(holder[Number(key)])) : (holder[`${key}s`] = holder[key]),
];

/** The spec with one or two changes, which may or may not break it. */
export function changed(spec: object, schema: any): fc.Arbitrary<object> {
  const change = fc.record({ make: fc.constantFrom(...CHANGES), at: fc.nat(), n: fc.nat() });
  return fc.array(change, { minLength: 1, maxLength: 2 }).map((changes) => {
    const copy = JSON.parse(JSON.stringify(spec));
    for (const { make, at, n } of changes) {
      const places = placesIn(copy, schema);
      make(places[at % places.length], n);
    }
    return JSON.parse(JSON.stringify(copy));
  });
}
