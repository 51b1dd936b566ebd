import { readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { configMap, crd, folderWith, object } from '../manifests/support';
import { scratch } from '../support/charts';
import { command } from '../support/cli';
import { programs } from './stand-ins';
import { application, applicationSet, chart, check, Files, inWave, json, repositoryWith, URL } from './support';

jest.mock('../../src/repository/run-program', () => jest.requireActual('./stand-ins'));

const BAD = object('v1', 'ConfigMap', 'bad', { metadata: { labels: { a: 1 } } });
const kustomization = (folder: string, fields: object): Files => ({ [`${folder}/kustomization.yaml`]: json(fields) });
const shop = (source: string | object | object[], files: Files, ...flags: string[]) =>
  check(repositoryWith({ 'apps/shop.yaml': [application('shop', source)], ...files }), ...flags);

describe('Applications', () => {
  test.each([
    [URL, 'git@git.example.com:team/platform.git'],
    [URL, 'ssh://git@git.example.com:2222/Team/Platform/'],
    [URL, 'http://token@git.example.com/team/platform'],
    ['https://org@dev.azure.com/org/project/_git/platform', 'git@ssh.dev.azure.com:v3/org/project/platform'],
  ])('%s is read from a checkout of %s', async (url, remote) => {
    const files = { 'shop.yaml': [application('shop', 'shop', {}, url)], 'shop/a.yaml': [configMap('a')] };
    expect((await check(repositoryWith(files, remote))).read).toEqual({ './': 1, shop: 1 });
  });

  test('another repository is listed and not read, until --repo-url says that it is this one', async () => {
    const files = { 'apps/a.yaml': [application('shop', 'shop')], 'shop/a.yaml': [configMap('a')] };
    const fork = repositoryWith(files, 'https://git.example.com/team/platform-fork.git');
    const { read, passedOver } = await check(fork);
    expect([read, passedOver]).toEqual([{ 'apps/': 1, 'shop/': 1, shop: 0 }, [expect.stringContaining('--repo-url')]]);
    expect((await check(fork, '--repo-url', URL)).read).toEqual({ 'apps/': 1, shop: 1 });
  });

  test.each([
    [{}, 2],
    [{ recurse: true }, 4],
    [{ recurse: true, include: '*.yaml', exclude: '{deep/c,x}.yaml' }, 2],
  ])('directory options %j give %d objects', async (directory, objects) => {
    const { read, found } = await shop(
      { path: 'shop', directory },
      {
        'shop/a.yaml': [configMap('a')],
        'shop/b.json': json(configMap('b')),
        'shop/deep/c.yaml': [configMap('c')],
        'shop/.hidden/d.yaml': [configMap('d')],
        'shop/values.yaml': 'replicas: {{ broken',
        'shop/marked.yaml': `# +argocd:skip-file-rendering\n${json(BAD)}`,
      },
    );
    expect([read.shop, found]).toEqual([objects, []]);
  });

  test('a finding has its file, its line, its Application and the destination namespace', async () => {
    const { findings } = await shop('shop', { 'shop/a.yaml': [configMap('a'), BAD] });
    const where = { file: expect.stringMatching(/shop.a\.yaml$/), line: 4, application: 'shop' };
    expect(findings).toMatchObject([{ ...where, object: { namespace: 'shop' } }]);
  });

  test('a later source replaces an object of an earlier one', async () => {
    const files = { 'one/a.yaml': [BAD, configMap('a')], 'two/a.yaml': [configMap('bad')] };
    expect(await shop([{ path: 'one' }, { path: 'two' }], files)).toMatchObject({ found: [], read: { shop: 2 } });
  });

  test("the Application's ServerSideApply counts", async () => {
    const large = { 'shop/a.yaml': [{ ...configMap('a'), data: { a: 'a'.repeat(300_000) } }] };
    const serverSide = application('shop', 'shop', { syncPolicy: { syncOptions: ['ServerSideApply=true'] } });
    expect((await shop('shop', large)).found).toEqual(['error needs-server-side-apply shop/a.yaml']);
    expect((await shop('shop', { ...large, 'apps/shop.yaml': [serverSide] })).found).toEqual([]);
  });

  test('a missing path is an error, and only a warning at a revision that the working tree is not', async () => {
    expect((await shop('gone', {})).found).toEqual(['error missing-source apps/shop.yaml']);
    expect((await shop({ path: 'gone', targetRevision: 'v1' }, { 'other/a.yaml': [configMap('a')] })).found).toEqual([
      'warning missing-source apps/shop.yaml',
    ]);
  });

  test('a root that deploys itself and its children is read once, and so are they', async () => {
    const apps = { 'apps/root.yaml': [application('root', 'apps')], 'shop/a.yaml': [configMap('a')] };
    expect((await shop('shop', apps)).units).toMatchObject([
      { name: 'root', objects: 2 },
      { name: 'shop', parent: 'root' },
    ]);
  });

  test('what cannot be read is one finding, what is no manifest is none, and the rest is checked', async () => {
    const { found, passedOver } = await shop('shop', {
      'apps/other.yaml': [application('other', 'other')],
      'other/a.yaml': [BAD],
      'shop/a.yaml': 'apiVersion: v1\nkind: A\nmetadata: [\n---\napiVersion: v1\nkind: A\nmetadata: [\n',
      '.github/workflows/ci.yaml': 'on: [',
      'kind.yaml': 'apiVersion: kind.x-k8s.io/v1alpha4\nkind: Cluster\n',
      'package.json': '{}',
      'dashboard.json': json({ panels: [{ kind: 'a', metadata: {} }] }),
      'catalog-info.yaml': 'apiVersion: backstage.io/v1alpha1\nkind: Component\nmetadata: {name: Shop}\n',
    });
    expect(found).toEqual(['error invalid-label other/a.yaml', 'error invalid-yaml shop/a.yaml']);
    expect(passedOver).toEqual(['shop/a.yaml: it could not be read (invalid-yaml)']);
  });

  test('the Applications of an overlay that needs the network are followed as they lie', async () => {
    const bootstrap = kustomization('apps', { resources: ['https://example.com/install.yaml', 'shop.yaml'] });
    const { found, passedOver } = await shop('shop', { ...bootstrap, 'shop/a.yaml': [BAD] });
    expect([found, passedOver]).toEqual([['error invalid-label shop/a.yaml'], [expect.stringContaining('--fetch')]]);
  });

  test("Argo CD's own settings count, wherever in the repository they are", async () => {
    const slice = { 'shop/a.yaml': [object('discovery.k8s.io/v1', 'EndpointSlice', 'a', { addressType: 'IPv4' })] };
    const values = { 'argocd/values.yaml': 'configs:\n  cm:\n    resource.exclusions: ""\n' };
    expect((await shop('shop', slice)).found).toEqual(['warning excluded-kind shop/a.yaml']);
    expect((await shop('shop', { ...slice, ...values })).found).toEqual([]);
  });

  test('a source with no manifest that Argo CD would read is a warning', async () => {
    expect((await shop('shop', { 'shop/deep/a.yaml': [configMap('a')] })).found).toEqual([
      'warning empty-source apps/shop.yaml',
    ]);
  });

  test('a checkout does not pass on its Applications alone, though a folder of them does', async () => {
    const root = repositoryWith({
      'apps/a.yaml': [application('far', 'far', {}, 'https://git.example.com/other.git')],
    });
    expect(await check(root)).toMatchObject({ status: 1, found: ['error only-applications'] });
    expect(await check(join(root, 'apps'))).toMatchObject({ status: 0, found: ['warning only-applications'] });
  });

  test('an Application with a slip in its kind does not drop out in silence', async () => {
    const { found } = await check(
      repositoryWith({ 'a.yaml': [{ ...application('shop', 'shop'), kind: 'application' }] }),
    );
    expect(found).toEqual(['error misspelt-kind a.yaml']);
  });

  test('a repeated key is a warning, since Argo CD takes the last', async () => {
    const yaml = 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata:\n  a: b\n  a: c\n';
    expect(await shop('shop', { 'shop/a.yaml': yaml })).toMatchObject({
      found: ['warning duplicate-key shop/a.yaml'],
      objects: 2,
    });
  });

  test('what no Application deploys gets warnings only', async () => {
    const { found } = await shop('shop', { 'shop/a.yaml': [configMap('a')], 'examples/a.yaml': [BAD] });
    expect(found).toEqual(['warning invalid-label examples/a.yaml']);
  });

  test('so does an Application that is left out of the list that deploys its neighbours', async () => {
    const list = kustomization('apps', { resources: ['shop.yaml'] });
    const { found } = await shop('shop', {
      ...list,
      'shop/a.yaml': [BAD],
      'apps/off.yaml': [application('off', 'gone')],
    });
    expect(found).toEqual(['warning missing-source apps/off.yaml', 'error invalid-label shop/a.yaml']);
  });

  test('the text ends with what was and was not checked', async () => {
    const remote = application('keda', {
      repoURL: 'https://charts.example.com',
      chart: 'keda',
      targetRevision: '1.0.0',
    });
    const root = repositoryWith({ 'apps/a.yaml': [application('shop', 'shop'), remote], 'shop/a.yaml': [BAD] });
    expect((await command(['check', root])).stdout.replaceAll(`${root}/`, '').split('\n')).toEqual([
      expect.stringMatching(/^error \[Application shop, shop\/a.yaml:2\] invalid-label: /),
      'skipped a source of Application keda (apps/a.yaml): the chart keda of https://charts.example.com is remote, and --fetch was not given',
      '2 Applications and 1 other folder: 2 read, 1 not read',
      '3 objects checked: 1 error, 0 warnings',
      '',
    ]);
  });
});

describe('Kustomize', () => {
  const OVERLAYS = {
    ...kustomization('base', { resources: ['a.yaml'] }),
    'base/a.yaml': [configMap('a'), BAD],
    ...kustomization('staging', { resources: ['../base'], namespace: 'staging' }),
    ...kustomization('production', { resources: ['../base'], namespace: 'production' }),
  };

  test('a base is checked through its overlays, and its fault is one finding at its own line', async () => {
    const { read, findings } = await check(folderWith(OVERLAYS));
    expect(read).toEqual({ 'production/': 2, 'staging/': 2 });
    expect(findings).toMatchObject([
      { file: expect.stringMatching(/base.a\.yaml$/), line: 4, units: ['production/', 'staging/'] },
    ]);
    expect(programs.calls).toHaveLength(2);
  });

  test("an Application's overrides replace and extend the kustomization's own fields", async () => {
    const images = [{ name: 'web', newName: 'mirror/web', newTag: '1' }];
    const kustomize = {
      namePrefix: 'new-',
      images: ['web=*:2', 'db:5000/db@sha256:0'],
      commonLabels: { app: '$ARGOCD_APP_NAME' },
    };
    await shop({ path: 'shop', kustomize }, kustomization('shop', { namePrefix: 'old-', images }));
    expect(programs.calls.map(({ given }) => given)).toMatchObject([
      {
        namePrefix: 'new-',
        images: [
          { name: 'db:5000/db', digest: 'sha256:0' },
          { ...images[0], newTag: '2' },
        ],
        commonLabels: { app: 'shop' },
      },
    ]);
  });

  test('a component or a file that nothing uses is listed', async () => {
    const unused = { ...kustomization('extra', { kind: 'Component' }), 'base/draft.yaml': [BAD] };
    expect((await check(folderWith({ ...OVERLAYS, ...unused }))).passedOver).toEqual([
      'extra: it is a component, and no kustomization names it',
      'base/draft.yaml: no kustomization names it',
    ]);
  });

  test('a missing kubectl is one error, and --plain reads the files as they lie', async () => {
    programs.missing = ['kubectl'];
    const root = folderWith({ ...OVERLAYS, 'other/a.yaml': [configMap('a')] });
    expect((await check(root)).found).toEqual(['error missing-program']);
    expect((await check(root, '--plain')).found).toContain('error invalid-label base/a.yaml');
  });

  test.each([
    [{}, 0],
    [{ namePrefix: 'staging-' }, 1],
  ])('with no kubectl, manifests beside a kustomization with %j are read as they lie', async (fields, splitStatus) => {
    programs.missing = ['kubectl'];
    const root = folderWith({
      ...kustomization('.', { resources: ['a.yaml'], ...fields }),
      'a.yaml': [configMap('a')],
    });

    expect(await check(root)).toMatchObject({ objects: 1, found: ['warning missing-program'] });
    expect(await command(['explain', root, 'ConfigMap/a'])).toMatchObject({
      status: 0,
      stderr: expect.stringMatching(/warning \[input\] missing-program: .* as they lie/),
    });
    expect((await command(['split', root, '--out', scratch()])).status).toBe(splitStatus);
  });

  test('progress shows on a terminal, and is wiped', async () => {
    let shown = '';
    await command(['check', folderWith(OVERLAYS)], { stderr: { isTTY: true, write: (text) => (shown += text) } });
    expect(shown.split('\r\u001b[K').slice(-2)).toEqual(['Rendered 2 of 2', '']);
  });
});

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
    expect(programs.calls).toMatchObject([{ given: ['b', 'shared', 'a', '{"inline":true}'] }]);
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
      'warning render-failed chart/Chart.yaml',
      'error no-objects',
    ]);
  });
});

describe('safety', () => {
  const REMOTE = 'https://files.example.com/a.yaml';
  const builtin = { apiVersion: 'builtin', kind: 'PatchTransformer', metadata: { name: 'a' }, path: REMOTE };

  test.each<[string, object, Files?]>([
    ['--fetch', { resources: ['github.com/team/other/base?ref=v1'] }],
    ['--fetch', { Resources: [REMOTE] }],
    ['--fetch', { resources: ['../base'] }, kustomization('base', { components: ['git@example.com:team/other'] })],
    ['--fetch', { patches: [{ path: REMOTE }] }],
    ['--fetch', { configMapGenerator: [{ name: 'a', files: [`key=${REMOTE}`] }] }],
    ['--fetch', { transformers: ['a.yaml'] }, { 'shop/a.yaml': [builtin] }],
    ['--fetch', { transformers: [json(builtin)] }],
    ['--fetch', { helmCharts: [{ name: 'keda', repo: 'https://charts.example.com', version: '1.0.0' }] }],
    ['no plugin', { generators: ['a.yaml'] }, { 'shop/a.yaml': [object('viaduct.ai/v1', 'ksops', 'a')] }],
    ['starts with "-"', { helmCharts: [{ name: 'a', releaseName: '--debug' }] }],
    ['out of the repository', { resources: ['file:///other/repository'] }],
  ])('a kustomization is skipped, naming %s, for %j', async (reason, fields, files = {}) => {
    const { passedOver, found } = await shop('shop', { ...kustomization('shop', fields), ...files });
    expect([passedOver, found, programs.calls]).toEqual([
      [expect.stringContaining(reason)],
      ['error only-applications'],
      [],
    ]);
  });

  test.each<[string, object, object?]>([
    ['--fetch', {}, { dependencies: [{ name: 'redis', repository: 'oci://charts.example.com', version: '1' }] }],
    ['--fetch', { helm: { valueFiles: [REMOTE] } }],
    ['no plugin', { helm: { valueFiles: ['secrets://values.yaml'] } }],
    ['no plugin', { plugin: { name: 'vault' } }],
    ['has "="', { helm: { fileParameters: [{ name: 'a=other,b', path: 'Chart.yaml' }] } }],
  ])('a chart is skipped, naming %s, for %j %j', async (reason, source, fields = {}) => {
    const { passedOver, found } = await shop({ path: 'chart', ...source }, chart('chart', {}, fields));
    expect([passedOver, found, programs.calls]).toEqual([
      [expect.stringContaining(reason)],
      ['error only-applications'],
      [],
    ]);
  });

  test.each<[object, Files, string?]>([
    [{ path: '../other' }, {}],
    [{ path: 'shop' }, kustomization('shop', { resources: ['../../other'] })],
    [{ path: 'shop', helm: { valueFiles: ['../../other.yaml'] } }, chart('shop', {})],
    [{ path: 'shop' }, { 'shop/b.yaml': [configMap('b')] }, 'shop/a.yaml'],
    [{ path: 'shop' }, kustomization('shop', { resources: ['a.yaml'] }), 'shop/a.yaml'],
    [{ path: 'shop' }, chart('shop', {}), 'shop/a.txt'],
  ])('%j with %j does not leave the repository', async (source, files, link = undefined) => {
    const root = repositoryWith({ 'apps/shop.yaml': [application('shop', source)], ...files });
    if (link) symlinkSync(join(folderWith({ 'a.yaml': [BAD] }), 'a.yaml'), join(root, link));
    expect([(await check(root)).found, programs.calls]).toEqual([
      [expect.stringMatching(/^error outside-repository/)],
      [],
    ]);
  });

  test('programs work on a copy that is removed, with no cluster, and take no name for an option', async () => {
    const files = chart('chart', { 'values.schema.json': json({ $ref: REMOTE }) });
    const root = repositoryWith({
      'a.yaml': [application('shop', { path: 'chart', helm: { releaseName: '--debug' } })],
      ...files,
    });
    await check(root);
    const [{ args, env }] = programs.calls;
    expect(args.slice(-4)).toEqual(['--skip-schema-validation', '--', '--debug', expect.not.stringContaining(root)]);
    expect(env).toMatchObject({ KUBECONFIG: '/dev/null', GIT_ALLOW_PROTOCOL: 'none' });
    expect(() => readdirSync(args.at(-1)!)).toThrow('ENOENT');
  });

  test.each([['check'], ['check', '--format=github'], ['check', '--format=json'], ['graph'], ['explain'], ['split']])(
    "no name becomes a CI runner's command in %s %s",
    async (name, ...flags) => {
      const evil = 'x\n::error::forged\n    ::error::forged ##[error]forged \u001b[2J';
      const role = object('rbac.authorization.k8s.io/v1', 'ClusterRole', evil);
      const apps = [
        application(evil, evil, { destination: {} }),
        application('far', 'a', {}, `https://example.com/${evil}`),
      ];
      const root = repositoryWith({ 'apps/a.yaml': apps, [`${evil}/${evil}.yaml`]: [role] });
      const own =
        { explain: [`ClusterRole/${evil}`], split: ['--out', join(scratch(), evil), '--application', evil] }[name] ??
        [];
      const { stdout, stderr } = await command([name, root, ...flags, ...own]);
      const lines = (stdout + stderr).split('\n').filter((line) => !/^::(error|warning) file=/.test(line));
      expect(stdout + stderr).toContain('forged');
      expect(lines.filter((line) => /^\s*::/.test(line))).toEqual([]);
      expect(['##[', '\u001b'].filter((text) => (stdout + stderr).includes(text))).toEqual([]);
    },
  );
});

describe('with no Applications', () => {
  test('each top folder of a checkout is a unit, and environments under one are told apart', async () => {
    const same = [configMap('a')];
    const files = { 'tools/a.yaml': same, 'tools/more/b.yaml': [configMap('b')], 'envs/ns.yaml': [configMap('c')] };
    const { read, found } = await check(
      repositoryWith({ ...files, 'envs/dev/a.yaml': same, 'envs/prod/a.yaml': same }),
    );
    expect([read, found]).toEqual([{ 'envs/': 1, 'envs/dev/': 1, 'envs/prod/': 1, 'tools/': 2 }, []]);
  });

  test("templates are listed, and Flux's variables are no fault", async () => {
    const { found, passedOver } = await check(
      repositoryWith({
        'flux/a.yaml': 'apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: a}\n',
        'app/a.yaml': [configMap('${NAME}')],
        'ansible/a.yaml': 'apiVersion: v1\nkind: A\nmetadata:\n  name: {{ name }}-{{ more }}\n',
      }),
    );
    expect([found, passedOver]).toEqual([[], ['ansible/a.yaml: it is a template, which some other tool fills in']]);
  });
});

describe('ApplicationSets', () => {
  const FILES = {
    'teams/a.yaml': [configMap('a')],
    'teams/A_1/x/config.json': json({ app: { tier: 1 } }),
    'teams/b/config.json': '[{},{"app":{"tier":2}}]',
  };
  const list = (...elements: object[]) => ({ list: { elements } });
  const expand = (name: string, generator: object, spec?: object) => {
    const template = { ...application('a', 'teams'), metadata: { name } };
    return check(repositoryWith({ ...FILES, 'set.yaml': [applicationSet('set', [generator], template, spec)] }));
  };
  const namesIn = ({ units }) => units.flatMap((unit) => unit.application ?? []);
  const folders = { git: { repoURL: URL, directories: [{ path: 'teams/*' }] } };

  test.each<[string, object, string[]]>([
    ['{{ a }}-{{values.b}}-{{c}}', list({ a: 'x', values: { b: 'y' } }), ['x-y-{{c}}']],
    ['{{path[0]}}-{{path.basenameNormalized}}', folders, ['teams-a-1', 'teams-b']],
    [
      '{{path}}',
      { git: { repoURL: URL, directories: [{ path: '*/*' }, { path: 'teams/b', exclude: true }] } },
      ['teams/A_1'],
    ],
    [
      '{{path.basename}}{{app.tier}}',
      { git: { repoURL: URL, files: [{ path: 'teams/*.json' }] } },
      ['x1', 'b{{app.tier}}', 'b2'],
    ],
    ['{{a}}-{{path.basename}}', { matrix: { generators: [list({ a: 'x' }), folders] } }, ['x-A_1', 'x-b']],
    [
      '{{a}}{{b}}',
      { merge: { mergeKeys: ['a'], generators: [list({ a: 'x', b: '1' }), list({ a: 'x', b: '2' }, { a: 'y' })] } },
      ['x2'],
    ],
    ['{{a}}', { ...list({ a: 'x' }, { a: 'y' }), selector: { matchLabels: { a: 'y' } } }, ['y']],
  ])('%s from %j', async (name, generator, names) => {
    expect(namesIn(await expand(name, generator))).toEqual(names);
  });

  test.each([
    ['{{ .a | upper }}-{{ index .zones 1 }}-{{ .none }}', 'X-two-<no value>'],
    ['{{ if eq .a "y" }}1{{ else if and .a (not .none) }}2{{ else }}3{{ end }}', '2'],
    ['{{ range $i, $zone := .zones -}} {{ $i }}{{ $zone }}{{ $.a }} {{- end }}', '0onex1twox'],
    ['{{ $n := "a" }}{{ with .map }}{{ $n = .key }}{{ end }}{{/* why */}}{{ printf "%s}}" $n }}', 'A_b}}'],
    ['{{ dig "map" "none" "else" . }}-{{ .none | default (.map.key | normalize) }}', 'else-a-b'],
  ])('the Go template %s', async (template, name) => {
    const element = { a: 'x', zones: ['one', 'two'], map: { key: 'A_b' } };
    expect(namesIn(await expand(template, list(element), { goTemplate: true }))).toEqual([name]);
  });

  test('a missing parameter is an error where the set asks for that', async () => {
    const strict = { goTemplate: true, goTemplateOptions: ['missingkey=error'] };
    expect((await expand('{{ .b }}', list({ a: 'x' }), strict)).found).toEqual(['error invalid-source set.yaml']);
    expect((await expand('{{ and (hasKey . "b") .b }}', list({ a: 'x' }), strict)).found).toEqual([]);
  });

  test.each([
    [{ clusters: {} }, 'its clusters generator needs the cluster'],
    [list({ a: 'x' }), 'has "sha256sum", which is not evaluated'],
  ])('what cannot be expanded is listed: %j', async (generator, reason) => {
    const report = await expand('{{ .a | sha256sum }}', generator, { goTemplate: true });
    expect([namesIn(report), report.passedOver]).toEqual([[], [expect.stringContaining(reason)]]);
  });
});

describe('between Applications', () => {
  const WIDGET = object('example.com/v1', 'Widget', 'w');
  const NAMESPACE = object('v1', 'Namespace', 'shop');
  const siblings = (first: object[], wave: number, second: object[], spec: object = {}, more: Files = {}) =>
    check(
      repositoryWith({
        'root.yaml': [application('root', 'apps')],
        'apps/a.yaml': [inWave(1, application('shop', 'shop', spec)), inWave(wave, application('base', 'base'))],
        'shop/a.yaml': first,
        'base/a.yaml': second,
        'argocd/values.yaml': 'resource.customizations.health.argoproj.io_Application: hs',
        ...more,
      }),
    );
  const elsewhere = { destination: { name: 'edge', namespace: 'shop' } };

  test.each<[string, object[], number, object[], object, string[]]>([
    ['a CRD in a later wave', [WIDGET], 2, [crd('Widget')], {}, ['error crd-in-later-application']],
    ['a CRD in an earlier wave', [WIDGET], 0, [crd('Widget')], {}, []],
    ['a CRD for another cluster', [WIDGET], 2, [crd('Widget')], elsewhere, []],
    [
      'a later namespace',
      [configMap('a'), configMap('b')],
      2,
      [NAMESPACE],
      {},
      ['error namespace-in-later-application'],
    ],
    [
      'a namespace that it creates',
      [configMap('a')],
      2,
      [NAMESPACE],
      { syncPolicy: { syncOptions: ['CreateNamespace=true'] } },
      [],
    ],
    [
      'objects that both own',
      [configMap('a'), configMap('b')],
      1,
      [configMap('a', 'shop'), configMap('b', 'shop')],
      {},
      ['warning shared-object'],
    ],
    [
      'a shared object that fails the sync',
      [NAMESPACE],
      1,
      [NAMESPACE],
      { syncPolicy: { syncOptions: ['FailOnSharedResource=true'] } },
      ['error shared-object'],
    ],
    ['one object in two clusters', [NAMESPACE], 1, [NAMESPACE], elsewhere, []],
    ['one CRD twice', [crd('Widget')], 1, [crd('Widget')], {}, []],
  ])('%s', async (_, first, wave, second, spec, expected) => {
    const { findings } = await siblings(first, wave, second, spec);
    expect(findings.map(({ severity, id }) => `${severity} ${id}`)).toEqual(expected);
  });

  test('a later CRD is only a warning where nothing waits and the Application tries again', async () => {
    const retrying = { syncPolicy: { retry: { limit: -1 } } };
    const { found } = await siblings([WIDGET], 2, [crd('Widget')], retrying, { 'argocd/values.yaml': '' });
    expect(found).toEqual([
      'warning application-not-awaited apps/a.yaml',
      'warning crd-in-later-application shop/a.yaml',
    ]);
  });

  test("a chart that is not fetched brings the kinds that the user's facts give it", async () => {
    const remote = application('base', {
      repoURL: 'https://charts.example.com',
      chart: 'widgets',
      targetRevision: '1',
    });
    const { found } = await siblings(
      [WIDGET],
      2,
      [],
      {},
      {
        'apps/a.yaml': [inWave(1, application('shop', 'shop')), inWave(2, remote)],
        '.cdk8s-waves.yaml': json({ facts: { charts: [{ names: ['widgets'], provides: ['example.com/*'] }] } }),
      },
    );
    expect(found).toEqual(['warning crd-in-later-application shop/a.yaml']);
  });

  test("a resource is checked against a sibling's CRD", async () => {
    const { found } = await siblings([{ ...WIDGET, apiVersion: 'example.com/v2' }], 0, [crd('Widget')]);
    expect(found).toEqual(['error unserved-version shop/a.yaml']);
  });

  test('two roots may deploy the same objects, and their Applications keep their names apart', async () => {
    const roots = ['staging', 'production'].map((name) => application(name, `envs/${name}`));
    const child = [application('shop', 'shop')];
    const files = { 'envs/staging/a.yaml': child, 'envs/production/a.yaml': child, 'shop/a.yaml': [configMap('a')] };
    const { found, read } = await check(repositoryWith({ 'roots/a.yaml': roots, ...files }));
    expect([found, read]).toMatchObject([[], { 'shop (staging)': 1, 'shop (production)': 1 }]);
  });
});

describe('adoption', () => {
  const TWO = {
    'apps/a.yaml': [application('shop', 'shop'), application('blog', 'blog')],
    'shop/a.yaml': [BAD],
    'blog/a.yaml': [BAD],
  };
  const withSettings = (settings: object) => check(repositoryWith({ ...TWO, '.cdk8s-waves.yaml': json(settings) }));
  const waiver = { id: 'invalid-label', reason: 'known' };

  test.each([
    { exclude: ['blog/'] },
    { exclude: ['/b*/*.yaml'] },
    { waive: [{ ...waiver, application: 'blog' }] },
    { waive: [{ ...waiver, path: 'blog' }] },
    { waive: [{ ...waiver, object: 'ConfigMap/blog/bad' }] },
  ])('%j leaves one of two findings', async (settings) => {
    expect((await withSettings(settings)).found).toEqual(['error invalid-label shop/a.yaml']);
  });

  test('a waiver that matches nothing is pointed out', async () => {
    const { stderr } = await withSettings({ waive: [{ ...waiver, application: 'Blog' }] });
    expect(stderr).toBe('note: the waiver of invalid-label in the settings (known) matches no finding\n');
  });

  test('--exclude and --application narrow it too, and --exclude holds for a plain folder too', async () => {
    const root = repositoryWith(TWO);
    expect((await check(root, '--exclude', 'blog')).found).toEqual(['error invalid-label shop/a.yaml']);
    expect((await check(root, '--application', 'shop')).found).toEqual(['error invalid-label shop/a.yaml']);
    expect((await check(root, '--application', 'shpo')).findings).toMatchObject([{ fix: 'did you mean shop?' }]);
    expect(await check(folderWith({ 'a.yaml': [BAD], 'b.yaml': [configMap('b')] }), '--exclude', 'a.*')).toMatchObject({
      status: 0,
      objects: 1,
    });
  });

  test.each([
    [{ exlude: [] }, 'did you mean exclude?'],
    [{ fetch: true }, 'unknown key "fetch"'],
    [{ exclude: 'blog' }, 'exclude is not a list'],
    [{ waive: [{ id: 'invalid-label' }] }, 'lacks an id or a reason'],
    [{ waive: [{ ...waiver, id: 'invalid-lable' }] }, 'write invalid-label'],
    [{ baseline: '../baseline.yaml' }, 'leads out of the repository'],
  ])('%j is reported', async (settings, says) => {
    const { status, findings } = await withSettings(settings);
    expect([status, `${findings[0].cause} ${findings[0].fix}`]).toEqual([1, expect.stringContaining(says)]);
  });

  test('with a baseline only a new finding fails, wherever the old ones move in their files', async () => {
    const root = repositoryWith({ ...TWO, '.cdk8s-waves.yaml': 'baseline: known.yaml' });
    expect((await check(root)).findings).toMatchObject([{ fix: 'write it with --update-baseline' }]);
    expect(await check(root, '--update-baseline')).toMatchObject({ status: 0, inBaseline: 2 });

    const worse = { ...BAD, metadata: { ...BAD.metadata, name: 'worse' } };
    writeFileSync(join(root, 'shop/a.yaml'), `${json(worse)}\n---\n${json(BAD)}\n`);
    writeFileSync(join(root, 'blog/a.yaml'), json(configMap('good')));
    const stderr = expect.stringContaining('1 of the findings');
    expect(await check(root)).toMatchObject({
      status: 1,
      inBaseline: 1,
      findings: [{ object: { name: 'worse' } }],
      stderr,
    });
  });
});

describe('the other commands', () => {
  const FILES = {
    'apps/a.yaml': [application('shop', 'shop'), application('blog', 'blog')],
    ...kustomization('shop', { resources: ['a.yaml'] }),
    'shop/a.yaml': [crd('Widget'), object('example.com/v1', 'Widget', 'w')],
    'blog/a.yaml': [configMap('a')],
  };
  const split = async (path: string, ...flags: string[]) => {
    const out = scratch();
    return { ...(await command(['split', path, '--out', out, ...flags])), written: readdirSync(out).sort() };
  };

  test('explain and graph see what each Application renders', async () => {
    const root = repositoryWith(FILES);
    expect((await command(['explain', root, 'Widget/w'])).stdout).toMatch(
      /^Widget\/shop\/w \(.*a\.yaml:4\) .* shop\n[^]*widgets/,
    );
    expect((await command(['graph', root])).stdout).toMatch(/shop[^]*Widget[^]*blog/);
  });

  test('explain and graph take the plain folders of a checkout for one install, as split does', async () => {
    const root = repositoryWith({
      'crds/a.yaml': [crd('Widget')],
      'shop/a.yaml': [object('example.com/v1', 'Widget', 'w')],
    });
    expect((await command(['explain', root, 'Widget/w'])).stdout).toContain('that defines its kind');
    expect((await command(['graph', root])).stdout).toMatch(/\["wave -100"\][^]*\["wave 0"\]/);
  });

  test('split gives each Application a folder, one alone none, and orders a folder of Applications as it is', async () => {
    const root = repositoryWith(FILES);
    expect((await split(root)).written).toEqual(['apps', 'blog', 'shop']);
    expect((await split(root, '--application', 'blog')).written).toEqual(['manifests.1000.wave-0.k8s.yaml']);
    expect((await split(join(root, 'apps'))).stdout).toContain('2 Applications');
  });

  test('split writes nothing of a unit that was not read whole', async () => {
    const root = repositoryWith({ ...FILES, ...kustomization('shop', { resources: ['https://example.com/a.yaml'] }) });
    expect(await split(root)).toMatchObject({
      status: 1,
      written: [],
      stderr: expect.stringContaining('incomplete-input'),
    });
  });

  test('split writes what is left when that unit is excluded', async () => {
    const root = repositoryWith({ ...FILES, ...kustomization('shop', { resources: ['https://example.com/a.yaml'] }) });
    expect(await split(root, '--exclude', 'shop')).toMatchObject({ status: 0, written: ['apps', 'blog'] });
  });

  test('bundles are read as they lie, with Applications in them or a kustomization among them', async () => {
    const root = repositoryWith(FILES);
    await command(['split', join(root, 'apps'), '--out', join(root, 'dist')]);
    writeFileSync(join(root, 'dist', 'kustomization.yaml'), '{}');
    expect(await check(join(root, 'dist'))).toMatchObject({ status: 0, objects: 2, read: {} });
    expect(programs.calls).toEqual([]);
  });

  test('split refuses a file that SOPS encrypted', async () => {
    const secret = object('v1', 'Secret', 'a', { data: { a: 'ENC[AES256_GCM,data:eA==]' }, sops: { mac: 'ENC[]' } });
    const refused = await split(folderWith({ 'a.yaml': [configMap('a')], 'b.sops.yaml': [secret] }));
    expect(refused).toMatchObject({
      status: 1,
      written: [],
      stderr: expect.stringMatching(/b\.sops\.yaml\] encrypted-file/),
    });
  });
});
