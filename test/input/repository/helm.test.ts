import { programs } from './fake-programs';
import { configMap, folderWith } from '../files/support';
import { BAD, chart, check, shop } from './support';

describe('Helm', () => {
  test('values come in the order of Argo CD', async () => {
    const helm = {
      valueFiles: ['env/*.yaml', '$values/shared.yaml', 'env/a.yaml', 'gone.yaml'],
      ignoreMissingValueFiles: true,
      values: 'hidden by valuesObject',
      valuesObject: { inline: true },
      parameters: [{ name: 'a', value: 'x,$ARGOCD_APP_NAME', forceString: true }],
    };
    const files = { ...chart('chart', { 'env/a.yaml': 'a', 'env/b.yaml': 'b' }), 'shared.yaml': 'shared' };
    await shop([{ path: 'chart', helm }, { ref: 'values' }], files);
    expect(programs.calls[0].given).toEqual(['b', 'shared', 'a', '{"inline":true}']);
    expect(programs.calls[0].args).toEqual(expect.arrayContaining(['--namespace=shop', '--set-string=a=x\\,shop']));
  });

  test('a finding points at the template', async () => {
    const { found } = await shop('chart', chart('chart', { 'templates/a.yaml': [BAD] }));
    expect(found).toEqual(['error invalid-label chart/templates/a.yaml']);
  });

  test('a chart that wants values is an error under an Application, and alone a warning that checks nothing', async () => {
    const wanting = chart('chart', { 'templates/a.yaml': 'FAIL execution error: host is required' });
    expect((await shop('chart', wanting)).found).toEqual(['error render-failed chart/Chart.yaml']);
    expect((await check(folderWith(wanting))).found).toEqual([
      'error no-objects',
      'warning render-failed chart/Chart.yaml',
    ]);
  });

  test.each([
    ['$values/shop.yaml', []],
    ['values-of-the-chart.yaml', []],
    ['$values/shpo.yaml', ['error missing-source apps/shop.yaml']],
    ['$vaules/shop.yaml', ['error missing-source apps/shop.yaml']],
  ])('the values file %s of a chart that is not fetched gives %j', async (file, expected) => {
    const remote = {
      repoURL: 'https://charts.example.com',
      chart: 'a',
      targetRevision: '1',
      helm: { valueFiles: [file] },
    };
    const { found } = await shop([remote, { ref: 'values' }], {
      'shop.yaml': 'a: 1',
      'other/a.yaml': [configMap('a')],
    });
    expect(found).toEqual(expected);
  });

  test('a missing values file shows although a dependency is not fetched', async () => {
    const umbrella = chart('chart', {}, { dependencies: [{ name: 'a', repository: 'https://charts.example.com' }] });
    const { found } = await shop({ path: 'chart', helm: { valueFiles: ['gone.yaml'] } }, umbrella);
    expect(found).toEqual(['error missing-source apps/shop.yaml']);
  });
});
