import { Duration, Testing } from 'cdk8s';
import { ArgoCdAppProps, ArgoCdIgnoredFields, ArgoCdSource, WaveChart } from 'cdk8s-waves';
import { addApp, AIRFLOW, GIT } from './support';

function warningsOf(props: Partial<ArgoCdAppProps>): string[] {
  const chart = new WaveChart(Testing.app(), 'apps');
  addApp(chart, props);
  return chart.plan().warnings.map(({ id, cause, fix }) => `${id}: ${cause}. ${fix}`);
}

const matching = (pattern?: RegExp) => (pattern ? [expect.stringMatching(pattern)] : []);

test.each<[object, RegExp | undefined]>([
  [{ include: ['./a.yaml'] }, /^unmatched-glob.*no leading/],
  [{ exclude: ['/secret.yaml'] }, /^unmatched-glob.*no leading/],
  [{ exclude: ['tests'], recurse: true }, /^unmatched-glob.*"tests\/\*"/],
  [{ exclude: ['*/tests/'], recurse: true }, /^unmatched-glob.*"\*\/tests\/\*"/],
  [{ include: ['**/*.yaml'] }, /^unmatched-glob.*set recurse/],
  [{ include: ['**/*.yaml'], recurse: true }, undefined],
  [{ include: ['{a.yaml,b/*}', '.hidden.yaml'], exclude: ['tests/*', 'README.md'] }, undefined],
])('the globs %j', (props, expected) => {
  const sources = [ArgoCdSource.directory({ repoUrl: GIT, path: '.', ...props })];
  expect(warningsOf({ sources })).toEqual(matching(expected));
});

test.each<[object, RegExp | undefined]>([
  [{ group: 'apiregistration.k8s.io', kind: 'APIService', namespace: 'shop' }, /^unmatched-ignored-fields.*remove its/],
  [{ kind: 'Deployment' }, /^unmatched-ignored-fields.*set its group/],
  [{ group: 'core', kind: 'Secret' }, /^unmatched-ignored-fields.*leave group out/],
  [{ kind: 'Secret', name: 'shop-*' }, /^unmatched-ignored-fields.*one name/],
  [{ kind: 'Secret', namespace: '*' }, /^unmatched-ignored-fields.*one namespace/],
  [{ group: 'apps', kind: 'Deployment', namespace: 'shop' }, undefined],
  [{ group: '*', kind: 'Deployment' }, undefined],
  [{ kind: '*' }, undefined],
])('the ignored fields of %j', (props, expected) => {
  const fields = ArgoCdIgnoredFields.custom({ kind: '', jsonPointers: ['/a'], ...props });
  expect(warningsOf({ ignoreDifferences: [fields] })).toEqual(matching(expected));
});

test("a first pause beyond Argo CD's longest needs maxBackoff", () => {
  const backoff = Duration.minutes(10);
  expect(warningsOf({ retry: { backoff } })).toEqual(matching(/^overridden-prop.*set retry.maxBackoff/));
  expect(warningsOf({ retry: { backoff, maxBackoff: backoff } })).toEqual([]);
  expect(warningsOf({ retry: { backoff: Duration.minutes(3) } })).toEqual([]);
});

test('a token in the URL of a values file is refused, and not printed', () => {
  const sources = [ArgoCdSource.helm({ ...AIRFLOW, valuesFiles: ['https://hunter2@files.example.com/values.yaml'] })];
  expect(() => warningsOf({ sources })).toThrow(/credentials-in-url(?!.*hunter2)/);
});
