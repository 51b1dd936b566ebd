import '../input/repository/fake-programs';
import { after, cluster, FOREIGN, layer, namespace, release } from '../checks/flux/support';
import { configMap, object } from '../input/files/support';
import { repositoryWith } from '../input/repository/support';
import { command } from '../support/cli';

const ISSUER = object('cert-manager.io/v1', 'ClusterIssuer', 'own', { spec: { selfSigned: {} } });

async function run(name: string, infra: object, issuers: object, ...rest: string[]): Promise<string> {
  const root = repositoryWith(
    cluster({
      top: [layer('infra', infra), layer('issuers', issuers)],
      infra: [namespace('certs'), release('cert-manager', {}, { namespace: 'certs' })],
      issuers: [ISSUER, configMap('roots', 'certs')],
    }),
  );
  const { stdout, status } = await command([name, root, ...rest], { env: process.env });
  expect(status).toBe(0);
  const output = stdout.replaceAll(root, '');
  expect(output).not.toMatch(FOREIGN);
  return output;
}

describe('explain', () => {
  const verdictOf = (output: string, need: string) =>
    output
      .split('\n')
      .find((_, at, lines) => lines[at - 1]?.includes(need))
      ?.trim();

  test('shows what the layer of an object waits for', async () => {
    const output = await run('explain', { wait: true }, after('infra', 'gone'), 'ClusterIssuer/own');
    expect(output).toContain('is applied by Kustomization flux-system/issuers');
    expect(output).toContain('depends on Kustomization flux-system/infra');
    expect(output).toContain('depends on Kustomization flux-system/gone, which was not found');
    expect(output).toContain('is ready once all its objects are healthy');
  });

  test.each([
    [{ wait: true }, after('infra'), /covers it/, /covers it/],
    [{}, after('infra'), /does not cover/, /covers it/],
    [{}, {}, /does not cover/, /does not cover/],
    [after('issuers'), {}, /never comes/, /never comes/],
  ])('says whether the order %j, %j covers each need', async (infra, issuers, ofCrd, ofNamespace) => {
    const output = await run('explain', infra, issuers, 'Kustomization/issuers');
    expect(
      verdictOf(output, 'the CRD of ClusterIssuer.cert-manager.io, probably from HelmRelease certs/cert-manager'),
    ).toMatch(ofCrd);
    expect(verdictOf(output, 'the namespace certs, from Kustomization flux-system/infra')).toMatch(ofNamespace);
  });
});

test('graph draws the layers, their dependsOn and their needs', async () => {
  const output = await run('graph', {}, after('infra'));
  const names = new Map(
    [...output.matchAll(/^ *(f\d+)\W+<b>\w+<\/b><br\/>[\w-]+\/([\w-]+)/gm)].map(([, id, name]) => [id, name]),
  );
  const arrows = [...output.matchAll(/^ *(f\d+) \S+\|"(?:<b>)?([\w ]+).*"\| (f\d+)$/gm)];
  expect(arrows.map(([, from, label, to]) => `${names.get(from)} ${label} ${names.get(to)}`).sort()).toEqual([
    'cert-manager not ordered issuers',
    'flux-system applies infra',
    'flux-system applies issuers',
    'infra applies cert-manager',
    'infra dependsOn issuers',
    'infra ordered issuers',
  ]);
});
