import { programs } from '../fake-programs';
import { cluster, findingsIn, release, source } from '../../../checks/flux/support';

const pullOf = async (...top: object[]) => {
  await findingsIn(cluster({ top }), '--fetch');
  return programs.calls
    .find(({ args }) => args[0] === 'pull')
    ?.args.slice(3)
    .join(' ');
};

test.each([
  [{ tag: '1.2.3_build' }, '--version=1.2.3+build -- oci://registry.example.com/charts/shop'],
  [{ tag: '1.0.0', semver: '1.x' }, '--version=1.x -- oci://registry.example.com/charts/shop'],
  [{ tag: '1.0.0', digest: 'sha256:abc' }, '--version= -- oci://registry.example.com/charts/shop@sha256:abc'],
  [undefined, '--version= -- oci://registry.example.com/charts/shop:latest'],
  [{ semver: '1.x', semverFilter: '.*-rc' }, undefined],
])('an OCIRepository at %j', async (ref, expected) => {
  const artifact = source('OCIRepository', 'own', { url: 'oci://registry.example.com/charts/shop', ref }, 'default');
  expect(
    await pullOf(artifact, release('shop', { chart: undefined, chartRef: { kind: 'OCIRepository', name: 'own' } })),
  ).toBe(expected);
});

test.each([
  [
    { type: 'oci', url: 'oci://registry.example.com/charts', insecure: true },
    '--version=* --plain-http -- oci://registry.example.com/charts/shop',
  ],
  [{ url: 'https://charts.example.com' }, '--version=* --repo=https://charts.example.com -- shop'],
  [{ url: 'http://museum.charts.svc:8080' }, undefined],
  [{ url: 'https://charts.${DOMAIN}' }, undefined],
])('a HelmRepository of %j', async (spec, expected) => {
  const sourceRef = { kind: 'HelmRepository', name: 'own' };
  expect(await pullOf(source('HelmRepository', 'own', spec, 'default'), release('shop', {}, { sourceRef }))).toBe(
    expected,
  );
});
