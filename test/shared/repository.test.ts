import { execFileSync } from 'node:child_process';
import { chmodSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { createServer, Server } from 'node:http';
import { AddressInfo } from 'node:net';
import { delimiter, join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { configMap, crd, folderWith, object, workload } from '../input/files/support';
import { everyFeature } from '../input/repository/every-feature';
import { diff } from '../input/repository/history';
import { application, chart, check, Files, inWave, json, repositoryWith, URL, WAVE } from '../input/repository/support';

const GIT_ENV = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1' };
const UPLOAD_PACK = 'application/x-git-upload-pack-request';

const REAL_PATH = process.env.PATH;

/**
 * The Kustomize in kubectl may be too old for Helm 4, so this gives Helm 3's version, and is the real helm otherwise.
 */
function putHelm3OnPath(): void {
  const script = `#!/bin/sh\n[ "$1" = version ] && exec echo v3.19.0\nPATH='${REAL_PATH}' exec helm "$@"\n`;
  const folder = folderWith({ helm: script });
  chmodSync(join(folder, 'helm'), 0o755);
  process.env.PATH = folder + delimiter + REAL_PATH;
}

afterEach(() => void (process.env.PATH = REAL_PATH));

const stateOf = (root: string) =>
  readdirSync(root, { recursive: true, encoding: 'utf8' }).map((path) => [path, statSync(join(root, path)).mtimeMs]);

/** Three waves that only rendering shows, and that are faults from 2 upwards. */
function platform(wave: number): string {
  const web = inWave(1, workload('Deployment', 'web', { volumes: [{ name: 'a', configMap: { name: 'web' } }] }));
  const objects = [web, inWave(9, configMap('last'))];
  const patch = json(inWave(wave, configMap('web')));
  const fromValues = { ...configMap('web'), metadata: { name: 'web', annotations: { [WAVE]: '{{ .Values.wave }}' } } };
  return repositoryWith({
    'root.yaml': [application('root', 'apps')],
    'apps/all.yaml': [
      application('shop', 'shop/production'),
      application('blog', [{ path: 'blog', helm: { valueFiles: ['$values/values/blog.yaml'] } }, { ref: 'values' }]),
      inWave(1, application('widgets', 'widgets')),
      inWave(wave, application('operator', 'operator')),
    ],
    'argocd/values.yaml': 'resource.customizations.health.argoproj.io_Application: hs',
    'shop/base/kustomization.yaml': 'resources: [all.yaml]',
    'shop/base/all.yaml': [configMap('web'), ...objects],
    'shop/production/kustomization.yaml': json({ resources: ['../base'], namePrefix: 'live-', patches: [{ patch }] }),
    ...chart('blog', {
      'values.yaml': 'wave: 0',
      'templates/settings.yaml': [fromValues],
      'templates/web.yaml': objects,
    }),
    'values/blog.yaml': `wave: ${wave}`,
    'widgets/a.yaml': [object('example.com/v1', 'Widget', 'w')],
    ...chart('operator', { 'crds/widget.yaml': [crd('Widget')] }),
  });
}

describe('with real kubectl and helm', () => {
  test('faults that only rendering shows are found at their source, and without them there is no finding', async () => {
    const faulty = await check(platform(2));
    expect(faulty.found).toEqual([
      'error needs-later-object blog/templates/web.yaml',
      'error needs-later-object shop/base/all.yaml',
      'error crd-in-later-application widgets/a.yaml',
    ]);
    expect(faulty.findings).toMatchObject([
      { application: 'blog' },
      { application: 'shop', line: 4 },
      { application: 'widgets' },
    ]);
    expect(await check(platform(0), '--strict')).toMatchObject({ status: 0, found: [], passedOver: [], objects: 13 });
  });

  test('every feature is read, and nothing in the checkout changes', async () => {
    const root = repositoryWith(everyFeature(URL));
    const before = stateOf(root);
    const { status, units, passedOver } = await check(root);
    expect([status, passedOver, units.filter(({ application }) => application).length]).toEqual([0, [], 20]);
    expect(stateOf(root)).toEqual(before);
  });

  test('a chart that lies beside a kustomization needs no network', async () => {
    const root = repositoryWith({
      'shop/kustomization.yaml': json({ helmCharts: [{ name: 'cache', valuesFile: 'values.yaml' }] }),
      'shop/values.yaml': 'name: Cache',
      ...chart('shop/charts/cache', { 'values.yaml': '{}', 'templates/a.yaml': [configMap('{{ .Values.name }}')] }),
    });
    expect((await check(root)).found).not.toContain('error render-failed shop/kustomization.yaml');
    putHelm3OnPath();
    expect(await check(root)).toMatchObject({ objects: 1, found: ['error invalid-name shop/kustomization.yaml'] });
  });

  test('a link within the repository is followed, and a failure is told in its paths', async () => {
    const root = repositoryWith({
      'base/kustomization.yaml': 'resources: [a.yaml]',
      'base/a.yaml': [configMap('a')],
      'linked/kustomization.yaml': 'resources: [link]',
      'broken/kustomization.yaml': 'patches: [{path: gone.yaml}]',
    });
    symlinkSync('../base', join(root, 'linked', 'link'));
    const { read, findings } = await check(root);
    expect(read).toEqual({ 'broken/': 0, 'linked/': 1 });
    expect(findings).toMatchObject([{ id: 'render-failed', cause: expect.stringMatching(/[ ']broken\/gone\.yaml/) }]);
  });

  test("a password that a kustomization's chart generates is found", async () => {
    putHelm3OnPath();
    const login = { ...configMap('login'), kind: 'Secret', data: { password: '{{ randAlpha 12 | b64enc }}' } };
    const root = repositoryWith({
      'app.yaml': [application('shop', 'shop')],
      'shop/kustomization.yaml': json({ helmCharts: [{ name: 'cache' }] }),
      ...chart('shop/charts/cache', { 'values.yaml': '{}', 'templates/a.yaml': [login] }),
    });
    expect((await check(root)).findings).toMatchObject([{ id: 'generated-secret', object: { name: 'login' } }]);
  });

  test("what a kustomization's chart makes up is no change", async () => {
    putHelm3OnPath();
    const stamped = { ...configMap('a'), data: { stamp: 'at-{{ randAlphaNum 9 }}' } };
    const [old, now] = ['unused: 1', 'unused: 2'].map((values) =>
      repositoryWith({
        'shop/kustomization.yaml': json({ helmCharts: [{ name: 'cache' }] }),
        ...chart('shop/charts/cache', { 'values.yaml': values, 'templates/a.yaml': [stamped] }),
      }),
    );
    expect(await diff(old, now)).toMatchObject({ status: 0, changes: [], unchanged: 1, skipped: [] });
  });

  test("a kustomization's chart is told of the cluster", async () => {
    putHelm3OnPath();
    const name = 'v{{ .Capabilities.KubeVersion.Minor }}-{{ .Capabilities.APIVersions.Has `example.com/v1` }}-Bad';
    const root = repositoryWith({
      '.cdk8s-waves.yaml': json({ kubeVersion: '1.29.0', apiVersions: ['example.com/v1'] }),
      'shop/kustomization.yaml': json({ helmCharts: [{ name: 'cache' }] }),
      ...chart('shop/charts/cache', { 'values.yaml': '{}', 'templates/a.yaml': [configMap(name)] }),
    });
    expect((await check(root)).findings).toMatchObject([{ object: { name: 'v29-true-Bad' } }]);
  });

  const SECRET = 'kind: Secret\nstringData: {password: "hunter2"\n';

  test.each<[string, object, Files?]>([
    ['kustomization.yaml is empty', { resources: null }],
    ['a.yaml: missing Resource metadata', { resources: ['a.yaml'] }, { 'base/a.yaml': 'a: b' }],
    [
      'a literal of a generator is not written as key=value',
      { secretGenerator: [{ name: 'a', literals: ['a=hunter2', 'b'] }] },
    ],
    [
      'a line is not written as KEY=value',
      { secretGenerator: [{ name: 'a', envs: ['a.env'] }] },
      { 'base/a.env': Buffer.from('\xff=hunter2', 'latin1') },
    ],
    ['unable to parse SM or JSON patch from an inline patch', { patches: [{ patch: SECRET }] }],
    ['an inline patch cannot be read', { patchesStrategicMerge: [SECRET] }],
  ])('a failure is told once, at its base or component, and with no value: %s', async (says, fields, files = {}) => {
    for (const [key, kind] of [
      ['resources', 'Kustomization'],
      ['components', 'Component'],
    ]) {
      const overlay = json({ [key]: ['../base'] });
      const { findings } = await check(
        repositoryWith({
          'one/kustomization.yaml': overlay,
          'two/kustomization.yaml': overlay,
          'base/kustomization.yaml': json({ kind, ...fields }),
          ...files,
        }),
      );
      const [{ file, cause, units }] = findings.filter(({ id }) => id === 'render-failed');
      expect([file, cause.slice(-says.length), units]).toEqual([
        expect.stringMatching(/base.kustomization/),
        says,
        ['one/', 'two/'],
      ]);
      expect(cause).not.toMatch(/hunter2|accumulat/);
    }
  });

  test("the remote's default branch is no other revision", async () => {
    const root = repositoryWith({
      'a.yaml': [application('shop', { path: 'gone', targetRevision: 'trunk' })],
      'gone/a.yaml': [configMap('a')],
    });
    const git = (...args: string[]) => execFileSync('git', ['-C', root, ...args], { env: GIT_ENV });
    git('add', '.');
    git('-c', 'user.name=test', '-c', 'user.email=test@example.com', 'commit', '--message=Add');
    rmSync(join(root, 'gone'), { recursive: true });
    git('update-ref', 'refs/remotes/origin/trunk', 'HEAD');
    expect((await check(root)).read).toMatchObject({ shop: 1 });
    git('symbolic-ref', 'refs/remotes/origin/HEAD', 'refs/remotes/origin/trunk');
    expect((await check(root)).found).toEqual(['error missing-source a.yaml']);
  });

  test('a value that no program can be given is a finding', async () => {
    const root = repositoryWith({
      'a.yaml': [application('shop', { path: 'shop', helm: { namespace: 'a\0' } })],
      ...chart('shop', {}),
    });
    expect((await check(root)).found).toEqual(['error render-failed shop/Chart.yaml']);
  });

  describe('and a server', () => {
    const requests: string[] = [];
    let server: Server;
    let url: string;

    beforeAll(async () => {
      const served = folderWith({
        'a.yaml': [configMap('remote')],
        'values.yaml': 'name: fetched',
        ...chart('cache', {
          'values.yaml': '{}',
          'templates/a.yaml': [configMap('{{ .Values.name | default `cache` }}')],
        }),
      });
      execFileSync('helm', ['package', join(served, 'cache'), '--destination', served]);
      execFileSync('helm', ['repo', 'index', served]);
      const git = (...args: string[]) => execFileSync('git', ['-C', served, ...args], { env: GIT_ENV });
      git('init', '--quiet', '--initial-branch=main');
      git('add', '.');
      git('-c', 'user.name=test', '-c', 'user.email=test@example.com', 'commit', '--quiet', '--message=Add');
      // Plain HTTP cannot serve a shallow fetch, so Git's own backend answers for it.
      const backend = (url: string, method: string, input: Buffer) => {
        const [PATH_INFO, QUERY_STRING = ''] = url.replace('/other.git', '/.git').split('?');
        const request = { PATH_INFO, QUERY_STRING, REQUEST_METHOD: method, CONTENT_TYPE: UPLOAD_PACK };
        const env = { ...GIT_ENV, ...request, GIT_PROJECT_ROOT: served, GIT_HTTP_EXPORT_ALL: '1' };
        const answer = execFileSync('git', ['http-backend'], { env, input });
        return {
          type: /Content-Type: (\S+)/.exec(`${answer}`)![1],
          body: answer.subarray(answer.indexOf('\r\n\r\n') + 4),
        };
      };
      server = createServer(async (request, response) => {
        requests.push(request.url!);
        if (!request.url!.startsWith('/other.git')) return void response.end(readFileSync(join(served, request.url!)));
        const { type, body } = backend(request.url!, request.method!, await buffer(request));
        response.setHeader('content-type', type).end(body);
      });
      await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
      url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    });
    afterAll(() => void server.close());

    test('nothing is fetched until --fetch is given', async () => {
      putHelm3OnPath();
      const remote = {
        repoURL: url,
        chart: 'cache',
        targetRevision: '1.0.0',
        helm: { valueFiles: [`${url}/values.yaml`] },
      };
      const root = repositoryWith({
        'apps/all.yaml': [
          ...['base', 'umbrella', 'schema', 'inflated'].map((name) => application(name, name)),
          application('remote', remote),
          application('other', 'cache', {}, `${url}/other.git`),
        ],
        'base/kustomization.yaml': json({ resources: [`${url}/a.yaml`] }),
        'inflated/kustomization.yaml': json({ helmCharts: [{ name: 'cache', repo: url, version: '1.0.0' }] }),
        ...chart('umbrella', {}, { dependencies: [{ name: 'cache', version: '1.x', repository: url }] }),
        ...chart('schema', {
          'values.schema.json': json({ $ref: `${url}/a.yaml` }),
          'templates/a.yaml': [configMap('a')],
        }),
      });
      const before = stateOf(root);

      expect([(await check(root)).read, requests]).toEqual([
        { 'apps/': 6, inflated: 0, other: 0, base: 0, umbrella: 0, schema: 1, remote: 0 },
        [],
      ]);
      const { findings, read } = await check(root, '--fetch');
      expect([findings, read]).toEqual([
        [],
        { 'apps/': 6, inflated: 1, other: 1, base: 1, umbrella: 1, schema: 1, remote: 1 },
      ]);
      expect(stateOf(root)).toEqual(before);
    });
  });
});
