import { labelled, namespace, object } from '../../support/objects';
import { testCases } from '../support';
import { gateway, GATEWAY_API, route, securityPolicy, web, within } from './objects';

const [ERROR, WARNING] = ['error route-not-attached', 'warning route-not-attached'];
const EDGE = { name: 'edge' };
const allowing = (namespaces: object) => within('edge', gateway('edge', { allowedRoutes: { namespaces } }));
const across = route({ ...EDGE, namespace: 'edge' });
const BY_LABEL = allowing({ from: 'Selector', selector: { matchLabels: { public: 'yes' } } });
const wildcard = gateway('edge', { hostname: '*.example.com' });
const forHosts = (...hostnames: string[]) => route(EDGE, { hostnames });

describe('a route and its listeners', () =>
  testCases([
    ['a Gateway that is not in the input', [across]],
    ['its own namespace', [route(EDGE), gateway('edge')]],
    ['another namespace', [across, within('edge', gateway('edge'))], ERROR, 'its own namespace alone'],
    ['all namespaces', [across, allowing({ from: 'All' })]],
    ['a namespace with the label', [across, BY_LABEL, labelled(namespace('ns'), { public: 'yes' })]],
    ['a namespace without it', [across, BY_LABEL, namespace('ns')], WARNING, 'label the namespace'],
    ['a namespace whose labels are not known', [across, BY_LABEL]],
    [
      'a listener that is not there',
      [route({ ...EDGE, sectionName: 'https' }), gateway('edge')],
      ERROR,
      'did you mean http?',
    ],
    ['a port that is not there', [route({ ...EDGE, port: 443 }), gateway('edge')], ERROR, 'use 80'],
    ['a listener for TCP', [route(EDGE), gateway('edge', { protocol: 'TCP' })], ERROR, 'takes no HTTPRoute'],
    ['a name several labels under a wildcard', [forHosts('a.b.example.com'), wildcard]],
    ['a wildcard over the name', [forHosts('*.example.com'), gateway('edge', { hostname: 'a.example.com' })]],
    ['the bare domain', [forHosts('example.com'), wildcard], ERROR, 'not for example.com'],
    [
      'the same beside a name that is served',
      [forHosts('example.com', 'www.example.com'), wildcard],
      WARNING,
      'for example.com:',
    ],
    [
      'one parent of two',
      [route([EDGE, { name: 'other' }]), gateway('edge'), gateway('other', { hostname: 'a.example.org' })],
      WARNING,
      'Gateway/ns/other',
    ],
  ]));

describe('another namespace needs a grant', () => {
  const sending = within(
    'team',
    route(EDGE, { rules: [{ backendRefs: [{ name: 'web', namespace: 'ns', port: 443 }] }] }),
  );
  const grant = (from: string, to: object = {}) =>
    object(`${GATEWAY_API}/v1beta1`, 'ReferenceGrant', 'a', {
      spec: {
        from: [{ group: GATEWAY_API, kind: 'HTTPRoute', namespace: from }],
        to: [{ group: '', kind: 'Service', ...to }],
      },
    });
  const REFUSED = 'warning reference-not-granted';
  testCases([
    ['a namespace that is not in the input', [sending]],
    ['with none', [sending, web], REFUSED, 'from HTTPRoute in team to Service'],
    ['with one', [sending, web, grant('team')]],
    ['with one for others', [sending, web, grant('others')], REFUSED],
    ['with one for another Service', [sending, web, grant('team', { name: 'api' })], REFUSED],
  ]);
});

const selecting = (access: string) =>
  securityPolicy('HTTPRoute', 'staff', {
    basicAuth: { users: { name: 'users' } },
    targetRefs: undefined,
    targetSelectors: [{ kind: 'HTTPRoute', matchLabels: { access } }],
  });

describe('a policy', () =>
  testCases([
    [
      'for a sibling of a route that has its own',
      [route(EDGE), securityPolicy('HTTPRoute', 'shop'), securityPolicy('HTTPRoute', 'ship')],
    ],
    ['on its route', [route(EDGE), securityPolicy('HTTPRoute', 'shop')]],
    [
      'whose slip leaves the route open',
      [route(EDGE), securityPolicy('HTTPRoute', 'shpo')],
      'error dangling-reference',
      'did you mean shop?',
    ],
    [
      'on a listener that is not there',
      [gateway('edge'), securityPolicy('Gateway', 'edge', undefined, { sectionName: 'web' })],
      'error dangling-reference',
      'no effect',
    ],
    [
      'on such a listener, if it guards nothing',
      [gateway('edge'), securityPolicy('Gateway', 'edge', { cors: {} }, { sectionName: 'web' })],
      'warning dangling-reference',
    ],
    [
      'in another namespace than its route',
      [route(EDGE), within('edge', securityPolicy('HTTPRoute', 'shop'))],
      'error dangling-reference',
    ],
    ['that selects its route', [labelled(route(EDGE), { access: 'staff' }), selecting('staff')]],
    [
      'whose selector has a slip',
      [labelled(route(EDGE), { access: 'staff' }), selecting('staf')],
      'error selects-nothing',
    ],
  ]));
