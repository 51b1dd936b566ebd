import { App } from 'cdk8s';
import { Deployment, Namespaces, NetworkPolicyPort, PodConnectionsIsolation, Pods } from 'cdk8s-plus-28';
import { WaveChart } from 'cdk8s-waves';
import { edited } from '../../change/update-cases';
import { clusterObject, labelled, namespace, object, service, webhookConfiguration } from '../../support/objects';
import { Case, testCases } from '../support';
import { MAIN, POD, web } from './objects';

const policy = (direction: string, rules: object[], name = 'web') =>
  object('networking.k8s.io/v1', 'NetworkPolicy', name, {
    spec: { podSelector: { matchLabels: { app: 'web' } }, policyTypes: [direction], [direction.toLowerCase()]: rules },
  });
const named = (name: string) => ({ namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': name } } });
const having = (labels: object) => ({ namespaceSelector: { matchLabels: labels } });
const pods = (labels: object) => ({ podSelector: { matchLabels: labels } });

describe('DNS', () => {
  const CUT = 'warning policy-cuts-dns';
  const egress = (...rules: object[]) => [web(), policy('Egress', rules)];
  const [UDP, HTTPS] = [[{ port: 53, protocol: 'UDP' }], { ports: [{ port: 443 }] }];
  const inSystem = (rules: object[]) =>
    edited(policy('Ingress', rules), { 'metadata.namespace': 'kube-system', 'spec.podSelector': {} });
  const PRIVATE = ['10.0.0.0/8', '172.16.0.0/12', '192.168.0.0/16'];
  const cilium = object('cilium.io/v2', 'CiliumNetworkPolicy', 'dns', {
    spec: { endpointSelector: {}, egress: [{ toEntities: ['cluster'] }] },
  });
  testCases([
    ['egress to one port', egress(HTTPS), CUT, 'Deployment/ns/web'],
    ['and to DNS', egress(HTTPS, { ports: UDP })],
    ['DNS by another policy', [...egress(HTTPS), policy('Egress', [{ to: [named('kube-system')] }], 'dns')]],
    ['DNS by another kind of policy', [...egress(HTTPS), cilium]],
    ['port 53 over TCP alone', egress({ ports: [{ port: 53 }] }), CUT, 'over UDP'],
    ['a range of ports', egress({ ports: [{ port: 1, endPort: 100, protocol: 'UDP' }] })],
    ['the port by its name', egress({ ports: [{ port: 'dns', protocol: 'UDP' }] })],
    ["OpenShift's port", egress({ to: [named('openshift-dns')], ports: [{ port: 5353, protocol: 'UDP' }] })],
    ['the DNS pods, in the wrong namespace', egress({ to: [pods({ 'k8s-app': 'kube-dns' })], ports: UDP }), CUT],
    ['the DNS pods, in any namespace', egress({ to: [{ namespaceSelector: {}, ...pods({ 'k8s-app': 'kube-dns' }) }] })],
    ['other pods, in any namespace', egress({ to: [{ namespaceSelector: {}, ...pods({ app: 'api' }) }] }), CUT],
    [
      'a resolver beside it',
      [
        ...egress({ to: [pods({ app: 'cache' })], ports: UDP }),
        web({ [`${MAIN}.ports`]: [{ containerPort: 53, protocol: 'UDP' }] }, 'cache'),
      ],
    ],
    ['a misspelt namespace', egress({ to: [named('kube-sytem')], ports: UDP }), CUT],
    [
      'a label that someone may have set',
      egress({ to: [{ namespaceSelector: { matchLabels: { name: 'system' } } }], ports: UDP }),
    ],
    [
      'the label of another namespace',
      [...egress({ to: [having({ team: 'db' })] }), labelled(namespace('db'), { team: 'db' })],
      CUT,
    ],
    ['a label that no namespace here has', egress({ to: [having({ team: 'db' })] })],
    ['the name of another namespace, as a label', egress({ to: [having({ name: 'istio-system' })] }), CUT],
    ['the name of the system, as a label', egress({ to: [having({ name: 'kube-system' })] })],
    [
      'a label that kube-system has too',
      [
        ...egress({ to: [having({ team: 'db' })] }),
        ...['db', 'kube-system'].map((name) => labelled(namespace(name), { team: 'db' })),
      ],
    ],
    [
      'a label that hints at the system',
      [...egress({ to: [having({ tier: 'system' })] }), labelled(namespace('db'), { tier: 'system' })],
    ],
    [
      'all namespaces but some',
      [
        ...egress({ to: [{ namespaceSelector: { matchExpressions: [{ key: 'team', operator: 'DoesNotExist' }] } }] }),
        namespace('db'),
      ],
    ],
    ...['192.168.1.50/32', '10.20.30.0/24', 'fd00::5/128'].map((cidr): Case => [
      `only ${cidr}`,
      egress({ to: [{ ipBlock: { cidr } }] }),
      CUT,
    ]),
    ...['10.96.0.10/32', '169.254.20.10/32', '10.42.0.0/24'].map((cidr): Case => [
      `only ${cidr}`,
      egress({ to: [{ ipBlock: { cidr } }] }),
    ]),
    ['an address', egress({ to: [{ ipBlock: { cidr: '169.254.20.10/32' } }], ports: UDP })],
    ['one public range', egress({ to: [{ ipBlock: { cidr: '203.0.113.0/24' } }] }), CUT],
    ['a private range', egress({ to: [{ ipBlock: { cidr: '10.0.0.0/8' } }] })],
    ['the internet alone', egress({ to: [{ ipBlock: { cidr: '0.0.0.0/0', except: PRIVATE } }] }), CUT],
    ['nothing, for a pod that calls nothing', egress()],
    [
      'nothing, for a pod that calls by name',
      [web({ [`${MAIN}.env`]: [{ name: 'DB', value: 'db:5432' }] }), policy('Egress', [])],
      CUT,
    ],
    ["a pod on the host's network", [web({ [`${POD}.hostNetwork`]: true }), policy('Egress', [HTTPS])]],
    ['other pods', [web({}, 'api'), policy('Egress', [HTTPS])]],
    ['ingress to kube-system, denied', inSystem([]), CUT, "the cluster's DNS pods"],
    [
      'ingress to kube-system, for one client',
      inSystem([{ from: [{ ...named('ns'), ...pods({ app: 'web' }) }], ports: UDP }]),
      CUT,
    ],
    ['ingress to kube-system, for DNS', inSystem([{ from: [{ namespaceSelector: {} }], ports: UDP }])],
    ['ingress alone', [web(), policy('Ingress', [HTTPS])]],
  ]);

  test("cdk8s-plus's allowTo cuts it at synthesis, and the fix in the message mends that", () => {
    const chart = new WaveChart(new App(), 'shop', { namespace: 'shop' });
    const [workload, api] = ['web', 'api'].map(
      (id) => new Deployment(chart, id, { containers: [{ image: id, portNumber: 80 }] }),
    );
    workload.connections.allowTo(api);
    const [warning, ...others] = chart.plan().warnings;
    expect([warning.id, others]).toEqual(['policy-cuts-dns', []]);

    const library = { workload, Pods, Namespaces, NetworkPolicyPort, PodConnectionsIsolation };
    const [code] = /workload\.connections.*\)/.exec(warning.fix)!;
    new Function(...Object.keys(library), code).apply(chart, Object.values(library));
    expect(chart.plan().warnings).toEqual([]);
  });
});

describe('webhooks and Services', () => {
  const CUT = 'warning policy-cuts-webhook';
  const server = web({ [`${MAIN}.ports`]: [{ name: 'https', containerPort: 9443 }] });
  const served = (targetPort: unknown = 9443) => [server, service('web', { ports: [{ port: 443, targetPort }] })];
  const configuration = webhookConfiguration('web', 'example.com', ['widgets'], {
    sideEffects: 'None',
    admissionReviewVersions: ['v1'],
  });
  const api = clusterObject('apiregistration.k8s.io/v1', 'APIService', 'v1.example.com', {
    spec: {
      group: 'example.com',
      version: 'v1',
      groupPriorityMinimum: 1,
      versionPriority: 1,
      service: { name: 'web', namespace: 'ns' },
    },
  });
  const opens = (port: unknown, ...from: object[]) => policy('Ingress', [{ ports: [{ port }], from }]);
  testCases([
    ["the Service's port", [...served(), configuration, opens(443)], CUT, "443, which is the Service's port"],
    ["the pod's port", [...served(), configuration, opens(9443)]],
    ["the pod's port by name", [...served(), configuration, opens('https')]],
    ['a Service that names it', [...served('https'), configuration, opens(9443)]],
    ['nothing', [...served('https'), configuration, policy('Ingress', [])], CUT, 'port 9443'],
    ['the port, to neighbours alone', [...served(), configuration, opens(9443, { podSelector: {} })], CUT],
    ['the port, to the control plane', [...served(), configuration, opens(9443, named('kube-system'))]],
    [
      'the port, to another namespace',
      [...served(), configuration, opens(9443, having({ team: 'ops' })), labelled(namespace('ops'), { team: 'ops' })],
      CUT,
    ],
    [
      'the port, to a label that kube-system may have',
      [...served(), configuration, opens(9443, having({ webhook: 'enabled' }))],
    ],
    [
      'the port, in a range',
      [...served(), configuration, policy('Ingress', [{ ports: [{ port: 9000, endPort: 9999 }] }])],
    ],
    ['the port, by a second policy', [...served(), configuration, opens(443), policy('Ingress', [{}], 'all')]],
    ['the port, to some addresses', [...served(), configuration, opens(9443, { ipBlock: { cidr: '10.0.0.0/8' } })]],
    [
      "a server on the host's network",
      [edited(server, { [`${POD}.hostNetwork`]: true }), served()[1], configuration, opens(443)],
    ],
    ['an APIService', [...served(), api, opens(8080)], CUT, 'APIService/v1.example.com'],
    ["any other Service's port", [...served(), opens(443)], 'warning policy-opens-service-port', 'open port 9443'],
    ['any other Service, closed on purpose', [...served(), opens(8080)]],
  ]);
});
