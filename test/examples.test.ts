import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { contentsOf, scratch } from './support/charts';
import { cli, ROOT } from './support/cli';
import { runExample } from './support/examples';

test.each(readdirSync(join(ROOT, 'examples')).filter((name) => name.endsWith('.ts')))(
  '%s synthesises bundles that pass check --strict',
  (name) => {
    const out = scratch();
    expect(runExample(name, out)).toMatchObject({ status: 0, stderr: expect.not.stringContaining('warning') });
    expect(Object.keys(contentsOf(out))).toContainEqual(expect.stringMatching(/\.wave-.*\.k8s\.yaml$/));
    expect(cli(['check', '--strict', out])).toMatchObject({ status: 0 });
  },
);

test('dist/ is what `npm run synth` writes', () => {
  const out = scratch();
  runExample('platform.ts', out);
  expect(contentsOf(join(ROOT, 'dist'))).toEqual(contentsOf(out));
});
