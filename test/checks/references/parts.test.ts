import { account, annotated, configMap, deployment, labelled, object, service } from '../../support/objects';
import { testCases } from '../support';
import { externalSecret, fetching, readsKey, secretWith, within } from './objects';

const reading = (key: string, more = {}) => deployment('web', readsKey('db', key, more));

describe('keys', () => {
  const [ERROR, WARNING] = ['error missing-key', 'warning missing-key'];
  const filled = annotated(secretWith('db', 'username'), {
    'secret-generator.v1.mittwald.de/autogenerate': 'password',
  });
  const mounting = (source: object, mount = {}) =>
    deployment('web', {
      volumes: [{ name: 'v', configMap: { name: 'files', ...source } }],
      container: { volumeMounts: [{ name: 'v', mountPath: '/etc/app.yaml', ...mount }] },
    });
  const files = configMap('files', { 'app.yml': '' });
  const template = (more = {}) => ({ ...fetching('raw'), target: { template: { data: { url: 'x' }, ...more } } });
  testCases([
    ['one that is there', [reading('password'), secretWith('db', 'password')]],
    ['one that is not', [reading('password'), secretWith('db', 'user')], WARNING, 'read one that it has: user'],
    [
      'one that it has under a longer name',
      [reading('password'), secretWith('db', 'db-password')],
      ERROR,
      'db-password?',
    ],
    [
      'a Secret that Flux only creates',
      [
        reading('password'),
        annotated(secretWith('db', 'db-password'), { 'kustomize.toolkit.fluxcd.io/ssa': 'IfNotPresent' }),
      ],
    ],
    [
      'what a template reads and nothing fetches',
      [externalSecret('db', template({ data: { url: '{{ .raw | upper }}.{{ .user }} "a.b"' } }))],
      WARNING,
      'reads user,',
    ],
    [
      'what a loop in a template reads',
      [externalSecret('db', template({ data: { url: '{{ range .raw | fromJson }}{{ .name }}{{ end }}' } }))],
    ],
    ['an optional one', [reading('password', { optional: true }), secretWith('db', 'user')]],
    ['a Secret that is there to be filled', [reading('password'), secretWith('db')]],
    ['a Secret that asks a generator', [reading('password'), filled]],
    ['a slip in the same', [reading('usernam'), filled], WARNING, 'did you mean username?'],
    [
      'a Secret that its neighbour may write',
      [
        reading('password'),
        secretWith('db', 'user'),
        ...account('op', '', ['secrets'], ['patch']),
        deployment('op', { serviceAccountName: 'op' }),
      ],
    ],
    [
      'a Secret that another is merged into',
      [
        reading('password'),
        secretWith('db', 'user'),
        externalSecret('more', { ...fetching('password'), target: { name: 'db', creationPolicy: 'Merge' } }),
      ],
    ],
    [
      'an item of a volume',
      [mounting({ items: [{ key: 'app.yaml', path: 'a' }] }), files],
      ERROR,
      'did you mean app.yml?',
    ],
    ['a subPath', [mounting({}, { subPath: 'app.yaml' }), files], WARNING, 'an empty folder'],
    [
      'a subPath that an item names',
      [mounting({ items: [{ key: 'app.yml', path: 'app.yaml' }] }, { subPath: 'app.yaml' }), files],
    ],
    [
      'what an ExternalSecret fetches',
      [reading('token'), externalSecret('db', fetching('user'))],
      WARNING,
      'ExternalSecret/ns/db does not put',
    ],
    ['what it may extract', [reading('token'), externalSecret('db', { dataFrom: [{ extract: { key: 'db' } }] })]],
    ['what its template replaces', [reading('raw'), externalSecret('db', template())], WARNING, 'url'],
    ['what its template is merged with', [reading('raw'), externalSecret('db', template({ mergePolicy: 'Merge' }))]],
    [
      'what is sealed',
      [
        reading('token'),
        object('bitnami.com/v1alpha1', 'SealedSecret', 'db', { spec: { encryptedData: { user: 'eA==' } } }),
      ],
      WARNING,
    ],
  ]);
});

const listening = (container: object = {}, pod = {}) =>
  deployment('web', { ...pod, container: { ports: [{ name: 'http', containerPort: 8080 }], ...container } });
const front = (spec: object, name = 'web') =>
  service(name, { selector: { app: 'web' }, ports: [{ name: 'web', port: 8080 }], ...spec });
const monitor = (matchLabels: object, port = 'web') =>
  object('monitoring.coreos.com/v1', 'ServiceMonitor', 'metrics', {
    spec: { selector: { matchLabels }, endpoints: [{ port }] },
  });

describe('selectors', () => {
  const NOTHING = 'warning selects-nothing';
  const leader = front({ selector: { app: 'web', role: 'leader' } }, 'leader');
  const policy = (app: string) =>
    object('networking.k8s.io/v1', 'NetworkPolicy', 'deny', {
      spec: { podSelector: { matchLabels: { app } }, policyTypes: ['Ingress'] },
    });
  const stopped = listening();
  stopped.spec.replicas = 0;
  testCases([
    ['pods that are not in the input', [service('db'), listening()]],
    [
      'a namesake with other labels',
      [front({ selector: { name: 'web' } }), listening()],
      NOTHING,
      'have no label name',
    ],
    [
      'names that differ in their kind alone',
      [front({ selector: { app: 'shop' } }, 'web-service'), listening()],
      NOTHING,
      'have app=web',
    ],
    [
      'a slip in a peer',
      [
        {
          ...policy('web'),
          spec: {
            podSelector: {},
            ingress: [
              { from: [{ podSelector: { matchExpressions: [{ key: 'app', operator: 'In', values: ['wroker'] }] } }] },
            ],
          },
        },
        deployment('worker'),
      ],
      NOTHING,
      'lets nothing through',
    ],
    [
      'a Rollout',
      [
        front({ selector: { app: 'web', env: 'prod' } }, 'front'),
        { ...listening(), apiVersion: 'argoproj.io/v1alpha1', kind: 'Rollout' },
      ],
      NOTHING,
      'no label env',
    ],
    [
      'a namesake of Istio, which runs no pods',
      [
        front({ selector: { app: 'web', env: 'prod' } }, 'front'),
        listening(),
        object('networking.istio.io/v1', 'VirtualService', 'web', { spec: { hosts: ['web'] } }),
      ],
      NOTHING,
    ],
    ['a label too many', [leader, listening()], NOTHING, 'no label role'],
    ['the same, where another Service has the pods', [leader, front({}), listening()]],
    [
      'the same, where pods label themselves',
      [leader, listening({}, { serviceAccountName: 'web' }), ...account('web', '', ['pods'], ['patch'])],
    ],
    ["a controller's label", [front({ selector: { 'statefulset.kubernetes.io/pod-name': 'web-0' } }), listening()]],
    ['pods that are scaled to none', [front({}), stopped]],
    ['pods in another namespace', [front({}), within('other', listening())], NOTHING, 'in another namespace'],
    ['a slip in a policy', [policy('wroker'), deployment('worker')], NOTHING, 'it guards nothing'],
    ['a policy for other pods', [policy('db'), deployment('worker')]],
    [
      "a monitor with the pods' labels",
      [monitor({ app: 'web' }), front({})],
      NOTHING,
      'Service/ns/web has no label app',
    ],
  ]);
});

describe('ports', () => {
  const UNKNOWN = 'warning unknown-port';
  const probing = (port: unknown) => ({ readinessProbe: { httpGet: { port } } });
  const to = (...targets: unknown[]) =>
    front({ ports: targets.map((targetPort, i) => ({ name: `p${i}`, port: 80 + i, targetPort })) });
  testCases([
    ['a name that the pods lack', [to('htpp'), listening()], UNKNOWN, 'did you mean http?'],
    ['a spare one beside one that works', [to('http', 'metrics'), listening()]],
    ['a number that is not declared', [to(80), listening()]],
    ['the same, where a probe shows the port', [to(80), listening(probing('http'))], UNKNOWN, '8080 (http)'],
    ['the same, where the program is told of it', [to(80), listening({ ...probing('http'), args: ['--also=:80'] })]],
    ["a probe's", [listening(probing('health'))], UNKNOWN, 'probes the port "health"'],
    ["a monitor's", [monitor({ a: 'b' }, 'metrics'), labelled(front({}), { a: 'b' })], UNKNOWN, '8080 (web)'],
  ]);
});

describe('claims', () => {
  const mounting = (...names: string[]) =>
    deployment('web', {
      volumes: ['films', 'shows'].map((name) => ({ name, persistentVolumeClaim: { claimName: name } })),
      container: { volumeMounts: names.map((name, i) => ({ name, mountPath: `/data/${i}` })) },
    });
  testCases([
    ['each is mounted', [mounting('films', 'shows')]],
    ['one is mounted in the place of the other', [mounting('films', 'films')], 'warning unmounted-claim', '"shows"'],
  ]);
});
