import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  BundleFile,
  bundles,
  claim,
  configMap,
  crd,
  deployment,
  namespace,
  object,
  ordered,
  secret,
  withSpec,
} from '../../cli/apply/objects';
import { scratch } from '../../support/charts';
import { releaseFolder } from '../../support/release';
import {
  applyObjects,
  eventually,
  exists,
  getObject,
  kubectl,
  patchStatus,
  startProcess,
  startWavesWith,
  waitHealthy,
  waves,
} from '../harness';

// Each test has a namespace of its own, so they run side by side.
jest.setTimeout(200_000);

/** A chart in this namespace, with one wave for each list. */
const chart = (home: string, lists: any[][], header: Partial<BundleFile> = {}) =>
  bundles(...[[namespace(home)], ...lists].map((objects, wave) => ({ chart: home, wave, objects, ...header })));
const idle = (path: string, options?: Parameters<typeof deployment>[1]) =>
  withSpec(deployment(path, options), { replicas: 0 });
const slow = (body: any) => ordered({ slow: true }, body);
const policy = (path: string, ingress: object[]) =>
  object('networking.k8s.io/v1', 'NetworkPolicy', path, { spec: { podSelector: {}, ingress } });

async function succeeds(...args: string[]): Promise<string> {
  const { status, output } = await waves(...args);
  if (status !== 0) throw new Error(`${args[0]} ended with ${status}:\n${output}`);
  return output;
}

beforeAll(async () => {
  const database = crd('Database');
  const rules = [{ rule: 'self == oldSelf', message: 'is immutable' }];
  database.spec.versions[0].schema.openAPIV3Schema.properties.spec.properties.size['x-kubernetes-validations'] = rules;
  applyObjects(database, crd('Operator'));
  for (const name of ['databases', 'operators']) await waitHealthy('crd', `${name}.example.com`);
});

test.concurrent('an opened policy stops apply until it is accepted', async () => {
  await succeeds('apply', chart('opened', [[policy('opened/db', [])]]));
  const open = chart('opened', [[policy('opened/db', [{}])]]);

  expect(await waves('apply', open)).toMatchObject({ status: 1 });
  expect(getObject('networkpolicy', 'db', 'opened').spec.ingress).toBeUndefined();

  expect(await succeeds('apply', open, '--waive=guard-removed:NetworkPolicy/db')).toContain('accepted guard-removed');
});

test.concurrent('a custom resource is neither pruned nor made anew, until its loss is accepted', async () => {
  const version = (...sizes: number[]) =>
    chart('cloud', [
      [idle('cloud/web'), ...sizes.map((size) => object('example.com/v1', 'Database', 'cloud/db', { spec: { size } }))],
    ]);
  await succeeds('apply', version(1));

  await succeeds('apply', version(), '--prune', '--strict');
  expect(exists('database', 'db', 'cloud')).toBe(true);
  expect((await waves('apply', version(2))).output).toMatch(/is immutable.* fix: undo that change, or copy the data/);

  await succeeds('apply', version(), '--prune', '--delete-custom-resources', '--waive=data-removed:Database/db');
  expect(exists('database', 'db', 'cloud')).toBe(false);
});

test.concurrent('an object that owns a claim through two others is not pruned', async () => {
  await succeeds('apply', chart('chain', [[idle('chain/web'), configMap('chain/top')]]));
  let owner = getObject('configmap', 'top', 'chain');
  for (const body of [
    object('example.com/v1', 'Operator', 'chain/upper'),
    secret('chain/lower', {}),
    claim('chain/data'),
  ]) {
    const ownerReferences = [
      { apiVersion: owner.apiVersion, kind: owner.kind, name: owner.metadata.name, uid: owner.metadata.uid },
    ];
    applyObjects({ ...body, metadata: { ...body.metadata, ownerReferences } });
    owner = getObject(body.kind, body.metadata.name, 'chain');
  }

  const output = await succeeds('apply', chart('chain', [[idle('chain/web')]]), '--prune');

  expect(exists('configmap', 'top', 'chain')).toBe(true);
  expect(output).toContain('claim data would go with it');
});

test.concurrent("another chart's Secret is refused, and moves by a waiver", async () => {
  const owning = (name: string) =>
    chart('owned', [[secret('owned/db', { stringData: { password: `${name}-key` } })]], { chart: name });
  const password = () => atob(getObject('secret', 'db', 'owned').data.password);
  await succeeds('apply', owning('shop'));

  expect([(await waves('apply', owning('blog'))).status, password()]).toEqual([1, 'shop-key']);

  await succeeds('apply', owning('blog'), '--waive=foreign-object:Secret/db');
  await succeeds('delete', owning('shop'), '--yes');
  expect(password()).toBe('blog-key');
});

test.concurrent('two apps with one chart name and most objects in common do not prune each other', async () => {
  const common = [object('v1', 'ServiceAccount', 'twins/app'), configMap('twins/common')];
  const app = (name: string) => chart('twins', [[...common, idle(`twins/${name}`)]], { app: name });
  await succeeds('apply', app('blog'));

  const { output } = await waves('apply', app('shop'), '--prune');

  expect(exists('deployment', 'blog', 'twins')).toBe(true);
  expect(output).toContain('belongs to the app blog');
});

test.concurrent("the last release's inventory is adopted whole, so a renamed Ingress is pruned", async () => {
  const route = (name: string) =>
    slow(
      object('networking.k8s.io/v1', 'Ingress', `adopted/${name}`, { spec: { rules: [{ host: 'shop.example.com' }] } }),
    );
  const released = startProcess(process.execPath, [
    join(releaseFolder(), 'cli.js'),
    'apply',
    chart('adopted', [[route('open')]]),
  ]);
  expect(await released.exited).toBe(0);

  await succeeds('apply', chart('adopted', [[route('guarded')]], { app: 'shop' }), '--prune');

  expect([exists('ingress', 'open', 'adopted'), exists('ingress', 'guarded', 'adopted')]).toEqual([false, true]);
});

test.concurrent('one failed read does not let a policy be opened', async () => {
  const [bin, real] = [scratch(), execFileSync('sh', ['-c', 'command -v kubectl'], { encoding: 'utf8' }).trim()];
  const failingOnce = `#!/bin/sh
case "$*" in *" get --filename"*) mkdir "${bin}/failed" 2>/dev/null && { echo "error: unexpected EOF" >&2; exit 1; };; esac
exec "${real}" "$@"`;
  writeFileSync(join(bin, 'kubectl'), failingOnce, { mode: 0o755 });
  await succeeds('apply', chart('unread', [[policy('unread/db', [])]]));

  const run = startWavesWith(
    { PATH: `${bin}:${process.env.PATH}` },
    'apply',
    chart('unread', [[policy('unread/db', [{}])]]),
    '--strict',
  );

  expect([await run.exited, getObject('networkpolicy', 'db', 'unread').spec.ingress]).toEqual([1, undefined]);
  expect(run.log()).toContain('guard-removed');
});

test.concurrent('a dead webhook stops a change before its first write, but not its own repair', async () => {
  const labels = { guarded: 'dead' };
  const guarded = (value: string) => ({
    ...configMap('', { value }),
    metadata: { name: 'late', namespace: 'dead', labels },
  });
  const webhook = (failurePolicy: string) =>
    object('admissionregistration.k8s.io/v1', 'MutatingWebhookConfiguration', 'dead', {
      webhooks: [
        {
          name: 'dead.example.com',
          failurePolicy,
          sideEffects: 'None',
          admissionReviewVersions: ['v1'],
          objectSelector: { matchLabels: labels },
          rules: [{ apiGroups: [''], apiVersions: ['v1'], resources: ['configmaps'], operations: ['UPDATE'] }],
          clientConfig: { service: { namespace: 'dead', name: 'nobody' } },
        },
      ],
    });
  const version = (value: string, failurePolicy = 'Fail') =>
    chart('dead', [[configMap('dead/early', { value }), webhook(failurePolicy)], [guarded(value)]]);
  const values = () => ['early', 'late'].map((name) => getObject('configmap', name, 'dead').data.value);
  await succeeds('apply', version('1'));
  await eventually(() =>
    expect(() => kubectl(['annotate', 'configmap', 'late', '-n', 'dead', 'a=b', '--dry-run=server'])).toThrow(),
  );

  expect([(await waves('apply', version('2'), '--timeout=3s')).status, values()]).toEqual([1, ['1', '1']]);

  await succeeds('apply', version('2', 'Ignore'));
  expect(values()).toEqual(['2', '2']);
});

test.concurrent('renaming a chart does not start a second database', async () => {
  const named = (name: string) =>
    chart('renamed', [[slow(claim(`renamed/${name}-db`))]], { chart: name, app: 'infra' });
  await succeeds('apply', named('shop'));

  const { output } = await waves('apply', named('store'));

  expect(exists('pvc', 'store-db', 'renamed')).toBe(false);
  expect(output).toContain('PersistentVolumeClaim/renamed/store-db would start empty');
});

test.concurrent('status fails for a version that was never applied, and not for what the server fills in', async () => {
  const resources = { requests: { cpu: '0.5', memory: '1024Mi' } };
  const version = (image: string) =>
    chart('compared', [
      [
        idle('compared/web', {
          container: { image, resources, ports: [{ containerPort: 80 }], env: [{ name: 'A', value: '' }] },
        }),
      ],
    ]);
  await succeeds('apply', version('web:1'));

  expect(await waves('status', version('web:2'))).toMatchObject({
    status: 1,
    output: expect.stringContaining('differs from the files in spec.template.spec.containers[main].image\n'),
  });
  await succeeds('status', version('web:1'));
});

test.concurrent.each([
  ['dropped', 'serviceAccountName', undefined],
  ['older', 'serviceAccount', 'default'],
])('pods lose an account that leaves the files (%s)', async (home, field, next) => {
  const version = (account?: string) => chart(home, [[idle(`${home}/web`, { pod: { [field]: account } })]]);
  const web = () => getObject('deployment', 'web', home);
  await succeeds('apply', version('admin'));
  expect((await waves('status', version(next))).status).toBe(1);

  await succeeds('apply', version(next));
  const { metadata, spec } = web();
  expect([spec.template.spec.serviceAccountName, spec.template.spec.serviceAccount]).toEqual([next, next]);

  await succeeds('apply', version(next));
  expect(web().metadata.generation).toBe(metadata.generation);
});

test.concurrent('and so do those that an earlier release left with it', async () => {
  const version = (serviceAccountName?: string) =>
    chart('stuck', [[idle('stuck/web', { pod: { serviceAccountName } })]]);
  const account = () => getObject('deployment', 'web', 'stuck').spec.template.spec.serviceAccountName;
  for (const folder of [version('admin'), version()])
    expect(await startProcess(process.execPath, [join(releaseFolder(), 'cli.js'), 'apply', folder]).exited).toBe(0);
  expect(account()).toBe('admin');

  await succeeds('apply', version());

  expect(account()).toBeUndefined();
});

test.concurrent("delete keeps the Secret of a StatefulSet's claim", async () => {
  const set = {
    ...deployment('keyed/db', { container: { envFrom: [{ secretRef: { name: 'key' } }] } }),
    kind: 'StatefulSet',
  };
  const volumeClaimTemplates = [{ metadata: { name: 'data' }, spec: claim('').spec }];
  const folder = chart('keyed', [
    [secret('keyed/key', {}), secret('keyed/other', {}), slow(withSpec(set, { volumeClaimTemplates }))],
  ]);
  await succeeds('apply', folder);
  await eventually(() => getObject('pvc', 'data-db-0', 'keyed'));

  await succeeds('delete', folder, '--yes');

  expect([exists('secret', 'key', 'keyed'), exists('secret', 'other', 'keyed')]).toEqual([true, false]);
});

test.concurrent('the previous bundles apply after a claim has grown', async () => {
  const spec = { capacity: { storage: '1Gi' }, accessModes: ['ReadWriteOnce'], hostPath: { path: '/nowhere' } };
  applyObjects(
    object('storage.k8s.io/v1', 'StorageClass', 'growing', {
      provisioner: 'example.com/none',
      allowVolumeExpansion: true,
    }),
    object('v1', 'PersistentVolume', 'growing', { spec: { ...spec, storageClassName: 'growing' } }),
  );
  const version = (storage: string) =>
    chart('grown', [
      [
        configMap('grown/a', { storage }),
        claim('grown/data', { storageClassName: 'growing', resources: { requests: { storage } } }),
      ],
    ]);
  for (const size of ['1Gi', '2Gi']) await succeeds('apply', version(size));
  patchStatus('pvc', 'data', 'grown', { capacity: { storage: '2Gi' } });

  expect(await succeeds('apply', version('1Gi'), '--strict')).toContain('keeps its size of 2Gi');

  expect(getObject('configmap', 'a', 'grown').data).toEqual({ storage: '1Gi' });
  await succeeds('status', version('1Gi'));
});

test.concurrent('--adopt takes a ConfigMap of very many keys', async () => {
  const data = Object.fromEntries(Array.from({ length: 3000 }, (_, n) => [`${'key'.repeat(20)}-${n}`, 'x']));
  kubectl(['create', '--filename=-'], [namespace('large'), configMap('large/all', { ...data, dropped: 'x' })]);

  await succeeds('apply', chart('large', [[configMap('large/all', data)]]), '--adopt');

  expect(getObject('configmap', 'all', 'large').data).toEqual(data);
});
