import { App } from 'cdk8s';
import { Manifests, ManifestSource, WaveChart, Waves } from 'cdk8s-waves';
import { configMap, crd, fileWith, object, workload } from '../input/files/support';
import { scratch } from '../support/charts';
import { command } from '../support/cli';

/** An issuer, its certificate, and a workload that mounts it: three waves. */
function chain(name: string, metadata: object = {}): object[] {
  return [
    object('cert-manager.io/v1', 'Issuer', name, { spec: { selfSigned: {} } }),
    object('cert-manager.io/v1', 'Certificate', name, {
      spec: { secretName: `${name}-tls`, dnsNames: ['a.example.com'], issuerRef: { name } },
    }),
    workload('Deployment', name, { volumes: [{ name: 'tls', secret: { secretName: `${name}-tls` } }] }, metadata),
  ];
}

function synthesised(build: (app: App) => void): string {
  const app = new App({ outdir: scratch() });
  build(app);
  app.synth();
  return app.outdir;
}

const holding = (chart: WaveChart, objects: object[]) =>
  new Manifests(chart, 'input', { source: ManifestSource.fromPath(fileWith(objects)) });
const output = async (...args: string[]) => (await command(args)).stdout;
const stepsOf = (stdout: string) =>
  [...stdout.matchAll(/^ {2}wave +(-?\d+) {2}(\S+)$/gm)].map(([, wave, label]) => `${wave} ${label}`);

describe('explain', () => {
  test('prints the same chain, with a reason for each link, from manifests and from their bundles', async () => {
    const { stdout } = await command(['explain', fileWith(chain('web')), 'deployment/web']);
    const fromBundles = await output(
      'explain',
      synthesised((app) => holding(new WaveChart(app, 'edge'), chain('web'))),
      'Deployment.apps/web',
    );

    expect(stdout).toMatch(/^Deployment\/web \(.*input.yaml:6\) is in wave 100\n/);
    expect(stepsOf(stdout)).toEqual(['100 Deployment/web', '1 Certificate/web', '0 Issuer/web']);
    expect(stdout).toMatch(/waits for Certificate\/web: .*web-tls[^]*waits for Issuer\/web: \w+[^]*needs nothing/);
    expect(fromBundles).toContain('is in wave 100 of chart edge');
    expect(fromBundles.split('\n').slice(1)).toEqual(stdout.split('\n').slice(1));
  });

  test('leads to the pin that pulled an object earlier', async () => {
    const { stdout } = await command([
      'explain',
      fileWith(chain('web', { annotations: { 'argocd.argoproj.io/sync-wave': '-3' } })),
      'Issuer/web',
    ]);

    expect(stepsOf(stdout)).toEqual(['-5 Issuer/web', '-4 Certificate/web', '-3 Deployment/web']);
    expect(stdout).toMatch(/moved earlier[^]*is pinned/);
  });

  test('gives the reason for the first wave, the last wave and no wave', async () => {
    const file = fileWith([
      crd('Widget'),
      object('v1', 'Service', 'lb', { spec: { type: 'LoadBalancer' } }),
      workload('Job', 'bye', {}, { annotations: { 'helm.sh/hook': 'pre-delete' } }),
    ]);

    expect(
      await Promise.all(
        ['CustomResourceDefinition/widgets.example.com', 'Service/lb', 'Job/bye'].map((label) =>
          output('explain', file, label),
        ),
      ),
    ).toEqual(
      ['comes first', 'comes last: it waits for a load balancer', 'is in no wave'].map((part) =>
        expect.stringContaining(part),
      ),
    );
  });

  test('explains every match, and suggests a name when there is none', async () => {
    const file = fileWith([configMap('settings', 'a'), configMap('settings', 'b'), configMap('other')]);

    expect(stepsOf(await output('explain', file, 'ConfigMap/settings'))).toEqual([
      '0 ConfigMap/a/settings',
      '0 ConfigMap/b/settings',
    ]);
    expect(stepsOf(await output('explain', file, 'ConfigMap/b/settings'))).toEqual(['0 ConfigMap/b/settings']);
    expect(await command(['explain', file, 'ConfigMap/ohter'])).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/fix: use ConfigMap\/other\n/),
    });
  });
});

describe('gates', () => {
  const objects = [
    workload('Job', 'migrate', {}, { annotations: { 'helm.sh/hook': 'pre-install,pre-upgrade' } }),
    workload('Deployment', 'web', {}),
    workload(
      'DaemonSet',
      'network',
      { hostNetwork: true, priorityClassName: 'system-node-critical' },
      { namespace: 'kube-system' },
    ),
  ];

  test('explain says why an object is one, or that it is none', async () => {
    const explain = (label: string) => output('explain', fileWith(objects), label);

    expect(await explain('Job/migrate')).toMatch(/It is a gate.* Deployment\/web waits for it: Helm runs/);
    expect(await explain('DaemonSet/network')).toMatch(
      /It is a gate.* the gate Job\/migrate may need it, as a guess: .*network/,
    );
    expect(await explain('Deployment/web')).toMatch(/comes last: nothing waits for it/);
    expect(await explain('Deployment/web')).not.toContain('gate');
  });

  test('graph marks them, and split lists them', async () => {
    const drawn = await output('graph', fileWith(objects));
    const marked = /class (\S+) gate/.exec(drawn)![1].split(',');
    const kindIn = (id: string) => new RegExp(`${id}\\["(?:<b>)?(\\w+)`).exec(drawn)![1];

    expect(marked.map(kindIn)).toEqual(['Job', 'DaemonSet', 'a']);
    expect(drawn).toContain('<i>gate, because');
    expect(
      (await output('split', fileWith(objects), '--out', scratch())).match(/\S+(?= \(wave 0\), because)/g),
    ).toEqual(['DaemonSet/kube-system/network', 'Job/migrate']);
  });
});

describe('graph', () => {
  const boxesOf = (mermaid: string) => mermaid.match(/^ {4}\w+\[".*"\]$/gm) ?? [];

  test('draws a row for each wave and an arrow with its reason', async () => {
    const { stdout } = await command(['graph', fileWith(chain('web')), '--markdown']);
    const idOf = (kind: string) => new RegExp(`(\\w+)\\["<b>${kind}</b><br/>web"\\]`).exec(stdout)![1];

    expect(stdout).toMatch(/^```mermaid\n[^]*\n```\n$/);
    expect(stdout.match(/(?<=subgraph \w+\[").*(?="\])/g)).toEqual(['wave 0', 'wave 1', 'wave 100, last']);
    expect(stdout).toMatch(new RegExp(`${idOf('Certificate')} -->\\|".*web-tls.*"\\| ${idOf('Deployment')}`));
  });

  test('stays small for 1,500 objects, and counts every one', async () => {
    const { stdout } = await command([
      'graph',
      fileWith(Array.from({ length: 500 }, (_, number) => chain(`app-${number}`)).flat()),
    ]);

    expect(boxesOf(stdout).map((box) => /<b>(\w+)<\/b> ×(\d+)/.exec(box)!.slice(1).join(' '))).toEqual([
      'Issuer 500',
      'Certificate 500',
      'Deployment 500',
    ]);
    expect(stdout.length).toBeLessThan(2000);
  });

  test("names the charts, joins them, and keeps users' text as text", async () => {
    const folder = synthesised((app) => {
      const [base, apps] = [new WaveChart(app, 'base'), new WaveChart(app, 'apps')];
      apps.addDependency(base);
      holding(base, [configMap('a')]);
      const [role, map] = holding(apps, [
        object('rbac.authorization.k8s.io/v1', 'ClusterRole', 'x"]-->y[<i>`'),
        configMap('b'),
      ]).apiObjects;
      Waves.of(map).waitFor(role, { reason: '"| <img src=x> **a** ``` #35; %%' });
    });

    const { stdout } = await command(['graph', folder]);

    expect(stdout).toMatch(/"base: wave 0"[^]*"apps: wave 1"[^]*-\.->\|"after chart base"\|/);
    expect(stdout).toContain('x#34;#93;--#62;y#91;#60;i#62;#96;');
    expect(stdout).toContain('#34;#124; #60;img src#61;x#62;');
    expect(stdout).not.toMatch(/[`*]|<img/);
  });

  test('an impossible order is an error, not a picture', async () => {
    const pinned = chain('web').map((body: any) => ({
      ...body,
      metadata: {
        ...body.metadata,
        annotations: { 'argocd.argoproj.io/sync-wave': body.kind === 'Issuer' ? '5' : '1' },
      },
    }));

    expect(await command(['graph', fileWith(pinned)])).toMatchObject({
      status: 1,
      stdout: '',
      stderr: expect.stringContaining('Issuer/web'),
    });
  });
});
