import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { contentsOf, scratch } from '../support/charts';
import { command, ROOT } from '../support/cli';
import { blocksOf, folderFor, PAGES, textOf } from '../support/manual';
import { runProgram } from '../support/programs';

// Those that render a Helm chart run in test/shared, where there is a helm.
const SAMPLES = PAGES.flatMap((page) => blocksOf(page, 'ts')).filter(({ code }) => !code.includes('fromHelmChart'));

test.each(SAMPLES)('the sample at $page:$line synthesises', ({ page, code }) => {
  expect(() => runProgram(code, folderFor(page))).not.toThrow();
});

function synthExample(name: string) {
  const folder = scratch();
  process.env.ARGO_CD_MANIFEST = join(ROOT, 'test', 'fixtures', 'argo-cd', 'install.yaml');
  return { printed: runProgram(textOf(`examples/${name}`), folder), dist: join(folder, 'dist') };
}

const EXAMPLES = readdirSync(join(ROOT, 'examples')).filter((name) => name.endsWith('.ts'));

test.each(EXAMPLES)('examples/%s synthesises bundles that pass check --strict', async (name) => {
  const { printed, dist } = synthExample(name);
  expect(printed).not.toContain('warning');
  expect(Object.keys(contentsOf(dist))).toContainEqual(expect.stringMatching(/\.wave-.*\.k8s\.yaml$/));
  expect(await command(['check', '--strict', dist])).toMatchObject({ status: 0 });
});

test('dist/ is what `npm run synth` writes', () => {
  // Run in this process, the example is no program of its own.
  const files = Object.entries(contentsOf(join(ROOT, 'dist')));
  const withoutApp = files.map(([name, text]) => [name, text.replace(',"app":"cdk8s-waves/examples/platform"', '')]);
  expect(Object.fromEntries(withoutApp)).toEqual(contentsOf(synthExample('platform.ts').dist));
});

test("the README's program prints the README's waves", () => {
  const [[program], [waves]] = [blocksOf('README.md', 'ts'), blocksOf('README.md', 'text')];
  expect(runProgram(program.code, scratch())).toBe(waves.code);
});

test("the README's picture is that of dist/", async () => {
  expect((await command(['graph', join(ROOT, 'dist')])).stdout).toBe(blocksOf('README.md', 'mermaid')[0].code);
});
