import { gateway, route, securityPolicy, web, within } from '../../checks/references/objects';
import { annotated, labelled, object } from '../../support/objects';
import { testHarm } from './cases';
import { ingress } from './objects';

const on = (name: string) => route({ name });
const OPEN = 'guard-removed HTTPRoute/ns/shop: shop.example.com/ can now be reached without';
const MOVES = 'load-balancer-replaced moves from Gateway';

describe('a route that moves between Gateways', () => {
  const internal = gateway('blue');
  internal.spec.infrastructure = { annotations: { 'service.beta.kubernetes.io/aws-load-balancer-scheme': 'internal' } };
  const facing = ['public', 'www'].map((name) =>
    annotated(gateway(name), { 'service.beta.kubernetes.io/aws-load-balancer-scheme': 'internet-facing' }),
  );
  const privateIngress = ingress();
  Object.assign((privateIngress as any).spec, { ingressClassName: 'nginx-internal' });
  const tcp = (name: string) => ({ ...route({ name }, { hostnames: undefined }), kind: 'TCPRoute' });
  const both = [gateway('main'), gateway('external')];
  testHarm([
    [
      'from a private one, by their names alone',
      [on('envoy-internal')],
      [on('envoy')],
      `${OPEN} being in the private`,
      MOVES,
    ],
    ['from an internal load balancer', [internal, on('blue')], [internal, on('green')], OPEN, MOVES],
    [
      'to the one that is named as public',
      [...both, on('main')],
      [...both, on('external')],
      MOVES,
      'guard-removed which seems public',
    ],
    ['between two that face the internet', [...facing, on('public')], [...facing, on('www')], MOVES],
    ['from a private class to one with no telling name', [privateIngress, web], [...both, on('main'), web], OPEN],
    ['of TCP', [tcp('internal')], [tcp('edge')], 'guard-removed does not seem private'],
    ['not at all, while a public one is removed', [...both, on('main')], [gateway('main'), on('main')]],
    ['that gains a public one', [on('internal')], [route([{ name: 'internal' }, { name: 'edge' }])], OPEN],
    ['to a private one', [on('edge')], [on('internal')], MOVES],
  ]);
});

describe('policies are guards of their routes', () => {
  const [edge, other] = [gateway('edge'), gateway('other')];
  const [ofEdge, ofRoute] = [securityPolicy('Gateway', 'edge'), securityPolicy('HTTPRoute', 'shop')];
  const cors = (more = {}) => securityPolicy('HTTPRoute', 'shop', { cors: { allowOrigins: ['*'] }, ...more });
  const selecting = securityPolicy('HTTPRoute', 'none', {
    oidc: {},
    targetSelectors: [{ kind: 'HTTPRoute', matchLabels: { sso: 'yes' } }],
  });
  const byNginx = annotated(ingress(), { 'nginx.ingress.kubernetes.io/auth-secret': 'users' });
  const renamed = { ...on('edge'), metadata: { name: 'store', namespace: 'ns' } };
  const guarded = [edge, on('edge'), ofEdge];
  testHarm([
    ["nginx's password moves to a policy", [byNginx, web], [edge, on('edge'), ofRoute, web]],
    ["or to its Gateway's", [byNginx, web], [...guarded, web]],
    [
      'a route leaves the Gateway that has one',
      [...guarded, other],
      [edge, on('other'), ofEdge, other],
      `${OPEN} authentication`,
      MOVES,
    ],
    [
      'a route is renamed and its policy is not',
      [on('edge'), ofRoute],
      [renamed, ofRoute],
      'guard-removed HTTPRoute/ns/store',
    ],
    [
      'a route loses the label that a policy selects',
      [labelled(on('edge'), { sso: 'yes' }), selecting],
      [on('edge'), selecting],
      OPEN,
    ],
    ["a route's policy takes the place of its Gateway's", guarded, [...guarded, cors()], OPEN],
    [
      'a Gateway goes to a class that enforces none',
      guarded,
      [{ ...edge, spec: { ...edge.spec, gatewayClassName: 'cilium' } }, on('edge'), ofEdge],
      OPEN,
    ],
    [
      'a policy lies in another namespace',
      [byNginx, web],
      [edge, on('edge'), within('other', securityPolicy('HTTPRoute', 'shop', undefined, { namespace: 'ns' })), web],
      OPEN,
    ],
    ['unless it is merged', guarded, [...guarded, cors({ mergeType: 'StrategicMerge' })]],
  ]);
});

describe('a SealedSecret', () => {
  const sealed = (value: string) =>
    object('bitnami.com/v1alpha1', 'SealedSecret', 'db', { spec: { encryptedData: { a: value } } });
  const wide = annotated(sealed('old'), { 'sealedsecrets.bitnami.com/cluster-wide': 'true' });
  const kept = sealed('old');
  testHarm([
    ['that is copied', [kept], [kept, within('other', kept)], 'sealed-for-other-name sealed for ns/db'],
    ['that is sealed anew', [kept], [kept, within('other', sealed('new'))]],
    ['that was sealed for the whole cluster', [wide], [wide, within('other', wide)]],
  ]);
});
