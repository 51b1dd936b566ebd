import { testCases } from '../checks/support';
import { resource } from './objects';

const kind = (apiVersion: string, name: string, sound: object) => (spec: object) =>
  resource(apiVersion, name, { ...sound, ...spec });

const TARGET = { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web' };
const RULE = { name: 'owner', match: { any: [{ resources: { kinds: ['Pod'] } }] } };
const STEP = { name: 'greet', template: 'echo', arguments: { parameters: [{ name: 'times', value: 3 }] } };
const TEMPLATES = [
  { name: 'main', steps: [[STEP]] },
  { name: 'echo', container: { image: 'busybox', imagePullPolicy: '{{workflow.parameters.pull}}' } },
];
const NODES = { nodeClassRef: { group: 'karpenter.k8s.aws', kind: 'EC2NodeClass', name: 'a' }, requirements: [] };

const autoscaler = kind('autoscaling.k8s.io/v1', 'VerticalPodAutoscaler', { targetRef: TARGET });
const policy = kind('kyverno.io/v1', 'ClusterPolicy', { rules: [RULE] });
const dashboard = kind('grafana.integreatly.org/v1beta1', 'GrafanaDashboard', { instanceSelector: {}, json: '{}' });
const topic = kind('kafka.strimzi.io/v1beta2', 'KafkaTopic', { partitions: 1 });
const pool = kind('karpenter.sh/v1', 'NodePool', { template: { spec: NODES } });
const workflow = kind('argoproj.io/v1alpha1', 'WorkflowTemplate', { templates: TEMPLATES });
const cron = kind('argoproj.io/v1alpha1', 'CronWorkflow', { workflowSpec: { templates: TEMPLATES } });
const schedule = kind('velero.io/v1', 'Schedule', { schedule: '0 1 * * *', template: { ttl: '24h' } });
const location = kind('velero.io/v1', 'BackupStorageLocation', { provider: 'aws', objectStorage: { bucket: 'a' } });
const route = kind('route.openshift.io/v1', 'Route', { to: { kind: 'Service', name: 'web' } });
const subscription = kind('operators.coreos.com/v1alpha1', 'Subscription', { name: 'a', source: 'b' });

const [FIELD, VALUE] = ['error unknown-field', 'error schema-violation'];

describe('a fault in a kind of', () => {
  testCases([
    ['the autoscaler', autoscaler({ updatePolicy: { updateMode: false } }), VALUE, 'put it in quotes'],
    ['Kyverno', policy({ rules: [{ ...RULE, validate: { patern: {} } }] }), FIELD, 'pattern?'],
    ['Grafana', dashboard({ resyncperiod: '1m' }), FIELD, 'resyncPeriod?'],
    ['Strimzi', topic({ replicas: '3' }), VALUE, 'whole number'],
    ['Karpenter', pool({ disruption: { consolidateAfter: '1m', budget: [] } }), FIELD, 'budgets?'],
    ['Argo Workflows', workflow({ templates: [{ name: 'main', steps: [STEP] }] }), VALUE, 'use a list'],
    ['Velero, in a type', schedule({ template: { includedNamespaces: 'web' } }), VALUE, 'use a list'],
    ['Velero, in a map', location({ config: { s3ForcePathStyle: true } }), VALUE, 'put it in quotes'],
    ['Velero, in an enum', location({ accessMode: 'Readonly' }), VALUE, 'ReadOnly'],
    ['OpenShift', route({ tls: { terminaton: 'edge' } }), FIELD, 'termination?'],
    ['OLM', subscription({ startingCsv: 'a.v1' }), FIELD, 'startingCSV?'],
    ['OLM, in a built-in type', subscription({ config: { env: [{ name: 'A', value: 1 }] } }), VALUE, 'quotes'],
  ]);
});

describe('no fault in', () => {
  testCases([
    ['a sound resource', [autoscaler, policy, dashboard, topic, pool, schedule, location].map((make) => make({}))],
    ['parallel steps, and a value that a workflow fills in', workflow({})],
    ['a field that a release still in use has', cron({ schedule: '0 1 * * *' })],
    ['what is newer than its package', autoscaler({ updatePolicy: { updateMode: 'InPlace' }, startupBoost: {} })],
    ['a port by number', route({ port: { targetPort: 8080 } })],
    ['a port by name', route({ port: { targetPort: 'http' } })],
    ['a quantity', subscription({ config: { resources: { limits: { cpu: 1, memory: '1Gi' } } } })],
    ['a kind with no spec', { ...resource('user.openshift.io/v1', 'Group', {}), spec: undefined, users: ['ann'] }],
    ['a retired kind', resource('kafka.strimzi.io/v1beta2', 'KafkaMirrorMaker', { replicas: 1 })],
  ]);
});
