import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  autoscaler,
  BundleFile,
  bundles,
  claim,
  configMap,
  crd,
  deployment,
  helmHook,
  ingress,
  job,
  namespace,
  object,
  ordered,
  pinned,
  secret,
  service,
  withSpec,
} from '../../cli/apply/objects';
import { scratch } from '../../support/charts';
import { FIRST_RELEASE, releaseFolder } from '../../support/release';
import {
  applyObjects,
  createNamespace,
  eventually,
  exists,
  getObject,
  KUBECONFIG,
  kubectl,
  listObjects,
  OTHER_CLI,
  startProcess,
  startWaves,
  startWavesWith,
  waves,
} from '../harness';
import { writePodStatuses } from './pod-statuses';

// Each test has namespaces of its own, so they run side by side. A `describe` would make them wait for each other.
jest.setTimeout(300_000);

const pods = writePodStatuses();
const runsOf = (path: string) => [...pods].filter((pod) => pod.startsWith(`${path}-`)).length;

/** In the format that the command under test reads, so that the release fails for what it does. */
const charts = (...files: BundleFile[]) =>
  bundles(...files.map((file) => ({ format: OTHER_CLI ? 1 : 2, ...file }) as const));
/** A chart with a namespace of its name, and one wave for each list. */
const filesOf = (chart: string, ...lists: any[][]): BundleFile[] => [
  { chart, wave: -1, objects: [namespace(chart)] },
  ...lists.map((objects, wave) => ({ chart, wave, objects, last: wave === lists.length - 1 })),
];
const chart = (name: string, ...lists: any[][]) => charts(...filesOf(name, ...lists));
const slowIngress = (path: string) => ordered({ slow: true }, ingress(path));
const idle = (where: string) => withSpec(deployment(`${where}/idle`), { replicas: 0 });
const namesOf = (kind: string, where: string) =>
  listObjects(kind, where, '!cdk8s-waves/inventory')
    .map(({ metadata }) => metadata.name)
    .filter((name) => name !== 'kube-root-ca.crt');

async function succeeds(...args: string[]): Promise<string> {
  const { status, output } = await waves(...args, '--timeout=45s');
  if (status !== 0) throw new Error(`${args[0]} ended with ${status}:\n${output}`);
  return output;
}

function selecting(path: string, app: string): any {
  const { template } = deployment(path).spec;
  return withSpec(deployment(path), {
    selector: { matchLabels: { app } },
    template: { ...template, metadata: { labels: { app } } },
  });
}

function statefulSet(path: string, size: string, spec: object = {}): any {
  const volumeClaimTemplates = [
    { metadata: { name: 'data' }, spec: claim('', { resources: { requests: { storage: size } } }).spec },
  ];
  const persistentVolumeClaimRetentionPolicy = { whenDeleted: 'Delete' };
  const fields = { serviceName: 'db', volumeClaimTemplates, persistentVolumeClaimRetentionPolicy, ...spec };
  return { ...withSpec(deployment(path), fields), kind: 'StatefulSet' };
}

test.concurrent(
  'a Service keeps its selector if its Deployment is rejected, and --delete-and-recreate changes both, but never a claim',
  async () => {
    const site = (app: string, accessMode = 'ReadWriteOnce') =>
      chart(
        'site',
        [service('site/web', app)],
        [selecting('site/web', app), ordered({ slow: true }, claim('site/data', { accessModes: [accessMode] }))],
      );
    await succeeds('apply', site('old'));

    const refused = await waves('apply', site('new'));
    expect(getObject('service', 'web', 'site').spec.selector).toEqual({ app: 'old' });
    expect(refused).toMatchObject({
      status: 1,
      output: expect.stringMatching(/web: .*immutable\. fix: .*--delete-and-recreate/),
    });

    const lossy = await waves('apply', site('new', 'ReadWriteMany'), '--delete-and-recreate');
    expect(lossy).toMatchObject({
      status: 1,
      output: expect.stringContaining('PersistentVolumeClaim/site/data anew may lose data'),
    });
    expect(getObject('service', 'web', 'site').spec.selector).toEqual({ app: 'old' });

    await succeeds('apply', site('new'), '--delete-and-recreate');
    expect(getObject('deployment', 'web', 'site').spec.selector.matchLabels).toEqual({ app: 'new' });
  },
);

test.concurrent('a field that an earlier wave adds to a CRD is no reason to refuse', async () => {
  const wider = crd('Growing');
  wider.spec.versions[0].schema.openAPIV3Schema.properties.spec.properties.colour = { type: 'string' };
  const growing = (spec: object) => object('example.com/v1', 'Growing', 'grow/one', { spec });
  await succeeds('apply', chart('grow', [crd('Growing')], [deployment('grow/pause')], [growing({ size: 1 })]));

  await succeeds(
    'apply',
    chart('grow', [wider], [deployment('grow/pause', { script: 'changed' })], [growing({ colour: 'red' })]),
  );

  expect(getObject('growing', 'one', 'grow').spec).toEqual({ colour: 'red' });
});

test.concurrent('an error is short enough to read, and does not advise a run that cannot help', async () => {
  await succeeds('apply', chart('long', [job('long/once')], [configMap('long/next')]));

  const { status, output } = await waves(
    'apply',
    chart('long', [job('long/once', 'echo changed')], [configMap('long/next')]),
  );

  expect(output.length).toBeLessThan(700);
  expect(output).toMatch(/Job\/long\/once: .*spec.template: field is immutable/);
  expect(output).not.toContain('again');
  expect(status).toBe(1);
});

test.concurrent(
  'the inventory names a renamed Ingress, and --prune takes it, but no claim, nor what has moved or is not ours',
  async () => {
    const other = (...objects: any[]) => charts({ chart: 'other', wave: 0, objects });
    const old = [configMap('rename/moved'), configMap('rename/remade'), crd('Retired'), idle('rename')];
    await succeeds(
      'apply',
      chart('rename', old, [slowIngress('rename/open'), ordered({ slow: true }, claim('rename/data'))]),
    );
    await succeeds('apply', other(configMap('rename/moved')), '--waive=foreign-object:ConfigMap/moved');
    kubectl(['replace', '--force', '--filename=-'], configMap('rename/remade'));
    const renamed = chart('rename', [idle('rename')], [slowIngress('rename/guarded')]);

    expect(await succeeds('apply', renamed)).toMatch(/--prune deletes these\):\n {2}Ingress\/rename\/open\n/);
    expect(namesOf('ingress', 'rename')).toEqual(['guarded', 'open']);

    await succeeds('apply', renamed, '--prune');
    expect(namesOf('ingress', 'rename')).toEqual(['guarded']);
    expect([namesOf('configmap', 'rename'), namesOf('pvc', 'rename')]).toEqual([['moved', 'remade'], ['data']]);

    await succeeds('apply', renamed, '--prune', '--delete-claims', '--waive=data-removed:PersistentVolumeClaim/data');
    expect([namesOf('pvc', 'rename'), exists('crd', 'retireds.example.com')]).toEqual([[], true]);
  },
);

test.concurrent('a file that is missing from the folder costs no object', async () => {
  const folder = chart('gap', [configMap('gap/first')], [configMap('gap/second')]);
  await succeeds('apply', folder);
  rmSync(join(folder, 'gap.1000.wave-0.k8s.yaml'));

  const { output } = await waves('apply', folder, '--prune');

  expect(namesOf('configmap', 'gap')).toEqual(['first', 'second']);
  expect(output).toContain('absent-wave');
});

test.concurrent('the inventory lets delete spare what has moved, and find what has left the files', async () => {
  const before = chart('first', [configMap('first/moved'), configMap('first/own'), idle('first')]);
  await succeeds('apply', chart('first', [configMap('first/moved'), configMap('first/dropped'), idle('first')]));
  await succeeds('apply', before);
  await succeeds(
    'apply',
    charts({ chart: 'second', wave: 0, objects: [configMap('first/moved')] }),
    '--waive=foreign-object:ConfigMap/moved',
  );

  await succeeds('delete', before, '--yes');

  expect(namesOf('configmap', 'first')).toEqual(['moved']);
  expect(exists('configmap', 'cdk8s-waves.first', 'first')).toBe(false);
});

test.concurrent(
  'apply adopts what the first release installed, with nothing deleted or changed and no install hook run again',
  async () => {
    const hook = helmHook('pre-install', job('legacy/init'), { 'helm.sh/hook-delete-policy': 'hook-succeeded' });
    const files = (stringData: object, ...more: any[]) =>
      filesOf('legacy', [hook, secret('legacy/keys', { stringData }), ...more], [deployment('legacy/web')]);
    const old = bundles(
      ...files({ a: '1', b: '2' }, configMap('legacy/forgotten')).map((file) => ({
        ...file,
        format: 1 as const,
        last: false,
      })),
    );
    expect(
      await startProcess(process.execPath, [join(releaseFolder(FIRST_RELEASE), 'cli.js'), 'apply', old]).exited,
    ).toBe(0);
    const { uid, generation } = getObject('deployment', 'web', 'legacy').metadata;

    await succeeds('apply', charts(...files({ a: '1' })), ...(OTHER_CLI ? [] : ['--prune']));

    expect(runsOf('legacy/init')).toBe(1);
    expect(namesOf('configmap', 'legacy')).toEqual(['forgotten']);
    expect(getObject('deployment', 'web', 'legacy').metadata).toMatchObject({ uid, generation });
    expect(getObject('secret', 'keys', 'legacy').data).toEqual({ a: btoa('1') });
  },
);

test.concurrent('apply --prune converges when it is killed after any of its writes', async () => {
  const bin = scratch();
  const real = execFileSync('sh', ['-c', 'command -v kubectl'], { encoding: 'utf8' }).trim();
  const killer = `#!/bin/sh
"${real}" "$@"; status=$?
case "$*" in *--dry-run*) ;; *" apply "*|*" delete "*|*" patch "*)
echo >>"${bin}/writes"; [ "$(wc -l <"${bin}/writes")" -lt "$KILL_AFTER" ] || kill -KILL "$PPID";;
esac
exit $status`;
  writeFileSync(join(bin, 'kubectl'), killer, { mode: 0o755 });
  const staying = ['stays'];
  const constant = staying.map((name) => configMap(`killed/${name}`));
  const version = (n: number) =>
    chart('killed', [...constant, configMap(`killed/early-${n}`)], [configMap(`killed/late-${n}`)]);
  await succeeds(
    'apply',
    chart(
      'killed',
      [...constant, configMap('killed/early-0')],
      [configMap('killed/late-0'), ordered({ slow: true }, claim('killed/data'))],
    ),
  );
  const stayers = () =>
    [getObject('configmap', 'stays', 'killed'), getObject('pvc', 'data', 'killed')].map(({ metadata }) => metadata.uid);
  const before = stayers();

  let kills = 0;
  for (let n = 1; ; n++, kills++) {
    writeFileSync(join(bin, 'writes'), '');
    const env = { PATH: `${bin}:${process.env.PATH}`, KILL_AFTER: String(n) };
    if ((await startWavesWith(env, 'apply', version(n), '--prune').exited) !== null) break;
    // As if a minute had passed.
    if (exists('lease', 'cdk8s-waves.killed', 'killed'))
      kubectl([
        'patch',
        'lease',
        'cdk8s-waves.killed',
        '-n',
        'killed',
        '--type=merge',
        '-p',
        '{"spec":{"renewTime":"2020-01-01T00:00:00.000000Z"}}',
      ]);

    await succeeds('apply', version(n), '--prune');

    expect(namesOf('configmap', 'killed')).toEqual([`early-${n}`, `late-${n}`, ...staying]);
  }
  expect(stayers()).toEqual(before);
  // The Lease, the inventory, three waves, two deletions, the inventory again, and the Lease's end.
  expect(kills).toBeGreaterThanOrEqual(9);
});

test.concurrent('hooks for an install run once, and for an upgrade not on the first install', async () => {
  const release = (key: string) =>
    chart(
      'hooks',
      [
        helmHook('pre-install', secret('hooks/key', { stringData: { key } })),
        helmHook('pre-upgrade', job('hooks/migrate')),
      ],
      [deployment('hooks/db'), helmHook('post-install', job('hooks/seed'))],
    );
  const state = () => [
    runsOf('hooks/seed'),
    runsOf('hooks/migrate'),
    atob(getObject('secret', 'key', 'hooks').data.key),
  ];

  await succeeds('apply', release('first'));
  expect(state()).toEqual([1, 0, 'first']);

  await succeeds('apply', release('second'));
  expect(state()).toEqual([1, 1, 'first']);
});

test.concurrent('hooks that fail leave an exact account of the mixed release', async () => {
  const release = (version: string, script: string) =>
    chart(
      'mixed',
      [configMap('mixed/settings', { version }), configMap('mixed/same')],
      [helmHook('pre-install,pre-upgrade', job('mixed/migrate', script))],
      [deployment('mixed/web', { script: version }), service('mixed/web', 'web')],
    );
  await succeeds('apply', release('1', 'true'));

  const { status, output } = await waves('apply', release('2', 'false'));

  expect(output).toContain(
    'Changed: Job/mixed/migrate\nStill to change: ConfigMap/mixed/settings, Deployment/mixed/web\n',
  );
  expect(output).not.toContain('again');
  expect(status).toBe(1);
});

const version = (name: string, script: string) =>
  chart(name, [deployment(`${name}/web`, { script })], [pinned(configMap(`${name}/done`, { script }))]);
const started = (name: string) => eventually(() => expect(runsOf(`${name}/web`)).toBe(1));

test.concurrent('two runs take turns, and the Lease of one that has died expires', async () => {
  const first = startWaves('apply', version('turns', 'hang'));
  await started('turns');

  const second = await waves('apply', version('turns', 'works'), '--timeout=3s');
  expect(second).toMatchObject({ status: 1, output: expect.stringContaining('another run still holds chart turns') });
  expect(exists('configmap', 'done', 'turns')).toBe(false);

  await first.stop('SIGKILL');
  kubectl([
    'patch',
    'lease',
    'cdk8s-waves.turns',
    '-n',
    'turns',
    '--type=merge',
    '-p',
    '{"spec":{"leaseDurationSeconds":2}}',
  ]);
  await succeeds('apply', version('turns', 'works'));
  expect(listObjects('leases', 'turns')).toEqual([]);
});

test.concurrent("a run does not take the health of someone else's version for that of its own", async () => {
  const run = startWaves('apply', version('overtaken', 'hang'), '--timeout=60s');
  await started('overtaken');

  applyObjects(deployment('overtaken/web', { script: 'works' }));

  expect(await run.exited).toBe(1);
  expect(run.log()).toContain('someone else has changed spec.template.spec.containers.main.command');
});

test.concurrent('a key that leaves stringData leaves the Secret', async () => {
  await succeeds('apply', chart('keys', [secret('keys/all', { stringData: { kept: 'ä', dropped: '2' } })]));

  await succeeds('apply', chart('keys', [secret('keys/all', { stringData: { kept: 'ä' } })]));

  expect(getObject('secret', 'all', 'keys').data).toEqual({ kept: Buffer.from('ä').toString('base64') });
});

test.concurrent("replicas are the autoscaler's while there is one, and the chart's again after it", async () => {
  const web = (replicas?: number) => withSpec(deployment('scale/web'), { replicas });
  const replicas = () => getObject('deployment', 'web', 'scale').spec.replicas;
  await succeeds('apply', chart('scale', [web(2)]));

  expect(await succeeds('apply', chart('scale', [web(), autoscaler('scale/web', 2)]))).not.toContain('replicas-reset');
  expect(replicas()).toBe(2);

  await succeeds('apply', chart('scale', [web(2), autoscaler('scale/web', 3)]));
  await eventually(() => expect(replicas()).toBe(3));
  await succeeds('apply', chart('scale', [web(2), autoscaler('scale/web', 3)]));
  expect(replicas()).toBe(3);

  kubectl(['delete', 'hpa', 'web', '-n', 'scale']);
  await succeeds('apply', chart('scale', [web(1)]));
  expect(replicas()).toBe(1);
});

test.concurrent.each([
  ['server', 'true'],
  ['client', 'false'],
])("--adopt takes Helm's fields (%s-side), so that they can be removed", async (side, isServerSide) => {
  const [name, folder] = [`helm-${side}`, scratch()];
  const objects = (data: object) => [
    configMap(`${name}/settings`, data),
    secret(`${name}/keys`, { stringData: data }),
    service(`${name}/web`, 'web'),
    deployment(`${name}/web`),
  ];
  mkdirSync(join(folder, 'templates'));
  writeFileSync(join(folder, 'Chart.yaml'), 'apiVersion: v2\nname: app\nversion: 1.0.0\n');
  objects({ kept: '1', dropped: '1' }).forEach((body, n) =>
    writeFileSync(join(folder, 'templates', `${n}.yaml`), JSON.stringify(body, undefined, 1)),
  );
  execFileSync('helm', ['install', 'app', folder, '-n', name, '--create-namespace', `--server-side=${isServerSide}`]);

  expect(await succeeds('apply', chart(name, objects({ kept: '1', dropped: '1' })))).toContain('not-adopted');
  await succeeds('apply', chart(name, objects({ kept: '2' })), '--adopt', '--waive=adoption-drops-keys:Secret/keys');

  expect([getObject('configmap', 'settings', name).data, getObject('secret', 'keys', name).data]).toEqual([
    { kept: '2' },
    { kept: btoa('2') },
  ]);
  expect(runsOf(`${name}/web`)).toBe(1);
  expect(await succeeds('apply', chart(name, objects({ kept: '2' })))).not.toContain('not-adopted');
});

test.concurrent("the terms that AKS adds to a webhook's selector are no conflict", async () => {
  const term = (key: string) => ({ key, operator: 'NotIn', values: ['true'] });
  const webhook = (...keys: string[]) => ({
    name: 'a.example.com',
    sideEffects: 'None',
    admissionReviewVersions: ['v1'],
    clientConfig: { url: 'https://webhook.invalid' },
    namespaceSelector: { matchExpressions: keys.map(term) },
  });
  const ours = (key: string) =>
    chart('aks', [
      object('admissionregistration.k8s.io/v1', 'ValidatingWebhookConfiguration', 'aks', {
        webhooks: [webhook(key)],
      }),
    ]);
  const keys = () =>
    getObject('validatingwebhookconfiguration', 'aks').webhooks[0].namespaceSelector.matchExpressions.map(
      ({ key }) => key,
    );
  await succeeds('apply', ours('skip'));
  const patch = JSON.stringify({ webhooks: [webhook('skip', 'control-plane')] });
  kubectl(['patch', 'validatingwebhookconfiguration', 'aks', '--field-manager=admissionsenforcer', '-p', patch]);

  await succeeds('apply', ours('skip'));
  expect(keys()).toEqual(['skip', 'control-plane']);

  await succeeds('apply', ours('other'));
  expect(keys()).toEqual(['other']);
});

test.concurrent('a chart that names its cluster is refused by any other', async () => {
  const named = (cluster: string) =>
    charts({ chart: 'named', wave: 0, cluster, objects: [configMap('default/named')] });

  const refused = await waves('apply', named('staging'));
  expect([refused.status, exists('configmap', 'named')]).toEqual([1, false]);
  expect(refused.output).toContain('wrong-cluster: chart named is for the cluster staging, and this is test');

  await succeeds('apply', named(getObject('namespace', 'kube-system').metadata.uid));
});

test.concurrent(
  'an unhealthy chart holds back only the charts that depend on it, and status says why it stalls',
  async () => {
    const folder = charts(
      ...filesOf('broken', [deployment('broken/web', { script: 'hang' })], [configMap('broken/later')]),
      ...filesOf('needy', [configMap('needy/a')]).map((file) => ({ ...file, after: ['broken'] })),
      ...filesOf('unrelated', [configMap('unrelated/a')]),
    );

    const { status, output } = await waves('apply', folder, '--timeout=4s');

    expect([status, exists('configmap', 'a', 'unrelated'), exists('namespace', 'needy')]).toEqual([1, true, false]);
    expect(output).toContain('nothing of chart needy was applied, as it needs chart broken');
    const report = await waves('status', folder);
    expect(report.output).toMatch(
      /broken wave 0: 0 of 1 object healthy\n {2}Deployment\/broken\/web: .*\n.*cannot be scheduled/,
    );
    expect(report.status).toBe(1);
  },
);

test.concurrent(
  'the claims of a StatefulSet with whenDeleted: Delete outlive its replacement and its deletion',
  async () => {
    const db = (size: string, replicas: number) => chart('db', [statefulSet('db/db', size, { replicas })]);
    const owners = () =>
      listObjects('pvc', 'db').map(
        ({ metadata }) => metadata.deletionTimestamp ?? metadata.ownerReferences?.length ?? 0,
      );
    await succeeds('apply', db('1Gi', 2));
    await eventually(() => expect(owners()).toEqual([1, 1]));
    // The controller does not look after the claim of a pod that is gone.
    await succeeds('apply', db('1Gi', 1));
    const pruning = ['apply', chart('db', [configMap('db/a')]), '--prune', '--dry-run'];
    expect(await succeeds(...pruning)).toContain('data-left-behind');
    await succeeds('delete', db('1Gi', 1), '--yes');
    expect([owners(), exists('statefulset', 'db', 'db')]).toEqual([[0, 0], false]);

    pods.delete('db/db-0');
    await succeeds('apply', db('1Gi', 1));
    const { uid } = getObject('pod', 'db-0', 'db').metadata;
    await succeeds('apply', db('2Gi', 1), '--delete-and-recreate');
    expect([getObject('pod', 'db-0', 'db').metadata.uid, namesOf('pvc', 'db')]).toEqual([
      uid,
      ['data-db-0', 'data-db-1'],
    ]);
  },
);

test.concurrent('a kuberc that makes kubectl delete ask changes nothing', async () => {
  const HOME = scratch();
  mkdirSync(join(HOME, '.kube'));
  const defaults = [{ command: 'delete', options: [{ name: 'interactive', default: 'true' }] }];
  const preferences = { apiVersion: 'kubectl.config.k8s.io/v1beta1', kind: 'Preference', defaults };
  writeFileSync(join(HOME, '.kube', 'kuberc'), JSON.stringify(preferences));
  const folder = chart('kuberc', [configMap('kuberc/a'), helmHook('post-install,post-upgrade', job('kuberc/hook'))]);

  for (const args of [['apply'], ['apply'], ['delete', '--yes']])
    expect(await startWavesWith({ HOME, KUBERC: '' }, ...args, folder).exited).toBe(0);

  expect([runsOf('kuberc/hook'), namesOf('configmap', 'kuberc')]).toEqual([2, []]);
});

test.concurrent.each([
  ['team', ['*'], ['--prune'], ['new']],
  ['narrow', ['services'], [], ['new', 'old']],
])('a user with rights in the namespace %s alone can apply', async (name, resources, flags, left) => {
  const rbac = 'rbac.authorization.k8s.io';
  createNamespace(name);
  applyObjects(
    object(`${rbac}/v1`, 'Role', `${name}/dev`, { rules: [{ apiGroups: ['*'], resources, verbs: ['*'] }] }),
    object(`${rbac}/v1`, 'RoleBinding', `${name}/dev`, {
      roleRef: { apiGroup: rbac, kind: 'Role', name: 'dev' },
      subjects: [{ kind: 'User', name: 'dev' }],
    }),
  );
  const kubeconfig = join(scratch(), 'kubeconfig');
  writeFileSync(kubeconfig, readFileSync(KUBECONFIG, 'utf8').replace('{token:', '{as: dev, token:'));
  const version = (serviceName: string) =>
    charts({ chart: name, wave: 0, objects: [service(`${name}/${serviceName}`, 'web')] });

  await succeeds('apply', version('old'), `--kubeconfig=${kubeconfig}`);
  const output = await succeeds('apply', version('new'), `--kubeconfig=${kubeconfig}`, ...flags);

  expect(namesOf('services', name)).toEqual(left);
  expect(output.includes('no up-to-date inventory')).toBe(name === 'narrow');
});
