import { ApiObject } from 'cdk8s';
import { ArgoCdProject, WaveChart } from 'cdk8s-waves';
import { configMap } from '../../cli/apply/objects';
import { expectStates, HEALTHY } from '../argo-cd/applications';
import { NAMESPACE } from '../argo-cd/platform';
import { exists, install, REPO_URL, synth } from '../harness';
import { addRoot, expectFirstTry, publish, startOpenArgoCd } from './argo-cd';
import { addExample, CHARTS, expectCleanInstall, expectServed, prepareExample, publishTraefik } from './example';

const { ARGOCD_BIN, CERT_MANAGER_BIN_DIR } = process.env;

const healthy = (names: string[]) => Object.fromEntries(names.map((name) => [name, HEALTHY]));

function addSettings(chart: WaveChart, ...namespaces: string[]): WaveChart {
  for (const namespace of namespaces) new ApiObject(chart, namespace, configMap(`${namespace}/settings`));
  return chart;
}

(ARGOCD_BIN ? describe : describe.skip)('an app of apps under real Argo CD', () => {
  beforeAll(startOpenArgoCd);
  afterEach(() => jest.restoreAllMocks());

  (CERT_MANAGER_BIN_DIR ? test : test.skip)(
    'brings up the example at the first try, and it serves HTTPS',
    async () => {
      await prepareExample();
      const dist = synth((app) => {
        addExample(app);
        addRoot(app, 'platform');
      });
      publish({ platform: dist });
      const applications = ['platform', ...CHARTS.map((chart) => `platform-${chart}`)];

      await install(dist);
      const [address] = await Promise.all([publishTraefik(), expectStates(healthy(applications), undefined, 400)]);

      expectFirstTry(...applications);
      await expectServed(address);
      await expectCleanInstall();
    },
    600_000,
  );

  test("creates a child's destination namespace before a sibling that uses it too", async () => {
    const dist = synth((app) => {
      addRoot(app, 'teams');
      addSettings(new WaveChart(app, 'spread', { namespace: 'north' }), 'north', 'east');
      new ApiObject(new WaveChart(app, 'housed', { namespace: 'east' }), 'own', configMap('east/own'));
    });
    publish({ teams: dist });
    const applications = ['teams', 'teams-spread', 'teams-housed'];

    await install(dist);
    await expectStates(healthy(applications), undefined, 90);

    expectFirstTry(...applications);
    expect(['north', 'east'].filter((name) => !exists('configmap', 'settings', name))).toEqual([]);
  });

  test("reports the namespace of a tenant's child, whose project may create none", () => {
    const warn = jest.spyOn(console, 'warn').mockImplementation();

    synth((app) => {
      const root = addRoot(app, 'tenants');
      const project = new ArgoCdProject(new WaveChart(app, 'projects'), 'tenant', {
        namespace: NAMESPACE,
        sourceRepos: [REPO_URL],
        destinations: [{ namespace: 'rented' }],
      });
      root.configure(addSettings(new WaveChart(app, 'tenant', { namespace: 'rented' }), 'rented'), { project });
    });

    expect(warn.mock.calls.join()).toMatch(/missing-namespace: .* needs the namespace rented/);
  });
});
