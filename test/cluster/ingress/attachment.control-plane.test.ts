// Random routes and listeners, judged by `check` and by real Traefik, which writes its verdict into each route's status.
import fc from 'fast-check';
import { fileOf } from '../../checks/support';
import { sharedFile } from '../../support/shared';
import { applyObjects, eventually, kubectl, listObjects, waves } from '../harness';
import { startTraefik, traefikObjects } from './bare-traefik';

const API = 'gateway.networking.k8s.io';
const NAMESPACES = ['edge', 'team', 'other'];
const HOSTS = ['example.com', 'a.example.com', 'a.b.example.com', '*.example.com', '*.b.example.com', 'example.org'];

const optional = <T>(...values: T[]) => fc.constantFrom(undefined, ...values);
const listener = fc.record({
  hostname: optional(...HOSTS),
  allowedRoutes: fc.record({
    namespaces: optional<object>(
      { from: 'All' },
      { from: 'All' },
      { from: 'Selector', selector: { matchLabels: { name: 'team' } } },
    ),
    kinds: optional(undefined, undefined, [{ kind: 'GRPCRoute' }]),
  }),
});
const pairs = fc.sample(
  fc.record({
    listeners: fc.uniqueArray(listener, { minLength: 1, maxLength: 2, selector: ({ hostname }) => hostname }),
    namespace: fc.constantFrom(...NAMESPACES),
    sectionName: optional(undefined, 'l0', 'l1'),
    port: optional(undefined, undefined, 8000, 8001),
    hostname: optional(...HOSTS),
  }),
  { seed: 1, numRuns: 120 },
);

const objects = [
  ...NAMESPACES.map((name) => ({ apiVersion: 'v1', kind: 'Namespace', metadata: { name, labels: { name } } })),
  ...pairs.flatMap(({ listeners, namespace, sectionName, port, hostname }, index) => [
    {
      apiVersion: `${API}/v1`,
      kind: 'Gateway',
      metadata: { name: `pair-${index}`, namespace: 'edge' },
      spec: {
        gatewayClassName: 'traefik',
        listeners: listeners.map((each, i) => ({ name: `l${i}`, port: 8000, protocol: 'HTTP', ...each })),
      },
    },
    {
      apiVersion: `${API}/v1`,
      kind: 'HTTPRoute',
      metadata: { name: `pair-${index}`, namespace },
      spec: {
        parentRefs: [{ name: `pair-${index}`, namespace: 'edge', sectionName, port }],
        hostnames: hostname && [hostname],
        rules: [{ filters: [{ type: 'RequestRedirect', requestRedirect: { scheme: 'https' } }] }],
      },
    },
  ]),
];

test('the routes that check calls unattached are those that Traefik does not accept', async () => {
  for (const crds of ['gateway-api-standard', 'traefik']) kubectl(['create', '-f', sharedFile('crds', `${crds}.yaml`)]);
  kubectl(['wait', '--for=condition=Established', 'crd', '--all']);
  applyObjects(...traefikObjects(), ...objects);
  startTraefik();

  const { output } = await waves('check', fileOf(objects), '--format=json');
  const ours = JSON.parse(output).findings.flatMap(({ id, object }) =>
    id === 'route-not-attached' ? object.name : [],
  );
  expect(ours.length).toBeGreaterThan(pairs.length / 4);
  expect(ours.length).toBeLessThan(pairs.length * 0.9);

  const isAccepted = ({ status }) =>
    status?.parents.some(({ conditions }) =>
      conditions.some(({ type, status: is }) => type === 'Accepted' && is === 'True'),
    );
  await eventually(
    () => {
      const refused = listObjects('httproutes').filter((route) => !isAccepted(route));
      expect(refused.map(({ metadata }) => metadata.name).sort()).toEqual(ours.sort());
    },
    { seconds: 120 },
  );
}, 200_000);
