import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { App } from 'cdk8s';
import { WaveChart } from 'cdk8s-waves';
import { loadAll } from 'js-yaml';
import { FakeCluster } from '../cli/apply/fake-cluster';
import { contentsOf, scratch } from '../support/charts';
import { command } from '../support/cli';

const FIXTURES = join(__dirname, '..', 'fixtures');

/** The files, but for what is there for programs and differs by format: some comments, and the marks on data. */
function withoutData(folder: string) {
  return Object.entries(contentsOf(folder)).map(([name, text]) => [
    name,
    text
      .replace(/^(# cdk8s-waves\/(order: .*|end)|.*: Prune=false,Delete=false)\n/gm, '')
      .replace(/"format":\d+|,"neighbours":\[.*?\]/g, ''),
  ]);
}

// Bundles as a release wrote them. Never edit these: add a folder when the format changes.
describe.each(['format-1', 'format-2', 'format-3'])('committed bundles of %s', (format) => {
  const folder = join(FIXTURES, 'bundles', format);

  test('pass check', async () => {
    expect((await command(['check', '--strict', folder])).status).toBe(0);
  });

  test('keep the dependencies that were declared in code', async () => {
    expect((await command(['explain', folder, 'ConfigMap/later'])).stdout).toContain(
      'waits for Deployment/ns/shop: it was declared',
    );
  });

  test('split again with nothing lost', async () => {
    const out = scratch();
    expect((await command(['split', folder, '--out', out])).status).toBe(0);
    expect(withoutData(out)).toEqual(withoutData(folder));

    const again = scratch();
    expect((await command(['split', out, '--out', again])).status).toBe(0);
    expect(contentsOf(again)).toEqual(contentsOf(out));
  });

  test('are known as ours when they go stale', () => {
    const outdir = scratch();
    cpSync(folder, outdir, { recursive: true });
    const app = new App({ outdir });
    for (const name of ['base', 'shop']) new WaveChart(app, name);
    app.synth();
    expect(contentsOf(outdir)).toEqual({});
  });
});

const SHOP = ['Namespace/ns', 'Issuer/self', 'Certificate/tls', 'Deployment/shop', 'ConfigMap/later', 'Ingress/shop'];
const labelOf = ({ kind, name, metadata }: any) => `${kind}/${name ?? metadata.name}`;

/** The objects that are in a wave, sorted by kind and name. */
function objectsIn(folder: string): any[] {
  return Object.entries(contentsOf(folder))
    .flatMap(([name, text]) => (name.endsWith('.yaml') ? loadAll(text) : []))
    .sort((a, b) => labelOf(a).localeCompare(labelOf(b)));
}

// `applied` is in install order. Under an app of apps it is only the root, since Argo CD deploys the rest.
describe.each([
  { name: 'bundles/format-1', applied: SHOP, waiter: 'Deployment/shop', awaited: 'Certificate/ns/tls' },
  { name: 'bundles/format-2', applied: SHOP, waiter: 'Deployment/shop', awaited: 'Certificate/ns/tls' },
  { name: 'bundles/format-3', applied: SHOP, waiter: 'Deployment/shop', awaited: 'Certificate/ns/tls' },
  { name: 'argo-cd/released', applied: ['Application/root'], waiter: 'Application/root-shop', awaited: 'root-base' },
  ...['bundles/format-2-app-of-apps', 'bundles/format-3-app-of-apps'].map((name) => ({
    name,
    applied: ['Application/root'],
    waiter: 'Application/root-shop',
    awaited: 'root-base',
  })),
])('every command opens $name:', ({ name, applied, waiter, awaited }) => {
  const folder = join(FIXTURES, name);
  const objects = objectsIn(folder);

  async function printed(...args: string[]): Promise<string> {
    const { status, stdout, stderr } = await command(args);
    expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
    return stdout;
  }

  test('check', async () => {
    expect(await printed('check', folder)).toMatch(/^\d+ objects checked: 0 errors/m);
  });

  test('explain', async () => {
    expect(await printed('explain', folder, waiter)).toMatch(new RegExp(`waits for \\S*${awaited}`));
  });

  test('graph', async () => {
    const drawn = await printed('graph', folder);
    for (const part of ['-->', waiter.split('/')[1], awaited.split('/').at(-1)]) expect(drawn).toContain(part);
  });

  test('split and diff', async () => {
    const out = scratch();
    expect((await command(['split', folder, '--out', out])).status).toBe(0);
    const withoutWaves = (body: any) => ({ ...body, metadata: { ...body.metadata, annotations: undefined } });
    expect(objectsIn(out).map(withoutWaves)).toEqual(objects.map(withoutWaves));

    const changesFrom = async (old: string) =>
      JSON.parse((await command(['diff', old, folder, '--format=json'])).stdout).changes;
    const fields = (await changesFrom(out)).flatMap(({ action, fields }: any) =>
      action === 'changed' ? fields : action,
    );
    expect(fields.filter(({ before }: any) => before !== 'Prune=false,Delete=false')).toEqual([]);
    const added = (await changesFrom(scratch())).map(({ object }: any) => labelOf(object));
    expect(added).toEqual(expect.arrayContaining(objects.map(labelOf)));
  });

  test('apply, status and delete', async () => {
    const cluster = new FakeCluster();
    const present = () => [...cluster.objects.values()].map(labelOf).filter((label) => applied.includes(label));
    expect((await cluster.run(['status', folder])).status).toBe(1);

    const { status, sent } = await cluster.run(['apply', folder]);
    const labels = sent.map(labelOf);
    expect([status, labels.toSorted()]).toEqual([0, applied.toSorted()]);
    // The Ingress waits for none of the others.
    const inOrder = (all: string[]) => all.filter((label) => label !== 'Ingress/shop');
    expect(inOrder(labels)).toEqual(inOrder(applied));
    expect((await cluster.run(['status', folder])).stdout).toContain(applied.at(-1)!.split('/')[1]);

    expect((await cluster.run(['delete', folder, '--yes', '--delete-namespaces'])).status).toBe(0);
    expect(present()).toEqual([]);
  });
});
