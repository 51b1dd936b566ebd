import { Testing } from 'cdk8s';
import {
  ArgoCd,
  ArgoCdApp,
  ArgoCdAppOfApps,
  ArgoCdIgnoredFields,
  ArgoCdProject,
  ArgoCdRepository,
  ArgoCdSource,
  WaveChart,
} from 'cdk8s-waves';
import { failureOf } from '../support/charts';
import { addApp, AIRFLOW, GIT, standIn } from './support';

const git = { repoUrl: GIT, path: 'shop' };
const open = { sourceRepos: ['*'], destinations: [{ namespace: '*' }] };
const app = (props: any) => (chart: WaveChart) => addApp(chart, props);
const source = (factory: 'helm' | 'directory' | 'kustomize', props: any) => (chart: WaveChart) =>
  addApp(chart, { sources: [ArgoCdSource[factory](props)] });
const make = (type: any, props?: object) => (chart: WaveChart) => new type(chart, 'it', props);

test.each<[string, (chart: WaveChart) => unknown]>([
  ['missing-prop: install', make(ArgoCd)],
  ['missing-prop: sources', make(ArgoCdApp)],
  ['missing-prop: sourceRepos', make(ArgoCdProject)],
  ['missing-prop: secretName', make(ArgoCdRepository)],
  ['missing-prop: path', make(ArgoCdAppOfApps)],
  ['missing-prop: sources[0].chart', source('helm', undefined)],
  ['invalid-value: install is not made by ArgoCdInstall', make(ArgoCd, { install: false })],
  ['invalid-value: sourceRepos is not a list', make(ArgoCdProject, { ...open, sourceRepos: GIT })],
  ['invalid-value: destinations[0] is not an object', make(ArgoCdProject, { ...open, destinations: ['shop'] })],
  ['invalid-value: argoCd is not a construct', app({ argoCd: 'argocd' })],
  ['invalid-value: retry is not an object', app({ retry: 3 })],
  ['invalid-value: sources[0].include is not a list', source('directory', { ...git, include: '*.yaml' })],
  ['invalid-value: sources[0].images is not a list', source('kustomize', { ...git, images: 'shop:2' })],
  [
    'invalid-value: ignoreDifferences[0].jsonPointers is not a list',
    app({ ignoreDifferences: [ArgoCdIgnoredFields.custom({ kind: 'Pod', jsonPointers: '/a' as any })] }),
  ],
  ['unknown-prop: autosync', app({ autosync: true })],
  ['unknown-prop: retry.limits', app({ retry: { limits: 3 } })],
  ['unknown-prop: sources[0].valueFiles', source('helm', { ...AIRFLOW, valueFiles: ['a.yaml'] })],
  ['unknown-prop: placement.nodeSelectors', make(ArgoCd, { install: standIn(), placement: { nodeSelectors: {} } })],
  ['unknown-prop: deniedClusterKind ', make(ArgoCdProject, { ...open, deniedClusterKind: [] })],
  ['unknown-prop: matchprefix', make(ArgoCdRepository, { repoUrl: GIT, secretName: 'git', matchprefix: true })],
  ['unknown-prop: defaults.selfheal', make(ArgoCdAppOfApps, { ...git, defaults: { selfheal: true } })],
  [
    'unknown-prop: options.prun',
    (chart) =>
      new ArgoCdAppOfApps(chart, 'root', git).configure(new WaveChart(chart.node.root, 'shop'), { prun: true } as any),
  ],
])('synthesis, and no constructor, stops with %s', (expected, build) => {
  const chart = new WaveChart(Testing.app(), 'bootstrap');
  build(chart);
  expect(failureOf(() => Testing.synth(chart))).toContain(expected);
});
