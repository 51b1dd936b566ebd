import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { App } from 'cdk8s';
import { WaveChart } from 'cdk8s-waves';
import { contentsOf, scratch } from '../support/charts';
import { cli } from '../support/cli';

// Bundles as a release wrote them. Never edit these: add a folder when the format changes.
describe.each(['format-1'])('committed bundles of %s', (format) => {
  const folder = join(__dirname, '..', 'fixtures', 'bundles', format);

  test('pass check', () => {
    expect(cli(['check', '--strict', folder]).status).toBe(0);
  });

  test('keep the dependencies that were declared in code', () => {
    expect(cli(['explain', folder, 'ConfigMap/later']).stdout).toContain(
      'waits for Deployment/ns/shop: it was declared',
    );
  });

  test('split again with nothing lost', () => {
    const out = scratch();
    expect(cli(['split', folder, '--out', out]).status).toBe(0);
    expect(contentsOf(out)).toEqual(contentsOf(folder));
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
