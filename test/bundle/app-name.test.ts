import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { App } from 'cdk8s';
import { KubeNamespace } from 'cdk8s-plus-28/lib/imports/k8s';
import { WaveChart } from 'cdk8s-waves';
import { contentsOf, scratch } from '../support/charts';
import { command } from '../support/cli';

function checkout(files: Record<string, string>): string {
  const folder = scratch();
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

const appIn = (folder: string) => /"app":"(.*?)"/.exec(Object.values(contentsOf(folder))[0])?.[1];

/** The app in the bundles, if this script synthesises them in this folder. */
function appOf(folder: string, script: string): string | undefined {
  const argv = jest.replaceProperty(process, 'argv', ['node', join(folder, script)]);
  const cwd = jest.spyOn(process, 'cwd').mockReturnValue(folder);
  try {
    const app = new App({ outdir: scratch() });
    new KubeNamespace(new WaveChart(app, 'app'), 'a');
    app.synth();
    return appIn(app.outdir);
  } finally {
    argv.restore();
    cwd.mockRestore();
  }
}

const PACKAGE = { 'package.json': '{"author":{"name":"someone"},"name":"infra"}' };
const RUNNER = 'node_modules/runner/cli.js';

test.each([
  ['main.ts', 'infra'],
  ['lib/main.js', 'infra'],
  [RUNNER, 'infra'],
  ['src/shop.ts', 'infra/shop'],
  ['lib/shop.mjs', 'infra/shop'],
  ['apps/blog/main.ts', 'infra/apps/blog'],
])('%s is the app %s in every checkout', (script, name) => {
  expect([appOf(checkout(PACKAGE), script), appOf(checkout(PACKAGE), script)]).toEqual([name, name]);
});

test.each([
  ['go.mod', 'module example.com/shop\n\ngo 1.22\n', 'example.com/shop'],
  ['pyproject.toml', '[project]\r\nname = "shop"\r\n', 'shop'],
  ['pom.xml', '<project><parent><artifactId>base</artifactId></parent><artifactId>shop</artifactId>', 'shop'],
  ['package.json', '\uFEFF{\r\n"name": "shop"}\r\n', 'shop'],
])('a project is named by its %s', (file, content, name) => {
  expect(appOf(checkout({ [file]: content }), RUNNER)).toBe(name);
});

test.each(['git@git.example.com:team/shop.git', 'https://user:token@git.example.com/team/shop/'])(
  'a project with no name has that of its repository %s',
  (url) => {
    const cwd = checkout({ 'package.json': '{ damaged' });
    execFileSync('git', ['init', '--quiet'], { cwd });
    execFileSync('git', ['remote', 'add', 'origin', url], { cwd });
    expect(appOf(cwd, 'main.ts')).toBe('shop');
  },
);

test('split names its charts by their folder in the project, and keeps the name when it writes them elsewhere', async () => {
  const folder = checkout({ ...PACKAGE, 'in.yaml': '{apiVersion: v1, kind: Namespace, metadata: {name: a}}' });
  const [out, again] = [join(folder, 'dist', 'blog'), join(folder, 'elsewhere')];

  await command(['split', join(folder, 'in.yaml'), '--out', out]);
  await command(['split', out, '--out', again]);

  expect([appIn(out), appIn(again)]).toEqual(['infra/dist/blog', 'infra/dist/blog']);
});
