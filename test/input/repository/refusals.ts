import { configMap } from '../files/support';
import { application, applicationSet, chart, Files, json, kustomization } from './support';

/** A repository that Argo CD fails on, or with no `ours` one like it that Argo CD takes. */
export interface Refusal {
  /** Of its Application or set, and of the folder that holds all its files. */
  name: string;
  definition: any;
  files: Files;
  ours?: RegExp;
  theirs?: RegExp;
}

/** What `helm dependency update` writes for `lib` below. */
const LOCK_DIGEST = 'sha256:697af5c2289028bf6e691e689a70a7f78946bec444f6b46d4b32ce149d61c92c';

export function refusals(repoURL: string): Refusal[] {
  type Says = [ours?: RegExp, theirs?: RegExp];
  const plain = (name: string): Files => ({ [`${name}/shop/a.yaml`]: [configMap(name)] });
  const ofSource = (name: string, source: object, files: Files, ...[ours, theirs]: Says): Refusal => {
    const definition = application(name, { path: `${name}/shop`, ...source }, {}, repoURL);
    return { name, definition, files, ours, theirs };
  };
  const ofKustomize = (name: string, fields: object, kustomize: object, ...says: Says): Refusal => {
    const files = { ...plain(name), ...kustomization(`${name}/shop`, { resources: ['a.yaml'], ...fields }) };
    return ofSource(name, { kustomize }, files, ...says);
  };
  const ofLock = (name: string, changes: object, ...says: Says): Refusal => {
    const lib = { name: 'lib', version: '>=1.0.0', repository: 'file://../lib' };
    const files = {
      ...chart(`${name}/lib`, {}),
      ...chart(`${name}/shop`, { 'templates/a.yaml': [configMap(name)] }, { dependencies: [{ ...lib, ...changes }] }),
      [`${name}/shop/Chart.lock`]: json({ dependencies: [{ ...lib, version: '1.0.0' }], digest: LOCK_DIGEST }),
    };
    return ofSource(name, {}, files, ...says);
  };
  const ofSet = (name: string, suffix: string, generator: object, spec: any, ...[ours, theirs]: Says): Refusal => {
    const template = application(`${name}-${suffix}`, `${name}/shop`, {}, repoURL);
    template.spec.destination.namespace = name;
    const { labels, ...rest } = spec;
    template.metadata.labels = labels;
    return { name, definition: applicationSet(name, [generator], template, rest), files: plain(name), ours, theirs };
  };
  const list = (...elements: object[]) => ({ list: { elements } });
  const one = list({ env: 'live', count: 2, 'a-b': 'c', path: { base: 'x' } });
  const go = { goTemplate: true };
  const ofTemplate = (name: string, suffix: string, ...says: Says) => ofSet(name, suffix, one, go, ...says);
  const ofPatch = (name: string, templatePatch: string, ...says: Says) =>
    ofSet(name, '{{.env}}', one, { ...go, templatePatch }, ...says);
  const [team, other] = [{ team: 'a' }, { team: 'b' }];
  const twice = [list({ env: 'a', id: 'one' }, { env: 'a', id: 'two' }), list({ env: 'a' })];
  const clashing = { matrix: { generators: [list({ env: 'a' }), list({ env: 'b' })] } };

  return [
    ofSource('json', {}, { ...plain('json'), 'json/shop/b.json': '{"title": "a"}' }, /no manifest/, /Kind' is missing/),
    ofSource('json-list', {}, { ...plain('json-list'), 'json-list/shop/b.json': '[1]' }, /no manifest/, /unmarshal/),
    ofSource('yaml', {}, { ...plain('yaml'), 'yaml/shop/b.yaml': 'title: a' }),
    ofLock('lock', {}),
    ofLock('lock-version', { version: '1.0.0' }, /not made from/, /out of sync/),
    ofLock('lock-condition', { condition: 'lib.enabled' }, /not made from/, /out of sync/),
    ofKustomize('label', { commonLabels: team }, { commonLabels: other }, /adds the label team/, /already in/),
    ofKustomize('label-forced', { commonLabels: team }, { commonLabels: other, forceCommonLabels: true }),
    ofKustomize('label-apart', { labels: [{ pairs: team }] }, { commonLabels: other }),
    ofKustomize(
      'label-pair',
      { labels: [{ pairs: team }] },
      { commonLabels: other, labelWithoutSelector: true },
      /adds the label/,
      /already in/,
    ),
    ofKustomize(
      'label-templates',
      {},
      { commonLabels: team, labelIncludeTemplates: true },
      /labelWithoutSelector/,
      /without-selector/,
    ),
    ofKustomize(
      'annotation',
      { commonAnnotations: team },
      { commonAnnotations: team },
      /adds the annotation/,
      /already in/,
    ),
    ofKustomize('count', {}, { replicas: [{ name: 'a', count: 'two' }] }, /no whole number/, /integer/),
    ofSet('number', '{{env}}', list({ env: 'a', count: 2 }), {}, /count is not text/, /as string/),
    ofSet('nested', '{{env}}', list({ env: 'a', values: { on: true } }), {}, /on is not text/, /as string/),
    ofSet('values', '{{values.env}}', list({ values: { env: 'a' } }), {}),
    ofSet('matrix-key', '{{env}}', clashing, {}, /give env two values/, /duplicate key env/),
    ofSet('matrix-go', '{{.env}}', clashing, go),
    ofSet('matrix-one', 'a', { matrix: { generators: [one] } }, go, /other than two/, /less than two/),
    ofSet(
      'merge-key',
      '{{.id}}',
      { merge: { mergeKeys: ['env'], generators: twice } },
      go,
      /same env twice/,
      /Duplicate key/,
    ),
    ofSet(
      'merge-one',
      'a',
      { merge: { mergeKeys: ['env'], generators: [one] } },
      go,
      /fewer than two/,
      /less than two/,
    ),
    ofSet('not-go', '{{.env}}', list({ env: 'a' }), {}, /the name "not-go-\{\{/, /metadata.name: Invalid/),
    ofSet(
      'label-value',
      'a',
      list({ at: 'a/b' }),
      { labels: { at: '{{at}}' } },
      /the label at/,
      /metadata.labels: Invalid/,
    ),
    ofTemplate('no-value', '{{.stage}}', /<no value>/, /metadata.name: Invalid/),
    ofTemplate('float', '{{if gt .count 1}}a{{end}}', /a float with an integer/, /incompatible types/),
    ofTemplate('text', '{{if eq .count "2"}}a{{end}}', /a float with text/, /incompatible types/),
    ofTemplate('compared', '{{if and (gt (int .count) 1) (lt .count 3.0) (ne .stage "a")}}a{{end}}'),
    ofSet('piped', '{{.title | title | lower}}', list({ title: 'a' }), go),
    ofTemplate('no-dot', '{{env}}', /takes for a function/, /function "env" not defined/),
    ofTemplate('no-dots', '{{path.base}}', /takes for a function/, /function "path" not defined/),
    ofTemplate('helm-only', '{{required "a" .env}}', /function required/, /function "required" not defined/),
    ofTemplate('dash', '{{.a-b}}', /character that Go refuses/, /bad character/),
    ofTemplate('no-end', '{{if .env}}a', /no "end"/, /unexpected EOF/),
    ofTemplate('stray-end', 'a{{end}}', /stray "end"/, /unexpected \{\{end/),
    ofTemplate('unclosed', '{{.env', /not closed/, /unclosed action/),
    ofTemplate('field', '{{.env.name}}', /single value/, /can't evaluate field name/),
    ofTemplate('argument', '{{lower .count}}', /not text/, /wrong type for value/),
    ofPatch(
      'patch-number',
      'metadata: {annotations: {a: {{.count}} }}',
      /annotations.a is not text/,
      /invalid templatePatch/,
    ),
    ofPatch('patch-text', 'spec: {syncPolicy: {automated: {prune: "true"}}}', /not a boolean/, /invalid templatePatch/),
    ofPatch('patch', 'metadata: {annotations: {a: "{{.count}}"}}'),
    ofSet('clusters', '{{.nameNormalized}}-{{.values.a}}', { clusters: { values: { a: '{{.name}}' } } }, go),
  ];
}
