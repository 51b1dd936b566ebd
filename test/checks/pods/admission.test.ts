// test/cluster/pods/admission holds the same checks to a real server, on random pods.
import { edited } from '../../change/update-cases';
import {
  annotated,
  claim,
  clusterObject,
  configMap,
  job,
  object,
  service,
  webhookConfiguration,
} from '../../support/objects';
import { testCases } from '../support';
import { asking, daemon, enforcing, MAIN, POD, quota, range, scaling, web } from './objects';

const PRIVILEGED = { [`${MAIN}.securityContext.privileged`]: true };
const CONFINED = {
  [`${POD}.securityContext`]: { runAsNonRoot: true, seccompProfile: { type: 'RuntimeDefault' } },
  [`${MAIN}.securityContext`]: { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } },
};
const [baseline, restricted] = [enforcing('baseline'), enforcing('restricted')];
const pinned = (level: string, version: string) =>
  enforcing(level, { 'pod-security.kubernetes.io/enforce-version': version });
const sysctl = web({ [`${POD}.securityContext.sysctls`]: [{ name: 'net.ipv4.tcp_rmem', value: '1' }] });
const probesHost = web({ [`${MAIN}.livenessProbe`]: { tcpSocket: { host: 'db', port: 80 } } });
const cronJob = object('batch/v1', 'CronJob', 'nightly', {
  spec: { schedule: '@daily', jobTemplate: { spec: job('a').spec } },
});
const mutating = edited(webhookConfiguration('defaults', '', ['pods']), {
  kind: 'MutatingWebhookConfiguration',
  'webhooks.0.clientConfig': { url: 'https://example.com' },
  'webhooks.0.sideEffects': 'None',
  'webhooks.0.admissionReviewVersions': ['v1'],
});
const kyverno = (spec: object) =>
  clusterObject('kyverno.io/v1', 'ClusterPolicy', 'defaults', {
    spec: {
      rules: [{ name: 'a', match: { resources: { kinds: ['Pod'] } }, mutate: { patchStrategicMerge: { spec } } }],
    },
  });

describe('Pod Security', () => {
  const REFUSED = 'error refused-by-pod-security';
  testCases([
    ['a plain pod under baseline', [baseline, web()]],
    ['a privileged one', [baseline, web(PRIVILEGED)], REFUSED, 'containers[main].securityContext.privileged is true'],
    ['a privileged one where that is allowed', [enforcing('privileged'), web(PRIVILEGED)]],
    ['a level that only warns', [enforcing('privileged', { 'pod-security.kubernetes.io/warn': 'restricted' }), web()]],
    ['a DaemonSet on the host', [baseline, daemon({ [`${POD}.hostNetwork`]: true })], REFUSED, 'hostNetwork'],
    ['a plain pod under restricted', [restricted, web()], REFUSED, 'runAsNonRoot is not true'],
    ['a confined one', [restricted, web(CONFINED)]],
    [
      'a hook',
      [restricted, annotated(job('migrate'), { 'argocd.argoproj.io/hook': 'PostSync' })],
      REFUSED,
      'Job/ns/migrate',
    ],
    [
      'a delete hook',
      [restricted, web(CONFINED), annotated(job('tidy'), { 'helm.sh/hook': 'pre-delete' })],
      REFUSED,
      'Job/ns/tidy',
    ],
    ['a test hook', [restricted, web(CONFINED), annotated(job('test'), { 'helm.sh/hook': 'test' })]],
    ['a CronJob', [restricted, cronJob], REFUSED, 'CronJob/ns/nightly'],
    ['a workload with no replicas', [restricted, web({ 'spec.replicas': 0 })]],
    ['another namespace', [restricted, web({ 'metadata.namespace': 'other' })]],
    ['a sysctl that a later version allows', [baseline, sysctl]],
    ['that sysctl under an earlier version', [pinned('baseline', 'v1.31'), sysctl], REFUSED, 'tcp_rmem'],
    [
      'what only a new cluster refuses',
      [baseline, probesHost],
      'warning refused-by-pod-security',
      'on Kubernetes 1.34',
    ],
    ['the same under an earlier version', [pinned('baseline', 'v1.33'), probesHost]],
    [
      'an omission that a webhook sees first',
      [restricted, mutating, web()],
      'warning refused-by-pod-security',
      'unless',
    ],
    ['a privilege that a webhook sees first', [baseline, mutating, web(PRIVILEGED)], REFUSED],
    ['an omission that a policy fills in', [restricted, kyverno({ securityContext: {} }), web()]],
    ['an omission on OpenShift', [enforcing('restricted', { 'openshift.io/cluster-monitoring': 'true' }), web()]],
    ['a level that does not exist', enforcing('Restricted'), 'error invalid-label', 'privileged, baseline, restricted'],
    ['a version with no v', pinned('baseline', '1.31'), 'error invalid-label', 'v1.34'],
  ]);
});

describe('quotas', () => {
  const REFUSED = 'error refused-by-quota';
  const memory = quota({ 'limits.memory': '1Gi' });
  const taking = (amount: string, more = {}, name = 'web') => web({ ...asking({}, { memory: amount }), ...more }, name);
  const stopsFirst = { 'spec.strategy.type': 'Recreate' };
  const database = web({ kind: 'StatefulSet', 'spec.replicas': 3, 'spec.volumeClaimTemplates': [claim('data')] });
  testCases([
    ['a limit that is left out', [memory, web()], REFUSED, 'main sets no limits.memory'],
    ['one that a LimitRange gives', [memory, range({ default: { memory: '64Mi' } }), web()]],
    ['one that follows from its max', [memory, range({ max: { memory: '64Mi' } }), web()]],
    ['one that a policy gives', [memory, kyverno({ containers: [{ resources: { limits: {} } }] }), web()]],
    [
      'one that a tenant may give',
      [memory, clusterObject('example.com/v1', 'Tenant', 'a', { spec: { limitRanges: {} } }), web()],
    ],
    ['a request that follows from the limit', [quota({ memory: '1Gi' }), taking('64Mi')]],
    [
      'an init container with none',
      [memory, taking('64Mi', { [`${POD}.initContainers`]: [{ name: 'init', image: 'a' }] })],
      REFUSED,
      'init sets no',
    ],
    ['a quota for other pods', [quota({ cpu: '1' }, { scopes: ['Terminating'] }), web()]],
    ['a pod that is larger than the quota', [memory, taking('2Gi')], REFUSED, 'a pod of Deployment/ns/web needs 2Gi'],
    ['replicas that are', [memory, taking('512Mi', { 'spec.replicas': 3 })], REFUSED, 'Deployment/ns/web needs 1536Mi'],
    ["an autoscaler's minimum that is", [memory, taking('512Mi'), scaling(3)], REFUSED, '1536Mi'],
    [
      'replicas that just fit',
      [quota({ cpu: '0.3' }), web({ ...asking({ cpu: '100m' }), ...stopsFirst, 'spec.replicas': 3 })],
    ],
    [
      'two workloads that do not fit together',
      [memory, taking('600Mi'), taking('500Mi', {}, 'api')],
      REFUSED,
      'need 1100Mi',
    ],
    [
      'a Job with no room beside them',
      [quota({ pods: '1' }), web(stopsFirst), job('migrate')],
      'warning refused-by-quota',
      'Job/ns/migrate',
    ],
    ['a claim', [quota({ 'requests.storage': '500Mi' }), claim('data')], REFUSED, 'needs 1Gi'],
    [
      'a claim of another class',
      [
        quota({ 'fast.storageclass.storage.k8s.io/requests.storage': '0' }),
        claim('data', { storageClassName: 'cheap' }),
      ],
    ],
    [
      'a claim of that class',
      [
        quota({ 'fast.storageclass.storage.k8s.io/requests.storage': '0' }),
        claim('data', { storageClassName: 'fast' }),
      ],
      REFUSED,
    ],
    ["a StatefulSet's claims", [quota({ persistentvolumeclaims: '2' }), database], REFUSED, 'needs 3'],
    ['one of them that is declared too', [quota({ persistentvolumeclaims: '3' }), database, claim('data-web-0')]],
    [
      'a load balancer',
      [quota({ 'services.loadbalancers': '0' }), web(), service('web', { type: 'LoadBalancer' })],
      REFUSED,
    ],
    ['too many objects', [quota({ 'count/configmaps': '1' }), configMap('a'), configMap('b')], REFUSED, 'need 2'],
    [
      'a quota and a pod that name no namespace',
      [memory, web()].map((one) => edited(one, { 'metadata.namespace': undefined })),
      REFUSED,
    ],
  ]);
});

describe('LimitRanges', () => {
  const REFUSED = 'error refused-by-limit-range';
  testCases([
    [
      'a limit above the max',
      [range({ max: { cpu: '1' } }), web(asking({ cpu: '1' }, { cpu: '1500m' }))],
      REFUSED,
      'limit of 1500m, above the max of 1',
    ],
    ['a limit at the max', [range({ max: { cpu: '1' } }), web(asking({}, { cpu: '1000m' }))]],
    [
      'a request below the min',
      [range({ min: { memory: '64Mi' } }), web(asking({ memory: '32Mi' }))],
      REFUSED,
      'below the min of 64Mi',
    ],
    [
      'a request above the default limit',
      [range({ default: { cpu: '500m' } }), web(asking({ cpu: '700m' }))],
      REFUSED,
      'above the default limit of 500m',
    ],
    [
      'a ratio',
      [range({ maxLimitRequestRatio: { cpu: 2 } }), web(asking({ cpu: '1' }, { cpu: '3' }))],
      REFUSED,
      'more than 2 times',
    ],
    ['a pod with no limit', [range({ max: { cpu: '1' } }, 'Pod'), web()], REFUSED, 'the pod has no cpu limit'],
    [
      'a claim',
      [range({ min: { storage: '2Gi' } }, 'PersistentVolumeClaim'), claim('data')],
      REFUSED,
      'request of 1Gi, below the min of 2Gi',
    ],
  ]);
});
