import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { App } from 'cdk8s';
import { WaveChart } from 'cdk8s-waves';
import { contentsOf, scratch } from '../support/charts';
import { command } from '../support/cli';

/** The files, but for the comments that are there for programs and so differ by format. */
function withoutData(folder: string) {
  return Object.entries(contentsOf(folder)).map(([name, text]) => [
    name,
    text.replace(/^# cdk8s-waves\/order: .*\n/gm, '').replace(/"format":\d+|,"neighbours":\[.*?\]/g, ''),
  ]);
}

// Bundles as a release wrote them. Never edit these: add a folder when the format changes.
describe.each(['format-1', 'format-2'])('committed bundles of %s', (format) => {
  const folder = join(__dirname, '..', 'fixtures', 'bundles', format);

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
    new WaveChart(app, 'empty');
    app.synth();
    expect(contentsOf(outdir)).toEqual({});
  });
});
