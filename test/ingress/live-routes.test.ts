import { IngressDialect, IngressTls } from 'cdk8s-waves';
import { outrankedGuards } from '../../src/checks/routes/live';
import { ingress, ingressClass } from './hand-made';
import { render } from './support';

describe('routes that only the cluster has', () => {
  const documents = (objects: any[]) => objects.map((body) => ({ body, origin: {} }));
  const guarded = {
    className: 'traefik',
    dialect: IngressDialect.traefik(),
    tls: IngressTls.fromController(),
    basicAuthSecretName: 'users',
  };
  const found = (ours: any[], live: any[]) =>
    outrankedGuards(documents(ours), documents(live)).map(({ severity, fix }) => `${severity} ${fix}`);
  const wildcard = ingress('wide', 'traefik', '*.example.com/api/users');

  const api = ingress('api', 'traefik', 'shop.example.com/api');

  test('stop a guard that they would outrank only if it is not exclusive', () => {
    expect(found(render({ ...guarded, exclusive: false }), [wildcard])).toContainEqual(
      expect.stringMatching(/^error set exclusive: true/),
    );
    expect(found(render(guarded), [wildcard])).toEqual([]);
  });

  test('stop a guard that would newly take a longer path of its host', () => {
    expect(found(render(guarded), [api])).toContainEqual(expect.stringMatching(/^error .*exclusive: false/));
    expect(found(render(guarded), [api, ...render(guarded)])).not.toContainEqual(expect.stringMatching(/^error/));
    expect(found(render({ ...guarded, exclusive: false }), [api])).toEqual([]);
  });

  test('do not stop one for a challenge, for the guard of another app, or for its own earlier self', () => {
    const earlier = render({ ...guarded, basicAuthSecretName: undefined });
    const solver = ingress('solver', 'traefik', '=shop.example.com/.well-known/acme-challenge/token');
    const another = render({ ...guarded, name: 'admin', path: '/admin' });

    expect(found(render(guarded), [solver, ...another, ...earlier])).toEqual([]);
  });

  test("stop a guard on a class of the cluster's that ignores it", () => {
    const edge = (controller: string) =>
      found(render({ ...guarded, className: 'edge' }), [ingressClass('edge', controller)]);

    expect(edge('k8s.io/ingress-nginx')).toContainEqual(expect.stringMatching(/^error write the guard/));
    expect(edge('traefik.io/ingress-controller')).toEqual([]);
  });

  test("stop an alias that would open the cluster's guarded Ingresses", () => {
    const alias = ingressClass('nginx', 'traefik.io/ingress-controller');
    const theirs = ingress('wiki', 'nginx', 'wiki.io/', { 'nginx.ingress.kubernetes.io/auth-url': 'http://sso' });

    expect(found([alias], [theirs])).toEqual([expect.stringMatching(/^error first write those guards/)]);
    expect(found([alias], [ingress('wiki', 'nginx', 'wiki.io/')])).toEqual([]);
  });

  test('stop a private host that they would serve in public', () => {
    const inside = render({ ...guarded, basicAuthSecretName: undefined, entryPoints: ['inner'] });

    expect(found(inside, [ingress('all', 'traefik', '*.example.com/ shop')])).toEqual([
      expect.stringMatching(/^error/),
    ]);
    expect(found(inside, [ingress('all', 'traefik', '*.example.com/ other')])).toEqual([]);
  });

  test('stop a guard whose Ingress has left an open copy behind', () => {
    const earlier = render({
      ...guarded,
      basicAuthSecretName: undefined,
      paths: [{ path: '/' }, { path: '/a', pathType: 'Exact' as any }],
    });
    expect(found(render(guarded), earlier)).toEqual(['error delete it, or apply with --prune']);
  });
});
