import { App } from 'cdk8s';
import { ArgoCdApp, ArgoCdSource, CertManagerStack, ManifestSource, Manifests, Traefik, WaveChart } from 'cdk8s-waves';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { contentsOf, errorIdsOf, scratch } from '../support/charts';
import { label } from '../support/installs';
import {
  add,
  annotated,
  autoscaler,
  claim,
  clusterObject,
  configMap,
  deployment,
  ingress,
  job,
  namespace,
  object,
  secret,
  widget,
  widgetCrd,
} from '../support/objects';
import { appOf, MARK, printed, synth, written } from './support';

const NS = namespace('ns');
const hook = (types: string, body: any) => annotated(body, { 'helm.sh/hook': types });
const marksOf = ({ metadata }: any) =>
  Object.entries(metadata.annotations ?? {}).flatMap(([key, value]) =>
    key.startsWith(MARK) ? `${key.slice(MARK.length)}: ${value}` : [],
  );

describe('pruning', () => {
  test('is done by one last Kustomization, which applies nothing', () => {
    const out = synth({ shop: [NS, configMap('a')] });

    expect(out.named('root-shop').spec).toMatchObject({
      prune: false,
      deletionPolicy: 'Orphan',
      commonMetadata: { labels: { [`${MARK}name`]: 'root.prune', [`${MARK}namespace`]: 'flux-system' } },
    });
    expect(out.named('root.prune').spec).toMatchObject({
      prune: true,
      deletionPolicy: 'Orphan',
      commonMetadata: { annotations: { [`${MARK}reconcile`]: 'disabled' } },
    });
  });

  test('spares what holds data, what is marked for another tool, and Flux itself', () => {
    const kept = [
      ...[NS, claim('a'), widgetCrd(), widget('a')],
      annotated(configMap('argo'), { 'argocd.argoproj.io/sync-options': 'Prune=false' }),
      annotated(configMap('helm'), { 'helm.sh/resource-policy': 'keep' }),
      hook('pre-install', claim('hooked')),
      object('v1', 'ServiceAccount', 'controller', { metadata: { labels: { 'app.kubernetes.io/part-of': 'flux' } } }),
    ];

    expect(synth({ other: [secret('b')] }).deletesOf(synth({ shop: [kept, secret('a')] }))).toEqual(['Secret/a']);
  });

  test('takes a claim that was given up', () => {
    const { app, charts, flux } = appOf({ shop: [claim('a')], base: [NS, claim('b')] });
    flux.allowDataLoss(charts.shop, 'previews are thrown away');

    expect(synth({}).deletesOf(written(app))).toEqual(['PersistentVolumeClaim/a']);
  });

  test('can be turned off for a chart, or for all but one', () => {
    const charts = { a: [NS, secret('a')], b: [secret('b')] };
    const [some, most] = [appOf(charts), appOf(charts, { defaults: { prune: false } })];
    some.flux.configure(some.charts.a, { prune: false });
    most.flux.configure(most.charts.b, { prune: true });

    for (const { app } of [some, most]) expect(synth({}).deletesOf(written(app))).toEqual(['Secret/b']);
    expect(synth(charts, { defaults: { prune: false } }).pruners).toEqual([]);
  });

  test("spares what moves to the root's chart, or to one that Flux is no longer given", () => {
    const role = clusterObject('rbac.authorization.k8s.io/v1', 'ClusterRole', 'a');
    const old = synth({ a: [NS, secret('a'), role], b: [secret('b')], c: [secret('c')] });
    const next = synth({ bootstrap: [secret('a'), role], b: [secret('b')] }, { charts: [] });

    expect(next.deletesOf(old)).toEqual(['Secret/c']);
    expect(
      Object.values(contentsOf(next.dist)).find(
        (text) => /wave":.*\n[^]*kind: Secret/.test(text) && text.includes('"chart":"bootstrap"'),
      ),
    ).toContain(`${MARK}prune: disabled`);
  });

  test('needs no keys, and has the rights of each account where the default has an account too', () => {
    const { app, charts, flux } = appOf(
      { a: [NS, secret('a')], b: [secret('b')] },
      { defaults: { serviceAccountName: 'platform', decryption: { secretName: 'age' } } },
    );
    flux.configure(charts.b, { serviceAccountName: 'tenant' });
    const out = written(app);

    expect(out.pruners.map(({ metadata, spec }) => [metadata.name, spec.serviceAccountName, spec.decryption])).toEqual([
      ['root.prune', 'platform', undefined],
      ['root.prune.tenant', 'tenant', undefined],
    ]);
    expect(out.named('root-b').spec.commonMetadata.labels[`${MARK}name`]).toBe('root.prune.tenant');
    expect(out.objectsOf(out.pruners[1]).map(label)).not.toContain('Namespace/ns');
  });
});

describe('namespaces', () => {
  const bare = (name: string) => ({ ...configMap(name), metadata: { name } });

  test("an object with none gets one, and a chart's own is created but never overwritten", () => {
    const { app } = appOf({ plain: [bare('a')] });
    for (const name of ['shop', 'blog']) add(new WaveChart(app, name, { namespace: 'web' }), bare(name));
    const out = written(app);

    expect(out.object('ConfigMap/a').metadata.namespace).toBe('default');
    expect(marksOf(out.object('Namespace/web'))).toEqual(
      expect.arrayContaining(['prune: disabled', 'ssa: IfNotPresent']),
    );
    expect(out.isNotBefore('ConfigMap/shop', 'Namespace/web')).toBe(true);
    expect(printed()).toBe('');
  });

  test('any other that is missing is reported', () => {
    synth({ shop: [configMap('a')] });

    expect(printed()).toMatch(/missing-namespace.*needs the namespace ns/s);
  });

  test('one that two charts have is applied once, unless they differ', () => {
    expect(synth({ a: [NS], b: [NS, secret('b')] }).applied.map(label)).toEqual(['Namespace/ns', 'Secret/b']);
    expect(errorIdsOf(() => synth({ a: [NS], b: [annotated(NS, { team: 'b' })] }))).toEqual(['shared-object']);
  });
});

describe('Jobs and hooks', () => {
  const release = (image: string) => [
    NS,
    hook('pre-install,pre-upgrade', job('migrate')),
    hook('post-install', job('seed')),
    hook('pre-install', secret('password')),
    hook('post-install,post-upgrade', job('announce')),
    hook('test', job('test')),
    hook('pre-delete', job('wipe')),
    job('plain', {}, { ttlSecondsAfterFinished: 0 }),
    deployment('web', { container: { image } }),
  ];

  test('are marked to run when Helm would run them', () => {
    const out = synth({ shop: release('web:1') });

    expect(
      Object.fromEntries(
        out.applied.filter(({ kind }) => /Job|Secret/.test(kind)).map((each) => [label(each), marksOf(each).join()]),
      ),
    ).toEqual({
      'Job/migrate': 'force: enabled',
      'Job/announce': 'force: enabled',
      'Job/plain': 'force: enabled',
      'Job/seed': 'ssa: IfNotPresent',
      'Secret/password': 'ssa: IfNotPresent',
    });
    expect(out.object('Job/plain').spec.ttlSecondsAfterFinished).toBeUndefined();
    expect(out.awaitedBy('Deployment/web')).toEqual(['Job/migrate']);
    expect(out.isNotBefore('Job/announce', 'Deployment/web')).toBe(true);
  });

  test('change with their release, and an ordinary Job does not', () => {
    const [old, same, next] = ['web:1', 'web:1', 'web:2'].map((image) => synth({ shop: release(image) }));
    const changed = old.applied.filter((each) => JSON.stringify(each) !== JSON.stringify(next.object(label(each))));

    expect(changed.map(label).sort()).toEqual(['Deployment/web', 'Job/announce', 'Job/migrate']);
    expect(same.applied).toEqual(old.applied);
  });

  test('with a generateName get a name, which their health check has too', () => {
    const namesFor = (image: string) => {
      const { app, charts } = appOf({ shop: [NS, deployment('web', { container: { image } })] });
      const body = hook('pre-install,pre-upgrade', {
        ...job('m'),
        metadata: { generateName: 'migrate-', namespace: 'ns' },
      });
      const file = join(scratch(), 'job.json');
      writeFileSync(file, JSON.stringify(body));
      new Manifests(charts.shop, 'job', { source: ManifestSource.fromPath(file) });
      const out = written(app);
      expect(out.awaitedBy('Deployment/web')).toEqual(out.applied.filter(({ kind }) => kind === 'Job').map(label));
      return out.awaitedBy('Deployment/web')[0];
    };

    expect(namesFor('web:1')).toMatch(/^Job\/migrate-[0-9a-f]{8}$/);
    expect(namesFor('web:2')).not.toBe(namesFor('web:1'));
  });

  test.each([
    ['upgrade-only-hook', hook('pre-upgrade', job('a'))],
    [
      'hook-not-repeated',
      hook('post-install,post-upgrade', object('v1', 'Pod', 'a', { spec: job('a').spec.template.spec })),
    ],
  ])('that Flux cannot run as Helm does are reported as %s', (id, body) => {
    synth({ shop: [NS, body, deployment('web')] });

    expect(printed()).toMatch(new RegExp(`${id}[^]*Flux`));
  });

  test('that are misspelt are an error', () => {
    expect(errorIdsOf(() => synth({ shop: [NS, hook('pre-install,pre-upgade', job('a'))] }))).toEqual([
      'misspelt-hook',
    ]);
  });
});

describe('whoever does not use Argo CD', () => {
  const endpoints = object('v1', 'Endpoints', 'outside');
  const bodies = [
    ...[NS, endpoints, deployment('web'), ingress('web'), job('brief', {}, { ttlSecondsAfterFinished: 5 })],
    ...[hook('pre-upgrade', job('a')), hook('post-install', job('b')), hook('test', job('c'))],
  ];
  const idsIn = (text: string) => [...new Set(text.match(/\b[a-z]+-[a-z-]*(hook|kind|job|gates|aside)\b/g))].sort();
  function synthPlain(more: (chart: WaveChart) => unknown = () => undefined): void {
    const chart = new WaveChart(new App({ outdir: scratch() }), 'shop');
    for (const body of bodies) add(chart, body);
    more(chart);
    (chart.node.root as App).synth();
  }

  test('finds no word of it in what a FluxSync prints and writes', () => {
    const scaled = { ...deployment('scaled'), spec: { ...deployment('scaled').spec, replicas: 2 } };
    const { app } = appOf({ shop: [bodies, autoscaler('scaled'), scaled] });
    new Traefik(new WaveChart(app, 'traefik'), 'traefik');
    new CertManagerStack(new WaveChart(app, 'cert-manager'), 'cert-manager');
    const { dist } = written(app);

    expect(printed()).toMatch(/upgrade-only-hook[^]*replicas-fight-autoscaler/);
    expect([printed(), ...Object.values(contentsOf(dist))].join().match(/.*(argo|sync-wave).*/gi)).toBeNull();
  });

  test('hears of a plain folder only what could do harm, and not its name', () => {
    synthPlain();

    expect(idsIn(printed())).toEqual(['hook-set-aside', 'install-only-hook']);
    expect(printed()).not.toMatch(/argo/i);
  });

  test('and whoever has an Application hears it all', () => {
    const sources = [ArgoCdSource.directory({ repoUrl: 'https://example.com/shop.git', path: 'dist' })];
    synthPlain((chart) => new ArgoCdApp(chart, 'app', { sources, destinationNamespace: 'ns' }));

    expect(idsIn(printed())).toEqual(
      expect.arrayContaining(['excluded-kind', 'install-only-hook', 'upgrade-only-hook', 'vanishing-job']),
    );
  });
});
