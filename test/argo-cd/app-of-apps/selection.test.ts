import { readdirSync } from 'node:fs';
import { ApiObject } from 'cdk8s';
import { names, platform, synthesise } from './platform';

jest.spyOn(console, 'warn').mockImplementation();

test('every object belongs to apply or to exactly one Application, whatever the charts are called', () => {
  const { app, chart } = platform();
  const charts = ['shop', 'shop-2', 'my-shop', 'wave-0', 'root'];
  for (const name of charts) chart(name);
  const { all, applied, selectedBy } = synthesise(app);

  expect(names(applied.filter(({ kind }) => kind === 'Application'))).toEqual(['Application/root']);
  expect(names(selectedBy('root'))).toEqual(charts.map((name) => `Application/root-${name}`).sort());
  for (const name of charts) expect(names(selectedBy(`root-${name}`))).toEqual([`ConfigMap/${name}`]);
  expect(all).toHaveLength(applied.length + 2 * charts.length);
});

test("what the root's chart depends on stays with apply", () => {
  const { app, bootstrap, chart } = platform();
  bootstrap.addDependency(chart('network'));
  chart('shop');
  const { applied, selectedBy } = synthesise(app);

  expect(names(applied)).toContain('ConfigMap/network');
  expect(names(selectedBy('root'))).toEqual(['Application/root-shop']);
});

test('an early plan freezes nothing: charts, options and dependencies that come later all count', () => {
  const build = (planEarly: boolean) => {
    const { app, bootstrap, root, chart } = platform();
    const [shop, network] = [chart('shop'), chart('network')];
    if (planEarly) expect([bootstrap.plan(), shop.plan(), app.synthYaml()]).toHaveLength(3);
    shop.addDependency(chart('database'));
    bootstrap.addDependency(network);
    root.configure(shop, { prune: true });
    return app.synthYaml();
  };
  expect(build(true)).toBe(build(false));
  expect(build(true).match(/(?<=^ {2}name: )root-\S+/gm)).toEqual(['root-database', 'root-shop']);
});

test("a new chart renames no other's files, even one that all the others depend on", () => {
  const filesWith = (extra: boolean) => {
    const { app, chart } = platform();
    const database = chart('database', ...(extra ? [chart('storage')] : []));
    chart('shop', database);
    app.synth();
    return readdirSync(app.outdir).filter((name) => !name.includes('bootstrap-root'));
  };
  expect(filesWith(true).filter((name) => !name.startsWith('storage.'))).toEqual(filesWith(false));
});

test('a chart that nears the 10 MB that Argo CD reads is warned of', () => {
  const warningsWith = (count: number) => {
    const large = platform().chart('large');
    for (let index = 0; index < count; index++) {
      new ApiObject(large, `part-${index}`, { apiVersion: 'v1', kind: 'ConfigMap', data: { a: 'a'.repeat(900_000) } });
    }
    return large.plan().warnings.filter(({ id }) => id === 'large-source');
  };
  expect(warningsWith(8)).toEqual([]);
  expect(warningsWith(9)).toMatchObject([{ path: 'large', cause: expect.stringContaining('8.1 MB') }]);
});
