// Helm charts whose hooks write down, from inside their pods, when they ran and what they found in their namespace.
import { existsSync, mkdirSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { object } from '../../cli/apply/objects';
import { CLUSTER_STATE, importImage } from '../harness';

const DIARIES = join(CLUSTER_STATE, 'diaries');
const IMAGE = 'test.invalid/kubectl:1';
const [VERSION, NAMESPACE] = ['{{ .Values.version }}', '{{ .Release.Namespace }}'];
const RBAC = 'rbac.authorization.k8s.io';

export function prepareNode(): void {
  mkdirSync(DIARIES, { recursive: true });
  importImage(IMAGE, { files: { '/usr/local/bin/kubectl': 'kubectl' } });
}

/** What the hooks of a namespace have written since the last call. */
export function takeDiary(namespace: string): string[] {
  const file = join(DIARIES, namespace);
  const lines = existsSync(file) ? readFileSync(file, 'utf8').split('\n') : [];
  writeFileSync(file, '');
  return lines.map((line) => line.trim()).filter(Boolean);
}

const versioned = (body: any) => ({ ...body, metadata: { ...body.metadata, labels: { version: VERSION } } });

function hook(types: string, weight: number, body: any, policy?: string): any {
  const annotations = {
    'helm.sh/hook': types,
    'helm.sh/hook-weight': `${weight}`,
    'helm.sh/hook-delete-policy': policy,
  };
  return { ...body, metadata: { ...body.metadata, annotations } };
}

/** It fails if the value `failing` is its title, which by default is its name. */
function job(name: string, { title = name, command = 'true' } = {}): any {
  const list = `{range .items[*]}{.kind}/{.metadata.name}={.metadata.labels.version} {end}`;
  const script = [
    `echo start ${title} ${VERSION} >>/diaries/${NAMESPACE}`,
    `kubectl get configmaps,deployments,statefulsets,jobs -l version -o jsonpath='${list}' >/tmp/found || exit 2`,
    `echo sees $(cat /tmp/found) >>/diaries/${NAMESPACE}`,
    command,
    `echo end ${title} >>/diaries/${NAMESPACE}`,
    `test x{{ .Values.failing }} != x${title}`,
  ].join('; ');
  const spec = {
    restartPolicy: 'Never',
    serviceAccountName: 'hooks',
    containers: [
      {
        name: 'main',
        image: IMAGE,
        command: ['sh', '-c', script],
        volumeMounts: [{ name: 'd', mountPath: '/diaries' }],
      },
    ],
    volumes: [{ name: 'd', hostPath: { path: DIARIES } }],
  };
  return versioned(object('batch/v1', 'Job', name, { spec: { backoffLimit: 0, template: { spec } } }));
}

function server(kind: string, name: string, more: object = {}): any {
  const main = { name: 'main', image: IMAGE, command: ['sleep', '1000'], env: [{ name: 'VERSION', value: VERSION }] };
  const template = {
    metadata: { labels: { app: name } },
    spec: { terminationGracePeriodSeconds: 0, containers: [main] },
  };
  return versioned(
    object('apps/v1', kind, name, { spec: { selector: { matchLabels: { app: name } }, template, ...more } }),
  );
}

const settings = (name: string) => versioned(object('v1', 'ConfigMap', name, { data: { version: VERSION } }));

/** The account of the hooks, which are hooks themselves, and stay. */
function account(verbs: string[]): any[] {
  const resources = ['configmaps', 'deployments', 'statefulsets', 'jobs'];
  return [
    object('v1', 'ServiceAccount', 'hooks'),
    object(`${RBAC}/v1`, 'Role', 'hooks', { rules: [{ apiGroups: ['', 'apps', 'batch'], resources, verbs }] }),
    object(`${RBAC}/v1`, 'RoleBinding', 'hooks', {
      roleRef: { apiGroup: RBAC, kind: 'Role', name: 'hooks' },
      subjects: [{ kind: 'ServiceAccount', name: 'hooks', namespace: NAMESPACE }],
    }),
  ].map((body) => hook('pre-install,pre-upgrade', -10, body));
}

function chartOf(name: string, objects: any[]): string {
  const folder = mkdtempSync(join(CLUSTER_STATE, 'chart-'));
  mkdirSync(join(folder, 'templates'));
  writeFileSync(join(folder, 'Chart.yaml'), JSON.stringify({ apiVersion: 'v2', name, version: '1.0.0' }));
  writeFileSync(join(folder, 'values.yaml'), JSON.stringify({ version: 'one', failing: '' }));
  writeFileSync(join(folder, 'templates', 'all.yaml'), objects.map((body) => JSON.stringify(body)).join('\n---\n'));
  return folder;
}

/** Every way in which a hook can be ordered, repeated, named and deleted. */
export const shopChart = () =>
  chartOf('shop', [
    settings('settings'),
    server('Deployment', 'web'),
    ...account(['list']),
    hook('pre-install,pre-upgrade', -5, settings('scripts'), 'hook-succeeded'),
    hook('pre-install', 1, job('prepare', { title: 'create' }), 'before-hook-creation,hook-succeeded'),
    hook('pre-upgrade', 1, job('prepare', { title: 'back-up' }), 'before-hook-creation,hook-succeeded'),
    hook('post-install,pre-upgrade', 10, job('migrate'), 'before-hook-creation,hook-failed'),
    hook('pre-upgrade,post-install,post-upgrade', 10, job('announce')),
    hook('pre-delete', 0, job('uninstall')),
  ]);

/** As Sentry: Jobs whose names say nothing of their order, and then a worker that is a hook. */
export const orderedJobsChart = () =>
  chartOf('ordered', [
    server('Deployment', 'web'),
    ...account(['list']),
    ...['db-check', 'store-init', 'store-migrate', 'db-init', 'add-user'].map((name, index) =>
      hook('post-install,post-upgrade', index * 3 - 1, job(name), 'hook-succeeded'),
    ),
    hook('post-install,post-upgrade', 25, server('Deployment', 'worker')),
  ]);

/** As Pulsar: a field that cannot be changed changes with the version, so a Job deletes the StatefulSet first. */
export const immutableChart = () =>
  chartOf('immutable', [
    settings('settings'),
    server('StatefulSet', 'broker', { serviceName: `broker-${VERSION}` }),
    ...account(['get', 'list', 'watch', 'delete']),
    hook(
      'pre-upgrade',
      0,
      job('clear', { command: 'kubectl delete statefulset broker' }),
      'before-hook-creation,hook-succeeded',
    ),
  ]);

/** A migration, a database that is a hook, and a web server. Each Job can run at every sync. */
export const migratingChart = () =>
  chartOf('migrating', [
    server('Deployment', 'web'),
    ...account(['list']),
    hook('pre-install', -5, server('StatefulSet', 'db', { serviceName: 'db' })),
    hook('pre-upgrade', 0, job('migrate')),
  ]);

/** The files that `--helm-values` and Helm's `--values` take. */
export function valuesFile(values: object): string {
  const file = join(mkdtempSync(join(CLUSTER_STATE, 'values-')), 'values.yaml');
  writeFileSync(file, JSON.stringify(values));
  return file;
}
