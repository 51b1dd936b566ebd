import { App } from 'cdk8s';
import { Manifests, ManifestSource, WaveChart } from 'cdk8s-waves';
import { filesIn, filesOfNoApp } from '../input/files/support';
import { scratch } from '../support/charts';
import { command } from '../support/cli';
import { sharedFile } from '../support/shared';

test('on all real installs together, split writes the bytes of a chart, and splitting those changes nothing', async () => {
  jest.spyOn(console, 'warn').mockImplementation(() => undefined);
  const [app, first, second] = [new App({ outdir: scratch() }), scratch(), scratch()];
  new Manifests(new WaveChart(app, 'all'), 'corpus', {
    source: ManifestSource.fromPath(sharedFile('corpus')),
    namespace: 'argocd',
  });
  app.synth();

  expect((await command(['split', sharedFile('corpus'), '--name', 'all', '-n', 'argocd', '--out', first])).status).toBe(
    0,
  );
  expect((await command(['split', first, '--out', second])).status).toBe(0);

  expect(filesIn(first)).toEqual(filesOfNoApp(app.outdir));
  expect(filesIn(second)).toEqual(filesOfNoApp(app.outdir));
});
