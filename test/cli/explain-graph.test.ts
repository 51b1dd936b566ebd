import { App } from 'cdk8s';
import { Manifests, ManifestSource, WaveChart, Waves } from 'cdk8s-waves';
import { configMap, crd, fileWith, object, workload } from '../manifests/support';
import { scratch } from '../support/charts';
import { cli } from '../support/cli';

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
const stepsOf = (stdout: string) =>
  [...stdout.matchAll(/^ {2}wave +(-?\d+) {2}(\S+)$/gm)].map(([, wave, label]) => `${wave} ${label}`);

describe('explain', () => {
  test('prints the same chain, with a reason for each link, from manifests and from their bundles', () => {
    const { stdout } = cli(['explain', fileWith(chain('web')), 'deployment/web']);
    const fromBundles = cli([
      'explain',
      synthesised((app) => holding(new WaveChart(app, 'edge'), chain('web'))),
      'Deployment.apps/web',
    ]).stdout;

    expect(stdout).toMatch(/^Deployment\/web \(.*input.yaml:6\) is in wave 2\n/);
    expect(stepsOf(stdout)).toEqual(['2 Deployment/web', '1 Certificate/web', '0 Issuer/web']);
    expect(stdout).toMatch(/waits for Certificate\/web: .*web-tls[^]*waits for Issuer\/web: \w+[^]*needs nothing/);
    expect(fromBundles).toContain('is in wave 2 of chart edge');
    expect(fromBundles.split('\n').slice(1)).toEqual(stdout.split('\n').slice(1));
  });

  test('leads to the pin that pulled an object earlier', () => {
    const { stdout } = cli([
      'explain',
      fileWith(chain('web', { annotations: { 'argocd.argoproj.io/sync-wave': '-3' } })),
      'Issuer/web',
    ]);

    expect(stepsOf(stdout)).toEqual(['-5 Issuer/web', '-4 Certificate/web', '-3 Deployment/web']);
    expect(stdout).toMatch(/moved earlier[^]*is pinned/);
  });

  test('gives the reason for the first wave, the last wave and no wave', () => {
    const file = fileWith([
      crd('Widget'),
      object('v1', 'Service', 'lb', { spec: { type: 'LoadBalancer' } }),
      workload('Job', 'bye', {}, { annotations: { 'helm.sh/hook': 'pre-delete' } }),
    ]);

    expect(
      ['CustomResourceDefinition/widgets.example.com', 'Service/lb', 'Job/bye'].map(
        (label) => cli(['explain', file, label]).stdout,
      ),
    ).toEqual(
      ['comes first', 'comes last: it waits for a load balancer', 'is in no wave'].map((part) =>
        expect.stringContaining(part),
      ),
    );
  });

  test('explains every match, and suggests a name when there is none', () => {
    const file = fileWith([configMap('settings', 'a'), configMap('settings', 'b'), configMap('other')]);

    expect(stepsOf(cli(['explain', file, 'ConfigMap/settings']).stdout)).toEqual([
      '0 ConfigMap/a/settings',
      '0 ConfigMap/b/settings',
    ]);
    expect(stepsOf(cli(['explain', file, 'ConfigMap/b/settings']).stdout)).toEqual(['0 ConfigMap/b/settings']);
    expect(cli(['explain', file, 'ConfigMap/ohter'])).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/fix: use ConfigMap\/other\n/),
    });
  });
});

describe('graph', () => {
  const boxesOf = (mermaid: string) => mermaid.match(/^ {4}\w+\[".*"\]$/gm) ?? [];

  test('draws a row for each wave and an arrow with its reason', () => {
    const { stdout } = cli(['graph', fileWith(chain('web')), '--markdown']);
    const idOf = (kind: string) => new RegExp(`(\\w+)\\["<b>${kind}</b><br/>web"\\]`).exec(stdout)![1];

    expect(stdout).toMatch(/^```mermaid\n[^]*\n```\n$/);
    expect(stdout.match(/(?<=subgraph \w+\[").*(?="\])/g)).toEqual(['wave 0', 'wave 1', 'wave 2']);
    expect(stdout).toMatch(new RegExp(`${idOf('Certificate')} -->\\|".*web-tls.*"\\| ${idOf('Deployment')}`));
  });

  test('stays small for 1,500 objects, and counts every one', () => {
    const { stdout } = cli([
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

  test("names the charts, joins them, and keeps users' text as text", () => {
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

    const { stdout } = cli(['graph', folder]);

    expect(stdout).toMatch(/"base: wave 0"[^]*"apps: wave 0"[^]*-\.->\|"after chart base"\|/);
    expect(stdout).toContain('x#34;#93;--#62;y#91;#60;i#62;#96;');
    expect(stdout).toContain('#34;#124; #60;img src#61;x#62;');
    expect(stdout).not.toMatch(/[`*]|<img/);
  });

  test('an impossible order is an error, not a picture', () => {
    const pinned = chain('web').map((body: any) => ({
      ...body,
      metadata: {
        ...body.metadata,
        annotations: { 'argocd.argoproj.io/sync-wave': body.kind === 'Issuer' ? '5' : '1' },
      },
    }));

    expect(cli(['graph', fileWith(pinned)])).toMatchObject({
      status: 1,
      stdout: '',
      stderr: expect.stringContaining('Issuer/web'),
    });
  });
});
