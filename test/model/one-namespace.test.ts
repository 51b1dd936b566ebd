// An object with no namespace lands in its Application's destination, however that is read.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ApiObject, App } from 'cdk8s';
import { ArgoCdAppOfApps, WaveChart, Waves } from 'cdk8s-waves';
import { fileOf } from '../checks/support';
import { FakeCluster } from '../cli/apply/fake-cluster';
import { application, check, repositoryWith, URL } from '../input/repository/support';
import { scratch } from '../support/charts';
import { command } from '../support/cli';
import {
  add,
  claim,
  configMap,
  deployment,
  ingress,
  labelled,
  mountsSecret,
  namespace,
  secret,
  service,
  webhook,
  widget,
} from '../support/objects';

jest.spyOn(console, 'warn').mockImplementation();

const bare = (body: any) => ({ ...body, metadata: { ...body.metadata, namespace: undefined } });

/** A chart with no namespace for each destination. */
function synthesise(
  objects: Record<string, object[]>,
  hasRoot = true,
  edit?: (home: WaveChart, charts: WaveChart[]) => void,
) {
  const outdir = scratch();
  const app = new App({ outdir });
  const home = new WaveChart(app, 'home');
  const root = hasRoot && new ArgoCdAppOfApps(home, 'root', { repoUrl: URL, path: 'dist' });
  Waves.of(home).waive('unordered-children', 'its Argo CD has the health check');
  const charts = Object.entries(objects).map(([destinationNamespace, bodies]) => {
    const chart = new WaveChart(app, destinationNamespace);
    if (root) root.configure(chart, { destinationNamespace });
    bodies.forEach((body) => add(chart, bare(body)));
    return chart;
  });
  edit?.(home, charts);
  app.synth();
  return {
    outdir,
    warnings: (app.charts as WaveChart[]).flatMap((chart) => chart.plan().warnings.map(({ id }) => id)),
  };
}

function inRepository(outdir: string, more: object = {}): string {
  const files = readdirSync(outdir).map((name) => [`dist/${name}`, readFileSync(join(outdir, name))]);
  return repositoryWith({ ...Object.fromEntries(files), ...more });
}

test.each([
  [443, []],
  [8080, ['missing-service-port']],
])('a route finds the Service of its own destination, with port %s, for all three readers', async (port, expected) => {
  const { outdir, warnings } = synthesise({
    a: [service('web', { ports: [{ port: port === 443 ? 80 : 443 }] })],
    b: [service('web', { ports: [{ port }] }), ingress('web')],
  });
  const followed = await check(inRepository(outdir), '--application', 'root-b');
  const idsOf = ({ findings }: any) => findings.map(({ id }) => id).filter((id) => id !== 'application-not-awaited');
  expect([[...new Set(warnings)], idsOf(await check(outdir)), idsOf(followed)]).toEqual([expected, expected, expected]);
});

test("a sibling's Secret of the same name does not hide a removal", async () => {
  const [web, db] = [deployment('web', mountsSecret('db')), secret('db')];
  const [before, after] = [[web, db], [web]].map((b) => synthesise({ a: [db], b }).outdir);
  expect((await command(['diff', before, after])).stdout).toContain('- Secret/b/db');
});

test('handing a chart to an app of apps removes none of its objects', async () => {
  const [before, after] = [false, true].map((hasRoot) => synthesise({ a: [claim('data')] }, hasRoot).outdir);
  for (const sides of [
    [before, after],
    [after, before],
  ])
    expect((await command(['diff', ...sides])).stdout).not.toMatch(/- PersistentVolumeClaim|data-removed/);
});

test('a selector finds pods with no namespace, as a name does', async () => {
  const [configuration, backend, pods] = webhook('guard', 'example.com', ['widgets']);
  const { stdout } = await command(['check', fileOf([configuration, backend, bare(pods), widget('w')])]);
  expect(stdout).toContain('webhook-not-ready');
});

test("--application prints no value of another Application's Secret", async () => {
  const value = 'open sesame, 1234';
  const withLabel = (copy: string) =>
    repositoryWith({
      'apps/a.yaml': [application('a', 'a'), application('b', 'b')],
      'a/a.yaml': [{ ...secret('login'), stringData: { password: value } }],
      'b/a.yaml': [labelled(configMap('b'), { copy })],
    });
  const [clean, leaky] = [withLabel('none'), withLabel(value)];
  for (const args of [
    ['check', leaky],
    ['split', leaky, '--out', scratch()],
    ['diff', clean, leaky],
  ]) {
    const { stdout, stderr } = await command([...args, '--application', 'b']);
    expect(stdout + stderr).toContain('(hidden)');
    expect(stdout + stderr).not.toContain(value);
  }
});

test("a claim that a child drops is not taken for another chart's, which has no namespace", async () => {
  const withHome = (b: object[]) => synthesise({ b }, true, (home) => add(home, bare(claim('data')))).outdir;
  const { stdout } = await command(['diff', withHome([claim('data'), secret('a')]), withHome([secret('a')])]);
  expect(stdout).toContain('data-left-behind: PersistentVolumeClaim/b/data');
});

test('a declared dependency on an object with no namespace is read back as that object alone', async () => {
  const { outdir } = synthesise({ a: [] }, true, (_, [chart]) => {
    const [web, mid] = ['web', 'mid'].map((name) => add(chart, bare(deployment(name))));
    mid.addDependency(web);
    new ApiObject(chart, 'other', deployment('web')).addDependency(mid);
    add(chart, namespace('ns'));
  });
  for (const input of [[outdir], [inRepository(outdir), '--application', 'root-a']]) {
    expect(await command(['check', ...input])).toMatchObject({ status: 0 });
    expect(await command(['split', ...input, '--out', scratch()])).toMatchObject({ status: 0 });
  }
});

test("a declared dependency is not read back as one on another chart's object of that name", async () => {
  const { outdir } = synthesise({ a: [] }, true, (home, [chart]) => {
    add(home, bare(deployment('db')));
    add(chart, bare(deployment('web'))).addDependency(add(chart, bare(deployment('db'))));
  });
  const repository = inRepository(outdir, { 'other.yaml': [configMap('other')] });
  for (const path of [outdir, repository])
    expect((await command(['explain', path, 'Deployment/a/web'])).stdout).toContain('waits for Deployment/a/db');
});

test('an app of apps does not change the checksum that restarts a workload', () => {
  const [alone, handedOver] = [false, true].map((hasRoot) => {
    const objects = { a: [deployment('web', mountsSecret('db')), secret('db')] };
    const { outdir } = synthesise(objects, hasRoot, (_, [chart]) =>
      Waves.of(chart).restartOnConfigChange({ salt: 'pepper' }),
    );
    const texts = readdirSync(outdir).map((name) => readFileSync(join(outdir, name), 'utf8'));
    return /checksum\S*: (\S+)/.exec(texts.join())![1];
  });
  expect(handedOver).toBe(alone);
});

test.each([true, false])('a declared dependency holds under --namespace (app of apps: %s)', async (hasRoot) => {
  const inC = (body: any) => ({ ...body, metadata: { ...body.metadata, namespace: 'c' } });
  const { outdir } = synthesise({ a: [], c: [] }, hasRoot, (_, [chart, other]) => {
    [namespace('ns'), namespace('c')].forEach((body) => add(chart, body));
    add(chart, deployment('web')).addDependency(add(chart, bare(deployment('db'))));
    add(other, inC(deployment('db')));
  });
  const { stdout } = await command(['explain', outdir, '--namespace', 'x', 'Deployment/web']);
  expect(stdout).toContain('waits for Deployment/x/db');
  expect(stdout).not.toContain('Deployment/c/db');
  expect(await command(['split', outdir, '--namespace', 'x', '--out', scratch()])).toMatchObject({ status: 0 });
});

test("apply reads a rule's edge to an object with no namespace as that alone, and so waits for no third chart", async () => {
  const { outdir } = synthesise({ a: [deployment('web')], b: [deployment('db')], c: [] }, false, (_, [a, , c]) => {
    add(c, namespace('c'));
    add(c, { ...deployment('db'), metadata: { name: 'db', namespace: 'c' } });
    a.addRule({
      edges: (objects) => {
        const [before, after] = ['db', 'web'].map(
          (name) => objects.all().find((each) => each.name === name && !each.namespace)!.key,
        );
        return [{ before, after, reason: 'it stores there' }];
      },
    });
  });
  const cluster = new FakeCluster({
    failures: [{ verb: 'apply', name: 'c', stderr: 'Error from server (Forbidden): no' }],
  });
  expect(await cluster.run(['apply', outdir])).toMatchObject({ status: 1 });
  expect(cluster.names('Deployment')).toContain('web');
});
