import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { load } from '../../../../src/input/load';
import { readSettings } from '../../../../src/input/repository/settings';
import { InputUnit } from '../../../../src/input/unit';
import { layer, namespace, OWN_SOURCE, release, source } from '../../../checks/flux/support';
import { configMap, folderWith, object, workload } from '../../files/support';
import { chart, Files, json } from '../support';

const LONG_NAME = 'a-release-whose-name-is-so-long-that-flux-has-to-shorten-it';

const template = (name: string, more = '') =>
  `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {{ .Release.Name }}${name}\n${more}data:\n  values: {{ toJson .Values | quote }}\n  namespace: {{ .Release.Namespace }}\n  chart: {{ .Chart.Version }}\n`;
const hook = (type: string) => template(`-${type}`, `  annotations: {helm.sh/hook: ${type}}\n`);
const crdOf = (plural: string) =>
  object('apiextensions.k8s.io/v1', 'CustomResourceDefinition', `${plural}.example.com`, {
    spec: {
      group: 'example.com',
      scope: 'Cluster',
      names: { kind: plural.toUpperCase(), plural, singular: plural.slice(0, -1) },
      versions: [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema: { type: 'object' } } }],
    },
  });

/** A chart that writes down what it was given. */
export function echoChart(folder: string, more: Files = {}): Files {
  return chart(folder, {
    'values.yaml': json({ kept: 'default', nested: { a: 'default', b: 'default' } }),
    'large.yaml': json({ size: 'large' }),
    'templates/echo.yaml': template(''),
    ...more,
  });
}

/** The archives of that chart, in a folder. */
export function packagedEcho(...versions: string[]): string {
  const folder = folderWith(echoChart('echo'));
  for (const version of versions)
    execFileSync('helm', ['package', join(folder, 'echo'), `--version=${version}`, `--destination=${folder}`]);
  return folder;
}

/** HelmReleases that between them use all that decides what Flux renders. They lie in the folder `releases`. */
export function everyRelease(charts: string): { top: object[]; files: Files } {
  const local = (name: string, spec: object, more: object = {}) =>
    release(name, spec, { chart: './charts/echo', ...more });
  const from = (name: string, more: object = {}) => ({ kind: 'ConfigMap', name, ...more });
  const at = (valuesKey: string, targetPath: string) => from('parts', { valuesKey, targetPath });
  const data = (name: string, entries: object) => ({ ...configMap(name, 'default'), data: entries });
  const patch = json([{ op: 'add', path: '/data/patched', value: 'yes' }]);
  const releases = [
    namespace('shop'),
    source('HelmRepository', 'loopback', { url: charts }, 'default'),
    source('HelmChart', 'echo', { chart: './charts/echo', sourceRef: { ...OWN_SOURCE, namespace: undefined } }),
    data('first', { 'values.yaml': 'nested: {a: first, c: first}\nlist: [1, 2]\nkept: null\non: yes' }),
    data('second', { 'other.yaml': 'nested: {c: second}\nlist: [3]' }),
    data('parts', { number: '12', quoted: '"12"', zero: '012', list: '{a,true}', two: 'a,more.key=b', comma: 'a\\,b' }),
    local('merged', {
      values: { nested: { a: 'inline' }, top: 'inline', deep: { key: 'inline' } },
      valuesFrom: [
        from('first'),
        from('second', { valuesKey: 'other.yaml' }),
        from('absent', { optional: true }),
        from('second', { optional: true }),
        ...[at('number', 'top'), at('number', 'deep.key'), at('number', 'nested.a'), at('quoted', 'text')],
        ...[at('zero', 'dotted\\.key'), at('list', 'items'), at('two', 'rows[1].cell'), at('comma', 'comma')],
      ],
    }),
    local(
      'files',
      {},
      {
        valuesFiles: ['./charts/echo/large.yaml', 'settings/more.yaml', 'absent.yaml'],
        ignoreMissingValuesFiles: true,
      },
    ),
    local('targeted', { targetNamespace: 'shop' }),
    local('named', { releaseName: 'own', targetNamespace: 'made', install: { createNamespace: true } }),
    local(LONG_NAME, {}),
    release('referred', { chart: undefined, chartRef: { kind: 'HelmChart', name: 'echo', namespace: 'flux-system' } }),
    release(
      'remote',
      { values: { given: 1 } },
      {
        chart: 'echo',
        version: '>=1.0.0 <2',
        valuesFiles: ['values.yaml', 'large.yaml'],
        sourceRef: { kind: 'HelmRepository', name: 'loopback' },
      },
    ),
    local(
      'changed',
      {
        install: { disableWait: true },
        commonMetadata: { labels: { team: 'shop' }, annotations: { note: 'common' } },
        postRenderers: [
          {
            kustomize: {
              patches: [{ patch, target: { kind: 'ConfigMap' } }],
              images: [{ name: 'nginx', newTag: '2' }],
            },
          },
        ],
      },
      { chart: './charts/full' },
    ),
    local('skipping', { install: { crds: 'Skip' } }, { chart: './charts/skipped' }),
  ];
  const files = {
    'releases/all.yaml': releases,
    'settings/more.yaml': json({ nested: { a: 'file' } }),
    ...echoChart('charts/echo'),
    ...echoChart('charts/full', {
      'crds/all.yaml': [crdOf('widgets'), configMap('stray', 'default')],
      'templates/web.yaml': [workload('Deployment', 'web')],
      'templates/hooks.yaml': `${hook('pre-install')}---\n${hook('test')}`,
    }),
    ...echoChart('charts/skipped', { 'crds/all.yaml': [crdOf('gadgets')] }),
  };
  return { top: [layer('releases')], files };
}

/** By the name of its HelmRelease, each unit as it is read. */
export async function releasesIn(root: string, fetch = false, env = process.env): Promise<Record<string, InputUnit>> {
  const { units } = await load([root], { root, settings: readSettings(root), env, fetch });
  return Object.fromEntries(
    units.flatMap((unit) => (unit.flux?.kind === 'HelmRelease' ? [[unit.flux.name, unit]] : [])),
  );
}
