import { Chart, JsonPatch, Testing } from 'cdk8s';
import {
  ArgoCd,
  ArgoCdApp,
  ArgoCdAppOfApps,
  ArgoCdAppProps,
  ArgoCdInstall,
  ArgoCdProject,
  ArgoCdProjectDestination,
  ArgoCdProjectProps,
  ArgoCdRepository,
  ArgoCdRepositoryProps,
  ArgoCdRepositoryType,
  ArgoCdSource,
  WaveChart,
  WaveEnvironment,
  Waves,
} from 'cdk8s-waves';
import { failureOf, only } from '../support/charts';
import { addApp, AIRFLOW, GIT, problemsOf } from './support';

jest.spyOn(console, 'warn').mockImplementation();

const OPEN = { sourceRepos: ['*'], destinations: [{ namespace: '*' }] };

function chartWith(project: Partial<ArgoCdProjectProps>, app: Partial<ArgoCdAppProps> = {}): Chart {
  const chart = Testing.chart();
  addApp(chart, { project: new ArgoCdProject(chart, 'retail', { ...OPEN, ...project }), ...app });
  return chart;
}

test("a project is written in Argo CD's words, each entry once", () => {
  const chart = chartWith({
    sourceRepos: [GIT, GIT],
    destinations: [{ namespace: 'shop' }, { namespace: 'shop' }, { namespace: '*', cluster: 'edge' }],
    allowedClusterKinds: [{ kind: 'Namespace' }],
    deniedNamespacedKinds: [{ group: 'networking.k8s.io', kind: 'NetworkPolicy' }],
  });
  expect(only(Testing.synth(chart), 'AppProject', 'retail').spec).toEqual({
    sourceRepos: [GIT],
    destinations: [
      { server: 'https://kubernetes.default.svc', namespace: 'shop' },
      { name: 'edge', namespace: '*' },
    ],
    clusterResourceWhitelist: [{ group: '', kind: 'Namespace' }],
    namespaceResourceBlacklist: [{ group: 'networking.k8s.io', kind: 'NetworkPolicy' }],
  });
  expect(only(Testing.synth(chart), 'Application').spec.project).toBe('retail');
});

test.each<[string[], string, boolean]>([
  [[], GIT, false],
  [['*'], GIT, true],
  [['https://git.example.com/*'], GIT, false],
  [['https://git.example.com/**'], GIT, true],
  [['https://*.example.com/team/*'], GIT, true],
  [['https://GIT.example.com/Team/platform'], GIT, true],
  [['https://git.example.com/team/platform/'], GIT, false],
  [['https://git.example.com/team/[a-p]latfor?'], GIT, true],
  [['https://git.example.com/team/[!p]latform'], GIT, false],
  [['ssh://git@git.example.com/team/*'], 'git@git.example.com:team/shop.git', true],
  [['*@git.example.com:team/*'], 'git@git.example.com:team/shop.git', false],
  [['!https://git.example.com/other/*'], GIT, true],
  [['*', '!https://git.example.com/team/*'], GIT, false],
])('sourceRepos %j and %s: %s', (sourceRepos, repoUrl, permitted) => {
  const problems = problemsOf(
    chartWith({ sourceRepos }, { sources: [ArgoCdSource.directory({ repoUrl, path: '.' })] }),
  );
  expect(problems).toMatch(permitted ? /^$/ : /^forbidden-by-project: project retail does not permit the source/);
});

test('the repository of the values files must be permitted too', () => {
  const sources = [ArgoCdSource.helm({ ...AIRFLOW, valuesFrom: { repoUrl: GIT, files: ['values.yaml'] } })];
  expect(problemsOf(chartWith({ sourceRepos: [AIRFLOW.repoUrl] }, { sources }))).toContain(
    `does not permit the source "${GIT}"`,
  );
});

test("a repository whose credentials are the project's own is permitted, unless it is denied", () => {
  const problemsWith = (sourceRepos: string[], owner: string) => {
    const chart = chartWith({ sourceRepos });
    new ArgoCdProject(chart, 'other', OPEN);
    const project = chart.node.findChild(owner) as ArgoCdProject;
    new ArgoCdRepository(chart, 'git', { repoUrl: GIT, secretName: 'git', project });
    return problemsOf(chart);
  };
  expect(problemsWith([], 'retail')).toBe('');
  expect(problemsWith([], 'other')).toContain('does not permit the source');
  expect(problemsWith([`!${GIT}`], 'retail')).toContain('narrow the entry with "!"');
});

test('a registry that the project names with its scheme is pointed out', () => {
  const repoUrl = 'oci://ghcr.io/team';
  const sources = [ArgoCdSource.helm({ ...AIRFLOW, repoUrl })];
  expect(problemsOf(chartWith({ sourceRepos: [repoUrl] }, { sources }))).toContain('without "oci://"');
});

test.each<[ArgoCdProjectDestination[], Partial<ArgoCdAppProps>, boolean]>([
  [[], {}, false],
  [[{ namespace: 'sh*' }], {}, true],
  [[{ namespace: '{blog,shop}' }], {}, true],
  [[{ namespace: 'blog' }], {}, false],
  [[{ namespace: '!kube-*' }], {}, true],
  [[{ namespace: '*' }, { namespace: '!shop' }], {}, false],
  [[{ namespace: '*', cluster: 'in-cluster' }], {}, true],
  [[{ namespace: '*' }], { destinationCluster: 'in-cluster' }, true],
  [[{ namespace: '*', cluster: 'edge' }], {}, false],
  [[{ namespace: '*' }], { destinationServer: 'https://edge.example.com' }, false],
  [[{ namespace: '*' }], { destinationCluster: 'edge' }, false],
  [[{ namespace: '*', server: 'https://*' }], { destinationServer: 'https://edge.example.com/k8s' }, true],
  [
    [
      { namespace: '*', server: '*' },
      { namespace: '*', server: '!https://edge*' },
    ],
    { destinationServer: 'https://edge.example.com' },
    false,
  ],
  [[{ namespace: '*' }], { destinationServer: 'https://kubernetes.default.svc/' }, true],
  [[{ namespace: '*', server: 'https://edge.example.com' }], { destinationServer: 'https://edge.example.com/' }, true],
  [
    [{ namespace: '*', server: '!https://edge.example.com' }],
    { destinationServer: 'https://edge.example.com/' },
    false,
  ],
  [[{ namespace: '*', server: '!https://edge.example.com/' }], { destinationServer: 'https://edge.example.com' }, true],
  // Only Argo CD knows the server of a cluster that is given by name.
  [[{ namespace: '*', server: 'https://edge.example.com' }], { destinationCluster: 'edge' }, true],
  [[{ namespace: 'blog', server: 'https://edge.example.com' }], { destinationCluster: 'edge' }, false],
])('destinations %j and %j: %s', (destinations, app, permitted) => {
  expect(problemsOf(chartWith({ destinations }, app))).toMatch(
    permitted ? /^$/ : /^forbidden-by-project: .* as a destination/,
  );
});

test('the destination namespace is created only where the project allows it', () => {
  const optionsOf = (chart: Chart) => only(Testing.synth(chart), 'Application').spec.syncPolicy?.syncOptions;
  expect(optionsOf(chartWith({}))).toBeUndefined();
  expect(optionsOf(chartWith({ allowedClusterKinds: [{ group: '*', kind: '*' }] }))).toEqual(['CreateNamespace=true']);
  expect(problemsOf(chartWith({}, { syncOptions: { createNamespace: true } }))).toContain(
    'does not permit creating the destination namespace',
  );
  expect(problemsOf(chartWith({}, { managedNamespaceMetadata: {} }))).toContain('leave managedNamespaceMetadata unset');
});

test('a project is judged as patched, and found by name in the charts of its cluster and in no other', () => {
  const app = Testing.app();
  const [here, there] = ['here', 'there'].map((id) => new WaveEnvironment(app, id));
  const [base, team, other] = [new Chart(here, 'base'), new Chart(here, 'team'), new Chart(there, 'team')];
  const project = new ArgoCdProject(base, 'retail', { ...OPEN, sourceRepos: [AIRFLOW.repoUrl] });
  addApp(other, { projectName: 'retail' });
  expect(problemsOf(other)).toBe('');
  addApp(team, { projectName: 'retail' });
  expect(problemsOf(team)).toContain('forbidden-by-project');
  project.apiObject.addJsonPatch(JsonPatch.add('/spec/sourceRepos/-', GIT));
  expect(problemsOf(team)).toBe('');
});

test('what Argo CD would never read is refused', () => {
  expect(problemsOf(chartWith({}, { namespace: 'team-a' }))).toContain('outside-argo-cd');
  expect(problemsOf(chartWith({ sourceNamespaces: ['team-*'] }, { namespace: 'team-a' }))).toBe('');

  const chart = Testing.chart();
  const argoCd = new ArgoCd(chart, 'argo-cd', { install: ArgoCdInstall.existing(), namespace: 'gitops' });
  expect(addApp(chart, { argoCd }, 'found').namespace).toBe('gitops');
  expect(problemsOf(chart)).toBe('');
  addApp(chart, {}, 'lost');
  new ArgoCdProject(chart, 'retail', OPEN);
  new ArgoCdRepository(chart, 'git', { repoUrl: GIT, secretName: 'git' });
  expect(
    problemsOf(chart).match(/outside-argo-cd: it is in namespace argocd, and Argo CD reads only gitops/g),
  ).toHaveLength(3);
});

test.each<[Partial<ArgoCdProjectProps>, string]>([
  [{ sourceRepos: ['*', '!*'] }, 'invalid-glob'],
  [{ sourceRepos: ['https://git.example.com/{a,b}/*'] }, 'cannot have "{}"'],
  [{ sourceRepos: ['https://me:hunter2@git.example.com/*'] }, 'credentials-in-url'],
  [{ sourceRepos: ['!https://me:hunter2/x@git.example.com/*'] }, 'credentials-in-url'],
  [{ destinations: [{ namespace: 'team-[' }] }, 'invalid-glob'],
  [{ allowedClusterKinds: [{ group: 'rbac.authorization.k8s.io/v1', kind: 'ClusterRole' }] }, 'invalid-name'],
  [{ deniedNamespacedKinds: [{ kind: 'secrets' }] }, 'invalid-name'],
])('a project with %j is refused', (props, expected) => {
  expect(problemsOf(chartWith(props))).toContain(expected);
  expect(problemsOf(chartWith(props))).not.toContain('hunter2');
});

describe('ArgoCdRepository', () => {
  function secretFor(props: Partial<ArgoCdRepositoryProps>): any {
    const chart = Testing.chart();
    new ArgoCdRepository(chart, 'repo', { repoUrl: GIT, secretName: 'git', ...props });
    return problemsOf(chart) || only(Testing.synth(chart), 'Secret', 'git');
  }

  test("adds only the address to the user's Secret, which Argo CD merges and never deletes", () => {
    const secret = secretFor({});
    expect(secret.stringData).toEqual({ type: 'git', url: GIT });
    expect(secret.data).toBeUndefined();
    expect(secret.metadata.labels).toEqual({ 'argocd.argoproj.io/secret-type': 'repository' });
    expect(secret.metadata.annotations['argocd.argoproj.io/sync-options']).toBe(
      'ServerSideApply=true,Prune=false,Delete=false',
    );
  });

  test('charts, registries and prefixes', () => {
    expect(secretFor({ repoUrl: AIRFLOW.repoUrl, type: ArgoCdRepositoryType.HELM }).stringData).toEqual({
      type: 'helm',
      url: AIRFLOW.repoUrl,
    });
    expect(secretFor({ repoUrl: 'oci://ghcr.io/team' }).stringData).toEqual({
      type: 'helm',
      url: 'ghcr.io/team',
      enableOCI: 'true',
    });
    expect(secretFor({ repoUrl: 'ghcr.io/team' })).toEqual(secretFor({ repoUrl: 'oci://ghcr.io/team' }));
    expect(secretFor({ matchPrefix: true }).metadata.labels['argocd.argoproj.io/secret-type']).toBe('repo-creds');
  });

  test('refuses a credential in the URL', () => {
    expect(secretFor({ repoUrl: 'https://me:hunter2@git.example.com/a' })).toMatch(/^credentials-in-url(?!.*hunter2)/);
  });
});

test('a project that is named by projectName is enforced from any chart of its cluster', () => {
  const synthesise = (cluster: string) => {
    const app = Testing.app();
    const limits = { sourceRepos: ['*'], destinations: [{ namespace: 'blog' }] };
    new ArgoCdProject(new WaveChart(app, 'projects', { cluster: 'hub' }), 'retail', limits);
    addApp(new WaveChart(app, 'apps', { cluster }), { projectName: 'retail' });
    return app.synthYaml();
  };
  expect(failureOf(() => synthesise('hub'))).toContain('[apps/shop] forbidden-by-project');
  expect(synthesise('edge')).toContain('project: retail');
});

test('a name that comes from an id is in lower case', () => {
  const chart = new WaveChart(Testing.app(), 'bootstrap');
  const project = new ArgoCdProject(chart, 'MyTeam', { sourceRepos: ['*'], destinations: [{ namespace: '*' }] });
  addApp(chart, { project }, 'MyApp');
  new ArgoCdAppOfApps(chart, 'MyRoot', { repoUrl: GIT, path: 'dist' });
  new WaveChart(chart.node.root, 'shop');
  const objects = Testing.synth(chart);

  expect(only(objects, 'AppProject').metadata.name).toBe('myteam');
  expect(only(objects, 'Application', 'myapp').spec.project).toBe('myteam');
  expect(only(objects, 'Application', 'myroot').spec.source.path).toBe('dist');
});

test('a name that is given is not changed', () => {
  const chart = Testing.chart();
  addApp(chart, { name: 'MyApp' });
  expect(problemsOf(chart)).toContain('invalid-name: name is "MyApp"');
});

test.each([WaveChart, Chart])('what a project forbids may be waived, in a %p', (ChartClass) => {
  const app = Testing.app();
  const chart = new ChartClass(app, 'apps');
  const project = new ArgoCdProject(chart, 'team', {
    sourceRepos: ['https://git.example.com/a.git'],
    destinations: [{ namespace: '*' }],
  });
  const sources = [ArgoCdSource.directory({ repoUrl: 'https://git.example.com/b.git', path: '.' })];
  const shop = new ArgoCdApp(chart, 'shop', { project, destinationNamespace: 'shop', sources });
  expect(() => app.synth()).toThrow('forbidden-by-project');
  Waves.of(shop).waive('forbidden-by-project', 'a global project permits it');
  expect(() => app.synth()).not.toThrow();
});
