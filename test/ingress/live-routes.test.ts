import { IngressDialect, IngressTls } from 'cdk8s-waves';
import { outrankedGuards } from '../../src/checks/routes/route-order';
import { ingress } from './hand-made';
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

  test('stop a guard that they would outrank, until it is exclusive', () => {
    expect(found(render(guarded), [wildcard])).toContainEqual(expect.stringMatching(/^error set exclusive: true/));
    expect(found(render({ ...guarded, exclusive: true }), [wildcard])).toEqual([]);
  });

  test('do not stop one for a longer path of its own host, or for its own earlier self', () => {
    const earlier = render({ ...guarded, basicAuthSecretName: undefined });
    expect(found(render(guarded), [ingress('api', 'traefik', 'shop.example.com/api'), ...earlier])).toEqual([]);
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
